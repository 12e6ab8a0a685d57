"""CPU time of one vector's enrichment, against `gseapy.gsea` with phenotype permutation.

    python benchmarks/enrichment.py [--permutations 1000]

Both get the same 1,100 x 18,000 simulated tumours and Reactome, on one thread. gseapy takes two
classes only, so it gets the phenotype split at its median. About two minutes.
"""

import argparse
import time
from collections.abc import Callable

import gseapy
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.gmt import shipped_sets
from precise_core.evidence.enrichment import GeneProfiles, PermutationTest
from precise_core.evidence.enrichment_sets import measured_sets

TUMOURS, GENES, FACTORS, SHARING_VECTORS = 1100, 18_000, 20, 40


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main(permutations: int) -> None:
    rng = np.random.default_rng(0)
    reactome = shipped_sets("reactome")
    symbols = sorted({gene for genes in reactome.values() for gene in genes})
    symbols += [f"OTHER{number}" for number in range(GENES - len(symbols))]
    factors = rng.standard_normal((TUMOURS, FACTORS))
    values = 8 + factors @ rng.normal(0, 0.2, (FACTORS, GENES)) + rng.normal(size=(TUMOURS, GENES))
    table = pd.DataFrame(values.astype(np.float32), [f"T{n}" for n in range(TUMOURS)], symbols)
    cohort, phenotype = Cohort.from_frame(table), factors[:, 0]

    def ours(phenotypes: np.ndarray, by_rank: bool, count: int = permutations) -> pd.DataFrame:
        profiles = GeneProfiles.of(cohort)
        sets = measured_sets({"reactome": reactome}, profiles.genes)
        test = PermutationTest(profiles, sets, count)
        return pd.concat(test.test(profiles.standardise(own, by_rank)) for own in phenotypes)

    def theirs() -> None:
        classes = np.where(phenotype > np.median(phenotype), "high", "low").tolist()
        sets = {name: list(genes) for name, genes in reactome.items()}
        gseapy.gsea(table.T, sets, classes, permutation_num=permutations, threads=1)

    n_sets = len(ours(phenotype[None], False, 1))  # Loads the compiled walk.
    many = rng.standard_normal((SHARING_VECTORS, FACTORS)) @ factors.T
    one = np.median([cpu_seconds(lambda: ours(phenotype[None], False)) for _ in range(5)])
    shared, baseline = cpu_seconds(lambda: ours(many, True)), cpu_seconds(theirs)
    print(f"{TUMOURS} tumours, {GENES} genes, {n_sets} sets, {permutations} permutations")
    print(f"gseapy {gseapy.__version__}, one vector: {baseline:7.2f} CPU s")
    print(f"ours, one vector (median of 5): {one:7.2f} CPU s ({baseline / one:.0f}x less)")
    print(f"ours, {SHARING_VECTORS} vectors by rank: {shared:7.2f} CPU s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--permutations", type=int, default=1000)
    with threadpool_limits(1):
        main(parser.parse_args().permutations)

"""The whole scan, beside the same pipelines run one by one in scikit-learn.

python benchmarks/scan.py

Ours runs all 3,920 pipelines. scikit-learn would take days, so it runs a stratified sample, with
a few of each forest's trees, and its time is scaled up. Both use one thread and count CPU time.
"""

import random
import resource
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable
from statistics import mean, variance

import numpy as np
from alignment import simulate
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNetCV, LinearRegression, Ridge
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVR
from threadpoolctl import threadpool_limits

from precise_core.pipelines.models.design import Design
from precise_core.pipelines.models.registry import FORESTS, L1_RATIOS, MODELS
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.routes import SourceMatrix
from precise_core.pipelines.steps import resolve
from precise_core.pipelines.workbench import Workbench
from precise_core.scan.engine import stream_results
from precise_core.scan.grid import pipelines_of
from precise_core.study import Pipeline, ScanGrid

N_LINES, N_PATIENTS, N_GENES = 850, 169, 11_000
N_LANDMARKS, N_CONTROLS = 900, 3000
PER_STRATUM = 2
TREE_SECONDS = 3.0


def simulated_problem() -> Problem:
    """Co-expressed genes, and a response that about 30 of them explain in part."""
    source, target = simulate(N_LINES, N_GENES, 1), simulate(N_PATIENTS, N_GENES, 2)
    draw = np.random.default_rng(3)
    target += draw.normal(0, 0.5, N_GENES).astype(np.float32)
    signal = scale(source[:, :30].astype(float) @ draw.normal(size=30))
    return Problem(
        source=source,
        target=target,
        response=2 * (0.7 * signal + 0.7 * draw.normal(size=N_LINES)),
        genes=np.array([f"gene{number:05}" for number in range(N_GENES)]),
        landmarks=draw.permutation(N_GENES) < N_LANDMARKS,
        controls=draw.permutation(N_GENES) < N_CONTROLS,
    )


def prepared(bench: Workbench, pipeline: Pipeline) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A pipeline's own source features, target features and response."""
    steps = resolve(pipeline)
    matrix = SourceMatrix(
        homogenizer=steps.homogenizer,
        genes=steps.genes,
        filtered_after=steps.homogenizer,
        features=steps.features,
    )
    features = bench.preprocessed(matrix)
    return features.source, features.target, bench.response(steps.response)


def peer_forest(model: str, n_features: int, n_trees: int) -> RandomForestRegressor:
    """scikit-learn counts distinct rows, so 4 is its nearest match to R's node size of 5."""
    return RandomForestRegressor(
        n_trees,
        max_features=FORESTS[model].n_candidates(n_features),
        min_samples_split=4,
        random_state=0,
    )


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def forest_seconds(model: str, source: np.ndarray, target: np.ndarray, y: np.ndarray) -> float:
    """The cost of further trees, so that what is paid once a forest is not scaled up."""
    source, target = np.asfortranarray(source, np.float32), target.astype(np.float32)

    def grow(n_trees: int) -> float:
        forest = peer_forest(model, source.shape[1], n_trees)
        return cpu_seconds(lambda: forest.fit(source, y).predict(target))

    first = grow(1)
    more = max(4, round(TREE_SECONDS / first))
    return first + (grow(1 + more) - first) / more * (FORESTS[model].n_trees - 1)


def peer_seconds(problem: Problem, pipeline: Pipeline) -> float:
    start = time.process_time()
    source, target, y = prepared(Workbench(problem), pipeline)
    if pipeline.model in FORESTS:
        return time.process_time() - start + forest_seconds(pipeline.model, source, target, y)
    if pipeline.model != "linear":
        scaler = StandardScaler().fit(source)
        source, target, y = scaler.transform(source), scaler.transform(target), scale(y)
    if pipeline.model in L1_RATIOS:
        # Only the cheap first half of glmnet's path, as if the peer knew where to stop.
        depth = 0.1 if source.shape[1] > len(y) else 0.01
        peer = ElasticNetCV(l1_ratio=L1_RATIOS[pipeline.model], eps=depth, alphas=50, cv=10)
    else:
        peers = {"linear": LinearRegression(), "ridge": Ridge(len(y)), "svm": SVR(gamma="auto")}
        peer = peers[pipeline.model]
    peer.fit(source, y).predict(target)
    return time.process_time() - start


def stratum(pipeline: Pipeline) -> tuple[str, str, str]:
    width = "landmarks" if pipeline.genes == "landmarkgenes" else "wide"
    response = "binary" if pipeline.response.startswith("binarization") else "continuous"
    return pipeline.model, "pca" if pipeline.features == "pca" else width, response


def time_ours(problem: Problem, pipelines: tuple[Pipeline, ...]) -> float:
    for shape in ((20, 30), (300, 300)):  # Compile, or load, the kernels in both precisions.
        small = problem.source[: shape[0], : shape[1]].astype(float)
        for model in MODELS.values():
            model.predict(Design(small, [small]), problem.response[: shape[0]], 0)
    start, ran = time.process_time(), 0
    for _, results in stream_results([(problem, pipelines)], workers=1):
        ran += sum(isinstance(result, np.ndarray) for result in results.values())
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"Ours: {ran:,} pipelines in {seconds:,.0f} CPU s; peak memory {peak:.2f} GB", flush=True)
    return seconds


def time_peer(problem: Problem, pipelines: tuple[Pipeline, ...]) -> tuple[float, float]:
    """The estimated total, and its standard error."""
    strata, draw = defaultdict(list), random.Random(0)
    for pipeline in pipelines:
        strata[stratum(pipeline)].append(pipeline)
    by_model, uncertainty = Counter(), 0.0
    for key, members in strata.items():
        times = [peer_seconds(problem, one) for one in draw.sample(members, PER_STRATUM)]
        by_model[key[0]] += len(members) * mean(times)
        uncertainty += len(members) ** 2 * variance(times) / PER_STRATUM
        print(f"  {', '.join(key)}: {len(members)} x {mean(times):.2f} s", flush=True)
    print("By model: " + ", ".join(f"{name} {s:,.0f} s" for name, s in by_model.items()))
    return by_model.total(), uncertainty**0.5


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    problem, pipelines = simulated_problem(), pipelines_of(ScanGrid())
    print(f"Simulated: {N_LINES} lines x {N_PATIENTS} patients x {N_GENES:,} genes", flush=True)
    with threadpool_limits(1):
        ours = time_ours(problem, pipelines)
        peer, error = time_peer(problem, pipelines)
    print(f"scikit-learn, scaled from a sample: {peer:,.0f} CPU s (standard error {error:,.0f})")
    print(f"Ratio: {peer / ours:.0f}x")


if __name__ == "__main__":
    main()

"""The fast forests and lasso beside scikit-learn's exact ones, on real data.

python benchmarks/scan_agreement.py

Needs gdsc, gse6434 and the landmark genes in the library. No patient's outcome is read.
"""

import random
from dataclasses import replace

import numpy as np
from scan import peer_forest, prepared
from sklearn.linear_model import enet_path
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from precise_core.pipelines.folds import assign_folds
from precise_core.pipelines.models.design import Design
from precise_core.pipelines.models.elastic_net import N_FOLDS, N_PENALTIES, walk_path
from precise_core.pipelines.models.registry import FORESTS, L1_RATIOS, MODELS
from precise_core.pipelines.problem import problem_for
from precise_core.pipelines.workbench import Workbench
from precise_core.scan.grid import pipelines_of
from precise_core.study import Recipe, ScanGrid
from precise_core.workflows.inputs import as_cohort

WIDE = {"genes": ("all", "variance", "pvalue")}
UNREDUCED = {"features": ("none", "zscore_genewise", "zscore_samplewise")}
SAMPLE = (
    (WIDE | UNREDUCED, 2),
    ({"genes": ("landmarkgenes",)} | UNREDUCED, 1),
    ({"features": ("pca",)}, 1),
)


def compare_forest(model: str, source: np.ndarray, patients: np.ndarray, y: np.ndarray) -> str:
    """On a fifth of the lines, held out, and on the patients.

    Forests are random, so both are also held against a much larger forest of ours. Any bias of
    ours would put scikit-learn further from it than its own trees' standard error explains.
    """
    out, size = assign_folds(np.arange(len(y)), 5, 0) == 0, FORESTS[model]
    target, n_lines = np.vstack([source[out], patients]), out.sum()
    design = Design(source[~out], [target])
    (ours,) = size.predict(design, y[~out], 0)
    (limit,) = replace(size, n_trees=20 * size.n_trees).predict(design, y[~out], 1)
    peer = peer_forest(model, source.shape[1], size.n_trees)
    peer.fit(np.asfortranarray(source[~out], np.float32), y[~out])
    trees = np.array([tree.predict(target) for tree in peer.estimators_])
    exact, noise = trees.mean(axis=0), np.sqrt(trees.var(axis=0).mean() / len(trees)) / y.std()
    on_lines = np.corrcoef([ours[:n_lines], exact[:n_lines], y[out]])
    on_patients = np.corrcoef(ours[n_lines:], exact[n_lines:])
    own_gap, gap = (np.sqrt(np.mean((one - limit) ** 2)) / y.std() for one in (ours, exact))
    return (
        f"r on lines {on_lines[0, 1]:.3f}, on patients {on_patients[0, 1]:.3f}; "
        f"accuracy {on_lines[0, 2]:.3f} (scikit-learn {on_lines[1, 2]:.3f}); distance from the "
        f"large forest {own_gap:.3f} SD (scikit-learn {gap:.3f}; its standard error {noise:.3f})"
    )


def exact_path(
    source: np.ndarray, target: np.ndarray, y: np.ndarray, l1_ratio: float, penalties: np.ndarray
) -> np.ndarray:
    """Target rows x penalties, in glmnet's scaling."""
    scaler, sd = StandardScaler().fit(source), y.std()
    _, weights, _ = enet_path(
        scaler.transform(source),
        (y - y.mean()) / sd,
        l1_ratio=l1_ratio,
        alphas=penalties / sd,
        tol=1e-6,
        max_iter=100_000,
    )
    return scaler.transform(target) @ weights * sd + y.mean()


def compare_path(model: str, source: np.ndarray, target: np.ndarray, y: np.ndarray) -> str:
    design, l1_ratio = Design(source, [target]), L1_RATIOS[model]
    folds = assign_folds(design.patients, N_FOLDS, 0)
    walked = walk_path(design, y, l1_ratio, folds)
    whole = walk_path(design, y, l1_ratio, folds, patience=N_PENALTIES)
    held_out = np.empty((len(y), len(walked.penalties)))
    for fold in range(N_FOLDS):
        out = folds == fold
        held_out[out] = exact_path(source[~out], source[out], y[~out], l1_ratio, walked.penalties)
    best = ((held_out - y[:, None]) ** 2).mean(axis=0).argmin()
    exact = exact_path(source, target, y, l1_ratio, walked.penalties[: best + 1])[:, -1]
    gap = np.abs(MODELS[model].predict(design, y, 0)[0] - exact).max() / y.std()
    return (
        f"step {walked.errors.argmin()} (scikit-learn {best}; ours without stopping "
        f"{whole.errors.argmin()}); largest difference {gap:.0e} SD of the response"
    )


def main() -> None:
    recipe = Recipe(drug="Docetaxel", screen="GDSC1")
    bench = Workbench(problem_for(as_cohort("gdsc"), as_cohort("gse6434"), recipe))
    draw = random.Random(0)
    for model in (*L1_RATIOS, *FORESTS):
        compare = compare_forest if model in FORESTS else compare_path
        for part, count in SAMPLE:
            for pipeline in draw.sample(pipelines_of(ScanGrid(model=(model,), **part)), count):
                source, target, y = prepared(bench, pipeline)
                name = ", ".join(dict(pipeline).values())
                print(f"{name} {source.shape}: {compare(model, source, target, y)}", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()

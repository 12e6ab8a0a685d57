"""Time the authors' transact-dr, which needs old libraries and so an environment of its own.

`time_transact` makes that environment in .venv-transact on first use, and runs this same file
with its Python.
"""

import json
import subprocess
import sys
import tempfile
import time
import venv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ENVIRONMENT = Path(__file__).parent.parent / ".venv-transact"
REQUIREMENTS = ["transact-dr==1.0.1", "scikit-learn==1.1.3", "numpy<2", "scipy<1.12"]


@dataclass
class PeerRun:
    seconds: float
    cpu_seconds: float
    similarities: list[float]
    tau: list[float]


def time_transact(
    source: np.ndarray, target: np.ndarray, n_factors: int = 70, n_vectors: int = 40
) -> PeerRun:
    """One linear alignment of two samples x genes matrices. Imports and loading are not timed."""
    python = _peer_python()
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder, "cohorts.npz"), source=source, target=target)
        subprocess.run(
            [python, "-Wignore", __file__, folder, str(n_factors), str(n_vectors)], check=True
        )
        return PeerRun(**json.loads(Path(folder, "run.json").read_text()))


def _peer_python() -> Path:
    python = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    ready = ENVIRONMENT / "ready"
    if not ready.exists():
        venv.create(ENVIRONMENT, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *REQUIREMENTS], check=True)
        ready.touch()
    return python


def _run_peer(folder: Path, n_factors: int, n_vectors: int) -> None:
    from transact.TRANSACT import TRANSACT

    cohorts = np.load(folder / "cohorts.npz")
    source, target = (cohorts[side].astype(np.float64) for side in ("source", "target"))
    source, target = source - source.mean(axis=0), target - target.mean(axis=0)
    counts = {"source": n_factors, "target": n_factors}
    peer = TRANSACT(kernel="linear", kernel_params={}, n_components=counts)
    start, cpu_start = time.perf_counter(), time.process_time()
    peer.fit(source, target, n_pv=n_vectors, step=100, with_interpolation=True)
    run = PeerRun(
        time.perf_counter() - start,
        time.process_time() - cpu_start,
        np.cos(peer.principal_vectors_.canonical_angles[:n_vectors]).tolist(),
        np.asarray(peer.optimal_time).tolist(),
    )
    (folder / "run.json").write_text(json.dumps(vars(run)))


if __name__ == "__main__":
    _run_peer(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))

"""Where the dashboard and the shipped data are, in a checkout and in a wheel."""

from pathlib import Path

_BESIDE_CORE = Path(__file__).resolve().parents[1]
_IN_WHEEL = _BESIDE_CORE / "precise_explorer"

ROOT = _IN_WHEEL if _IN_WHEEL.is_dir() else _BESIDE_CORE
DATA = ROOT / "data"

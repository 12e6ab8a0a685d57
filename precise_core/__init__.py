"""Carry drug-response predictors from pre-clinical models to tumours, and judge them.

Names are imported on first use, so that `precise --help` need not load NumPy.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "Cohort": "cohorts.cohort",
    "Library": "cohorts.library",
    "Measure": "cohorts.responses",
    "Outcome": "cohorts.outcome",
    "Pipeline": "study",
    "PreciseError": "errors",
    "Responses": "cohorts.responses",
    "ScanGrid": "study",
    "Study": "study",
    "Subset": "study",
    "annotate": "formats.annotate",
    "import_cohort": "formats.importer",
    "import_genes": "formats.gene_files",
    "understand": "formats.importer",
    "predict": "workflows.prediction",
    "ConsensusFeatures": "alignment.transformer",
    "align": "workflows.alignment",
    "compare_sources": "workflows.resemblance",
    "diagnose_alignment": "workflows.alignment",
    "enrich": "workflows.enrichment",
    "enrich_predictor": "workflows.enrichment_weights",
    "register_model": "pipelines.models.registry",
    "register_step": "pipelines.steps",
    "run_scan": "workflows.scan",
    "score_scan": "workflows.scan",
    "simulated_study": "cohorts.simulated",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_EXPORTS)

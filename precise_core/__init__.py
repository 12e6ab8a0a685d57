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
    "PreciseClassifier": "pipelines.estimators",
    "PreciseRegressor": "pipelines.estimators",
    "TransferRidge": "pipelines.estimators",
    "PreciseError": "errors",
    "Responses": "cohorts.responses",
    "ScanGrid": "study",
    "ScanResult": "scan.result",
    "Study": "study",
    "Subset": "study",
    "annotate": "formats.annotate",
    "import_cohort": "formats.importer",
    "import_genes": "formats.gene_files",
    "understand": "formats.importer",
    "added_value": "workflows.evaluation",
    "compare_methods": "workflows.comparisons",
    "judge": "workflows.verdict",
    "rank_drugs": "workflows.comparisons",
    "verdict": "workflows.verdict",
    "with_attempt": "workflows.attempts",
    "load_model": "pipelines.model_file",
    "score": "workflows.frozen",
    "train": "workflows.frozen",
    "patient_profile": "workflows.patient",
    "predict": "workflows.prediction",
    "ConsensusFeatures": "alignment.transformer",
    "align": "workflows.alignment",
    "compare_sources": "workflows.resemblance",
    "cross_validate": "workflows.cross_validation",
    "diagnose_alignment": "workflows.alignment",
    "enrich": "workflows.enrichment",
    "enrich_predictor": "workflows.enrichment_weights",
    "register_model": "pipelines.models.registry",
    "register_step": "pipelines.steps",
    "run_scan": "workflows.scan",
    "score_scan": "workflows.scan",
    "check_addresses": "formats.downloads.addresses",
    "download": "formats.downloads.download",
    "export_cohort": "workflows.library",
    "robustness": "workflows.robustness",
    "run_study": "replay",
    "write_report": "report",
    "simulated_study": "cohorts.simulated",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_EXPORTS)

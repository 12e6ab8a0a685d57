"""The `precise` command."""

import os
import sys

import typer

from precise_core.commands import (
    alignment,
    cross_validation,
    dashboard,
    downloads,
    enrichment,
    importing,
    library,
    listing,
    prediction,
    reporting,
    robustness,
    scan,
    verdict,
)
from precise_core.errors import PreciseError

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

cli.command("app")(dashboard.app)
cli.command("import")(importing.import_files)
cli.command("import-genes")(importing.import_genes)
cli.command("annotate")(importing.annotate)
cli.command("list")(listing.list_library)
cli.command("align")(alignment.align)
cli.command("compare-sources")(alignment.compare_sources)
cli.command("predict")(prediction.predict)
cli.command("train")(prediction.train)
cli.command("score")(prediction.score)
cli.command("verdict")(verdict.verdict)
cli.command("compare-methods")(verdict.compare_methods)
cli.command("rank-drugs")(verdict.rank_drugs)
cli.command("added-value")(verdict.added_value)
cli.command("validate")(cross_validation.validate)
cli.command("enrich")(enrichment.enrich)
cli.command("enrich-predictor")(enrichment.enrich_predictor)
cli.command("scan")(scan.scan)
cli.command("robustness")(robustness.robustness)
cli.command("report")(reporting.report)
cli.command("run")(reporting.run)
cli.command("download")(downloads.download)
cli.command("check-addresses")(downloads.check_addresses)
cli.command("rename")(library.rename)
cli.command("delete")(library.delete)
cli.command("export")(library.export)


@cli.callback()
def about() -> None:
    """Carry drug-response predictors from cell lines and PDX models to tumours, and see how far
    to trust them. For research use only. Without a command, opens the dashboard."""


def main(arguments: list[str] | None = None) -> None:
    # NumPy and SciPy each bring a BLAS, whose idle threads would otherwise spin on the same cores.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments = ["app", *arguments]
    try:
        cli(arguments, prog_name="precise")
    except Exception as error:
        if os.environ.get("PRECISE_DEBUG"):
            raise
        typer.echo(f"Error: {_explanation(error)}", err=True)
        sys.exit(1)


def _explanation(error: Exception) -> str:
    if isinstance(error, PreciseError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path and its permissions."
    if isinstance(error, MemoryError):
        return "This machine ran out of memory. Close other programs, or use a subset."
    return f"Something unexpected went wrong ({error!r}). PRECISE_DEBUG=1 shows where."

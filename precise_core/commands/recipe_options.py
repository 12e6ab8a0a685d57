"""The options that say how a predictor is trained."""

from typing import Annotated, Any

import typer

from precise_core.commands.option_groups import option_group
from precise_core.commands.options import Seed
from precise_core.errors import PreciseError

Method = Annotated[
    str,
    typer.Option(
        help="recommended, precise, transact, ridge, combat-ridge, raw-ridge or pipeline."
    ),
]
Screen = Annotated[str | None, typer.Option(help="By default the drug's largest screen.")]
Measure = Annotated[str | None, typer.Option(help="By default ln IC50, or else the first.")]
Pool = Annotated[
    bool, typer.Option("--pool-responses", help="Average all of the drug's screens and measures.")
]
RemoveGeneral = Annotated[
    bool,
    typer.Option(
        "--remove-general-sensitivity", help="Regress out each line's mean over all drugs."
    ),
]
Regressor = Annotated[
    str, typer.Option(help="For precise and transact: ridge, elasticnet, lasso, svm or rf.")
]
Interpolation = Annotated[str, typer.Option(help="consensus or geodesic-flow.")]
Factors = Annotated[int | None, typer.Option(help="Factors in each cohort [default: 70].")]
TargetFactors = Annotated[int | None, typer.Option(help="If the target is to have another count.")]
Vectors = Annotated[int | None, typer.Option(help="Principal vectors [default: 40; transact 30].")]
Factorisation = Annotated[str, typer.Option(help="pca, ica or nmf.")]
Kernel = Annotated[
    str | None, typer.Option(help="For transact: rbf (default), laplacian, polynomial or cosine.")
]
Gamma = Annotated[float | None, typer.Option(help="The kernel's; by default set by gene count.")]
ScaleGenes = Annotated[
    bool | None, typer.Option(help="Unit variance within each cohort [default: transact only].")
]
PipelineSteps = Annotated[
    str | None,
    typer.Option(
        metavar="RESPONSE,HOMOGENIZER,GENES,FEATURES,MODEL",
        help="For the method pipeline: a row of the scan, such as none,combat,all,none,ridge.",
    ),
]

_FIELDS = {"factors": "n_factors", "target_factors": "n_target_factors", "vectors": "n_vectors"}


def recipe_fields(arguments: dict[str, Any]) -> dict[str, Any]:
    """Those of a command's arguments that belong to a Recipe, but for its drug and method."""
    from precise_core.study import Pipeline, Recipe

    given = {_FIELDS.get(name, name): v for name, v in arguments.items() if v is not None}
    if "pipeline" in given:
        steps = [step.strip() for step in given["pipeline"].split(",")]
        if len(steps) != len(Pipeline.model_fields):
            raise PreciseError(
                f"--pipeline takes five steps ({', '.join(Pipeline.model_fields)}), such as "
                "none,combat,all,none,ridge."
            )
        given["pipeline"] = dict(zip(Pipeline.model_fields, steps, strict=True))
    return {
        name: given[name] for name in given.keys() & set(Recipe.model_fields) - {"drug", "method"}
    }


def _choices(
    screen: Screen = None,
    measure: Measure = None,
    pool_responses: Pool = False,
    remove_general_sensitivity: RemoveGeneral = False,
    regressor: Regressor = "ridge",
    interpolation: Interpolation = "consensus",
    factors: Factors = None,
    target_factors: TargetFactors = None,
    vectors: Vectors = None,
    factorisation: Factorisation = "pca",
    kernel: Kernel = None,
    gamma: Gamma = None,
    scale_genes: ScaleGenes = None,
    pipeline: PipelineSteps = None,
    seed: Seed = 0,
) -> dict[str, Any]:
    return recipe_fields(locals())


with_recipe_options = option_group("recipe_choices", _choices)
"""Gives a command these options; its `recipe_choices` receives them as fields of a Recipe."""

import pytest

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.gene_sets import save_gene_list
from precise_core.cohorts.library import Library
from precise_core.cohorts.responses import Measure, Responses
from precise_core.pipelines.problem import Problem
from precise_core.pipelines.steps import BUILT_IN, CHOICES

LN_IC50 = Measure(name="ln_ic50", label="ln IC50", higher_is_sensitive=False)


@pytest.fixture(scope="session")
def problem(oracle):
    """The input of the R package's reference runs."""
    flags = oracle("in_genes").astype(bool)
    return Problem(
        source=oracle("in_source").to_numpy(),
        target=oracle("in_target").to_numpy(),
        response=oracle("in_response")["response"].to_numpy(),
        genes=flags.index.to_numpy(str),
        landmarks=flags["landmark"].to_numpy(),
        controls=flags["housekeeping_wide"].to_numpy(),
    )


@pytest.fixture
def screened(oracle):
    """A source from any rows and columns of the reference input, screened with `Drug`."""

    def make(expression, measure=LN_IC50):
        values = -measure.sign * oracle("in_response")["response"].rename(measure.name)
        responses = Responses.from_table(values.reset_index().assign(drug="Drug"), [measure])
        return Cohort.from_frame(expression, "lines", "cell-line", responses=responses)

    return make


@pytest.fixture
def small(oracle, screened):
    """The reference input as the library's `lines` and `trial`, with its gene lists."""
    flags = oracle("in_genes").astype(bool)
    save_gene_list("landmark", flags.index[flags["landmark"]])
    save_gene_list("housekeeping", flags.index[flags["housekeeping_wide"]])
    samples = oracle("in_labels").assign(drug="Drug")
    samples["months"] = 3.5 + 6 * samples["responder"] + [n / 30 for n in range(30)]
    cohorts = (
        screened(oracle("in_source")),
        Cohort.from_frame(oracle("in_target"), "trial", samples=samples),
    )
    for cohort in cohorts:
        Library().save(cohort)
    return cohorts


@pytest.fixture(autouse=True)
def forget_added_steps():
    yield
    for stage, choices in CHOICES.items():
        for name in set(choices) - set(BUILT_IN[stage]):
            del choices[name]

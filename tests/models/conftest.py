import pytest

from precise_core.pipelines.models.design import Design


@pytest.fixture
def problem(oracle):
    """The R oracles' design: `narrow` has 60 genes for 120 samples, `wide` 300."""

    def build(name):
        source, target = oracle("in_source"), oracle("in_target")
        kept = (oracle("in_genes")["landmark"] == 1) | (name == "wide")
        return Design(source.loc[:, kept].to_numpy(), [target.loc[:, kept].to_numpy()])

    return build


@pytest.fixture
def response(oracle):
    return oracle("in_response")["response"].to_numpy()

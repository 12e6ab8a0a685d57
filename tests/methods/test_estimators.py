import numpy as np
import pytest
from sklearn.decomposition import TruncatedSVD
from sklearn.svm import SVC, SVR
from sklearn.utils.estimator_checks import check_estimator

from precise_core import PreciseClassifier, PreciseError, PreciseRegressor, TransferRidge, predict


@pytest.mark.parametrize(
    "estimator",
    [
        PreciseRegressor(),
        PreciseRegressor(kernel="rbf"),
        PreciseClassifier(),
        *map(TransferRidge, ["recommended", "ridge", "combat-ridge", "raw-ridge"]),
    ],
    ids=repr,
)
def test_scikit_learns_checks(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    assert not {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("precise", PreciseRegressor()),
        ("transact", PreciseRegressor(kernel="rbf")),
        *((name, TransferRidge(name)) for name in ("ridge", "combat-ridge", "raw-ridge")),
    ],
)
def test_an_estimator_equals_its_method(world, name, estimator):
    response = 2 - world.line_activity[1] - 0.5 * world.general
    table = response.rename("ln_ic50").rename_axis("sample").reset_index().assign(drug="D1")
    expected = predict(world.source(table), world.target(), "D1", name)["predicted"]
    estimator.fit(world.lines, response, target=world.tumours.iloc[:, ::-1])
    np.testing.assert_allclose(estimator.predict(world.tumours), expected, atol=1e-6)
    assert estimator.predict(world.tumours[7:8])[0] == pytest.approx(expected[7], abs=1e-6)


def test_any_regressor_classifier_or_factorisation(world):
    lines, signal = world.lines, world.line_activity[1]
    regressor = PreciseRegressor(SVR(), factorisation=TruncatedSVD(6, random_state=0))
    regressor.fit(lines[:60], signal[:60], target=world.tumours, unlabelled=lines[60:])
    assert np.corrcoef(regressor.predict(world.tumours), world.activity[1])[0, 1] > 0.8
    classifier = PreciseClassifier(SVC(), n_factors=4, interpolation="geodesic-flow")
    classifier.fit(lines, signal > 0, target=world.tumours)
    assert classifier.score(world.tumours, world.activity[1] > world.activity[1].mean()) > 0.8
    assert not hasattr(classifier, "predict_proba")


def test_a_target_without_the_sources_genes_is_explained(world):
    with pytest.raises(PreciseError, match="such as G000"):
        TransferRidge().fit(world.lines, world.general, target=world.tumours.iloc[:, 1:])

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from precise_core import ConsensusFeatures, PreciseError, align


@parametrize_with_checks([ConsensusFeatures(), ConsensusFeatures(kernel="rbf", n_factors=3)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_equals_align_with_genes_matched_by_name(planted, kernel):
    source, target = (cohort.expression for cohort in planted())
    target = target.iloc[:, :20:-1]
    fitted = ConsensusFeatures(target, 8, 5, kernel=kernel).fit(source)
    alignment = align(source, target, 8, 5, kernel=kernel)
    assert_allclose(fitted.transform(source), alignment.source_features, atol=1e-7)
    assert_allclose(fitted.transform_target(target[:1]), alignment.target_features[:1], atol=1e-7)
    with pytest.raises(PreciseError, match="lack genes"):
        fitted.transform_target(target.iloc[:, 1:])


def test_cross_validates_in_a_pipeline(planted):
    source, target = planted()
    response = align(source, target, 7, 4).source_features @ np.ones(4)
    pipeline = make_pipeline(ConsensusFeatures(target.expression, 7, 4), Ridge())
    assert cross_val_score(pipeline, source.expression, response, cv=3).min() > 0.9

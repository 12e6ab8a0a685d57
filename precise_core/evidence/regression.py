"""Does the score add to what is known, and does it predict benefit rather than prognosis?

Logistic regression for responders, Cox's for survival and least squares for a number. Numbers
are standardised, so effects are per standard deviation. P-values are likelihood-ratio tests
(F tests for least squares), which hold where a small trial's groups separate completely.
"""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint, Shape
from precise_core.evidence.estimates import Estimate, format_p

SCORE = "predicted sensitivity"
ALL = "all of these"
EFFECT_NAMES: dict[Shape, str] = {
    "groups": "odds ratio",
    "survival": "hazard ratio",
    "continuous": "slope",
}
EVENTS_PER_TERM = 3
MIN_LEVEL_SIZE = 5
_NO_FINITE_ESTIMATE = 20


@dataclass(frozen=True, eq=False)
class Regression:
    """One model of an outcome, and the test of its last term."""

    shape: Shape
    terms: pd.DataFrame
    """By term: `effect`, `low`, `high` (NaN where groups separate completely) and Wald's `p`."""
    p: float
    """Two-sided, for adding the last term to the others."""
    n: int
    favours_sensitive: bool
    """Whether a higher last term goes with a better outcome."""

    @property
    def effect(self) -> Estimate:
        return Estimate(*self.terms.iloc[-1][["effect", "low", "high"]])

    @property
    def is_positive(self) -> bool:
        return self.favours_sensitive and self.p <= 0.05


@dataclass(frozen=True, eq=False)
class AddedValue:
    """The score's effect alone, beside each covariate, and beside all of them."""

    shape: Shape
    models: dict[str, Regression]
    """By what the score stands beside, the fullest model last."""
    skipped: dict[str, str]
    """Models that could not be fitted, with the reason."""

    @property
    def finding(self) -> str:
        """In a sentence, judged by the model with all the covariates."""
        name, fullest = list(self.models.items())[-1]
        if len(self.models) > 2 and name != f"beside {ALL}":
            # With no joint model, the covariate that leaves the score the least stands for all.
            name, fullest = max(
                list(self.models.items())[1:], key=lambda item: (not item[1].is_positive, item[1].p)
            )
        test = f"({format_p(fullest.p)})"
        if len(self.models) == 1:
            link = "is" if fullest.p <= 0.05 else "is not clearly"
            return f"The score {link} linked to the outcome {test}; no covariate was fitted"
        known = name.removeprefix("beside ").replace(ALL, "these covariates together")
        if fullest.is_positive:
            return f"The score adds to {known} {test}"
        if fullest.p <= 0.05:
            return f"Beside {known}, predicted sensitivity goes with a worse outcome {test}"
        return f"The score adds nothing clear to {known} {test}"

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            (name, fit.n, fit.effect.value, fit.effect.low, fit.effect.high, fit.p)
            for name, fit in self.models.items()
        ]
        effect = EFFECT_NAMES[self.shape].replace(" ", "_")
        return pd.DataFrame(rows, columns=["model", "patients", effect, "low", "high", "p"])


def beside_covariates(
    scores: pd.Series, endpoint: Endpoint, covariates: pd.DataFrame
) -> AddedValue:
    """`scores` and `covariates` are by patient. Each model uses the patients complete for it."""
    models, skipped = {"alone": adjusted_model(scores, endpoint, covariates[[]])}, {}

    def add(label: str, columns: list[str]) -> bool:
        try:
            models[f"beside {label}"] = adjusted_model(scores, endpoint, covariates[columns])
        except PreciseError as error:
            skipped[f"beside {label}"] = str(error)
        return f"beside {label}" in models

    usable = [name for name in covariates if add(name, [name])]
    if len(usable) > 1:
        add(ALL, usable)
    return AddedValue(endpoint.shape, models, skipped)


def adjusted_model(scores: pd.Series, endpoint: Endpoint, covariates: pd.DataFrame) -> Regression:
    """The outcome on the covariates and then the score."""
    known = covariates.dropna()
    terms = [_terms(known[name]) for name in known]
    design = pd.concat([*terms, _standardised(scores[known.index]).rename(SCORE)], axis=1)
    return _fit(endpoint.shape, endpoint.values[known.index], endpoint.events[known.index], design)


def treatment_interaction(by_sample: pd.Series, treated: Endpoint, control: Endpoint) -> Regression:
    """Whether the score matters more with the drug than without: the term treatment x score."""
    in_both = treated.values.index.intersection(control.values.index)

    def joined(first: pd.Series, second: pd.Series) -> pd.Series:
        return pd.concat([first, second]).drop(in_both)

    values = joined(treated.values, control.values)
    had_drug = pd.Series(values.index.isin(treated.values.index), values.index, dtype=float)
    if min(had_drug.sum(), (1 - had_drug).sum()) < MIN_LEVEL_SIZE:
        raise PreciseError(
            f"Comparing arms needs at least {MIN_LEVEL_SIZE} patients in each. Check the values "
            "chosen for the treated and the control arm."
        )
    score = _standardised(joined(treated.scores(by_sample), control.scores(by_sample)))
    design = pd.DataFrame(
        {"treatment": had_drug, SCORE: score, "treatment × score": had_drug * score}
    )
    return _fit(treated.shape, values, joined(treated.events, control.events), design)


def _terms(covariate: pd.Series) -> pd.DataFrame:
    if pd.api.types.is_numeric_dtype(covariate):
        return _standardised(covariate).to_frame()
    sizes = covariate.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    # The largest group is the reference, and groups too small to estimate join it.
    levels = sorted(sizes.index[1:][sizes.iloc[1:] >= MIN_LEVEL_SIZE])
    columns = {f"{covariate.name}: {v} against {sizes.index[0]}": covariate == v for v in levels}
    return pd.DataFrame(columns, covariate.index, dtype=float)


def _standardised(values: pd.Series) -> pd.Series:
    return (values - values.mean()) / (values.std() if values.nunique() > 1 else 1)


def _fit(shape: Shape, values: pd.Series, events: pd.Series, design: pd.DataFrame) -> Regression:
    from scipy import stats

    informative = {"groups": min(values.sum(), (1 - values).sum()), "survival": events.sum()}
    if informative.get(shape, len(values) / 2) < EVENTS_PER_TERM * design.shape[1]:
        raise PreciseError(
            f"{len(values)} patients carry too little information for a model of "
            f"{design.shape[1]} term{'s' * (design.shape[1] > 1)}. Use fewer covariates or more "
            "patients."
        )
    is_new = np.abs(np.diag(np.linalg.qr(design - design.mean(), mode="r"))) > 1e-6
    if not is_new[-1] or values.nunique() < 2:
        raise PreciseError(
            "The score's effect cannot be estimated: it or the outcome does not vary, or a "
            "covariate repeats it. Leave that covariate out, or choose another method."
        )
    design = design.loc[:, is_new]
    full = _maximum_likelihood(shape, values, events, design.to_numpy(), design.shape[1])
    reduced = _maximum_likelihood(shape, values, events, design.to_numpy(), design.shape[1] - 1)
    if shape == "groups" and reduced.log_likelihood > -1e-3:
        raise PreciseError("That alone tells the two groups apart, so nothing is left to add.")
    if not np.isfinite(gain := 2 * (full.log_likelihood - reduced.log_likelihood)):
        raise PreciseError("The model did not converge. Use fewer covariates.")
    p = full.table[-1, 3] if shape == "continuous" else stats.chi2.sf(max(gain, 0), 1)
    terms = pd.DataFrame(full.table, design.columns.rename("term"), ["effect", "low", "high", "p"])
    favours = (terms["effect"].iloc[-1] > 0) != (shape == "survival")
    if shape != "continuous":
        terms = terms.where(terms["high"] - terms["low"] < 2 * _NO_FINITE_ESTIMATE, axis=0)
        terms[["effect", "low", "high"]] = np.exp(terms[["effect", "low", "high"]])
    return Regression(shape, terms, float(p), len(values), bool(favours))


@dataclass(frozen=True)
class _Fit:
    log_likelihood: float
    table: np.ndarray


def _maximum_likelihood(
    shape: Shape, values: pd.Series, events: pd.Series, design: np.ndarray, n_terms: int
) -> _Fit:
    """With the first `n_terms` columns."""
    from statsmodels.duration.hazard_regression import PHReg
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.regression.linear_model import OLS

    with_intercept = np.column_stack([np.ones(len(values)), design[:, :n_terms]])
    # Complete separation warns and overflows; it shows in the result as an unbounded interval.
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        if shape == "groups":
            fit = GLM(values.to_numpy(), with_intercept, Binomial()).fit()
        elif shape == "continuous":
            fit = OLS(_standardised(values).to_numpy(), with_intercept).fit()
        else:
            columns = design[:, : max(n_terms, 1)]
            model = PHReg(values.to_numpy(), columns, events.to_numpy(dtype=int), ties="efron")
            if not n_terms:
                return _Fit(model.loglike(np.zeros(1)), np.empty((0, 4)))
            try:
                fit = model.fit()
            except np.linalg.LinAlgError:
                return _Fit(np.nan, np.empty((0, 4)))
        table = np.column_stack([fit.params, fit.conf_int(), fit.pvalues])
        return _Fit(fit.llf, table[len(table) - n_terms :])

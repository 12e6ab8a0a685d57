"""The verdict on a Study."""

from contextlib import suppress
from threading import Lock
from typing import Any

import pandas as pd
from cachetools import LRUCache, cached

from precise_core.cohorts.cohort import Cohort
from precise_core.cohorts.hashing import content_hash
from precise_core.cohorts.outcome import Outcome
from precise_core.errors import PreciseError
from precise_core.evidence.endpoints import Endpoint, endpoint_for
from precise_core.evidence.verdict import Finding, weigh
from precise_core.evidence.wording import Verdict
from precise_core.pipelines.training import chosen_drug
from precise_core.progress import Progress, silent
from precise_core.study import Recipe, Study
from precise_core.workflows.attempts import attempt_of, study_outcome, was_given
from precise_core.workflows.comparisons import drug_ranking, is_ridge, ranks_at_once
from precise_core.workflows.evaluation import describe_study, interaction_of
from precise_core.workflows.inputs import CohortLike, open_cohorts
from precise_core.workflows.tried import Family, family_of, remembered_sensitivity


def verdict(
    source: CohortLike,
    target: CohortLike,
    drug: str,
    outcome: str | Outcome | None = None,
    method: str = "recommended",
    *,
    progress: Progress = silent,
    **options: Any,
) -> Verdict:
    """Judge one setting, as if no other had been tried. `judge` corrects for a Study's others.

    Parameters
    ----------
    source, target : Cohort or str
    drug : str
        The drug to predict, by name or synonym.
    outcome : str or Outcome, optional
        An annotation of the target; by default its recorded response.
    method : str
    **options
        `source_subset` and `target_subset`; fields of `Recipe`, such as `screen`; and what the
        outcome means: `kind`, `drug_given`, `responders`, `non_responders`, `cut`,
        `higher_is_better`, `event`, `arm`, `treated` and `control`.

    Examples
    --------
    >>> verdict("demo-lines", "demo-trial-a", "Transferin").kind
    'supported'
    """
    lines, tumours, study = describe_study(source, target, drug, outcome, method, options)
    return judge_cohorts(lines, tumours, study, progress, thorough=True)


def judge(
    study: Study, progress: Progress = silent, *, thorough: bool = False, rank: bool | None = None
) -> Verdict:
    """The verdict on a Study, corrected for everything in `study.tried`.

    Parameters
    ----------
    thorough : bool
        Run what is missing of the scans that were tried, and rank the drugs even where that
        takes a minute. Otherwise missing pipelines make the correction stricter.
    rank : bool, optional
        Rank the drugs however long that takes, or not at all. By default, where it is quick.
    """
    return judge_cohorts(*open_cohorts(study), study, progress, thorough=thorough, rank=rank)


def judge_cohorts(
    source: Cohort,
    target: Cohort,
    study: Study,
    progress: Progress = silent,
    *,
    thorough: bool = False,
    rank: bool | None = None,
) -> Verdict:
    """`judge` for cohorts that are already open, with their subsets applied."""
    drug, simulated = chosen_drug(source, study), source.simulated or target.simulated
    outcome = study_outcome(study, target)
    if outcome is None:
        nothing = Finding("cannot be judged", "no outcome")
        return Verdict(drug, target.name, nothing, simulated=simulated)
    endpoint = endpoint_for(target, outcome)
    recipe = attempt_of(study, source, outcome).setting.part(Recipe)
    scores = endpoint.scores(remembered_sensitivity(source, target, recipe))
    given = was_given(source, drug, outcome)
    family = family_of(source, target, study, outcome, progress, thorough) if given else Family()
    finding = _weigh(scores, endpoint, family, given)
    ranking = interaction = None
    if finding.effect:
        if rank is None:
            rank = ranks_at_once(source, study) or (thorough and is_ridge(study))
        if rank:
            ranking = drug_ranking(source, target, study, outcome, progress)
        with suppress(PreciseError):
            interaction = interaction_of(source, target, study, outcome)
    return Verdict(
        drug,
        target.name,
        finding,
        endpoint,
        n_tried=family.size,
        n_unscored=family.n_unscored,
        ranking=ranking,
        interaction=interaction,
        simulated=simulated,
    )


def _content(scores: pd.Series, endpoint: Endpoint, family: Family, given: bool) -> tuple:
    others = [(content_hash(t.predictions), t.endpoint.content_hash) for t in family.others]
    own = (content_hash(scores.to_numpy()), endpoint.content_hash, endpoint.outcome)
    return (*own, *others, family.n_unscored, given)


@cached(LRUCache(maxsize=32), key=_content, lock=Lock())
def _weigh(scores: pd.Series, endpoint: Endpoint, family: Family, given: bool) -> Finding:
    return weigh(scores, endpoint, family.others, n_unscored=family.n_unscored, was_given=given)

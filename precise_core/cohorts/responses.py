"""Drug responses of pre-clinical models: several screens and measures, each with a direction."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from precise_core.cohorts.hashing import content_hash
from precise_core.errors import PreciseError, did_you_mean

LN_IC50 = "ln_ic50"
MAX_DOSE = "max_dose"
DRUG_DETAILS = ["synonyms", "targets", "pathway"]
ONLY_SCREEN = "main"


class Measure(BaseModel):
    """A column of responses: what it is called, its unit and which way it points."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    label: str
    unit: str = ""
    higher_is_sensitive: bool

    @property
    def sign(self) -> int:
        """The factor that turns this measure into one where higher is more sensitive."""
        return 1 if self.higher_is_sensitive else -1

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit else self.label


@dataclass(frozen=True, eq=False)
class DrugResponse:
    """One measure of one drug in one screen."""

    drug: str
    screen: str
    measure: Measure
    values: pd.Series
    """By sample, in the measure's own unit, with nothing missing."""
    share_beyond_dose: float | None
    """The share of IC50s at or past the top tested dose, where the source records that dose."""


@dataclass(frozen=True, eq=False)
class Responses:
    """Every response of a source, those of models without expression included."""

    table: pd.DataFrame
    """One row per sample, drug and screen (categorical); a column per measure; maybe `max_dose`."""
    measures: tuple[Measure, ...]
    drugs: pd.DataFrame
    """By drug: `synonyms` and `targets` (comma-separated) and `pathway`; empty where unknown."""
    _wide: dict[str, pd.DataFrame] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_table(
        cls, table: pd.DataFrame, measures: Iterable[Measure], drugs: pd.DataFrame | None = None
    ) -> "Responses":
        """From columns `sample`, `drug`, the measures, and maybe `screen`, `drug_id`, `max_dose`.

        Replicates are averaged and infinite values left out. A name with two ids in one screen
        stays two screens, `GDSC2 #1007` and `GDSC2 #1819`. `max_dose` is in the IC50's own
        concentration unit, not logged. `drugs` has a `drug` column and any of `DRUG_DETAILS`.
        """
        measures = tuple(measures)
        names = [measure.name for measure in measures]
        numbers = table[names + ([MAX_DOSE] if MAX_DOSE in table else [])].astype(float)
        numbers = numbers.where(np.isfinite(numbers))
        keys = table[["sample", "drug"]].astype(str).assign(screen=_screen_labels(table))
        tidy = pd.concat([keys.astype("category"), numbers], axis=1).dropna(subset=names, how="all")
        tidy = tidy.groupby(["drug", "screen", "sample"], observed=True).mean().reset_index()
        if tidy.empty:
            raise PreciseError("The response table holds no finite response. Check its columns.")
        for key in keys:
            tidy[key] = tidy[key].cat.remove_unused_categories()
        return cls(tidy, measures, _drug_details(tidy["drug"].cat.categories, drugs))

    @cached_property
    def content_hash(self) -> str:
        measures = [measure.model_dump_json() for measure in self.measures]
        return content_hash(self.table, measures, self.drugs)

    def find_drug(self, name: str) -> str:
        """The drug that a name or synonym means, whatever its case, spaces and hyphens."""
        if name in self.drugs.index:
            return name
        wanted = plain_drug_name(name)
        matches = [drug for drug in self.drugs.index if plain_drug_name(drug) == wanted] or list(
            self._synonyms.index[self._synonyms.map(plain_drug_name) == wanted].unique()
        )
        if len(matches) == 1:
            return matches[0]
        if matches:
            raise PreciseError(f"'{name}' could be {' or '.join(matches)}. Name one of them.")
        known = [*self.drugs.index, *self._synonyms]
        raise PreciseError(f"The source has no drug called '{name}'. {did_you_mean(name, known)}")

    def measure(self, name: str | None = None, drug: str | None = None) -> Measure:
        """The named measure; by default ln IC50, or else the first (that `drug` has)."""
        if name is None:
            ranked = sorted(self.measures, key=lambda measure: measure.name != LN_IC50)
            return next(m for m in ranked if drug is None or drug in self.wide(m.name).columns)
        for measure in self.measures:
            if measure.name.casefold() == name.casefold():
                return measure
        known = [measure.name for measure in self.measures]
        raise PreciseError(f"The source has no measure '{name}'. {did_you_mean(name, known)}")

    def wide(self, column: str) -> pd.DataFrame:
        """Samples x (drug, screen) for a measure or `max_dose`, NaN where not measured."""
        if column not in self._wide:
            rows = self.table[self.table[column].notna()]
            drug, screen, sample = (rows[key].cat for key in ("drug", "screen", "sample"))
            n_screens = len(screen.categories)
            places, pairs = pd.factorize(drug.codes.astype(int) * n_screens + screen.codes, True)
            values = np.full((len(sample.categories), len(pairs)), np.nan)
            values[sample.codes, places] = rows[column]
            labels = [drug.categories[pairs // n_screens], screen.categories[pairs % n_screens]]
            columns = pd.MultiIndex.from_arrays(labels, names=["drug", "screen"])
            self._wide[column] = pd.DataFrame(values, sample.categories.rename("sample"), columns)
        return self._wide[column]

    def screens(self, drug: str, measure: str | None = None) -> pd.Series:
        """How many models each screen of a drug measured, the largest first."""
        drug = self.find_drug(drug)
        chosen = self.measure(measure, drug)
        wide = self.wide(chosen.name)
        if drug not in wide.columns:
            raise PreciseError(f"{drug} has no {chosen.label} values. Choose another measure.")
        return wide[drug].count().sort_values(ascending=False, kind="stable")

    def select(
        self, drug: str, screen: str | None = None, measure: str | None = None
    ) -> DrugResponse:
        """A drug's responses: by default in its largest screen, and in the default measure.

        `screen` is a label, or a screen's name without the id, which means the larger one.
        """
        drug = self.find_drug(drug)
        chosen = self.measure(measure, drug)
        labels = list(self.screens(drug, chosen.name).index)
        matches = [
            label
            for label in labels
            if screen is None or screen.casefold() in (label.casefold(), _without_id(label))
        ]
        if not matches:
            raise PreciseError(
                f"{drug} was not in a screen called '{screen}'. Choose from {', '.join(labels)}."
            )
        key = (drug, matches[0])
        values = self.wide(chosen.name)[key].dropna().rename(drug)
        beyond = None
        if chosen.name == LN_IC50 and MAX_DOSE in self.table and key in self.wide(MAX_DOSE):
            doses = self.wide(MAX_DOSE)[key].reindex(values.index)
            # The margin catches IC50s that were capped at the top dose and then rounded.
            beyond = float((np.exp(values) >= 0.999 * doses)[doses.notna()].mean())
        return DrugResponse(drug, matches[0], chosen, values, beyond)

    @cached_property
    def _synonyms(self) -> pd.Series:
        synonyms = self.drugs["synonyms"].str.split(",").explode().str.strip()
        return synonyms[synonyms != ""]


def plain_drug_name(name: str) -> str:
    """A spelling under which `PLX-4720` and `plx4720` are one drug."""
    return re.sub(r"[\s_-]", "", name.casefold())


def _without_id(label: str) -> str:
    return label.partition(" #")[0].casefold()


def _screen_labels(table: pd.DataFrame) -> pd.Series:
    screens = table["screen"] if "screen" in table else pd.Series(ONLY_SCREEN, index=table.index)
    screens = screens.astype(str).fillna(ONLY_SCREEN)
    if "drug_id" not in table:
        return screens
    ids = table["drug_id"].astype(str)
    has_twin = ids.groupby([table["drug"], screens]).transform("nunique") > 1
    return screens.mask(has_twin & ids.notna(), screens + " #" + ids)


def _drug_details(names: pd.Index, drugs: pd.DataFrame | None) -> pd.DataFrame:
    index = pd.Index(names, name="drug", dtype=str)
    if drugs is None:
        return pd.DataFrame("", index=index, columns=DRUG_DETAILS, dtype=str)
    details = drugs.set_index("drug").reindex(columns=DRUG_DETAILS).astype(str)
    merged = details.groupby(level=0).agg(_distinct_parts)
    return merged.reindex(index).astype(str).fillna("")


def _distinct_parts(texts: pd.Series) -> str:
    parts = (part.strip() for text in texts.dropna() for part in text.split(", "))
    return ", ".join(dict.fromkeys(filter(None, parts)))

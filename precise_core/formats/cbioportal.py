"""A cBioPortal study: its meta files name the expression, clinical and genomic tables."""

import re
from pathlib import Path

from precise_core.errors import PreciseError
from precise_core.formats.dataset import Dataset
from precise_core.formats.files import read_text
from precise_core.formats.matrix import read_matrix
from precise_core.formats.reading import Reading
from precise_core.formats.tables import open_table


def is_meta_file(path: Path) -> bool:
    return path.name.startswith("meta_") and "cancer_study_identifier" in _entries(path)


def read_study(paths: list[Path], reading: Reading) -> Dataset:
    metas = [_entries(path) for path in paths if is_meta_file(path)]
    by_name = {path.name: path for path in paths}

    def files_of(kind: str, *datatypes: str) -> list[Path]:
        """In the order of `datatypes`."""
        return [
            by_name[meta["data_filename"]]
            for datatype in datatypes
            for meta in metas
            if (meta.get("genetic_alteration_type"), meta.get("datatype")) == (kind, datatype)
            and meta.get("data_filename") in by_name
        ]

    study = next((meta for meta in metas if "type_of_cancer" in meta), metas[0])
    title = study.get("name", study["cancer_study_identifier"])
    profiles = [path.name for path in files_of("MRNA_EXPRESSION", "CONTINUOUS", "Z-SCORE")]
    if not profiles:
        raise PreciseError(
            f"The cBioPortal study '{title}' has no mRNA expression. Choose a study that has."
        )
    guess = min(
        profiles, key=lambda n: ("zscore" in n.lower(), "normal" in n, "mirna" in n, "seq" not in n)
    )
    reason = "measurements are preferred to z-scores, and RNA-seq to arrays"
    chosen = reading.decide("expression.file", "Expression profile", guess, profiles, reason)
    table = open_table(by_name[chosen], "expression", reading)
    copy_number = files_of(
        "COPY_NUMBER_ALTERATION", "DISCRETE", "DISCRETE_LONG", "LOG2-VALUE", "CONTINUOUS"
    )
    sequenced = _entries(by_name["cases_sequenced.txt"]) if "cases_sequenced.txt" in by_name else {}
    return Dataset(
        read_matrix(table, "expression", reading),
        "cBioPortal study",
        origin=f"cBioPortal: {title}",
        sheets=files_of("CLINICAL", "SAMPLE_ATTRIBUTES", "PATIENT_ATTRIBUTES"),
        copy_number=next(iter(copy_number), None),
        mutations=next(iter(files_of("MUTATION_EXTENDED", "MAF")), None),
        sequenced=tuple(sequenced.get("case_list_ids", "").split()),
    )


def _entries(path: Path) -> dict[str, str]:
    pairs = re.findall(r"^(\w+):(.*)$", read_text(path), re.M)
    return {key: value.strip() for key, value in pairs}

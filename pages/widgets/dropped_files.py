"""A drop zone whose files become paths on disk, each with a role that the user can change."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from rich.filesize import decimal
from streamlit.typing import UploadedFile

from pages.widgets.display import plain
from precise_core.cohorts.storage import writing_to
from precise_core.errors import PreciseError
from precise_core.formats.files import list_files
from precise_core.formats.reading import Reading
from precise_core.formats.roles import role_of

ROLES = {
    "expression": "Expression",
    "samples": "Clinical or sample sheet",
    "response": "Drug responses of models",
    "drugs": "Drug descriptions",
    "probes": "Probe map or platform",
    "copy_number": "Copy number",
    "mutations": "Mutations",
    "outcomes": "Patients' drugs and responses",
}
LEAVE_OUT = "Leave out"
FILES_LISTED = 12
DOCUMENTATION = ("readme", "licen", "manifest")


@dataclass
class Dropped:
    """Copies of the uploads. They are removed with this object, at the latest with the session."""

    upload_ids: list[str]
    folder: TemporaryDirectory = field(
        default_factory=lambda: TemporaryDirectory(prefix="precise-")
    )
    archives: Reading = field(default_factory=Reading)
    guessed: dict[Path, str] = field(default_factory=dict)


def save_upload(upload: UploadedFile, folder: Path) -> Path:
    """Under its own name, which the readers go by, but never outside `folder`."""
    name = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", upload.name).lstrip(". ")[-120:] or "upload"
    with writing_to(folder):
        folder.mkdir(exist_ok=True)
        (folder / name).write_bytes(upload.getbuffer())
    return folder / name


def drop_zone(label: str, key: str, roles: list[str]) -> dict[str, Any]:
    """The importer's file arguments for what was dropped; empty until something is."""
    uploads = st.file_uploader(label, accept_multiple_files=True, key=f"{key}_{_round(key)}")
    if not uploads:
        st.session_state.pop(f"{key}_dropped", None)
        return {}
    dropped = st.session_state.get(f"{key}_dropped")
    if dropped is None or dropped.upload_ids != [upload.file_id for upload in uploads]:
        with st.spinner("Looking at the files"):
            dropped = st.session_state[f"{key}_dropped"] = _store(uploads)
    by_role: dict[str, list[Path]] = {}
    for path, role in _pick_roles(dropped, key, roles).items():
        by_role.setdefault(role, []).append(path)
    return {role: _argument(role, paths, dropped) for role, paths in by_role.items()}


def dropped_name(key: str) -> str:
    """The name of the first upload, which may be an archive that holds the rest."""
    return st.session_state[f"{key}_{_round(key)}"][0].name


def empty_drop_zone(key: str) -> None:
    st.session_state[f"{key}_round"] = _round(key) + 1


def _round(key: str) -> int:
    return st.session_state.get(f"{key}_round", 0)


def _store(uploads: list[UploadedFile]) -> Dropped:
    dropped = Dropped([upload.file_id for upload in uploads])
    root = Path(dropped.folder.name)
    paths = [save_upload(upload, root / str(place)) for place, upload in enumerate(uploads)]
    if len(paths) == 1 and paths[0].suffix.lower() == ".zip":
        # A zip of a few different tables, such as an export, is as good as its members.
        members = list_files(paths[0], dropped.archives)
        if len(members) <= FILES_LISTED and not _is_cbioportal_study(members):
            paths = members
    dropped.guessed = _guess_roles(paths)
    return dropped


def _guess_roles(paths: list[Path]) -> dict[Path, str]:
    if _is_cbioportal_study(paths):
        return dict.fromkeys(paths, "expression")
    return {
        path: LEAVE_OUT if path.name.lower().startswith(DOCUMENTATION) else role_of(path)
        for path in paths
    }


def _is_cbioportal_study(paths: list[Path]) -> bool:
    return any(path.name == "meta_study.txt" for path in paths)


def _pick_roles(dropped: Dropped, key: str, roles: list[str]) -> dict[Path, str]:
    chosen: dict[Path, str] = {}
    shown = dict(dropped.guessed)
    if len(shown) > FILES_LISTED:
        chosen = {path: role for path, role in shown.items() if role == "expression"}
        shown = {path: role for path, role in shown.items() if path not in chosen}
        st.caption(f"{len(chosen):,} files are read together as the expression.")
    grid = st.grid(4 if len(shown) > 3 else 3)
    for place, (path, guess) in enumerate(shown.items()):
        options = [*roles, LEAVE_OUT]
        role = grid.selectbox(
            f"{plain(path.name)} :gray[{decimal(path.stat().st_size)}]",
            options,
            options.index(guess if guess in options else "samples"),
            format_func=lambda role: ROLES.get(role, role),
            key=f"{key}_role_{place}_{Path(dropped.folder.name).name}",
        )
        if role != LEAVE_OUT:
            chosen[path] = role
    return chosen


def _argument(role: str, paths: list[Path], dropped: Dropped) -> Path | list[Path]:
    if len(paths) == 1:
        return paths[0]
    if role == "samples":
        return paths
    if role != "expression":
        raise PreciseError(
            f"{' and '.join(path.name for path in paths[:2])} are both set to '{ROLES[role]}'. "
            "Keep one, and give the other its own role or leave it out."
        )
    # One file for each sample, or the parts of a study: the readers take those as a folder.
    folder = Path(dropped.folder.name, f"files-{abs(hash(tuple(paths)))}", "expression")
    if len({path.name for path in paths}) < len(paths):
        raise PreciseError("Some expression files have the same name. Drop their folder as a zip.")
    with writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            if not (folder / path.name).exists():
                (folder / path.name).hardlink_to(path)
    return folder

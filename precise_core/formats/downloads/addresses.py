"""The opt-in check of the catalogue's addresses."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd

from precise_core.cohorts.showcase import refuse_in_showcase
from precise_core.formats.downloads.catalogue import (
    RemoteFile,
    catalogue,
    distinct_files,
    find_sources,
)
from precise_core.formats.downloads.transfer import AbsentFile, FileFault, address, probe
from precise_core.progress import Progress, silent

CONNECTIONS = 4


def check_addresses(*names: str, progress: Progress = silent) -> pd.DataFrame:
    """Ask the hosts for the first bytes of each file. This uses the network.

    Parameters
    ----------
    names
        Sources, bundles or GEO accessions; by default the whole catalogue.

    Returns
    -------
    DataFrame
        `file`, `url`, `status` and `problem`. The status is `ok`, `failed`, or `absent` for a
        file that its source can do without.
    """
    refuse_in_showcase("Checking addresses")
    files = distinct_files(find_sources(names or catalogue()))
    rows = []
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        for file, verdict in zip(files, pool.map(_verdict, files), strict=True):
            rows.append((file.file_name, address(file), *verdict))
            progress(len(rows) / len(files), file.file_name)
    return pd.DataFrame(rows, columns=["file", "url", "status", "problem"])


def _verdict(file: RemoteFile) -> tuple[str, str]:
    try:
        probe(file)
    except FileFault as fault:
        return "absent" if file.optional and isinstance(fault, AbsentFile) else "failed", str(fault)
    return "ok", ""

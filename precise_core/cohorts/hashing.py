"""Content hashes: the keys of caches and the checksums of stored files."""

import numpy as np
import pandas as pd
import xxhash


def content_hash(*parts: object) -> str:
    """One hash for arrays, tables and anything whose `repr` says all about it."""
    digest = xxhash.xxh3_128()
    for part in parts:
        if isinstance(part, pd.DataFrame):
            digest.update(repr(list(part.columns)).encode())
            part = pd.util.hash_pandas_object(part).to_numpy()
        if isinstance(part, np.ndarray):
            digest.update(f"{part.dtype}{part.shape}".encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr(part).encode())
    return digest.hexdigest()

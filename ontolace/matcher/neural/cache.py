"""The cache of one model's outputs."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from ontolace.core.errors import InputError, OntolaceError
from ontolace.core.progress import Advance
from ontolace.matcher.arrays import Floats

_CHUNK = 20_000
#: Every build of SQLite takes this many texts in one query.
_ASKED = 999


def cached_outputs(
    path: Path, texts: Sequence[str], compute: Callable[[list[str]], Floats], advance: Advance
) -> Floats:
    """Compute what the file lacks, or all if it is damaged.

    Outputs pass through float16, cached or not, so that both agree.
    """
    if not texts:
        return np.zeros((0, 1), dtype=np.float32)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        return _outputs(path, texts, compute, advance)
    except (sqlite3.DatabaseError, _Damaged) as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
            raise OntolaceError(f"{path}: cannot be written: no space is left on the disk") from error
        for file in path.parent.glob(f"{path.name}*"):
            file.unlink(missing_ok=True)
        return _outputs(path, texts, compute, advance)


class _Damaged(Exception):
    """SQLite could read the cache, but its vectors do not fit together."""


def _outputs(
    path: Path, texts: Sequence[str], compute: Callable[[list[str]], Floats], advance: Advance
) -> Floats:
    with closing(_open(path)) as database:
        found, wanted = dict[str, bytes](), sorted(set(texts))
        for start in range(0, len(wanted), _ASKED):
            part = wanted[start : start + _ASKED]
            query = f"SELECT text, vector FROM output WHERE text IN ({','.join('?' * len(part))})"
            found.update(database.execute(query, part))
        # Sorted, a chunk holds few different lengths, and so makes full batches.
        missing = sorted(set(texts) - found.keys(), key=lambda text: (len(text), text))
        advance(len(texts) - len(missing))
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            rows = list(zip(chunk, map(np.ndarray.tobytes, compute(chunk).astype(np.float16)), strict=True))
            with database:
                database.executemany("INSERT OR IGNORE INTO output VALUES (?, ?)", rows)
            found.update(rows)
    if len({len(vector) if isinstance(vector, bytes) else 0 for vector in found.values()}) > 1:
        raise _Damaged
    packed = np.frombuffer(b"".join(found[text] for text in texts), dtype=np.float16)
    return packed.reshape(len(texts), -1).astype(np.float32)


def merge_outputs(origin: Path, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(_open(path)) as database, database:
            database.execute("ATTACH ? AS origin", (str(origin),))
            database.execute("INSERT OR IGNORE INTO output SELECT text, vector FROM origin.output")
    except sqlite3.DatabaseError as error:
        raise InputError(f"{origin}: cannot be read: {error}") from error


def _open(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=120)
    database.execute("CREATE TABLE IF NOT EXISTS output (text TEXT PRIMARY KEY, vector BLOB NOT NULL)")
    return database

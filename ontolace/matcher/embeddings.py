"""The cache of one model's embeddings."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from ontolace.matcher.arrays import Floats

_CHUNK = 20_000


def cached_embeddings(
    path: Path, texts: list[str], embed: Callable[[list[str]], Floats], advance: Callable[[int], None]
) -> Floats:
    """Embed the texts that the file lacks. Vectors pass through float16, cached or not, so both agree."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(_open(path)) as database:
        found = {}
        for text in texts:
            if row := database.execute("SELECT vector FROM embedding WHERE text = ?", (text,)).fetchone():
                found[text] = row[0]
        advance(len(found))
        # Sorted, a chunk holds few different lengths, and so makes full batches.
        missing = sorted((text for text in texts if text not in found), key=len)
        for start in range(0, len(missing), _CHUNK):
            chunk = missing[start : start + _CHUNK]
            rows = list(zip(chunk, map(np.ndarray.tobytes, embed(chunk).astype(np.float16)), strict=True))
            with database:
                database.executemany("INSERT OR IGNORE INTO embedding VALUES (?, ?)", rows)
            found.update(rows)
    packed = np.frombuffer(b"".join(found[text] for text in texts), dtype=np.float16)
    return packed.reshape(len(texts), -1).astype(np.float32)


def _open(path: Path) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=120)
    database.execute("CREATE TABLE IF NOT EXISTS embedding (text TEXT PRIMARY KEY, vector BLOB NOT NULL)")
    return database

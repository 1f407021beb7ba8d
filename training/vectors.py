"""Keeps the lower layers' word vectors on disk, so that an interrupted training encodes nothing twice."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ontolace.core.files import replacing
from ontolace.matcher.pair_model.inputs import Descriptions, Inputs

_CHUNK = 20_000


def recall(inputs: Inputs, folder: Path) -> None:
    for file in sorted(folder.glob("*.npz")):
        with np.load(file) as saved:
            vectors = np.split(saved["vectors"], saved["ends"][:-1])
            inputs.words.update(zip(json.loads(saved["texts"].tobytes()), vectors, strict=True))


def encode(inputs: Inputs, pairs: Iterable[Descriptions], folder: Path) -> None:
    missing = sorted(inputs.missing(pairs), key=len)
    for start in range(0, len(missing), _CHUNK):
        print(f"Encoding {start:,} of {len(missing):,} names", flush=True)
        texts = missing[start : start + _CHUNK]
        inputs.words.update(zip(texts, inputs.encoder.words(texts), strict=True))
        _save(inputs, texts, folder)


@contextmanager
def kept(inputs: Inputs, folder: Path) -> Iterator[None]:
    """Recall a folder's vectors, and add to it those that the block encodes."""
    recall(inputs, folder)
    known, inputs.most_texts = set(inputs.words), math.inf
    yield
    if new := sorted(inputs.words.keys() - known):
        _save(inputs, new, folder)


def _save(inputs: Inputs, texts: list[str], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    vectors, names = (
        [inputs.words[text] for text in texts],
        np.frombuffer(json.dumps(texts).encode(), np.uint8),
    )
    with (
        replacing(folder / f"{len(list(folder.glob('*.npz'))):04}.npz") as scratch,
        scratch.open("wb") as file,
    ):
        np.savez(file, texts=names, ends=np.cumsum(list(map(len, vectors))), vectors=np.concatenate(vectors))

"""Finds the labels that mean about what a string means, and has the pair model read them."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ontolace.lookup.index import Floats
from ontolace.matcher.descriptions import Description

#: So many cosines are held at once.
_CELLS = 1 << 24
#: All searches share the models, and a model runs in one thread at a time.
MODEL_LOCK = threading.Lock()


def rounded(vectors: Floats) -> NDArray[np.int8]:
    """Keep the directions of vectors, in a quarter of the space."""
    return np.asarray(
        (vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9))).round(), dtype=np.int8
    )


class LanguageModels(Protocol):
    """The two models, behind names that need no torch."""

    def embed(self, texts: Sequence[str]) -> Floats: ...

    def read(self, pairs: Sequence[tuple[Description, Description]]) -> Floats: ...


class LabelEmbeddings:
    """``vectors`` are those of an index's labels. They and the ``models`` are loaded when first needed."""

    def __init__(self, vectors: Callable[[], NDArray[np.int8]], models: Callable[[], LanguageModels]) -> None:
        self._load, self._models = vectors, cache(models)

    def read(self, pairs: Sequence[tuple[Description, Description]]) -> Floats:
        """Give the pair model's row for each pair."""
        return self._models().read(pairs)

    def cosines(self, texts: Sequence[str]) -> Iterator[Floats]:
        """Yield, for each text, its cosine with every label."""
        if texts:
            queries, size = self._models().embed(texts), max(_CELLS // len(self._vectors), 1)
            for start in range(0, len(texts), size):
                yield from queries[start : start + size] @ self._vectors.T

    def nearest(self, cosines: Floats, count: int, allowed: NDArray[np.bool_] | None) -> list[int]:
        """List the labels with the highest cosines."""
        cosines = cosines if allowed is None else np.where(allowed, cosines, -1)
        found = np.flatnonzero(cosines >= max(float(cosines.max()) - 0.25, 0.3))
        return list(found[np.argsort(-cosines[found], kind="stable")[:count]].tolist())

    @cached_property
    def _vectors(self) -> Floats:
        vectors = self._load().astype(np.float32)
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None].clip(1)
        return vectors

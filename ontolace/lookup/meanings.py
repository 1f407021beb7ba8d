"""Finds the labels that mean about what a string means, for strings whose words settle nothing."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ontolace.lookup.index import Floats, Index

#: So many cosines are held at once.
_CELLS = 1 << 24


def rounded(vectors: Floats) -> NDArray[np.int8]:
    """Keep the directions of vectors, in a quarter of the space."""
    return np.asarray(
        (vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9))).round(), dtype=np.int8
    )


class Meanings:
    """``vectors`` are those of an index's labels, and ``embed`` gives a string's. Both wait until needed."""

    def __init__(
        self, index: Index, vectors: Callable[[], NDArray[np.int8]], embed: Callable[[Sequence[str]], Floats]
    ) -> None:
        self._index, self._load, self._embed = index, vectors, embed

    def cosines(self, texts: Sequence[str]) -> Iterator[Floats]:
        """Yield, for each text, its cosine with every label."""
        if texts:
            queries, size = self._embed(texts), max(_CELLS // len(self._vectors), 1)
            for start in range(0, len(texts), size):
                yield from queries[start : start + size] @ self._vectors.T

    def nearest(self, cosines: Floats, count: int, allowed: NDArray[np.bool_] | None) -> list[int]:
        """List the labels with the highest cosines."""
        cosines = cosines if allowed is None else np.where(allowed, cosines, -1)
        found = np.flatnonzero(cosines >= max(float(cosines.max()) - 0.25, 0.3))
        return list(found[np.argsort(-cosines[found], kind="stable")[:count]].tolist())

    def best_label(self, cosines: Floats, owner: int) -> int | None:
        """Find the label of one class that is nearest."""
        own = self._index.labels_of(owner)
        return own.start + int(cosines[own.start : own.stop].argmax()) if own else None

    @cached_property
    def _vectors(self) -> Floats:
        vectors = self._load().astype(np.float32)
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None].clip(1)
        return vectors

"""Finds each label's nearest by embedding, and keeps them so that an update searches only what changed."""

import base64
import hashlib
from pathlib import Path

import numpy as np

from ontolace.matcher.approximate_search import MatrixRows, approximate, centres_of
from ontolace.matcher.array_files import read_arrays, write_arrays
from ontolace.matcher.arrays import Floats, Ints, Neighbours
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.nearest import EXACT_ROWS, nearest
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.search_again import CachedNeighbours, search_again


class LabelSearch:
    """``centres`` are those of the approximate search, for each direction, as a run's state keeps them.

    A first match fits them, and later runs keep them, so a label's cell never changes. ``files`` cache the
    results.
    """

    def __init__(
        self,
        pair: OntologyPair,
        embeddings: Floats,
        hardware: Hardware,
        centres: list[str] | None,
        files: list[Path],
    ) -> None:
        self._pair, self._embeddings, self._hardware, self._files = pair, embeddings, hardware, files
        self.centres = centres or []
        is_large = min(len(side.text) for side in pair.sides) > EXACT_ROWS
        if is_large and not centres and hardware.device.type == "cpu":
            fitted = (centres_of(MatrixRows(embeddings, side.text)) for side in pair.sides[::-1])
            self.centres = [base64.b64encode(cells.astype(np.float16).tobytes()).decode() for cells in fitted]

    def nearest(self, side: int, k: int) -> Neighbours:
        """Find the ``k`` nearest of the other side's labels for each label of one side."""
        queries, keys = (arrays.text for arrays in (self._pair.sides[side], self._pair.sides[1 - side]))
        vectors = self._embeddings
        if self._hardware.device.type != "cpu":
            return nearest(vectors[queries], vectors[keys], k, self._hardware)
        stored = self.centres[side] if self.centres else ""
        centres = (
            np.frombuffer(base64.b64decode(stored), np.float16)
            .reshape(-1, vectors.shape[1])
            .astype(np.float32)
        )

        def search(ones: Ints, others: Ints, floor: Floats | None) -> Neighbours:
            if stored:
                return approximate(
                    MatrixRows(vectors, queries[ones]), MatrixRows(vectors, keys[others]), k, centres, floor
                )
            return nearest(vectors[queries[ones]], vectors[keys[others]], k)

        # The ids cover all that a result depends on, so another search's result is never taken.
        ids = (self._ids(number, f"{k} {stored}") for number in (side, 1 - side))
        found = search_again(self._recalled(side), next(ids), next(ids), k, search)
        self._remember(side, found)
        return found.rows, found.columns, found.scores

    def _ids(self, side: int, recipe: str) -> Ints:
        arrays, texts, key = (
            self._pair.sides[side],
            self._pair.texts,
            hashlib.blake2b(recipe.encode()).digest(),
        )
        names = (
            f"{arrays.entities[o].iri} {texts[t]}"
            for o, t in zip(arrays.owner.tolist(), arrays.text.tolist(), strict=True)
        )
        digests = (
            hashlib.blake2b(name.encode(errors="replace"), digest_size=8, key=key).digest() for name in names
        )
        return np.frombuffer(b"".join(digests), np.int64)

    def _recalled(self, side: int) -> CachedNeighbours | None:
        return (
            CachedNeighbours(**saved) if self._files and (saved := read_arrays(self._files[side])) else None
        )

    def _remember(self, side: int, found: CachedNeighbours) -> None:
        if self._files:
            small = found._replace(rows=found.rows.astype(np.int32), columns=found.columns.astype(np.int32))
            write_arrays(self._files[side], small._asdict())

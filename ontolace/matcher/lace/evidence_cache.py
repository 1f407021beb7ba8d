"""Keeps what a run found out about its pairs, while their classes and neighbours stay as they are."""

import hashlib
import json
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ontolace.matcher.array_files import Arrays, read_arrays, write_arrays
from ontolace.matcher.arrays import Ints, places_in
from ontolace.matcher.base import PreviousRun
from ontolace.matcher.lace.pair_evidence import PairEvidence

_SIDES = ("source", "target")


class EvidenceCache:
    """Gives ``evidence`` what the ``file`` has for the pairs that a release leaves as they were.

    The file names each class by a hash of all that Lace reads of it, and of the run's ``recipe``. So
    whichever run wrote it, nothing is taken from it that would come out otherwise.
    """

    def __init__(self, file: Path, evidence: PairEvidence, recipe: str, earlier: PreviousRun | None) -> None:
        self._file, self._evidence, pair = file, evidence, evidence.pair
        recipe += repr([sorted(pair.languages.shared), *(side.has_accents for side in pair.sides)])
        self._ids = [self._class_ids(side, recipe) for side in (0, 1)]
        self._saved = read_arrays(file) if earlier else {}
        self._places = [self._untouched(side, earlier) for side in (0, 1)] if earlier and self._saved else []
        for name, part in evidence.parts.items():
            source, target, values = self.recalled(name)
            if (holds := (source >= 0) & (target >= 0)).any():
                part.add(pair.codes(source[holds], target[holds]), {n: v[holds] for n, v in values.items()})

    def recalled(self, part: str) -> tuple[Ints, Ints, Arrays]:
        """Give the pairs of one part, and their values. A class that the release touches is -1."""
        if part not in self._saved:
            return np.zeros(0, np.int64), np.zeros(0, np.int64), {}
        source, target = np.divmod(self._saved[part], len(self._places[1]))
        values = {name.partition("/")[2]: v for name, v in self._saved.items() if name.startswith(f"{part}/")}
        return self._places[0][source], self._places[1][target], values

    def save(self, **more: tuple[Ints, Arrays]) -> None:
        """Write the evidence, and some ``more`` parts, each as its pairs' codes and their values."""
        arrays: Arrays = dict(zip(_SIDES, self._ids, strict=True))
        parts = {name: (part.codes, part.values) for name, part in self._evidence.parts.items()} | more
        for part, (codes, values) in parts.items():
            arrays |= {part: codes} | {f"{part}/{name}": column for name, column in values.items()}
        write_arrays(self._file, arrays)

    def _untouched(self, side: int, earlier: PreviousRun) -> Ints:
        """Find where each saved class stands now, unless it has changed, or lies below one that has."""
        classes, ids, saved = self._evidence.pair.sides[side], self._ids[side], self._saved[_SIDES[side]]
        changed = [classes.entities[place].iri for place in np.flatnonzero(~np.isin(ids, saved)).tolist()]
        touched = [classes.position.get(iri, -1) for iri in earlier.neighbours(side, changed)]
        places = places_in(ids, saved)
        return np.where(np.isin(places, touched), -1, places)

    def _class_ids(self, number: int, recipe: str) -> Ints:
        side, key = self._evidence.pair.sides[number], hashlib.blake2b(recipe.encode()).digest()
        flags = side.language, side.is_hint, self._evidence.differences.with_subject[number]
        mentions = list(
            zip(
                side.written, side.remarks, side.kinds, side.tags, *map(np.ndarray.tolist, flags), strict=True
            )
        )
        iris = [entity.iri for entity in side.entities]
        columns = [
            _rows(mentions, [*side.first.tolist(), len(mentions)]),
            *(
                _rows([iris[place] for place in links.indices.tolist()], links.indptr.tolist())
                for links in (side.parents, side.wholes, side.above)
            ),
        ]
        classes = zip(iris, (e.definition for e in side.entities), side.paths, *columns, strict=True)
        digests = (hashlib.blake2b(json.dumps(c).encode(), digest_size=8, key=key).digest() for c in classes)
        return np.frombuffer(b"".join(digests), np.int64)


def _rows(cells: list[Any], starts: list[int]) -> list[list[Any]]:
    return [cells[start:end] for start, end in pairwise(starts)]

"""Scores the pairs that a release touches, and takes the others from the graph.

A pair's score follows from its own evidence, and from that of its rivals: the other pairs of its two classes
that have an equal label, or that the pair model reads. So a pair is scored again if any of that has changed.
A first match has nothing to go on, and so scores every pair.
"""

from collections.abc import Sequence
from zlib import crc32

import numpy as np

from ontolace.core.mapping import Mapping, Origin
from ontolace.matcher.array_files import Arrays
from ontolace.matcher.arrays import Flags, Ints, places_in
from ontolace.matcher.lace.candidate_set import CandidateSet
from ontolace.matcher.lace.evidence_cache import EvidenceCache
from ontolace.matcher.lace.scores import Scorer

#: Evidence that differs by less than its inverse counts as the same.
_PRECISION = 1e5
_MIXER = 0x2545F4914F6CDD1D


class Rescoring:
    """Has the ``scored`` pairs, and those that were ``reused`` from the ``stored`` ones.

    The cache says what evidence each pair had, and what score. Pairs below ``least`` are left out.
    A stored pair with another score, as after `learn` or `restore`, is not reused.
    """

    def __init__(
        self,
        scorer: Scorer,
        candidates: CandidateSet,
        least: float,
        cache: EvidenceCache,
        stored: Sequence[Mapping],
    ) -> None:
        rows, self._pair = scorer.worth_scoring(candidates, least), candidates.pair
        self._codes = candidates.codes[rows]
        is_rival = np.isin(rows, scorer.to_rerank(candidates)) | (candidates.evidence["exact"][rows] > 0)
        self._now: Arrays = {"evidence": _evidence_digests(candidates, rows), "is_rival": is_rival}
        places = self._places(stored)
        stays = self._unchanged(*cache.recalled("scores"), self._score_digests(stored, places))
        self.reused = [
            m for m, place in zip(stored, places.tolist(), strict=True) if place >= 0 and stays[place]
        ]
        self.scored = scorer.mappings(candidates, least, rows[~stays])

    @property
    def record(self) -> tuple[Ints, Arrays]:
        """Give what the cache has to keep for the next release."""
        mappings = [*self.reused, *self.scored]
        return self._codes, self._now | {"score": self._score_digests(mappings, self._places(mappings))}

    def _unchanged(self, source: Ints, target: Ints, before: Arrays, scores: Ints) -> Flags:
        if not len(source):
            return np.zeros(len(self._codes), bool)
        then = places_in(self._pair.codes(source, target), self._codes)
        is_same = (then >= 0) & (before["evidence"][then] == self._now["evidence"])
        is_lost = ~np.isin(np.arange(len(source)), then[is_same]) & before["is_rival"]
        is_new = ~is_same & self._now["is_rival"]
        stays: Flags = is_same & (before["score"][then] == scores)
        for old, new in zip((source, target), self._pair.ends(self._codes), strict=True):
            stays &= ~np.isin(new, np.concatenate([old[is_lost], new[is_new]]))
        return stays

    def _places(self, mappings: Sequence[Mapping]) -> Ints:
        ends = self._pair.positions(mapping.pair for mapping in mappings)
        return places_in(self._codes, self._pair.codes(*ends.T))

    def _score_digests(self, mappings: Sequence[Mapping], places: Ints) -> Ints:
        """Hash each pair's score with all its evidence. A pair that scored too little to be kept gets 0."""
        digests = np.zeros(len(self._codes) + 1, np.int64)
        # Unlike that of a text, the hash of numbers is the same in every process.
        digests[places] = [
            hash((m.weight, m.origin == Origin.EXTENSION, *map(m.evidence.get, sorted(m.evidence))))
            for m in mappings
        ]
        return digests[:-1]


def _evidence_digests(candidates: CandidateSet, rows: Ints) -> Ints:
    digests = (rows >= candidates.retrieved).astype(np.int64)
    for name, column in sorted(candidates.evidence.items()):
        # The sums overflow, which is what mixes them.
        digests = (
            digests + crc32(name.encode()) + np.rint(column[rows] * _PRECISION).astype(np.int64)
        ) * _MIXER
    return digests

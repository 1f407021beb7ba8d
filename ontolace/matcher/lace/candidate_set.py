"""The candidate pairs that compete with each other, and the evidence that each has among the rest."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ontolace.matcher.arrays import Flags, Ints, places_in
from ontolace.matcher.base import Task
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.idf import Idf
from ontolace.matcher.lace.anchors import find_anchors
from ontolace.matcher.lace.bridges import find_bridges
from ontolace.matcher.lace.candidates import retrieve, spelt_out
from ontolace.matcher.lace.evidence import (
    PLAUSIBLE,
    Evidence,
    Visible,
    among_rivals,
    are_close,
    by_itself,
    contenders,
    wording,
)
from ontolace.matcher.lace.external_evidence import ExternalEvidence
from ontolace.matcher.lace.label_pairs import ClassPairs, LabelPairs, LabelVectors
from ontolace.matcher.lace.label_search import LabelSearch
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.lace.pair_evidence import PairEvidence


@dataclass(frozen=True, eq=False)
class CandidateSet:
    """A set never changes: adding pairs makes a new one, since each pair's margins depend on the others."""

    by_pair: PairEvidence
    hints: ExternalEvidence
    #: Each pair's number, as in ``OntologyPair.codes``. The first so many were ``retrieved``.
    codes: Ints
    retrieved: int

    @classmethod
    def of(
        cls,
        task: Task,
        lexicon: Lexicon,
        by_pair: PairEvidence,
        definitions: Idf,
        search: LabelSearch,
        xrefs: bool,
    ) -> Self:
        """Find a task's candidates. With ``xrefs``, those between the two inputs count as evidence."""
        pair, known, vectors = task.pair, task.positions(task.known), by_pair.vectors
        bridges = find_bridges(task, lexicon, vectors.bags, find_anchors(pair, vectors.keys, known), xrefs)
        hints = ExternalEvidence.of(pair, known, bridges, spelt_out(pair, vectors), definitions)
        codes = retrieve(pair, vectors, hints.pairs, search)
        return cls(by_pair, hints, codes, len(codes))

    @property
    def pair(self) -> OntologyPair:
        return self.by_pair.pair

    @property
    def vectors(self) -> LabelVectors:
        return self.by_pair.vectors

    @cached_property
    def ends(self) -> ClassPairs:
        return ClassPairs(*self.pair.ends(self.codes))

    def table(self, rows: Ints | Flags) -> LabelPairs:
        """Compare the labels of some of the pairs."""
        return self.by_pair.table(self.codes[rows])

    @cached_property
    def evidence(self) -> Evidence:
        ends, known = self.ends, self.hints.is_known(self.ends)
        found = among_rivals(self.pair, ends, self.by_pair.by_itself(self.codes), known)
        found |= self.hints.evidence(ends)
        close = are_close(found)
        for name, values in self.by_pair.wording(self.codes[close]).items():
            found[name] = np.zeros(len(ends), np.float32)
            found[name][close] = values
        return found

    def without(self, visible: Visible, asked: Flags) -> tuple[Flags, Evidence]:
        """Hide some labels and the known mappings.

        Give the ``asked`` pairs that are then in doubt, with their evidence.
        """
        pair, ends, touched = self.pair, self.ends, np.zeros(len(self.codes), bool)
        for side, shown, classes in zip(pair.sides, visible, (ends.source, ends.target), strict=True):
            hidden = np.bincount(side.owner[~shown], minlength=len(side))
            touched |= (hidden + side.above @ hidden > 0)[classes]
        alone = self.by_pair.by_itself(self.codes)
        for name, values in by_itself(pair, self.vectors, self.table(touched), visible).items():
            alone[name][touched] = values
        found = among_rivals(pair, ends, alone, np.zeros(len(ends), bool))
        rows = asked & contenders(found)
        found = {name: values[rows] for name, values in (self.evidence | found).items()}
        return rows, found | wording(pair, self.table(rows), self.by_pair.differences, visible)

    def including(self, codes: Ints, only_plausible: bool = False) -> Self:
        new = np.setdiff1d(np.unique(codes), self.codes, assume_unique=True)
        if only_plausible:
            new = new[self.by_pair.similarity(new)["closest"] > PLAUSIBLE]
        return replace(self, codes=np.concatenate([self.codes, new])) if len(new) else self

    def rows(self, codes: Ints) -> Ints:
        """Find where some pairs stand in the set, or give -1."""
        return places_in(self.codes, codes)

"""The candidate pairs that compete with each other, and the evidence that each has among the rest."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ontolace.matcher.arrays import Flags, Ints, group_max
from ontolace.matcher.base import Task
from ontolace.matcher.class_arrays import Pair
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
from ontolace.matcher.lace.label_pairs import Table, Views
from ontolace.matcher.lace.label_search import LabelSearch
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.lace.outside_evidence import Hints
from ontolace.matcher.lace.word_differences import Differences


@dataclass(frozen=True, eq=False)
class CandidateSet:
    """A set never changes: adding pairs makes a new one, since each pair's margins depend on the others."""

    pair: Pair
    views: Views
    hints: Hints
    differences: Differences
    table: Table
    #: What each pair has for it whatever the others are. It is worked out once, when the pair joins.
    own: Evidence

    @classmethod
    def of(cls, pair: Pair, views: Views, hints: Hints, differences: Differences, table: Table) -> Self:
        return cls(pair, views, hints, differences, table, by_itself(pair, views, table))

    @classmethod
    def retrieved(
        cls, task: Task, lexicon: Lexicon, views: Views, definitions: Idf, search: LabelSearch, xrefs: bool
    ) -> Self:
        """Find a task's candidates. With ``xrefs``, those between the two inputs count as evidence."""
        pair, known = task.pair, task.positions(task.known)
        bridges = find_bridges(task, lexicon, views.bags, find_anchors(pair, views.keys, known), xrefs)
        hints = Hints.of(pair, known, bridges, spelt_out(pair, views), definitions)
        table = Table.of(pair, views, *retrieve(pair, views, hints.pairs, search))
        return cls.of(pair, views, hints, Differences(pair, lexicon, views.bags), table)

    @cached_property
    def codes(self) -> Ints:
        """Each pair of the table is known by one number."""
        return self.table.source * len(self.pair.target) + self.table.target

    @cached_property
    def evidence(self) -> Evidence:
        pair, table = self.pair, self.table
        found = among_rivals(pair, table, self.own, self.hints.is_known(table))
        found |= self.hints.evidence(table)
        close = are_close(found)
        for name, values in wording(pair, table.only(close), self.differences).items():
            found[name] = np.zeros(len(table), np.float32)
            found[name][close] = values
        return found

    def without(self, visible: Visible, asked: Flags) -> tuple[Flags, Evidence]:
        """Hide some labels and the known mappings.

        Give the ``asked`` pairs that are then in doubt, with their evidence.
        """
        pair, table, touched = self.pair, self.table, np.zeros(len(self.table), bool)
        for side, shown, classes in zip(pair.sides, visible, (table.source, table.target), strict=True):
            hidden = np.bincount(side.owner[~shown], minlength=len(side))
            touched |= (hidden + side.above @ hidden > 0)[classes]
        own = {name: values.copy() for name, values in self.own.items()}
        for name, values in by_itself(pair, self.views, table.only(touched), visible).items():
            own[name][touched] = values
        found = among_rivals(pair, table, own, np.zeros(len(table), bool))
        rows = asked & contenders(found)
        found = {name: values[rows] for name, values in (self.evidence | found).items()}
        return rows, found | wording(pair, table.only(rows), self.differences, visible)

    def including(self, codes: Ints, only_plausible: bool = False) -> Self:
        new = self._table_of(np.setdiff1d(np.unique(codes), self.codes, assume_unique=True))
        if only_plausible:
            new = new.only(group_max(new.pair, new.similarity(self.pair), len(new)) > PLAUSIBLE)
        if not len(new):
            return self
        added = by_itself(self.pair, self.views, new)
        own = {name: np.concatenate([values, added[name]]) for name, values in self.own.items()}
        return replace(self, table=self.table.joined(new), own=own)

    def rows(self, codes: Ints) -> Ints:
        """Find where pairs that the set includes stand in its table."""
        order = np.argsort(self.codes)
        return order[np.searchsorted(self.codes, codes, sorter=order)]

    def _table_of(self, codes: Ints) -> Table:
        return Table.of(self.pair, self.views, *np.divmod(codes, len(self.pair.target)))

"""The candidate pairs that compete with each other, and the evidence that each has among the rest."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ontolace.matcher.arrays import Ints, group_max
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.calibration import Visible
from ontolace.matcher.lace.evidence import PLAUSIBLE, Evidence, gather
from ontolace.matcher.lace.label_pairs import Table, Views
from ontolace.matcher.lace.outside_evidence import Hints
from ontolace.matcher.lace.word_differences import Differences


@dataclass(frozen=True, eq=False)
class Field:
    """A field never changes: adding pairs makes a new one, since each pair's margins depend on the others."""

    pair: Pair
    views: Views
    hints: Hints
    differences: Differences
    table: Table

    @cached_property
    def codes(self) -> Ints:
        """Each pair of the table is known by one number."""
        return self.table.source * len(self.pair.target) + self.table.target

    @cached_property
    def evidence(self) -> Evidence:
        return self.gather(None)

    def gather(self, visible: Visible | None) -> Evidence:
        """Compute the evidence. An exercise hides labels, and must not give a known mapping away either."""
        known = self.hints.is_known(self.table) & (visible is None)
        found = gather(self.pair, self.views, self.table, self.differences, known, visible)
        return found | self.hints.evidence(self.table)

    def has(self, name: str, row: int, above: float = 0.0) -> bool:
        """Say whether one pair's evidence of some kind is above a level."""
        return name in self.evidence and bool(self.evidence[name][row] > above)

    def including(self, codes: Ints, only_plausible: bool = False) -> Self:
        new = np.setdiff1d(codes, self.codes)
        if only_plausible:
            table = self._table_of(new)
            new = new[group_max(table.pair, table.similarity(self.pair), len(table)) > PLAUSIBLE]
        return replace(self, table=self.table.joined(self._table_of(new))) if len(new) else self

    def rows(self, codes: Ints) -> Ints:
        """Find where pairs that the field includes stand in its table."""
        order = np.argsort(self.codes)
        return order[np.searchsorted(self.codes, codes, sorter=order)]

    def _table_of(self, codes: Ints) -> Table:
        return Table.of(self.pair, self.views, *np.divmod(codes, len(self.pair.target)))

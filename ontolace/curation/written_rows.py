"""Finds the rows that Ontolace has written in a file as it is now, and takes them back after an undo."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ontolace.core.curated import Cells, Edit
from ontolace.exchange.cardinality import CARDINALITY
from ontolace.exchange.slots import SIGNERS
from ontolace.exchange.sssom_table import SssomRow, SssomTable

_KEY = ("subject_id", "predicate_id", "object_id", "predicate_modifier")


class WrittenRows:
    """Tells the exports that went into a file from those that went into another."""

    def __init__(self, edits: Sequence[Edit], table: SssomTable | None, path: Path) -> None:
        self._edits, self._table, self._name = edits, table, path.resolve().name

    @cached_property
    def arrived(self) -> list[Edit]:
        """Lists the edits that have reached the file, whatever has become of them since.

        An export has arrived if it was made into a file of this name, or if one of its rows is there.
        """
        named = {edit.write for edit in self._edits if Path(edit.path).name == self._name}
        # Two exports into two copies can have rows in common, and these show only that one has arrived.
        explained = {key_of(edit.after) for edit in self._present if edit.write in named}
        shown = {edit.write for edit in self._present if key_of(edit.after) not in explained}
        reached = named | shown
        return [edit for edit in self._edits if edit.write in reached or edit in self._present]

    @cached_property
    def lost(self) -> list[Edit]:
        """Lists the edits that wrote decisions into the file, of which it now shows nothing."""
        shown = {decision_id for edit in self._present for decision_id in edit.decisions}
        return [edit for edit in self.arrived if edit.after and not shown.issuperset(edit.decisions)]

    @property
    def elsewhere(self) -> tuple[Edit, ...]:
        """Lists the edits that went into another copy. They may yet arrive, as when a download is merged."""
        arrived = set(self.arrived)
        return tuple(edit for edit in self._edits if edit not in arrived)

    def row_of(self, edit: Edit) -> SssomRow | None:
        """Find the row that an edit left, if it still says the same and names the same people."""
        changed = {column: value for column, value in edit.after.items() if edit.before.get(column) != value}
        for row, cells in self._by_key.get(key_of(edit.after), ()):
            # A colleague may have added their name or a remark since.
            columns = SIGNERS if key_of(edit.before) != key_of(edit.after) else changed
            if all(
                edit.after.get(column, "") in cells.get(column, "") for column in columns if column in cells
            ):
                return row
        return None

    def revert(self, live: set[str]) -> tuple[list[Edit], list[Edit]]:
        """Take back the last edit of each row that was written for a decision which is not ``live``.

        Return the edits that were taken back, and those that stay because someone has changed their row.
        """
        if not self._table:
            return [], []
        void, stale = list[Edit](), set[object]()
        for edit in self.arrived:
            # What was written on top of such an edit goes too, and is then written anew.
            if not live.issuperset(edit.decisions) or (edit.before and _filled(edit.before) in stale):
                void.append(edit)
                stale.add(_filled(edit.after))
        built_on, reverted, kept = {_filled(edit.before) for edit in void[1:]}, [], []
        for edit in reversed(void):
            row = self.row_of(edit)
            if not edit.after:
                if key_of(edit.before) not in self._by_key:
                    self._table.add(edit.before)
            elif not row or row.is_removed or _filled(self._table.cells(row)) != _filled(edit.after):
                kept += [edit] * bool(row and _filled(edit.after) not in built_on)
                continue
            elif edit.before:
                self._table.change(
                    row, dict.fromkeys(dict(_filled(edit.after)), "") | dict(_filled(edit.before))
                )
            else:
                row.is_removed = True
            reverted.append(edit)
        return reverted, kept

    @cached_property
    def _present(self) -> set[Edit]:
        """An edit counts as present also if only a later edit of its row is."""
        found, overwritten = set[Edit](), set[object]()
        for edit in reversed(self._edits):
            if edit.after and (self.row_of(edit) or key_of(edit.after) in overwritten):
                found.add(edit)
                overwritten.add(key_of(edit.before))
        return found

    @cached_property
    def _by_key(self) -> dict[tuple[str, ...], list[tuple[SssomRow, Cells]]]:
        found = defaultdict(list)
        if self._table:
            for row in self._table.rows:
                cells = self._table.cells(row)
                found[key_of(cells)].append((row, cells))
        return found


def key_of(cells: Cells) -> tuple[str, ...]:
    """Pick the cells that make a row's statement."""
    return tuple(cells.get(column, "") for column in _KEY)


def _filled(cells: Cells) -> frozenset[tuple[str, str]]:
    """A row's cardinality changes with the other rows, and so is no part of an edit."""
    return frozenset(cell for cell in cells.items() if cell[1] and cell[0] != CARDINALITY)

"""Finds the rows that Ontolace has written in a file as it is now, and takes them back after an undo."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ontolace.exchange.slots import SIGNERS
from ontolace.exchange.sssom_table import Row, SssomTable
from ontolace.model.curated import Cells, Edit

#: If all the rows of one export are gone, and they were at most this many, someone has deleted them.
FEW = 3
_KEY = ("subject_id", "predicate_id", "object_id", "predicate_modifier")


class Traces:
    """Tells an export whose rows a colleague deleted from one that never got into this copy of the file."""

    def __init__(self, edits: Sequence[Edit], table: SssomTable | None, content: bytes, path: Path) -> None:
        self._edits, self._table, self._content, self._path = edits, table, content, str(path.resolve())

    @cached_property
    def arrived(self) -> list[Edit]:
        """Lists the edits that have reached the file, whatever has become of them since.

        An export has arrived if one of its rows is there. With none it went into another copy, or was
        discarded as by `git restore`, unless it had so few rows that they may well have been deleted.
        """
        writes = defaultdict(list)
        for edit in self._edits:
            writes[edit.write].append(edit)
        whole = [edits for edits in writes.values() if self._present.issuperset(edits)]
        # Two exports into two copies can have rows in common, and these show only that one has arrived.
        explained, now = {key_of(edit.after) for edits in whole for edit in edits}, sum_of(self._content)
        reached = {edits[0].write for edits in whole}
        for write, (first, *_) in writes.items():
            is_few = first.among == 1 or (first.among <= FEW and first.began != now)
            is_shown = any(e in self._present and key_of(e.after) not in explained for e in writes[write])
            is_repeated = any(key_of(edit.after) in explained for edit in writes[write])
            if is_shown or (is_few and first.path == self._path and not is_repeated):
                reached.add(write)
        return [edit for edit in self._edits if edit.write in reached or edit in self._present]

    @property
    def missing(self) -> tuple[Edit, ...]:
        """Lists the edits that have not reached the file. They may yet do so, as when a branch is merged."""
        arrived = set(self.arrived)
        return tuple(edit for edit in self._edits if edit not in arrived)

    def row_of(self, edit: Edit) -> Row | None:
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
                self._table.add(edit.before)
            elif not row or row.is_removed or _filled(self._table.cells(row)) != _filled(edit.after):
                kept += [edit] * bool(row and _filled(edit.after) not in built_on)
                continue
            elif edit.before:
                self._table.change(row, dict.fromkeys(edit.after, "") | edit.before)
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
    def _by_key(self) -> dict[tuple[str, ...], list[tuple[Row, Cells]]]:
        found = defaultdict(list)
        if self._table:
            for row in self._table.rows:
                cells = self._table.cells(row)
                found[key_of(cells)].append((row, cells))
        return found


def known_missing(edit: Edit) -> Edit:
    """Mark an edit that a file was read without, so that its absence is never taken for a deletion."""
    return replace(edit, among=FEW + 1)


def key_of(cells: Cells) -> tuple[str, ...]:
    """Pick the cells that make a row's statement."""
    return tuple(cells.get(column, "") for column in _KEY)


def sum_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _filled(cells: Cells) -> frozenset[tuple[str, str]]:
    return frozenset(cell for cell in cells.items() if cell[1])

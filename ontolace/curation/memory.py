"""Compares a curated file as it is now with what an alignment remembers of it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ontolace.curation.judgements import Judgements
from ontolace.exchange.formats import read_kept
from ontolace.exchange.sssom_table import Row, SssomTable
from ontolace.model.curated import Cells, CuratedSet, Edit
from ontolace.model.decision import Decision, Verdict
from ontolace.model.mapping import Mapping
from ontolace.model.mapping_set import MappingSet, Statement
from ontolace.model.meaning import Present
from ontolace.model.ontology import Ontology

_KEY = ("subject_id", "predicate_id", "object_id", "predicate_modifier")
_STAMP = ("author_id", "author_label", "reviewer_id", "reviewer_label", "mapping_date")


class Memory:
    """Tells the rows that a colleague has added or deleted from those that the reviewers could see.

    ``given`` are the mappings that the current run has from a file. They stand in for a file that was not
    kept.
    """

    def __init__(
        self,
        path: Path,
        found: MappingSet,
        kept: CuratedSet | None,
        ontologies: Sequence[Ontology],
        given: Sequence[Mapping] = (),
    ) -> None:
        self.path, self.kept, self.present = path, kept or CuratedSet(""), Present(*ontologies)
        self.now, self.table = Judgements(found, self.present), SssomTable(found) if found.content else None
        turned = (own for mapping in given for own in (mapping, mapping.reversed()))
        before = MappingSet(
            (), statements=tuple(Statement(str(m.claim), *m.claim, Verdict.ACCEPT) for m in turned)
        )
        if self.kept.content:
            is_unchanged = (found.content, found.beside) == (self.kept.content, self.kept.beside)
            before = found if is_unchanged else read_kept(self.kept.content, self.kept.beside, ontologies)
        self._before = Judgements(before, self.present)
        #: Whether this is the file that was kept, or a later state of it, and not just another file.
        self.is_same_set = self.kept.name == path.name or self._set_id(found) == (
            self._set_id(before) or None
        )

    @cached_property
    def edits(self) -> list[Edit]:
        """These are the edits that have reached this file, whatever has become of them since.

        If most of an export's rows are missing, it went into another copy, or was discarded as by
        `git restore`. Only a single row that is gone from the very same file is taken for deleted.
        """
        writes = defaultdict(list)
        for edit in self.kept.edits:
            writes[edit.write].append(edit)
        whole = [edits for edits in writes.values() if all(map(self._is_intact, edits))]
        # Two exports into two copies can have rows in common, and these show only that one has arrived.
        explained = {key_of(edit.after) for edits in whole for edit in edits}
        reached = {edits[0].write for edits in whole}
        for write, edits in writes.items():
            own = [edit for edit in edits if key_of(edit.after) not in explained]
            is_single = edits[0].is_alone and edits[0].path == str(self.path.resolve())
            if is_single or 2 * sum(map(self._is_intact, own)) >= len(own) > 0:
                reached.add(write)
        return [edit for edit in self.kept.edits if edit.write in reached or self._is_intact(edit)]

    @property
    def on_their_way(self) -> tuple[Edit, ...]:
        """These are the other edits. They may yet arrive, as when a branch is merged."""
        arrived = set(map(id, self.edits))
        return tuple(edit for edit in self.kept.edits if id(edit) not in arrived)

    @cached_property
    def held(self) -> set[str]:
        """These are the ids of the decisions that the file has said at some time."""
        return {*self.kept.held * self.is_same_set, *(own for edit in self.edits for own in edit.decisions)}

    def row_of(self, edit: Edit) -> Row | None:
        """Find the row that an edit left, if it still says the same."""
        changed = {column: value for column, value in edit.after.items() if edit.before.get(column) != value}
        for row, cells in self._by_key.get(key_of(edit.after), ()):
            if key_of(edit.before) != key_of(edit.after) or changed.items() <= cells.items():
                return row
        return None

    def unseen(self, decision: Decision) -> list[Statement]:
        """List the rows against a decision that someone has put into the file meanwhile."""
        return [row for row in self.now.opposing(decision) if row.said not in self._seen]

    def was_deleted(self, decision: Decision) -> bool:
        """Say whether someone has meanwhile taken out the mapping that a decision accepts."""
        had = self.is_same_set and decision.verdict is Verdict.ACCEPT and self._before.supporting(decision)
        return bool(had) and not (self.now.supporting(decision) or self.now.opposing(decision))

    def _is_intact(self, edit: Edit) -> bool:
        """Say whether the file has an edit's very row, and not just a colleague's row that says the same."""
        if not (self.table and (row := self.row_of(edit))):
            return False
        cells = self.table.cells(row)
        return all(cells.get(column) == edit.after[column] for column in _STAMP if column in edit.after)

    @cached_property
    def _seen(self) -> set[object]:
        written = (row.statement for edit in self.edits if (row := self.row_of(edit)))
        return {row.said for row in (*self._before.rows, *written) if row}

    @cached_property
    def _by_key(self) -> dict[tuple[str, ...], list[tuple[Row, Cells]]]:
        found = defaultdict(list)
        if self.table and self.kept.edits:
            for row in self.table.rows:
                cells = self.table.cells(row)
                found[key_of(cells)].append((row, cells))
        return found

    def _set_id(self, found: MappingSet) -> object:
        table = self.table if found is self.now.found else SssomTable(found) if found.content else None
        return table.metadata.get("mapping_set_id", "") if table else ""


def key_of(cells: Cells) -> tuple[str, ...]:
    """Pick the cells that make a row's statement."""
    return tuple(cells.get(column, "") for column in _KEY)

"""Compares a curated file as it is now with what an alignment remembers of it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ontolace.core.curated import CuratedSet
from ontolace.core.decision import Decision, Verdict
from ontolace.core.entity_index import VersionPair
from ontolace.core.mapping import Mapping
from ontolace.core.mapping_set import MADE_UP_IDS, MappingSet, Statement
from ontolace.core.ontology import Ontology
from ontolace.curation.file_claims import FileClaims
from ontolace.curation.written_rows import WrittenRows
from ontolace.exchange.formats import read_kept
from ontolace.exchange.sssom_table import SssomTable
from ontolace.review.decisions import fits


class CuratedFile:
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
        self.path, self.kept, self.present = path, kept or CuratedSet(""), VersionPair(*ontologies)
        self.now, self.table = FileClaims(found, self.present), SssomTable(found) if found.content else None
        before = MappingSet(
            (),
            statements=tuple(
                Statement(str(claim), *claim, Verdict.ACCEPT) for m in given for claim in m.both_ways
            ),
        )
        if self.kept.content:
            is_unchanged = (found.content, found.beside) == (self.kept.content, self.kept.beside)
            before = found if is_unchanged else read_kept(self.kept.content, self.kept.beside, ontologies)
        self._before = FileClaims(before, self.present)
        self.written_rows = WrittenRows(self.kept.edits, self.table, path)

    @cached_property
    def is_same_set(self) -> bool:
        """Whether this is the file that was kept, or a later state of it, and not just another file."""
        before, now = self._before.found, self.now.found
        if before is now:
            return True
        old, new = _set_id(SssomTable(before) if before.content else None), _set_id(self.table)
        if old and new and old != new:
            # Some sets have their version in their id.
            shared = {row.said for row in before.statements} & {row.said for row in now.statements}
            return self.kept.name == self.path.name and 2 * len(shared) > len(before.statements)
        return self.kept.name == self.path.name or old == new != ""

    @cached_property
    def held(self) -> set[str]:
        """These are the ids of the decisions that the file has said at some time."""
        written = (decision_id for edit in self.written_rows.arrived for decision_id in edit.decisions)
        return {*self.kept.held * self.is_same_set, *written}

    def is_missing(self, decision: Decision) -> bool:
        """Say whether the file has lost the row, or the signature, of a decision that was made here.

        Nothing shows whether a colleague deleted the row or a merge lost it, so only the user can say.
        """
        is_held = not decision.file and decision.id in self.held
        is_gone = is_held and (decision.id in self._unsigned or not self.now.supporting(decision))
        return is_gone and fits(self.present, decision)

    @cached_property
    def _unsigned(self) -> set[str]:
        return {decision_id for edit in self.written_rows.lost for decision_id in edit.decisions}

    def unseen(self, decision: Decision) -> list[Statement]:
        """List the rows against a decision that someone has put into the file meanwhile."""
        return [row for row in self.now.opposing(decision) if row.said not in self._seen]

    def was_deleted(self, decision: Decision) -> bool:
        """Say whether someone has meanwhile taken out the mapping that a new decision accepts."""
        is_new = decision.verdict is Verdict.ACCEPT and decision.id not in self.held
        had = is_new and self.is_same_set and self._before.supporting(decision)
        return bool(had) and not (self.now.supporting(decision) or self.now.opposing(decision))

    @cached_property
    def _seen(self) -> set[object]:
        written = (
            row.statement for edit in self.written_rows.arrived if (row := self.written_rows.row_of(edit))
        )
        return {row.said for row in (*self._before.rows, *written) if row}


def _set_id(table: SssomTable | None) -> str:
    """An id that was made from a file's content does not say which set it is."""
    found = str(table.metadata.get("mapping_set_id", "")) if table else ""
    return "" if found.startswith(MADE_UP_IDS) else found

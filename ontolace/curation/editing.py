"""Turns what was decided since a curated file was read into the fewest changes to its rows."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ontolace.core.curated import Cells, Edit
from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import InputError
from ontolace.core.mapping import Claim, Mapping, Status
from ontolace.core.mapping_set import Slots, Statement
from ontolace.core.ontology import Ontology
from ontolace.core.review_state import ReviewState
from ontolace.curation.curated_file import CuratedFile
from ontolace.curation.intake import told
from ontolace.curation.row_style import RowStyle
from ontolace.curation.written_rows import key_of
from ontolace.exchange.slots import SIGNERS, join_values, split_values
from ontolace.exchange.sssom import MANUAL, TOOL, decided_slots
from ontolace.exchange.sssom_table import SssomRow, SssomTable
from ontolace.review.decisions import fits

_NAMED = 5
_DONE = {
    Verdict.ACCEPT: "accepted",
    Verdict.REJECT: "rejected",
    Verdict.NO_MATCH: "said there is no match for",
}
_NOTES = {
    "disputed": "{} decision(s) are disputed, and were not written",
    "reopened": "{} decision(s) wait for a new look since a release, and were not written",
    "deleted": "{} unreviewed row(s) were written before and are gone, so they were not written. "
    "`--missing write` writes them again",
    "rival": "{} accepted pair(s) give a class a second equivalent. Reject the other if that is wrong",
    "comment": "{} comment(s) were not written, because it has no column `comment`",
    "unsigned": "{} row(s) name nobody, because the reviewer's ORCID is not known. "
    "Give it once with `ontolace settings reviewer_id=...`",
}


def described(decision: Decision) -> str:
    """Say who decided what, for a message."""
    return f"{decision.reviewer} {_DONE[decision.verdict]} {told(decision)}"


class Editor:
    """Writes decisions into a table that is held in memory, and records each row that it changes in
    ``edits``.
    """

    def __init__(
        self,
        table: SssomTable,
        curated_file: CuratedFile,
        review_state: ReviewState,
        ontologies: Sequence[Ontology],
        writes_again: bool,
    ) -> None:
        self._writes_again = writes_again
        #: The decisions whose rows the file has lost. While there are any, none is written.
        self.missing: list[Decision] = []
        self._table, self._curated_file, self._review_state = table, curated_file, review_state
        self._style, self._write = RowStyle(table, curated_file.now, ontologies), uuid.uuid4().hex
        self._rows = {row.statement.place: row for row in table.rows if row.statement}
        self._noted: dict[str, list[Decision]] = defaultdict(list)
        self._reworded: set[SssomRow] = set()
        self.edits: list[Edit] = []
        #: The earlier edits whose decisions were written again.
        self.repeated: list[Edit] = []

    @property
    def warnings(self) -> list[str]:
        return [
            f"{self._curated_file.path}: {_NOTES[kind].format(len(noted))} (first: {told(noted[0])})"
            for kind, noted in self._noted.items()
        ]

    def decide(self, decisions: Iterable[Decision], is_wanted: Callable[[Decision], bool]) -> None:
        """Write the decisions that the file has not got. A clash with someone's edit is an ``InputError``."""
        groups: dict[tuple[Claim, Verdict], list[Decision]] = defaultdict(list)
        for decision in decisions:
            if decision.file or decision.verdict is Verdict.UNSURE or not is_wanted(decision):
                continue
            is_missing = self._curated_file.is_missing(decision)
            if (decision.id in self._curated_file.held and not is_missing) or not fits(
                self._curated_file.present, decision
            ):
                continue
            if self._review_state.is_contested(decision):
                self._noted["disputed"].append(decision)
            elif decision.reopened:
                self._noted["reopened"].append(decision)
            elif is_missing and not self._writes_again:
                self.missing.append(decision)
            else:
                groups[decision.claim, decision.verdict].append(decision)
        # Whoever asks for missing rows has been shown what stands in their place.
        self._refuse_clashes([d for *_, d in groups.values() if not self._curated_file.is_missing(d)])
        if self.missing:
            return
        if groups:
            self._move_tool()
        written = {decision.id for group in groups.values() for decision in group}
        self.repeated = [
            edit for edit in self._curated_file.written_rows.lost if not written.isdisjoint(edit.decisions)
        ]
        # A rejection comes first, so that the row which it negates is not reworded for another decision.
        for group in sorted(groups.values(), key=lambda group: group[0].verdict is not Verdict.REJECT):
            self._reject(group) if group[0].verdict is Verdict.REJECT else self._assert(group)
        self._follow(is_wanted)
        for *_, decision in groups.values():
            if not self._curated_file.now.supporting(decision) and self._untouched(
                self._curated_file.now.rivals(decision)
            ):
                self._noted["rival"].append(decision)

    def propose(self, mappings: Iterable[tuple[Mapping, Slots]]) -> None:
        """Add mappings that nobody has reviewed, unless the file has decided them or has lost them again."""
        had = {key_of(edit.after) for edit in self._curated_file.written_rows.arrived}
        for mapping, slots in mappings:
            asked = Decision(*mapping.pair, Verdict.ACCEPT, mapping.relation)
            if not (self._curated_file.now.covers(*mapping.pair) or self._curated_file.was_deleted(asked)):
                claim = self._style.claim(mapping)
                if key_of(self._style.cells(claim)) in had and not self._writes_again:
                    self._noted["deleted"].append(replace(asked, subject_label=mapping.subject_label))
                else:
                    if self._table.metadata.get("mapping_tool", TOOL) != TOOL:
                        self._move_tool()
                    # Without this column, a tool's row would pass for a curator's.
                    self._table.add_column("mapping_justification")
                    if mapping.status == Status.JUDGED:
                        # The comment names the model.
                        self._table.add_column("comment")
                    self._edit(None, (), self._style.sources() | claim | slots)

    def _move_tool(self) -> None:
        """The rows that were written for decisions were never the tool's."""
        written_rows = self._curated_file.written_rows
        decided = (e for e in written_rows.arrived if e.decisions and key_of(e.before) != key_of(e.after))
        self._table.move_tool_into_rows({row for edit in decided if (row := written_rows.row_of(edit))})

    def _follow(self, is_wanted: Callable[[Decision], bool]) -> None:
        """Negate the rows that a decision has rejected in passing, before its reviewer changed their mind."""
        current = {decision.id for decision in self._review_state.current()}
        for decision in reversed(self._review_state.live):
            if (
                decision.file
                or decision.id in current
                or decision.id in self._curated_file.held
                or not is_wanted(decision)
            ):
                continue
            seen = (
                row
                for row in self._curated_file.now.opposing(decision)
                if row not in self._curated_file.unseen(decision)
            )
            for said in (row for row in seen if row.verdict is Verdict.ACCEPT and row.relation):
                assert said.relation
                if self._review_state.review((said.subject, said.object, said.relation)) == Status.REJECTED:
                    for row in self._untouched([said]):
                        self._negate(row, [decision])

    def _refuse_clashes(self, decisions: Sequence[Decision]) -> None:
        clashes = []
        for decision in decisions:
            done = described(decision)
            clashes += [
                f"{done}, but {row.place} now says {row.worded}"
                for row in self._curated_file.unseen(decision)
            ]
            if self._curated_file.was_deleted(decision):
                clashes.append(f"{done}, but that row has been deleted")
        if clashes:
            more = f"; and {len(clashes) - _NAMED:,} more" * (len(clashes) > _NAMED)
            raise InputError(
                f"{self._curated_file.path}: nothing was written, "
                "because edits to the file clash with decisions: "
                f"{'; '.join(clashes[:_NAMED])}{more}. Import the file again, and decide these pairs anew"
            )

    def _reject(self, group: Sequence[Decision]) -> None:
        rows = self._untouched(self._curated_file.now.opposing(group[-1]))
        for row in rows:
            self._negate(row, group)
        if agreeing := self._untouched(self._curated_file.now.supporting(group[-1])):
            self._confirm(agreeing[0], group)
        elif not rows:
            self._table.add_column("predicate_modifier")
            claim = self._style.claim(group[-1].mapping) | {"predicate_modifier": "Not"}
            self._edit(None, group, self._style.sources() | claim | self._signature(group))

    def _assert(self, group: Sequence[Decision]) -> None:
        """Say that a mapping holds, or that a class has none. A row that says otherwise is reworded."""
        decision, now = group[-1], self._curated_file.now
        agreeing, against = self._untouched(now.supporting(decision)), self._untouched(now.opposing(decision))
        if agreeing:
            self._confirm(agreeing[0], group)
        else:
            row = next(
                iter(against or self._untouched(now.outdated(decision) if decision.object else [])), None
            )
            claim = self._style.claim(decision.mapping, self._leads_forward(row) if row else None)
            start = {} if row else self._style.sources()
            self._edit(row, group, start | claim | {"predicate_modifier": ""} | self._signature(group, row))
            against = against[1:]
        for row in against:
            if row.statement and row.statement.verdict is Verdict.ACCEPT:
                self._negate(row, group)
            else:
                self._record(group, self._table.cells(row), {})
                row.is_removed = True

    def _confirm(self, row: SssomRow, group: Sequence[Decision]) -> None:
        """Add the reviewers to a row that they agree with. A tool's row that names nobody becomes theirs."""
        if not (self._curated_file.kept.content or group[-1].verdict is Verdict.ACCEPT):
            # In storage format 1, an import signed the file's own rejections with the login name.
            return
        cells, stamp = self._table.cells(row), decided_slots(group, "reviewer_id" in self._table.columns)
        justification = self._table.curies.reference(cells.get("mapping_justification", ""))
        if justification not in ("", MANUAL) and not any(map(cells.get, SIGNERS)):
            self._edit(row, group, self._signature(group, row))
            return
        new = self._style.cells({slot: stamp[slot] for slot in ("reviewer_id", "reviewer_label")})
        slots: Slots = {
            slot: join_values(dict.fromkeys([*split_values(cells[slot]), *split_values(value)]))
            for slot, value in new.items()
        }
        self._edit(row, group, slots | {"review_date": stamp["mapping_date"]} | self._comment(group, row))

    def _negate(self, row: SssomRow, group: Sequence[Decision]) -> None:
        self._table.add_column("predicate_modifier")
        self._edit(row, group, {"predicate_modifier": "Not", **self._signature(group, row)})

    def _signature(self, group: Sequence[Decision], row: SssomRow | None = None) -> Slots:
        """Make a row wholly the reviewers' own, with nothing left of who or what made it before."""
        columns = self._table.columns
        slots = decided_slots(group, "author_id" in columns or "reviewer_id" in columns)
        slots |= {
            "author_label": slots["reviewer_label"],
            "review_date": slots["mapping_date"],
            "reviewer_agreement": "",
        }
        people = [slot for slot in SIGNERS if slot in columns]
        if people and not any(slots[slot] for slot in people):
            self._noted["unsigned"].append(group[-1])
        return slots | self._comment(group, row)

    def _comment(self, group: Sequence[Decision], row: SssomRow | None) -> Slots:
        old, new = (
            self._table.cells(row).get("comment", "") if row else "",
            str(decided_slots(group)["comment"]),
        )
        if new and "comment" not in self._table.columns:
            self._noted["comment"].append(group[-1])
        return {"comment": old if " ".join(new.splitlines()) in old else "; ".join(filter(None, (old, new)))}

    def _edit(self, row: SssomRow | None, group: Sequence[Decision], slots: Slots) -> None:
        cells, before = self._style.cells(slots), self._table.cells(row) if row else {}
        if row:
            self._table.change(row, cells)
        if (after := self._table.cells(row or self._table.add(cells))) != before:
            self._record(group, before, after)
        if row and key_of(after) != key_of(before):
            self._reworded.add(row)

    def _record(self, group: Sequence[Decision], before: Cells, after: Cells) -> None:
        path = str(self._curated_file.path.resolve())
        self.edits.append(Edit(self._write, path, tuple(decision.id for decision in group), before, after))

    def _untouched(self, statements: Iterable[Statement]) -> list[SssomRow]:
        """Find the rows that still say what they said when the file was read."""
        rows = (self._rows[statement.place] for statement in statements)
        return [row for row in rows if not row.is_removed and row not in self._reworded]

    def _leads_forward(self, row: SssomRow) -> bool:
        assert row.statement
        source, target = (side.entities for side in self._curated_file.present.sides)
        return row.statement.subject in source or row.statement.object in target

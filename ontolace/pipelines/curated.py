"""Takes a curator's file into an alignment, and writes what was decided since back into it."""

import gzip
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ontolace.curation.editing import Editor, described
from ontolace.curation.intake import intake
from ontolace.curation.memory import Memory
from ontolace.curation.traces import key_of
from ontolace.exchange.formats import metadata_file, read_kept, read_mappings
from ontolace.exchange.records import NEGATED, NO_MATCH
from ontolace.exchange.sssom import found_slots
from ontolace.exchange.sssom_table import SssomTable
from ontolace.model.curated import CuratedSet, Edit, IfMissing, Intake
from ontolace.model.decision import Decision, Verdict
from ontolace.model.errors import InputError
from ontolace.model.mapping import Mapping, Status, mapped
from ontolace.model.mapping_set import MappingSet
from ontolace.model.results import IntoResult, MissingRow
from ontolace.pipelines.provenance import published, with_orcid
from ontolace.review.decisions import withdraw
from ontolace.review.scope import Scope, is_curated
from ontolace.review.state import RunState
from ontolace.system.files import is_gzipped, open_bytes, reading, replacing
from ontolace.workspace.context import Context
from ontolace.workspace.home import Home
from ontolace.workspace.mapping_inputs import MappingFile
from ontolace.workspace.ontology_inputs import Sides
from ontolace.workspace.originals import keep_original

_REVIEWED = (Status.ACCEPTED, Status.REJECTED)


class Edited(NamedTuple):
    """A ``table`` as it is to be written, the ``edits`` that made it so, and the earlier ones that
    were undone. If decisions are ``missing`` from the file, the table must not be written.
    """

    table: SssomTable
    edits: list[Edit]
    reverted: set[Edit]
    warnings: tuple[str, ...]
    missing: dict[Decision, MissingRow]
    #: The earlier edits that these take the place of.
    repeated: list[Edit]


def take_in(
    name: str, file: MappingFile, mappings: Sequence[Mapping], sides: Sides, context: Context
) -> Intake:
    """Work out what a file changes in the decisions of the alignment ``name``, which need not exist yet."""
    store, ontologies = context.store().alignments, [side.ontology for side in sides]
    kept = store.curated(name)
    given = (
        [] if kept and kept.content else [c.mapping for c in store.proposed(name) if is_curated(c.mapping)]
    )
    return intake(
        Memory(file.path, file.within(sides), kept, ontologies, given), mappings, store.decisions(name)
    )


def as_taken_in(warnings: Sequence[str], taken: Intake) -> list[str]:
    """Drop the reader's warnings of rows that are no mappings, since those have become decisions."""
    used = NEGATED, NO_MATCH
    return [*(text for text in warnings if not any(reason in text for reason in used)), *taken.warnings]


def write_into(
    state: RunState,
    path: Path,
    statuses: Collection[str],
    min_score: float,
    scope: Scope,
    missing: IfMissing | None,
) -> IntoResult:
    """Edit a file in place. Beside the decisions, it gets the mappings that have one of the ``statuses``."""
    found, kept = editable(path, state.sides), state.context.store().alignments.curated(state.run.alignment)
    edit = partial(edited, state, path, found, kept, statuses, min_score, scope, missing == "write")
    new, withdrawn = _settled(edit, state, missing)
    if new.missing:
        return _result(state, path, found, new, withdrawn)
    copy = write_in_place(new.table, found, path, state.context.home)
    undone = (edit for edit in new.reverted if edit.path == str(path.resolve()))
    _remember(state, new.edits, [*undone, *new.repeated])
    return replace(_result(state, path, found, new, withdrawn), copy=copy)


def updated(
    state: RunState, newer: Path | None, scope: Scope, is_preview: bool, missing: IfMissing | None
) -> tuple[bytes, IntoResult]:
    """Edit a copy of the kept file, or of a ``newer`` one, and give its bytes."""
    kept = state.context.store().alignments.curated(state.run.alignment)
    if newer:
        path, found = newer, editable(newer, state.sides)
    elif kept and kept.content:
        path, found = (
            Path(kept.name),
            read_kept(kept.content, kept.beside, [side.ontology for side in state.sides]),
        )
        # What was written elsewhere has not reached this copy.
        kept = replace(kept, edits=())
    else:
        raise InputError(f"{state.run.alignment} was not made from an SSSOM file")
    edit = partial(edited, state, path, found, kept, (), 0, scope, missing == "write")
    new, withdrawn = _settled(edit, state, None if is_preview else missing)
    table = SssomTable(found) if new.missing else new.table
    with reading(path):
        content = table.to_text().encode() if table.beside != found.beside else table.to_bytes()
    if not (is_preview or new.missing):
        _remember(state, [replace(edit, path="") for edit in new.edits], [])
    packed = gzip.compress(content) if path.suffix == ".gz" else content
    return packed, _result(state, path, found, new, withdrawn)


def _settled(
    edit: Callable[[], Edited], state: RunState, missing: IfMissing | None
) -> tuple[Edited, tuple[MissingRow, ...]]:
    """Edit a table. If asked to, first withdraw the decisions whose rows are missing, and list those."""
    new = edit()
    if not (new.missing and missing == "withdraw"):
        return new, ()
    standing, last = state.standing(), {(d.ends, d.reviewer): d.id for d in new.missing}
    order = {d.id: number for number, d in enumerate(standing.live)}
    current = {d.id for d in standing.current()}
    # What a reviewer said before and then overruled must not come into force again.
    overruled = [
        d
        for d in standing.live
        if not (d.file or d.id in current) and order[d.id] < order.get(last.get((d.ends, d.reviewer), ""), 0)
    ]
    withdraw(state, [*overruled, *new.missing])
    return edit(), tuple(new.missing.values())


def edited(
    state: RunState,
    path: Path,
    found: MappingSet,
    kept: CuratedSet | None,
    statuses: Collection[str],
    min_score: float,
    scope: Scope,
    writes_again: bool,
) -> Edited:
    """Work out a file's table as it should be, with the undone decisions taken out and the new ones
    put in.
    """
    ontologies, standing = [side.ontology for side in state.sides], state.standing()
    given, reverted = [c.mapping for c in state.proposed if is_curated(c.mapping)], set[Edit]()
    with reading(path):
        memory, live = (
            Memory(path, found, kept, ontologies, given),
            {d.id for d in (*standing.live, *standing.held_back)},
        )
        while (outcome := memory.traces.revert(live))[0]:
            assert memory.table
            reverted.update(outcome[0])
            kept = replace(memory.kept, edits=tuple(e for e in memory.kept.edits if e not in reverted))
            memory = Memory(
                path, read_kept(memory.table.to_bytes(), found.beside, ontologies), kept, ontologies, given
            )
        assert memory.table
        editor = Editor(memory.table, memory, standing, ontologies, writes_again)
        # To ask for unreviewed rows is to ask for more, not for less.
        wanted = set(statuses) & set(_REVIEWED) or set(_REVIEWED)
        decisions = with_orcid(standing.current(), state.context)
        editor.decide(decisions, lambda d: d.mapping in scope and _status_of(d) in wanted)
        if unreviewed := [
            m for m in _unreviewed(mapped(state.snapshot().pairs), statuses, min_score) if m in scope
        ]:
            whole = published(state.context, state.run)
            editor.propose((m, found_slots(m, whole)) for m in unreviewed)
    notes = [
        f"{path}: {len(outcome[1]):,} row(s) of undone decisions stay, because someone has edited them"
    ] * bool(outcome[1])
    if memory.kept.content and not memory.is_same_set:
        notes.append(f"{path} is another set than {memory.kept.name}, which the alignment was given")
    missing = {decision: _missing_row(decision, memory) for decision in editor.missing}
    return Edited(memory.table, editor.edits, reverted, (*notes, *editor.warnings), missing, editor.repeated)


def _missing_row(decision: Decision, memory: Memory) -> MissingRow:
    instead = "".join(f", but {row.place} says {row.worded}" for row in memory.now.opposing(decision)[:1])
    return MissingRow(*decision.claim, decision.verdict, decision.reviewer, described(decision) + instead)


def editable(path: Path, sides: Sides) -> MappingSet:
    """Read a file that is to be edited in place, with whatever rows it has."""
    found = read_mappings(path, ontologies=[side.ontology for side in sides], lenient=True)
    if not found.content:
        raise InputError(
            f"{path}: only an SSSOM table can be edited in place, "
            "with the columns subject_id, predicate_id and object_id"
        )
    return found


def write_in_place(table: SssomTable, found: MappingSet, path: Path, home: Home) -> Path | None:
    """Replace a file by its edited table, and return a copy of what it was.

    One that needs no change is not touched.
    """
    with reading(path):
        content = table.to_bytes()
        with open_bytes(path) as file:
            if file.read() != found.content:
                raise InputError(
                    f"{path} was changed while this command ran. Nothing was written; run it again"
                )
    copy = keep_original(path, home) if content != found.content else None
    if table.beside != found.beside and (beside := metadata_file(path)):
        keep_original(beside, home)
        with replacing(beside) as scratch:
            scratch.write_bytes(table.beside.encode())
    if content != found.content:
        with replacing(path) as scratch:
            scratch.write_bytes(gzip.compress(content, mtime=0) if is_gzipped(path) else content)
    return copy


def _remember(state: RunState, edits: Sequence[Edit], reverted: Sequence[Edit]) -> None:
    """Keep what was written, in place of an earlier export that wrote just the same."""
    gone = {(edit.write, _identity(edit)) for edit in reverted}

    def revised(kept: CuratedSet | None) -> CuratedSet:
        kept, same = kept or CuratedSet(""), list(map(_identity, edits))
        earlier = (list(own) for _, own in groupby(kept.edits, lambda edit: edit.write))
        left = [edit for own in earlier if list(map(_identity, own)) != same for edit in own]
        return replace(
            kept, edits=(*(edit for edit in left if (edit.write, _identity(edit)) not in gone), *edits)
        )

    if edits or reverted:
        state.context.store().alignments.revise(state.run.alignment, revised)


def _result(
    state: RunState, path: Path, found: MappingSet, new: Edited, withdrawn: tuple[MissingRow, ...]
) -> IntoResult:
    before = SssomTable(found)
    after = before if new.missing else new.table
    return IntoResult(
        state.run.alignment,
        path,
        *_counts(before, after),
        tuple(after.new_columns),
        tuple(after.new_prefixes),
        new.warnings,
        tuple(new.missing.values()),
        withdrawn,
    )


def _status_of(decision: Decision) -> Status:
    return Status.ACCEPTED if decision.verdict is Verdict.ACCEPT else Status.REJECTED


def _unreviewed(
    mappings: Sequence[Mapping], statuses: Collection[str], min_score: float
) -> Iterator[Mapping]:
    return (
        m for m in mappings if m.status in statuses and m.status not in _REVIEWED and m.weight >= min_score
    )


def _identity(edit: Edit) -> tuple[object, ...]:
    return edit.path, edit.decisions, key_of(edit.after or edit.before)


def _counts(before: SssomTable, after: SssomTable) -> tuple[int, int, int, int]:
    """Count the rows that were added, changed, removed and left unchanged."""
    old, new = (
        Counter(frozenset(cell for cell in row.items() if cell[1]) for row in table.to_document().rows)
        for table in (before, after)
    )
    unchanged = (old & new).total()
    changed = min(old.total(), new.total()) - unchanged
    # A row that went and one that came are only one changed row if they share a class.
    ends = {cell for row in new - old for cell in row if cell[0] in ("subject_id", "object_id")}
    changed = min(changed, sum(not ends.isdisjoint(row) for row in (old - new).elements()))
    return new.total() - unchanged - changed, changed, old.total() - unchanged - changed, unchanged

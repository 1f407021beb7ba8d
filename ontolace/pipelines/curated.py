"""Takes a curator's file into an alignment, and writes what was decided since back into it."""

import gzip
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ontolace.curation.editing import Editor, revert
from ontolace.curation.intake import intake
from ontolace.curation.memory import Memory, key_of
from ontolace.exchange.formats import metadata_file, read_kept, read_mappings
from ontolace.exchange.sssom import found_slots, tool_slots
from ontolace.exchange.sssom_table import SssomTable
from ontolace.model.curated import CuratedSet, Edit, Intake
from ontolace.model.decision import Decision, Verdict
from ontolace.model.errors import InputError
from ontolace.model.mapping import Mapping, Origin, Status
from ontolace.model.mapping_set import MappingSet
from ontolace.model.results import IntoResult
from ontolace.pipelines.provenance import published
from ontolace.review.scope import Scope, is_curated
from ontolace.review.state import RunState
from ontolace.system.files import is_gzipped, open_bytes, reading, replacing
from ontolace.workspace.context import Context
from ontolace.workspace.mapping_inputs import MappingFile
from ontolace.workspace.ontology_inputs import Sides

_REVIEWED = (Status.ACCEPTED, Status.REJECTED)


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
    used = ("because they are negated", "because they say that a term has no match")
    return [*(text for text in warnings if not any(reason in text for reason in used)), *taken.warnings]


def write_into(
    state: RunState, path: Path, statuses: Collection[str], min_score: float, scope: Scope
) -> IntoResult:
    """Edit a file in place. Beside the decisions, it gets the mappings that have one of the ``statuses``."""
    found, kept = editable(path, state.sides), state.context.store().alignments.curated(state.run.alignment)
    table, editor, reverted = edited(state, path, found, kept, statuses, min_score, scope)
    write_in_place(table, found, path)
    _remember(state, editor.edits, [edit for edit in reverted if edit.path == str(path.resolve())])
    return _result(state, path, found, table, editor)


def updated(state: RunState, newer: Path | None, scope: Scope, is_preview: bool) -> tuple[bytes, IntoResult]:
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
    table, editor, _ = edited(state, path, found, kept, (), 0, scope)
    with reading(path):
        content = table.to_text().encode() if table.beside != found.beside else table.to_bytes()
    if not is_preview:
        _remember(state, [replace(edit, path="") for edit in editor.edits], [])
    return gzip.compress(content) if path.suffix == ".gz" else content, _result(
        state, path, found, table, editor
    )


def edited(
    state: RunState,
    path: Path,
    found: MappingSet,
    kept: CuratedSet | None,
    statuses: Collection[str],
    min_score: float,
    scope: Scope,
) -> tuple[SssomTable, Editor, list[Edit]]:
    """Give a file's table as it should be, the editor that made it so, and the edits that it undid."""
    ontologies, standing = [side.ontology for side in state.sides], state.standing()
    given, reverted = [c.mapping for c in state.proposed if is_curated(c.mapping)], list[Edit]()
    with reading(path):
        while True:
            memory = Memory(path, found, kept, ontologies, given)
            assert memory.table
            if not (undone := revert(memory.table, memory, standing)):
                break
            reverted += undone
            kept = replace(memory.kept, edits=tuple(edit for edit in memory.kept.edits if edit not in undone))
            found = read_kept(memory.table.to_bytes(), found.beside, ontologies)
        whole, editor = (
            published(state.context, state.run),
            Editor(memory.table, memory, standing, ontologies),
        )
        # To ask for unreviewed rows is to ask for more, not for less.
        wanted = set(statuses) & set(_REVIEWED) or set(_REVIEWED)
        editor.decide(whole.decisions, lambda d: d.mapping in scope and _status_of(d) in wanted)
        editor.propose(
            (
                m,
                found_slots(m, whole) | tool_slots()
                if m.origin != Origin.IMPORTED
                else found_slots(m, whole),
            )
            for m in _unreviewed(whole.mappings, statuses, min_score)
            if m in scope
        )
    return memory.table, editor, reverted


def editable(path: Path, sides: Sides) -> MappingSet:
    found = read_mappings(path, ontologies=[side.ontology for side in sides], lenient=True)
    if not found.content:
        raise InputError(
            f"{path}: only an SSSOM table can be edited in place, "
            "with the columns subject_id, predicate_id and object_id"
        )
    return found


def write_in_place(table: SssomTable, found: MappingSet, path: Path) -> None:
    """Replace a file by its edited table. One that needs no change is not touched."""
    with reading(path):
        content = table.to_bytes()
        with open_bytes(path) as file:
            if file.read() != found.content:
                raise InputError(
                    f"{path} was changed while this command ran. Nothing was written; run it again"
                )
    if table.beside != found.beside and (beside := metadata_file(path)):
        with replacing(beside) as scratch:
            scratch.write_bytes(table.beside.encode())
    if content != found.content:
        with replacing(path) as scratch:
            scratch.write_bytes(gzip.compress(content, mtime=0) if is_gzipped(path) else content)


def _remember(state: RunState, edits: Sequence[Edit], reverted: Sequence[Edit]) -> None:
    """Keep what was written, in place of an earlier export that wrote just the same."""
    edits = [replace(edit, is_alone=len(edits) == 1) for edit in edits]

    def revised(kept: CuratedSet | None) -> CuratedSet:
        kept, same = kept or CuratedSet(""), list(map(_identity, edits))
        earlier = (list(own) for _, own in groupby(kept.edits, lambda edit: edit.write))
        left = [edit for own in earlier if list(map(_identity, own)) != same for edit in own]
        return replace(kept, edits=(*(edit for edit in left if edit not in reverted), *edits))

    if edits or reverted:
        state.context.store().alignments.revise(state.run.alignment, revised)


def _result(state: RunState, path: Path, found: MappingSet, table: SssomTable, editor: Editor) -> IntoResult:
    counts, new = _counts(SssomTable(found), table), (tuple(table.new_columns), tuple(table.new_prefixes))
    return IntoResult(state.run.alignment, path, *counts, *new, tuple(editor.warnings))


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

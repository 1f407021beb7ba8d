"""Takes a curator's file into an alignment, and writes what was decided since back into it."""

import gzip
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ontolace.alignment.learn import unlearning
from ontolace.alignment.provenance import published, with_orcid
from ontolace.core.curated import CuratedSet, Edit, IfMissing
from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import InputError
from ontolace.core.files import is_gzipped, open_bytes, reading, replacing
from ontolace.core.mapping import Mapping, Status, mapped
from ontolace.core.mapping_set import MappingSet
from ontolace.curation.curated_file import CuratedFile
from ontolace.curation.editing import Editor, described
from ontolace.curation.results import IntoResult, MissingRow
from ontolace.curation.written_rows import key_of
from ontolace.exchange.formats import metadata_file, read_kept, read_mappings
from ontolace.exchange.sssom import found_slots
from ontolace.exchange.sssom_table import SssomTable
from ontolace.review.decisions import withdraw
from ontolace.review.scope import Scope, is_curated
from ontolace.review.state import RunState
from ontolace.storage.home import Home
from ontolace.storage.ontology_inputs import LoadedPair
from ontolace.storage.originals import keep_original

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
) -> tuple[bytes, IntoResult, Callable[[], None]]:
    """Edit a copy of the kept file, or of a ``newer`` one. Give its bytes, and a way to hand them out.

    Once a newer one has been handed out, the next copy is made from that, so that its edits stay.
    """
    kept = state.context.store().alignments.curated(state.run.alignment)
    if newer:
        path, found = newer, editable(newer, state.sides)
    elif kept and kept.handed_out:
        path, found = Path(kept.name), read_kept(kept.handed_out, "", [side.ontology for side in state.sides])
        kept = replace(kept, edits=tuple(edit for edit in kept.edits if not edit.path))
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
    if newer and kept and kept.handed_out and not new.missing:
        last = SssomTable(read_kept(kept.handed_out, "", [side.ontology for side in state.sides]))
        if lacking := _counts(last, table)[2]:
            note = (
                f"This copy lacks {lacking:,} row(s) of the one that was downloaded last. Is it an older one?"
            )
            new = new._replace(warnings=(*new.warnings, note))
    with reading(path):
        content = table.to_text().encode() if table.beside != found.beside else table.to_bytes()

    def hand_out() -> None:
        if new.missing:
            return
        is_newer = bool(newer or (kept and kept.handed_out))
        gone = [edit for edit in (*new.reverted, *new.repeated) if is_newer and not edit.path]
        # Whatever stood beside the file is within this text.
        whole = (table.to_text().encode() if found.beside else content) * is_newer
        _remember(state, [replace(edit, path="") for edit in new.edits], gone, whole)

    packed = gzip.compress(content) if path.suffix == ".gz" else content
    return packed, _result(state, path, found, new, withdrawn), hand_out


def _settled(
    edit: Callable[[], Edited], state: RunState, missing: IfMissing | None
) -> tuple[Edited, tuple[MissingRow, ...]]:
    """Edit a table. If asked to, first withdraw the decisions whose rows are missing, and list those."""
    new = edit()
    if not (new.missing and missing == "withdraw"):
        return new, ()
    review_state, last = state.review_state(), {(d.ends, d.reviewer): d.id for d in new.missing}
    order = {d.id: number for number, d in enumerate(review_state.live)}
    current = {d.id for d in review_state.current()}
    # What a reviewer said before and then overruled must not come into force again.
    overruled = [
        d
        for d in review_state.live
        if not (d.file or d.id in current) and order[d.id] < order.get(last.get((d.ends, d.reviewer), ""), 0)
    ]
    with unlearning(state, gone := [*overruled, *new.missing]):
        withdraw(state, gone)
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
    ontologies, review_state = [side.ontology for side in state.sides], state.review_state()
    given, reverted = [c.mapping for c in state.proposed if is_curated(c.mapping)], set[Edit]()
    with reading(path):
        curated_file, live = (
            CuratedFile(path, found, kept, ontologies, given),
            {d.id for d in (*review_state.live, *review_state.held_back)},
        )
        while (outcome := curated_file.written_rows.revert(live))[0]:
            assert curated_file.table
            reverted.update(outcome[0])
            kept = replace(
                curated_file.kept, edits=tuple(e for e in curated_file.kept.edits if e not in reverted)
            )
            curated_file = CuratedFile(
                path,
                read_kept(curated_file.table.to_bytes(), found.beside, ontologies),
                kept,
                ontologies,
                given,
            )
        assert curated_file.table
        editor = Editor(curated_file.table, curated_file, review_state, ontologies, writes_again)
        # To ask for unreviewed rows is to ask for more, not for less.
        wanted = set(statuses) & set(_REVIEWED) or set(_REVIEWED)
        decisions = with_orcid(review_state.current(), state.context)
        editor.decide(decisions, lambda d: d.mapping in scope and _status_of(d) in wanted)
        if unreviewed := [
            m for m in _unreviewed(mapped(state.snapshot().pairs), statuses, min_score) if m in scope
        ]:
            whole = published(state.context, state.run)
            editor.propose((m, found_slots(m, whole)) for m in unreviewed)
    notes = [
        f"{path}: {len(outcome[1]):,} row(s) of undone decisions stay, because someone has edited them"
    ] * bool(outcome[1])
    if curated_file.kept.content and not curated_file.is_same_set:
        notes.append(f"{path} is another set than {curated_file.kept.name}, which the alignment was given")
    missing = {decision: _missing_row(decision, curated_file) for decision in editor.missing}
    return Edited(
        curated_file.table, editor.edits, reverted, (*notes, *editor.warnings), missing, editor.repeated
    )


def _missing_row(decision: Decision, curated_file: CuratedFile) -> MissingRow:
    instead = "".join(
        f", but {row.place} says {row.worded}" for row in curated_file.now.opposing(decision)[:1]
    )
    return MissingRow(*decision.claim, decision.verdict, decision.reviewer, described(decision) + instead)


def editable(path: Path, sides: LoadedPair) -> MappingSet:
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


def _remember(
    state: RunState, edits: Sequence[Edit], reverted: Sequence[Edit], handed_out: bytes = b""
) -> None:
    """Keep what was written, in place of an earlier export that wrote just the same."""
    gone = {(edit.write, _identity(edit)) for edit in reverted}

    def revised(kept: CuratedSet | None) -> CuratedSet:
        kept, same = kept or CuratedSet(""), list(map(_identity, edits))
        earlier = (list(write) for _, write in groupby(kept.edits, lambda edit: edit.write))
        left = [edit for write in earlier if list(map(_identity, write)) != same for edit in write]
        left = [edit for edit in left if (edit.write, _identity(edit)) not in gone]
        return replace(kept, edits=(*left, *edits), handed_out=handed_out or kept.handed_out)

    if edits or reverted or handed_out:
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

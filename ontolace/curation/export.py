"""Writes an alignment, or a part of it, into a new file."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from warnings import warn

from ontolace.alignment.provenance import published
from ontolace.core.curated import CuratedSet
from ontolace.core.errors import OntolaceWarning
from ontolace.core.mapping import Mapping, Status
from ontolace.core.mapping_set import MappingSet
from ontolace.core.run import Run
from ontolace.curation.write_back import edited
from ontolace.exchange.crosswalk_table import unreached_file
from ontolace.exchange.filters import filtered, undisputed
from ontolace.exchange.formats import is_by_code, is_sheet, is_sssom, read_kept, write_mappings, write_table
from ontolace.exchange.sssom_table import SssomTable
from ontolace.review.scope import Scope
from ontolace.review.sheet import surroundings
from ontolace.review.state import RunState
from ontolace.storage.context import Context
from ontolace.storage.overwriting import overwriting


def export(
    context: Context,
    run: Run,
    path: Path,
    *,
    is_record: bool = False,
    statuses: Collection[str] = (),
    min_score: float = 0,
    under: str | None = None,
    unmapped: bool = False,
) -> int:
    """Write the alignment as it is now, or else the run's own record, and count the mappings."""
    state, is_whole = RunState(context, run), not (is_record or statuses or min_score or under or unmapped)
    found = published(context, run, is_record)
    kept = context.store().alignments.curated(run.alignment) if is_whole and is_sssom(path) else None
    if kept and kept.content and kept.name == run.record.file and (table := _as_imported(state, kept)):
        write_table(table, path)
        return len(undisputed(found, path).mappings)
    if kept and kept.content and (path.name == kept.name or run.record.file):
        warn(
            f"{path} is a new set, not {kept.name} as it was read. `export --into` edits that",
            OntolaceWarning,
            stacklevel=1,
        )
    scope = state.scope(under, unmapped)
    # A sheet is for reviewers, who have to see a dispute.
    by_code = is_by_code(path, run.record.is_crosswalk)
    if not ((is_sheet(path) and not by_code) or Status.DISPUTED in statuses):
        found = undisputed(found, path)
    every, found = found.mappings, filtered(found, statuses, min_score)
    part = replace(
        found,
        mappings=tuple(mapping for mapping in found.mappings if mapping in scope),
        decisions=tuple(decision for decision in found.decisions if decision.mapping in scope),
    )
    if unmapped and not part.mappings:
        message = "No mapping is of an unmapped class. `queue --unmapped` lists those classes' candidates"
        warn(message, OntolaceWarning, stacklevel=1)
    if not by_code:
        return write_part(part, state, path)
    # A code whose links were all filtered out is left out too, since "no target" would be untrue of it.
    hidden = {m.subject for m in every} - {m.subject for m in part.mappings}
    rows = (
        row
        for row in state.placements(part.mappings, not is_record)
        if row.subject not in hidden
        # That a code has no target is a prediction too, until a reviewer confirms it.
        and not (row.status == "no target" and statuses and Status.PREDICTED not in statuses)
        and (row.is_placed or Mapping(row.subject, "") in scope)
    )
    part = replace(part, placements=tuple(rows), unreached=tuple(state.unreached(every)))
    with overwriting(unreached_file(path) if is_sheet(path) else None, context):
        return write_mappings(part, path)


def write_part(part: MappingSet, state: RunState, path: Path) -> int:
    """Write some of a run's mappings, in a sheet with all that a reviewer needs beside them."""
    if is_sheet(path):
        part = replace(part, surroundings=surroundings(state, part.mappings))
    return write_mappings(part, path)


def _as_imported(state: RunState, kept: CuratedSet) -> SssomTable | None:
    """Give the imported file itself, with what review, repair and releases have changed since."""
    file = read_kept(kept.content, kept.beside, [side.ontology for side in state.sides])
    ours = set(kept.held)
    if not SssomTable(file).is_standard or any(
        d.file and d.id not in ours for d in state.review_state().current()
    ):
        return None
    new = edited(
        state, Path(kept.name), file, replace(kept, edits=()), set(Status) - {Status.JUDGED}, 0, Scope(), True
    )
    held = {
        claim
        for c in state.snapshot().pairs
        if c.is_mapped or c.mapping.review or c.mapping.was_mapped_unjudged
        for claim in c.mapping.both_ways
    }
    pairs = state.snapshot().pairs
    disputed = {claim for c in pairs if c.mapping.review == Status.DISPUTED for claim in c.mapping.both_ways}
    review_state = state.review_state()
    alone = {d.ends for d in review_state.current() if not d.object and review_state.is_contested(d)}
    for row in new.table.rows:
        row.is_removed |= bool((said := row.statement) and (said.said[:3] in disputed or said.ends in alone))
    placed, touched, gone = set(kept.placed), {tuple(edit.after.values()) for edit in new.edits}, 0
    for row in new.table.rows:
        if (
            (said := row.statement)
            and not row.is_removed
            and said.line in placed
            and said.said[:3] not in held
        ):
            row.is_removed |= tuple(new.table.cells(row).values()) not in touched
            gone += row.is_removed
    note = f"Left out {gone:,} row(s) of {kept.name} that repair or a release has taken away"
    unused = (
        f"The judge's verdicts do not change {kept.name}. For them, give --status imported --status judged"
    )
    for text in (*new.warnings, *[note] * bool(gone), *[unused] * bool(state.verdicts.live)):
        warn(text, OntolaceWarning, stacklevel=1)
    return new.table

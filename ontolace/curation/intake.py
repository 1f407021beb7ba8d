"""Brings an alignment's decisions into line with a mapping file that it is given, anew or again."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ontolace.alignment.inputs import RunInputs
from ontolace.alignment.mapping_inputs import MappingFile, as_known
from ontolace.alignment.resources import Resources
from ontolace.core.curated import CuratedSet, Intake
from ontolace.core.decision import Decision, Verdict
from ontolace.core.mapping import Mapping
from ontolace.core.mapping_set import Statement
from ontolace.core.review_state import ReviewState
from ontolace.curation.curated_file import CuratedFile
from ontolace.exchange.records import signed
from ontolace.review.decisions import fits, placed, undoing
from ontolace.review.scope import is_curated
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import LoadedPair

_DELETED = "The row was deleted from the file"


def intake(curated_file: CuratedFile, mappings: Sequence[Mapping], history: Sequence[Decision]) -> Intake:
    """Record the file's rejections and signed rows, and take back what it has said and says no longer.

    That holds for the file's own decisions. One that was made here always stays. If a colleague's new row
    contradicts it, that row becomes a decision too, so that the pair is disputed. ``mappings`` are those
    that the run takes from the file.
    """
    now, name, review_state = curated_file.now, curated_file.path.name, ReviewState(history)
    signers = {
        _signature(stated) for row in now.rows for stated in _decisions_in(row, curated_file, always=True)
    }
    had = [
        d
        for d in review_state.live
        if d.file and (d.id in curated_file.held or (d.file == name and not curated_file.kept.name))
    ]
    # A row can outlive its class, and is then no longer about these ontologies.
    dropped = {
        d.id: d
        for d in had
        if fits(curated_file.present, replace(d, verdict=Verdict.REJECT))
        and not _is_said(d, curated_file, signers)
    }
    left = [d for d in review_state.live if d.id not in dropped]
    pending = [
        d
        for d in review_state.current()
        if curated_file.is_missing(d) or not (d.file or d.id in curated_file.held)
    ]
    undone = {decision_id for edit in curated_file.written_rows.arrived for decision_id in edit.decisions} - {
        d.id for d in review_state.live
    }
    written = [*left, *(d for d in history if d.id in undone and d.verdict is Verdict.ACCEPT)]
    stated = [
        *(stated for row in now.rows for stated in _decisions_in(row, curated_file)),
        *_objections(pending, curated_file),
    ]
    fresh, batch = (
        _news(stated, written, {d.id for d in review_state.current()}, curated_file),
        uuid.uuid4().hex,
    )
    fresh = [replace(d, id=uuid.uuid4().hex, batch=batch, file=name) for d in fresh]
    held = [d.id for d in (*left, *fresh) if d.id in curated_file.held or _is_said(d, curated_file, signers)]
    claims = {claim for mapping in mappings for claim in mapping.both_ways}
    lines = tuple(r.line for r in now.rows if r.line and r.verdict is Verdict.ACCEPT and r.said[:3] in claims)
    curated = CuratedSet(
        name,
        now.found.content,
        now.found.beside,
        tuple(held),
        lines,
        (*curated_file.written_rows.lost, *curated_file.written_rows.elsewhere),
    )
    decisions = (*map(undoing, dropped.values()), *fresh)
    after = ReviewState([*history, *decisions])
    renewed = {(d.claim, d.verdict) for d in after.current()}
    notes = {
        "no longer has {} decision(s) that were read from it, so they no longer count": [
            d for d in dropped.values() if (d.claim, d.verdict) not in renewed
        ],
        "lacks the rows of {} decision(s) that were made here. They still hold: `export --into` lists them, "
        "and asks whether to write or to withdraw them": [
            d for d in pending if curated_file.is_missing(d) and not after.is_contested(d)
        ],
        "now contradicts {} decision(s) that were made here. They head the queue as disputed": [
            d for d in pending if after.is_contested(d) and not review_state.is_contested(d)
        ],
        "still has the rows of {} decision(s) that were undone. To take one out now, decide against it": [
            d for d in history if d.id in undone and now.supporting(d)
        ],
        "is another set than the one that was read before. The {} decision(s) so far hold for it too": [
            d for d in review_state.current() if curated_file.kept.content and not curated_file.is_same_set
        ],
    }
    warnings = (
        f"{curated_file.path} {text.format(len(places))} (first: {told(places[0])})"
        for text, places in notes.items()
        if places
    )
    return Intake(curated, decisions, tuple(warnings))


def told(decision: Decision) -> str:
    """Name a decision's classes for a message."""
    return " and ".join(f'"{label}"' for label in (decision.subject_label, decision.object_label) if label)


def _is_said(decision: Decision, curated_file: CuratedFile, signers: set[object]) -> bool:
    if decision.file and decision.comment == _DELETED:
        return not curated_file.now.supporting(replace(decision, verdict=Verdict.ACCEPT))
    is_signed = not decision.file or decision.reviewer == decision.file or _signature(decision) in signers
    return is_signed and bool(curated_file.now.supporting(decision))


def _signature(decision: Decision) -> object:
    return decision.ends, decision.reviewer, decision.reviewer_id


def _decisions_in(row: Statement, curated_file: CuratedFile, always: bool = False) -> list[Decision]:
    """A mapping is a decision only if it was reviewed. A rejection is one in any case, and its author's."""
    fields, curies = row.fields, curated_file.now.curies
    if not row.decision:
        return []
    if row.decision.reviewer:
        return signed(row.decision, fields, curies)
    counts = always or fields["verdict"] or row.verdict in (Verdict.REJECT, Verdict.NO_MATCH)
    return (
        signed(replace(row.decision, reviewer=curated_file.path.name), fields, curies, "author")
        if counts
        else []
    )


def _objections(pending: Sequence[Decision], curated_file: CuratedFile) -> Iterator[Decision]:
    for decision in pending:
        for row in curated_file.unseen(decision):
            yield from _decisions_in(row, curated_file, always=True)
        if curated_file.was_deleted(decision) and fits(curated_file.present, decision):
            yield Decision(
                *decision.claim[:2], Verdict.REJECT, decision.predicate, curated_file.path.name, _DELETED
            )


def _news(
    stated: Sequence[Decision], live: Sequence[Decision], current: set[str], curated_file: CuratedFile
) -> list[Decision]:
    """Leave out what is recorded already, also as the decision that a row was written for.

    A rejection is recorded as the file's even then, so that it holds for as long as its row does.
    """
    unsigned, found = curated_file.path.name, []
    same = (d for d in live if d.file or d.verdict is Verdict.ACCEPT or d.id not in current)
    known = {(d.claim, d.verdict, who) for d in same for who in (d.reviewer, d.reviewer_id, unsigned) if who}
    for decision in (placed(curated_file.present, d) for d in stated if fits(curated_file.present, d)):
        signed = {
            (decision.claim, decision.verdict, who)
            for who in (decision.reviewer, decision.reviewer_id)
            if who
        }
        if known.isdisjoint(signed):
            known |= signed
            found.append(decision)
    return found


def take_in(
    name: str, file: MappingFile, mappings: Sequence[Mapping], sides: LoadedPair, context: Context
) -> Intake:
    """Work out what a file changes in the decisions of the alignment ``name``, which need not exist yet."""
    store, ontologies = context.store().alignments, [side.ontology for side in sides]
    kept = store.curated(name)
    given = (
        [] if kept and kept.content else [c.mapping for c in store.proposed(name) if is_curated(c.mapping)]
    )
    return intake(
        CuratedFile(file.path, file.within(sides), kept, ontologies, given), mappings, store.decisions(name)
    )


def with_intake(resources: Resources, inputs: RunInputs, context: Context) -> Resources:
    """Add the decisions that a match's file of known mappings holds."""
    if not (file := resources.known):
        return resources
    known = as_known(file.placed(inputs.sides))
    return replace(resources, intake=take_in(inputs.alignment, file, known, inputs.sides, context))

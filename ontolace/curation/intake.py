"""Brings an alignment's decisions into line with a mapping file that it is given, anew or again."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ontolace.curation.memory import Memory
from ontolace.exchange.records import signed
from ontolace.model.curated import CuratedSet, Intake
from ontolace.model.decision import Decision, Verdict
from ontolace.model.mapping import Mapping
from ontolace.model.mapping_set import Statement
from ontolace.model.standing import Standing
from ontolace.review.decisions import fits, placed, undoing

_DELETED = "The row was deleted from the file"


def intake(memory: Memory, mappings: Sequence[Mapping], history: Sequence[Decision]) -> Intake:
    """Record the file's rejections and signed rows, and take back what it has said and says no longer.

    That holds for the file's own decisions. One that was made here always stays. If a colleague's new row
    contradicts it, that row becomes a decision too, so that the pair is disputed. ``mappings`` are those
    that the run takes from the file.
    """
    now, name, standing = memory.now, memory.path.name, Standing(history)
    signers = {_signature(own) for row in now.rows for own in _decisions_in(row, memory, always=True)}
    had = [
        d
        for d in standing.live
        if d.file and (d.id in memory.held or (d.file == name and not memory.kept.name))
    ]
    # A row can outlive its class, and is then no longer about these ontologies.
    dropped = {
        d.id: d
        for d in had
        if fits(memory.present, replace(d, verdict=Verdict.REJECT)) and not _is_said(d, memory, signers)
    }
    left = [d for d in standing.live if d.id not in dropped]
    pending = [d for d in standing.current() if memory.is_missing(d) or not (d.file or d.id in memory.held)]
    undone = {own for edit in memory.traces.arrived for own in edit.decisions} - {d.id for d in standing.live}
    written = [*left, *(d for d in history if d.id in undone and d.verdict is Verdict.ACCEPT)]
    stated = [*(own for row in now.rows for own in _decisions_in(row, memory)), *_objections(pending, memory)]
    fresh, batch = _news(stated, written, {d.id for d in standing.current()}, memory), uuid.uuid4().hex
    fresh = [replace(d, id=uuid.uuid4().hex, batch=batch, file=name) for d in fresh]
    held = [d.id for d in (*left, *fresh) if d.id in memory.held or _is_said(d, memory, signers)]
    claims = {claim for mapping in mappings for claim in mapping.both_ways}
    lines = tuple(r.line for r in now.rows if r.line and r.verdict is Verdict.ACCEPT and r.said[:3] in claims)
    curated = CuratedSet(
        name,
        now.found.content,
        now.found.beside,
        tuple(held),
        lines,
        (*memory.traces.lost, *memory.traces.elsewhere),
    )
    decisions = (*map(undoing, dropped.values()), *fresh)
    after = Standing([*history, *decisions])
    renewed = {(d.claim, d.verdict) for d in after.current()}
    notes = {
        "no longer has {} decision(s) that were read from it, so they no longer count": [
            d for d in dropped.values() if (d.claim, d.verdict) not in renewed
        ],
        "lacks the rows of {} decision(s) that were made here. They still hold: `export --into` lists them, "
        "and asks whether to write or to withdraw them": [
            d for d in pending if memory.is_missing(d) and not after.is_contested(d)
        ],
        "now contradicts {} decision(s) that were made here. They head the queue as disputed": [
            d for d in pending if after.is_contested(d) and not standing.is_contested(d)
        ],
        "still has the rows of {} decision(s) that were undone. To take one out now, decide against it": [
            d for d in history if d.id in undone and now.supporting(d)
        ],
        "is another set than the one that was read before. The {} decision(s) so far hold for it too": [
            d for d in standing.current() if memory.kept.content and not memory.is_same_set
        ],
    }
    warnings = (
        f"{memory.path} {text.format(len(own))} (first: {told(own[0])})" for text, own in notes.items() if own
    )
    return Intake(curated, decisions, tuple(warnings))


def told(decision: Decision) -> str:
    """Name a decision's classes for a message."""
    return " and ".join(f'"{label}"' for label in (decision.subject_label, decision.object_label) if label)


def _is_said(decision: Decision, memory: Memory, signers: set[object]) -> bool:
    if decision.file and decision.comment == _DELETED:
        return not memory.now.supporting(replace(decision, verdict=Verdict.ACCEPT))
    is_signed = not decision.file or decision.reviewer == decision.file or _signature(decision) in signers
    return is_signed and bool(memory.now.supporting(decision))


def _signature(decision: Decision) -> object:
    return decision.ends, decision.reviewer, decision.reviewer_id


def _decisions_in(row: Statement, memory: Memory, always: bool = False) -> list[Decision]:
    """A mapping is a decision only if it was reviewed. A rejection is one in any case, and its author's."""
    fields, curies = row.fields, memory.now.curies
    if not row.decision:
        return []
    if row.decision.reviewer:
        return signed(row.decision, fields, curies)
    counts = always or fields["verdict"] or row.verdict in (Verdict.REJECT, Verdict.NO_MATCH)
    return (
        signed(replace(row.decision, reviewer=memory.path.name), fields, curies, "author") if counts else []
    )


def _objections(pending: Sequence[Decision], memory: Memory) -> Iterator[Decision]:
    for decision in pending:
        for row in memory.unseen(decision):
            yield from _decisions_in(row, memory, always=True)
        if memory.was_deleted(decision) and fits(memory.present, decision):
            yield Decision(
                *decision.claim[:2], Verdict.REJECT, decision.predicate, memory.path.name, _DELETED
            )


def _news(
    stated: Sequence[Decision], live: Sequence[Decision], current: set[str], memory: Memory
) -> list[Decision]:
    """Leave out what is recorded already, also as the decision that a row was written for.

    A rejection is recorded as the file's even then, so that it holds for as long as its row does.
    """
    unsigned, found = memory.path.name, []
    same = (d for d in live if d.file or d.verdict is Verdict.ACCEPT or d.id not in current)
    known = {(d.claim, d.verdict, who) for d in same for who in (d.reviewer, d.reviewer_id, unsigned) if who}
    for decision in (placed(memory.present, d) for d in stated if fits(memory.present, d)):
        own = {
            (decision.claim, decision.verdict, who)
            for who in (decision.reviewer, decision.reviewer_id)
            if who
        }
        if known.isdisjoint(own):
            known |= own
            found.append(decision)
    return found

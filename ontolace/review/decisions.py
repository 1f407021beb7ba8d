"""Checks reviewers' decisions, stores them, and takes them back."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from warnings import warn

from ontolace.core.decision import Decision, Verdict
from ontolace.core.entity_index import VersionPair
from ontolace.core.errors import InputError, OntolaceWarning
from ontolace.core.mapping import Mapping, Relation, mapped
from ontolace.core.people import Person
from ontolace.core.review_state import ReviewState
from ontolace.exchange.formats import read_early, read_mappings
from ontolace.review.results import ReviewResult
from ontolace.review.state import RunState
from ontolace.storage.journal import Journal, read_journal
from ontolace.storage.preferences import Preferences


def decide(state: RunState, decisions: Sequence[Decision], reviewer: str) -> ReviewResult:
    """Store decisions as one batch, without those that their reviewer has made already."""
    batch, fresh = uuid.uuid4().hex, []
    decisions, me = [placed(state.present, d) for d in decisions], Preferences(state.context.home).reviewer()
    decisions = state.by_pair(decisions)
    # Only what was said about these classes matters, however much else has been decided.
    about = {end for decision in decisions for end in decision.ends}
    history = state.context.store().alignments.decisions(state.run.alignment, about=about)
    review_state = ReviewState(history, state.present if any(d.reopened for d in history) else None)
    current = review_state.current()
    # To repeat a decision that a file has since contradicted is to overrule the file.
    since = max((number for number, d in enumerate(current) if d.file), default=0)
    current = [
        d for number, d in enumerate(current) if number >= since or d.file or not review_state.is_contested(d)
    ]
    said = {(d.reviewer, d.claim): (d.verdict, d.comment) for d in current if not d.reopened}
    # An export that is read again repeats a reopened decision with its date, and is no new look.
    dated = {(d.reviewer, d.claim, d.verdict, d.at[:10]) for d in current if d.reopened}
    # A row of SSSOM names its reviewer by an id alone.
    signers = [me, *(Person(d.reviewer, d.reviewer_id) for d in history if not d.file)]
    names = {person.iri: person.name for person in signers if person.iri}
    for decision in decisions:
        name = names.get(decision.reviewer_id) or decision.reviewer.strip() or reviewer.strip()
        signed = replace(decision, reviewer=name, batch=batch)
        if not signed.reviewer:
            raise InputError("A decision needs the name of its reviewer")
        iri = Person.of(signed.reviewer).iri or me.iri * (signed.reviewer == me.name)
        signed = replace(signed, reviewer_id=signed.reviewer_id or iri, run=state.run.number)
        if signed.settles and not (
            signed.comment.strip() and signed.verdict in (Verdict.ACCEPT, Verdict.REJECT)
        ):
            raise InputError("To settle a dispute, accept or reject, and give the reason as the comment")
        if (signed.reviewer, signed.claim, signed.verdict, signed.at[:10]) in dated:
            continue
        if signed.settles or said.get((signed.reviewer, signed.claim)) != (signed.verdict, signed.comment):
            said[signed.reviewer, signed.claim] = signed.verdict, signed.comment
            fresh.append(replace(signed, id=uuid.uuid4().hex))
    return _recorded(state, fresh, len(decisions))


def _recorded(state: RunState, fresh: Sequence[Decision], given: int) -> ReviewResult:
    store, name = state.context.store().alignments, state.run.alignment
    store.decide(name, fresh)
    tally = store.tally(name)
    Journal(state.context.home, name).follow(store, tally["decisions"], len(fresh))
    return ReviewResult(tuple(fresh), given - len(fresh), tally["disputes"], ())


def _restored(state: RunState, file: Path, journal: list[Decision], damaged: int) -> ReviewResult:
    """Store a journal's decisions as they were made, with their times and undos, unless they are there."""
    if not any(decision.subject in side.entities for decision in journal for side in state.present.sides):
        raise InputError(f"{file}: it holds no decision on {state.run.source} and {state.run.target}")
    state.review_state()
    held = {decision.id for decision in state.history}
    result = _recorded(state, [decision for decision in journal if decision.id not in held], len(journal))
    return replace(result, warnings=(f"{file}: left out {damaged:,} damaged line(s)",) * bool(damaged))


def decide_from(state: RunState, file: Path, reviewer: str, settles: bool = False) -> ReviewResult:
    """Store a file's decisions. One that has none accepts each of its mappings."""
    if journal := read_journal(file):
        return _restored(state, file, *journal)
    fitting, warnings = decisions_from_file(file, state)
    result = decide(state, [replace(d, settles=settles) for d in fitting], reviewer)
    return replace(result, warnings=tuple(warnings))


def decisions_from_file(file: Path, state: RunState) -> tuple[list[Decision], list[str]]:
    """Read those of a file's decisions that are on a run's classes, and warn of the others."""
    if (found := read_early(file, for_review=True)).needs_ontologies:
        found = read_mappings(file, True, [side.ontology for side in state.sides])
    given = list(found.decisions) or [
        Decision(*m.pair, Verdict.ACCEPT, m.relation)
        for m in found.mappings
        if m.relation is not Relation.UNKNOWN
    ]
    if state.run.record.is_crosswalk and (open_pairs := found.open_pairs):
        given = [replace(d, any_relation=d.claim[:2] in open_pairs) for d in given]
    if found.decides_whole_codes:
        given += _replaced_links(given, state)
    fitting, warnings = (
        [decision for decision in given if fits(state.present, decision)],
        list(found.warnings),
    )
    if not fitting:
        raise InputError(f"{file}: it holds no decision on {state.run.source} and {state.run.target}")
    if strange := [decision for decision in given if not fits(state.present, decision)]:
        warnings.append(
            f"{file}: left out {len(strange):,} decision(s) on a class that is obsolete or unknown, "
            f"such as that on {' and '.join(filter(None, strange[0].claim[:2]))}"
        )
    return fitting, warnings


def _replaced_links(given: Sequence[Decision], state: RunState) -> list[Decision]:
    """Reject each link of a code that was approved with other targets."""
    approved = {d.subject: d for d in given if d.verdict is Verdict.ACCEPT and fits(state.present, d)}
    kept = {decision.claim[:2] for decision in given}
    return [
        replace(
            approved[m.subject],
            object=m.object,
            verdict=Verdict.REJECT,
            predicate=m.relation,
            any_relation=False,
        )
        for m in mapped(state.snapshot().pairs)
        if m.subject in approved and m.pair not in kept
    ]


def undo(state: RunState, decisions: Sequence[Decision]) -> None:
    """Take decisions back, and warn if the curated file says the same by now."""
    withdraw(state, decisions)
    kept = state.context.store().alignments.curated(state.run.alignment) if decisions else None
    if kept and not set(kept.held).isdisjoint(decision.id for decision in decisions):
        message = (
            f"{kept.name} has been read with this in it, so its rows stay. To change one, decide against it"
        )
        warn(message, OntolaceWarning, stacklevel=1)


def withdraw(state: RunState, decisions: Sequence[Decision]) -> None:
    """Take some decisions back, whoever made them."""
    _recorded(state, list(map(undoing, decisions)), len(decisions))


def undoing(decision: Decision) -> Decision:
    """Make the record that takes a decision back."""
    return replace(
        decision,
        verdict=Verdict.UNDO,
        supersedes=decision.id,
        id=uuid.uuid4().hex,
        at="",
        comment="",
        reopened="",
    )


def fits(present: VersionPair, decision: Decision) -> bool:
    """Say whether the ontologies have a decision's classes.

    No obsolete one can be accepted, nor a property as a class.
    """
    ones, others = (side.entities for side in present.sides)
    ends = decision.subject, decision.object
    if decision.verdict == Verdict.ACCEPT:
        return any(present.is_live((a, b)) and ones[a].kind is others[b].kind for a, b in (ends, ends[::-1]))
    if not decision.object:
        return decision.subject in ones or decision.subject in others
    return any(a in ones and b in others for a, b in (ends, ends[::-1]))


def placed(present: VersionPair, decision: Decision) -> Decision:
    """Check a decision, turn it to lead from source to target, and note its classes as they are now."""
    verdict, relation = Verdict(decision.verdict), Relation(decision.predicate)
    if verdict is Verdict.UNDO or (verdict is Verdict.NO_MATCH) == bool(decision.object):
        raise InputError("A decision accepts, rejects or is unsure of a pair, or says no_match of one class")
    if relation is Relation.UNKNOWN:
        raise InputError("A decision needs a relation: for a doubt, give the verdict unsure")
    if not fits(present, decision):
        raise InputError(
            f"{decision.subject} {decision.object}: obsolete, of two kinds, or not in the ontologies"
        )
    ones, others = (side.entities for side in present.sides)
    mapping = Mapping(decision.subject, decision.object, relation)
    if decision.object and not (decision.subject in ones and decision.object in others):
        mapping = mapping.reversed()
    one, other = ones.get(mapping.subject) or others[mapping.subject], others.get(mapping.object)
    return Decision(
        *mapping.pair,
        verdict,
        mapping.relation,
        decision.reviewer,
        decision.comment,
        decision.at,
        reviewer_id=decision.reviewer_id,
        settles=decision.settles,
        rule=decision.rule,
        any_relation=decision.any_relation,
        subject_label=one.label,
        object_label=other.label if other else "",
        subject_hash=present.sides[one.iri not in ones].fingerprint(one.iri),
        object_hash=present.sides[1].fingerprint(other.iri) if other else "",
    )

"""Refits a run's scores to the reviewers' decisions, and publishes the result as a new run."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from warnings import warn

from ontolace.alignment.carry_over import change_flags, with_replacements
from ontolace.alignment.finish import DraftRun, FinishedRun
from ontolace.alignment.results import LearnResult
from ontolace.core.decision import Decision
from ontolace.core.errors import InputError, OntolaceError, OntolaceWarning
from ontolace.core.mapping import SCORED, Candidate, Origin, mapped
from ontolace.core.progress import Tracker
from ontolace.core.review_state import ReviewState
from ontolace.core.run import RunRecord
from ontolace.review.feedback.decisions import relearn
from ontolace.review.feedback.judged_pairs import without_verdicts
from ontolace.review.state import RunState


def learn(state: RunState, first: int | None = None) -> LearnResult:
    """Learn from all the reviewers' decisions, or from so many of the ``first`` ones alone."""
    run, context, tracker = state.run, state.context, state.context.tracker()
    with tracker.stage("graph", "Reading the pairs and the decisions"):
        seen, _ = state.snapshot(), state.sides
    taught, made = seen.review_state, [decision.id for decision in seen.review_state.made_here]
    if first is None and not made:
        raise InputError(f"{run.alignment} has no decisions to learn from yet")
    if first is not None:
        later = set(made[first:])
        taught = ReviewState((d for d in taught.live if d.id not in later), state.present)
    decisions = len(made[:first])
    if run.record.is_crosswalk:
        anew = _placed_again(state, taught, tracker)
    else:
        with tracker.stage("score", "Refitting the scores"):
            pairs = taught.apply(without_verdicts(state.proposed, run.record.threshold))
            anew = relearn(pairs, state.threshold, taught.is_answered)
    finish = settled_anew(state, anew, replace(run.record, learnt_from=decisions or None), tracker)
    number, warnings = finish.publish(context.versions(run)), finish.repair.warnings
    # In a crosswalk, a link that only gets another relation is the same link.
    key = slice(2 if run.record.is_crosswalk else 3)
    before, after = (
        {m.claim[key]: m for m in mappings} for mappings in (mapped(seen.pairs), finish.repair.kept)
    )
    added, removed = (
        tuple(m for claim, m in a.items() if claim not in b) for a, b in ((after, before), (before, after))
    )
    return LearnResult(
        run.alignment, number, decisions, len(after), added, removed, tracker.seconds, warnings
    )


def taught_by(state: RunState, decisions: Sequence[Decision]) -> int | None:
    """If the run has learnt from one of the decisions, count the others that it has learnt from.

    A rule, and any answer beside a language model's verdicts, also teach in runs that `learn` did not make.
    """
    record = state.run.record
    learnt = {decision.id for decision in state.review_state().made_here[: record.learnt_from or 0]}
    earlier = [d for d in decisions if d.run < state.run.number and record.threshold]
    others = learnt - {decision.id for decision in decisions}
    has_taught = others != learnt or any(d.rule for d in earlier) or (earlier and state.verdicts.live)
    return len(others) if has_taught else None


@contextmanager
def unlearning(state: RunState, decisions: Sequence[Decision]) -> Iterator[None]:
    """Take some decisions back within this. If the run had learnt from them, a new one then has not."""
    others = taught_by(state, decisions)
    yield
    if others is not None:
        try:
            learn(state, others)
        except OntolaceError as error:
            warn(f"What was learnt from it is still in the scores. {error}", OntolaceWarning, stacklevel=1)


def _placed_again(state: RunState, review_state: ReviewState, tracker: Tracker) -> list[Candidate]:
    """A crosswalk's answers also bring other candidates up, so its method runs again with its models."""
    from ontolace.alignment.matchers import resumed
    from ontolace.alignment.tasks import with_decisions
    from ontolace.matcher.base import Task

    known = review_state.unrejected(c.mapping for c in state.proposed if c.mapping.origin == Origin.KNOWN)
    task = with_decisions(Task(state.sides[0].ontology, state.sides[1].ontology, known), review_state)
    pairs = resumed(state.run, state.context, tracker, task).match(lambda *_: ())
    # To accept one half of a split says nothing against the other.
    placed = {mapping.subject for mapping in task.accepted}
    halves = {
        c.mapping.pair: c
        for c in state.proposed
        if c.is_mapped and c.mapping.subject in placed and c.mapping.origin in SCORED
    }
    pairs = [*(c for c in pairs if c.mapping.pair not in halves), *halves.values()]
    return with_replacements(pairs, state.proposed, (), state.present)


def settled_anew(
    state: RunState, pairs: Sequence[Candidate], record: RunRecord, tracker: Tracker
) -> FinishedRun:
    """Prepare the run that follows a state's own, on the same versions and with the same given mappings."""
    run, known = state.run, [c.mapping for c in state.proposed if c.mapping.origin == Origin.KNOWN]
    flags = change_flags(state.proposed)
    draft = DraftRun(run.alignment, state.sides, pairs, record, run.learnt, known, flags, run.number)
    return FinishedRun(draft, state.context, tracker)

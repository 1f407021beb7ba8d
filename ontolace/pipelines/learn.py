"""Refits a run's scores to the reviewers' decisions, and publishes the result as a new run."""

from collections.abc import Sequence
from dataclasses import replace

from ontolace.matcher.relearning import relearn
from ontolace.model.errors import InputError
from ontolace.model.mapping import Candidate, Origin, mapped
from ontolace.model.progress import Tracker
from ontolace.model.results import LearnResult
from ontolace.model.run import RunRecord
from ontolace.pipelines.finish import Draft, Finish
from ontolace.review.machine import without_verdicts
from ontolace.review.state import RunState
from ontolace.versions.carry_over import change_flags


def learn(state: RunState) -> LearnResult:
    run, context, tracker = state.run, state.context, state.context.tracker()
    with tracker.stage("graph", "Reading the pairs and the decisions"):
        seen, _ = state.snapshot(), state.sides
    if not (decisions := sum(not decision.file for decision in seen.standing.live)):
        raise InputError(f"{run.alignment} has no decisions to learn from yet")
    with tracker.stage("score", "Refitting the scores"):
        pairs = seen.standing.apply(without_verdicts(state.proposed, run.record.threshold))
        anew = relearn(pairs, state.threshold, seen.standing.is_answered)
    finish = settled_anew(state, anew, replace(run.record, learnt_from=decisions), tracker)
    number, warnings = finish.publish(context.versions(run)), finish.repair.warnings
    before, after = ({m.claim: m for m in mappings} for mappings in (mapped(seen.pairs), finish.repair.kept))
    added, removed = (
        tuple(m for claim, m in a.items() if claim not in b) for a, b in ((after, before), (before, after))
    )
    return LearnResult(
        run.alignment, number, decisions, len(after), added, removed, tracker.seconds, warnings
    )


def settled_anew(state: RunState, pairs: Sequence[Candidate], record: RunRecord, tracker: Tracker) -> Finish:
    """Prepare the run that follows a state's own, on the same versions and with the same given mappings."""
    run, known = state.run, [c.mapping for c in state.proposed if c.mapping.origin == Origin.KNOWN]
    flags = change_flags(state.proposed)
    draft = Draft(run.alignment, state.sides, pairs, record, run.learnt, known, flags, run.number)
    return Finish(draft, state.context, tracker)

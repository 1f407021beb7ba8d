"""Refits a run's scores to the reviewers' decisions, and publishes the result as a new run."""

from dataclasses import replace

from ontolace.matcher.relearning import relearn
from ontolace.model.errors import InputError
from ontolace.model.mapping import Origin, mapped
from ontolace.model.results import LearnResult
from ontolace.pipelines.finish import Draft, Finish
from ontolace.review.state import RunState
from ontolace.versions.carry_over import change_flags


def learn(state: RunState) -> LearnResult:
    run, context, tracker = state.run, state.context, state.context.tracker()
    with tracker.stage("graph", "Reading the pairs and the decisions"):
        seen, sides = state.snapshot(), state.sides
    if not (decisions := sum(not decision.file for decision in seen.standing.live)):
        raise InputError(f"{run.alignment} has no decisions to learn from yet")
    with tracker.stage("score", "Refitting the scores"):
        anew = relearn(seen.pairs, state.threshold, seen.standing.is_answered)
    known = [c.mapping for c in state.proposed if c.mapping.origin == Origin.KNOWN]
    record, flags = replace(run.record, learnt_from=decisions), change_flags(state.proposed)
    finish = Finish(
        Draft(run.alignment, sides, anew, record, run.learnt, known, flags, run.number), context, tracker
    )
    number, warnings = finish.publish(context.versions(run)), finish.repair.warnings
    before, after = ({m.claim: m for m in mappings} for mappings in (mapped(seen.pairs), finish.repair.kept))
    added, removed = (
        tuple(m for claim, m in a.items() if claim not in b) for a, b in ((after, before), (before, after))
    )
    return LearnResult(
        run.alignment, number, decisions, len(after), added, removed, tracker.seconds, warnings
    )

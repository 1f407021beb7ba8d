"""A machine's pass through an alignment's queue, in rounds, and taking a pass back."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ontolace.alignment.carry_over import still_there
from ontolace.alignment.learn import settled_anew
from ontolace.core import migrations
from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import InputError, OntolaceError
from ontolace.core.mapping import Claim, Mapping, Relation
from ontolace.core.progress import Advance, Tracker
from ontolace.core.review_state import ReviewState
from ontolace.llm.answers import UNREADABLE, read_answer, unreadable
from ontolace.llm.prompt import Messages, Prompts
from ontolace.llm.replies import CachedModel
from ontolace.llm.results import JudgeResult
from ontolace.review.decisions import decisions_from_file, placed, undoing
from ontolace.review.results import ReviewResult
from ontolace.review.state import RunState
from ontolace.storage.context import Context

#: After so many answers the scores are refitted, and the queue is ordered anew.
ROUND = 50


class JudgePass:
    """Each answer is stored as it arrives. A pass that was interrupted goes on where it stopped."""

    def __init__(self, alignment: str, name: str, limit: int, under: str | None, context: Context) -> None:
        self._name, self._limit, self._under, self._context = name, limit, under, context
        self._state, self._store = RunState(context, context.run(alignment)), context.store().judgements
        batch = self._store.open_pass(alignment)
        self._answers = [
            verdict
            for verdict in self._state.verdicts.live
            if (verdict.batch, verdict.reviewer) == (batch, name)
        ]
        self._batch = self._answers[0].batch if self._answers else uuid.uuid4().hex
        self._failures: dict[tuple[str, str], str] = {}
        self._counts = Counter[str]()

    def dry_run(self, model: CachedModel) -> JudgeResult:
        """List the prompts of the queue as it is now. After each round, some other pairs would move up."""
        run = self._state.run
        sent = tuple(prompt for _, prompt in self._next(self._limit, model) if not model.has(prompt))
        characters = sum(len(message["content"]) for prompt in sent for message in prompt)
        return JudgeResult(run.alignment, self._name, run.number, prompts=sent, characters=characters)

    def through(self, model: CachedModel, tracker: Tracker) -> JudgeResult:
        alignment, warnings = self._state.run.alignment, list[str]()
        before, shown = _mapped(alignment, self._context), 0
        self._store.mark_open(alignment, self._batch)
        try:
            with tracker.stage("judge", f"Asking {self._name}", self._limit) as advance:
                advance(min(len(self._answers), self._limit))
                while True:
                    done = len(self._answers)
                    try:
                        self._ask(self._next(ROUND, model), model, advance)
                    finally:
                        if any(answer.verdict is not Verdict.UNSURE for answer in self._answers[shown:]):
                            warnings = apply_verdicts(self._state)
                        shown = len(self._answers)
                    if len(self._answers) in (done, self._limit):
                        break
                    self._state = self._state.following()
        except OntolaceError as error:
            kept = f". The {len(self._answers):,} answer(s) so far are kept: run the command again to go on"
            raise type(error)(f"{error}{kept * bool(self._answers)}") from None
        if self._failures and not self._answers:
            raise OntolaceError(next(iter(self._failures.values())))
        self._store.mark_open(alignment, None)
        return self._result(before, warnings)

    def _next(self, most: int, model: CachedModel) -> list[tuple[Mapping, Messages]]:
        """Take the first pairs that no person has spoken on, and that this model has not been asked about.

        Each comes with its prompt. Those on which the model has failed in an earlier pass come last, so that
        they never block the others.
        """
        scope, seen = self._state.scope(self._under, False), self._state.snapshot()
        live = self._state.verdicts.live
        answered = (
            d for d in live if d.reviewer == self._name and not migrations.is_unreadable_reply(d.comment)
        )
        done = {d.claim[:2] for d in (*answered, *seen.review_state.live)} | self._failures.keys()
        found: dict[tuple[str, str], Mapping] = {}
        for mapping in (question.candidate.mapping for question in seen.queue):
            is_open = (
                mapping.pair not in done and not mapping.review and mapping.relation is not Relation.UNKNOWN
            )
            if is_open and mapping in scope:
                found.setdefault(mapping.pair, mapping.as_equivalence())
        # A call without an answer costs as much as any, so it counts towards the limit.
        left = self._limit - len(self._answers) - len(self._failures)
        count, prompts = max(0, min(most, left)), Prompts(self._state)
        untried: list[tuple[Mapping, Messages]] = []
        failed: list[tuple[Mapping, Messages]] = []
        for mapping in found.values():
            if len(untried) == count:
                break
            prompt = prompts.about(mapping)
            (failed if model.has_failed(prompt) else untried).append((mapping, prompt))
        return [*untried, *failed][:count]

    def _ask(self, pairs: Sequence[tuple[Mapping, Messages]], model: CachedModel, advance: Advance) -> None:
        for place, reply in model.replies([prompt for _, prompt in pairs]):
            mapping, prompt = pairs[place]
            self._counts.update(calls=int(bool(reply.tokens or reply.text) and not reply.is_cached))
            self._counts.update(tokens=reply.tokens)
            if answer := read_answer(reply.text, prompt[-1]["content"]):
                relation = answer.relation or mapping.relation
                said = Decision(*mapping.pair, answer.verdict, relation, comment=answer.reason)
                self._answers += _stored([said], self._name, self._batch, self._state)
            else:
                self._failures[mapping.pair] = reply.failure or unreadable(reply.text)
            advance(1)

    def _result(self, before: set[Claim], warnings: list[str]) -> JudgeResult:
        alignment, said = self._state.run.alignment, Counter(answer.verdict for answer in self._answers)
        after, asked = _mapped(alignment, self._context), len(self._answers)
        if self._failures:
            first = next(iter(self._failures.values()))
            warnings.append(f"{len(self._failures):,} pair(s) got no answer, and stay open. {first}")
        if asked >= 20 and max(said[Verdict.ACCEPT], said[Verdict.REJECT]) > 0.9 * asked:
            warnings.append(
                "The model gave nearly every pair the same verdict. Check "
                "some, or take the pass back with --undo"
            )
        return JudgeResult(
            alignment,
            self._name,
            self._context.run(alignment).number,
            asked,
            said[Verdict.ACCEPT],
            said[Verdict.REJECT],
            said[Verdict.UNSURE],
            sum(failure.startswith(UNREADABLE) for failure in self._failures.values()),
            self._counts["calls"],
            len(self._failures),
            self._counts["tokens"],
            len(after - before),
            len(before - after),
            warnings=tuple(warnings),
        )


def apply_verdicts(state: RunState) -> list[str]:
    """Publish a run in which the stored verdicts count, and give repair's warnings."""
    state = state.following()
    finish = settled_anew(state, still_there(state.proposed, state.present), state.run.record, Tracker())
    finish.publish(state.context.versions(state.run))
    return list(finish.repair.warnings)


def record_sheet(state: RunState, given: Path | Sequence[Decision], name: str) -> ReviewResult:
    """Store a file's verdicts, or the given ones, as one pass of a machine, whoever has signed them."""
    decisions, warnings = decisions_from_file(given, state) if isinstance(given, Path) else (list(given), [])
    said = {verdict.claim: verdict.verdict for verdict in state.verdicts.live if verdict.reviewer == name}
    fresh = [
        decision
        for decision in decisions
        if said.get(placed(state.present, decision).claim) != decision.verdict
    ]
    if stored := _stored(fresh, name, uuid.uuid4().hex, state):
        warnings += apply_verdicts(state)
    return ReviewResult(tuple(stored), len(decisions) - len(stored), 0, tuple(warnings))


def take_back(alignment: str, name: str | None, context: Context, batch: str | None = None) -> list[Decision]:
    """Undo the latest pass, of any machine or of the named one, or one ``batch``, and what it has taught."""
    run, store = context.run(alignment), context.store().judgements
    live = [
        verdict
        for verdict in ReviewState(store.history(alignment)).live
        if name in (None, verdict.reviewer) and batch in (None, verdict.batch)
    ]
    if not live:
        raise InputError(f"{alignment} has no pass{f' of {name}' if name else ''} to take back")
    last = [verdict for verdict in live if verdict.batch == live[-1].batch]
    store.add(run.alignment, list(map(undoing, last)))
    apply_verdicts(RunState(context, run))
    return last


def _stored(verdicts: Sequence[Decision], name: str, batch: str, state: RunState) -> list[Decision]:
    signed = [
        replace(
            placed(state.present, verdict),
            reviewer=name,
            reviewer_id="",
            id=uuid.uuid4().hex,
            batch=batch,
            run=state.run.number,
            at="",
            any_relation=state.run.record.is_crosswalk,
        )
        for verdict in verdicts
    ]
    state.context.store().judgements.add(state.run.alignment, signed)
    return signed


def _mapped(alignment: str, context: Context) -> set[Claim]:
    return {mapping.claim for mapping in context.store().alignments.current(alignment)}

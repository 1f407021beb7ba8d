"""One run of an alignment, kept in memory for a program that reviews it pair by pair."""

import os
import threading
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ontolace.alignment.evaluation import Evaluator, facing
from ontolace.alignment.explain import state_of, weighed
from ontolace.alignment.learn import learn, taught_by, unlearning
from ontolace.alignment.results import LearnResult
from ontolace.core.conflict import Conflict
from ontolace.core.curated import IfMissing
from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import InputError
from ontolace.core.files import path_of
from ontolace.core.mapping import Candidate, Claim, Mapping, Status, mapped
from ontolace.core.mapping_set import MappingSet
from ontolace.core.network import FindingKind
from ontolace.core.review_state import ReviewState
from ontolace.core.rules import LearntRule
from ontolace.core.run import Run
from ontolace.core.trained import Training
from ontolace.curation.results import IntoResult
from ontolace.curation.write_back import updated
from ontolace.evaluate.comparison import Comparison, compare
from ontolace.evaluate.metrics import Evaluation
from ontolace.exchange.filters import filtered
from ontolace.review.branches import BranchMap, branch_map
from ontolace.review.codes import by_code
from ontolace.review.conflicts import ConflictFinder
from ontolace.review.decisions import decide, decide_from, undo
from ontolace.review.feedback.rules import rules_in
from ontolace.review.groups import exception_to, groups_in, wording_of
from ontolace.review.hierarchy import Hierarchy
from ontolace.review.queue import needing_attention
from ontolace.review.reasons import reasons_for
from ontolace.review.results import Group, Preview, Progress, Question, ReviewResult
from ontolace.review.scope import IN_TARGET
from ontolace.review.state import RunState
from ontolace.review.team import progress_of, second_opinions
from ontolace.storage.context import Context
from ontolace.storage.outputs import File
from ontolace.storage.preferences import Preferences
from ontolace.updates.results import Difference


class ReviewSession:
    """Every answer takes in what any reviewer, in any process, has decided so far. Threads may share it.

    A session stays with its ``run``. After a match, an update, ``learn``, or an undo of what was learnt from,
    open a new one.
    """

    def __init__(self, context: Context, run: Run) -> None:
        self.run, self._state = run, RunState(context, run)
        self._incoherence: tuple[object, list[Conflict]] = None, []
        self._settling = threading.Lock()

    @property
    def hierarchies(self) -> list[Hierarchy]:
        """The source's classes and the target's, to search and to browse."""
        return self._state.hierarchies

    @property
    def curated(self) -> str:
        """The name of the SSSOM file that the alignment keeps, if any."""
        kept = self._state.context.store().alignments.curated(self.run.alignment)
        return kept.name if kept and kept.content else ""

    def pairs(self, *, under: str | None = None, unmapped: bool = False) -> list[Candidate]:
        """List the mappings and the candidates, as the decisions leave them."""
        scope = self._state.scope(under, unmapped)
        return [candidate for candidate in self._state.snapshot().pairs if candidate.mapping in scope]

    def mappings(
        self,
        *,
        statuses: Collection[str] = (),
        min_score: float = 0,
        under: str | None = None,
        unmapped: bool = False,
    ) -> tuple[Mapping, ...]:
        """List the mappings that ``Workspace.export`` would write with the same arguments."""
        found = MappingSet(tuple(mapped(self.pairs(under=under, unmapped=unmapped))))
        return filtered(found, statuses, min_score).mappings

    def queue(self, *, under: str | None = None, unmapped: bool = False) -> list[Question]:
        """List the open pairs, those whose answer is likeliest to change the alignment first."""
        scope = self._state.scope(under, unmapped)
        return [question for question in self._state.snapshot().queue if question.candidate.mapping in scope]

    def attention(self) -> dict[str, set[Claim]]:
        """Sort the open pairs that need a look: disputed, changed, flagged, doubtful and unsure."""
        return needing_attention(self.queue())

    def branches(self, side: int = 0, iri: str = "", start: int = 0) -> BranchMap:
        """Tell how much of each branch is mapped and reviewed, and which branches map to each other.

        Args:
            side: 0 for a class of the source, and 1 for one of the target.
            iri: The class whose branches are wanted. Without one, the main branches of both sides are.
            start: Leaves out so many of the largest branches.
        """
        return branch_map(self.hierarchies, self._counted, mapped(self.pairs()), side, iri, start)

    def branch_name(self, side: int, iri: str) -> str:
        """Name a class so that a person can read it, and ``under`` finds it."""
        hierarchy = self.hierarchies[side]
        name = f"{hierarchy.entities[iri].label} ({hierarchy.curie(iri)})"
        name = name if [entity.iri for entity in hierarchy.identified(name)] == [iri] else iri
        return IN_TARGET * bool(side and self.hierarchies[0].identified(name)) + name

    def targets(self, source: str) -> list[Candidate]:
        """List one source code's pairs: its links, then its other candidates, and the rejected ones last."""
        return by_code(c for c in self.pairs() if c.mapping.subject == source).get(source, [])

    def place(
        self,
        source: str,
        targets: Collection[str],
        *,
        reviewer: str | None = None,
        comment: str = "",
        settle: bool = False,
    ) -> ReviewResult:
        """Answer a crosswalk's question about one code, as one batch.

        Args:
            source: The code's IRI.
            targets: The IRIs of all its targets. Any other link that it has is rejected. With none, the
                answer is that it has no target.
            reviewer: Signs the answer. By default it is the reviewer in the settings.
            comment: Is saved with it.
            settle: Ends a dispute, as ``settle`` does.

        Raises:
            InputError: If the classifications lack one of the codes.
        """
        contested = (
            c.mapping
            for c in self.targets(source)
            if c.is_mapped or c.mapping.review not in ("", Status.REJECTED)
        )
        said = [(target, Verdict.ACCEPT) for target in targets]
        said += [(m.object, Verdict.REJECT) for m in contested if m.object not in targets]
        decisions = [
            Decision(source, target, verdict, comment=comment, any_relation=True)
            for target, verdict in [*said, *[("", Verdict.NO_MATCH)] * (not targets)]
        ]
        return (self.settle if settle else self.decide)(decisions, reviewer=reviewer)

    def updated(
        self,
        newer: File | None = None,
        *,
        under: str | None = None,
        unmapped: bool = False,
        preview: bool = False,
        missing: IfMissing | None = None,
    ) -> tuple[bytes, IntoResult]:
        """Give the bytes of the curated file with the decisions written in, and an account of the edits.

        Args:
            newer: A newer copy of the file, to edit in place of the one that the alignment keeps.
            under: Keeps only this class, its kinds and its parts. Give an IRI, a CURIE or a label.
            unmapped: Keeps only the classes that have no mapping.
            preview: Does not remember that these rows were handed out.
            missing: What to do if rows that were written before are gone: ``"write"`` them again, or
                ``"withdraw"`` their decisions.

        Raises:
            InputError: If the alignment was not made from an SSSOM file.
        """
        copy = path_of(newer) if newer is not None else None
        content, result, hand_out = updated(
            self._state, copy, self._state.scope(under, unmapped), preview, missing
        )
        if not preview:
            hand_out()
        return content, result

    def offered(
        self, newer: File | None, missing: IfMissing | None, **scope: Any
    ) -> tuple[bytes, IntoResult, Callable[[], None]]:
        """Preview as ``updated`` does. The function remembers that just these bytes were handed out."""
        return updated(
            self._state, path_of(newer) if newer else None, self._state.scope(**scope), True, missing
        )

    def recorded(self) -> list[Decision]:
        """List every decision that was not undone, oldest first."""
        return list(self._state.review_state().live)

    def made_by(self, reviewer: str) -> list[Decision]:
        """List those that one reviewer has made here, and not in a file that was imported."""
        return [d for d in self._state.review_state().made_here if d.reviewer == reviewer.strip()]

    def unlearnt(self) -> int:
        """Count the reviewers' decisions that the scores have not learnt from."""
        return max(len(self._state.review_state().made_here) - (self.run.record.learnt_from or 0), 0)

    def has_learnt_from(self, decisions: Sequence[Decision]) -> bool:
        """Say whether one of some decisions has changed the scores of other pairs."""
        return taught_by(self._state, decisions) is not None

    def is_disputed(self, decisions: Sequence[Decision]) -> bool:
        """Say whether reviewers disagree about a pair that one of some decisions is on."""
        pairs, alone = {d.claim[:2] for d in decisions}, {d.subject for d in decisions if not d.object}
        disputed = (c.mapping for c in self.pairs() if c.mapping.review == Status.DISPUTED)
        return any(mapping.pair in pairs or mapping.subject in alone for mapping in disputed)

    def opinions(self, mapping: Mapping) -> dict[str, tuple[Verdict, Decision]]:
        """Give each reviewer's verdict on a mapping, and the decision that it follows from."""
        return self._state.review_state().opinions(mapping.claim)

    def verdicts(self, mapping: Mapping) -> list[Decision]:
        """List what language models have said about a mapping.

        The ``reviewer`` is the model, the ``comment`` its reason.
        """
        return [verdict for _, verdict in self._state.verdicts.of_each(mapping.claim).values()]

    def judged(self) -> dict[Claim, tuple[Verdict, Decision]]:
        """Give the last verdict of a language model on each pair that has one, and the answer behind it."""
        verdicts = self._state.verdicts
        said = ((c.mapping.claim, verdicts.of_each(c.mapping.claim)) for c in self.pairs() if verdicts.live)
        return {claim: max(of_each.values(), key=lambda one: one[1].at) for claim, of_each in said if of_each}

    def last_pass(self) -> list[Decision]:
        """List the verdicts of the latest pass of a language model."""
        live = self._state.verdicts.live
        return [verdict for verdict in live if verdict.batch == live[-1].batch]

    def machines(self) -> dict[str, tuple[int, int]]:
        """Count, for each machine, its pairs that people have decided too, and those on which it agrees."""
        return self._state.verdicts.agreement(self._state.review_state())

    def weights(self, candidate: Candidate) -> dict[str, float]:
        """Tell what each piece of evidence adds to the log-odds of a pair's score."""
        return weighed(candidate, self._fitted).weights

    def training(self) -> Training | None:
        """Tell how the run's model was fine-tuned, if this workspace has it."""
        home = self._state.context.home
        return (
            Training.of(home.learnt(self.run).specs) if home.learnt_file(self.run.learnt).is_file() else None
        )

    def learnt(self) -> tuple[LearntRule, ...]:
        """List the stop words and word synonyms that the run's method found, with its verdict on each."""
        return LearntRule.all_in(self._fitted)

    def reasons(self, mapping: Mapping) -> list[tuple[bool, str]]:
        """List in sentences what speaks for a pair (True), and what speaks against it."""
        seen = self._state.snapshot()
        found = [
            (finding.kind is FindingKind.PROPOSED, finding.reason)
            for finding in seen.findings.get(mapping.pair, ())
        ]
        return sorted(
            [*found, *reasons_for(mapping, seen.pairs, self.hierarchies)], key=lambda reason: not reason[0]
        )

    def group(self, mapping: Mapping) -> Group | None:
        """Find the open pairs whose labels differ in just the words in which this one's do."""
        found = groups_in(self._state.snapshot().queue).get(wording_of(mapping))
        return found if found and mapping.pair in {member.pair for member in found.mappings} else None

    def exception_to(self, wording: str, verdict: Verdict) -> Mapping | None:
        """Find a decided pair that keeps a verdict on a wording from becoming a rule."""
        return exception_to(wording, verdict, self._state.review_state())

    def rules(self) -> dict[str, bool]:
        """Say, for each wording that reviewers have kept as a rule, whether such pairs are the same."""
        return rules_in(self._state.review_state())

    def progress(self) -> list[Progress]:
        """Count each reviewer's decisions, and their agreement with the others."""
        return progress_of(self._state.review_state())

    def second_opinions(
        self, reviewer: str, *, under: str | None = None, unmapped: bool = False
    ) -> list[Question]:
        """List the pairs that others have decided, and this reviewer has not."""
        return second_opinions(
            self.pairs(under=under, unmapped=unmapped), self._state.review_state(), reviewer
        )

    def opened_by(self, difference: Difference) -> list[tuple[Mapping, str]]:
        """List the open pairs that an update has left waiting, added or removed, each with the reason."""
        changes = {
            (c.subject, c.object): c for c in (*difference.removed, *difference.added) if not c.by_review
        }
        return [
            (m, question.reason if m.is_waiting else changes[m.pair].reason)
            for question in self.queue()
            if (m := question.candidate.mapping).is_waiting or m.pair in changes
        ]

    def held_back(self) -> list[Decision]:
        """List the decisions that do not count in this run, since a restore took it to other versions."""
        return list(map(self._state.present.labelled, self._state.review_state().held_back))

    def conflicts(self) -> list[Conflict]:
        """List conflicts that make the mappings incoherent as they are now, up to about fifty."""
        seen = self._state.snapshot()
        if self._incoherence[0] is not seen:
            self._incoherence = seen, self._conflicts_in(seen.pairs)
        return list(self._incoherence[1])

    def preview(self, decisions: Sequence[Decision], *, reviewer: str | None = None) -> Preview:
        """Tell what some decisions would change, and record nothing."""
        seen, name = self._state.snapshot(), self._signer(reviewer).strip()
        tried = [replace(d, reviewer=d.reviewer or name, id=f"tried {n}") for n, d in enumerate(decisions)]
        tried = self._state.by_pair(tried)
        after = ReviewState([*self._state.history, *tried]).apply(self._state.proposed)
        old, new = ({m.claim for m in mapped(pairs)} for pairs in (seen.pairs, after))
        was, now = (
            {c.mapping.claim for c in pairs if c.mapping.review == Status.DISPUTED}
            for pairs in (seen.pairs, after)
        )
        # Repair may remove a prediction, but not what was accepted, so these conflicts would stay.
        accepted = {d.claim[:2] for d in tried if d.verdict is Verdict.ACCEPT}
        conflicts = (
            [conflict for conflict in self._conflicts_in(after) if not accepted.isdisjoint(conflict.mappings)]
            if accepted
            else []
        )
        return Preview(len(new - old), len(old - new), len(now - was), tuple(conflicts))

    def would_break(self, mapping: Mapping) -> Conflict | None:
        """Find a conflict of subclass and disjointness statements that accepting a mapping would cause."""
        return self._conflicts.conflict(mapping, self.pairs())

    def decide(
        self, decisions: File | Sequence[Decision], *, reviewer: str | None = None, settle: bool = False
    ) -> ReviewResult:
        """Record decisions as one batch, which one ``undo`` takes back.

        Args:
            decisions: ``Decision`` values, or a review sheet, a mapping file or a journal.
            reviewer: Signs the decisions that name nobody. By default it is the reviewer in the settings.
            settle: Overrules what other reviewers have said. Each decision then needs a comment.

        Raises:
            InputError: If a decision is on a class that the ontologies lack.
        """
        name = self._signer(reviewer)
        if isinstance(decisions, str | os.PathLike):
            result = decide_from(self._state, path_of(decisions), name, settle)
        else:
            # A wording with an exception is no rule.
            rules = {(d.rule, d.verdict) for d in decisions if d.rule}
            broken = {rule for rule, verdict in rules if self.exception_to(rule, verdict)}
            given = [
                replace(d, settles=d.settles or settle, rule=d.rule * (d.rule not in broken))
                for d in decisions
            ]
            result = decide(self._state, given, name)
        self._state.context.changed()
        return result

    def undo(self, *, reviewer: str | None = None) -> tuple[Decision, ...]:
        """Take back a reviewer's latest batch with what was learnt from it, and return it."""
        theirs = self.made_by(self._signer(reviewer))
        return self.withdraw([decision for decision in theirs if decision.batch == theirs[-1].batch])

    def withdraw(self, decisions: Sequence[Decision]) -> tuple[Decision, ...]:
        """Take back some recorded decisions, and return those that still counted.

        If the scores had learnt from them, a new run has the scores that the other decisions give.
        """
        state, ids = self._state.following(), {decision.id for decision in decisions}
        undone = tuple(decision for decision in state.review_state().live if decision.id in ids)
        with unlearning(state, undone):
            undo(state, undone)
            state.context.changed()
        return undone

    def settle(self, decisions: Sequence[Decision], *, reviewer: str | None = None) -> ReviewResult:
        """End a dispute with some decisions, which overrule the others and need a comment.

        Raises:
            InputError: If the dispute has ended meanwhile. Nothing is recorded then.
        """
        with self._settling:
            if not self.is_disputed(decisions):
                said = (
                    d for given in decisions for _, d in self.opinions(given.mapping).values() if d.settles
                )
                ended = next(
                    (f"{d.reviewer} has settled this dispute" for d in said), "The dispute has ended"
                )
                raise InputError(
                    f"{ended} meanwhile, so nothing was recorded. To open it again, give your own verdict"
                )
            return self.decide([replace(d, settles=bool(d.object)) for d in decisions], reviewer=reviewer)

    def learn(self) -> LearnResult:
        """Refit the scores to the decisions, and decide the other pairs anew, as a new run."""
        return learn(self._state)

    def evaluate(self, reference: File) -> Evaluation:
        """Score the mappings against a reference file."""
        scorer = Evaluator(MappingSet(()), tuple(side.ontology for side in self._state.sides))
        crosswalk = self._state if self.run.record.is_crosswalk else None
        return scorer.score(MappingSet(self.mappings()), path_of(reference), crosswalk)

    def compare(self, other: "ReviewSession") -> Comparison:
        """Find what two alignments share, whichever way round the other one leads."""
        ours = MappingSet(self.mappings())
        return compare(
            ours.mappings, facing(MappingSet(other.mappings()), ours, other.run.alignment).mappings
        )

    def _conflicts_in(self, pairs: Sequence[Candidate]) -> list[Conflict]:
        """The Horn projection is asked now. What only a reasoner could find is in the run's record."""
        held, recorded = (
            {m.pair for m in mapped(pairs)},
            (self.run.record.coherence or {}).get("unresolved", ()),
        )
        lasting = (
            conflict for conflict in map(Conflict.from_dict, recorded) if held.issuperset(conflict.mappings)
        )
        return list(
            {
                frozenset(conflict.mappings): conflict
                for conflict in (*lasting, *self._conflicts.conflicts(pairs))
            }.values()
        )

    def _signer(self, reviewer: str | None) -> str:
        return Preferences(self._state.context.home).reviewer().name if reviewer is None else reviewer

    @cached_property
    def _counted(self) -> list[frozenset[str]]:
        """The groups of a classification get no links, and so do not count as unmapped."""
        if not self.run.record.is_crosswalk:
            return [frozenset(entity.iri for entity in side.classes) for side in self.hierarchies]
        levels = zip(self._state.levels, (None, self.run.record.settings.level), strict=True)
        return [frozenset(side.at(level).values()) for side, level in levels]

    @cached_property
    def _fitted(self) -> dict[str, Any]:
        return state_of(self.run, self._state.context.home)

    @cached_property
    def _conflicts(self) -> ConflictFinder:
        return ConflictFinder(self._state.sides)

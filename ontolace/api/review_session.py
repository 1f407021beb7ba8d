"""One run of an alignment, kept in memory for a program that reviews it pair by pair."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from ontolace.alignment.evaluation import Evaluator
from ontolace.alignment.explain import state_of, weighed
from ontolace.alignment.learn import learn
from ontolace.alignment.results import LearnResult
from ontolace.core.conflict import Conflict
from ontolace.core.curated import IfMissing
from ontolace.core.decision import Decision, Verdict
from ontolace.core.files import path_of
from ontolace.core.mapping import Candidate, Mapping, Status, mapped
from ontolace.core.mapping_set import MappingSet
from ontolace.core.network import FindingKind
from ontolace.core.review_state import ReviewState
from ontolace.core.rules import LearntRule
from ontolace.core.run import Run
from ontolace.core.trained import Training
from ontolace.curation.results import IntoResult
from ontolace.curation.write_back import updated
from ontolace.evaluate.metrics import Evaluation
from ontolace.exchange.filters import filtered
from ontolace.review.codes import by_code
from ontolace.review.conflicts import ConflictFinder
from ontolace.review.decisions import decide, decide_from, undo
from ontolace.review.feedback.rules import rules_in
from ontolace.review.groups import groups_in, wording_of
from ontolace.review.hierarchy import Hierarchy
from ontolace.review.reasons import reasons_for
from ontolace.review.results import Group, Preview, Progress, Question, ReviewResult
from ontolace.review.state import RunState
from ontolace.review.team import progress_of, second_opinions
from ontolace.storage.context import Context
from ontolace.storage.outputs import File
from ontolace.storage.preferences import Preferences


class ReviewSession:
    """Every answer takes in what any reviewer, in any process, has decided so far. Threads may share it.

    A session stays with its ``run``. After a match, an update or ``learn``, open a new one.
    """

    def __init__(self, context: Context, run: Run) -> None:
        self.run, self._state = run, RunState(context, run)
        self._incoherence: tuple[object, list[Conflict]] = None, []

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
            settle: Overrules what other reviewers have said. That needs a comment.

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
            Decision(
                source, target, verdict, comment=comment, settles=settle and bool(target), any_relation=True
            )
            for target, verdict in [*said, *[("", Verdict.NO_MATCH)] * (not targets)]
        ]
        return self.decide(decisions, reviewer=reviewer)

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
        return updated(self._state, copy, self._state.scope(under, unmapped), preview, missing)

    def recorded(self) -> list[Decision]:
        """List every decision that was not undone, oldest first."""
        return list(self._state.review_state().live)

    def opinions(self, mapping: Mapping) -> dict[str, tuple[Verdict, Decision]]:
        """Give each reviewer's verdict on a mapping, and the decision that it follows from."""
        return self._state.review_state().opinions(mapping.claim)

    def verdicts(self, mapping: Mapping) -> list[Decision]:
        """List what machines have said about a mapping.

        The ``reviewer`` is the model, the ``comment`` its reason.
        """
        return [verdict for _, verdict in self._state.verdicts.of_each(mapping.claim).values()]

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

    def held_back(self) -> list[Decision]:
        """List the decisions that do not count in this run, since a restore took it to other versions."""
        return list(self._state.review_state().held_back)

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
            result = decide(self._state, [replace(d, settles=d.settles or settle) for d in decisions], name)
        self._state.context.changed()
        return result

    def undo(self, *, reviewer: str | None = None) -> tuple[Decision, ...]:
        """Take back a reviewer's latest batch, and return it."""
        undone = tuple(undo(self._state, self._signer(reviewer)))
        self._state.context.changed()
        return undone

    def learn(self) -> LearnResult:
        """Refit the scores to the decisions, and decide the other pairs anew, as a new run."""
        return learn(self._state)

    def evaluate(self, reference: File) -> Evaluation:
        """Score the mappings against a reference file."""
        scorer = Evaluator(MappingSet(()), tuple(side.ontology for side in self._state.sides))
        crosswalk = self._state if self.run.record.is_crosswalk else None
        return scorer.score(MappingSet(self.mappings()), path_of(reference), crosswalk)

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
    def _fitted(self) -> dict[str, Any]:
        return state_of(self.run, self._state.context.home)

    @cached_property
    def _conflicts(self) -> ConflictFinder:
        return ConflictFinder(self._state.sides)

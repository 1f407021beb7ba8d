"""The last step of every run: decisions, selection, repair and publishing."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from ontolace.alignment.coherence import repair_mappings
from ontolace.core.curated import Intake
from ontolace.core.doubt import Doubt
from ontolace.core.mapping import (
    DECIDED,
    PREDICTED,
    Candidate,
    Claim,
    Flag,
    Mapping,
    Origin,
    Outcome,
    Status,
    as_mapped,
    mapped,
)
from ontolace.core.ontology import Version
from ontolace.core.progress import Tracker
from ontolace.core.review_state import ReviewState
from ontolace.core.run import RunRecord, run_of
from ontolace.core.trained import TrainingExample
from ontolace.cypher.patches import Patch
from ontolace.matcher.selection import equivalence_ends, give_way, supported
from ontolace.repair.merge import Merge
from ontolace.repair.results import Repair
from ontolace.repair.weaken import weaker_relations
from ontolace.review.feedback.judged_pairs import with_verdicts, without_verdicts
from ontolace.review.feedback.rules import with_rules
from ontolace.review.feedback.verdicts import Verdicts
from ontolace.review.links import with_relations, without_relations
from ontolace.storage.context import Context
from ontolace.storage.journal import Journal
from ontolace.storage.ontology_inputs import LoadedPair, unpack, version_pair

#: A run keeps so many of the conflicts that repair could not resolve.
_KEPT = 50


@dataclass(frozen=True)
class DraftRun:
    """What match, update, learn, import or restore proposes as an alignment's next run."""

    alignment: str
    sides: LoadedPair
    pairs: Sequence[Candidate]
    record: RunRecord
    #: The name of the file with what the method learnt.
    learnt: str = ""
    known: Sequence[Mapping] = ()
    #: Warnings that take the place of repair's own.
    flags: dict[Claim, Flag] = field(default_factory=dict)
    #: The number of the run that has to be current still.
    replaces: int | None = None
    #: True for pairs that an earlier run selected and repaired, which only the decisions change.
    is_final: bool = False
    #: What a mapping file adds to the alignment, to be stored together with the run.
    intake: Intake = field(default_factory=Intake)
    #: What the model was trained on, if that was for this run.
    examples: Sequence[TrainingExample] = ()


def still_held_back(alignment: str, sides: LoadedPair, context: Context) -> list[str] | None:
    """List the decisions that a restore has held back, while a side that it took back has no new release."""
    store = context.store().alignments
    runs = [run for run in store.runs() if run.alignment == alignment]
    if not (now := next((run for run in runs if run.current and run.record.held_back), None)):
        return None
    versions = context.versions(now)
    same = [side for side in (0, 1) if versions[side].sha256 == sides[side].sha256]
    if len(same) == len(sides):
        return now.record.held_back
    held = [d for d in store.decisions(alignment) if d.id in (now.record.held_back or ())]
    later = {
        run.number
        for run in runs
        if any(context.versions(run)[side].number > versions[side].number for side in same)
    }
    return [d.id for d in held if run_of(d, runs).number in later] or None


class FinishedRun:
    """Settles a draft into ``proposed``, with the ``repair`` that it took. Only ``publish`` stores it."""

    def __init__(self, draft: DraftRun, context: Context, tracker: Tracker) -> None:
        self._draft, self._store, self._tracker = draft, context.store().alignments, tracker
        self._context, self._present, self._record = context, version_pair(draft.sides), draft.record
        if not draft.is_final:
            self._record = replace(
                draft.record, held_back=still_held_back(draft.alignment, draft.sides, context)
            )
        self._journal = Journal(context.home, draft.alignment)
        self.repair, self.proposed = Repair(tuple(mapped(draft.pairs))), list(draft.pairs)
        if not draft.is_final:
            self.repair, settled = self._settled()
            coherence = {"checked_by": self.repair.checked_by, "complete": self.repair.complete}
            unresolved = (
                {"unresolved": list(map(asdict, self.repair.unresolved[:_KEPT]))}
                if self.repair.unresolved
                else {}
            )
            self._record = replace(self._record, coherence=coherence | unresolved)
            self.proposed = [
                replace(c, mapping=replace(c.mapping, warning=flag))
                if (flag := draft.flags.get(c.mapping.claim))
                else c
                for c in settled
            ]

    def publish(self, versions: Sequence[Version | Patch]) -> int:
        """Make the run current, and return its number. A patch becomes a version together with it."""
        draft, stored = self._draft, [version for version in versions if isinstance(version, Version)]
        unpack(stored, self._context.store(), self._context.home, self._tracker)
        with self._tracker.stage("write", "Writing edges to Neo4j"):
            number = self._store.publish(
                draft.alignment,
                versions,
                self.proposed,
                present=self._present,
                record=self._record,
                timings=self._tracker.seconds,
                learnt=draft.learnt,
                intake=draft.intake,
                examples=draft.examples,
                replaces=draft.replaces,
            )
        self._journal.catch_up(self._store)
        self._context.changed(self._tracker)
        return number

    def _settled(self) -> tuple[Repair, list[Candidate]]:
        """Let known and accepted mappings take their places, and repair the others.

        A decided pair is kept as it was proposed, so that undo has something to return to.
        """
        draft = self._draft
        history = [*self._store.decisions(draft.alignment), *draft.intake.decisions]
        review_state = ReviewState(self._record.applied_to(history), self._present)
        proposed = self._with_feedback(self._open_pairs(), review_state)
        reviewed = review_state.apply(proposed)
        decided = {c.mapping.claim for c in reviewed if c.mapping.review in DECIDED}
        vouched = (c for c in reviewed if c.mapping.review in DECIDED or c.mapping.origin == Origin.KNOWN)
        pinned = [candidate for candidate in vouched if candidate.is_mapped]
        # Where the method itself gave a class two partners, accepting one says nothing against the other.
        newcomers = [c.mapping for c in pinned if c.proposed not in ("", Outcome.MAPPED)]
        undecided = (
            c for c in proposed if c.mapping.claim not in decided and c.mapping.status != Status.GIVEN
        )
        rest = give_way(undecided, newcomers)
        repair, weaker = self._repaired(
            mapped(rest), mapped(pinned), {c.mapping.claim for c in proposed}, decided
        )
        # Once an equivalence is back, what repair had left of it says nothing more.
        whole = {m.pair for m in repair.kept if equivalence_ends(m)}
        spare = {m.claim for c in rest if Doubt.REPAIRED in (m := c.mapping).evidence and m.pair in whole}
        kept, fallen = supported([m for m in repair.kept if m.claim not in spare])
        repair = replace(repair, kept=tuple(kept))
        return repair, [
            # Where only reviewers stand against a premise, their undo brings its conclusions back.
            *(
                Candidate(m, Outcome.MAPPED if review_state.undermines(m) else Outcome.UNSUPPORTED)
                for m in fallen
            ),
            *as_mapped(replace(m, review="") for m in repair.kept if m.claim not in decided),
            *repair.removed,
            *(Candidate(relation, Outcome.RELATED) for relation in weaker),
            *(c for c in rest if not c.is_mapped and c.mapping.claim not in spare),
            *(c for c in proposed if c.mapping.claim in decided),
        ]

    def _open_pairs(self) -> list[Candidate]:
        """List the draft's pairs that are not known, without what is settled anew: verdicts and premises."""
        draft, known = self._draft, {mapping.pair for mapping in self._draft.known}
        # Classes that are only there as context compete for partners, but are no part of the result.
        context = {e.iri for side in draft.sides for e in side.ontology.entities if not e.use_in_alignment}
        return [
            Candidate(c.mapping, Outcome.MAPPED) if c.outcome == Outcome.UNSUPPORTED else c
            for c in without_verdicts(draft.pairs, self._record.threshold)
            if c.mapping.pair not in known
            and (context.isdisjoint(c.mapping.pair) or c.mapping.origin not in PREDICTED)
        ]

    def _with_feedback(self, pairs: Sequence[Candidate], review_state: ReviewState) -> list[Candidate]:
        """Apply rules and verdicts, and put the known mappings first."""
        known, present, threshold = self._draft.known, self._present, self._record.threshold
        verdicts = Verdicts(self._context.store().judgements.history(self._draft.alignment), present)
        if self._record.is_crosswalk:
            # Without a threshold, each verdict changes its own pair alone.
            judged = with_verdicts(without_relations(pairs), verdicts, review_state, present, None)
            return with_relations(judged, known, review_state)
        judged = with_verdicts(
            with_rules(pairs, review_state, threshold), verdicts, review_state, present, threshold
        )
        return [*as_mapped(known), *give_way(judged, review_state.unrejected(known))]

    def _repaired(
        self, free: list[Mapping], pinned: list[Mapping], claimed: set[Claim], decided: set[Claim]
    ) -> tuple[Repair, list[Mapping]]:
        """Repair, and propose a weaker relation for what is removed. With --subsumption, that is mapped."""
        sides, settings = self._draft.sides, self._draft.record.settings
        repair = repair_mappings(sides, free, pinned, settings, self._tracker)
        with self._tracker.stage("repair", "Looking for weaker relations"):
            kept = Merge(sides[0].ontology, sides[1].ontology, repair.kept)
            # What only a machine's verdict had mapped leaves nothing behind, so that --undo is exact.
            removed = [
                c.mapping for c in repair.removed if c.conflict and c.mapping.was_mapped_unjudged is not False
            ]
            weaker = [
                relation for relation in weaker_relations(kept, removed) if relation.claim not in claimed
            ]
        least = self._draft.record.threshold or 0
        written = [m for m in weaker if settings.subsumption and m.weight >= least and m.claim not in decided]
        if written:
            again = repair_mappings(sides, written, repair.kept, settings, self._tracker)
            repair = replace(repair, kept=again.kept, complete=repair.complete and again.complete)
        return repair, [relation for relation in weaker if relation not in written]

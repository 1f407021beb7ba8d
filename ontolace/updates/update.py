"""Takes an alignment to new versions with all that its run learnt."""

from collections.abc import Sequence
from dataclasses import replace

from ontolace.alignment.carry_over import (
    change_flags,
    still_there,
    to_review,
    with_replacements,
    with_weakened,
)
from ontolace.alignment.preloading import importing
from ontolace.core import migrations
from ontolace.core.files import scratch_folder
from ontolace.core.mapping import PREDICTED, Candidate, Mapping, Origin, Status, mapped
from ontolace.core.ontology import Version
from ontolace.core.progress import Tracker
from ontolace.core.review_state import ReviewState
from ontolace.core.run import Run
from ontolace.core.trained import TrainedMethod, TrainingExample
from ontolace.cypher.traversal import Traversal
from ontolace.matcher.registry import matcher_named
from ontolace.storage.context import Context
from ontolace.storage.losses import large_loss, refuse_loss
from ontolace.storage.ontology_inputs import IncomingOntology, LoadedOntology, version_pair
from ontolace.updates.causes import Causes
from ontolace.updates.releases import Release, publish_with
from ontolace.updates.results import UpdateResult

#: Training again is advised once this share of all labels is new to the model.
RETRAIN_SHARE = 0.2
_OLD_RUN = (
    "An earlier Ontolace trained this alignment, so it was trained again. That may have moved mappings "
    "which the release does not touch. Decisions stay"
)


class Update:
    def __init__(
        self, context: Context, run: Run, full: bool, dry_run: bool, yes: bool, tracker: Tracker
    ) -> None:
        self._context, self._store, self._run, self._tracker = context, context.store(), run, tracker
        self._full, self._dry_run, self._yes = full, dry_run, yes
        self._warnings: list[str] = []
        #: The name of what the method learnt, which is new if it had to be trained again.
        self._learnt, self._settings = run.learnt, run.record.settings
        #: The pairs that kept the score which the graph had for them.
        self._reused = set[tuple[str, str]]()
        self._examples: Sequence[TrainingExample] = ()

    def to(self, given: Sequence[IncomingOntology | Version]) -> UpdateResult:
        steps = list(zip(self._context.versions(self._run), given, strict=True))
        steps = [
            (v, v if isinstance(g, IncomingOntology) and g.is_stored_as(v, self._store) else g)
            for v, g in steps
        ]
        if not self._full and all(version == new for version, new in steps):
            return self._unchanged()
        # A workspace that lacks the model or the method says so before anything is stored.
        name = self._context.home.whole_learnt(self._run).method if self._run.learnt else None
        with importing(["ontolace.alignment.matchers"] * bool(name), self._tracker):
            releases = [self._release(*step) for step in steps]
            with self._tracker.stage("graph", "Reading the mappings"):
                earlier = self._store.alignments.proposed(self._run.alignment)
        if name:
            matcher_named(name, self._context.methods.get((self._run.alignment, name)))
        if not (self._full or any(release.changes for release in releases)):
            return self._unchanged()
        return self._rematch(releases, earlier)

    def _unchanged(self) -> UpdateResult:
        name, alignments = self._run.alignment, self._store.alignments
        return UpdateResult(
            alignment=name,
            run=self._run.number,
            new_run=False,
            **alignments.counts(name),
            seconds=self._tracker.seconds,
        )

    def _release(self, version: Version, given: IncomingOntology | Version) -> Release:
        release = Release.of(version, given, self._context, self._tracker)
        old, new = release.old, release.new
        loss = (
            large_loss(version, old.ontology, new.ontology, [self._run], self._store)
            if release.changes
            else ""
        )
        if loss and self._dry_run:
            self._warnings.append(f"{new.file_name} would cost {loss}, so the update needs --yes")
        elif not self._yes:
            refuse_loss(new.file_name, loss)
        if release.changes:
            self._warnings += (f"{new.file_name}: {text}" for text in new.ontology.warnings)
        return release

    def _rematch(self, releases: Sequence[Release], earlier: list[Candidate]) -> UpdateResult:
        from ontolace.alignment.finish import DraftRun, FinishedRun, still_held_back
        from ontolace.review.feedback.judged_pairs import without_verdicts

        run, tracker, sides = self._run, self._tracker, (releases[0].new, releases[1].new)
        past, present = version_pair((releases[0].old, releases[1].old)), version_pair(sides)
        with tracker.stage("graph", "Reading the decisions"):
            history = self._store.alignments.decisions(run.alignment)
        record = replace(run.record, held_back=still_held_back(run.alignment, sides, self._context))
        then, now = ReviewState(history, past), ReviewState(record.applied_to(history), present)
        reviewed, carried = then.apply(earlier), still_there(earlier, present)
        known = [c.mapping for c in carried if c.mapping.origin == Origin.KNOWN]

        pairs = carried
        if run.learnt:
            pairs = self._proposed(releases, now.unrejected(known), carried, now)
            pairs = self._with_feedback(pairs, carried, reviewed, now)
        # What a machine has said of a class says nothing of the one that replaces it.
        unjudged = mapped(then.apply(without_verdicts(earlier, record.threshold)))
        pairs = with_replacements(without_verdicts(pairs, record.threshold), earlier, unjudged, present)
        opened = list(to_review(unjudged, (then, now), (past, present)))

        new_labels = (record.new_labels or 0) + _new_labels(releases) if self._learnt == run.learnt else 0
        record = replace(record, settings=self._settings, new_labels=round(new_labels, 4))
        flags = change_flags(earlier, opened)
        draft = DraftRun(
            run.alignment,
            sides,
            pairs,
            record,
            self._learnt,
            known,
            flags,
            run.number,
            examples=self._examples,
        )
        finish = FinishedRun(draft, self._context, tracker)
        after = now.apply(finish.proposed)
        with tracker.stage("report", "Finding the causes"):
            opened += self._conflicts(releases, mapped(reviewed), mapped(after))
            causes = Causes([release.changes for release in releases], present, [*after, *reviewed], now)
            difference = causes.difference(mapped(reviewed), mapped(after), record.is_crosswalk)
            needs_review = causes.to_review(opened, difference)
        retrain = bool(run.learnt) and new_labels >= RETRAIN_SHARE
        advice = f"{new_labels:.0%} of the labels are new since training. Run match again: decisions stay"
        return UpdateResult(
            **vars(difference),
            alignment=run.alignment,
            run=run.number if self._dry_run else publish_with(releases, finish, self._context, tracker),
            new_run=not self._dry_run,
            mappings=len(mapped(after)),
            waiting=sum(candidate.mapping.is_waiting for candidate in after),
            candidates=len(after),
            rescored=sum(c.mapping.origin in PREDICTED and c.mapping.pair not in self._reused for c in after),
            needs_review=needs_review,
            retrain=retrain,
            seconds=tracker.seconds,
            warnings=(*self._warnings, *finish.repair.warnings, *[advice] * retrain),
        )

    def _with_feedback(
        self,
        pairs: list[Candidate],
        carried: list[Candidate],
        reviewed: list[Candidate],
        review_state: ReviewState,
    ) -> list[Candidate]:
        """Correct the new scores as a curated set and `learn` had corrected the old ones."""
        from ontolace.review.feedback.curated_set import with_word_weights
        from ontolace.review.feedback.decisions import relearn

        if (record := self._run.record).is_crosswalk:
            return pairs
        if record.word_weights is not None and record.threshold:
            pairs = with_word_weights(review_state.apply(pairs), record.word_weights, record.threshold)
        pairs = with_weakened(pairs, carried, reviewed)
        if record.learnt_from and record.threshold:
            pairs = relearn(review_state.apply(pairs), record.threshold, review_state.is_answered)
        return pairs

    def _proposed(
        self,
        releases: Sequence[Release],
        known: Sequence[Mapping],
        carried: Sequence[Candidate],
        review_state: ReviewState,
    ) -> list[Candidate]:
        """Have the run's method match the releases. A full update reuses no ``carried`` pair."""
        from ontolace.alignment.matchers import resumed, traversing
        from ontolace.alignment.tasks import with_decisions
        from ontolace.matcher.base import PreviousRun, Task
        from ontolace.matcher.class_arrays import matchable
        from ontolace.review.feedback.decisions import as_scored
        from ontolace.review.feedback.judged_pairs import without_verdicts

        task = Task(releases[0].new.ontology, releases[1].new.ontology, tuple(known))
        if not (matchable(task.source) and matchable(task.target)):
            return []
        if self._run.record.is_crosswalk and self._run.record.learnt_from:
            task = with_decisions(task, review_state)
        if self._full and not self._dry_run:
            graph = Traversal(
                self._store.connection, [r.stored(self._context, self._tracker) for r in releases]
            )
        else:
            graph = Traversal(self._store.connection, [r.comparison or r.version for r in releases])
        if not self._full:
            scored = as_scored(without_verdicts(carried, self._run.record.threshold))
            task = replace(task, earlier=PreviousRun(scored, graph.neighbours, not self._dry_run))
        with scratch_folder() as empty:
            method = resumed(self._run, self._context, self._tracker, task, empty if self._full else None)
            if migrations.needs_training_again(self._context.home.learnt(self._run).state):
                self._warnings.append(_OLD_RUN)
                self._settings = method.settings
                learnt = TrainedMethod.of(method.specs, method.settings, method.state)
                self._learnt = "" if self._dry_run else self._context.home.keep_learnt(learnt)
            pairs = method.match(traversing(graph, method.settings, self._context))
        self._reused, self._examples = method.reused, method.models.examples
        return pairs

    def _conflicts(
        self, releases: Sequence[Release], before: list[Mapping], after: list[Mapping]
    ) -> list[tuple[Mapping, str]]:
        """Find the new conflicts among the mappings that repair may not, or was not asked to, remove."""
        from ontolace.repair.coherent import make_coherent
        from ontolace.repair.merge import Merge

        def conflicts(sides: list[LoadedOntology], mappings: list[Mapping]) -> tuple[Candidate, ...]:
            unrepaired = self._run.record.settings.repair == "none"
            kept = [
                m
                for m in mappings
                if unrepaired or m.status in (Status.ACCEPTED, Status.REOPENED, Status.GIVEN)
            ]
            return (
                make_coherent(Merge(sides[0].ontology, sides[1].ontology, kept), set(), None).removed
                if kept
                else ()
            )

        found = conflicts([release.new for release in releases], after)
        old = {c.mapping.claim for c in conflicts([r.old for r in releases], before)} if found else set()
        return [(c.mapping, c.conflict.reason) for c in found if c.conflict and c.mapping.claim not in old]


def _new_labels(releases: Sequence[Release]) -> float:
    old, new = (
        {label.written for side in sides for entity in side.ontology.entities for label in entity.labels}
        for sides in ([r.old for r in releases], [r.new for r in releases])
    )
    return len(new - old) / len(new)

"""Takes an alignment to new versions with all that its run learnt."""

from collections.abc import Sequence
from dataclasses import replace

from ontolace.cypher.traversal import Traversal
from ontolace.matcher.registry import matcher_named
from ontolace.model.learnt import Learnt, TrainingExample
from ontolace.model.mapping import PREDICTED, Candidate, Mapping, Origin, Status, mapped
from ontolace.model.ontology import Version
from ontolace.model.progress import Tracker
from ontolace.model.results import UpdateResult
from ontolace.model.run import Run
from ontolace.model.standing import Standing
from ontolace.pipelines.releases import Release, publish_with
from ontolace.system.files import scratch_folder
from ontolace.versions.carry_over import (
    change_flags,
    still_there,
    to_review,
    with_replacements,
    with_weakened,
)
from ontolace.versions.causes import Causes
from ontolace.workspace.context import Context
from ontolace.workspace.losses import large_loss, refuse_loss
from ontolace.workspace.ontology_inputs import Incoming, Loaded, present_in
from ontolace.workspace.preloading import importing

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

    def to(self, given: Sequence[Incoming | Version]) -> UpdateResult:
        steps = list(zip(self._context.versions(self._run), given, strict=True))
        steps = [
            (v, v if isinstance(g, Incoming) and g.is_stored_as(v, self._store) else g) for v, g in steps
        ]
        if not self._full and all(version == new for version, new in steps):
            return self._unchanged()
        # A workspace that lacks the model or the method says so before anything is stored.
        name = self._context.home.whole_learnt(self._run).method if self._run.learnt else None
        with importing(["ontolace.pipelines.match"] * bool(name), self._tracker):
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

    def _release(self, version: Version, given: Incoming | Version) -> Release:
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
        return release

    def _rematch(self, releases: Sequence[Release], earlier: list[Candidate]) -> UpdateResult:
        from ontolace.matcher.lessons import with_lessons
        from ontolace.matcher.relearning import relearn
        from ontolace.pipelines.finish import Draft, Finish, still_held_back
        from ontolace.review.machine import without_verdicts

        run, record, tracker = self._run, self._run.record, self._tracker
        sides = releases[0].new, releases[1].new
        past, present = present_in((releases[0].old, releases[1].old)), present_in(sides)
        with tracker.stage("graph", "Reading the decisions"):
            history = self._store.alignments.decisions(run.alignment)
        record = replace(record, held_back=still_held_back(run.alignment, sides, self._context))
        then, now = Standing(history, past), Standing(record.applied_to(history), present)
        reviewed, carried = then.apply(earlier), still_there(earlier, present)
        before, known = mapped(reviewed), [c.mapping for c in carried if c.mapping.origin == Origin.KNOWN]
        pairs = self._proposed(releases, now.unrejected(known), carried) if run.learnt else carried
        if run.learnt and record.lessons is not None and record.threshold:
            pairs = with_lessons(now.apply(pairs), record.lessons, record.threshold)
        if run.learnt:
            pairs = with_weakened(pairs, carried, reviewed)
        if run.learnt and record.learnt_from and record.threshold:
            pairs = relearn(now.apply(pairs), record.threshold, now.is_answered)
        # What a machine has said of a class says nothing of the one that replaces it.
        unjudged = mapped(then.apply(without_verdicts(earlier, record.threshold)))
        pairs = with_replacements(without_verdicts(pairs, record.threshold), earlier, unjudged, present)
        opened = list(to_review(unjudged, (then, now), (past, present)))
        new_labels = (record.new_labels or 0) + _new_labels(releases) if self._learnt == run.learnt else 0
        record = replace(record, settings=self._settings, new_labels=round(new_labels, 4))
        flags = change_flags(earlier, opened)
        draft = Draft(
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
        finish = Finish(draft, self._context, tracker)
        after = now.apply(finish.proposed)
        with tracker.stage("report", "Finding the causes"):
            opened += self._conflicts(releases, before, mapped(after))
            causes = Causes([release.changes for release in releases], present, [*after, *reviewed], now)
            difference = causes.difference(before, mapped(after))
            moves = {(change.subject, change.object): change.previous for change in difference.retargeted}
            needs_review = {
                m.claim: causes.explained(m, Mapping(*was) if (was := moves.get(m.pair)) else None, lead)
                # What a reviewer can act on comes first.
                for m, lead in sorted(opened, key=lambda own: not present.is_live(own[0].pair))
            }
        number = run.number if self._dry_run else publish_with(releases, finish, self._context, tracker)
        retrain = bool(run.learnt) and new_labels >= RETRAIN_SHARE
        advice = f"{new_labels:.0%} of the labels are new since training. Run match again: decisions stay"
        skipped = (
            f"{r.new.file_name}: {text}" for r in releases if r.changes for text in r.new.ontology.warnings
        )
        return UpdateResult(
            **vars(difference),
            alignment=run.alignment,
            run=number,
            new_run=not self._dry_run,
            mappings=sum(candidate.is_mapped for candidate in after),
            waiting=sum(candidate.mapping.is_waiting for candidate in after),
            candidates=len(after),
            rescored=sum(c.mapping.origin in PREDICTED and c.mapping.pair not in self._reused for c in after),
            needs_review=tuple(needs_review.values()),
            retrain=retrain,
            seconds=tracker.seconds,
            warnings=(
                *self._warnings,
                *skipped,
                *finish.repair.warnings,
                *[advice] * retrain,
            ),
        )

    def _proposed(
        self, releases: Sequence[Release], known: Sequence[Mapping], carried: Sequence[Candidate]
    ) -> list[Candidate]:
        """Have the run's method match the releases. A full update reuses no ``carried`` pair."""
        from ontolace.matcher.base import Earlier, Task
        from ontolace.matcher.class_arrays import matchable
        from ontolace.matcher.relearning import as_scored
        from ontolace.pipelines.match import resumed, traversing
        from ontolace.review.machine import without_verdicts

        task = Task(releases[0].new.ontology, releases[1].new.ontology, tuple(known))
        if not (matchable(task.source) and matchable(task.target)):
            return []
        if self._full and not self._dry_run:
            graph = Traversal(
                self._store.connection, [r.stored(self._context, self._tracker) for r in releases]
            )
        else:
            graph = Traversal(self._store.connection, [r.comparison or r.version for r in releases])
        if not self._full:
            scored = as_scored(without_verdicts(carried, self._run.record.threshold))
            task = replace(task, earlier=Earlier(scored, graph.neighbours, not self._dry_run))
        with scratch_folder() as empty:
            method = resumed(self._run, self._context, self._tracker, task, empty if self._full else None)
            if method.is_outdated(self._context.home.learnt(self._run).state):
                self._warnings.append(_OLD_RUN)
                self._settings = method.settings
                learnt = Learnt.of(method.networks, method.settings, method.state)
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

        def conflicts(sides: list[Loaded], mappings: list[Mapping]) -> tuple[Candidate, ...]:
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

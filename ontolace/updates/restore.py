"""Makes an earlier run's mappings and versions current again, as a new run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ontolace.alignment.finish import DraftRun, FinishedRun
from ontolace.core.decision import Decision, Verdict
from ontolace.core.entity_index import VersionPair
from ontolace.core.mapping import Candidate, Origin, as_mapped, mapped
from ontolace.core.review_state import ReviewState
from ontolace.core.run import Run, run_of
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import version_pair
from ontolace.updates.results import RestorePreview


class Restore:
    def __init__(self, old: Run, context: Context, proposed: Sequence[Candidate] = ()) -> None:
        """The graph keeps no candidates of an earlier run. A caller may still have them as ``proposed``."""
        self._old, self._context, store = old, context, context.store().alignments
        self._runs = [run for run in store.runs() if run.alignment == old.alignment]
        self._history, self._recorded = store.decisions(old.alignment), store.mappings(old)
        sides = context.sides(context.versions(old))
        self._present = version_pair(sides)
        pairs = as_mapped(replace(m, review="") for m in self._recorded if m.origin != Origin.REVIEW)
        claims = {mapping.claim for mapping in self._recorded}
        pairs += [candidate for candidate in store.removed(old) if candidate.mapping.claim not in claims]
        # Decisions that the run had learnt from may have been undone since, and others made.
        learnt = sum(d.run < old.number for d in ReviewState(self._history).made_here)
        record = replace(
            old.record,
            learnt_from=min(old.record.learnt_from or 0, learnt) or None,
            restored=old.number,
            held_back=[d.id for d in self._on_other_versions()] or None,
        )
        current = next(run.number for run in self._runs if run.current)
        self._draft = DraftRun(
            old.alignment, sides, proposed or pairs, record, old.learnt, replaces=current, is_final=True
        )

    def preview(self) -> RestorePreview:
        review_state = ReviewState(self._draft.record.applied_to(self._history), self._present)
        after = {mapping.claim: mapping for mapping in mapped(review_state.apply(self._draft.pairs))}
        before = {m.claim: m for m in self._context.store().alignments.current(self._old.alignment)}
        return RestorePreview(
            alignment=self._old.alignment,
            run=self._old.number,
            mappings=len(after),
            added=tuple(mapping for claim, mapping in after.items() if claim not in before),
            removed=tuple(mapping for claim, mapping in before.items() if claim not in after),
            decided_since=len(after.keys() ^ {mapping.claim for mapping in self._recorded}),
            held_back=tuple(review_state.held_back),
        )

    def publish(self) -> None:
        FinishedRun(self._draft, self._context, self._context.tracker()).publish(
            self._context.versions(self._old)
        )

    def _on_other_versions(self) -> Iterator[Decision]:
        """Find the later decisions on a class that was not then what it is in the restored versions."""
        by_run, old = defaultdict(list), self._old
        for decision in self._history:
            seen = run_of(decision, self._runs)
            if (
                not decision.file
                and seen.number > old.number
                and (seen.source, seen.target) != (old.source, old.target)
            ):
                by_run[seen.number].append(decision)
            elif decision.id in (old.record.held_back or ()):
                yield decision
        for run in (run for run in self._runs if run.number in by_run):
            then = version_pair(self._context.sides(self._context.versions(run)))
            changed = _changed(self._present, then)
            held = [decision for decision in by_run[run.number] if decision.ends & changed]
            # A correction is one act, so the rejection of the old mapping goes with it.
            acts = {(d.batch, end) for d in held if d.verdict is Verdict.ACCEPT for end in d.ends}
            yield from (
                d
                for d in by_run[run.number]
                if d.ends & changed or any((d.batch, end) in acts for end in d.ends)
            )


def _changed(restored: VersionPair, later: VersionPair) -> set[str]:
    """Collect the classes of the restored versions that differ later, or that have absorbed another."""
    found: set[str] = set()
    for old, new in zip(restored.sides, later.sides, strict=True):
        for iri in filter(old.is_live, old.entities):
            found.update([iri] if new.entities.get(iri) != old.entities[iri] else (), new.successors(iri))
    return found

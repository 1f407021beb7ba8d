"""Connects a method to the graph, and brings the method of a stored run back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ontolace.alignment.resources import Background
from ontolace.alignment.tasks import with_decisions
from ontolace.core import migrations
from ontolace.core.mapping import Origin
from ontolace.core.progress import Tracker
from ontolace.core.review_state import ReviewState
from ontolace.core.rules import Rule
from ontolace.core.run import Run
from ontolace.core.settings import Settings
from ontolace.cypher.traversal import IriPair, Traversal
from ontolace.matcher.base import Matcher, Task
from ontolace.matcher.extension import Expand
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.registry import matcher_named
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import unpack


def traversing(graph: Traversal, settings: Settings, context: Context) -> Expand:
    """Extend mappings by Cypher traversal."""

    def expand(frontier: Sequence[IriPair], mapped: Sequence[IriPair]) -> Iterable[IriPair]:
        found, store = graph.expand(frontier, mapped, settings.extension_limit), context.store()
        if not any(version.base and version in graph.versions for version in store.ontologies.versions()):
            return found
        # Another command's update has taken the nodes over meanwhile.
        unpack(graph.versions, store, context.home, Tracker())
        return expand(frontier, mapped)

    return expand


def resumed(
    run: Run, context: Context, tracker: Tracker, task: Task | None = None, cache: Path | None = None
) -> Matcher:
    """Rebuild a run's method with all that it learnt, for a new ``task`` or on the run's own versions.

    If an earlier release trained the run, the method is trained again.
    """
    learnt, record, home = context.home.whole_learnt(run), run.record, context.home
    kind = matcher_named(learnt.method, context.methods.get((run.alignment, learnt.method)))
    if task is None:
        with tracker.stage("graph", "Reading labels and neighbourhoods"):
            source, target = context.sides(context.versions(run))
            known = (m for m in context.store().alignments.mappings(run) if m.origin == Origin.KNOWN)
            task = Task(source.ontology, target.ontology, tuple(known))
    with tracker.stage("read", "Recalling what the run learnt"):
        extras = [Background.recall(stored, home) for stored in record.background or ()]
    background = tuple((extra.name, extra.ontology) for extra in extras)
    task = replace(task, background=background, finds_names=kind.FINDS_NAMES)
    if "--rules" in kind.USES:
        task = replace(task, rules=tuple(Rule(*row) for row in record.rules or ()))
    # New outputs join the cached ones, and so are computed as those were.
    hardware = Hardware.like(record.hardware or "", record.settings.device)
    models = ModelStore(home.path, hardware, tracker, cache, context.loaded_models)
    if migrations.needs_training_again(learnt.state):
        task = with_decisions(task, ReviewState(context.store().alignments.decisions(run.alignment)))
        reader = migrations.reader_for_training_again(record.settings.reader, learnt.state)
        settings = record.settings.model_copy(update={"reader": reader})
        return kind(task, kind.train([task], settings, models), settings, models)
    return kind(task, learnt.specs, record.settings, models, learnt.state)

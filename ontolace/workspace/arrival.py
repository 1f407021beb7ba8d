"""The two ontologies of a new run. One that is new is stored while the matcher works on it."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial

from ontolace.model.ontology import Version
from ontolace.model.progress import Tracker
from ontolace.workspace.context import Context
from ontolace.workspace.losses import large_loss, refuse_loss
from ontolace.workspace.names import check_alignment, check_name
from ontolace.workspace.ontology_inputs import Incoming, Loaded, OntologyInput, Sides, receiving, versions_of
from ontolace.workspace.preloading import importing


@dataclass(frozen=True)
class Arrival:
    """``versions`` waits until both are stored. ``sides`` need not."""

    alignment: str
    sides: Callable[[], Sides]
    versions: Callable[[], tuple[Version, Version]]

    @classmethod
    def of(cls, alignment: str, versions: tuple[Version, Version], context: Context) -> "Arrival":
        return cls(alignment, cache(partial(context.sides, versions)), lambda: versions)


@contextmanager
def arriving(
    name: str | None,
    source: OntologyInput,
    target: OntologyInput,
    context: Context,
    tracker: Tracker,
    *modules: str,
    yes: bool,
) -> Iterator[Arrival]:
    """Settle a new run's name, and have its versions stored. Both files are read before either is stored.

    A version that would cost the alignment much needs a ``yes``.
    """
    check_name(name)
    context.database.wake(tracker)
    with ExitStack() as stack:
        inputs = stack.enter_context(receiving((source, target), context.home, tracker))
        stack.callback((pool := ThreadPoolExecutor(1)).shutdown, cancel_futures=True)
        with importing(modules, tracker):
            store = context.database.open(tracker)
            fresh = [own.fresh_name(store) if isinstance(own, Incoming) else None for own in inputs]
            # Of two files with one name or one content, the second's fate depends on the first's.
            sums = {own.recipe[0] if isinstance(own, Incoming) else own for own in inputs}
            fresh = fresh if fresh[0] != fresh[1] and len(sums) > 1 else [None, None]
            settled = [own for own, new in zip(inputs, fresh, strict=True) if not new]
            stored, parts = versions_of(settled, store, context.home, tracker, yes), list[_Part]()
            for own, new in zip(inputs, fresh, strict=True):
                if new and isinstance(own, Incoming):
                    parts.append(_Part(new, own.loaded(), pool.submit(own.store, store, None, Tracker())))
                else:
                    parts.append(_Part(stored[0].ontology, stored.pop(0), None))
            name = name or f"{parts[0].name}-{parts[1].name}"
            check_alignment(name, parts[0].name, parts[1].name, store.alignments.runs())
            if not yes:
                _refuse_losses(name, parts, context)

        @cache
        def versions() -> tuple[Version, Version]:
            with tracker.stage("ingest", "Storing the ontologies"):
                one, other = (part.version() for part in parts)
            check_alignment(name, one.ontology, other.ontology, store.alignments.runs())
            return one, other

        yield Arrival(name, cache(lambda: (parts[0].side(context), parts[1].side(context))), versions)


@dataclass(frozen=True)
class _Part:
    """One ontology: a stored version, or what was just parsed together with the work of ``storing`` it."""

    name: str
    content: Version | Loaded
    storing: Future[tuple[Version, bool]] | None

    def side(self, context: Context) -> Loaded:
        return self.content if isinstance(self.content, Loaded) else context.side(self.content)

    def version(self) -> Version:
        if isinstance(self.content, Version):
            return self.content
        assert self.storing
        return self.storing.result()[0]


def _refuse_losses(alignment: str, parts: list[_Part], context: Context) -> None:
    store = context.store()
    for run in (run for run in store.alignments.runs() if run.current and run.alignment == alignment):
        for old, part in zip(context.versions(run), parts, strict=True):
            if part.content != old:
                before, after = context.side(old).ontology, part.side(context).ontology
                refuse_loss(part.version(), large_loss(old, before, after, [run], store))

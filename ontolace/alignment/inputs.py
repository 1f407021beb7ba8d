"""Stores the two ontologies of a new run, and reads them back from the graph."""

import os
from dataclasses import dataclass
from pathlib import Path

from ontolace.alignment.preloading import importing
from ontolace.core.errors import ExistsError
from ontolace.core.iri import short_name
from ontolace.core.ontology import LabelChoice, Version
from ontolace.core.progress import Tracker
from ontolace.storage.context import Context
from ontolace.storage.losses import large_loss, refuse_loss
from ontolace.storage.names import check_alignment, check_name
from ontolace.storage.ontology_inputs import LoadedPair, OntologyInput, receiving, versions_of


@dataclass(frozen=True)
class RunInputs:
    """``sides`` has the labels and neighbourhoods that the graph holds of the ``versions``."""

    alignment: str
    versions: tuple[Version, Version]
    sides: LoadedPair

    @classmethod
    def of(
        cls, alignment: str, versions: tuple[Version, Version], context: Context, tracker: Tracker
    ) -> "RunInputs":
        with tracker.stage("graph", "Reading labels and neighbourhoods"):
            return cls(alignment, versions, context.sides(versions))


def store_inputs(
    name: str | None,
    source: OntologyInput,
    target: OntologyInput,
    context: Context,
    tracker: Tracker,
    *modules: str,
    yes: bool,
    is_crosswalk: bool = False,
) -> RunInputs:
    """Settle a new run's name, and store its versions. Both files are read before either is stored.

    A version that would cost the alignment much needs a ``yes``. The ``modules`` are imported meanwhile.
    """
    check_name(name)
    context.database.wake(tracker)
    names = _edition_names(source, target) if is_crosswalk else ()
    choices = [LabelChoice(first_file=f"{one}.csv") for one in names]
    with receiving((source, target), context.home, tracker, choices) as given, importing(modules, tracker):
        store = context.database.open(tracker)
        one, other = versions_of(given, store, context.home, tracker, yes, names)
        name = name or f"{one.ontology}{'-to-' if is_crosswalk else '-'}{other.ontology}"
        check_alignment(name, one.ontology, other.ontology, runs := store.alignments.runs(), is_crosswalk)
        if context.must_be_new and any(run.alignment == name for run in runs):
            raise ExistsError(
                f"The alignment {name} exists already. This would become its next run, and its decisions "
                "would apply. To keep the two apart, give this one another name",
                name,
            )
        inputs = RunInputs.of(name, (one, other), context, tracker)
    if not yes:
        _refuse_losses(inputs, context)
    return inputs


def _edition_names(*sides: OntologyInput) -> tuple[str, ...]:
    """Name two files that are called alike after their folders, or they would be versions of one ontology."""
    files = [
        Path(side).resolve() for side in sides if isinstance(side, str | os.PathLike) and Path(side).is_file()
    ]
    if len(set(files)) < 2 or short_name(files[0].name) != short_name(files[1].name):
        return ()
    names = [short_name(f"{short_name(file.name)}-{file.parent.name}.csv") for file in files]
    return tuple(
        names
        if names[0] != names[1]
        else (f"{short_name(files[0].name)}-{end}" for end in ("source", "target"))
    )


def _refuse_losses(inputs: RunInputs, context: Context) -> None:
    store = context.store()
    for run in (run for run in store.alignments.runs() if run.current and run.alignment == inputs.alignment):
        for old, new, side in zip(context.versions(run), inputs.versions, inputs.sides, strict=True):
            if new != old:
                refuse_loss(new, large_loss(old, context.side(old).ontology, side.ontology, [run], store))

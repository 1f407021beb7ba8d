"""Asks before a version takes another's place at a high cost, as a truncated or filtered file would."""

from collections.abc import Iterable

from ontolace.core.entity_index import EntityIndex
from ontolace.core.errors import ConfirmationError
from ontolace.core.mapping import Status
from ontolace.core.ontology import MAY_BE_TRUNCATED, Ontology, Version
from ontolace.core.run import Run
from ontolace.storage.database import Store

#: A loss of more than this share needs a yes, unless it is of fewer classes or mappings than these.
LARGE_SHARE, FEWEST_CLASSES, FEWEST_MAPPINGS = 0.2, 3, 2
_ACCEPTED = (Status.ACCEPTED, Status.REOPENED, Status.GIVEN, Status.IMPORTED)


def large_loss(version: Version, old: Ontology, new: Ontology, runs: Iterable[Run], store: Store) -> str:
    """Say what ``new`` would cost in place of a ``version``, in classes and in those ``runs``' mappings.

    A class with a replacement is not lost. A small cost goes unsaid, unless the file seems cut short.
    """
    now, live = EntityIndex(new), [entity.iri for entity in old.entities if not entity.deprecated]
    lost = {iri for iri in live if not (now.is_live(iri) or now.successors(iri))}
    classes = [entity.iri in lost for entity in old.classes if not entity.deprecated]
    costs = {f"classes of {version}": (classes, FEWEST_CLASSES)}
    for run in runs if lost else ():
        sides = [side for side, used in enumerate((run.source, run.target)) if used == str(version)]
        accepted = (
            (m for m in store.alignments.current(run.alignment) if m.status in _ACCEPTED) if sides else ()
        )
        are_lost = [any(m.pair[side] in lost for side in sides) for m in accepted]
        costs[f"accepted mappings of {run.alignment}"] = are_lost, FEWEST_MAPPINGS
    is_large = any(
        sum(flags) >= few and sum(flags) > LARGE_SHARE * len(flags) for flags, few in costs.values()
    )
    if not (is_large or (lost - now.entities.keys() and MAY_BE_TRUNCATED in new.warnings)):
        return ""
    return " and ".join(
        f"{sum(flags):,} of the {len(flags):,} {what}" for what, (flags, _) in costs.items() if any(flags)
    )


def refuse_loss(name: object, loss: str) -> None:
    """Stop, if the version of this ``name`` would cause a ``loss``."""
    if loss:
        raise ConfirmationError(
            f"{name} would cost {loss}. It may be truncated, or only a part of the ontology. "
            "No alignment was changed. If it is right, give --yes"
        )

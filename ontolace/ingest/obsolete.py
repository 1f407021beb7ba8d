"""Finds the classes that are obsolete by their label or their place, though no property says so."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from ontolace.core.iri import words_of
from ontolace.core.ontology import Entity, EntityKind
from ontolace.core.text import normalise

_MARK = "(?:obsolete|deprecated)"
_BIN = re.compile(rf"{_MARK}(?: (?:class|term|concept|entit)(?:y|ies|e?s)?)?")
_MARKED = re.compile(rf"^{_MARK} ?(?::|\.|- )|[(\[]{_MARK}[)\]]|(?: -|,) {_MARK}$")
# The OBO Foundry's way, which has no punctuation.
_PREFIXED = re.compile(r"(obsolete|OBSOLETE|DEPRECATED)[ _]")


def with_unflagged(
    entities: Sequence[Entity], is_stated: Callable[[str], bool]
) -> tuple[tuple[Entity, ...], list[str]]:
    """Mark such classes as deprecated, and warn of it. One whose status ``is_stated`` keeps that."""
    classes = {entity.iri: entity for entity in entities if entity.kind is EntityKind.CLASS}
    children = defaultdict(list)
    for entity in classes.values():
        for parent in (*entity.parents, *entity.broader):
            children[parent].append(entity.iri)

    def label(iri: str) -> str:
        return normalise(classes[iri].label if iri in classes else words_of(iri))

    def is_marked(entity: Entity) -> bool:
        if "obsolete" not in (written := entity.label.lower()) and "deprecated" not in written:
            return False
        # "Obsolete inventory" among the assets is a live class about old things.
        prefixed = _PREFIXED.match(entity.label) and not entity.label.isupper()
        rest, parents = label(entity.iri).partition(" ")[2], (*entity.parents, *entity.broader)
        return bool(_MARKED.search(label(entity.iri)) or (prefixed and rest not in map(label, parents)))

    found = {iri for iri in children if _BIN.fullmatch(label(iri))}
    pending = list(found)
    for iri in pending:
        pending += (below := set(children.get(iri, ())) - found)
        found |= below
    found |= {entity.iri for entity in classes.values() if is_marked(entity)}
    new = [
        iri for iri, entity in classes.items() if iri in found and not (entity.deprecated or is_stated(iri))
    ]
    if not new:
        return tuple(entities), []
    found = set(new)
    example = classes[new[-1]].label
    warning = f"{len(new):,} class(es) are taken as obsolete by their label or parent, such as {example!r}"
    return tuple(replace(e, deprecated=True) if e.iri in found else e for e in entities), [warning]

"""Entities as compressed JSON, for a superseded version's difference and for the copies of large versions."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

from ontolace.core.ontology import Entity, EntityKind, Label, LabelKind

_KINDS = {kind.value: kind for kind in LabelKind}
_NESTED = ("related", "implied_by")
_LISTS = [
    name
    for name in Entity.__slots__
    if name not in ("iri", "labels", "kind", "definition", "deprecated", "use_in_alignment")
]


def packed(entities: Iterable[Entity], absent: Iterable[str] = ()) -> bytes:
    """Pack some entities, and the IRIs of those that are ``absent``. This is part of the storage format."""
    rows = list(map(row_of, entities))
    return zlib.compress(json.dumps([rows, list(absent)], separators=(",", ":")).encode(), 1)


def row_of(entity: Entity) -> tuple[object, ...]:
    return (
        (entity.iri, entity.kind, entity.definition, entity.deprecated, entity.use_in_alignment),
        [(label.written, label.kind, label.language) for label in entity.labels],
        {name: value for name in _LISTS if (value := getattr(entity, name))},
    )


def unpacked(content: bytes) -> tuple[list[Entity], list[str]]:
    rows, absent = json.loads(zlib.decompress(content))
    return [_entity(*row) for row in rows], absent


def _entity(plain: list[Any], labels: list[list[str]], lists: dict[str, Any]) -> Entity:
    iri, kind, *more = plain
    read_labels = tuple([Label(text, _KINDS[role], language) for text, role, language in labels])
    links: dict[str, Any] = {
        name: values if name == "code" else tuple(map(tuple, values) if name in _NESTED else values)
        for name, values in lists.items()
    }
    return Entity(iri, read_labels, EntityKind(kind), *more, **links)

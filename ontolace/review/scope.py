"""Narrows pairs down to one branch, or to the classes that are not mapped yet."""

from collections.abc import Sequence
from dataclasses import dataclass

from ontolace.core.errors import InputError
from ontolace.core.mapping import Candidate, Mapping, Origin, mapped
from ontolace.review.hierarchy import Hierarchy

_NAMED = 5
#: Before a class that both ontologies have, this asks for the target's.
IN_TARGET = "target: "


@dataclass(frozen=True)
class Scope:
    """A pair is within it if its class on the ``side`` is in the ``branch``, and is not ``closed``."""

    side: int = 0
    branch: frozenset[str] | None = None
    closed: frozenset[str] = frozenset()

    def __contains__(self, mapping: Mapping) -> bool:
        iri = mapping.pair[self.side] or mapping.subject
        return (self.branch is None or iri in self.branch) and iri not in self.closed

    def unmapped(self, pairs: Sequence[Candidate], has_set: bool = False) -> "Scope":
        """Leave out the classes that a curated set maps or, if there is no set, that the alignment maps."""
        mappings = mapped(pairs)
        if has_set or any(is_curated(candidate.mapping) for candidate in pairs):
            mappings = list(filter(is_curated, mappings))
        return Scope(self.side, self.branch, frozenset(mapping.pair[self.side] for mapping in mappings))


def is_curated(mapping: Mapping) -> bool:
    """Say whether a mapping came from a file."""
    return mapping.origin in (Origin.KNOWN, Origin.IMPORTED)


def scope_under(term: str, hierarchies: Sequence[Hierarchy]) -> Scope:
    """Find the branch of a class, given its IRI, CURIE or label, in the source or else in the target."""
    # An id names its class on either side before any label is tried, which is slow.
    sides, term = list(enumerate(hierarchies))[term.startswith(IN_TARGET) :], term.removeprefix(IN_TARGET)
    for side, hierarchy in sorted(sides, key=lambda item: not item[1].identified(term)):
        if len(found := hierarchy.named(term)) > 1:
            ids = ", ".join(hierarchy.curie(entity.iri) for entity in found[:_NAMED])
            raise InputError(f"{len(found)} classes are called {term!r}; give one of their ids: {ids}")
        if found:
            return Scope(side, hierarchy.below(found[0].iri))
    near = [entity.label for hierarchy in hierarchies for entity in hierarchy.search(term, 2)]
    hint = f" (did you mean {' or '.join(map(repr, near))}?)" * bool(near)
    raise InputError(f"Neither ontology has a class with the IRI, CURIE or label {term!r}{hint}")

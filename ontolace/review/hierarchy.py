"""An ontology for browsing: search, children, and the sizes of its branches."""

from collections import defaultdict
from functools import cached_property, lru_cache

from ontolace.core.ids import Ids, as_curie
from ontolace.core.iri import is_part_of, is_vocabulary, words_of
from ontolace.core.ontology import Entity, EntityKind, Ontology
from ontolace.core.prefixes import Prefixes
from ontolace.core.text import normalise


class Hierarchy:
    def __init__(self, ontology: Ontology) -> None:
        self.entities = {entity.iri: entity for entity in ontology.entities}
        self.classes = [e for e in ontology.classes if not e.deprecated and not is_vocabulary(e.iri)]
        self._ontology, self._prefixes = ontology, Prefixes(ontology.prefixes.items())
        self._children: dict[str, list[Entity]] = defaultdict(list)
        #: Collects the IRIs of a class, of its kinds and its parts, and of theirs in turn.
        self.below = lru_cache(maxsize=20_000)(self._below)
        for entity in sorted(self.classes, key=lambda e: e.label.lower()):
            for iri in [parent.iri for parent in self.parents(entity.iri)] or [""]:
                self._children[iri].append(entity)
        # Top classes that are equivalent are each other's parents, and those below an obsolete one have no
        # live one.
        reached = self.branch("")
        for entity in (e for e in self.classes if e.iri not in reached):
            above = {parent.iri for parent in self.parents(entity.iri) if not parent.deprecated}
            if above <= self.branch(entity.iri):
                self._children[""].append(entity)

    def curie(self, iri: str) -> str:
        return self._prefixes.curie(iri)

    def parents(self, iri: str) -> list[Entity]:
        links = self.entities[iri].parents + self.entities[iri].broader
        return [self.entities[p] for p in links if p in self.entities and not is_vocabulary(p)]

    def fillers(self, iri: str) -> list[Entity]:
        """List the classes that a class's restrictions point to, such as the wholes that it is part of."""
        return [self.entities[filler] for _, filler in self.entities[iri].related if filler in self.entities]

    def children(self, iri: str = "") -> list[Entity]:
        """List a class's children or, without an IRI, the roots."""
        return self._children.get(iri, [])

    def branch(self, iri: str) -> set[str]:
        """Collect the IRIs of a class and of all below it."""
        found, pending = {iri}, [iri]
        for member in pending:
            fresh = {child.iri for child in self.children(member)} - found
            found |= fresh
            pending += fresh
        return found

    def next_below(self, iri: str) -> list[str]:
        """List the IRIs of a class's children and of its direct parts."""
        return [*(child.iri for child in self.children(iri)), *self._parts.get(iri, ())]

    def _below(self, iri: str) -> frozenset[str]:
        found, level = set[str](), {iri}
        while level:
            found |= level
            level = {child for member in level for child in self.next_below(member)} - found
        return frozenset(found)

    @cached_property
    def tops(self) -> list[str]:
        """The IRIs of the roots that are no part of another class."""
        parts, roots = {part for of_whole in self._parts.values() for part in of_whole}, self.children()
        return [root.iri for root in roots if root.iri not in parts] or [root.iri for root in roots]

    def identified(self, text: str) -> list[Entity]:
        """Find the entities that an id names, however it is spelt. One that was merged names its heir."""
        entities, (beside, label) = self._ontology.entities, self._ids.find_labelled(text)
        found = self._ids.find(text) or [
            at for at in beside if normalise(entities[at].label) == normalise(label)
        ]
        old = as_curie(text.strip()).lower()
        merged = (e for e in entities if ":" in old and e.alt_ids and old in map(str.lower, e.alt_ids))
        return [entities[place] for place in found] or list(merged)

    @cached_property
    def _ids(self) -> Ids:
        return Ids(
            ((e.iri, self.curie(e.iri), e.code) for e in self._ontology.entities), self._ontology.prefixes
        )

    def named(self, term: str) -> list[Entity]:
        """Find the class with this IRI or CURIE, or else those with this label, or else with this synonym."""
        if by_id := self.identified(term):
            return by_id
        text = normalise(term)
        found = [
            e
            for e in self.classes
            if any(normalise(label.written) == text for label in e.labels if label.kind.is_name)
        ]
        return [entity for entity in found if normalise(entity.label) == text] or found

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        links = [(entity.iri, *link) for entity in self.classes for link in entity.related]
        names = {
            iri: (words_of(iri), self.entities[iri].label if iri in self.entities else "")
            for _, iri, _ in links
        }
        partitive, parts = (
            {iri for iri, spellings in names.items() if any(map(is_part_of, spellings))},
            defaultdict(list),
        )
        for part, relation, whole in links:
            if relation in partitive:
                parts[whole].append(part)
        return parts

    def search(self, text: str, limit: int = 30, kind: EntityKind | None = EntityKind.CLASS) -> list[Entity]:
        """Find the entities of one kind that have every word in their labels or their own part of the id.

        An id that is spelt out comes first, and then the shortest label.
        A text with a colon may also be the start of an IRI or a CURIE. Without a ``kind`` any is found,
        and by its id also an obsolete one.
        """
        words, start = normalise(text).split(), text.strip().lower() if ":" in text else None
        found = (
            entity
            for entity, searched, ids in self._texts
            if kind in (None, entity.kind)
            and (all(word in searched for word in words) or (start and any(i.startswith(start) for i in ids)))
        )
        named = [e for e in self.identified(text) if kind is None or (e.kind is kind and not e.deprecated)]
        return (
            list(dict.fromkeys([*named, *sorted(found, key=lambda e: (len(e.label), e.iri))]))[:limit]
            if words
            else []
        )

    @cached_property
    def _texts(self) -> list[tuple[Entity, str, tuple[str, ...]]]:
        found = []
        for entity in (e for e in self.entities.values() if not e.deprecated and not is_vocabulary(e.iri)):
            local = (curie := self.curie(entity.iri)).partition(":")[2]
            texts = map(normalise, (local, entity.code, *(label.written for label in entity.labels)))
            ids = entity.iri, curie, local.replace("_", ":", 1)
            found.append((entity, " ".join(texts), tuple(map(str.lower, ids))))
        return found

"""Tells what an ontology says around a class, and so which words go without saying in its label."""

from collections import Counter, defaultdict
from functools import cache, cached_property

from ontolace.matcher.class_arrays import Side
from ontolace.matcher.lace.words import Words, are_alike
from ontolace.model.ontology import Ontology

#: A word that stands in this many labels of a small ontology is what that ontology is about.
SUBJECT_LABELS = 3


class Surroundings:
    def __init__(self, ontology: Ontology, side: Side, bags: list[Words]) -> None:
        self._ontology, self._side, self._bags = ontology, side, bags
        self.above = cache(self._above)

    def implies(self, place: int, word: str, head: str) -> bool:
        """Say whether a class's nearest ancestors have a word. Any form of it will do, except for a head."""
        above = self.above(place)
        return word in above or (word != head and any(are_alike(word, other) for other in above))

    def is_linked(self, place: int, word: str) -> bool:
        """Say whether a property leads from a class or its parent to the class that a word names, or back."""
        named = self._named.get((word,), ())
        return any(not self._links[own].isdisjoint(named) for own in (place, *self._parents(place)))

    def has_class(self, word: str) -> bool:
        return (word,) in self._named

    def is_subject(self, word: str) -> bool:
        return self._counts[word] >= SUBJECT_LABELS

    def has_kinds_of(self, bag: Words, but: int) -> bool:
        """Say whether any class ``but`` one is named by these words and one more."""
        holders = min((self._holders.get((word, len(bag) + 1), ()) for word in bag), key=len)
        return any(place != but and _is_within(bag, self._preferred[place]) for place in holders)

    def _parents(self, place: int) -> list[int]:
        starts, links = self._side.above.indptr, self._side.above.indices
        return links[starts[place] : starts[place + 1]].tolist()  # type: ignore[no-any-return]

    def _above(self, place: int) -> frozenset[str]:
        """Collect the words of a class's parents and grandparents."""
        parents = self._parents(place)
        ancestors = {*parents, *(grandparent for parent in parents for grandparent in self._parents(parent))}
        return frozenset(word for own in ancestors for word in self._preferred[own])

    @cached_property
    def _preferred(self) -> list[Words]:
        return [self._bags[text] for text in self._side.text[self._side.first].tolist()]

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(word for bag in self._preferred for word in bag)

    @cached_property
    def _named(self) -> dict[Words, list[int]]:
        found = defaultdict(list)
        for place, bag in enumerate(self._preferred):
            found[bag].append(place)
        return found

    @cached_property
    def _holders(self) -> dict[tuple[str, int], list[int]]:
        """List the classes by each word of their names, and the number of those words."""
        found = defaultdict(list)
        for place, bag in enumerate(self._preferred):
            for word in bag:
                found[word, len(bag)].append(place)
        return found

    @cached_property
    def _links(self) -> dict[int, set[int]]:
        found, position = defaultdict(set), self._side.position
        for entity in self._ontology.entities:
            ends = (*entity.domains, *entity.domain_includes), (*entity.ranges, *entity.range_includes)
            links = [(a, b) for a in ends[0] for b in ends[1]] + [(entity.iri, b) for _, b in entity.related]
            for a, b in links:
                if a in position and b in position:
                    found[position[a]].add(position[b])
                    found[position[b]].add(position[a])
        return found


def _is_within(bag: Words, longer: Words) -> bool:
    """Say whether a bag has no word that another lacks. Both are sorted."""
    rest = iter(longer)
    return all(word in rest for word in bag)

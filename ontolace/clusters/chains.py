"""Finds the chains of links between the entities of a cluster."""

from collections import defaultdict

from ontolace.core.network import Link

#: The IRIs that a chain passes, and the product of its links' scores.
Chain = tuple[tuple[str, ...], float]


class Chains:
    """Holds undirected links. Of two between one pair, the better score counts."""

    def __init__(self) -> None:
        self.neighbours: dict[str, dict[str, float]] = defaultdict(dict)

    def add(self, link: Link, score: float) -> None:
        if score > self.neighbours[link.subject].get(link.object, -1):
            self.neighbours[link.subject][link.object] = self.neighbours[link.object][link.subject] = score

    def starting(self, start: str, until: str | None = None) -> dict[str, Chain]:
        """Find the shortest chain to each entity that can be reached, and of equally short ones the best."""
        found: dict[str, Chain] = {start: ((start,), 1.0)}
        level = [start]
        while level and until not in found:
            further: dict[str, Chain] = {}
            for iri in sorted(level):
                path, score = found[iri]
                for other, weight in self.neighbours[iri].items():
                    if other not in found and (other not in further or score * weight > further[other][1]):
                        further[other] = (*path, other), score * weight
            found, level = found | further, list(further)
        return found

    def between(self, start: str, end: str) -> tuple[str, ...]:
        return self.starting(start, end)[end][0]

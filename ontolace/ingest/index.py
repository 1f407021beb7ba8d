"""Triples indexed by predicate and subject."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator

from ontolace.core.errors import ContentError
from ontolace.ingest import triples as t

# At four bytes a character this stays under Neo4j's 8 kB limit on index keys.
MAX_IRI = 2000


class TripleIndex:
    """Holds only the wanted predicates, so that axiom annotations and the like cost no memory."""

    def __init__(self, triples: Iterable[t.Triple], wanted: Container[str]) -> None:
        self._values: dict[str, dict[str, list[t.Term]]] = defaultdict(dict)
        self._instances: dict[t.Term, set[str]] = defaultdict(set)
        #: By property: the texts that were passed over.
        self.unread = Counter[str]()
        for subject, predicate, value in triples:
            if len(subject) > MAX_IRI or (
                len(value) > MAX_IRI and (predicate in wanted or predicate == t.TYPE)
            ):
                iri = max(subject, str(value), key=len)
                raise ContentError(f"an IRI is longer than {MAX_IRI:,} characters: {iri[:60]}…")
            if predicate == t.TYPE:
                self._instances[value].add(subject)
            elif predicate in wanted:
                self._values[predicate].setdefault(subject, []).append(value)
            elif isinstance(value, t.Literal) and subject[0] != "_":
                self.unread[predicate] += 1

    def instances(self, *types: str) -> set[str]:
        return set().union(*(self._instances[kind] for kind in types))

    def values(self, subject: str, predicate: str) -> list[t.Term]:
        return self._values[predicate].get(subject, [])

    def nodes(self, subject: str, predicate: str) -> list[str]:
        return [value for value in self.values(subject, predicate) if isinstance(value, str)]

    def subjects(self, predicate: str) -> Iterable[str]:
        return self._values[predicate].keys()

    def links(self, predicate: str) -> Iterator[tuple[str, str]]:
        """Every (subject, node) of a predicate."""
        for subject, values in self._values[predicate].items():
            yield from ((subject, value) for value in values if isinstance(value, str))

    def members(self, subject: str, predicate: str) -> list[str]:
        """The members of the RDF list that a predicate points to."""
        members, seen = [], set()
        cells = self.nodes(subject, predicate)
        while cells and cells[0] not in seen:
            seen.add(cells[0])
            members += self.nodes(cells[0], t.FIRST)
            cells = self.nodes(cells[0], t.REST)
        return members

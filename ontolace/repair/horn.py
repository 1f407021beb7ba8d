"""Minimal conflict sets from the Horn projection, each with its chain of statements."""

from collections.abc import Container, Iterable, Iterator, Sequence, Set
from functools import partial

from ontolace.core.conflict import Conflict, Step
from ontolace.repair.diagnosis import FoundConflict
from ontolace.repair.merge import Merge
from ontolace.repair.projection import Justification, Projection
from ontolace.repair.propagation import Derivation, derive, unsatisfiable


class Horn:
    """Classes that are *broken* are taken as unsatisfiable, and no mapping is blamed for them."""

    def __init__(self, merge: Merge, weights: Sequence[float]) -> None:
        self._merge, self._weights, self._projection = merge, weights, Projection(merge)
        self._fixed: Set[int] = set()
        self._broken: set[int] = set()

    def accept(self, fixed: Set[int], broken: Iterable[str] = ()) -> set[str]:
        """Take the ``fixed`` mappings as axioms. Returns all classes that are now broken."""
        projection, self._fixed = self._projection, fixed
        self._broken.update(projection.node[iri] for iri in broken if iri in projection.node)
        off = set(range(len(self._weights))) - fixed
        while True:
            self._broken.update(unsatisfiable(projection, off, self._broken))
            pending, before = list(self._broken), len(self._broken)
            for node in pending:
                below = (child for child, why in projection.below[node] if why not in off)
                fresh = {*projection.needed_by.get(node, ()), *below} - self._broken
                self._broken |= fresh
                pending += fresh
            if len(self._broken) == before:
                keys = (projection.keys[node] for node in self._broken)
                return {key for key in keys if isinstance(key, str) and key in self._merge.entities}

    def conflicts(self, removed: Set[int]) -> Iterator[FoundConflict]:
        """Conflicts until none is left, setting aside the weakest mapping of each."""
        off = set(removed)
        while suspects := [
            n for n in unsatisfiable(self._projection, off, self._broken) if self._owner(n) >= 0
        ]:
            # Once a cause is set aside, most suspects are fine. Looking at all at once is then cheaper.
            patience = len(self._projection.keys)
            for node in suspects:
                while True:
                    derivation, visited = derive(self._projection, node, lambda m: m not in off, self._broken)
                    if derivation is None:
                        break
                    derivation = self._minimal(derivation)
                    members = frozenset(derivation.mappings - self._fixed)
                    off.add(min(members, key=lambda number: (self._weights[number], number)))
                    yield FoundConflict(members, partial(self._explain, derivation, self._owner(node)))
                if (patience := patience - visited) < 0:
                    break

    def _owner(self, node: int) -> int:
        """The class that fails with a node: itself, or one that needs this value. -1 if that is no news."""
        is_class = isinstance(self._projection.keys[node], str)
        owners = [node] if is_class else self._projection.needed_by[node]
        return next((owner for owner in owners if owner not in self._broken), -1)

    def _minimal(self, derivation: Derivation) -> Derivation:
        for number in sorted(derivation.mappings - self._fixed):
            if number in derivation.mappings:
                usable = partial(self._is_among, derivation.mappings - {number})
                shorter, _ = derive(self._projection, derivation.start, usable, self._broken)
                derivation = shorter or derivation
        return derivation

    def _is_among(self, mappings: Container[int], number: int) -> bool:
        return number in mappings or number in self._fixed

    def _explain(self, derivation: Derivation, owner: int) -> Conflict:
        steps = [self._step(*step) for step in derivation.steps]
        if owner != derivation.start:
            steps.insert(0, self._sentence("restriction", "Every {} needs {}", owner, derivation.start))
        clash = derivation.clash
        if len(set(clash)) == 2:
            steps.append(self._sentence("disjoint", "{} is disjoint with {}", *clash))
            cause = f"both {self._name(clash[0])} and {self._name(clash[1])}, which are disjoint"
        else:
            steps.append(self._sentence("unsatisfiable", "{} is unsatisfiable already", clash[0]))
            cause = f"{self._name(clash[0])}, which is unsatisfiable already"
        subject = "it" if owner == derivation.start else self._name(derivation.start)
        return Conflict(
            unsatisfiable=str(self._projection.keys[owner]),
            reason=f"{self._name(owner)} would be unsatisfiable: {subject} would be under {cause}",
            mappings=tuple(self._merge.mappings[number].pair for number in sorted(derivation.mappings)),
            steps=tuple(steps),
            found_by="horn",
        )

    def _step(self, premises: tuple[int, ...], node: int, why: int) -> Step:
        if why >= 0:
            return self._merge.mapping_step(why, str(self._projection.keys[premises[0]]))
        if why == Justification.DOMAIN:
            relation = self._projection.through[premises[0], node]
            return self._sentence(
                "domain", "{} has the property {}, whose domain is {}", *premises, relation, node
            )
        templates: dict[int, tuple[str, str]] = {
            Justification.SUBCLASS: ("subclass", "{} is a subclass of {}"),
            Justification.INTERSECTION: (
                "intersection",
                " and ".join(["{}"] * len(premises)) + " together imply {}",
            ),
            Justification.FILLER: ("restriction", "{} is under {}, by the restriction"),
            Justification.RANGE: ("range", "{} is under {}, by the property's range"),
        }
        return self._sentence(*templates[why], *premises, node)

    def _sentence(self, kind: str, template: str, *terms: int | str) -> Step:
        keys = [term if isinstance(term, str) else self._projection.keys[term] for term in terms]
        iris = tuple(key if isinstance(key, str) else key[0] for key in keys)
        return Step(kind, template.format(*map(self._name, terms)), iris)

    def _name(self, term: int | str) -> str:
        key = term if isinstance(term, str) else self._projection.keys[term]
        return self._merge.name(key) if isinstance(key, str) else f"a value of {self._merge.name(key[0])}"

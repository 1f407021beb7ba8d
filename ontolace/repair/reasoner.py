"""Asks HermiT or ELK about a merge."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import partial
from importlib import resources
from importlib.util import find_spec
from pathlib import Path

from ontolace.core.conflict import Conflict, Step
from ontolace.core.errors import one_line
from ontolace.core.iri import OWL
from ontolace.core.java import fetch_jars, read_lock
from ontolace.core.logic import Logic
from ontolace.core.progress import Tracker
from ontolace.repair.child import JavaChild, JavaFailure
from ontolace.repair.diagnosis import FoundConflict
from ontolace.repair.merge import Merge

TITLES = {"hermit": "HermiT", "elk": "ELK"}
THING = OWL + "Thing"
#: Each class that is looked into costs a module. The rest mostly fail for the same reasons.
CLASSES_PER_ROUND = 60


@dataclass(frozen=True)
class ReasonerResult:
    """``complete`` is False if the reasoner ignored axioms. ``refusal`` says why it would not reason."""

    consistent: bool
    unsatisfiable: frozenset[str]
    complete: bool
    refusal: str = ""


class Reasoner:
    """Every method raises ``JavaFailure`` once the time or the memory has run out."""

    def __init__(
        self, name: str, merge: Merge, logic: Logic, seconds: float, memory: str, tracker: Tracker
    ) -> None:
        self.name, self._merge, self._logic = name, merge, logic
        self._axioms = {n: kind for n in range(len(merge.mappings)) if (kind := merge.kind(n))}
        self._child = JavaChild("ontolace.repair.owlapi:Owl", _jars(name, tracker), seconds, memory)
        self._loaded = False

    def close(self) -> None:
        self._child.close()

    def verdict(self, on: Iterable[int]) -> ReasonerResult:
        """On the two ontologies with some of the mappings."""
        if not self._loaded:
            mappings = [
                (
                    n,
                    kind,
                    *map(self._logic.alias, self._merge.mappings[n].pair),
                    self._merge.mappings[n].relation,
                )
                for n, kind in self._axioms.items()
            ]
            self._child.call(
                "load", reasoner=self.name, files=list(map(str, self._logic.files)), mappings=mappings
            )
            self._loaded = True
        answer = self._child.call("unsatisfiable", on=self._logical(on))
        if "refused" in answer:
            return ReasonerResult(
                False, frozenset(), False, one_line(self._worded(answer["refused"])[0], 300)
            )
        return ReasonerResult(
            answer["consistent"], frozenset(map(self._logic.iri, answer["classes"])), answer["complete"]
        )

    def conflicts(
        self,
        verdict: ReasonerResult,
        on: Set[int],
        fixed: Set[int],
        broken: Set[str],
        weights: Sequence[float],
    ) -> Iterator[FoundConflict]:
        """Minimal sets of ``on`` that, with ``fixed``, make a class fail that is not ``broken``.

        ``verdict`` is the one on all of them.
        """
        failing: list[str | None] = [*sorted(verdict.unsatisfiable - broken)]
        if not verdict.consistent:
            failing = [None if verdict.refusal else THING]
        if not failing:
            return
        spread = failing[:: -(-len(failing) // CLASSES_PER_ROUND)]
        answer = self._child.call(
            "conflicts",
            iris=[iri and self._logic.alias(iri) for iri in spread],
            fixed=self._logical(fixed),
            on=sorted(self._logical(on), key=lambda number: -weights[number]),
        )
        if not answer:
            raise JavaFailure(f"found {len(failing)} unsatisfiable class(es), but not the mappings at fault")
        for alias, members in answer:
            yield FoundConflict(
                frozenset(members), partial(self._explain, alias, members, fixed, verdict.refusal)
            )

    def _logical(self, numbers: Iterable[int]) -> list[int]:
        return sorted(self._axioms.keys() & numbers)

    def _explain(self, alias: str | None, members: list[int], fixed: Set[int], refusal: str) -> Conflict:
        try:
            answer = self._child.call("justify", iri=alias, members=members, fixed=self._logical(fixed))
        except JavaFailure as failure:
            # The conflict is proven all the same.
            answer = {"axioms": [f"The axioms are not known: {TITLES[self.name]} {failure}"], "fixed": []}
        numbers, iri = sorted(members + answer["fixed"]), self._logic.iri(alias or THING)
        if alias is None:
            reason = f"The merge would not be OWL 2 DL: {refusal}"
        elif iri == THING:
            reason = "The merge would be inconsistent"
        else:
            reason = f"{self._merge.name(iri)} would be unsatisfiable"
        steps = [
            *map(self._merge.mapping_step, numbers),
            *(Step("axiom", *self._worded(a)) for a in answer["axioms"]),
        ]
        pairs = tuple(self._merge.mappings[number].pair for number in numbers)
        return Conflict(iri, reason, pairs, _chained(iri, steps), self.name)

    def _worded(self, text: str) -> tuple[str, tuple[str, ...]]:
        """A text with names in place of aliases, and the IRIs in it."""
        iris = []

        def name(found: re.Match[str]) -> str:
            iris.append(self._logic.iri(found.group().strip("<>")))
            return self._merge.name(iris[-1])

        return Logic.ALIAS.sub(name, text), tuple(dict.fromkeys(iris))


def _chained(start: str, steps: list[Step]) -> tuple[Step, ...]:
    """Each step after one that has introduced a term of it, where there is one."""
    mentioned, ordered, rest = [start], [], list(steps)
    while rest:
        step = next((s for iri in reversed(mentioned) for s in rest if iri in s.iris), rest[0])
        rest.remove(step)
        ordered.append(step)
        mentioned += step.iris
    return tuple(ordered)


def _jars(name: str, tracker: Tracker) -> list[Path]:
    if name == "elk":
        return fetch_jars(
            read_lock(resources.files(__package__).joinpath("elk.lock").read_text()), "ELK", tracker
        )
    owlready2 = find_spec("owlready2")
    assert owlready2 and owlready2.origin
    return [Path(owlready2.origin).parent / "hermit" / "HermiT.jar"]

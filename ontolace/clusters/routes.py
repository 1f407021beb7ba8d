"""Finds the routes from entities to one ontology, over a bounded number of alignments.

Each hop is one traversal in the graph, for all entities at once, and only along the alignments from which
the goal can still be reached.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ontolace.clusters.current_runs import CurrentRun, Denials, Place, versions_in
from ontolace.core.mapping import FITS, Relation, Status
from ontolace.core.network import REMOVED, FindingKind
from ontolace.storage.database import Store

_THEN = {(one, other): one.then(other) for one in Relation for other in Relation}
_ORDER = {relation: place for place, relation in enumerate(FITS)}
_RELATIONS = {relation.value: relation for relation in Relation}


class Hop(NamedTuple):
    """A mapping as seen from one of its ends. A ``caveat`` keeps it out of chains."""

    to: Place
    relation: Relation
    score: float
    alignment: str
    caveat: str


class Route(NamedTuple):
    """The places that were passed, the steps between them, and what all the steps say together."""

    places: tuple[Place, ...]
    steps: tuple[Hop, ...]
    relation: Relation
    score: float

    @property
    def caveat(self) -> str:
        return self.steps[-1].caveat if self.steps else ""


def rank(route: Route) -> tuple[int, bool, int, float, str]:
    """The closest relation is best, then the shortest route, and then the best score."""
    return _ORDER[route.relation], bool(route.caveat), len(route.steps), -route.score, route.places[-1][1]


def distances(current_runs: Sequence[CurrentRun], goal: str, hops: int) -> dict[str, int]:
    """Count the alignments between each ontology and the goal, for those that are within reach."""
    found = {goal: 0}
    for distance in range(1, hops + 1):
        near = [
            current_run.ontologies
            for current_run in current_runs
            if not found.keys().isdisjoint(current_run.ontologies)
        ]
        found = {ontology: distance for pair in near for ontology in pair} | found
    return found


class Router:
    """``statuses`` limits the mappings that are followed. Rejections count from all the ``denying`` runs."""

    def __init__(
        self,
        current_runs: Sequence[CurrentRun],
        denying: Sequence[CurrentRun],
        goal: str,
        hops: int,
        statuses: Collection[str],
        store: Store,
    ) -> None:
        self._goal, self._hops, self._statuses, self._store = goal, hops, statuses, store
        self._distances, self._current_runs = (
            distances(current_runs, goal, hops),
            {current_run.alignment: current_run for current_run in current_runs},
        )
        #: By the place that they set out from: why some routes had to end.
        self.obstacles: dict[Place, str] = {}
        self._ends = {current_run.alignment: current_run.ontologies for current_run in current_runs}
        self.denials, self._steps = Denials.of(denying, store), dict[Place, list[Hop]]()
        self._read_whole: set[Place] = set()
        self._has_denials = any(vars(self.denials).values())
        self._cut = {
            (cut.alignment, cut.subject, cut.object): cut.reason
            for cut in store.networks.findings(self._current_runs, [FindingKind.CUT])
        }

    def best(self, starts: Collection[tuple[Place, ...]]) -> dict[tuple[Place, ...], list[Route]]:
        """Find the routes from each set of places.

        Longer ones are only tried where no equivalent was found.
        """
        found, pending = dict[tuple[Place, ...], list[Route]](), list(starts)
        for hops in range(1, self._hops + 1):
            self._prepare({place for waiting in pending for place in waiting}, hops)
            found |= {waiting: self._routes(waiting, hops) for waiting in pending}
            pending = [
                waiting
                for waiting in pending
                if not found[waiting] or rank(found[waiting][0])[:2] != (0, False)
            ]
        return found

    def _prepare(self, frontier: set[Place], hops: int) -> None:
        """Read the steps that routes of so many hops may take. The last hop needs only those to the goal."""
        for left in range(hops, 0, -1):
            frontier = {place for place in frontier if 0 < self._distances.get(place[0], left + 1) <= left}
            if left == 1:
                self._read(frontier - self._steps.keys(), to_goal=True)
            else:
                self._read(frontier - self._read_whole, to_goal=False)
                self._read_whole |= frontier
                frontier = {step.to for place in frontier for step in self._steps[place]}

    def _routes(self, starts: Iterable[Place], hops: int) -> list[Route]:
        """List the classes of the goal that can be reached, best first, each by its shortest route.

        So a direct mapping has the last word on its two classes. No route enters an ontology twice.
        """
        level = [Route((start,), (), Relation.EQUIVALENT, 1.0) for start in starts]
        # An IRI that the goal has too stands for itself, unless a reviewer says that it does not.
        found = {earlier.places[0]: earlier for earlier in level if earlier.places[0][0] == self._goal}
        if len(found) < len(level) and any(iri in self.denials.apart.get(iri, ()) for _, iri in found):
            level, found = [earlier for earlier in level if earlier.places[0] not in found], {}
        seen = {(route.places[0], route.relation) for route in level}
        for left in range(hops - 1, -1, -1) if not found else ():
            further: dict[tuple[Place, Relation], Route] = {}
            for route in level:
                for step in self._steps.get(route.places[-1], ()):
                    relation, score = _THEN[route.relation, step.relation], route.score * step.score
                    if not relation or (key := (step.to, relation)) in seen or step.to in found:
                        continue
                    if (key not in further or score > further[key].score) and self._is_open(
                        route, step, left
                    ):
                        further[key] = Route((*route.places, step.to), (*route.steps, step), relation, score)
            seen.update(further)
            level = [route for (place, _), route in further.items() if place[0] != self._goal]
            arrived = [route for (place, _), route in further.items() if place[0] == self._goal]
            for route in sorted(arrived, key=rank):
                found.setdefault(route.places[-1], route)
        return sorted(found.values(), key=rank)

    def _is_open(self, route: Route, step: Hop, left: int) -> bool:
        ontology, iri = step.to
        if self._distances.get(ontology, left + 1) > left or any(
            passed == ontology for passed, _ in route.places
        ):
            return False
        obstacle = step.caveat if route.steps or ontology != self._goal else ""
        if self._has_denials:
            # Each stretch that ends with this step is a claim that a reviewer may have denied.
            relation: Relation | None = Relation.EQUIVALENT
            for start, hop in zip(route.places[::-1], (step, *route.steps[::-1]), strict=True):
                if (relation := relation and hop.relation.then(relation)) and self.denials.denies(
                    start, step.to, relation
                ):
                    obstacle = f"A reviewer has rejected {start[1]} {relation} {iri}"
        if obstacle:
            self.obstacles.setdefault(route.places[0], obstacle)
        return not obstacle

    def _read(self, places: Collection[Place], to_goal: bool) -> None:
        iris = defaultdict(set)
        for place in places:
            iris[place[0]].add(place[1])
            self._steps[place] = []
        for version in versions_in(self._current_runs.values()):
            name, wanted = version.ontology, iris[version.ontology]
            current_runs = (
                current_run
                for current_run in self._current_runs.values()
                if version in current_run[1:] and len({*current_run.ontologies}) > 1
            )
            names = [
                current_run.alignment
                for current_run in current_runs
                if self._goal in current_run.ontologies or not to_goal
            ]
            for subject, other, said, score, status, alignment in sorted(
                self._store.networks.links_at(version, wanted, names)
            ):
                if status == REMOVED or (self._statuses and status not in self._statuses):
                    continue
                (source, target), relation = self._ends[alignment], _RELATIONS[said]
                if status == Status.DISPUTED:
                    self.obstacles[name, subject if source == name else other] = (
                        "Reviewers disagree on its mapping"
                    )
                    continue
                caveat = self._cut.get((alignment, subject, other), "") * (said == "=")
                score = 1.0 if status == Status.ACCEPTED else score
                if source == name:
                    self._steps[name, subject].append(
                        Hop((target, other), relation, score, alignment, caveat)
                    )
                else:
                    self._steps[name, other].append(
                        Hop((source, subject), relation.turned, score, alignment, caveat)
                    )

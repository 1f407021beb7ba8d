"""Carries ids through the mappings to another ontology."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from ontolace.clusters.current_runs import Place, current_runs_in, versions_in
from ontolace.clusters.refresh import refresh_clusters
from ontolace.clusters.results import MOST_HOPS, Translation
from ontolace.clusters.routes import Hop, Route, Router, distances, rank
from ontolace.clusters.terms import Start, Terms, Vocabulary
from ontolace.core.errors import InputError
from ontolace.core.mapping import FITS, Relation, Status
from ontolace.exchange.string_table import StringTable
from ontolace.storage.context import Context
from ontolace.storage.names import among

#: With a class of one of these relations, no ancestor is looked for.
_SAFE = (Relation.EQUIVALENT, Relation.CLOSE, Relation.NARROWER)
_REPLACED, _PARENT = "replaced by", "parent"
_COLUMNS = ("id", "label", "is", "score", "iri", "path", "others", "note")


class Translator:
    """Leads ids to the ontology ``goal``. ``origin`` is the ontology that they are of, if that is known."""

    def __init__(
        self, goal: str, origin: str | None, via: Sequence[str], hops: int, reviewed: bool, context: Context
    ) -> None:
        if not 1 <= hops <= MOST_HOPS:
            raise InputError(f"A route has 1 to {MOST_HOPS} hops")
        self._store = store = context.store()
        refresh_clusters(store, context.tracker())
        every, self._latest = current_runs_in(store), {v.ontology: v for v in store.ontologies.versions()}
        for name in (goal, origin):
            if name is not None and name not in self._latest:
                raise InputError(f"{name[:100]}: no such ontology{among(self._latest)}")
        for name in set(via) - {current_run.alignment for current_run in every}:
            raise InputError(
                f"{name[:100]}: no such alignment{among(current_run.alignment for current_run in every)}"
            )
        if circular := [
            run.alignment for run in every if run.alignment in via and len({*run.ontologies}) == 1
        ]:
            raise InputError(
                f"{circular[0]} joins two versions of one ontology, so an id does not say which it is of. "
                "Store each under a name of its own with `ingest --name`, and align those"
            )
        current_runs = [current_run for current_run in every if current_run.alignment in via or not via]
        near = distances(current_runs, goal, hops)
        if origin is not None and origin not in near:
            raise InputError(f"No route of up to {hops} alignment(s) leads from {origin} to {goal}")
        current_runs, denying = (
            [current_run for current_run in listed if near.keys() >= {*current_run.ontologies}]
            for listed in (current_runs, every)
        )
        versions = {v.id: v for v in (*versions_in(current_runs), *(self._latest[name] for name in near))}
        with context.tracker().stage("graph", "Reading the ontologies' ids"):
            for version in versions.values():
                if (Terms, version.id) not in context.searches:
                    context.searches[Terms, version.id] = Terms(version, store.networks.terms(version))
        self._terms = Vocabulary([context.searches[Terms, key] for key in versions])
        self._router = Router(current_runs, denying, goal, hops, [Status.ACCEPTED] * reviewed, store)
        self._goal, self._origin = goal, origin
        self._unknown = f"The id is not in {origin or ', '.join(sorted(near))}"
        self._unmapped = f"No {'reviewed ' * reviewed}mapping leads to {goal}"
        self._parents: dict[Place, list[Place]] = {}

    def translate(self, texts: Sequence[str], ancestors: bool) -> list[Translation]:
        resolved = self._terms.resolve({text for text in texts if text.strip()}, self._origin, self._goal)
        starts = {start for of_text, _ in resolved.values() for start in of_text}
        reached = self._router.best({_places(start) for start in starts})
        routes = {start: reached[_places(start)] for start in starts}
        if ancestors:
            routes |= self._by_ancestors(
                {
                    s: of_start
                    for s, of_start in routes.items()
                    if not any(r.relation in _SAFE for r in of_start)
                }
            )
        found = {text: self._answer(text, of_text, why, routes) for text, (of_text, why) in resolved.items()}
        return [found.get(text) or Translation(text, reason="The cell is empty") for text in texts]

    def _answer(
        self, text: str, starts: list[Start], obstacle: str, routes: dict[Start, list[Route]]
    ) -> Translation:
        # An obsolete class of the goal itself is no answer, though it is reached in no hops.
        start = next(
            (option for option in starts if routes[option] and (routes[option][0].steps or not obstacle)),
            None,
        )
        if not start:
            ended = (self._router.obstacles.get(place) for option in starts for place in _places(option))
            unmapped = ". A route ends here. ".join([self._unmapped, *islice(filter(None, ended), 1)])
            reason = obstacle or (unmapped if starts else self._unknown)
            return Translation(text, path=starts[0].path if starts else (), reason=reason)
        best, *others = routes[start]
        after, fate = self._terms.replaced(best.places[-1][1])
        if self._goal not in self._terms.ontologies_of(after[-1]):
            after, fate = after[:1], f"{after[0]} is obsolete, and is replaced by {after[-1]}"
        term, equals = (
            self._terms.term(after[-1], self._goal),
            sum(route.relation is best.relation for route in others),
        )
        notes = (
            obstacle or f"{start.path[0]} is obsolete" * (start is not starts[0] or len(start.path) > 1),
            best.caveat,
            fate,
            f"{equals:,} other class(es) have the same relation to it" * bool(equals),
        )
        return Translation(
            text,
            term.iri,
            term.curie,
            term.label,
            best.relation,
            FITS[best.relation],
            round(best.score, 4),
            (*start.path[:-1], *(iri for _, iri in best.places[:-1]), *after),
            (
                *[_REPLACED] * (len(start.path) - 1),
                *(s.alignment for s in best.steps),
                *[_REPLACED] * (len(after) - 1),
            ),
            tuple(route.places[-1][1] for route in others),
            ". ".join(filter(None, notes)),
        )

    def _by_ancestors(self, failed: dict[Start, list[Route]]) -> dict[Start, list[Route]]:
        """Put the routes of each class's nearest mapped ancestors before those that it has itself."""
        self._read_ancestors({place for start in failed for place in _places(start)})
        reached = self._router.best({(parent,) for parents in self._parents.values() for parent in parents})
        # A close match of an ancestor need not be broader than the class.
        upward = {
            at: [r for r in routes if Relation.NARROWER.then(r.relation) and not r.caveat]
            for (at,), routes in reached.items()
        }
        found = {}
        for start, direct in failed.items():
            level: dict[Place, tuple[Place, ...]] = {place: (place,) for place in _places(start)}
            seen, above = set(level), list[Route]()
            while level and not above:
                level = {
                    up: (*path, up)
                    for at, path in level.items()
                    for up in self._parents[at]
                    if up not in seen
                }
                seen.update(level)
                lifted = (_lifted(path, route) for at, path in level.items() for route in upward[at])
                above = [
                    r
                    for r in lifted
                    if not self._router.denials.denies(r.places[0], r.places[-1], r.relation)
                ]
            # What a class's own mapping says of a class is better known than what its ancestors imply.
            best = {route.places[-1]: route for route in (*sorted(above, key=rank)[::-1], *direct)}
            found[start] = sorted(best.values(), key=rank)
        return found

    def _read_ancestors(self, frontier: set[Place]) -> None:
        while frontier := frontier - self._parents.keys():
            iris = defaultdict(list)
            for ontology, iri in frontier:
                iris[ontology].append(iri)
            for name, wanted in iris.items():
                parents = self._store.networks.parents(self._latest[name], wanted)
                self._parents |= {
                    (name, iri): [(name, p) for p in sorted(parents.get(iri, ()))] for iri in wanted
                }
            frontier = {parent for place in frontier for parent in self._parents[place]}


def _places(start: Start) -> tuple[Place, ...]:
    return tuple((ontology, start.path[-1]) for ontology in start.ontologies)


def _lifted(climb: tuple[Place, ...], route: Route) -> Route:
    steps = (Hop(place, Relation.NARROWER, 1.0, _PARENT, "") for place in climb[1:])
    return Route((*climb[:-1], *route.places), (*steps, *route.steps), Relation.NARROWER, route.score)


def write_translations(table: StringTable, found: Sequence[Translation], goal: str, path: Path) -> None:
    """Write a table again, with each row's translation in further columns."""
    cells = {
        answer.input: (
            answer.curie,
            answer.label,
            answer.fit,
            answer.score,
            answer.iri,
            " ".join(answer.path),
            " ".join(answer.others),
            answer.reason,
        )
        for answer in {answer.input: answer for answer in found}.values()
    }
    columns = list(zip(*(cells[answer.input] for answer in found), strict=True)) or [()] * len(_COLUMNS)
    table.write(path, "translated", dict(zip(_COLUMNS, columns, strict=True)), f"{table.heading} to {goal}")

"""Reads what clusters are made of: all of a network, or the parts that some entities are connected to."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ontolace.clusters.current_runs import CurrentRun, Denials, current_runs_in, versions_in
from ontolace.core.network import STATED, Link, Member, Network
from ontolace.storage.database import Store


@dataclass
class MappingGraph:
    """An IRI is one thing in whichever ontologies it stands, so ``members`` has it by ontology."""

    #: By an alignment's name: its source ontology and its target.
    ends: dict[str, tuple[str, str]]
    #: The same for the alignments that are no part of the network, and count only by their rejections.
    outside: dict[str, tuple[str, str]] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    members: dict[str, dict[str, Member]] = field(default_factory=lambda: defaultdict(dict))
    denials: Denials = field(default_factory=Denials)
    #: An alignment and an IRI that its own version of the ontology does not have, or has as obsolete.
    lacking: set[tuple[str, str]] = field(default_factory=set)


def current_runs_of(network: Network, store: Store) -> tuple[list[CurrentRun], list[CurrentRun]]:
    """List a network's own alignments, and all that are between its ontologies."""
    between = [
        current_run
        for current_run in current_runs_in(store)
        if set(current_run.ontologies) <= set(network.ontologies)
    ]
    return [current_run for current_run in between if current_run.alignment in network.alignments], between


def read_mapping_graph(network: Network, store: Store) -> tuple[MappingGraph, set[str] | None]:
    """Read as much as is pending. Returns also the IRIs that were visited, or None if that is everything."""
    current_runs, between = current_runs_of(network, store)
    graph, visited = (
        MappingGraph({current_run.alignment: current_run.ontologies for current_run in current_runs}),
        None,
    )
    graph.outside = {
        current_run.alignment: current_run.ontologies
        for current_run in between
        if current_run not in current_runs
    }
    if network.is_all_pending:
        links = [link for current_run in current_runs for link in store.networks.links(current_run.alignment)]
        _add(graph, links, current_runs, store)
    else:
        visited = _add_connected(graph, network.pending, current_runs, store)
    graph.denials = Denials.of(between, store, visited)
    return graph, visited


def _add_connected(
    graph: MappingGraph, seeds: Iterable[str], current_runs: list[CurrentRun], store: Store
) -> set[str]:
    visited, frontier, seen = set[str](), set(seeds), set[Link]()
    while frontier:
        visited |= frontier
        found = set[Link]()
        for version in versions_in(current_runs):
            found.update(store.networks.links_at(version, frontier, graph.ends))
            # A class that has lost its last mapping still leads to the twins that it was clustered with.
            found.update(_stated(store.networks.members(version, frontier)))
        frontier, seen = {end for link in found if link.equates for end in link[:2]} - visited, seen | found
    _add(graph, [link for link in seen if link.alignment], current_runs, store)
    return visited


def _add(graph: MappingGraph, links: list[Link], current_runs: list[CurrentRun], store: Store) -> None:
    """Add links with their entities, and with all that the entities' own ontologies call equivalent."""
    wanted, stated = defaultdict[str, set[str]](set), set[Link]()
    for link in (link for link in links if link.equates):
        source, target = graph.ends[link.alignment]
        wanted[source].add(link.subject)
        wanted[target].add(link.object)
    for ontology, iris in wanted.items():
        versions, frontier = [v for v in versions_in(current_runs) if v.ontology == ontology], set(iris)
        while frontier:
            twins = list[Link]()
            for version in versions:
                found = list(store.networks.members(version, frontier))
                for member, _ in found:
                    graph.members[member.iri][ontology] = member
                absent, twins = frontier - {member.iri for member, _ in found}, twins + _stated(found)
                graph.lacking.update(
                    (current_run.alignment, iri)
                    for current_run in current_runs
                    if version in current_run[1:]
                    for iri in absent
                )
            stated.update(twins)
            frontier = {end for link in twins for end in link[:2]} - iris
            iris |= frontier
    # A link of another relation matters only between two entities that may come into one cluster.
    graph.links = [
        link for link in (*links, *stated) if link[0] in graph.members and link[1] in graph.members
    ]


def _stated(members: Iterable[tuple[Member, Collection[str]]]) -> list[Link]:
    return [
        Link(min(member.iri, twin), max(member.iri, twin), "=", 1.0, STATED, "")
        for member, twins in members
        for twin in twins
    ]

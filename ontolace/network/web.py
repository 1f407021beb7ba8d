"""Reads what clusters are made of: all of a network, or the parts that some entities are connected to."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from ontolace.model.network import STATED, Link, Member, Network
from ontolace.network.legs import Denials, Leg, legs_in, versions_in
from ontolace.workspace.database import Store


@dataclass
class Web:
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


def legs_of(network: Network, store: Store) -> tuple[list[Leg], list[Leg]]:
    """List a network's own alignments, and all that are between its ontologies."""
    between = [leg for leg in legs_in(store) if set(leg.ontologies) <= set(network.ontologies)]
    return [leg for leg in between if leg.alignment in network.alignments], between


def read_web(network: Network, store: Store) -> tuple[Web, set[str] | None]:
    """Read as much as is pending. Returns also the IRIs that were visited, or None if that is everything."""
    legs, between = legs_of(network, store)
    web, visited = Web({leg.alignment: leg.ontologies for leg in legs}), None
    web.outside = {leg.alignment: leg.ontologies for leg in between if leg not in legs}
    if network.is_all_pending:
        links = [link for leg in legs for link in store.networks.links(leg.alignment)]
        _add(web, links, legs, store)
    else:
        visited = _add_connected(web, network.pending, legs, store)
    web.denials = Denials.of(between, store, visited)
    return web, visited


def _add_connected(web: Web, seeds: Iterable[str], legs: list[Leg], store: Store) -> set[str]:
    visited, frontier, seen = set[str](), set(seeds), set[Link]()
    while frontier:
        visited |= frontier
        found = set[Link]()
        for version in versions_in(legs):
            found.update(store.networks.links_at(version, frontier, web.ends))
            # A class that has lost its last mapping still leads to the twins that it was clustered with.
            found.update(_stated(store.networks.members(version, frontier)))
        frontier, seen = {end for link in found if link.equates for end in link[:2]} - visited, seen | found
    _add(web, [link for link in seen if link.alignment], legs, store)
    return visited


def _add(web: Web, links: list[Link], legs: list[Leg], store: Store) -> None:
    """Add links with their entities, and with all that the entities' own ontologies call equivalent."""
    wanted, stated = defaultdict[str, set[str]](set), set[Link]()
    for link in (link for link in links if link.equates):
        source, target = web.ends[link.alignment]
        wanted[source].add(link.subject)
        wanted[target].add(link.object)
    for ontology, iris in wanted.items():
        versions, frontier = [v for v in versions_in(legs) if v.ontology == ontology], set(iris)
        while frontier:
            twins = list[Link]()
            for version in versions:
                found = list(store.networks.members(version, frontier))
                for member, _ in found:
                    web.members[member.iri][ontology] = member
                absent, twins = frontier - {member.iri for member, _ in found}, twins + _stated(found)
                web.lacking.update(
                    (leg.alignment, iri) for leg in legs if version in leg[1:] for iri in absent
                )
            stated.update(twins)
            frontier = {end for link in twins for end in link[:2]} - iris
            iris |= frontier
    # A link of another relation matters only between two entities that may come into one cluster.
    web.links = [link for link in (*links, *stated) if link[0] in web.members and link[1] in web.members]


def _stated(members: Iterable[tuple[Member, Collection[str]]]) -> list[Link]:
    return [
        Link(min(member.iri, twin), max(member.iri, twin), "=", 1.0, STATED, "")
        for member, twins in members
        for twin in twins
    ]

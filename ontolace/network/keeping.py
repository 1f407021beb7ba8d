"""Keeps the clusters in the graph current. A decision is followed up in its own part of a network alone."""

from warnings import warn

from ontolace.model.errors import DatabaseError, OntolaceWarning
from ontolace.model.network import Network
from ontolace.model.progress import Tracker
from ontolace.network.clustering import Clustering
from ontolace.network.legs import versions_in
from ontolace.network.web import legs_of, read_web
from ontolace.workspace.database import Store

#: After so many tries, the command that keeps changing the network is left to bring it up to date.
_TRIES = 3


def catch_up(store: Store, tracker: Tracker) -> None:
    """Bring every network into line with its alignments. A failure leaves that to the next command."""
    try:
        for _ in range(_TRIES):
            behind = [network for network in store.networks.networks() if not network.is_current]
            if all([refresh(network, store, tracker)[1] for network in behind]):  # noqa: C419
                return
    except DatabaseError as error:
        warn(f"The clusters are not current yet: {error}", OntolaceWarning, stacklevel=1)


def refresh(network: Network, store: Store, tracker: Tracker) -> tuple[Clustering, bool]:
    """Cluster what is pending, and say whether it was stored. It is not, if a change came in between."""
    with tracker.stage("cluster", "Reading the network"):
        web, visited = read_web(network, store)
    with tracker.stage("cluster", "Finding the clusters"):
        found = Clustering(web, network.ontologies)
    if not network.alignments:
        store.networks.remove(network.name)
        return found, True
    with tracker.stage("write", "Writing clusters to Neo4j"):
        versions = versions_in(legs_of(network, store)[0])
        old = store.networks.keys(network.name, None if visited is None else [(v, visited) for v in versions])
        findings = ((finding, found.member(finding.subject)) for finding in found.findings)
        return found, store.networks.replace(network, old, found.clusters, findings)

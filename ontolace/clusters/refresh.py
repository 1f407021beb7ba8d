"""Keeps the clusters in the graph current. A decision is followed up in its own part of a network alone."""

from warnings import warn

from ontolace.clusters.clustering import Clustering
from ontolace.clusters.current_runs import versions_in
from ontolace.clusters.mapping_graph import current_runs_of, read_mapping_graph
from ontolace.core.errors import DatabaseError, OntolaceWarning
from ontolace.core.network import Network
from ontolace.core.progress import Tracker
from ontolace.storage.database import Store

#: After so many tries, the command that keeps changing the network is left to bring it up to date.
_TRIES = 3


def refresh_clusters(store: Store, tracker: Tracker) -> None:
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
        graph, visited = read_mapping_graph(network, store)
    with tracker.stage("cluster", "Finding the clusters"):
        found = Clustering(graph, network.ontologies)
    if not network.alignments:
        store.networks.remove(network.name)
        return found, True
    with tracker.stage("write", "Writing clusters to Neo4j"):
        versions = versions_in(current_runs_of(network, store)[0])
        old = store.networks.keys(network.name, None if visited is None else [(v, visited) for v in versions])
        findings = ((finding, found.member(finding.subject)) for finding in found.findings)
        return found, store.networks.replace(network, old, found.clusters, findings)

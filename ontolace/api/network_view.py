"""A stored network, as the dashboard shows it. None of this is public."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from ontolace.api.workspace import Workspace
from ontolace.clusters.current_runs import versions_in
from ontolace.clusters.mapping_graph import current_runs_of
from ontolace.clusters.refresh import refresh_clusters
from ontolace.core.mapping import Relation
from ontolace.core.network import Cluster, Finding, FindingKind, Link, Member, Network
from ontolace.core.progress import Tracker


def networks_of(workspace: Workspace) -> list[Network]:
    refresh_clusters(store := workspace._context.store(), Tracker())
    return store.networks.networks()


class NetworkView:
    def __init__(self, workspace: Workspace, network: Network) -> None:
        store = workspace._context.store()
        self.network, self._store, self.current_runs = (
            network,
            store.networks,
            current_runs_of(network, store)[0],
        )
        #: The newest version in the network, by ontology.
        self.versions = {version.ontology: version for version in versions_in(self.current_runs)}
        self._alignments = store.alignments
        self._sizes = self._store.sizes(network.name)

    @property
    def size(self) -> int:
        return sum(self._sizes.values())

    def overlap(self) -> Counter[tuple[str, str]]:
        """Count the clusters that two ontologies share. An ontology shares with itself all that it is in."""
        found = Counter[tuple[str, str]]()
        for ontologies, number in self._sizes.items():
            pairs = list(combinations(ontologies, 2))
            found.update(
                dict.fromkeys([*pairs, *((b, a) for a, b in pairs), *((a, a) for a in ontologies)], number)
            )
        return found

    def findings(self, kind: FindingKind) -> list[Finding]:
        return self._store.findings(None, [kind], self.network.name)

    def scores(self, findings: Sequence[Finding]) -> list[float | None]:
        """Give each pair's score in its own alignment, if it has one. A finding's is that of its chain."""
        scores = {
            (name, c.mapping.claim): c.mapping.score
            for name in {finding.alignment for finding in findings}
            for c in self._alignments.pairs_of(name, [f.subject for f in findings if f.alignment == name])
        }
        return [scores.get((f.alignment, (f.subject, f.object, Relation.EQUIVALENT))) for f in findings]

    def clusters(self, text: str, limit: int) -> list[Cluster]:
        return self._store.clusters(self.network.name, text, limit)

    def around(self, cluster: Cluster) -> tuple[list[Link], dict[str, Member]]:
        """Give the equivalences of a cluster's members, those that are cut too, and the entities at
        their ends.
        """
        versions = versions_in(self.current_runs)
        found = (self._store.links_at(v, cluster.members, self.network.alignments) for v in versions)
        links = sorted({link for of_version in found for link in of_version if link.equates})
        iris = {end for link in links for end in link[:2]}
        others = {member.iri: member for v in versions for member, _ in self._store.members(v, iris)}
        return [link for link in links if others.keys() >= {*link[:2]}], others | {
            member.iri: member for member in cluster.entities[::-1]
        }

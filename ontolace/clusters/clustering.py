"""Groups equivalent entities. Links are taken strongest first, and one that would break a rule is cut.

So the link that is cut is always the weakest of its chain. What is decided for one connected part of a
network depends on no other part, which lets a decision be followed up without reading the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ontolace.clusters.chains import Chain, Chains
from ontolace.clusters.mapping_graph import MappingGraph
from ontolace.core.mapping import Relation, Status
from ontolace.core.network import REMOVED, STATED, Cluster, Finding, FindingKind, Link, Member

#: A link with one of these statuses is never cut.
VOUCHED = frozenset((Status.ACCEPTED, Status.REOPENED, Status.GIVEN, STATED))
REPAIR_OBJECTS = "Repair removed this pair from its alignment, but other alignments join the two"


class _Breach(NamedTuple):
    """Two entities must not be joined. ``what`` describes them, and may quote an ``alignment``."""

    one: str
    other: str
    what: str
    alignment: str = ""


@dataclass(eq=False, slots=True)
class _Group:
    iris: list[str]
    #: One member of each ontology.
    by_ontology: dict[str, str]
    #: The members of which a rule says what they are not.
    guarded: list[str] = field(default_factory=list)


class Clustering:
    """``prefer`` orders the ontologies for the choice of each cluster's canonical member."""

    def __init__(self, graph: MappingGraph, prefer: Sequence[str]) -> None:
        self._graph, self._rank = graph, {ontology: place for place, ontology in enumerate(prefer)}
        self._groups: dict[str, _Group] = {}
        self._apart = _kept_apart(graph)
        #: The links that hold, with the score 1 where someone vouches for them.
        self.chains = Chains()
        equal = [link for link in graph.links if link.equates]
        for link in sorted(link for link in equal if link.status in VOUCHED):
            self._join(link, 1.0)
        self.findings = list(self._contradictions())
        for link in _strongest_first(equal):
            one, other = self._group(link.subject), self._group(link.object)
            if link.status == Status.DISPUTED:
                reason = "Cut from the network for as long as reviewers disagree on it"
                self.findings.append(
                    self._finding(FindingKind.CUT, link.alignment, link[:2], link.score, reason, link[:2])
                )
            elif denied_in := self._apart.get(link.subject, {}).get(link.object):
                self.findings.append(self._cut(link, _Breach(*link[:2], *denied_in)))
            elif one is not other and (breach := self._breach(one, other)):
                self.findings.append(self._cut(link, breach))
            else:
                self._join(link, link.score)
        groups = [group for group in set(self._groups.values()) if len(group.by_ontology) > 1]
        self.clusters = sorted(map(self._cluster, groups), key=lambda cluster: cluster.canonical)
        self.findings += self._proposals()

    def told(self, path: Sequence[str]) -> str:
        """Put a chain into words."""
        return " = ".join(str(self.member(iri)) for iri in path)

    def member(self, iri: str) -> Member:
        return min(self._graph.members[iri].values(), key=lambda member: self._rank[member.ontology])

    def _group(self, iri: str) -> _Group:
        if not (group := self._groups.get(iri)):
            is_guarded = iri in self._apart or iri in self._graph.denials.alone
            ontologies = dict.fromkeys(self._graph.members[iri], iri)
            group = self._groups[iri] = _Group([iri], ontologies, [iri] * is_guarded)
        return group

    def _join(self, link: Link, score: float) -> None:
        self.chains.add(link, score)
        one, other = self._group(link.subject), self._group(link.object)
        if one is not other:
            large, small = (one, other) if len(one.iris) >= len(other.iris) else (other, one)
            large.iris += small.iris
            large.guarded += small.guarded
            large.by_ontology |= small.by_ontology
            self._groups.update(dict.fromkeys(small.iris, large))

    def _breach(self, one: _Group, other: _Group) -> _Breach | None:
        """Find a reason against joining two groups. Its first entity is in ``one``."""
        for breach in self._denied(one, other):
            return breach
        for breach in self._denied(other, one):
            return breach._replace(one=breach.other, other=breach.one)
        if shared := one.by_ontology.keys() & other.by_ontology.keys():
            name = min(shared)
            return _Breach(one.by_ontology[name], other.by_ontology[name], f"two entities of {name}")
        return None

    def _denied(self, one: _Group, other: _Group) -> Iterator[_Breach]:
        for iri in sorted(one.guarded):
            for partner, (what, alignment) in sorted(self._apart.get(iri, {}).items()):
                if self._groups.get(partner) is other:
                    yield _Breach(iri, partner, what, alignment)
            for ontology, alignment in sorted(self._graph.denials.alone.get(iri, {}).items()):
                if ontology in other.by_ontology and ontology not in self._graph.members[iri]:
                    what = f"{ontology} and a class that a reviewer found no match for in it"
                    yield _Breach(iri, other.by_ontology[ontology], what, alignment)

    def _cut(self, link: Link, breach: _Breach) -> Finding:
        path = *self.chains.between(breach.one, link.subject), *self.chains.between(link.object, breach.other)
        reason = f"Cut from the network, where it is the weakest link between {breach.what}"
        return self._finding(FindingKind.CUT, link.alignment, link[:2], link.score, reason, path)

    def _contradictions(self) -> Iterator[Finding]:
        """Where decisions contradict each other, the accepted mappings hold, and the denial is reported."""
        for group in {group for group in self._groups.values() if group.guarded}:
            for breach in {frozenset(denial[:2]): denial for denial in self._denied(group, group)}.values():
                path, reason = (
                    self.chains.between(*breach[:2]),
                    f"Mappings that are never cut join {breach.what}",
                )
                yield self._finding(
                    FindingKind.CONTRADICTION, breach.alignment, breach[:2], 1.0, reason, path
                )

    def _cluster(self, group: _Group) -> Cluster:
        members = (member for iri in group.iris for member in self._graph.members[iri].values())
        return Cluster(tuple(sorted(members, key=lambda member: (self._rank[member.ontology], member.iri))))

    def unlinked(self, cluster: Cluster) -> Iterator[tuple[Member, Member, Chain]]:
        """List a cluster's pairs, both ways round, that only a chain joins, and that nobody has denied."""
        for one in cluster.entities if len(cluster.entities) > 2 else ():
            chains, near = None, self.chains.neighbours[one.iri]
            for other in cluster.entities:
                if other.ontology == one.ontology or other.iri == one.iri or other.iri in near:
                    continue
                places = (one.ontology, one.iri), (other.ontology, other.iri)
                if not (
                    other.iri in self._apart.get(one.iri, ())
                    or self._graph.denials.denies(*places, Relation.EQUIVALENT)
                ):
                    chains = chains or self.chains.starting(one.iri)
                    yield one, other, chains[other.iri]

    def _proposals(self) -> Iterator[Finding]:
        """Propose each such pair to the alignments between its two ontologies."""
        alignments = defaultdict(list)
        for name, ends in self._graph.ends.items():
            alignments[ends].append(name)
        removed = {(link.alignment, link[:2]) for link in self._graph.links if link.status == REMOVED}
        for cluster in self.clusters:
            for one, other, (path, score) in self.unlinked(cluster):
                for name in alignments.get((one.ontology, other.ontology), ()):
                    pair = one.iri, other.iri
                    if not self._graph.lacking.isdisjoint(zip((name, name), pair, strict=True)):
                        continue
                    reason = REPAIR_OBJECTS if (name, pair) in removed else "Other alignments join the two"
                    yield self._finding(FindingKind.PROPOSED, name, pair, score, reason, path)

    def _finding(
        self,
        kind: FindingKind,
        alignment: str,
        pair: tuple[str, str],
        score: float,
        reason: str,
        path: tuple[str, ...],
    ) -> Finding:
        ends = self._graph.ends.get(alignment) or self._graph.outside[alignment]
        if ends[0] in self._graph.members[pair[1]] and ends[0] not in self._graph.members[pair[0]]:
            pair = pair[::-1]
        labels = (
            self._graph.members[iri].get(end, self.member(iri)).label
            for iri, end in zip(pair, ends, strict=True)
        )
        return Finding(
            kind,
            alignment,
            *pair,
            next(labels),
            next(labels),
            round(score, 4),
            f"{reason}: {self.told(path)}",
            path,
        )


def _kept_apart(graph: MappingGraph) -> dict[str, dict[str, tuple[str, str]]]:
    """Collect the pairs that a reviewer has rejected, or that are mapped with another relation.

    Repair's removals are not among them: on Conference, most of those that a chain restores are right.
    """
    found: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
    others = sorted(link for link in graph.links if link.relation != "=" and link.status != REMOVED)
    ends = {link.subject for link in others}
    equivalence_ends = {
        frozenset(stated[:2])
        for stated in graph.links
        if stated.equates and (stated[0] in ends or stated[1] in ends)
    }
    for link in others:
        # Sets often have a pair twice, as an exact match and as an xref. Only a reviewer's word parts those.
        is_weak = link.relation == Relation.CLOSE or frozenset(link[:2]) in equivalence_ends
        if link.status in VOUCHED - {Status.GIVEN} or not is_weak:
            what = f"two entities that {link.alignment} maps with another relation", link.alignment
            found[link.subject][link.object] = found[link.object][link.subject] = what
    for one, partners in graph.denials.apart.items():
        found[one] |= {
            other: ("a pair that a reviewer has rejected", name) for other, name in partners.items()
        }
    return {
        one: {other: why for other, why in others.items() if other != one} for one, others in found.items()
    }


def _strongest_first(equal: Sequence[Link]) -> list[Link]:
    """Order the links that may be cut. Each detour through a third entity is further evidence for one."""
    every = Chains()
    for link in equal:
        every.add(link, 1.0 if link.status in VOUCHED else link.score)

    def weakness(link: Link) -> tuple[float, int, Link]:
        ones, others = every.neighbours[link.subject], every.neighbours[link.object]
        doubt, thirds = 1 - link.score, (ones.keys() & others.keys()) - {*link[:2]}
        for third in sorted(thirds):
            doubt *= 1 - ones[third] * others[third]
        return doubt, -len(thirds), link

    return sorted((link for link in equal if link.status not in VOUCHED), key=weakness)

"""The rules of clusters and routes, on random networks."""

from collections import Counter
from itertools import combinations, pairwise, product

from hypothesis import given, settings
from hypothesis import strategies as st

from ontolace import Relation
from ontolace.clusters.clustering import Clustering
from ontolace.clusters.mapping_graph import MappingGraph
from ontolace.core.network import FindingKind, Link, Member

ONTOLOGIES = "abcd"
PAIRS = [(f"{a}{m}", f"{b}{n}") for a, b in combinations(ONTOLOGIES, 2) for m, n in product("12", repeat=2)]
STATUSES = st.sampled_from(["predicted"] * 3 + ["imported", "accepted", "rejected"])
NETWORKS = st.dictionaries(st.sampled_from(PAIRS), st.tuples(STATUSES, st.integers(1, 100)), max_size=14)


def clustered(said):
    graph = MappingGraph({a + b: (a, b) for a, b in combinations(ONTOLOGIES, 2)})
    for (one, other), (status, score) in said.items():
        if status == "rejected":
            graph.denials.part(one, other, one[0] + other[0])
            continue
        graph.links.append(Link(one, other, "=", score / 100, status, one[0] + other[0]))
        for iri in (one, other):
            graph.members[iri][iri[0]] = Member(iri, iri, iri, "class", iri[0], iri[0])
    return Clustering(graph, "cabd")


def joined(pairs):
    """Each entity's set of those that the pairs connect it with."""
    sets = {}
    for pair in pairs:
        both = set(pair).union(*(sets.get(end, ()) for end in pair))
        sets |= dict.fromkeys(both, both)
    return sets


@given(NETWORKS)
@settings(max_examples=400)
def test_clusters_keep_every_rule(said):
    found = clustered(said)
    home = {iri: cluster.canonical for cluster in found.clusters for iri in cluster.members}
    vouched = joined(pair for pair, (status, _) in said.items() if status == "accepted")
    by_kind = {
        kind: {(f.subject, f.object): f for f in found.findings if f.kind is kind} for kind in FindingKind
    }
    assert max(Counter(iri for c in found.clusters for iri in c.members).values(), default=1) == 1
    for cluster in found.clusters:
        assert cluster.canonical == min(cluster.members, key=lambda iri: ("cabd".index(iri[0]), iri))
        assert all(b in vouched.get(a, ()) for a, b in combinations(cluster.members, 2) if a[0] == b[0])
    for (one, other), (status, _) in said.items():
        is_together = home.get(one, one) == home.get(other, other)
        if status == "rejected":
            assert is_together == (other in vouched.get(one, ()))
            assert is_together == ((one, other) in by_kind[FindingKind.CONTRADICTION])
        else:
            assert is_together != ((one, other) in by_kind[FindingKind.CUT])
            assert is_together or status != "accepted"
    chained = {pair for pair in PAIRS if pair not in said and home.get(pair[0], 0) == home.get(pair[1], 1)}
    assert by_kind[FindingKind.PROPOSED].keys() == chained
    for finding in found.findings:
        steps = [tuple(sorted(step)) for step in pairwise(finding.path)]
        assert all(said[step][0] != "rejected" for step in steps)
        if finding.kind is FindingKind.CUT:
            ends = tuple(sorted((finding.path[0], finding.path[-1])))
            assert (finding.subject, finding.object) in steps
            assert ends[0][0] == ends[1][0] or said[ends][0] == "rejected"


@given(NETWORKS, st.randoms())
def test_the_order_of_the_links_does_not_matter(said, random):
    one, other = clustered(said), clustered(dict(random.sample(list(said.items()), len(said))))
    assert (one.clusters, set(one.findings)) == (other.clusters, set(other.findings))


@given(st.permutations([60, 70, 80, 90]))
def test_the_weakest_link_of_a_chain_is_cut(scores):
    links = [("a1", "b1"), ("b1", "c1"), ("c1", "d1"), ("a2", "d1")]
    found = clustered({pair: ("imported", score) for pair, score in zip(links, scores, strict=True)})
    assert [(f.subject, f.object) for f in found.findings if f.kind == "cut"] == [links[scores.index(60)]]


def test_a_link_that_third_ontologies_support_outlasts_a_better_one_that_they_contradict():
    said = {("a1", "b1"): 70, ("a1", "b2"): 80, ("a1", "c1"): 75, ("b1", "c1"): 75}
    found = clustered({pair: ("predicted", score) for pair, score in said.items()})
    assert [cluster.members for cluster in found.clusters] == [["c1", "a1", "b1"]]


SETS = st.frozensets(st.integers(0, 2), min_size=1)


@given(st.lists(SETS, min_size=2, max_size=5))
@settings(max_examples=300)
def test_what_relations_compose_to_is_true_of_sets(sets):
    def between(one, other):
        return Relation("=" if one == other else "<" if one < other else ">" if one > other else "?")

    said = Relation.EQUIVALENT
    for step in pairwise(sets):
        said = said and said.then(between(*step))
    assert said in (None, between(sets[0], sets[-1]))
    assert said or not all(a <= b for a, b in pairwise(sets))

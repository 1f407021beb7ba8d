"""A release that is stored as its difference leaves the graph as a whole one would."""

import random

import pytest
from support import classes, mapping_file, turtle, workshop

from ontolace import Workspace
from ontolace.cypher import ontologies
from ontolace.cypher.comparisons import VersionDiff
from ontolace.cypher.connection import statements
from ontolace.cypher.traversal import Traversal
from ontolace.ingest.reader import read_ontology
from ontolace.matcher.lace import label_search

NAMES = [f"K{number}" for number in range(9)]
SHAPES = (
    ':{} rdfs:label "{}" .',
    ':{} skos:altLabel "{}"@en .',
    ':{} skos:definition "Like {}" .',
    ":{} rdfs:subClassOf :{} .",
    ":{} skos:broader :{} .",
    ":{} rdfs:subClassOf <http://elsewhere.org/{}> .",
    ":{} owl:disjointWith :{} .",
    ":{} rdfs:subClassOf [ owl:onProperty :p ; owl:someValuesFrom :{} ] .",
    ':p rdfs:label "{} {}" .',
    ":p rdfs:domain :{} ; rdfs:range :{} .",
    ":{} owl:deprecated true ; <http://purl.obolibrary.org/obo/IAO_0100001> :{} .",
)


def releases(folder, seed, count):
    """Write releases of b, each with some statements and classes fewer and some more."""
    generator, lines = random.Random(seed), []
    for number in range(count):
        names = generator.sample(NAMES[1:], 6)
        lines = [line for line in generator.sample(lines, max(len(lines) - 4, 0)) if line[1] in names]
        for pair in (generator.sample(names, 2) for _ in range(12 - len(lines))):
            lines.append((generator.choice(SHAPES).format(*pair), pair[0]))
        body = [classes(NAMES[0], *names), ":p a owl:ObjectProperty .", *(line for line, _ in lines)]
        yield turtle(folder, "b", "\n".join(body), file=f"b{number}.ttl")


def nodes_of(driver, ontology):
    """All that the graph holds of an ontology's version in use, without what names that version."""
    text = """
        MATCH (:Ontology {name: $name})-[:HAS_VERSION]->(v {in_use: true})<-[:IN_VERSION]-(e)
        RETURN labels(e), e {.*, version_id: e.version_id = v.id, version: e.version = v.number, ontology:
        e.ontology = $name}, [(e)-[r]->(to) WHERE NOT r:IN_VERSION | [type(r), properties(r), coalesce(to.iri,
        to.text)]]
        ORDER BY e.iri"""
    rows = driver.execute_query(text, name=ontology).records
    return [
        (sorted(kinds), own, sorted(str([k, sorted(p.items()), to]) for k, p, to in out))
        for kinds, own, out in rows
    ]


def count(driver, pattern):
    return driver.execute_query(f"MATCH {pattern} RETURN count(*)").records[0][0]


@pytest.fixture
def first(workspace, tmp_path):
    """Starts the alignment a-b on a release of b."""

    def start(release, name="a-b"):
        source, lines = turtle(tmp_path, "a", classes(*NAMES)), (f"{own} = {own}" for own in NAMES)
        workspace.import_mappings(source, release, mapping_file(tmp_path, *lines), name=name, repair="none")

    return start


def test_random_edits_leave_the_graph_of_a_whole_release_and_every_version_can_be_read(
    workspace, driver, first, tmp_path
):
    files = list(releases(tmp_path, 0, 5))
    first(files[0])
    for file in files[1:]:
        workspace.update("a-b", target=file, yes=True)
        workspace.ingest(file, name="whole")
        assert nodes_of(driver, "b") == nodes_of(driver, "whole")
        workspace.remove("whole")
        assert count(driver, "(e:OntolaceEntity {ontology: 'b'})") == len(nodes_of(driver, "b"))
        assert count(driver, "(l:Label) WHERE NOT (l)--()") == 0
        assert count(driver, "()-[:MAPS_TO]->(o:Class) WHERE NOT o.deprecated") == len(
            workspace.mappings("a-b")
        )
    workspace.db_backup(tmp_path / "all.zip")
    driver.execute_query("MATCH (n) WHERE NOT n:OntolaceSchema DETACH DELETE n")
    workspace.db_restore(tmp_path / "all.zip")
    assert [workspace.show(f"b@{n}")[1] for n in range(1, 6)] == list(map(read_ontology, files))
    assert [run.target for run in workspace.list().runs] == [f"b@{n}" for n in range(1, 6)]


def test_an_old_version_gets_its_nodes_back_when_a_run_or_a_removal_needs_them(
    workspace, driver, first, tmp_path, monkeypatch
):
    monkeypatch.setattr(ontologies, "COPIED_FROM", 0)
    files = list(releases(tmp_path, 2, 4))
    first(files[0])
    before = nodes_of(driver, "b"), workspace.mappings("a-b")
    for file in files[1:]:
        workspace.update("a-b", target=file, yes=True)
    for copy in (workspace._context.home.path / "versions").iterdir():
        copy.write_bytes(copy.read_bytes()[:-3])
    workspace.restore("a-b", 1)
    assert workspace.mappings("a-b") == before[1]
    workspace.prune("a-b")
    workspace.remove("b@4")
    assert nodes_of(driver, "b") == before[0]
    workspace.update("a-b", target=files[2], yes=True)
    workspace.remove("a-b")
    workspace.remove("b@5")
    assert nodes_of(driver, "b") == before[0]
    assert count(driver, "(:OntolaceRecord)") == 0


def test_a_version_that_another_alignment_takes_up_meanwhile_keeps_its_nodes(
    workspace, driver, first, home, tmp_path, monkeypatch
):
    old, new = releases(tmp_path, 3, 2)
    first(old)
    compare, before = VersionDiff.of, workspace.mappings("a-b")

    def meanwhile(*arguments):
        with Workspace(home) as other:
            other.import_mappings("a", "b@1", tmp_path / "mappings.tsv", name="other", repair="none")
        return compare(*arguments)

    monkeypatch.setattr(VersionDiff, "of", meanwhile)
    workspace.update("a-b", target=new, yes=True)
    assert workspace.mappings("other") == before
    assert count(driver, "(:Class {curie: 'b:K0'})") == 2


def test_an_update_that_fails_while_it_is_published_changes_nothing(
    workspace, driver, first, tmp_path, monkeypatch
):
    old, new = releases(tmp_path, 4, 2)
    first(old)
    before = nodes_of(driver, "b"), workspace.list(), workspace.mappings("a-b")
    monkeypatch.setattr("ontolace.cypher.alignments.record_of", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        workspace.update("a-b", target=new, yes=True)
    assert (nodes_of(driver, "b"), workspace.list(), workspace.mappings("a-b")) == before


def test_a_difference_that_the_server_has_no_memory_for_is_stored_whole(
    workspace, driver, first, tmp_path, monkeypatch
):
    old, new = releases(tmp_path, 4, 2)
    first(old)
    # Neo4j counts the one text of a megabyte each time that it is collected.
    hungry = """WITH reduce(text = 'x', _ IN range(1, 20) | text + text) AS text
        UNWIND range(1, 100000) AS _ RETURN size(collect(text))"""
    monkeypatch.setitem(statements(), "hand_over_nodes", hungry)
    assert workspace.update("a-b", target=new, yes=True).run == 2
    assert [workspace.show(f"b@{n}")[1] for n in (1, 2)] == [read_ontology(old), read_ontology(new)]
    assert count(driver, "(:OntolaceEntity {curie: 'b:K0'})") == 2
    assert count(driver, "(:Class {curie: 'b:K0'})") == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_release_is_traversed_before_it_is_stored_as_it_is_afterwards(workspace, tmp_path, seed):
    generator, store, files = random.Random(seed), workspace._context.store(), []
    for file in releases(tmp_path, seed, 3):
        links = (" < ".join(generator.sample(NAMES, 2)) for _ in range(5))
        file.write_text(file.read_text() + classes(*links))
        files.append(file)
    for name, file in zip("vwxy", [*files[:2], *files[1:]], strict=True):
        workspace.ingest(file, name=name)
    old, later = store.ontologies.versions()[:2], store.ontologies.versions()[2:]
    new = list(map(read_ontology, files[1:]))
    unstored = Traversal(
        store.connection, [VersionDiff.of(*side, store.ontologies) for side in zip(old, new, strict=True)]
    )
    stored = Traversal(store.connection, later)
    pairs = [(one.iri, other.iri) for one in new[0].classes for other in new[1].classes]
    assert stored.expand(pairs, [], 100)
    for limit, mapped in ((100, pairs[:1]), (1, pairs[:1]), (1, pairs[::8][:3])):
        for frontier in (pairs[start::5] for start in range(5)):
            assert set(unstored.expand(frontier, mapped, limit)) == set(
                stored.expand(frontier, mapped, limit)
            )
    for entity in new[0].classes:
        assert unstored.neighbours(0, [entity.iri]) >= stored.neighbours(0, [entity.iri])


def test_nodes_without_digests_get_them_with_their_first_release(workspace, driver, first, tmp_path):
    old, new = releases(tmp_path, 7, 2)
    first(old)
    driver.execute_query("MATCH (e:OntolaceEntity) REMOVE e.digest")
    workspace.update("a-b", target=new, yes=True)
    workspace.ingest(new, name="whole")
    assert nodes_of(driver, "b") == nodes_of(driver, "whole")
    assert count(driver, "(e:OntolaceEntity {ontology: 'b'})") == len(nodes_of(driver, "b"))
    assert workspace.show("b@1")[1] == read_ontology(old)


def test_a_match_extends_along_a_version_whose_nodes_an_update_takes_meanwhile(
    workspace, first, tmp_path, monkeypatch
):
    old, new = releases(tmp_path, 3, 2)
    first(old)
    expand, answers = Traversal.expand, []

    def meanwhile(*arguments):
        if not answers:
            workspace.update("a-b", target=new, yes=True)
        answers.append(expand(*arguments))
        return answers[-1]

    monkeypatch.setattr(Traversal, "expand", meanwhile)
    workspace.match(
        "b", "b", name="other", method=lambda pairs: [float(a == b) for a, b in pairs], repair="none"
    )
    assert [bool(found) for found in answers[:2]] == [False, True]


def test_an_update_that_searches_only_what_changed_gives_the_scores_of_a_full_one(
    workspace, tmp_path, monkeypatch
):
    monkeypatch.setattr(label_search, "EXACT_ROWS", 0)
    source, target, _ = workshop(tmp_path)
    name, generator = (
        workspace.match(source, target, effort="fast", repair="horn").alignment,
        random.Random(0),
    )
    lines, searched, search = target.read_text().splitlines(), [], label_search.approximate
    monkeypatch.setattr(
        label_search,
        "approximate",
        lambda q, k, *more: searched.append(len(q) * len(k)) or search(q, k, *more),
    )
    for word in ("red", "old"):
        for place in generator.sample(range(30, len(lines)), 2):
            lines[place] = lines[place].replace(" item", f" {word} item")
        del lines[generator.randrange(30, len(lines))]
        target.write_text("\n".join(lines))
        work = []
        for how in ({"target": target}, {"full": True}):
            searched.clear()
            workspace.update(name, **how)
            work.append((sum(searched), {m.claim: m.score for m in workspace.mappings(name)}))
        assert work[0][1] == pytest.approx(work[1][1], abs=1e-3)
        assert 0 < work[0][0] < work[1][0] * 0.7


def test_an_alignment_of_two_versions_of_one_ontology_rolls_forward(workspace, tmp_path):
    files = list(releases(tmp_path, 6, 3))
    workspace.match(files[0], files[1], name="steps", method="string", repair="none")
    workspace.update("steps", source="b@2", target=files[2])
    assert [(run.source, run.target) for run in workspace.list().runs] == [("b@1", "b@2"), ("b@2", "b@3")]

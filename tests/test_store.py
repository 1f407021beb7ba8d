import re

import pytest
from support import KITCHEN, SHOP, A, B, classes, mapping_file, turtle

from ontolace import Decision, InputError, Verdict
from ontolace.cypher import ontologies
from ontolace.cypher.connection import statements
from ontolace.cypher.traversal import Traversal
from ontolace.ingest.reader import read_ontology


def column(workspace, cypher, **parameters):
    return sorted(next(iter(row.values())) for row in workspace.query(cypher, parameters).rows)


@pytest.mark.parametrize("path", [KITCHEN, SHOP])
def test_the_graph_gives_back_what_was_read(workspace, path):
    assert workspace.show(workspace.ingest(path).ontology)[1] == read_ontology(path)


def test_a_graph_without_the_newer_indexes_is_read_as_it_is_and_gets_them_with_a_decision(
    workspace, driver, tmp_path
):
    def indexes():
        return {row["name"] for row in driver.execute_query("SHOW INDEXES").records}

    sides = turtle(tmp_path, "a", classes("P", "Q")), turtle(tmp_path, "b", classes("U"))
    workspace.import_mappings(*sides, mapping_file(tmp_path, "P = U"))
    decisions, whole = [Decision(A + name, B + "U", Verdict.REJECT) for name in "PQ"], indexes()
    workspace.review("a-b", decisions)
    driver.execute_query("DROP INDEX ontolace_decision_number")
    driver.execute_query("MATCH (schema:OntolaceSchema) REMOVE schema.indexes")
    assert [d.subject for d in workspace._context.store().alignments.decisions("a-b", after=1)] == [A + "Q"]
    assert indexes() < whole
    workspace.review("a-b", decisions, reviewer="another")
    assert indexes() == whole


def test_no_statement_of_daily_use_scans_the_classes_or_their_edges(workspace, driver):
    def scans(plan):
        own = [plan["args"]["Details"]] if "Scan" in plan["operatorType"] else []
        return own + [scan for child in plan.get("children", ()) for scan in scans(child)]

    workspace.match(KITCHEN, SHOP, method="string", repair="horn")
    # This also waits for fresh statistics, which Neo4j otherwise takes at moments of its own choosing.
    driver.execute_query("CALL db.prepareForReplanning()")
    few = r"Ontolace(Version|Ontology|Alignment)|:Property|:(HAS_VERSION|HAS_RUN|CURRENT_RUN|SOURCE|TARGET)"
    found = [
        (name, scan) for name, p in workspace._context.store().connection.plans().items() for scan in scans(p)
    ]
    assert found
    assert [(name, scan) for name, scan in found if not re.search(few, scan)] == []


def test_a_look_up_by_key_names_its_index_whatever_the_statistics_say():
    keyed = (
        r"(?<!MERGE )(?<!CREATE )\((\w*):(Ontolace(?:Entity|Label|Derived|Decision|Restored)) \{(?!network)"
    )
    found = [(name, text, *own) for name, text in statements().items() for own in re.findall(keyed, text)]
    assert len(found) > 15
    assert [name for name, text, node, label in found if f"SEEK {node}:{label}(" not in text] == []


@pytest.mark.parametrize("size", [3, 150], ids=["by index", "in one pass"])
def test_the_decisions_after_a_number_or_about_some_classes_are_read(workspace, tmp_path, size):
    names = [f"P{number}" for number in range(2 * size)]
    sides = [turtle(tmp_path, side, classes(*names)) for side in "ab"]
    for name in ("other", "a-b"):
        workspace.import_mappings(*sides, mapping_file(tmp_path, "P0 = P0"), name=name, repair="none")
        workspace.review(name, [Decision(A + own, B + own, Verdict.REJECT) for own in names])
    store = workspace._context.store().alignments
    whole, about = store.decisions("a-b"), [B + "P0", *(A + own for own in names[1:size]), B + "P1"]
    assert [decision.subject for decision in whole] == [A + own for own in names]
    assert store.decisions("a-b", after=size) == whole[size:]
    assert store.decisions("a-b", about=about) == whole[:size]


def test_the_obvious_queries_work(workspace):
    workspace.ingest(KITCHEN)
    assert column(workspace, "MATCH (c:Class)-[:HAS_LABEL]->(:Label {text: 'zest'}) RETURN c.curie") == [
        "kitchen:Zest"
    ]
    assert column(workspace, "MATCH (:Class)-[:RELATED_TO {property: 'part_of'}]->(c) RETURN c.label") == [
        "Lemon"
    ]
    assert column(
        workspace, "MATCH (:Ontology {name: 'kitchen'})-[:HAS_VERSION]->(v:Version) RETURN v.number"
    ) == [1]


def test_the_same_bytes_are_stored_once(workspace, tmp_path):
    first = workspace.ingest(KITCHEN)
    nodes = column(workspace, "MATCH (n) RETURN count(n)")
    (tmp_path / "copy.owl").write_bytes(KITCHEN.read_bytes())
    again = workspace.ingest(tmp_path / "copy.owl")
    assert (first.new, again.new, again.ontology, again.version) == (True, False, "kitchen", 1)
    assert column(workspace, "MATCH (n) RETURN count(n)") == nodes


def test_only_versions_in_use_are_classes(workspace, tmp_path):
    versions = "MATCH (c:Class {iri: $iri}) RETURN c.version"
    workspace.match(turtle(tmp_path, "a", classes("Leaf")), turtle(tmp_path, "b", classes("Leaf")))
    for extra in ("Root", "Stem"):
        workspace.ingest(turtle(tmp_path, "a", classes("Leaf", extra)))
    assert column(workspace, versions, iri=A + "Leaf") == [1, 3]
    workspace.match("a", "b")
    assert column(workspace, versions, iri=A + "Leaf") == [3]
    assert column(workspace, "MATCH (s)-[:MAPS_TO]->() RETURN s.version") == [3]
    workspace.remove("a@2")
    assert [e.iri for e in workspace.show("a@1")[1].classes] == [A + "Leaf"]
    assert [m.pair for m in workspace.mappings("a-b", run=1)] == [(A + "Leaf", B + "Leaf")]


def test_an_interrupted_ingest_shows_nothing_and_is_cleared(workspace, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ontologies, "publish_version", interrupt)
        workspace.ingest(KITCHEN)
    assert workspace.list().versions == ()
    assert column(workspace, "MATCH (c:Class) RETURN c") == []
    stored = workspace.ingest(KITCHEN)
    assert column(workspace, "MATCH (e:OntolaceEntity) RETURN count(e)") == [
        stored.classes + stored.properties
    ]


def test_removal_leaves_only_other_peoples_nodes(workspace, driver):
    driver.execute_query(
        "CREATE (:Class {iri: 'mine'})-[:MAPS_TO {alignment: 'm'}]->(:Label {text: 'lemon'})"
    )
    workspace.match(KITCHEN, SHOP, name="m")
    with pytest.raises(InputError, match="first remove the alignment m"):
        workspace.remove("kitchen")
    assert [workspace.remove(name) for name in ("m", "kitchen", "shop")] == [
        "alignment",
        "ontology",
        "ontology",
    ]
    assert column(workspace, "MATCH (n) WHERE NOT n:OntolaceSchema RETURN labels(n)") == [
        ["Class"],
        ["Label"],
    ]
    assert column(workspace, "MATCH ()-[r]->() RETURN type(r)") == ["MAPS_TO"]


def test_names_and_labels_stay_text(workspace, tmp_path):
    text = "x'}) DETACH DELETE n `$id` {"
    workspace.ingest(turtle(tmp_path, "a", f':X a owl:Class ; rdfs:label "{text}" .'), name=text)
    assert workspace.show(text)[1].classes[0].label == text


def test_two_ontologies_with_one_derived_name_stay_apart(workspace, tmp_path):
    one = turtle(tmp_path, "x/core", classes("Leaf"), file="1.ttl")
    other = turtle(tmp_path, "y/core", classes("Leaf"), file="2.ttl")
    assert [workspace.ingest(path).ontology for path in (one, other)] == ["core", "core-2"]


def test_the_frontier_pairs_parents_and_children_within_the_limit(workspace, tmp_path):
    lines = ("Top", "Mid < Top", "X < Mid", "Y < Mid")
    for name in "ab":
        workspace.ingest(turtle(tmp_path, name, classes(*lines)))
    store = workspace._context.store()

    def expand(limit, *mapped):
        pairs = [(A + name, B + name) for name in ("Mid", *mapped)]
        found = Traversal(store.connection, store.ontologies.versions()).expand(pairs[:1], pairs, limit)
        return sorted(one.removeprefix(A) + other.removeprefix(B) for one, other in found)

    assert expand(4) == ["TopTop", "XX", "XY", "YX", "YY"]
    assert expand(3) == ["TopTop"]
    assert expand(3, "X") == ["TopTop", "YY"]

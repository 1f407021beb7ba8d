import re
import shutil

import owlready2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import KITCHEN, SHOP, A, B, classes, turtle, workshop

from ontolace import Mapping
from ontolace.core.mapping import mapped
from ontolace.matcher.extension import extend
from ontolace.matcher.selection import select


def test_the_example_finds_more_than_equal_labels(workspace):
    result = workspace.match(KITCHEN, SHOP)
    found = {m.subject_label: m.object_label for m in result.mappings}
    wanted = {
        "Yoghurt": "yogurt",
        "Aubergine": "eggplant",
        "Red onion": "onions, red",
        "Skimmed milk": "skim milk",
    }
    assert wanted.items() <= found.items()
    assert "Mace" not in found
    edges = workspace.query(
        "MATCH (s:Class)-[m:MAPS_TO]->(o:Class) RETURN s.iri, o.iri, m.score, m.embedding"
    )
    assert sorted(tuple(row.values()) for row in edges.rows) == [
        (*m.pair, m.score, m.evidence["embedding"]) for m in result.mappings
    ]


def test_training_is_repeatable(workspace, home, tmp_path):
    source, target, right = workshop(tmp_path)
    first = workspace.match(source, target, steps=5, seed=5)
    found = {m.pair for m in first.mappings}
    assert len(found & right) >= 0.95 * max(len(found), len(right))
    for cache in ("models", "outputs"):
        shutil.rmtree(home / cache)
    second = workspace.match(source, target, steps=5, seed=5)
    assert "train" in first.seconds.keys() & second.seconds.keys()
    assert second.mappings == first.mappings


def test_deprecated_and_context_classes_are_not_mapped(workspace, tmp_path):
    flags = """:Root owl:deprecated true .
    :Stem <http://oaei.ontologymatching.org/bio-ml/ann/use_in_alignment> false ."""
    body = classes("Leaf", "Root", "Stem")
    result = workspace.match(turtle(tmp_path, "a", body + flags), turtle(tmp_path, "b", body))
    assert [m.pair for m in result.mappings] == [(A + "Leaf", B + "Leaf")]


def test_an_empty_result_says_why(workspace, tmp_path):
    result = workspace.match(
        turtle(tmp_path, "a", classes("Volcano")), turtle(tmp_path, "b", classes("Invoice"))
    )
    assert result.mappings == ()
    assert re.match("No mappings were found: (no two classes|the best pair)", result.warnings[0])


def test_owlready2_ontologies_are_inputs(workspace, tmp_path):
    ontology = owlready2.World().get_ontology("http://example.org/a")
    with ontology:
        type("Leaf", (owlready2.Thing,), {})
    result = workspace.match(ontology, turtle(tmp_path, "b", classes("Leaves", "Leaf")))
    assert [m.pair for m in result.mappings] == [(A + "Leaf", B + "Leaf")]
    assert not workspace.ingest(ontology).new


def test_anatomy_is_above_its_floor(workspace, benchmarks):
    anatomy = benchmarks / "anatomy"
    result = workspace.match(anatomy / "source.owl.gz", anatomy / "target.owl.gz")
    assert result.training.steps and result.repair.checked_by
    assert workspace.evaluate(result.alignment, anatomy / "reference.rdf").f1 >= 0.915


def test_extension_follows_good_pairs_round_a_cycle_and_scores_each_once():
    scored = []

    def expand(frontier, _):
        return [pair for n, _ in frontier for pair in (((n + 1) % 4, "good"), (n + 10, "bad"))]

    def score(pairs, rounds):
        scored.extend(pairs)
        return [0.95 if kind == "good" else 0.5 for _, kind in pairs], rounds + 1

    assert extend([(0, "good")], expand, score, 0.9, 0) == ({(n, "good"): 0.95 for n in (1, 2, 3)}, 4)
    assert len(scored) == len(set(scored)) == 7


ends = st.sampled_from("abcd")


@given(st.lists(st.builds(Mapping, ends, ends, score=st.floats(0, 1)), unique_by=lambda m: m.pair))
def test_selection_is_one_to_one_and_stable(scored):
    chosen = mapped(select(scored, 0.5, lambda _: False))
    assert len({m.subject for m in chosen}) == len({m.object for m in chosen}) == len(chosen)
    for left_out in (m for m in scored if m.score >= 0.5 and m not in chosen):
        rivals = [m for m in chosen if m.subject == left_out.subject or m.object == left_out.object]
        assert max(m.score for m in rivals) >= left_out.score


@pytest.mark.parametrize("effort", ["fast", "balanced", "thorough"])
def test_one_class_each_is_enough(workspace, tmp_path, effort):
    ontologies = (turtle(tmp_path, name, classes("Leaf")) for name in "ab")
    assert len(workspace.match(*ontologies, effort=effort).mappings) == 1

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import KITCHEN, SHOP, A, B, classes, mapping_file, turtle, workshop

from ontolace.alignment.matchers import resumed
from ontolace.core.progress import Tracker
from ontolace.matcher.lace.evidence import among_rivals, by_itself, contenders, wording
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.lace.pair_evidence import PairEvidence


def labelled(*labels, extra=""):
    return "\n".join(f':c{n} a owl:Class ; rdfs:label "{label}" .' for n, label in enumerate(labels)) + extra


def found(result):
    return {(m.subject_label, m.object_label) for m in result.mappings}


def test_variants_match_and_near_opposites_do_not(workspace, tmp_path):
    same = {
        "Third cervical vertebra": "cervical vertebra III",
        "Oesophageal tumour": "esophageal tumors",
        "Gall bladder wall": "wall of gallbladder",
        "Nerve fibre": "nerve fiber",
        "CNS neoplasm": "central nervous system neoplasm",
    }
    different = {
        "Left renal artery": "right renal artery",
        "Type 1 diabetes": "type 2 diabetes",
        "Hodgkin lymphoma": "non-Hodgkin lymphoma",
        "Chromosome X": "chromosome 10",
        "Aspirin 0.5 mg": "aspirin 0.05 mg",
        "CD4+ CD8- cell": "CD4- CD8+ cell",
        "Myelinated axon": "unmyelinated axon",
    }
    pairs = same | different
    result = workspace.match(
        turtle(tmp_path, "a", labelled(*pairs)), turtle(tmp_path, "b", labelled(*pairs.values()))
    )
    assert found(result) == set(same.items())


def test_a_background_bridges_by_synonyms_and_xrefs_and_is_named(cli, tmp_path):
    source, target = (
        turtle(tmp_path, "a", labelled("Bow", "Stern")),
        turtle(tmp_path, "b", labelled("Prow", "Aft")),
    )
    Path("ships.obo").write_text(
        '[Term]\nid: S:1\nname: bow\nsynonym: "prow" EXACT []\n\n'
        f"[Term]\nid: S:2\nname: rear\nxref: {A}c1\nxref: b:c1\n"
    )
    assert cli("match", source, target, "--json").json["mappings"] == 0
    assert cli("match", source, target, "--background", "ships.obo", "--json").json["mappings"] == 2
    assert "via ships.obo" in cli("explain", "a-b", "stern").out
    assert cli("explain", "a-b", "bow", "aft", "--json").json[0]["evidence"]["bridged_elsewhere"] > 0


def test_xrefs_between_the_inputs_can_be_turned_off(cli, tmp_path):
    source = turtle(tmp_path, "a", labelled("Bow", extra=f':c0 obo:hasDbXref "{B}c0" .'))
    target = turtle(tmp_path, "b", labelled("Prow", "Galley"))
    counts = [cli("match", source, target, *off, "--json").json["mappings"] for off in ([], ["--no-xrefs"])]
    assert counts == [1, 0]


def test_cardinality_is_inferred_or_given(workspace, tmp_path):
    things = ["bowl", "hammer", "wheel", "pipe", "ladder"]
    narrow = "".join(f':c{n} skos:altLabel "{thing}" .' for n, thing in enumerate(things))
    source = turtle(tmp_path, "a", labelled(*(f"common {t}" for t in things), *things, extra=narrow))
    target = turtle(tmp_path, "b", labelled(*things))
    result = workspace.match(source, target)
    assert (result.chosen["cardinality"], len(result.mappings)) == ("one-to-many", 10)
    assert found(workspace.match(source, target, cardinality="one-to-one")) == {(t, t) for t in things}


def test_a_known_mapping_and_a_definition_count_as_evidence(workspace, tmp_path):
    define = ':{} skos:definition "A flat green organ for photosynthesis" .'.format
    source = turtle(tmp_path, "a", classes("Flora", "GreenLeaf < Flora") + define("GreenLeaf"))
    target = turtle(tmp_path, "b", classes("Kingdom", "Leaf < Kingdom") + define("Leaf"))
    parents = []
    for known in (None, mapping_file(tmp_path, "Flora = Kingdom")):
        workspace.match(source, target, known=known)
        (leaf,) = workspace.explain("a-b", "green leaf", "leaf")
        parents.append(leaf.mapping.evidence["parents"])
        assert leaf.weights["definition"] > 1
    assert parents[0] == 0 < parents[1]


def test_the_weights_add_up_to_the_score_for_any_pair(workspace):
    workspace.match(KITCHEN, SHOP, repair="horn")
    for pair, outcome in (
        (("skimmed milk", "skim milk"), "mapped"),
        (("yoghurt", "mandolins"), "unconsidered"),
    ):
        (candidate,) = workspace.explain("kitchen-shop", *pair)
        assert candidate.outcome == outcome
        assert 1 / (1 + math.exp(-sum(candidate.weights.values()))) == pytest.approx(
            candidate.mapping.score, abs=0.005
        )
        assert len(candidate.weights) > 10


@pytest.mark.parametrize("seed", range(3))
def test_evidence_that_is_worked_out_in_parts_is_that_of_the_whole(workspace, tmp_path, seed):
    workspace.match(*workshop(tmp_path)[:2], effort="fast", repair="none")
    lace = resumed(workspace._context.run("a-b"), workspace._context, Tracker())
    candidates, lexicon = lace.candidates, Lexicon(**lace.state["lexicon"])
    pair, vectors, generator = candidates.pair, candidates.vectors, np.random.default_rng(seed)
    first, table = generator.random(len(candidates.codes)) < 0.5, candidates.table(slice(None))
    half = replace(candidates, by_pair=PairEvidence(pair, vectors, lexicon), codes=candidates.codes[first])
    assert half.evidence
    grown = half.including(candidates.codes)
    for name, values in candidates.evidence.items():
        np.testing.assert_allclose(grown.evidence[name][grown.rows(candidates.codes)], values, atol=1e-5)

    visible = tuple(generator.random(len(side.text)) > 0.2 for side in pair.sides)
    rows, found = candidates.without(visible, np.ones(len(table), bool))
    whole = among_rivals(
        pair, table, by_itself(pair, candidates.vectors, table, visible), np.zeros(len(table), bool)
    )
    assert rows.any()
    assert rows.tolist() == contenders(whole).tolist()
    for name, values in (whole | wording(pair, table, candidates.by_pair.differences, visible)).items():
        np.testing.assert_allclose(found[name], values[rows], atol=1e-5)

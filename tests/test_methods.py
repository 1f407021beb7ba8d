"""The contract that every method keeps."""

from functools import partial

import pytest
from support import MINILM, A, B, classes, mapping_file, turtle

from ontolace.model.progress import Tracker
from ontolace.workflow.match import resumed

METHODS = ["lace", "bertmap", "sorbet", "string", "edit", "cls", "mean"]
QUICK = {"model": MINILM, "steps": 2, "repair": "horn"}


@pytest.fixture
def plants(tmp_path):
    shared = classes("Plant", "Leaf < Plant", "Root < Plant", "Stem < Plant", "Bud < Stem", "Thorn < Stem")
    flags = """:Thorn owl:deprecated true .
    :Bud <http://oaei.ontologymatching.org/bio-ml/ann/use_in_alignment> false ."""
    return (
        turtle(tmp_path, "a", shared + classes("ColouredFlower < Plant", "Invoice") + flags),
        turtle(tmp_path, "b", shared + classes("ColoredFlower < Plant", "Volcano", "Stalk < Plant")),
    )


@pytest.mark.parametrize("method", METHODS)
def test_the_contract(workspace, home, tmp_path, plants, method):
    known = mapping_file(tmp_path, "Stem = Stalk")
    result = workspace.match(*plants, method=method, known=known, **QUICK)
    found = {(m.subject.removeprefix(A), m.object.removeprefix(B)) for m in result.mappings}
    assert {("Plant", "Plant"), ("Leaf", "Leaf"), ("Root", "Root"), ("Stem", "Stalk")} <= found
    assert {subject for subject, _ in found}.isdisjoint({"Thorn", "Bud", "Invoice"})
    assert ("Stem", "Stem") not in found
    assert all(0 < m.score <= 1 and m.subject_label and m.object_label for m in result.mappings)
    assert workspace.query("MATCH ()-[m:MAPS_TO]->() RETURN count(m) AS n").rows == [{"n": len(found)}]

    again = workspace.match(*plants, known=known, trained=result.alignment, name="again", repair="horn")
    assert (again.method, again.mappings) == (method, result.mappings)
    assert "train" not in again.seconds

    session = workspace._session
    run, store = session.run("again"), session.store()
    expand = partial(store.ontologies.expand, *(version.id for version in session.versions(run)), limit=1024)
    mappings, _ = resumed(run, store, session.home, Tracker()).match(expand)
    assert {m for m in result.mappings if m.origin != "known"} <= set(mappings)

    lists = tmp_path / "lists.tsv"
    candidates = [B + name for name in ("Absent", "Volcano", "Leaf", "Root")]
    lists.write_text(f"SrcEntity\tTgtEntity\tTgtCandidates\n{A}Root\t{B}Root\t{candidates}\n")
    ranked = workspace.rank("again", lists, output=tmp_path / "ranked.tsv")
    assert (ranked.mrr, ranked.hits_at_1) == (1, 1)
    assert (tmp_path / "ranked.tsv").read_text().strip().endswith("Absent']")
    assert workspace.rank("again", lists, subsumption=True).answered == 1


@pytest.mark.parametrize("method", METHODS)
def test_one_class_each_is_enough(workspace, tmp_path, method):
    ontologies = (turtle(tmp_path, name, classes("Leaf")) for name in "ab")
    assert len(workspace.match(*ontologies, method=method, **QUICK).mappings) == 1


def test_validation_chooses_the_threshold(cli, tmp_path, plants):
    mapping_file(tmp_path, "Leaf = Leaf", "ColouredFlower = ColoredFlower", name="loose.tsv")
    mapping_file(tmp_path, "Leaf = Leaf", "Root ? Root", name="strict.tsv")
    chosen = [
        cli("match", *plants, "--method", "edit", "--validation", file, "--json").json["chosen"]["threshold"]
        for file in ("loose.tsv", "strict.tsv")
    ]
    assert chosen == [0.93, 0.999]
    assert "does not use --validation" in cli("match", *plants, "--validation", "loose.tsv").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--method", "bertmap", "--model", MINILM, "--set", "corpora=co"], "co needs --known"),
        (["--set", "direction=up"], "'src2tgt'"),
        (["--set", "steps"], "NAME=VALUE"),
        (["--trained", "./"], "is missing"),
        (["--background", "absent.obo"], "absent.obo: no such file"),
    ],
)
def test_wrong_options_are_named(cli, plants, arguments, words):
    assert words in cli("match", *plants, *arguments).error

"""The contract that every method keeps."""

import json

import pytest
from support import MINILM, A, B, classes, mapping_file, turtle

from ontolace import Decision, Verdict
from ontolace.exchange.formats import read_mappings

METHODS = ["lace", "bertmap", "sorbet", "string", "edit", "cls", "mean", "spelling", "initials"]
QUICK = {"model": MINILM, "steps": 2}
SHARED = classes("Plant", "Leaf < Plant", "Root < Plant", "Stem < Plant", "Bud < Stem", "Thorn < Stem")
TARGET = SHARED + classes("ColoredFlower < Plant", "Volcano", "Stalk < Plant", "Buds < Stem")


@pytest.fixture
def plants(tmp_path, register):
    register(spelling="plug_ins:spelling", initials="plug_ins:Initials")
    flags = """:Thorn owl:deprecated true .
    :Bud <http://oaei.ontologymatching.org/bio-ml/ann/use_in_alignment> false ."""
    source = SHARED + classes("ColouredFlower < Plant", "Invoice", "Seed") + flags
    return turtle(tmp_path, "a", source), turtle(tmp_path, "b", TARGET)


def names(mappings):
    return {(m.subject.removeprefix(A), m.object.removeprefix(B)) for m in mappings}


@pytest.mark.parametrize("method", METHODS)
def test_the_contract(workspace, cli, tmp_path, plants, method):
    known = mapping_file(tmp_path, "Stem = Stalk")
    result = workspace.match(*plants, method=method, known=known, **QUICK)
    found, threshold = names(result.mappings), result.chosen["threshold"]
    right = {("Plant", "Plant"), ("Leaf", "Leaf"), ("Root", "Root"), ("Stem", "Stalk")}
    assert right <= found <= {*right, ("ColouredFlower", "ColoredFlower")}
    assert all(threshold <= m.score <= 1 and m.subject_label and m.object_label for m in result.mappings)
    assert workspace.query("MATCH ()-[m:MAPS_TO]->() RETURN count(m) AS n").rows == [{"n": len(found)}]
    considered = names(candidate.mapping for candidate in workspace.review_session("a-b").pairs())
    assert {subject for subject, _ in considered}.isdisjoint({"Thorn", "Bud"})

    again = workspace.match(*plants, known=known, trained="a-b", name="again")
    assert (again.method, again.mappings) == (method, result.mappings)
    assert "train" not in again.seconds

    assert "Mapped: Leaf = Leaf" in cli("explain", "a-b", "a:Leaf").out
    (far,) = workspace.explain("a-b", "Invoice", "Volcano")
    assert far.outcome != "mapped"
    assert far.mapping.score < threshold

    candidates = [B + name for name in ("Absent", "Volcano", "Leaf", "Root")]
    (lists := tmp_path / "lists.tsv").write_text(
        f"SrcEntity\tTgtEntity\tTgtCandidates\n{A}Root\t{B}Root\t{candidates}\n"
    )
    assert workspace.rank("a-b", lists, output=tmp_path / "ranked.tsv").mrr == 1
    assert (tmp_path / "ranked.tsv").read_text().strip().endswith("Absent']")
    assert workspace.rank("a-b", lists, subsumption=True).answered == 1

    assert names(item for item in workspace.queue("a-b") if item.mapped) == found - {("Stem", "Stalk")}
    decisions = [
        Decision(A + "Root", B + "Root", Verdict.REJECT),
        Decision(A + "Leaf", B + "Leaf", Verdict.ACCEPT),
    ]
    workspace.review("a-b", decisions)
    reviewed = found - {("Root", "Root")}
    assert names(workspace.mappings("a-b")) == reviewed

    assert workspace.learn("a-b").run == 2
    learnt = workspace.mappings("a-b")
    assert right - {("Root", "Root")} <= names(learnt) <= reviewed | {("ColouredFlower", "ColoredFlower")}
    assert all(m.score >= threshold for m in learnt if m.status == "predicted")

    update = workspace.update("a-b", target=turtle(tmp_path, "b", TARGET + classes("Seed")))
    assert (names(update.added), names(update.removed), update.run) == ({("Seed", "Seed")}, set(), 3)
    assert "train" not in update.seconds

    assert workspace.restore("a-b", 1).target == "b@1"
    workspace.export("a-b", file := tmp_path / "out.sssom.tsv")
    exported = read_mappings(file)
    assert names(exported.mappings) == reviewed
    assert {decision.claim for decision in exported.decisions} == {decision.claim for decision in decisions}


@pytest.mark.parametrize("method", METHODS)
def test_one_class_each_is_enough(workspace, tmp_path, plants, method):
    ontologies = (turtle(tmp_path, name, classes("Leaf")) for name in "ab")
    assert names(workspace.match(*ontologies, method=method, **QUICK).mappings) == {("Leaf", "Leaf")}


def test_a_sorbet_run_that_recorded_no_threshold_keeps_its_own(workspace, driver, plants):
    workspace.match(*plants, method="sorbet", **QUICK)
    stored = workspace.list().runs[0].settings | {"chosen": {}}
    driver.execute_query("MATCH (run:Run) SET run.settings = $text", text=json.dumps(stored))
    driver.execute_query("MATCH (:Class {label: 'Root'})-[m:MAPS_TO]->() SET m.score = 0.6")
    workspace.review("a-b", [Decision(A + "Leaf", B + "Leaf", Verdict.ACCEPT)])
    assert names(workspace.learn("a-b").removed) == {("Root", "Root")}
    assert names(workspace.update("a-b", full=True).added) == {("Root", "Root")}


def test_validation_chooses_the_threshold(workspace, cli, tmp_path, plants):
    mapping_file(tmp_path, "Leaf = Leaf", "ColouredFlower = ColoredFlower", name="loose.tsv")
    mapping_file(tmp_path, "Leaf = Leaf", "Root ? Root", "ColouredFlower ? Volcano", name="strict.tsv")
    for file, threshold in (("loose.tsv", 0.93), ("strict.tsv", 0.999)):
        result = workspace.match(*plants, method="edit", validation=file)
        assert result.chosen["threshold"] == threshold
        assert (("ColouredFlower", "ColoredFlower") in names(result.mappings)) == (file == "loose.tsv")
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

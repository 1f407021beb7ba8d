import io
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import KITCHEN, MINILM, SHOP, classes, mapping_file, turtle, workshop

from ontolace import ProgressEvent
from ontolace.core import progress
from ontolace.matcher.neural import pretrained, trainer
from ontolace.matcher.neural.trainer import Objective, TrainingPlan, train


def course(stop_at=None, validation_losses=None):
    weight, seen = torch.nn.Parameter(torch.zeros(3)), []

    def loss(step, generator):
        if step == stop_at:
            raise KeyboardInterrupt
        return (torch.nn.functional.dropout(weight) - generator.random()).square().sum()

    def validation_loss():
        seen.append(weight.detach().clone())
        return validation_losses[len(seen) - 1]

    return Objective({"weight": weight}, loss, validation_losses and validation_loss), seen


def test_an_interrupted_training_ends_with_the_same_weights(tmp_path, monkeypatch):
    plan, steps = TrainingPlan(20, 0.1, seed=1), []
    whole, _ = train(course()[0], plan, tmp_path / "unused", steps.append)
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        train(course(stop_at=12)[0], plan, tmp_path / "checkpoint", steps.append)
    resumed, _ = train(course(stop_at=3)[0], plan, tmp_path / "checkpoint", steps.append)
    assert torch.equal(resumed["weight"], whole["weight"])


def test_the_best_validated_weights_are_kept(tmp_path):
    lesson, seen = course(validation_losses=[3, 1, 2, 4])
    weights, _ = train(lesson, TrainingPlan(20, 0.1, 0, validations=4), tmp_path / "unused", lambda _: None)
    assert [torch.equal(weights["weight"], then) for then in seen] == [False, True, False, False]


def test_a_time_budget_ends_training(tmp_path):
    assert (
        train(course()[0], TrainingPlan(10**8, 0.1, 0, seconds=1e-9), tmp_path / "unused", lambda _: None)[1]
        == 1
    )


def test_a_long_stage_gets_an_estimate(monkeypatch):
    log, clock = progress.log_lines((stream := io.StringIO()).write), iter([0, 1, 5, 9])
    with monkeypatch.context() as patch:
        patch.setattr(progress.time, "monotonic", clock.__next__)
        for done in range(4):
            log(ProgressEvent("train", "Training", done, 302))
    assert stream.getvalue() == "Training ...\nTraining: about 20 min left\n"


def test_one_model_is_trained_on_several_pairs_and_applied(cli, tmp_path):
    pairs = (*workshop(tmp_path)[:2], KITCHEN, SHOP)
    trained = cli("train", *pairs, "--steps", 2, "-o", "model", "--json").json
    assert (trained["pairs"], trained["steps"]) == (2, 2)
    result = cli("match", KITCHEN, SHOP, "--trained", "model", "--repair", "horn", "--json").json
    assert "train" not in result["seconds"]
    assert result["mappings"] > 15
    assert "new or empty" in cli("train", *pairs, "-o", "model").error
    assert "in pairs" in cli("train", KITCHEN, "-o", "other").error
    assert "leave out --method" in cli("match", KITCHEN, SHOP, "--trained", "model", "--method", "edit").error


def test_a_bundle_trains_and_scores_without_our_dependencies(workspace, tmp_path):
    options, folder = {"method": "bertmap", "steps": 3, "candidates": 2}, tmp_path / "bundle"
    workspace.train([(KITCHEN, SHOP)], folder, bundle=True, model=MINILM, **options)
    assert sum(path.stat().st_size for path in folder.rglob("*")) < 64 << 20
    absent = ["neo4j", "pyoxigraph", "sentence_transformers", "platformdirs", "jpype"]
    program = f"import sys, runpy; sys.modules.update(dict.fromkeys({absent})); "
    program += "runpy.run_path('bundle', run_name='__main__')"
    ran = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    result = workspace.match(KITCHEN, SHOP, trained=folder, extension_limit=0, repair="horn", **options)
    assert {"Aubergine", "Spinach"} <= {mapping.subject_label for mapping in result.mappings}
    assert "train" not in result.seconds
    assert len(list((folder / "outputs").iterdir())) == 1


def test_a_run_keeps_its_model_when_the_hub_has_a_newer_one(monkeypatch):
    pretrained.load_transformer(MINILM)
    revision = pretrained.revision_of(MINILM)
    assert pretrained.pinned(MINILM, revision) == MINILM
    monkeypatch.setattr(pretrained, "revision_of", lambda _: "newer")
    assert Path(pretrained.pinned(MINILM, revision)).name == revision


def test_the_graph_shows_what_a_model_was_trained_on(workspace, driver, tmp_path):
    def rows(name, **more):
        return workspace.named_query(name, {"alignment": "a-b", **more}).rows

    def pairs(corpus):
        return {frozenset((row["one"], row["other"])) for row in rows("training-examples", corpus=corpus)}

    source, target, _ = workshop(tmp_path)
    target.write_text(target.read_text().replace(" item", ""))
    known = mapping_file(tmp_path, "c0 < hammer")
    training = workspace.match(source, target, known=known, steps=2, repair="none").training
    examples = rows("training-examples")
    assert sum(not row["held_out"] for row in examples) == training.examples < len(examples)
    assert {row["answer"] for row in rows("training-examples", corpus="decisions")} == {"narrower"}
    synonyms = {row["synonym"]: row["label"] for row in rows("synonyms")}
    assert set() < pairs("synonyms") <= set(map(frozenset, synonyms.items()))
    parents = {frozenset((row["label"], row["parent"])) for row in rows("parents")}
    assert set() < {pair for pair in pairs("parents") if pair.isdisjoint(synonyms)} <= parents
    families = [set(row["siblings"]) for row in rows("siblings")]
    siblings = [{synonyms.get(name, name) for name in pair} for pair in pairs("siblings")]
    assert siblings
    assert all(any(pair <= family for family in families) for pair in siblings)
    anchors = {row["label"] for row in rows("anchors")}
    assert {not pair.isdisjoint(anchors) for pair in pairs("anchors")} == {True}

    workspace.update("a-b", full=True)
    assert rows("training-examples") == examples
    workspace.match(source, target, effort="fast", repair="none")
    assert rows("training-examples") == []
    workspace.prune("a-b")
    assert driver.execute_query("MATCH ()-[:TRAINED_ON]->(n) RETURN n").records == []


def test_a_first_match_reads_its_labels_from_the_graph(workspace, driver, tmp_path):
    for name, label in (("a", "Oboe"), ("b", "Tractor")):
        workspace.ingest(turtle(tmp_path, name, classes(label)))
    driver.execute_query("MATCH (:Class {label: 'Tractor'})-[has:HAS_LABEL]->() SET has.written = 'Oboe'")
    assert len(workspace.match(tmp_path / "a.ttl", tmp_path / "b.ttl", method="string").mappings) == 1

"""Methods from other packages: how they are found, and what happens when one is at fault."""

import math
import re
import shutil

import numpy as np
import pytest
from plug_ins import Initials, spelling
from support import KITCHEN, MINILM, ROOT, SHOP, A, B, classes, turtle

from ontolace import InputError, Method, OntolaceError, Workspace


@pytest.fixture
def files(tmp_path):
    return [turtle(tmp_path, name, classes("Plant", "Leaf < Plant")) for name in "ab"]


def test_the_documented_example_runs(workspace, tmp_path, monkeypatch, capsys):
    examples = re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs" / "methods.md").read_text(encoding="utf-8")
    )
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for example in examples:
        exec(example, {})
    assert capsys.readouterr().out.count("Spinach = spinach") == len(examples) == 2


def test_extension_finds_a_mapping_that_the_candidates_missed(workspace, tmp_path):
    class OnlyRoots(Method):
        def candidates(self, source, target, learnt):
            return [(s, o) for s in source for o in target if not s.parents and not o.parents]

        def score(self, pairs, learnt):
            return [float(s.label == o.label) for s, o in pairs]

    body = classes("Plant", "Leaf < Plant", "Vein < Leaf")
    files = turtle(tmp_path, "a", body), turtle(tmp_path, "b", body)
    workspace.match(*files, method=OnlyRoots)
    edges = workspace.query("MATCH (s)-[m:MAPS_TO]->() RETURN s.label AS label, m.origin AS origin").rows
    assert {row["label"]: row["origin"] for row in edges} == {
        "Plant": "model",
        "Leaf": "extension",
        "Vein": "extension",
    }
    assert len(workspace.match(*files, method=OnlyRoots(), extension_limit=0).mappings) == 1


def test_bertmap_s_extension_finds_the_pair_that_its_index_ranked_second(workspace, tmp_path, monkeypatch):
    def knowing(self, source, target, least):
        return np.array(
            [0.9999 * (pair == (A + "RedApple", B + "Pippin")) for pair in self.pair.iris(source, target)]
        )

    monkeypatch.setattr("ontolace.matcher.papers.bertmap.BertMap.scores", knowing)
    files = (
        turtle(tmp_path, "a", classes("Fruit", "RedApple < Fruit")),
        turtle(tmp_path, "b", classes("Fruit", "Pippin < Fruit", "RedCar")),
    )
    result = workspace.match(*files, method="bertmap", model=MINILM, steps=0)
    assert {(m.object_label, m.origin) for m in result.mappings} == {
        ("Fruit", "exact"),
        ("Pippin", "extension"),
    }


def test_a_large_task_gives_a_function_the_classes_that_are_spelt_alike(workspace, monkeypatch):
    asked = []

    def counting(pairs):
        asked.extend(pairs)
        return spelling(pairs)

    monkeypatch.setattr("ontolace.matcher.plug_in.ALL_PAIRS", 0)
    result = workspace.match(KITCHEN, SHOP, method=counting, extension_limit=0)
    assert ("Yoghurt", "yogurt") in {(m.subject_label, m.object_label) for m in result.mappings}
    assert len(asked) < result.source_classes * result.target_classes / 4


def test_another_workspace_needs_the_object_before_it_stores_a_release(workspace, home, files, tmp_path):
    workspace.match(*files, method=spelling)
    release = turtle(tmp_path, "b", classes("Plant", "Leafs < Plant"))
    with Workspace(home) as other:
        with pytest.raises(InputError, match="spelling is not installed"):
            other.update("a-b", target=release)
        assert len(other.list().versions) == 2
        assert other.explain("a-b", "a:Leaf", "b:Plant")[0].outcome != "mapped"
        with pytest.raises(InputError, match="not made by Initials"):
            other.update("a-b", target=release, method=Initials)
        assert [c.object for c in other.update("a-b", target=release, method=spelling).added] == [B + "Leafs"]


def test_what_a_method_learnt_travels_in_a_folder(workspace, files, tmp_path, register):
    register(initials="plug_ins:Initials")
    workspace.train([files], tmp_path / "model", method="initials")
    result = workspace.match(*files, trained=tmp_path / "model")
    assert (result.method, len(result.mappings), "train" in result.seconds) == ("initials", 2, False)
    with pytest.raises(InputError, match="cannot train initials"):
        workspace.train([files], tmp_path / "bundle", method="initials", bundle=True)


@pytest.mark.parametrize(
    ("method", "words"),
    [
        (lambda pairs: [0.5], "gave 1 scores for 4 pairs"),
        (lambda pairs: [2] * len(pairs), "gave the score 2.0"),
        (lambda pairs: [math.nan] * len(pairs), "gave the score nan"),
        (lambda pairs: 1 / 0, "failed: ZeroDivisionError"),
        (Method, "has to override score"),
        (7, "neither a function"),
    ],
)
def test_a_method_s_fault_is_named_and_makes_no_run(workspace, files, method, words):
    with pytest.raises(OntolaceError, match=words):
        workspace.match(*files, method=method)
    assert workspace.list().runs == ()


def test_only_registered_names_are_loaded(cli, workspace, files, register, tmp_path, monkeypatch):
    (tmp_path / "trap.py").write_text("open('sprung', 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "settings.toml").write_text('method = "trap:score"')
    assert "the installed methods are" in cli("match", *files, "--config", "settings.toml").error
    assert not (tmp_path / "sprung").exists()

    register(string="trap:score", twice="plug_ins:spelling", broken="absent:score")
    register("other", twice="plug_ins:Initials")
    assert cli("match", *files, "--method", "string", "--json").json["mappings"] == 2
    assert not (tmp_path / "sprung").exists()
    assert "uninstall one" in cli("match", *files, "--method", "twice").error
    assert "cannot be loaded: No module named 'absent'" in cli("match", *files, "--method", "broken").err

    def edit(pairs):
        return spelling(pairs)

    with pytest.raises(InputError, match="Another method is registered as edit"):
        workspace.match(*files, method=edit)

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import KITCHEN, SHOP


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ontolace", "match", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--effort" in result.stdout
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"torch", "neo4j", "numpy"})


def test_the_summary_suggests_commands_that_work(cli):
    summary = cli("match", KITCHEN, SHOP, "-o", "out.sssom.tsv", "--name", "my food").out
    assert str(Path("out.sssom.tsv").resolve()) in summary
    suggested = [line for line in summary.splitlines() if line.startswith("    ontolace")]
    assert len(suggested) >= 3
    for line in suggested:
        outcome = cli(*shlex.split(line.replace("REFERENCE", "out.sssom.tsv"))[1:])
        assert outcome.status == 0, outcome.err


@pytest.mark.parametrize("name", ["out.sssom.tsv", "out.rdf", "out.tsv"])
def test_every_export_holds_the_alignment(cli, name):
    result = cli("match", KITCHEN, SHOP, "--json").json
    assert cli("export", result["alignment"], "-o", name, "--json").json["mappings"] == result["mappings"]
    scores = cli("evaluate", result["alignment"], name, "--json").json
    assert (scores["f1"], scores["correct"]) == (1, result["mappings"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([KITCHEN, "absent.owl"], "absent.owl: no such file"),
        ([KITCHEN, "absent"], "absent: no such file or ontology"),
        ([KITCHEN, "empty.owl"], "empty.owl: the file is empty"),
        ([KITCHEN, "./"], "empty.owl: the file is empty"),
        ([KITCHEN, SHOP, "-o", "no/out.tsv"], "the folder no does not exist"),
        ([KITCHEN, SHOP, "-o", "out.docx"], "the name picks the format"),
        ([KITCHEN, SHOP, "--effort", "huge"], "'fast', 'balanced' or 'thorough'"),
        ([KITCHEN, SHOP, "--config", "typo.toml"], "did you mean effort?"),
        ([KITCHEN, SHOP, "--name", "a@b"], "cannot be a name"),
    ],
)
def test_bad_input_gets_one_line_and_stores_nothing(cli, arguments, words):
    Path("empty.owl").touch()
    Path("typo.toml").write_text('efort = "fast"')
    assert words in cli("match", *arguments).error
    assert cli("list", "--json").json == {"ontologies": [], "alignments": []}


def test_options_override_the_config_file(cli):
    Path("settings.yaml").write_text("seed: 7\neffort: thorough\n")
    cli("match", KITCHEN, SHOP, "--config", "settings.yaml", "--effort", "fast")
    settings = cli("list", "--json").json["alignments"][0]["runs"][0]["settings"]
    assert (settings["seed"], settings["effort"]) == (7, "fast")


def test_a_model_that_cannot_be_loaded_names_the_option(cli, tmp_path):
    (tmp_path / "not-a-model").mkdir()
    assert "--model" in cli("match", KITCHEN, SHOP, "--model", "not-a-model").error


def test_the_plain_listings(cli):
    cli("match", KITCHEN, SHOP)
    assert "kitchen-shop" in cli("list").out
    assert "Aubergine; Eggplant" in cli("show", "kitchen@1").out
    assert "running at bolt://127.0.0.1:" in cli("db", "status").out
    assert cli("remove", "kitchen-shop").out == "Removed the alignment kitchen-shop\n"


def test_the_doctor_names_a_problem_and_what_to_do_and_changes_nothing(cli, monkeypatch, tmp_path):
    checks = {own["name"]: own for own in cli("doctor", "--json").json["checks"]}
    assert list(checks) == ["device", "java", "neo4j", "model", "reader", "space", "memory"]
    assert checks["neo4j"]["found"].startswith("Running at")
    monkeypatch.setenv("ONTOLACE_HOME", str(tmp_path / "new"))
    monkeypatch.setenv("ONTOLACE_JARS", str(tmp_path / "jars"))
    told = cli("doctor")
    assert (told.status, "PROBLEM neo4j" in told.out, "unset ONTOLACE_JARS" in told.out) == (3, True, True)
    assert list(tmp_path.iterdir()) == []

"""No output, namesake or damaged file loses a user's work."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support import KITCHEN, SHOP, classes, turtle, workshop

from ontolace import Decision, InputError, Verdict


@pytest.fixture
def matched(cli, workspace):
    shutil.copy(KITCHEN, "kitchen.ttl")
    return workspace.match("kitchen.ttl", SHOP, effort="fast").mappings


def test_an_output_spares_inputs_and_verdicts_and_keeps_a_copy_of_the_unknown(cli, matched):
    assert (
        "an ontology that the workspace has read" in cli("export", "kitchen-shop", "-o", "kitchen.ttl").error
    )
    assert Path("kitchen.ttl").read_bytes() == KITCHEN.read_bytes()
    for command in ("queue", "export"):
        assert "Warning" not in cli(command, "kitchen-shop", "-o", "sheet.csv").err
    filled = Path("sheet.csv").read_text().replace(",,,\n", ",reject,ann,\n", 1)
    Path("sheet.csv").write_text(filled.replace(",reject,", ",rejct,"))
    assert "verdicts that are not recorded" in cli("queue", "kitchen-shop", "-o", "sheet.csv").error
    Path("sheet.csv").write_text(filled)
    assert "verdicts that are not recorded" in cli("export", "kitchen-shop", "-o", "sheet.csv").error
    assert "verdicts that are not recorded" in cli("match", KITCHEN, SHOP, "-o", "sheet.csv").error
    cli("review", "kitchen-shop", "--from", "sheet.csv")
    assert (
        "kept as sheet.csv.bak"
        in cli("export", "kitchen-shop", "-o", "sheet.csv", "--json").json["warnings"][0]
    )
    Path("sheet.csv").write_text("my notes")
    assert "kept as sheet.csv.2.bak" in cli("queue", "kitchen-shop", "-o", "sheet.csv").err
    assert [path.read_text() for path in sorted(Path().glob("*.bak"))] == ["my notes", filled]
    with zipfile.ZipFile("thesis.docx", "w") as thesis:
        thesis.writestr("word/document.xml", "<w/>")
    assert "is no backup" in cli("db", "backup", "thesis.docx").error


def test_a_table_with_a_namesake_is_another_ontology_unless_they_share_classes(cli):
    def ingested(*labels):
        Path("terms.csv").write_text(
            "id,label\n" + "".join(f"{n},{label}\n" for n, label in enumerate(labels))
        )
        outcome = cli("ingest", "terms.csv", "--json")
        return outcome.json["ontology"], outcome.json["version"], "shares almost no class" in outcome.err

    assert ingested("oak", "elm") == ("terms", 1, False)
    assert ingested("saw", "drill") == ("terms-2", 1, True)
    assert ingested("saw", "drill", "file")[:2] == ("terms-2", 2)
    assert ingested("oak", "ash") == ("terms", 2, False)


def test_the_journal_brings_back_every_decision_with_its_time(cli, workspace, matched, home):
    (journal := home / "decisions" / "kitchen-shop.jsonl").unlink(missing_ok=True)
    first, second, third = (mapping.pair for mapping in matched[:3])
    workspace.review(
        "kitchen-shop", [Decision(*first, Verdict.REJECT, comment="no,\n\u2028really")], reviewer="ann"
    )
    with journal.open("a") as file:
        file.write('{"decision": "cut sho')
    workspace.review(
        "kitchen-shop",
        [Decision(*second, Verdict.UNSURE), Decision(third[0], "", Verdict.NO_MATCH)],
        reviewer="bo",
    )
    workspace.review("kitchen-shop", [Decision(*first, Verdict.ACCEPT)], reviewer="ann")
    workspace.undo("kitchen-shop", reviewer="ann")
    before = workspace.decisions("kitchen-shop"), workspace.mappings("kitchen-shop")
    shutil.copy(journal, "kept.jsonl")
    workspace.remove("kitchen-shop", force=True)
    assert not journal.exists()
    workspace.match("kitchen.ttl", SHOP, effort="fast")
    result = cli("review", "kitchen-shop", "--from", "kept.jsonl", "--json").json
    assert (result["recorded"], "1 damaged line" in result["warnings"][0]) == (5, True)
    assert (workspace.decisions("kitchen-shop"), workspace.mappings("kitchen-shop")) == before
    assert cli("review", "kitchen-shop", "--from", "kept.jsonl", "--json").json["recorded"] == 0


def test_a_damaged_cache_rebuilds_itself_and_a_damaged_model_is_named(workspace, home, tmp_path):
    source, target, _ = workshop(tmp_path)
    before = workspace.match(source, target, seed=17)
    learnt = workspace._context.home.learnt(workspace.list().runs[-1])
    weights, cache = (
        learnt.specs["pairs"].weights_file(home),
        learnt.specs["encoder"].outputs_file(home),
    )
    for file in (weights, cache):
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    target.write_text(target.read_text() + classes("Anvil"))
    with pytest.raises(InputError, match=rf"{weights.name} is damaged.*run match again"):
        workspace.update("a-b", target=target)
    assert len(workspace.list().versions) == 2
    assert {m.pair for m in workspace.match("a", "b", seed=17).mappings} == {m.pair for m in before.mappings}


def test_a_version_is_read_again_if_the_reader_has_changed(workspace, driver, tmp_path):
    source, target = (
        turtle(tmp_path, "a", classes("Leaf", "Root")),
        turtle(tmp_path, "b", classes("Leaf", "Root")),
    )
    workspace.match(source, target, method="string")
    driver.execute_query(
        "MATCH (v:Version) SET v.fingerprint = v.sha256 + '/1/' + split(v.fingerprint, '/')[2]"
    )
    # An earlier reader is made to have misread one class.
    driver.execute_query("MATCH (c:Class {ontology: 'a', label: 'Root'}) SET c.deprecated = true")
    result = workspace.match("a", "b", method="string")
    assert (result.source, result.target, len(result.mappings)) == ("a@2", "b@1", 2)
    assert not workspace.ingest(target).new


def test_a_nearly_full_disk_is_named_before_anything_is_written(cli, workspace, monkeypatch):
    usage = shutil.disk_usage(Path())
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _: usage._replace(free=800_000))
        outcome = cli("ingest", KITCHEN)
    assert (outcome.status, "is full: it has 0.8 MB of space left" in outcome.err) == (1, True)
    assert json.loads(cli("ingest", KITCHEN, "--json").out)["version"] == 1

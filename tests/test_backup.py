import json
import zipfile
from pathlib import Path

import pytest
from support import CASES, KITCHEN, SHOP

from ontolace import DatabaseError, Decision, InputError, Verdict, Workspace
from ontolace.cypher import dump
from ontolace.ingest.reader import read_ontology

STORED = CASES / "workspaces"


def contents(workspace):
    inventory = workspace.list()
    return (
        inventory,
        [workspace.show(str(version)) for version in inventory.versions],
        [workspace.mappings(run.alignment, run=run.number) for run in inventory.runs],
        [(workspace.decisions(run.alignment), workspace.queue(run.alignment)) for run in inventory.runs],
    )


def test_a_backup_restores_whole_also_after_an_interruption(workspace, driver, tmp_path, monkeypatch):
    first = workspace.match(KITCHEN, SHOP, repair="horn").mappings[0]
    workspace.review("kitchen-shop", [Decision(*first.pair, Verdict.REJECT)])
    before, file = contents(workspace), tmp_path / "backup.zip"
    workspace.db_backup(file)
    with pytest.raises(InputError, match="not empty"):
        workspace.db_restore(file)
    driver.execute_query("MATCH (n) WHERE NOT n:OntolaceSchema DETACH DELETE n")
    status = workspace.db_status()
    monkeypatch.setenv("NEO4J_URI", status.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", Path(status.password_file).read_text().strip())
    with Workspace(tmp_path / "other") as other:
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr(dump, "_decoded", lambda value: 1 / 0)
            other.db_restore(file)
        with pytest.raises(DatabaseError, match="db restore"):
            other.list()
        other.db_restore(file)
        assert contents(other) == before
        assert other.update("kitchen-shop", full=True).added == ()


@pytest.mark.parametrize("file", sorted(STORED.glob("*.zip")), ids=lambda path: path.stem)
def test_a_workspace_of_each_format_opens_whole(workspace, file):
    workspace.db_restore(file)
    expected = json.loads(file.with_suffix(".json").read_text())
    assert [str(version) for version in workspace.list().versions] == expected["versions"]
    assert [[*m.claim, m.score, m.status] for m in workspace.mappings("kitchen-shop")] == expected["mappings"]
    assert [[*d.claim, d.verdict, d.reviewer] for d in workspace.decisions("kitchen-shop")] == expected[
        "decisions"
    ]
    assert workspace.mappings("kitchen-shop", run=1)
    assert workspace.explain("kitchen-shop", "mandolin")[0].conflict.steps
    assert workspace.explain("kitchen-shop", "whisk", "mandolins")[0].weights
    assert workspace.learn("kitchen-shop").decisions == len(
        workspace.review_session("kitchen-shop").recorded()
    )
    updated = workspace.update("kitchen-shop", full=True)
    is_older = file.stem == "format-1"
    if "verdicts" in expected:
        assert (
            workspace.query("MATCH (c:Cluster) RETURN count(c) AS n").rows[0]["n"]
            == len(workspace.cluster().clusters)
            > 0
        )
        assert [[*d.claim, d.verdict] for d in workspace.undo_judge("kitchen-shop")] == expected["verdicts"]
        assert workspace.show("shop@1")[1] == read_ontology(SHOP)
    assert updated.new_run or not is_older
    assert any("was trained again" in warning for warning in updated.warnings)
    assert not any("trained again" in own for own in workspace.update("kitchen-shop", full=True).warnings)


@pytest.mark.parametrize("stored", ["format-1", "format-3"])
def test_a_workspace_of_a_released_format_takes_new_releases(workspace, tmp_path, stored):
    workspace.db_restore(STORED / f"{stored}.zip")
    decisions, text = workspace.decisions("kitchen-shop"), SHOP.with_name("shop-2027.obo").read_text()
    for name in ("sweet lemons", "sour lemons"):
        (file := tmp_path / "shop.obo").write_text(text.replace("name: lemons", f"name: {name}"))
        result = workspace.update("kitchen-shop", target=file)
        assert workspace.show("shop")[1] == read_ontology(file)
    assert 0 < result.rescored < result.candidates / 2
    assert workspace.decisions("kitchen-shop") == decisions
    full = workspace.update("kitchen-shop", full=True)
    assert full.added == full.removed == ()


def test_a_later_format_and_a_damaged_backup_are_refused_untouched(workspace, tmp_path):
    (later := tmp_path / "later").mkdir()
    (later / "format").write_text("2\n")
    with pytest.raises(InputError, match="upgrade"):
        Workspace(later).list()
    assert [path.name for path in later.iterdir()] == ["format"]
    with zipfile.ZipFile(file := tmp_path / "later.zip", "w") as archive:
        archive.writestr("ontolace.json", '{"workspace": 1, "graph": 99}')
        archive.writestr("graph.jsonl", "")
    with pytest.raises(InputError, match="upgrade"):
        workspace.db_restore(file)
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(InputError, match="truncated"):
        workspace.db_restore(file)

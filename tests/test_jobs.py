from types import SimpleNamespace

import pytest
from support import KITCHEN, SHOP

from ontolace import InputError, Settings, Workspace
from ontolace.api import jobs
from ontolace.core import files


def test_a_job_is_started_here_and_watched_or_cancelled_elsewhere(workspace, home):
    with SHOP.open("rb") as upload:
        workspace.job.start(
            "match", source=KITCHEN, target=upload, settings=Settings(effort="fast", repair="horn")
        )
    with pytest.raises(InputError, match="running already"):
        workspace.job.start("match", source=KITCHEN, target=SHOP)
    state = Workspace(home).job.wait()
    assert (state.phase, state.alignment) == ("done", "kitchen-shop")
    (run,) = workspace.list().runs
    assert state.text == f"Mappings: {run.mappings}, between 25 classes of kitchen@1 and 27 of shop@1."
    assert run.settings["effort"] == "fast"

    workspace.job.start("update", alignment="kitchen-shop", full=True)
    Workspace(home).job.cancel()
    assert (workspace.job.state().phase, len(workspace.list().runs)) == ("cancelled", 1)
    workspace.job.start("update", alignment="absent")
    assert "absent: no such alignment" in workspace.job.wait().text
    with pytest.raises(InputError, match="registered name"):
        workspace.job.start("match", source=KITCHEN, target=SHOP, method=len)


def test_a_program_s_jobs_share_their_models_until_one_fails(workspace, home, tmp_path):
    def run(verb, **arguments):
        workspace.job.start(verb, **arguments)
        return workspace.job.wait().phase, jobs._workers[home.resolve()].process

    label = f"name: {tmp_path.name} eggplant"
    (release := tmp_path / "shop.obo").write_text(SHOP.read_text().replace("name: eggplant", label))
    first = run("match", source=KITCHEN, target=SHOP, repair="horn")
    assert run("update", alignment="kitchen-shop", full=True) == first
    assert run("update", alignment="kitchen-shop", target=release) == first == ("done", first[1])
    timings = workspace.list().runs[-1].timings
    assert "embed" in timings
    assert "load" not in timings
    assert run("update", alignment="absent") == ("failed", first[1])
    second = run("update", alignment="absent")[1]
    assert second != first[1]
    assert first[1].wait(30) == 0
    jobs._workers[home.resolve()].release()
    assert second.wait(30) == 0


def test_on_windows_a_file_that_is_being_read_is_replaced_a_moment_later(monkeypatch):
    refusals = [PermissionError(), PermissionError()]

    def replace():
        if refusals:
            raise refusals.pop()
        return "replaced"

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    assert files.patiently(replace) == "replaced"

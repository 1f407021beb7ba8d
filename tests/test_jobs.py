import pytest
from support import KITCHEN, SHOP

from ontolace import InputError, Settings, Workspace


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

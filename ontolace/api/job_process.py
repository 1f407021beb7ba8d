"""The process that a ``Job`` starts: it calls the workspace, and writes down how far it is."""

import gc
import math
import sys
import time
from pathlib import Path
from typing import Any

from ontolace.api.jobs import Job
from ontolace.api.workspace import Workspace
from ontolace.core.errors import ConfirmationError, ExistsError, OntolaceError, caught_warnings, one_line
from ontolace.core.progress import ProgressEvent
from ontolace.core.settings import Settings


def main(home: Path) -> None:
    """Run a job for each verb on the standard input. They share the pretrained models, and nothing else."""
    loaded_models: dict[str, Any] = {}
    # Young objects come by the million, and few are garbage.
    gc.set_threshold(200_000, 50, 100)
    for line in sys.stdin:
        _run(home, line.strip(), loaded_models)
        gc.collect()


def _run(home: Path, verb: str, loaded_models: dict[str, Any]) -> None:
    job, shown = Job(home), 0.0

    def report(event: ProgressEvent) -> None:
        nonlocal shown
        if not event.finished and (not event.done or time.monotonic() - shown > 0.5):
            shown, share = time.monotonic(), min(event.done / (event.total or math.inf), 1)
            job._write("state", {"phase": "running", "text": event.description, "share": share})

    try:
        if (arguments := job._read("task")).get("settings"):
            arguments["settings"] = Settings(**arguments["settings"])
        with caught_warnings() as raised, Workspace(home, progress=report) as workspace:
            workspace._context.loaded_models = loaded_models
            workspace._context.must_be_new = arguments.pop("must_be_new", False)
            result = getattr(workspace, verb)(**arguments)
        outcome = {
            "phase": "done",
            "text": result.summary,
            "alignment": result.alignment,
            "run": result.run,
            "warnings": [*result.warnings, *raised],
        }
    except Exception as error:
        text = (
            str(error) if isinstance(error, OntolaceError) else f"{type(error).__name__}: {one_line(error)}"
        )
        outcome = {"phase": "failed", "text": text.replace(f"{job._folder}/", "")}
        outcome["needs_yes"] = isinstance(error, ConfirmationError)
        if isinstance(error, ExistsError):
            outcome |= {"exists": True, "alignment": error.alignment}
    job._write("state", outcome)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""A match or an update in a process of its own, so that it outlives a page and can be cancelled.

Run as a module, this is that process. The two sides talk through files in the workspace.
"""

import json
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from ontolace.model.errors import InputError, OntolaceError, one_line
from ontolace.model.progress import ProgressEvent
from ontolace.system.files import replacing
from ontolace.workflow.workspace import Workspace


class Job:
    """A workspace runs one at a time."""

    def __init__(self, home: Path) -> None:
        self._home, self.folder = home, home / "job"

    def clear(self) -> None:
        if self._process():
            raise InputError("A job is running already")
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def verb(self) -> str:
        return str(self._read("task").get("verb", ""))

    def start(self, verb: str, **arguments: Any) -> None:
        """The arguments are those of the workspace's method ``verb``."""
        self._write("task", {"verb": verb, "arguments": arguments})
        self._write("state", {"description": "Starting"})
        with (self.folder / "log").open("w") as log:
            command = [sys.executable, "-P", "-m", __name__, str(self._home)]
            child = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._write("process", {"pid": child.pid, "created": child.create_time()})

    def cancel(self) -> None:
        if process := self._process():
            with suppress(psutil.NoSuchProcess):
                process.kill()
                process.wait(10)
            self._write("state", {"cancelled": True})

    def state(self) -> dict[str, Any]:
        """Empty with no job. One that has ended has an ``alignment`` or an ``error``, or is ``cancelled``."""
        running, state = self._process(), self._read("state")
        if "description" in state and not running:
            return {"error": f"The {self.verb} was stopped from outside. Perhaps memory ran out"}
        return state

    def run(self) -> None:
        shown = 0.0

        def report(event: ProgressEvent) -> None:
            nonlocal shown
            if not event.finished and (not event.done or time.monotonic() - shown > 0.5):
                shown = time.monotonic()
                self._write(
                    "state", {"description": event.description, "share": event.done / (event.total or 1e99)}
                )

        try:
            with Workspace(self._home, progress=report) as workspace:
                result = getattr(workspace, self.verb)(**self._read("task")["arguments"])
            outcome = {
                "alignment": result.alignment,
                "summary": getattr(result, "summary", None) or f"Mappings: {len(result.mappings):,}.",
                "warnings": result.warnings,
            }
        except Exception as error:
            message = (
                str(error)
                if isinstance(error, OntolaceError)
                else f"{type(error).__name__}: {one_line(error)}"
            )
            outcome = {"error": message.replace(f"{self.folder}/", "")}
        self._write("state", outcome)

    def _process(self) -> psutil.Process | None:
        with suppress(psutil.Error, KeyError):
            saved = self._read("process")
            process = psutil.Process(saved["pid"])
            if process.create_time() == saved["created"] and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / f"{name}.json").read_bytes()))
        except FileNotFoundError:
            return {}

    def _write(self, name: str, value: dict[str, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self.folder / f"{name}.json") as scratch:
            scratch.write_text(json.dumps(value, default=str), encoding="utf-8")


if __name__ == "__main__":
    Job(Path(sys.argv[1])).run()

"""A match or an update in a process of its own, which outlives the program that started it.

``job_process`` is that process. The two sides talk through files in the workspace.
"""

import json
import os
import shutil
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Literal

import psutil
from filelock import FileLock

from ontolace.api.job_worker import Worker
from ontolace.core.errors import InputError
from ontolace.core.files import patiently, replacing
from ontolace.core.settings import Settings
from ontolace.storage.home import Home


@dataclass(frozen=True)
class JobState:
    """While a job runs, ``text`` names its stage, of which ``share`` is done. Then it tells how it ended."""

    verb: str = ""
    phase: Literal["none", "running", "done", "failed", "cancelled"] = "none"
    text: str = ""
    share: float = 0
    alignment: str = ""
    warnings: Sequence[str] = ()
    run: int = 0
    #: True for a job that has failed only for want of a yes, which ``Job.confirm`` gives.
    needs_yes: bool = False
    #: True if that yes is to go on with an alignment which exists.
    exists: bool = False


#: By workspace: the worker that ran this program's last job there.
_workers: dict[Path, Worker] = {}


class Job:
    """A workspace runs one job at a time, and remembers how the last one ended."""

    def __init__(self, home: Path) -> None:
        self._home, self._folder = home, home / "job"

    def start(
        self, verb: Literal["match", "crosswalk", "suggest", "update", "judge"], **arguments: Any
    ) -> None:
        """Call a workspace's method in the background, and return at once.

        Args:
            verb: The method's name.
            **arguments: The method's arguments. An open binary file, such as an upload, is copied.
                With ``must_be_new=True``, a match stops for a yes if its alignment exists.

        Raises:
            InputError: If a job is running already, or an argument is an object that cannot be sent.
        """
        if verb not in ("match", "crosswalk", "suggest", "update", "judge"):
            raise InputError(f"A job is match, crosswalk, suggest, update or judge, not {verb!r}")
        Home(self._home).prepare()
        with FileLock(self._home / "job.lock"):
            if self._process():
                raise InputError("A job is running already")
            is_sound = self._has_sound_worker()
            shutil.rmtree(self._folder, ignore_errors=True)
            self._write("task", {name: self._plain(name, value) for name, value in arguments.items()})
            self._write("started", {"id": uuid.uuid4().hex})
            self._launch(verb, is_sound)

    def confirm(self) -> None:
        """Run the last job again with the yes that it has stopped for."""
        with FileLock(self._home / "job.lock"):
            if (state := self.state()).needs_yes:
                self._write(
                    "task", self._read("task") | ({"must_be_new": False} if state.exists else {"yes": True})
                )
                is_sound = self._has_sound_worker()
                for name in ("process", "state"):
                    (self._folder / f"{name}.json").unlink()
                self._launch(state.verb, is_sound)

    @property
    def id(self) -> str:
        """Tells the last job from any other."""
        return str(self._read("started").get("id", ""))

    def _has_sound_worker(self) -> bool:
        """A worker is used again only if it ran the last job, and nothing went wrong in that."""
        worker, state = _workers.get(self._home), self.state()
        is_last = worker and worker.process.pid == self._read("process").get("pid")
        return bool(is_last) and (state.phase == "done" or state.needs_yes)

    def _launch(self, verb: str, is_sound: bool) -> None:
        worker = _workers.get(self._home)
        if not (worker and is_sound and worker.take(verb)):
            if worker:
                worker.release()
            worker = _workers[self._home] = Worker(self._home)
            worker.take(verb)
        if verb == "judge":
            # A language model may have taken most of the machine's memory.
            worker.release()
        child = worker.process
        self._write("process", {"pid": child.pid, "created": child.create_time(), "verb": verb})

    def state(self) -> JobState:
        """Tell how far the running job is, or how the last one ended."""
        verb, running = self._read("process").get("verb", ""), self._process()
        if not verb:
            return JobState()
        about = {"alignment": self._read("task").get("alignment", "")}
        state = JobState(verb, **about | (self._read("state") or {"phase": "running", "text": "Starting"}))
        if state.phase == "running" and not running:
            return replace(
                state,
                phase="failed",
                share=0,
                text=f"The {verb} was stopped from outside. Perhaps memory ran out",
            )
        return state

    def wait(self) -> JobState:
        """Return once no job is running."""
        while self._process():
            time.sleep(0.1)
        return self.state()

    def cancel(self) -> None:
        """Stop a running job. Unless it has published its run already, no alignment is changed."""
        if process := self._process():
            with suppress(psutil.NoSuchProcess):
                process.kill()
            if self.wait().phase != "done":
                self._write("state", {"phase": "cancelled"})

    def _plain(self, name: str, value: Any) -> Any:
        """Turn an argument into what JSON can carry to the other process."""
        if hasattr(value, "read"):
            return str(save_upload(value, self._folder / name))
        if isinstance(value, list | tuple):
            return [self._plain(f"{name}{number}", item) for number, item in enumerate(value)]
        if isinstance(value, Settings):
            return value.model_dump()
        if not isinstance(value, str | int | float | os.PathLike | None):
            raise InputError(f"A job cannot be given an object as {name}: give a file, or a registered name")
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    def _process(self) -> psutil.Process | None:
        """Find the process of a job that has not ended."""
        if self._read("state").get("phase", "running") != "running":
            return None
        with suppress(psutil.Error, KeyError):
            saved = self._read("process")
            process = psutil.Process(saved["pid"])
            if process.create_time() == saved["created"] and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def _read(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(patiently((self._folder / f"{name}.json").read_bytes)))
        except FileNotFoundError:
            return {}

    def _write(self, name: str, value: dict[str, Any]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._folder / f"{name}.json") as scratch:
            scratch.write_text(json.dumps(value), encoding="utf-8")


def save_upload(upload: IO[bytes], folder: Path, called: str = "") -> Path:
    """Copy an open file into a folder, under the last part of its name."""
    folder.mkdir(parents=True, exist_ok=True)
    name = (
        Path((called or str(getattr(upload, "name", ""))).replace("\0", "").replace("\\", "/")).name.lstrip(
            "."
        )[-120:]
        or "upload"
    )
    if upload.seekable():
        upload.seek(0)
    (folder / name).write_bytes(upload.read())
    return folder / name

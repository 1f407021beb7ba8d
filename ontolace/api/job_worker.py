"""The process in which one program's jobs run, so that the second job finds the models loaded."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import psutil

#: A worker takes further jobs for so long after it got its last. Then it ends, and frees its memory.
KEPT_SECONDS = 1800


class Worker:
    """Reads the verbs of its jobs from a pipe. Once that is closed, it ends as soon as it has no job."""

    def __init__(self, home: Path) -> None:
        self._surroundings, self._timer = _surroundings(), threading.Timer(0, self.release)
        command = [sys.executable, "-P", "-m", "ontolace.api.job_process", str(home)]
        with (home / "job.log").open("w") as log:
            self.process = psutil.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, bufsize=0)

    def take(self, verb: str) -> bool:
        """Hand a job over. Say False if the worker has ended, or would not do as a new one would."""
        if self._surroundings != _surroundings():
            return False
        self._timer.cancel()
        try:
            self.process.stdin.write(f"{verb}\n".encode())
        except (OSError, ValueError):
            return False
        self._timer = threading.Timer(KEPT_SECONDS, self.release)
        self._timer.daemon = True
        self._timer.start()
        return True

    def release(self) -> None:
        self._timer.cancel()
        with suppress(OSError):
            self.process.stdin.close()


def _surroundings() -> tuple[Path, dict[str, str]]:
    return Path.cwd(), dict(os.environ)

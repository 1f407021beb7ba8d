"""Calls Java in a child process, so that it can be given limits and stopped.

The parent side is ``JavaChild``. Run as a module, this is the child: it starts a JVM through JPype, makes
one object, and calls its methods as lines of JSON ask.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from ontolace.core.errors import OntolaceError, one_line
from ontolace.core.java import java_library

# Reasoners recurse once for each level of a hierarchy or an expression. Windows allows less than 256 MB.
_STACK_MB = 255


class JavaFailure(OntolaceError):
    """The child gave no answer. The message goes on from its name, as in "HermiT ran out of memory"."""


class JavaChild:
    """``maker`` is ``module:Class``. The child is killed ``seconds`` after its start."""

    def __init__(self, maker: str, jars: Sequence[Path], seconds: float, memory: str) -> None:
        self._seconds, self._memory = seconds, memory
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        # LogMap leaves a log in its current folder.
        self._folder = tempfile.TemporaryDirectory(prefix="ontolace-")
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, maker, memory, *map(str, jars)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            cwd=self._folder.name,
        )
        self._deadline = time.monotonic() + seconds
        self._timer = threading.Timer(seconds, self._process.kill)
        self._timer.daemon = True
        self._timer.start()

    def call(self, method: str, **arguments: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):
            print(json.dumps([method, arguments]), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line.endswith("\n"):
            raise JavaFailure(self._cause_of_death())
        answer = json.loads(line)
        if "error" in answer:
            raise JavaFailure(f"failed: {one_line(answer['error'], 200)}")
        return answer["result"]

    def close(self) -> None:
        self._timer.cancel()
        self._process.kill()
        with suppress(OSError):
            self._process.__exit__(None, None, None)
        self._log.close()
        self._folder.cleanup()

    def _cause_of_death(self) -> str:
        if time.monotonic() >= self._deadline:
            return f"did not finish in {round(self._seconds, 1):g} s"
        self._log.seek(0)
        log = self._log.read().decode(errors="replace").strip()
        if "OutOfMemoryError" in log or "heap" in log[-300:]:
            return f"ran out of its {self._memory} of memory"
        return f"stopped: {one_line(log.rpartition(os.linesep)[2], 200) or 'it was killed'}"


def _serve(answers: IO[str], maker: str, memory: str, *jars: str) -> None:
    import jpype

    options = [f"-Xmx{memory}", f"-Xss{_STACK_MB}m", "-XX:+ExitOnOutOfMemoryError", "-XX:+UseSerialGC"]
    options.append("--add-opens=java.base/java.lang=ALL-UNNAMED")
    jpype.startJVM(*options, jvmpath=str(java_library()), classpath=jars, convertStrings=True)
    module, _, name = maker.partition(":")
    served = getattr(import_module(module), name)()
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            answer = {"result": getattr(served, method)(**arguments)}
        except Exception as error:
            answer = {"error": str(error) or type(error).__name__}
        print(json.dumps(answer), file=answers, flush=True)


def _main() -> None:
    # Java libraries print, so the answers get the real standard output to themselves.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    parent = os.getppid()
    threading.stack_size(_STACK_MB << 20)
    worker = threading.Thread(target=_serve, args=(answers, *sys.argv[1:]), daemon=True)
    worker.start()
    while worker.is_alive() and os.getppid() == parent:
        worker.join(0.5)
    os._exit(0)


if __name__ == "__main__":
    _main()

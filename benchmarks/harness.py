"""What the benchmark scripts share."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from ontolace import Workspace
from ontolace.evaluate.metrics import evaluate
from ontolace.exchange.formats import read_mappings


def parser_for(description):
    return argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )


@contextmanager
def temporary_workspace(home=None):
    """A workspace with its server running, empty unless it is ``home``, and a folder for files."""
    with tempfile.TemporaryDirectory() as folder, Workspace(home or Path(folder, "home")) as workspace:
        workspace.db_start()
        try:
            yield workspace, Path(folder)
        finally:
            if not workspace.db_status().external:
                workspace.db_stop()


def launch(home, *arguments, **streams):
    command = [sys.executable, "-m", "ontolace", *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | {"ONTOLACE_HOME": str(home)}, **streams)


def timed(workspace, *arguments, as_json=True):
    """A command's JSON, its seconds, and the peak of its and Neo4j's resident memory together."""
    status = workspace.db_status()
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as log:
        started, peak = time.perf_counter(), 0
        child = launch(status.home, *arguments, *["--json"] * as_json, stdout=out, stderr=log)
        watched = [psutil.Process(pid) for pid in (child.pid, status.pid) if pid]
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (*watched, *watched[0].children())))
            with suppress(subprocess.TimeoutExpired):
                child.wait(0.1)
        seconds = time.perf_counter() - started
        out.seek(0), log.seek(0)
        if child.returncode:
            sys.exit(log.read().decode())
        return json.load(out) if as_json else None, seconds, peak


def stages(seconds):
    return ", ".join(f"{stage} {spent:.1f}" for stage, spent in seconds.items())


def class_reference(task, workspace):
    """Classes only: Conference's M1."""
    properties = {row["iri"] for row in workspace.query("MATCH (p:Property) RETURN p.iri AS iri").rows}
    return [m for m in read_mappings(task.reference).mappings if m.subject not in properties]


def class_scores(task, alignment, workspace):
    return evaluate(of_classes(workspace.mappings(alignment)), class_reference(task, workspace))


def of_classes(mappings):
    return [mapping for mapping in mappings if mapping.kind == "class"]


def figures(scores):
    return f"P {scores.precision:.3f}  R {scores.recall:.3f}  F1 {scores.f1:.3f}"

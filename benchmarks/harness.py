"""What the benchmark scripts share."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from ontolace import Workspace
from ontolace.evaluate.metrics import evaluate
from ontolace.exchange.formats import read_mappings


@contextmanager
def temporary_workspace():
    """A workspace with its server running and nothing stored, and a folder for files."""
    with tempfile.TemporaryDirectory() as folder, Workspace(Path(folder, "home")) as workspace:
        workspace.db_start()
        try:
            yield workspace, Path(folder)
        finally:
            if not workspace.db_status().external:
                workspace.db_stop()


def class_scores(task, alignment, workspace):
    """Classes only (Conference's M1), since properties are not matched."""
    run = next(run for run in workspace.list().runs if run.alignment == alignment and run.current)
    properties = {entity.iri for entity in workspace.show(run.source)[1].entities if entity.kind != "class"}
    reference = [m for m in read_mappings(task.reference).mappings if m.subject not in properties]
    return evaluate(workspace.mappings(alignment), reference)


def figures(scores):
    return f"P {scores.precision:.3f}  R {scores.recall:.3f}  F1 {scores.f1:.3f}"

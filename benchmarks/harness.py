"""What the benchmark scripts share."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from ontolace import Workspace
from ontolace.evaluate.metrics import evaluate
from ontolace.exchange.formats import read_mappings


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

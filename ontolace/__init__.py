"""Ontolace aligns two ontologies and keeps the result as a graph in Neo4j.

The names listed here are the Python interface. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontolace.model.decision import Decision, Verdict
    from ontolace.model.errors import DatabaseError, InputError, OntolaceError
    from ontolace.model.mapping import Mapping, Relation
    from ontolace.model.progress import ProgressEvent
    from ontolace.model.settings import Settings
    from ontolace.workflow.workspace import Workspace

__all__ = [
    "DatabaseError",
    "Decision",
    "InputError",
    "Mapping",
    "OntolaceError",
    "ProgressEvent",
    "Relation",
    "Settings",
    "Verdict",
    "Workspace",
]

_MODULES = (
    "model.errors",
    "model.mapping",
    "model.decision",
    "model.progress",
    "model.settings",
    "workflow.workspace",
)


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` is quick and the matcher runs where Neo4j's driver is absent.
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

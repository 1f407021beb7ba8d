"""Ontolace aligns two ontologies and keeps the result as a graph in Neo4j.

The names listed here are the Python interface. Every module below this one is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ontolace.api.jobs import Job
    from ontolace.api.review_session import ReviewSession
    from ontolace.api.workspace import Workspace
    from ontolace.core.decision import Decision, Verdict
    from ontolace.core.errors import (
        ConfirmationError,
        DatabaseError,
        InputError,
        OntolaceError,
        OntolaceWarning,
    )
    from ontolace.core.mapping import Mapping, Origin, Outcome, Relation, Status
    from ontolace.core.method import Method
    from ontolace.core.progress import ProgressEvent
    from ontolace.core.settings import Settings

__all__ = [
    "ConfirmationError",
    "DatabaseError",
    "Decision",
    "InputError",
    "Job",
    "Mapping",
    "Method",
    "OntolaceError",
    "OntolaceWarning",
    "Origin",
    "Outcome",
    "ProgressEvent",
    "Relation",
    "ReviewSession",
    "Settings",
    "Status",
    "Verdict",
    "Workspace",
]

_MODULES = [f"core.{name}" for name in ("errors", "mapping", "decision", "progress", "method", "settings")]
_MODULES += [f"api.{name}" for name in ("workspace", "review_session")]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `--help` is quick and the matcher runs where Neo4j's driver is absent.
    if name in __all__:
        for module in _MODULES:
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

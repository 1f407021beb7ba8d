"""What `lint` finds in a mapping file."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ontolace.model.serialising import Result


class ProblemKind(StrEnum):
    """docs/curating.md describes each kind."""

    UNREADABLE = "unreadable"
    UNKNOWN_ID = "unknown_id"
    OBSOLETE_ID = "obsolete_id"
    CHANGED_LABEL = "changed_label"
    DUPLICATE = "duplicate"
    CONTRADICTION = "contradiction"
    EQUIVALENT_CLASSES = "equivalent_classes"
    INCOHERENCE = "incoherence"


@dataclass(frozen=True)
class Problem:
    """``line`` is None in JSON and Turtle.

    ``other_lines`` share the blame, and `--fix` mends the ``fixable``.
    """

    kind: ProblemKind
    line: int | None
    message: str
    other_lines: tuple[int, ...] = ()
    fixable: bool = False


@dataclass(frozen=True)
class LintResult(Result):
    """The ``problems`` are in the file as it is now.

    Those that were ``fixed`` have the lines that they had. ``copy`` is the file as it was before that.
    """

    problems: tuple[Problem, ...]
    fixed: tuple[Problem, ...]
    rows: int
    warnings: tuple[str, ...]
    copy: Path | None = None

"""What the commands for mapping files return."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from ontolace.core.decision import Verdict
from ontolace.core.mapping import Candidate, Mapping, Relation
from ontolace.core.mapping_set import Refusal
from ontolace.core.serialising import Result
from ontolace.repair.results import Coherence, Repair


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


@dataclass(frozen=True, kw_only=True)
class CheckResult(Coherence):
    """``unknown`` counts the mappings with an IRI that is in neither ontology."""

    mappings: int
    unknown: int
    seconds: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class RepairResult(Repair):
    unknown: int
    seconds: dict[str, float]
    output: Path | None


@dataclass(frozen=True)
class ConvertResult(Result):
    """The rows that were ``read`` are those ``kept`` and those ``refused``."""

    read: int
    kept: int
    refused: tuple[Refusal, ...]
    output: Path
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class ImportResult(Result):
    """``left_out`` counts the rows that are no mapping from the source to the target."""

    alignment: str
    run: int
    mappings: tuple[Mapping, ...]
    removed: tuple[Candidate, ...]
    left_out: int
    unknown: int
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"mappings": len(self.mappings)}


@dataclass(frozen=True)
class MissingRow(Result):
    """A decision that a curated file has had a row for, and has none now. ``text`` says it in words."""

    subject: str
    object: str
    relation: Relation
    verdict: Verdict
    reviewer: str
    text: str


@dataclass(frozen=True)
class IntoResult(Result):
    """Counts the rows that `export --into` added to a file, changed, removed and left unchanged.

    While the file is ``missing`` the rows of earlier decisions, nothing is written. ``copy`` is where the
    workspace keeps the file as it was.
    """

    alignment: str
    output: Path
    added: int
    changed: int
    removed: int
    unchanged: int
    new_columns: tuple[str, ...] = ()
    new_prefixes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    missing: tuple[MissingRow, ...] = ()
    withdrawn: tuple[MissingRow, ...] = ()
    copy: Path | None = None

    @property
    def summary(self) -> str:
        if self.missing:
            return f"Nothing was written. The rows of {len(self.missing):,} earlier decision(s) are missing."
        removed = f"{self.removed:,} removed, " * bool(self.removed)
        new = {"column": self.new_columns, "prefix": self.new_prefixes}
        needed = "".join(
            f" The file gains the {what} {', '.join(names)}, which the new rows use."
            for what, names in new.items()
            if names
        )
        withdrawn = f" Withdrew {len(self.withdrawn):,} decision(s)." * bool(self.withdrawn)
        counts = f"{self.added:,} row(s) added, {self.changed:,} changed, {removed}"
        return f"{counts}{self.unchanged:,} unchanged.{needed}{withdrawn}"


@dataclass(frozen=True)
class Suggestions(Result):
    """The ``mappings`` that a set does not cover yet, best first. One can also loop over this itself."""

    alignment: str
    run: int
    mappings: tuple[Mapping, ...]
    warnings: tuple[str, ...]

    def __iter__(self) -> Iterator[Mapping]:
        return iter(self.mappings)

    def __len__(self) -> int:
        return len(self.mappings)

    def __getitem__(self, place: int) -> Mapping:
        return self.mappings[place]

    @property
    def summary(self) -> str:
        return f"Suggestions for the set: {len(self.mappings):,}."

    def to_json(self) -> Any:
        keys = ("subject", "object", "relation", "score", "subject_label", "object_label")
        return [{key: getattr(mapping, key) for key in keys} for mapping in self.mappings]

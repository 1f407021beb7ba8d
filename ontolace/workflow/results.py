"""What the long jobs return. It stands apart from them, so that naming it imports neither torch nor scipy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ontolace.model.mapping import Candidate, Mapping, Refusal
from ontolace.repair.outcome import Coherence, Repair
from ontolace.workflow.report import Difference, MappingChange


@dataclass(frozen=True)
class MatchResult:
    """The class counts leave out deprecated classes. ``candidates`` counts the near misses in the graph.

    ``chosen`` holds what the method decided for itself, such as a threshold.
    """

    alignment: str
    run: int
    source: str
    target: str
    source_classes: int
    target_classes: int
    mappings: tuple[Mapping, ...]
    candidates: int
    repair: Repair
    method: str
    chosen: dict[str, Any]
    seconds: dict[str, float]
    warnings: tuple[str, ...]
    output: Path | None = None

    def __repr__(self) -> str:
        return f"<MatchResult {self.alignment!r}, run {self.run}: {len(self.mappings)} mappings>"


@dataclass(frozen=True, kw_only=True)
class UpdateResult(Difference):
    """``run`` is the current one afterwards. ``waiting`` counts what this or an earlier update left open."""

    alignment: str
    run: int
    new_run: bool
    mappings: int
    waiting: int
    needs_review: tuple[MappingChange, ...] = ()
    retrain: bool = False
    seconds: dict[str, float]
    warnings: tuple[str, ...] = ()

    @property
    def lists(self) -> dict[str, list[MappingChange]]:
        return {"Needs review": list(self.needs_review)} | super().lists

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{title.lower()} {len(changes):,}" for title, changes in self.lists.items())
        changes = len(self.source_changes) + len(self.target_changes)
        return f"Ontology changes: {changes:,}. Mappings: {self.mappings:,} ({counts})."


@dataclass(frozen=True)
class TrainResult:
    """A bundle has taken no ``steps`` yet."""

    method: str
    model: str
    pairs: int
    steps: int
    output: Path
    seconds: dict[str, float]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class RankResult:
    """The metrics are over the ``answered`` lists, and None if there are none."""

    mrr: float | None
    hits_at_1: float | None
    hits_at_5: float | None
    hits_at_10: float | None
    lists: int
    answered: int
    output: Path | None
    seconds: dict[str, float]
    warnings: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class CheckResult(Coherence):
    """``unknown`` counts the mappings with an IRI that is in neither ontology, here and below."""

    mappings: int
    unknown: int
    seconds: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class RepairResult(Repair):
    unknown: int
    seconds: dict[str, float]
    output: Path | None


@dataclass(frozen=True)
class ConvertResult:
    """The rows that were ``read`` are those ``kept`` and those ``refused``."""

    read: int
    kept: int
    refused: tuple[Refusal, ...]
    output: Path
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class ImportResult:
    """``left_out`` counts the rows that are no mapping from the source to the target."""

    alignment: str
    run: int
    mappings: tuple[Mapping, ...]
    removed: tuple[Candidate, ...]
    left_out: int
    unknown: int
    warnings: tuple[str, ...]

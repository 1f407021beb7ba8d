"""What the long jobs return. It stands apart from them, so that naming it imports neither torch nor scipy."""

from dataclasses import dataclass
from pathlib import Path

from ontolace.model.mapping import Candidate, Mapping
from ontolace.repair.outcome import Coherence, Repair


@dataclass(frozen=True)
class MatchResult:
    """The class counts leave out deprecated classes. ``candidates`` counts the near misses in the graph."""

    alignment: str
    run: int
    source: str
    target: str
    source_classes: int
    target_classes: int
    mappings: tuple[Mapping, ...]
    candidates: int
    repair: Repair
    seconds: dict[str, float]
    warnings: tuple[str, ...]
    output: Path | None = None

    def __repr__(self) -> str:
        return f"<MatchResult {self.alignment!r}, run {self.run}: {len(self.mappings)} mappings>"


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
class ImportResult:
    """``left_out`` counts the rows that are no mapping from the source to the target."""

    alignment: str
    run: int
    mappings: tuple[Mapping, ...]
    removed: tuple[Candidate, ...]
    left_out: int
    unknown: int
    warnings: tuple[str, ...]

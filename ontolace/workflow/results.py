"""What a match returns. It stands apart from the matcher, so that naming it does not import torch."""

from dataclasses import dataclass
from pathlib import Path

from ontolace.model.mapping import Mapping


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
    seconds: dict[str, float]
    warnings: tuple[str, ...]
    output: Path | None = None

    def __repr__(self) -> str:
        return f"<MatchResult {self.alignment!r}, run {self.run}: {len(self.mappings)} mappings>"

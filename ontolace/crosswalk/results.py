"""What `crosswalk` returns."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ontolace.core.crosswalk import Placement, Shape
from ontolace.core.serialising import Result, as_frame
from ontolace.core.trained import Training

_COLUMNS = ("source_code", "source_label", "rank", "code", "label", "relation", "score", "proposed")


@dataclass(frozen=True)
class CrosswalkResult(Result):
    """``rows`` has every source code, in the source's order. So many targets are ``unreached``."""

    alignment: str
    run: int
    source: str
    target: str
    level: str
    rows: tuple[Placement, ...]
    unreached: int
    training: Training
    seconds: dict[str, float]
    warnings: tuple[str, ...]
    output: Path | None = None

    @property
    def codes(self) -> list[Placement]:
        """The rows without those of groups, which are placed through their codes."""
        return [row for row in self.rows if row.status != "group"]

    @property
    def shapes(self) -> Counter[Shape]:
        return Counter(target.shape for row in self.rows for target in row.targets if target.shape)

    @property
    def summary(self) -> str:
        placed = sum(row.is_placed for row in self.codes)
        return f"{placed:,} of the {len(self.codes):,} codes of {self.source} have a target in {self.target}."

    def to_frame(self) -> Any:
        """Make a pandas DataFrame with a row for each target of each code, proposed or not."""
        rows = (
            vars(target) | {"source_code": row.code, "source_label": row.label, "rank": rank}
            for row in self.rows
            for rank, target in enumerate(row.targets, 1)
        )
        return as_frame(rows, _COLUMNS)

    def __repr__(self) -> str:
        return f"<CrosswalkResult {self.alignment!r}, run {self.run}: {len(self.rows)} codes>"

"""What `match`, `train`, `rank` and `learn` return."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ontolace.core.mapping import Mapping
from ontolace.core.rules import LearntRule
from ontolace.core.serialising import Result
from ontolace.core.trained import NOT_TRAINED, Training
from ontolace.repair.results import Repair


@dataclass(frozen=True)
class MatchResult(Result):
    """The class counts leave out deprecated classes. ``candidates`` counts the candidates in the graph.

    ``chosen`` holds what the method decided for itself, such as a threshold. ``learnt`` has the stop words
    and word synonyms that it found. ``kept`` names the inputs that it has from the alignment's last match.
    ``training`` tells how fine-tuning went.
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
    learnt: tuple[LearntRule, ...] = ()
    kept: tuple[str, ...] = ()
    training: Training = NOT_TRAINED
    #: The versions that the two files state, where they were fetched.
    releases: tuple[str, ...] = ("", "")

    def to_json(self) -> dict[str, Any]:
        repair = {key: value for key, value in self.repair.to_json().items() if key != "warnings"}
        return Result.to_json(replace(self, mappings=())) | {"mappings": len(self.mappings), "repair": repair}

    @property
    def summary(self) -> str:
        sides = (
            f"{self.source_classes:,} classes of {self.source} and {self.target_classes:,} of {self.target}"
        )
        kept = f" Kept from the last match: {', '.join(self.kept)}." * bool(self.kept)
        return f"Mappings: {len(self.mappings):,}, between {sides}.{kept}"

    def __repr__(self) -> str:
        return f"<MatchResult {self.alignment!r}, run {self.run}: {len(self.mappings)} mappings>"


@dataclass(frozen=True)
class TrainResult(Result):
    """A model was trained for so many ``steps``. For a bundle, which trains elsewhere, they are 0.

    ``training`` tells how fine-tuning went, and is None for a bundle.
    """

    method: str
    model: str
    pairs: int
    steps: int
    output: Path
    seconds: dict[str, float]
    warnings: tuple[str, ...]
    training: Training | None = None


@dataclass(frozen=True)
class RankResult(Result):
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


@dataclass(frozen=True)
class LearnResult(Result):
    alignment: str
    run: int
    decisions: int
    mappings: int
    added: tuple[Mapping, ...]
    removed: tuple[Mapping, ...]
    seconds: dict[str, float]
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            key: [{"subject": m.subject, "object": m.object, "score": m.score} for m in getattr(self, key)]
            for key in ("added", "removed")
        }


@dataclass(frozen=True)
class PairResult(Result):
    """``skipped`` is true if a run with these versions and settings was current already."""

    alignment: str
    run: int
    mappings: int
    skipped: bool
    output: Path | None
    warnings: tuple[str, ...]

"""One execution of the matcher for an alignment, and the record of how it was made."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from ontolace.core import migrations
from ontolace.core.crosswalk import CROSSWALK
from ontolace.core.decision import Decision
from ontolace.core.settings import Settings

_IMPORT = "import"


@dataclass(frozen=True)
class RunRecord:
    """Holds all that is needed to continue a run. It is stored as one flat object, with the settings."""

    settings: Settings
    #: The settings before the matcher filled any in. `match-all` skips a pair that was done with the same.
    asked: dict[str, Any] | None = None
    hardware: str | None = None
    #: What the method decided for itself, such as its threshold.
    chosen: dict[str, Any] | None = None
    #: The name, SHA-256 sum and label choice of each background ontology.
    background: list[dict[str, Any]] | None = None
    #: The rows of the rules file.
    rules: list[list[str]] | None = None
    #: The strongest check that repair finished (``checked_by``), whether that is ``complete``, and the
    #: conflicts that it had to leave ``unresolved``.
    coherence: dict[str, Any] | None = None
    #: The name of the mapping file, if the run was imported.
    file: str | None = None
    #: How many decisions the scores were last refitted to.
    learnt_from: int | None = None
    #: The share of the labels that updates have brought in since training.
    new_labels: float | None = None
    #: The number of the run that this one brought back.
    restored: int | None = None
    #: The ids of the decisions that do not count here, because they were made on other versions.
    held_back: list[str] | None = None
    #: Only of a run that suggests rows for a curated set: the weights of the words that the set has taught.
    word_weights: dict[str, float] | None = None

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        stored = migrations.run_settings(stored)
        values = {name: stored[name] for name in Settings.model_fields.keys() & stored.keys()}
        if "file" in stored:
            del values["method"]
        return cls(Settings(**values), **{part.name: stored.get(part.name) for part in fields(cls)[1:]})

    def to_stored(self) -> dict[str, Any]:
        # To name a model would make BERTMap start from that one, when these settings are read again.
        is_unnamed = self.settings.method == "bertmap" and self.settings.uses_pair_model
        settings = self.settings.model_dump() | {
            "model": None if is_unnamed else self.settings.model_name or None
        }
        settings = {"method": _IMPORT, "repair": self.settings.repair} if self.file else settings
        return settings | {key: v for key, v in vars(self).items() if v is not None and key != "settings"}

    def applied_to(self, history: Iterable[Decision]) -> list[Decision]:
        """Mark the decisions that this run holds back, and no others."""
        held = set(self.held_back or ())
        return [d if d.held_back == (d.id in held) else replace(d, held_back=d.id in held) for d in history]

    @property
    def is_crosswalk(self) -> bool:
        return self.settings.method == CROSSWALK and not self.file

    @property
    def suggests(self) -> bool:
        return self.word_weights is not None

    @property
    def threshold(self) -> float | None:
        """The least score of a mapping is unknown only if no method ran."""
        return (self.chosen or {}).get("threshold", self.settings.threshold)


@dataclass(frozen=True, slots=True)
class Run:
    """A run maps the version ``source`` to ``target``. ``learnt`` names its model's file in the workspace."""

    alignment: str
    number: int
    current: bool
    source: str
    target: str
    mappings: int
    finished_at: str
    settings: dict[str, Any]
    timings: dict[str, float]
    learnt: str

    @property
    def record(self) -> RunRecord:
        return RunRecord.from_stored(self.settings)


def run_of(decision: Decision, runs: Sequence[Run]) -> Run:
    """Find the run on which a decision was made."""
    earlier = (
        run
        for run in runs[::-1]
        if migrations.was_decided_after(run.number, run.finished_at, decision.run, decision.at)
    )
    return next(earlier, runs[0])

"""What a workspace's methods return. The pipelines make these, and the front ends show them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from ontolace.model.change import Difference, MappingChange
from ontolace.model.coherence import Coherence, Repair
from ontolace.model.conflict import Conflict
from ontolace.model.decision import Decision, Verdict
from ontolace.model.learnt import NOT_TRAINED, Training
from ontolace.model.mapping import Candidate, Mapping, Relation
from ontolace.model.mapping_set import Refusal
from ontolace.model.ontology import Version
from ontolace.model.rules import LearntRule
from ontolace.model.run import Run
from ontolace.model.serialising import Result

#: The reason for which a disputed pair is asked about.
DISPUTE = "Reviewers disagree"


@dataclass(frozen=True)
class MatchResult(Result):
    """The class counts leave out deprecated classes. ``candidates`` counts the near misses in the graph.

    ``chosen`` holds what the method decided for itself, such as a threshold. ``learnt`` has the fillers
    and swaps that it found. ``kept`` names the inputs that it has from the alignment's last match.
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


@dataclass(frozen=True, kw_only=True)
class UpdateResult(Difference):
    """``run`` is the current one afterwards. ``waiting`` counts what this or an earlier update left open.

    The run keeps so many ``candidates``, its mappings included. Of those, so many were ``rescored``.
    """

    alignment: str
    run: int
    new_run: bool
    mappings: int
    waiting: int
    candidates: int
    rescored: int = 0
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
        needed = "".join(f" It needed the {what} {', '.join(own)}." for what, own in new.items() if own)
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


@dataclass(frozen=True)
class RestorePreview(Result):
    """Restoring ``run`` adds and removes these mappings.

    In so many pairs, what was ``decided_since`` holds.
    """

    alignment: str
    run: int
    mappings: int
    added: tuple[Mapping, ...]
    removed: tuple[Mapping, ...]
    decided_since: int
    held_back: tuple[Decision, ...]

    @property
    def summary(self) -> str:
        return (
            f"Mappings: {self.mappings:,} ({len(self.added):,} added, {len(self.removed):,} removed)."
            + f" Later decisions make {self.decided_since:,} differ from run {self.run}."
            * bool(self.decided_since)
            + f" Decisions held back, since they were made on other versions: {len(self.held_back):,}."
            * bool(self.held_back)
        )


@dataclass(frozen=True)
class Preview:
    """What some decisions would do: the mappings gained and lost, new disputes, and new conflicts."""

    gained: int
    lost: int
    disputed: int
    conflicts: tuple[Conflict, ...]


@dataclass(frozen=True)
class Progress:
    """One reviewer's decisions.

    Of the ``shared`` pairs, which another has decided too, so many were ``agreed``.
    """

    reviewer: str
    accepted: int
    rejected: int
    unsure: int
    shared: int
    agreed: int


class Group(NamedTuple):
    """Open pairs whose labels differ only in one ``wording``, such as "serosa / serosal surface"."""

    wording: str
    mappings: tuple[Mapping, ...]


class Question(NamedTuple):
    """A pair in the queue. Its ``doubt`` estimates the chance that the answer changes the alignment."""

    candidate: Candidate
    doubt: float
    reason: str


@dataclass(frozen=True)
class QueueItem(Result):
    """``doubt`` estimates the chance that an answer changes the alignment."""

    subject: str
    object: str
    relation: Relation
    subject_label: str
    object_label: str
    score: float | None
    mapped: bool
    doubt: float
    reason: str


@dataclass(frozen=True)
class ReviewResult(Result):
    """``unchanged`` counts the decisions that their reviewer had made before."""

    recorded: tuple[Decision, ...]
    unchanged: int
    disputed: int
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"recorded": len(self.recorded)}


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
class IngestResult(Result):
    """``new`` is False if the same content was stored already. ``labels`` are counted by property."""

    ontology: str
    version: int
    classes: int
    properties: int
    new: bool
    obsolete: int
    labels: dict[str, int]
    imports: list[str]
    skipped: dict[str, int]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class PairResult(Result):
    """``skipped`` is true if a run with these versions and settings was current already."""

    alignment: str
    run: int
    mappings: int
    skipped: bool
    output: Path | None
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class DatabaseStatus(Result):
    """``problem`` says why an external server does not answer."""

    running: bool
    uri: str | None
    external: bool
    home: str
    username: str | None = None
    password_file: str | None = None
    pid: int | None = None
    problem: str | None = None


@dataclass(frozen=True)
class RecoveryResult(Result):
    """``damaged`` is where the database is kept as it was, or None if it opened.

    ``runs`` are the current ones now. So many decisions were ``restored`` from the journals.
    """

    damaged: Path | None
    runs: tuple[str, ...]
    restored: int
    missing: tuple[str, ...]


@dataclass(frozen=True)
class Inventory:
    versions: tuple[Version, ...]
    runs: tuple[Run, ...]

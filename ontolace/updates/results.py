"""What `diff`, `update` and `restore` return."""

from dataclasses import dataclass

from ontolace.core.change import Change
from ontolace.core.decision import Decision
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.serialising import Result


@dataclass(frozen=True)
class MappingChange:
    """A mapping came or went for these ``causes``. If it replaced another, that pair is ``previous``."""

    subject: str
    object: str
    relation: Relation
    subject_label: str
    object_label: str
    reason: str
    causes: tuple[Change, ...] = ()
    previous: tuple[str, str] | None = None
    #: True if a reviewer's decision is the cause, and no change to an ontology.
    by_review: bool = False


@dataclass(frozen=True)
class Difference(Result):
    """Two versions or runs differ in this. ``retargeted`` mappings are added ones that replaced another."""

    source_changes: tuple[Change, ...] = ()
    target_changes: tuple[Change, ...] = ()
    added: tuple[MappingChange, ...] = ()
    removed: tuple[MappingChange, ...] = ()
    retargeted: tuple[MappingChange, ...] = ()

    @property
    def lists(self) -> dict[str, list[MappingChange]]:
        """Lists the changes by heading for people, with each re-targeted mapping only once."""
        replaced = {change.previous for change in self.retargeted}
        return {
            "Re-targeted": list(self.retargeted),
            "Removed": [change for change in self.removed if (change.subject, change.object) not in replaced],
            "Added": [change for change in self.added if not change.previous],
        }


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

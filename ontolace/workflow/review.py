"""A workspace's verbs for review: the queue, decisions, and learning from them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ontolace.exchange.formats import read_mappings
from ontolace.exchange.spreadsheet import write_spreadsheet
from ontolace.exchange.verdicts import sheet_rows
from ontolace.model.decision import Decision, Standing, Verdict
from ontolace.model.errors import InputError
from ontolace.model.mapping import Mapping, Relation
from ontolace.model.settings import Settings
from ontolace.workflow.outputs import File, output_file, path_of
from ontolace.workflow.session import Session

if TYPE_CHECKING:
    from ontolace.workflow.desk import Desk


@dataclass(frozen=True)
class QueueItem:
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
class ReviewResult:
    """``unchanged`` counts the decisions that their reviewer had made before."""

    recorded: tuple[Decision, ...]
    unchanged: int
    disputed: int
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class LearnResult:
    alignment: str
    run: int
    decisions: int
    mappings: int
    added: tuple[Mapping, ...]
    removed: tuple[Mapping, ...]
    seconds: dict[str, float]
    warnings: tuple[str, ...]


class Reviewing:
    _session: Session

    def queue(self, alignment: str, *, limit: int = 50, output: File | None = None) -> tuple[QueueItem, ...]:
        """The pairs whose review is most likely to change the alignment. ``output`` is a sheet to fill in."""
        if limit < 1:
            raise InputError("The limit must be at least 1")
        path = output_file(output, endings=(".csv",)) if output is not None else None
        desk = self._desk(alignment)
        asked = desk.state()[2][:limit]
        if path:
            _spare_answers(path, desk)
            rows = (
                (c.mapping, c.mapping.status if c.outcome == "mapped" else "not mapped", reason)
                for c, _, reason in asked
            )
            write_spreadsheet(sheet_rows(rows), path)
        return tuple(
            QueueItem(
                *m.claim,
                m.subject_label,
                m.object_label,
                m.score,
                c.outcome == "mapped",
                round(doubt, 4),
                reason,
            )
            for c, doubt, reason in asked
            for m in [c.mapping]
        )

    def review(
        self, alignment: str, decisions: File | Sequence[Decision], *, reviewer: str | None = None
    ) -> ReviewResult:
        """Record decisions, or those of a file. ``reviewer`` signs the ones that name nobody."""
        if not isinstance(decisions, str | os.PathLike):
            return record(self._desk(alignment), decisions, reviewer, ())
        found, desk = read_mappings(path_of(decisions), for_review=True), self._desk(alignment)
        if found.guessed:
            found = read_mappings(path_of(decisions), True, [side.ontology for side in desk.sides])
        given = list(found.decisions) or [
            Decision(*m.pair, Verdict.ACCEPT, m.relation)
            for m in found.mappings
            if m.relation is not Relation.UNKNOWN
        ]
        fitting, warnings = list(filter(desk.fits, given)), list(found.warnings)
        if not fitting:
            raise InputError(f"{decisions}: it holds no decision on {desk.run.source} and {desk.run.target}")
        if strange := [decision for decision in given if not desk.fits(decision)]:
            warnings.append(
                f"{decisions}: left out {len(strange):,} decision(s) on a class that is obsolete or unknown, "
                f"such as that on {' and '.join(filter(None, strange[0].claim[:2]))}"
            )
        return record(desk, fitting, reviewer, warnings)

    def undo(self, alignment: str, *, reviewer: str | None = None) -> tuple[Decision, ...]:
        """Take back the decisions that a reviewer recorded last. They stay in the history."""
        from ontolace.workflow.desk import default_reviewer

        return tuple(self._desk(alignment).undo(reviewer or default_reviewer()))

    def decisions(self, alignment: str) -> tuple[Decision, ...]:
        """The decisions that count, oldest first."""
        history = self._session.store().alignments.decisions(self._session.run(alignment).alignment)
        return tuple(Standing(history).current())

    def learn(self, alignment: str) -> LearnResult:
        """Refit the scores to the decisions so far, and decide the other pairs anew, as a new run."""
        return learn(self._desk(alignment))

    def _desk(self, alignment: str) -> "Desk":
        from ontolace.workflow.desk import Desk

        return Desk(self._session, self._session.run(alignment))


def _spare_answers(path: Path, desk: "Desk") -> None:
    """A new sheet must not take the place of one that was filled in and not recorded yet."""
    try:
        answers = read_mappings(path, for_review=True).decisions
    except InputError:
        return
    if {d.claim for d in answers} - {d.claim for d in desk.standing().live}:
        raise InputError(f"{path} has verdicts that are not recorded: give it to `review`, or delete it")


def record(
    desk: "Desk", decisions: Sequence[Decision], reviewer: str | None, warnings: Sequence[str]
) -> ReviewResult:
    from ontolace.workflow.desk import default_reviewer

    recorded, standing = desk.decide(decisions, reviewer or default_reviewer()), desk.standing()
    disputed = {d.claim for d in standing.live if d.object and standing.review(d.claim) == "disputed"}
    return ReviewResult(tuple(recorded), len(decisions) - len(recorded), len(disputed), tuple(warnings))


def learn(desk: "Desk") -> LearnResult:
    from ontolace.matcher.relearning import relearn
    from ontolace.workflow.carrying import flagged
    from ontolace.workflow.settling import present_in, settle

    run, session, tracker = desk.run, desk.session, desk.session.tracker()
    with tracker.stage("graph", "Reading the pairs and the decisions"):
        (standing, pairs, _), sides = desk.state(), desk.sides
    if not standing.live:
        raise InputError(f"{run.alignment} has no decisions to learn from yet")
    with tracker.stage("score", "Refitting the scores"):
        anew = relearn(pairs, desk.threshold)
    known = [c.mapping for c in desk.proposed if c.mapping.origin == "known"]
    repair, proposed = settle(sides, anew, known, standing.live, Settings.of_run(run), tracker)
    proposed = flagged(proposed, desk.proposed)
    with tracker.stage("write", "Writing edges to Neo4j"):
        number = session.store().alignments.publish(
            run.alignment,
            session.versions(run),
            proposed,
            present=present_in(sides),
            settings=run.settings | repair.record | {"learnt_from": len(standing.live)},
            timings=tracker.seconds,
            learnt=run.learnt,
            replaces=run.number,
        )
    before = {c.mapping.claim: c.mapping for c in pairs if c.outcome == "mapped"}
    after = {mapping.claim: mapping for mapping in repair.kept}
    added, removed = (
        tuple(m for claim, m in a.items() if claim not in b) for a, b in ((after, before), (before, after))
    )
    return LearnResult(
        run.alignment,
        number,
        len(standing.live),
        len(after),
        added,
        removed,
        tracker.seconds,
        repair.warnings,
    )

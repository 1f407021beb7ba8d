"""A workspace's verbs for review: the queue, decisions, and learning from them."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ontolace.exchange.spreadsheet import write_spreadsheet
from ontolace.exchange.verdicts import sheet_rows
from ontolace.model.decision import Decision
from ontolace.model.errors import InputError
from ontolace.model.results import LearnResult, QueueItem, ReviewResult
from ontolace.model.standing import Standing
from ontolace.workspace.context import Context
from ontolace.workspace.outputs import File, output_file, path_of
from ontolace.workspace.overwriting import overwriting

if TYPE_CHECKING:
    from ontolace.api.review_session import ReviewSession


class Reviewing:
    _context: Context

    def review_session(self, alignment: str) -> "ReviewSession":
        """Open an alignment's current run for many questions and decisions, each of which is then quick."""
        from ontolace.api.review_session import ReviewSession

        return ReviewSession(self._context, self._context.run(alignment))

    def queue(
        self,
        alignment: str,
        *,
        limit: int = 50,
        output: File | None = None,
        under: str | None = None,
        unmapped: bool = False,
    ) -> tuple[QueueItem, ...]:
        """List the pairs whose review matters most. ``output`` names a sheet to write them to.

        ``under`` names a class, whose kinds and parts are meant too.
        """
        if limit < 1:
            raise InputError("The limit must be at least 1")
        path = output_file(output, endings=(".csv",)) if output is not None else None
        from ontolace.review.sheet import surroundings
        from ontolace.review.state import RunState

        state = RunState(self._context, self._context.run(alignment))
        scope = state.scope(under, unmapped)
        asked = [question for question in state.snapshot().queue if question.candidate.mapping in scope][
            :limit
        ]
        if path:
            rows = (
                (c.mapping, c.mapping.status if c.is_mapped else "not mapped", why) for c, _, why in asked
            )
            with overwriting(path, self._context):
                write_spreadsheet(
                    sheet_rows(rows, surroundings(state, (q.candidate.mapping for q in asked))), path
                )
        return tuple(
            QueueItem(
                *m.claim, m.subject_label, m.object_label, m.score, c.is_mapped, round(doubt, 4), reason
            )
            for c, doubt, reason in asked
            for m in [c.mapping]
        )

    def review(
        self,
        alignment: str,
        decisions: File | Sequence[Decision],
        *,
        reviewer: str | None = None,
        settle: bool = False,
        machine: str | None = None,
    ) -> ReviewResult:
        """Record decisions, or those of a file. ``reviewer`` signs the ones that name nobody.

        With ``settle``, they overrule what others have said, and each needs a comment.
        With ``machine``, they are the verdicts of the model of that name, and count as those of ``judge`` do.
        """
        if machine is not None:
            if settle or reviewer or not machine.strip():
                raise InputError("A machine needs a name, is no reviewer, and cannot settle a dispute")
            from ontolace.pipelines.judge import record_sheet
            from ontolace.review.state import RunState

            given = path_of(decisions) if isinstance(decisions, str | os.PathLike) else decisions
            return record_sheet(RunState(self._context, self._context.run(alignment)), given, machine.strip())
        return self.review_session(alignment).decide(decisions, reviewer=reviewer or None, settle=settle)

    def undo(self, alignment: str, *, reviewer: str | None = None) -> tuple[Decision, ...]:
        """Take back the decisions that a reviewer recorded last. They stay in the history."""
        return self.review_session(alignment).undo(reviewer=reviewer or None)

    def decisions(self, alignment: str) -> tuple[Decision, ...]:
        """List the decisions that count, oldest first."""
        history = self._context.store().alignments.decisions(self._context.run(alignment).alignment)
        return tuple(Standing(history).current())

    def learn(self, alignment: str) -> LearnResult:
        """Refit the scores to the decisions so far, and decide the other pairs anew, as a new run."""
        return self.review_session(alignment).learn()

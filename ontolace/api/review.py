"""A workspace's verbs for review: the queue, decisions, and learning from them."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ontolace.alignment.results import LearnResult
from ontolace.core.decision import Decision
from ontolace.core.errors import InputError
from ontolace.core.files import path_of
from ontolace.core.review_state import ReviewState
from ontolace.exchange.spreadsheet import write_spreadsheet
from ontolace.exchange.verdicts import sheet_rows
from ontolace.review.results import QueueItem, ReviewResult
from ontolace.storage.context import Context
from ontolace.storage.outputs import File, output_file
from ontolace.storage.overwriting import overwriting

if TYPE_CHECKING:
    from ontolace.api.review_session import ReviewSession


class Reviewing:
    _context: Context

    def review_session(self, alignment: str) -> "ReviewSession":
        """Keep an alignment's current run in memory, so that many questions and decisions are each quick.

        Args:
            alignment: The alignment's name.

        Raises:
            InputError: If there is no such alignment.
        """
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
        """List the pairs whose review is likeliest to change the alignment.

        Args:
            alignment: The alignment's name.
            limit: The most pairs to list. Of a crosswalk, so many codes are listed with all their open links.
            output: A CSV sheet to write them to, with a column for the verdicts.
            under: Keeps only this class, its kinds and its parts. Give an IRI, a CURIE or a label.
            unmapped: Keeps only the classes that have no mapping.

        Raises:
            InputError: If there is no such alignment.
        """
        if limit < 1:
            raise InputError("The limit must be at least 1")
        path = output_file(output, endings=(".csv",)) if output is not None else None
        from ontolace.review.codes import with_further_links
        from ontolace.review.sheet import surroundings
        from ontolace.review.state import RunState

        state = RunState(self._context, self._context.run(alignment))
        scope = state.scope(under, unmapped)
        asked = [question for question in state.snapshot().queue if question.candidate.mapping in scope][
            :limit
        ]
        if state.run.record.is_crosswalk:
            asked = with_further_links(asked, state.snapshot().pairs)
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
        """Record decisions as one batch, which one ``undo`` takes back.

        Args:
            alignment: The alignment's name.
            decisions: ``Decision`` values, or a review sheet, a mapping file or a journal.
            reviewer: Signs the decisions that name nobody. By default it is the reviewer in the settings.
            settle: Overrules what other reviewers have said. Each decision then needs a comment.
            machine: Counts them as the verdicts of the language model of this name, as those of ``judge``
                are.

        Raises:
            InputError: If a decision is on a class that the ontologies lack.

        Example:
            >>> first = workspace.queue("kitchen-shop")[0]
            >>> decision = Decision(first.subject, first.object, Verdict.REJECT, first.relation)
            >>> len(workspace.review("kitchen-shop", [decision], reviewer="me").recorded)
            1
        """
        if machine is not None:
            if settle or reviewer or not machine.strip():
                raise InputError("A machine needs a name, is no reviewer, and cannot settle a dispute")
            from ontolace.llm.passes import record_sheet
            from ontolace.review.state import RunState

            given = path_of(decisions) if isinstance(decisions, str | os.PathLike) else decisions
            return record_sheet(RunState(self._context, self._context.run(alignment)), given, machine.strip())
        return self.review_session(alignment).decide(decisions, reviewer=reviewer or None, settle=settle)

    def undo(self, alignment: str, *, reviewer: str | None = None) -> tuple[Decision, ...]:
        """Take back a reviewer's latest batch of decisions, and return it. It stays in the history.

        If ``learn`` had used it, a new run has the scores that the other decisions give.

        Args:
            alignment: The alignment's name.
            reviewer: Whose batch. By default it is the reviewer in the workspace's settings.

        Raises:
            InputError: If there is no such alignment.
        """
        return self.review_session(alignment).undo(reviewer=reviewer or None)

    def decisions(self, alignment: str) -> tuple[Decision, ...]:
        """List the decisions that count, oldest first.

        Args:
            alignment: The alignment's name.

        Raises:
            InputError: If there is no such alignment.
        """
        history = self._context.store().alignments.decisions(self._context.run(alignment).alignment)
        return tuple(ReviewState(history).current())

    def learn(self, alignment: str) -> LearnResult:
        """Refit the scores to the decisions so far, and select the other pairs again, as a new run.

        Args:
            alignment: The alignment's name.

        Raises:
            InputError: If the alignment has no decisions yet.
        """
        return self.review_session(alignment).learn()

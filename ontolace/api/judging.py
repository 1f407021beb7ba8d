"""A workspace's verbs that have a language model answer the queue."""

from typing import TYPE_CHECKING

from ontolace.core.decision import Decision
from ontolace.core.errors import InputError
from ontolace.llm.results import JudgeResult
from ontolace.storage.context import Context

if TYPE_CHECKING:
    from ontolace.llm.replies import ChatModel


class Judging:
    _context: Context

    def judge(
        self,
        alignment: str,
        model: str,
        *,
        endpoint: str | None = None,
        limit: int = 100,
        under: str | None = None,
        dry_run: bool = False,
        concurrency: int = 4,
        timeout: float = 120,
        max_tokens: int | None = None,
        device: str = "auto",
    ) -> JudgeResult:
        """Have a language model answer the first pairs of the review queue.

        Its verdicts change scores, and never overrule a person. docs/judge.md says which key is sent where.

        Args:
            alignment: The alignment's name.
            model: A model's name at the ``endpoint``. Without one, a model on huggingface.co or a folder.
            endpoint: The address of an OpenAI-compatible server.
            limit: The most pairs to ask about.
            under: Keeps only this class, its kinds and its parts. Give an IRI, a CURIE or a label.
            dry_run: Only gives the prompts, and sends nothing.
            concurrency: How many calls run at once.
            timeout: The seconds that one call may take.
            max_tokens: The most tokens in a reply.
            device: Where a model without an endpoint runs.

        Raises:
            OntolaceError: If the model cannot be reached, or answers no pair.
        """
        if not (model := model.strip()) or not model.isprintable():
            raise InputError("Name a model")
        if min(limit, max_tokens or 1) < 1 or not (1 <= concurrency <= 64 and 0 < timeout <= 86_400):
            raise InputError(
                "The limit, the most tokens and the timeout must be above 0, and the concurrency 1 to 64"
            )
        from ontolace.llm.passes import JudgePass
        from ontolace.llm.replies import CachedModel

        asked: ChatModel
        if endpoint:
            from ontolace.llm.endpoint import Endpoint, checked_address

            asked = Endpoint(where := checked_address(endpoint), model, concurrency, timeout, max_tokens)
        one_pass = JudgePass(alignment, model, limit, under, self._context)
        if not endpoint:
            from ontolace.llm.local import LocalModel
            from ontolace.matcher.neural.pretrained import current_revision, revision_of

            asked = LocalModel(model, device, concurrency, max_tokens)
            where = (revision_of(model) or "") if dry_run else current_revision(model)
        cached = CachedModel(asked, [where, model, max_tokens], self._context.home.path / "replies")
        return one_pass.dry_run(cached) if dry_run else one_pass.through(cached, self._context.tracker())

    def undo_judge(self, alignment: str, *, model: str | None = None) -> tuple[Decision, ...]:
        """Take back the latest pass of a language model, with all that was learnt from it.

        Args:
            alignment: The alignment's name.
            model: Takes back the latest pass of this model, and not of any.

        Raises:
            InputError: If there is no pass to take back.
        """
        from ontolace.llm.passes import take_back

        return tuple(take_back(alignment, model, self._context))

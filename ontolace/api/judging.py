"""A workspace's verbs that have a language model answer the queue."""

from typing import TYPE_CHECKING

from ontolace.model.decision import Decision
from ontolace.model.errors import InputError
from ontolace.model.judgement import JudgeResult
from ontolace.workspace.context import Context

if TYPE_CHECKING:
    from ontolace.judge.replies import Model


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
        """Have a language model answer the first ``limit`` pairs of the queue. Its verdicts are evidence.

        ``model`` is a name at an OpenAI-compatible ``endpoint``, or else a model on huggingface.co or a
        folder. The endpoint gets only a key that was set for it, as docs/judge.md says. A dry run only gives
        the prompts.
        """
        if not (model := model.strip()) or not model.isprintable():
            raise InputError("Name a model")
        if min(limit, max_tokens or 1) < 1 or not (1 <= concurrency <= 64 and 0 < timeout <= 86_400):
            raise InputError(
                "The limit, the most tokens and the timeout must be above 0, and the concurrency 1 to 64"
            )
        from ontolace.judge.replies import Cached
        from ontolace.pipelines.judge import Pass

        asked: Model
        if endpoint:
            from ontolace.judge.endpoint import Endpoint, checked_address

            asked = Endpoint(where := checked_address(endpoint), model, concurrency, timeout, max_tokens)
        one_pass = Pass(alignment, model, limit, under, self._context)
        if not endpoint:
            from ontolace.judge.local import LocalModel
            from ontolace.matcher.neural.pretrained import current_revision, revision_of

            asked = LocalModel(model, device, concurrency, max_tokens)
            where = (revision_of(model) or "") if dry_run else current_revision(model)
        cached = Cached(asked, [where, model, max_tokens], self._context.home.path / "replies")
        return one_pass.dry_run(cached) if dry_run else one_pass.through(cached, self._context.tracker())

    def undo_judge(self, alignment: str, *, model: str | None = None) -> tuple[Decision, ...]:
        """Take back the latest pass, of any machine or of the named one, and all that was learnt from it."""
        from ontolace.pipelines.judge import take_back

        return tuple(take_back(alignment, model, self._context))

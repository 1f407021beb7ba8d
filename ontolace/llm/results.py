"""What a language model's pass through the queue returns."""

from dataclasses import dataclass
from typing import Any

from ontolace.core.serialising import Result


@dataclass(frozen=True)
class JudgeResult(Result):
    """``asked`` counts a pass's answers, which are ``accepted``, ``rejected`` or ``unsure``.

    The accepted include those with another relation. A pair ``failed`` if it got no answer, and is asked
    again next time. That includes those whose reply was ``unreadable``. Only the ``calls`` reached the model.
    A dry run has only ``prompts``, and the ``characters`` in them.
    """

    alignment: str
    model: str
    run: int
    asked: int = 0
    accepted: int = 0
    rejected: int = 0
    unsure: int = 0
    unreadable: int = 0
    calls: int = 0
    failed: int = 0
    tokens: int = 0
    added: int = 0
    removed: int = 0
    prompts: tuple[Any, ...] = ()
    characters: int = 0
    warnings: tuple[str, ...] = ()

    @property
    def cost(self) -> str:
        """Say how much a dry run would send. A token has about four characters."""
        return (
            f"{len(self.prompts):,} call(s) would send {self.characters:,} characters, or about "
            f"{self.characters // 4:,} tokens. Nothing was sent."
        )

    @property
    def summary(self) -> str:
        return (
            f"{self.model} answered {self.asked:,} pair(s): {self.accepted:,} accepted, {self.rejected:,} "
            f"rejected, {self.unsure:,} unsure. Mappings: {self.added:,} added, {self.removed:,} removed."
        )

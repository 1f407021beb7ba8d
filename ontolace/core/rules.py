"""Rules for reading labels: those that a user gives, and those that Lace learns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from ontolace.core.text import collapse, spaced


class RuleKind(StrEnum):
    SYNONYM = "synonym"
    ABBREVIATION = "abbreviation"
    FILLER = "filler"
    FORBID = "forbid"


class Rule(NamedTuple):
    """One row of a rules file. ``same_as`` is empty for a filler, and where a filler is forbidden."""

    kind: str
    text: str
    same_as: str = ""


@dataclass(frozen=True)
class LearntRule:
    """A stop word (the ``kind`` is filler), or two words that stand for each other (the kind is swap).

    ``seen`` counts the pairs of labels that suggest it, and ``reason`` says why it is ``used`` or not.
    """

    kind: str
    words: tuple[str, ...]
    seen: int
    used: bool
    reason: str

    @classmethod
    def all_in(cls, state: dict[str, Any]) -> tuple["LearntRule", ...]:
        """Read the rules from what a method fitted."""
        return tuple(cls(**saved | {"words": tuple(saved["words"])}) for saved in state.get("learnt", ()))

    @property
    def title(self) -> str:
        """Name the kind as the docs do."""
        return "stop word" if self.kind == RuleKind.FILLER else "word synonym"

    def __str__(self) -> str:
        return " = ".join(f'"{word}"' for word in self.words)


def rewriter(rules: Sequence[Rule]) -> Callable[[str], str]:
    """Make a function that spells a label's abbreviations out, drops its stop words and unifies synonyms."""
    short = {rule.text: rule.same_as for rule in rules if rule.kind == RuleKind.ABBREVIATION}
    plain = _unified([(r.text, r.same_as) for r in rules if r.kind == RuleKind.SYNONYM])
    plain |= {_key(rule.text): "" for rule in rules if rule.kind == RuleKind.FILLER}
    if not (short or plain):
        return str
    abbreviations, phrases = _any_of(list(short), 0), _any_of(list(plain), re.IGNORECASE)
    short = {_key(text, str): meaning for text, meaning in short.items()}

    def rewrite(written: str) -> str:
        text = abbreviations.sub(lambda found: short.get(_key(found[1], str), found[0]), spaced(written))
        text = phrases.sub(lambda found: plain.get(_key(found[1]), found[0]), text)
        return written if text == spaced(written) else collapse(text).strip(" ,") or written

    return rewrite


def _unified(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    """Give each phrase the one that stands for all that it is joined with, through any chain of rules."""
    groups: dict[str, list[str]] = {}
    for pair in pairs:
        one, other = (groups.setdefault(_key(text), [text]) for text in pair)
        if one is not other:
            other += one
            groups.update(dict.fromkeys(map(_key, one), other))
    return {key: group[0] for key, group in groups.items()}


def _key(phrase: str, case: Callable[[str], str] = str.lower) -> str:
    return collapse(case(phrase).replace("-", " ").replace("_", " "))


def _any_of(phrases: list[str], flags: int) -> re.Pattern[str]:
    """Find whole phrases, the longest first, with a hyphen for a space or a plural's s."""
    longest = sorted(phrases, key=len, reverse=True)
    options = "|".join("[- ]".join(map(re.escape, _key(phrase, str).split())) for phrase in longest)
    # "APUs" and "gizmos" are plurals, but "Ms", "gas" and "news" are not.
    plural = r"(?:(?<=\w{4})s|(?-i:(?<=[A-Z]{2})s))?"
    return re.compile(rf"(?<!\w)({options or '(?!)'}){plural}(?!\w)", flags)

"""Reads a language model's reply. Whatever is not plainly one answer is none."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from ontolace.core.decision import Verdict
from ontolace.core.errors import one_line
from ontolace.core.mapping import Relation

#: As in SKOS, `broader` says what the object is.
WORDS = {
    "accept": (Verdict.ACCEPT, None),
    "reject": (Verdict.REJECT, None),
    "broader": (Verdict.ACCEPT, Relation.NARROWER),
    "narrower": (Verdict.ACCEPT, Relation.BROADER),
    "unsure": (Verdict.UNSURE, None),
}
#: How the reason for a reply without an answer begins.
UNREADABLE = "Its answer could not be read"
_THOUGHTS = re.compile(r"(?s)\A.*</think>")


class ParsedReply(NamedTuple):
    """``relation`` is set where the model accepts another one than it was asked about."""

    verdict: Verdict
    relation: Relation | None
    reason: str


def read_answer(reply: str, data: str = "") -> ParsedReply | None:
    """Words around the JSON are allowed, unless they may be quoting a verdict from the prompt's ``data``."""
    text = _THOUGHTS.sub("", reply).strip()
    start = text.find("{")
    if start >= 0 and text.lower().count('"verdict"') == 1 and "<think>" not in text[:start]:
        with suppress(ValueError, LookupError, AttributeError, RecursionError):
            found, end = json.JSONDecoder().raw_decode(text, start)
            said = {key.lower(): value for key, value in found.items()}
            is_alone = not re.sub(r"```(json)?|\s", "", text[:start] + text[end:])
            # A sentence that goes on after the JSON only talks about it.
            is_mentioned = re.match(r"[ \t]*[^\W\d]", text[end:])
            if is_alone or not (is_mentioned or "verdict" in data.lower()):
                return ParsedReply(
                    *WORDS[said["verdict"].strip().lower()], _plain(said.get("reason") or "", 600)
                )
    return None


def unreadable(reply: str) -> str:
    """Say that a reply holds no answer, and how it begins."""
    return f"{UNREADABLE}: {_plain(reply, 120) or 'it was empty'}"


def _plain(text: object, limit: int) -> str:
    return one_line("".join(c if c.isprintable() else " " for c in str(text)), limit)

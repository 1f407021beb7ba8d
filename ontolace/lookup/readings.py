"""The ways to read a string: whole, without a trailing unit or remark, or as one of several alternatives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ontolace.matcher.lace.words import Words, words
from ontolace.model.lookup import Fit
from ontolace.model.text import normalise, spaced

#: Words that link others, or that classifications use for what is left over.
SLIGHT_WORDS = frozenset(
    (
        "and",
        "or",
        "in",
        "on",
        "at",
        "to",
        "by",
        "for",
        "from",
        "with",
        "due",
        "an",
        "other",
        "unspecified",
        "nos",
        "nec",
    )
)
#: Such a word weighs this much, however rare it is.
SLIGHT_WEIGHT = 0.5
MAX_READINGS = 8

_POSSESSIVE = re.compile(r"(?<=[^\W\d]{3}) s\b")
_RESIDUAL = re.compile(
    r"(?i),? *\(?\b(?:not (?:elsewhere classified|otherwise specified)|n\.e\.[cs]\.?|n\.o\.s\.?)\)?$"
)
_REMARK = re.compile(
    r"\s*[(\[{]|[,;:]\s+|\s+[-\u2013\u2014|]\s+|[\s/]+(?=(?:except|excluding|without|not)\s)"
)
_EXCLUSION = re.compile(
    r"(?i)\s*\((?:not|except|excluding)\s[^()]*\)|,?[\s/]+(?:except|excluding|not)\s.*|^(?:other|unspecified)\s+(?=\w)"
)
_BRACKETED = re.compile(r"\s*[(\[{]([^()\[\]{}]*)[)\]}]")
_SYMBOL = r"(?:[µμnpmckdf]?(?:g|l|L|m|mol|M|s|Pa|Hz|V|W|J)[23²³]?|%|°[CF]|ppm|I?U|um|ug|ul|min|h|oz|lb)"
_UNIT = re.compile(
    rf"\s*(?:[(\[]\s*(?:\d[\d.,]*\s*)?{_SYMBOL}(?:/{_SYMBOL})?\s*[)\]]|,?\s\d[\d.,]*\s*{_SYMBOL}(?:/{_SYMBOL})?)$"
)
_EITHER = re.compile(r"\s*/\s*|\s+(?:and/or|or)\s+")


class Reading(NamedTuple):
    """A class that is the same as this ``text`` has this ``fit`` to the string, and so much of its score."""

    text: str
    fit: Fit = Fit.SAME
    trust: float = 1.0


def bag_of(text: str) -> Words:
    """List a text's words as Lace reads them, each once."""
    return tuple(dict.fromkeys(words(normalise(text))))


def readings_of(written: str) -> list[Reading]:
    found: dict[str, Reading] = {}
    for reading in _readings(_POSSESSIVE.sub("'s", spaced(written))):
        if any(map(str.isalnum, reading.text)):
            found.setdefault(reading.text.strip(), reading._replace(text=reading.text.strip()))
    return list(found.values())[:MAX_READINGS]


def gist_of(written: str) -> str:
    """Leave out what a language model would take amiss: units, and what the string says that it is not."""
    text = _RESIDUAL.sub("", _UNIT.sub("", _POSSESSIVE.sub("'s", spaced(written))))
    return _EXCLUSION.sub("", text) or text


def _readings(whole: str) -> Iterator[Reading]:
    yield Reading(whole)
    if (text := _UNIT.sub("", whole)) != whole:
        yield Reading(
            text, Fit.SAME if not any(map(str.isdigit, whole.removeprefix(text)[:-2])) else Fit.BROADER, 0.95
        )
        # As in "liver weight [g]", the word before a unit may name what was measured.
        yield Reading(text.rpartition(" ")[0], Fit.RELATED, 0.65)
    yield Reading(text := _RESIDUAL.sub("", text), Fit.BROADER, 0.9)
    yield Reading(_BRACKETED.sub("", text), Fit.BROADER, 0.85)
    for remark in reversed(list(_REMARK.finditer(text))[:2]):
        yield Reading(text[: remark.start()], Fit.BROADER, 0.8)
    if (
        len(parts := _EITHER.split(_BRACKETED.sub("", _EXCLUSION.sub("", text)))) > 1
        and min(map(len, parts)) > 2
    ):
        # "gastric/stomach ulcers" share their end, and "cancer of lip/mouth" their start.
        start, end = parts[0].rpartition(" ")[0], parts[-1].partition(" ")[2]
        for number, part in enumerate(parts):
            trust = 0.8 - 0.01 * number
            yield Reading(
                f"{start * (number > 0)} {part} {end * (number < len(parts) - 1)}", Fit.NARROWER, trust
            )
            yield Reading(part, Fit.NARROWER, trust - 0.1 * (" " not in part and bool(start or end)))

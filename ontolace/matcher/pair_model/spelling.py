"""Compares the words of two names letter by letter, which a language model cannot do.

Nothing here weighs a difference. The pair model learns what each of these marks means.
"""

import math
import unicodedata
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from ontolace.matcher.descriptions import Description
from ontolace.matcher.words import all_words, trigrams

MAX_WORDS = 24
#: The numbers of marks on each word, and of the buckets into which edits are hashed.
MARKS, EDITS = 28, 4096

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"[{_UNSPACED}]|\d+(?:[.,]\d+)*|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+|\S", regex.V1)


class Spelling(NamedTuple):
    """One row for each word of the first name, and then of the second.

    ``partners`` has the row of the other name's word that is spelt most alike, and ``edits`` a hash of the
    letters in which the two differ. The first mark is how alike they are.
    """

    marks: NDArray[np.float16]
    partners: list[int]
    edits: list[int]


class _Word(NamedTuple):
    written: str
    lower: str
    #: Without accents, and in the form by which labels count as equal.
    bare: str
    plain: str
    trigrams: frozenset[str]
    shape: tuple[float, ...]


def word_spans(name: str) -> list[tuple[int, int]]:
    """Find the words of a name. A sign counts as a word, and so does each character of Chinese."""
    return [found.span() for found in _WORD.finditer(name)][:MAX_WORDS] or [(0, 0)]


def compare_spelling(one: Description, other: Description) -> Spelling:
    names = _words(one.name), _words(other.name)
    marks, partners, edits = [], [], []
    for side, (mine, theirs) in enumerate((names, names[::-1])):
        here, there = (one, other)[side], (other, one)[side]
        contexts = (
            _plain(" ".join(there.ancestors)),
            _plain(there.definition),
            _plain(" ".join(here.ancestors)),
        )
        joined, initials = _joined(theirs)
        in_acronym, depth = _spelling_out(mine, theirs), 0
        for place, word in enumerate(mine):
            # Of several equal words, the partner is the one at the nearest place.
            alike, _, at = max((_similarity(word, each), -abs(n - place), n) for n, each in enumerate(theirs))
            partner = theirs[at]
            depth += word.lower in "([{"
            marks.append(
                (
                    alike,
                    word.written == partner.written,
                    word.lower == partner.lower,
                    word.bare == partner.bare,
                    word.plain == partner.plain,
                    _common_start(word.bare, partner.bare) / max(len(word.bare), 1),
                    _common_start(word.bare[::-1], partner.bare[::-1]) / max(len(word.bare), 1),
                    len(word.bare) > 2 and word.bare in joined,
                    len(word.bare) > 1 and any(word.bare in row for row in initials),
                    place in in_acronym,
                    any(_abbreviates(word.bare, each.bare) for each in theirs),
                    any(_abbreviates(each.bare, word.bare) for each in theirs),
                    *(word.plain in context for context in contexts),
                    _plain_at(mine, place - 1) == _plain_at(theirs, at - 1),
                    _plain_at(mine, place + 1) == _plain_at(theirs, at + 1),
                    (at + 0.5) / len(theirs) - (place + 0.5) / len(mine),
                    sum(w.plain == word.plain for w in mine) > sum(w.plain == word.plain for w in theirs),
                    depth > 0,
                    partner.written.isupper() and len(partner.written) > 1,
                    *word.shape,
                )
            )
            depth -= word.lower in ")]}"
            partners.append(at + (0 if side else len(mine)))
            edits.append(_edit(word.lower, partner.lower) if alike > 0.3 else 0)
    return Spelling(np.array(marks, dtype=np.float16), partners, edits)


@lru_cache(maxsize=1 << 16)
def _words(name: str) -> list[_Word]:
    return [_word(name[start:end]) for start, end in word_spans(name)]


@lru_cache(maxsize=1 << 17)
def _word(written: str) -> _Word:
    lower = written.lower()
    bare = "".join(
        c for c in unicodedata.normalize("NFD", written.casefold()) if not unicodedata.combining(c)
    )
    plain = " ".join(all_words(lower)) or lower
    shape = (
        plain[:1].isdigit(),
        not written.isalnum(),
        written.isupper() and len(written) > 1,
        written[:1].isupper(),
        len(written) == 1,
        bare != lower,
        math.log1p(len(written)) / 2,
    )
    return _Word(written, lower, bare, plain, frozenset(trigrams((bare,))), shape)


@lru_cache(maxsize=1 << 14)
def _plain(text: str) -> frozenset[str]:
    return frozenset(all_words(text))


def _plain_at(words: list[_Word], place: int) -> str:
    return words[place].plain if 0 <= place < len(words) else ""


def _similarity(one: _Word, other: _Word) -> float:
    if one.plain == other.plain or one.bare == other.bare:
        return 1.0
    shared = len(one.trigrams & other.trigrams)
    return shared and 1.9 * shared / (len(one.trigrams) + len(other.trigrams))


def _joined(words: list[_Word]) -> tuple[str, list[str]]:
    """Give a name's letters without spaces, and its initials with and without those of short words."""
    letters = [word.bare for word in words if word.bare.isalnum()]
    return "".join(letters), [
        "".join(word_letters[0] for word_letters in letters if len(word_letters) > least) for least in (0, 3)
    ]


def _spelling_out(mine: list[_Word], theirs: list[_Word]) -> set[int]:
    """Find the places of the words whose initials are a word of the other name."""
    found = set[int]()
    for least in (0, 3):
        places = [n for n, word in enumerate(mine) if word.bare.isalnum() and len(word.bare) > least]
        initials = "".join(mine[n].bare[0] for n in places)
        for word in theirs:
            if len(word.bare) > 1 and (start := initials.find(word.bare)) >= 0:
                found.update(places[start : start + len(word.bare)])
    return found


def _abbreviates(short: str, long: str) -> bool:
    if not (0 < len(short) <= min(5, len(long) - 2) and short[0] == long[0]):
        return False
    letters = iter(long)
    return all(letter in letters for letter in short)


def _common_start(one: str, other: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return len(one) if one == other else next(differing, min(len(one), len(other)))


def _edit(one: str, other: str) -> int:
    """Hash what is left of two words without their common start and end, and where in them it stands."""
    if one == other:
        return 1
    start = _common_start(one, other)
    end = _common_start(one[start:][::-1], other[start:][::-1])
    edit = f"{start > 0} {one[start : len(one) - end]} {other[start : len(other) - end]} {end > 0}"
    return 2 + zlib.crc32(edit.encode(errors="replace")) % (EDITS - 2)

"""Splits a label into the words by which it is compared."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

import regex

Words = tuple[str, ...]

_WORD = regex.compile(r"(?:\d+(?:\.\d+)*|\p{L}[\p{L}\p{M}]*)[+#]*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{3,}")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOISE = re.compile(r"(?<=\w)['\u2019]s\b|(?<=\d)(?:st|nd|rd|th)\b")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
# A lone x is more often a name (chromosome X) than ten.
_ROMAN = "i ii iii iv v vi vii viii ix - xi xii"
_NUMBERS = {
    word: str(number) for row in (_ORDINALS, _CARDINALS, _ROMAN) for number, word in enumerate(row.split(), 1)
}
# Grammar that a small ontology gives no chance to learn. All other filler words are learnt.
_GRAMMAR = frozenset(("of", "the"))
NEGATIONS = frozenset(("no", "non", "not", "without"))
_NEGATING = ("non", "un", "in", "im", "ir", "a", "an", "anti")
_SIDES = ({"left", "right"}, {"upper", "lower"}, {"inner", "outer"}, {"male", "female"})
# From British spelling towards American. Both labels get it, so it need not give real words.
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"[ao]e(?=..)", "e"),
        (r"(?<=...)our", "or"),
        (r"(?<=.[bt])re$", "er"),
        (r"(?<=..[iy])s(?=e$|ed$|ing$|er$|ation)", "z"),
        (r"(?<=...)ogue$", "og"),
        (r"ulph", "ulf"),
        (r"^grey", "gray"),
    )
]


def words(text: str) -> Words:
    """Words without accents, plurals or possessives, in one spelling, and with numbers as digits."""
    plain = text
    if not text.isascii():
        plain = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
        # In a script without spaces, each two characters in a row stand in for a word.
        plain = _UNSPACED.sub(lambda run: f" {' '.join(map(''.join, pairwise(run[0])))} ", plain)
    found = _WORD.findall(_NOISE.sub("", plain))
    for place in range(1, len(found) - 1):
        # Word order is ignored, so a direction has to be a word of its own.
        if found[place] == "to" and are_opposites(found[place - 1], found[place + 1]):
            found[place] += found[place + 1]
    return tuple(_plain(word) for word in found if word not in _GRAMMAR) or (text,)


def are_opposites(a: str, b: str) -> bool:
    """Two numbers, two sides, or a word and its negation."""
    short, long = sorted((a, b), key=len)
    negated = len(short) > 4 and long.endswith(short) and long.removesuffix(short) in _NEGATING
    return negated or (a[0].isdigit() and b[0].isdigit()) or {a, b} in _SIDES


@lru_cache(maxsize=1 << 18)
def _plain(word: str) -> str:
    word = _stem(word)
    for pattern, plain in _SPELLINGS:
        word = pattern.sub(plain, word)
    return word


def _stem(word: str) -> str:
    if word.isdigit():
        return word.lstrip("0") or "0"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        if word.endswith("ies"):
            return word[:-3] + "y"
        return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]
    return _NUMBERS.get(word, word)

"""Splits a label into the words by which it is compared."""

import re
import sys
import unicodedata
from functools import lru_cache
from itertools import chain, pairwise

import regex

from ontolace.matcher.numerals import in_digits

Words = tuple[str, ...]

_WORD = regex.compile(r"(?:\d+(?:\.\d+)*|\p{L}[\p{L}\p{M}]*)[+#]*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{3,}")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOISE = re.compile(
    r"(?<=\w)['\u2019]s\b|(?<=\d)(?:st|nd|rd|th)\b|(?<=\d),(?=\d{3}\b)|(?<=\d)\.0+(?![\d.])"
    r"|\b(?:no|nr|number)\.? ?(?=#?\d)"
)
_GREEK_LETTER = regex.compile(r"(?<!\p{Greek})[\u03b1-\u03c9](?!\p{Greek})")
# Grammar that a small ontology gives no chance to learn. All other stop words are learnt.
GRAMMAR = frozenset(("of", "the"))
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


@lru_cache(maxsize=1 << 18)
def words(text: str) -> Words:
    """Find the words that carry a lower-case label's meaning, in their plain forms."""
    return tuple(word for word in all_words(text) if word not in GRAMMAR) or (text,)


def all_words(text: str) -> list[str]:
    """List the words without accents, plurals or possessives, in one spelling, with numbers as digits."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))
        text = _GREEK_LETTER.sub(lambda one: f" {unicodedata.name(one[0]).split()[-1]} ", text).casefold()
        # In a script without spaces, each two characters in a row stand in for a word.
        text = _UNSPACED.sub(lambda run: f" {' '.join(map(''.join, pairwise(run[0])))} ", text)
    return list(map(_plain, in_digits(_WORD.findall(_NOISE.sub("", text)))))


def are_alike(a: str, b: str) -> bool:
    """Say whether two words look like forms or spellings of one."""
    if a == b or (len(a) >= 4 and a[:4] == b[:4]):
        return True
    ones, others = set(trigrams((a,))), set(trigrams((b,)))
    return 2 * len(ones & others) >= 0.55 * (len(ones) + len(others))


def abbreviates(short: str, long: str) -> bool:
    """Say whether a few letters stand in a longer word in their order, as with yr and year."""
    letters = iter(long)
    return (
        len(long) > 3
        and len(short) <= min(4, len(long) - 2)
        and short[0] == long[0]
        and all(letter in letters for letter in short)
    )


@lru_cache(maxsize=1 << 18)
def _plain(word: str) -> str:
    word = _stem(word)
    for pattern, plain in _SPELLINGS:
        word = pattern.sub(plain, word)
    return word


def _stem(word: str) -> str:
    """Drop a plural's ending, or a number's leading zeros.

    A stemmer such as Snowball also joins words that differ in meaning: it adds one wrong pair of equal
    names for every two right ones (``benchmarks/libraries.py stemming``).
    """
    if word.isdigit():
        return word.lstrip("0") or "0"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        if word.endswith("ies"):
            return word[:-3] + "y"
        return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]
    return word


def trigrams(bag: Words) -> Words:
    return tuple(chain.from_iterable(map(_trigrams, bag)))


@lru_cache(maxsize=1 << 18)
def _trigrams(word: str) -> Words:
    padded = f" {word} "
    return tuple(sys.intern(padded[start : start + 3]) for start in range(len(word)))

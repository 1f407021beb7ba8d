"""Finds the differences in notation that keep two labels apart: signs, numbers, units and the like.

Comparing labels as bags of words loses these, and the pair model's lower layers hardly see them. Every
other kind of difference is the pair model's to judge.
"""

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

import regex

from ontolace.core.doubt import Doubt
from ontolace.core.text import MAX_TEXT, spaced
from ontolace.matcher.words import GRAMMAR, abbreviates, all_words

_DASHES = regex.compile(r"[\p{Pd}\u2212]")
_SIGN = regex.compile(
    r"""\+/?-|[+±♯♭\p{Sc}] | (?<=\w)[#*] | (?<=^[^'\u2018]*(?:\d|[^\Ws])|\d)'+(?![\p{L}'])
    | (?<![-<])(?:[<>]=?|[≤≥])(?=\ ?[-.]?\d)
    | (?<=\(\d?)-(?=\)) | (?<=^|[\ (])-(?=\d) | (?<=\b\p{Lu}\w{0,4})-(?=$|[,)/]|\ (?!and|or|to))
    | (?i:\b(?:positive|negative|plus|minus|prime)\b)""",
    regex.VERBOSE,
)
_SAME_SIGN = {"positive": "+", "plus": "+", "negative": "-", "minus": "-", "<=": "≤", ">=": "≥", "♯": "#"}
_SAME_SIGN |= {"+/-": "±", "+-": "±", "prime": "'"}
_PRIMES = str.maketrans("\u2032\u2019", "''")
_DECIMAL_COMMA = regex.compile(r"(?<=(?<![\d,])\d+),(?=\d{1,2}(?: |\p{L}|%|$))")
_BARE_POINT = regex.compile(r"(?<=^| )\.(?=\d)")
_APART = regex.compile(r"[+#]")
_SYLLABLE = regex.compile(r"(s?[bcdfgkptw]?[hlr]?|s?[jmnvz]|s?qu|kn)[aeiouy]")
_LETTERS = regex.compile(r"\p{L}+")
# After a word, a number is as often a rank, as in "stage 2 cancer". There only a short word is its unit.
_QUANTITY = regex.compile(
    r"(?|(?<=^|[,(] ?)(\d+(?:\.\d+)?)[- ]?°?(\p{L}{1,6})\b"
    r"|(?<![\p{L}\d.])(\d+(?:\.\d+)?)[- ]?°?(\p{L}{1,3})\b)"
)


@dataclass(frozen=True, slots=True)
class _Parts:
    words: tuple[str, ...]
    numbers: tuple[str, ...]
    #: Each sign, with the word before it.
    signs: tuple[tuple[str, str], ...]
    #: The words of two letters as they were written, by their lower case.
    symbols: dict[str, str]
    #: By a number that is written in digits: its unit.
    units: dict[str, str]


@lru_cache(maxsize=1 << 16)
def veto(one: str, other: str) -> Doubt | None:
    """Name the difference in notation between two labels as written, if they have one."""
    if one == other:
        return None
    a, b = _parts(one), _parts(other)
    if _signs_differ(a, b):
        return Doubt.SIGN
    if _numbers_differ(a, b):
        return Doubt.NUMBER
    if any(_case_differs(symbol, b.symbols.get(key, symbol)) for key, symbol in a.symbols.items()):
        return Doubt.SYMBOL
    if _is_mere_word(one, other) or _is_mere_word(other, one):
        return Doubt.SYMBOL
    lost, gained = (list((Counter(x.words) - Counter(y.words)).elements()) for x, y in ((a, b), (b, a)))
    # Chromosome X is not chromosome 10.
    if len(lost) == len(gained) == 1 and any(
        len(x) == 1 and x.isalpha() and y.isdigit() for x, y in permutations(lost + gained)
    ):
        return Doubt.NUMBER
    units = [[unit, b.units.get(number, "")] for number, unit in a.units.items()]
    if len(lost) == 1 and [*lost, *gained] in units and not abbreviates(*sorted([*lost, *gained], key=len)):
        return Doubt.UNIT
    return None


def accents_differ(one: str, other: str) -> bool:
    """Say whether two labels have a word with the same letters, but other accents."""
    if one.isascii() and other.isascii():
        return False
    ones, others = (
        {"".join(all_words(word.lower())): word for word in _LETTERS.findall(spaced(label))}
        for label in (one, other)
    )
    return any(
        _accents(a, b) != _accents(b, a)
        for a, b in ((ones[key], others[key]) for key in ones.keys() & others.keys())
    )


def _accents(word: str, other: str) -> list[tuple[int, str]]:
    """List a word's accents by their places, but for those of capitals, which often lack them."""
    places = ((n, unicodedata.normalize("NFD", letter)[1:]) for n, letter in enumerate(word))
    return [
        (n, mark) for n, mark in places if mark and not other[n : n + 1].isupper() and not word[n].isupper()
    ]


@lru_cache(maxsize=1 << 16)
def _parts(written: str) -> _Parts:
    text = _DASHES.sub("-", spaced(written)[:MAX_TEXT]).translate(_PRIMES)
    text = _BARE_POINT.sub("0.", _DECIMAL_COMMA.sub(".", text))
    found = all_words(_APART.sub(" ", text.lower()))
    signs = tuple(
        ("".join(all_words(text[: sign.start()].lower())[-1:]), _SAME_SIGN.get(mark := sign[0].lower(), mark))
        for sign in _SIGN.finditer(text)
    )
    # A label that is all in capitals says nothing by its case, unless it is one symbol.
    tokens = _LETTERS.findall(text) if " " not in text or not text.isupper() else []
    return _Parts(
        words=tuple(found),
        numbers=tuple(word for word in found if word[0].isdigit()),
        signs=signs,
        symbols={t.lower(): t for t in tokens if len(t) == 2 and all_words(t.lower()) == [t.lower()]},
        units={n: all_words(unit.lower())[0] for n, unit in _QUANTITY.findall(text) if unit not in GRAMMAR},
    )


def _signs_differ(a: _Parts, b: _Parts) -> bool:
    if not (a.signs and b.signs):
        return bool(a.signs or b.signs) and sorted(a.words) == sorted(b.words)
    if sorted(sign for _, sign in a.signs) != sorted(sign for _, sign in b.signs):
        return True
    # CD4+ CD8- is not CD4- CD8+. A lone sign may stand anywhere, as in "(+)-borneol" and "borneol (+)".
    ones, others = ({(word, sign) for word, sign in parts.signs if word} for parts in (a, b))
    return bool(ones and others) and ones != others and (len(a.signs) > 1 or len(a.numbers) > 1)


def _numbers_differ(a: _Parts, b: _Parts) -> bool:
    """Say whether each label has a number that the other lacks, or the same ones belong to other words."""
    ones, others = set(a.numbers), set(b.numbers)
    if ones != others or len(ones) < 2:
        return bool(ones - others and others - ones)
    bound = [
        {
            key: word
            for before, word, after in zip(
                ("", *parts.words), parts.words, (*parts.words[1:], ""), strict=False
            )
            for key in ((before, 0), (after, 1))
            if word in ones
        }
        for parts in (a, b)
    ]
    agreeing = [bound[0][key] == bound[1][key] for key in bound[0].keys() & bound[1].keys()]
    return 2 * sum(agreeing) < len(agreeing)


def _case_differs(one: str, other: str) -> bool:
    """CO is not Co, and mW is not MW. But a word in lower case may be either."""
    return one != other and not (one.islower() or other.islower())


def _is_mere_word(word: str, symbol: str) -> bool:
    """Say whether a label is a word that has an acronym's letters, as "set" has SET's. "dna" is no word."""
    # Four capitals are as often a word, but then they do not differ by a plural, as AIDS and aid do.
    is_acronym = symbol.isupper() and symbol.isalpha() and len(symbol) <= 3 + (symbol.lower() != word.lower())
    is_acronym &= _parts(word).words == _parts(symbol).words
    return is_acronym and not (word.isupper() or symbol in word) and bool(_SYLLABLE.match(word.lower()))

"""Finds the small differences that give two similar labels different meanings.

A bag of words loses signs, case and order, and counts a number as one word among others. So two labels
are also compared as they were written. Each check stands for a kind of difference, in any field.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import regex

from ontolace.matcher.lace.words import NEGATIONS, abbreviates, all_words, are_opposites
from ontolace.model.doubt import Doubt
from ontolace.model.text import MAX_TEXT, spaced

_DASHES = regex.compile(r"[\p{Pd}\u2212]")
_SIGN = regex.compile(
    r"""\+/?-|[+±♯♭\p{Sc}] | (?<=\w)[#*] | (?<=\d)['\u2032\u2019]+(?!s\b)
    | (?<![-<])(?:[<>]=?|[≤≥])(?=\ ?[-.]?\d)
    | (?<=\(\d?)-(?=\)) | (?<=^|[\ (])-(?=\d) | (?<=\b\p{Lu}\w{0,4})-(?=$|[,)/]|\ (?!and|or|to))
    | (?i:\b(?:positive|negative|plus|minus)\b)""",
    regex.VERBOSE,
)
_SAME_SIGN = {"positive": "+", "plus": "+", "negative": "-", "minus": "-", "<=": "≤", ">=": "≥", "♯": "#"}
_SAME_SIGN |= {"+/-": "±", "+-": "±", "\u2032": "'", "\u2019": "'"}
_ARROW = regex.compile(r"-+>|[→⟶]")
_RATIO = regex.compile(r"(?<=\b\w{1,3})/(?=\w{1,3}\b)")
_APART = regex.compile(r"[+#]|(?<=\bnon)(?=\p{L}{4})")
_SYLLABLE = regex.compile(r"(s?[bcdfgkptw]?[hlr]?|s?[jmnvz]|s?qu|kn)[aeiouy]")
_LETTERS = regex.compile(r"\p{L}+")
_QUANTITY = regex.compile(r"(?<![\p{L}\d.])(\d+(?:\.\d+)?)[- ]?°?(\p{L}+)")
#: What stands before one of these words does something to, or belongs to, what stands after it.
_LINKS = frozenset("to into from per by of in on for with than over under before after via".split())  # noqa: SIM905
_SHORTEST_WORD = 3


@dataclass(frozen=True, slots=True)
class _Parts:
    words: tuple[str, ...]
    numbers: tuple[str, ...]
    #: Each sign, with the word before it.
    signs: tuple[tuple[str, str], ...]
    #: The short words as they were written, by their lower case.
    symbols: dict[str, str]
    #: By a number that is written in digits: the word after it.
    units: dict[str, str]
    negated: frozenset[str]


@lru_cache(maxsize=1 << 16)
def contrast(one: str, other: str) -> Doubt | None:
    """Name the decisive difference between two labels as written, if they have one."""
    if one == other:
        return None
    a, b = _parts(one), _parts(other)
    lost, gained = (list((Counter(x.words) - Counter(y.words)).elements()) for x, y in ((a, b), (b, a)))
    swap = (lost[0], gained[0]) if len(lost) == len(gained) == 1 else None
    if _signs_differ(a, b):
        return Doubt.SIGN
    if _numbers_differ(a, b):
        return Doubt.NUMBER
    if any(_case_differs(symbol, b.symbols.get(key, symbol)) for key, symbol in a.symbols.items()):
        return Doubt.SYMBOL
    if not (lost or gained) and (_is_mere_word(one, other) or _is_mere_word(other, one)):
        return Doubt.SYMBOL
    if _is_turned(a.words, b.words):
        return Doubt.DIRECTION
    if any(x.negated & set(y.words) - y.negated for x, y in ((a, b), (b, a))):
        return Doubt.NEGATION
    if any(are_opposites(x, y) for x in lost for y in gained if not x[0].isdigit()):
        return Doubt.OPPOSITE
    if swap and not abbreviates(*sorted(swap, key=len)):
        if any((unit, b.units.get(number)) == swap for number, unit in a.units.items()):
            return Doubt.UNIT
        if max(map(len, swap)) < _SHORTEST_WORD and _LINKS.isdisjoint(swap) and len(a.words) > 1:
            return Doubt.SYMBOL
    return None


@lru_cache(maxsize=1 << 16)
def _parts(written: str) -> _Parts:
    text = _ARROW.sub(" to ", _DASHES.sub("-", spaced(written)[:MAX_TEXT]))
    found = all_words(_APART.sub(" ", _RATIO.sub(" per ", text).lower()))
    signs = tuple(
        ("".join(all_words(text[: sign.start()].lower())[-1:]), _SAME_SIGN.get(own := sign[0].lower(), own))
        for sign in _SIGN.finditer(text)
    )
    negated = {after for word, after in pairwise(found) if word in NEGATIONS}
    negated |= {word for word, after in pairwise(found) if after == "free" and f"{word}-free" in text.lower()}
    # A label that is all in capitals says nothing by its case, unless it is one symbol.
    tokens = _LETTERS.findall(text) if " " not in text or not text.isupper() else []
    return _Parts(
        words=tuple(found),
        numbers=tuple(word for word in found if word[0].isdigit()),
        signs=signs,
        symbols={t.lower(): t for t in tokens if len(t) == 2 and all_words(t.lower()) == [t.lower()]},
        units={number: all_words(unit.lower())[0] for number, unit in _QUANTITY.findall(text)},
        negated=frozenset(negated),
    )


def _signs_differ(a: _Parts, b: _Parts) -> bool:
    if not (a.signs and b.signs):
        return bool(a.signs or b.signs) and sorted(a.words) == sorted(b.words)
    if sorted(sign for _, sign in a.signs) != sorted(sign for _, sign in b.signs):
        return True
    # CD4+ CD8- is not CD4- CD8+. A lone sign may stand anywhere, as in "(+)-borneol" and "borneol (+)".
    ones, others = ({(word, sign) for word, sign in own.signs if word} for own in (a, b))
    return bool(ones and others) and ones != others and (len(a.signs) > 1 or len(a.numbers) > 1)


def _numbers_differ(a: _Parts, b: _Parts) -> bool:
    """Say whether each label has a number that the other lacks, or the same ones belong to other words."""
    ones, others = set(a.numbers), set(b.numbers)
    if ones != others or len(ones) < 2:
        return bool(ones - others and others - ones)
    bound = [
        {
            key: word
            for before, word, after in zip(("", *own.words), own.words, (*own.words[1:], ""), strict=False)
            for key in ((before, 0), (after, 1))
            if word in ones
        }
        for own in (a, b)
    ]
    agreeing = [bound[0][key] == bound[1][key] for key in bound[0].keys() & bound[1].keys()]
    return 2 * sum(agreeing) < len(agreeing)


def _case_differs(one: str, other: str) -> bool:
    """CO is not Co, and mW is not MW. But a word in lower case may be either, as may a linking word."""
    return one != other and not (one.islower() or other.islower() or one.lower() in _LINKS)


def _is_mere_word(word: str, symbol: str) -> bool:
    """Say whether a label is a word that has an acronym's letters, as "set" has SET's. "dna" is no word."""
    # Four capitals are as often a word, but then they do not differ by a plural, as AIDS and aid do.
    is_acronym = symbol.isupper() and symbol.isalpha() and len(symbol) <= 3 + (symbol.lower() != word.lower())
    return is_acronym and not (word.isupper() or symbol in word) and bool(_SYLLABLE.match(word.lower()))


def _is_turned(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Say whether words have changed places across a linking word, in both directions."""
    for link in _LINKS.intersection(a, b):
        # Where "of" joins more than two words, the rest may well be compounds in another order.
        if a.count(link) == b.count(link) == 1 and (link != "of" or len(set(a) - {"the"}) <= 4):
            (before, after), (left, right) = (
                (set(w[: w.index(link)]), set(w[w.index(link) :])) for w in (a, b)
            )
            if (before - after) & (right - left) - _LINKS and (after - before) & (left - right) - _LINKS - {
                "the"
            }:
                return True
    return False

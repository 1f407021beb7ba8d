"""Reads numbers that are written as English words or as Roman numerals.

Five in six numerals in Mondo's names are ones that text2num leaves alone, such as the Roman "stage IIIb"
(``benchmarks/libraries.py numbers``). A training bundle must also run without further packages.
"""

import re
from collections.abc import Iterable

_CARDINALS = [
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
    "twenty",
    "thirty",
    "forty",
    "fifty",
    "sixty",
    "seventy",
    "eighty",
    "ninety",
    "hundred",
    "thousand",
]
_VALUES = dict(zip(_CARDINALS, (*range(1, 20), *range(20, 101, 10), 1000), strict=True))
_IRREGULAR = {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
_VALUES |= {re.sub("y$", "ie", word) + "th": value for word, value in _VALUES.items()} | _IRREGULAR
_ROMAN = re.compile(r"m{0,3}(?:cm|cd|d?c{0,3})(?:xc|xl|l?x{0,3})(?:ix|iv|v?i{0,3})")
_LETTERS = dict(zip("ivxlcdm", (1, 5, 10, 50, 100, 500, 1000), strict=True))
# A subtype, as in "stage IIIb". "via" and the like are words.
_SUBTYPE = re.compile(r"(?!vi[acde]$|i[def]$|v.$|x.$)([ivx]+)([a-f])")


def in_digits(words: Iterable[str]) -> list[str]:
    """Write each numeral in digits: "twenty", "first" becomes "21", and "iiia" becomes "3", "a"."""
    found: list[str] = []
    spoken = 0
    for word in words:
        value = _VALUES.get(word, 0)
        if spoken and value and (total := _continued(spoken, value)):
            spoken, found[-1] = total, str(total)
        elif spoken := value:
            found.append(str(value))
        elif word[0] not in _LETTERS:
            found.append(word)
        elif (parts := _SUBTYPE.fullmatch(word)) and _roman(parts[1]):
            found += _roman(parts[1]), parts[2]
        else:
            found.append(_roman(word) or word)
    return found


def _continued(so_far: int, value: int) -> int:
    """Join a number word to those before it, or return 0 if it starts a number of its own."""
    if value >= 100:
        return so_far + so_far % 1000 * (value - 1) if 0 < so_far % 1000 < value else 0
    return so_far + value if so_far >= 20 and so_far % (10 if value < 10 else 100) == 0 else 0


def _roman(word: str) -> str:
    # Short ones such as x, cd, ml and mix are more often names, units or words than numbers.
    if word == "x" or (len(word) < 4 and word.strip("ivx")) or not _ROMAN.fullmatch(word):
        return ""
    values = [_LETTERS[letter] for letter in word]
    return str(sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True)))

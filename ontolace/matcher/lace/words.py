"""Splits a label into the words by which it is compared."""

import re
import unicodedata

Words = tuple[str, ...]

_WORD = re.compile(r"\d+|[^\W\d_]+|(?<=\w)[+#]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NOISE = re.compile(r"(?<=\w)['\u2019]s\b|(?<=\d)(?:st|nd|rd|th)\b")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_NUMBERS = {
    word: str(number) for row in (_ORDINALS, _CARDINALS, _ROMAN) for number, word in enumerate(row.split(), 1)
}
# Grammar that a small ontology gives no chance to learn. All other filler words are learnt.
_GRAMMAR = frozenset(("of", "the"))


def words(text: str) -> Words:
    """Words without accents, plurals or possessives, and with numbers as digits."""
    plain = text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    found = _WORD.findall(_NOISE.sub("", plain))
    return tuple(_stem(word) for word in found if word not in _GRAMMAR) or (text,)


def _stem(word: str) -> str:
    if word.isdigit():
        return word.lstrip("0") or "0"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        if word.endswith("ies"):
            return word[:-3] + "y"
        return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]
    return _NUMBERS.get(word, word)

"""Finds the ontology's words that a word of a string may stand for, and says how likely each is."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ontolace.core.text import normalise
from ontolace.lookup.index import Index
from ontolace.matcher.words import Words, abbreviates, all_words, words

#: A word stands for at most so many of the ontology's.
MOST_OPTIONS = 24
#: A slip or a clipping is this much less likely if the ontology has the word as it is written.
IF_A_WORD = 0.75
_CLIPPED = re.compile(r"([^\W\d_]+)\.(?!\w)")
_CAPITALS = re.compile(r"\b[A-Z]\b")
_ENDINGS = frozenset(
    ("a", "ae", "al", "ar", "ary", "ation", "ce", "e", "eal", "ed", "es", "i", "ia", "ial", "ic", "ical")
) | frozenset(
    ("ing", "ion", "is", "ism", "ity", "ium", "ive", "on", "ous", "sis", "tic", "um", "us", "x", "y")
)


class QueryWord(NamedTuple):
    """A word of a string, with its weight, and the likelihood of each word that it may stand for."""

    word: str
    weight: float
    options: dict[int, float]
    #: The options that differ in a replaced letter, or in two letters, as nitrite does from nitrate.
    doubtful: frozenset[int]


def bag_of(text: str) -> Words:
    """List a text's words as a match reads them, each once."""
    return tuple(dict.fromkeys(words(normalise(text))))


def _is_far(word: str, other: str) -> bool:
    return OSA.distance(word, other) > 1 or (len(word) == len(other) and sorted(word) != sorted(other))


class Speller:
    def __init__(self, index: Index) -> None:
        self._index, self._words = index, index.words
        self._codes = {word: number for number, word in enumerate(index.words)}
        self._uses = np.diff(index.postings.starts)
        self._rarest = float(np.log(1 + len(index.iris)))
        self._term = lru_cache(maxsize=1 << 17)(self._new_term)

    def spellings(self, text: str) -> list[list[QueryWord]]:
        """Give a text's terms, and again with two words as one, or one as two, if the ontology has those."""
        bag = bag_of(text)
        # Numerals are read as numbers, but "v." may as well be a vein.
        marked = (*_CLIPPED.findall(text), *_CAPITALS.findall(text) * (len(bag) > 1))
        clipped = {all_words(word.lower())[0]: word.lower() for word in marked if all_words(word.lower())}
        bags = [bag]
        for place, (one, other) in enumerate(pairwise(bag)):
            if min(len(one), len(other)) > 1 and (joined := "".join(all_words(one + other))) in self._codes:
                bags.append((*bag[:place], joined, *bag[place + 2 :]))
        for place, word in enumerate(bag):
            if halves := self._halves(word):
                bags.append((*bag[:place], *halves, *bag[place + 1 :]))
        return [[self._term(word, clipped.get(word, "")) for word in option] for option in bags[:3]]

    def corrected(self, text: str) -> str:
        """Put the ontology's word in place of each that it lacks, and that is surely a slip or a clipping."""

        def correct(found: re.Match[str]) -> str:
            word = "".join(all_words(found[1].lower()))
            if word not in self._codes:
                term = self._term(word, found[1].lower() if found[2] else "")
                for code, likelihood in islice(term.options.items(), 1):
                    return self._words[code] if likelihood > 0.8 and code not in term.doubtful else found[0]
            return found[0]

        return re.sub(r"([^\W\d_]{2,})(\.?)", correct, text)

    def _halves(self, word: str) -> tuple[str, str] | None:
        cuts = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2) if len(word) < 40)
        known = (
            halves for halves in cuts if all(half in self._codes for half in halves) and self._meet(*halves)
        )
        return (
            max(known, key=lambda halves: min(map(len, halves)), default=None)
            if word not in self._codes
            else None
        )

    def _meet(self, one: str, other: str) -> bool:
        ones, others = (self._index.postings[self._codes[word]] for word in (one, other))
        return bool(np.isin(ones, others).any())

    def _new_term(self, word: str, clipped: str) -> QueryWord:
        code, options = self._codes.get(word), dict[int, float]()
        doubt = 1 if code is None or clipped else IF_A_WORD
        forms, slipped = list[tuple[int, float]](), set[int]()
        if word.isalpha() or clipped:
            forms = list(self._forms(word))
            slipped.update(dict(slips := list(self._slips(word, bool(forms)))))
            near = [
                *slips,
                *self._completions(clipped if word.isdigit() else word, bool(clipped)),
            ]
            commonest = max((self._uses[other] for other, _ in near), default=1)
            found = [
                (
                    other,
                    like * doubt * (0.95 + 0.05 * float(np.log1p(self._uses[other]) / np.log1p(commonest))),
                )
                for other, like in near
            ]
            for other, likelihood in (*found, *forms, *self._synonyms(code)):
                options[other] = max(likelihood, options.get(other, 0))
        if code is not None:
            options[code] = 1.0
        best = dict(
            sorted(options.items(), key=lambda option: (-option[1], -self._uses[option[0]]))[:MOST_OPTIONS]
        )
        weight = float(self._index.weights[next(iter(best))]) if best else self._rarest
        doubtful = (
            slip for slip in slipped - {other for other, _ in forms} if _is_far(word, self._words[slip])
        )
        return QueryWord(word, weight, best, frozenset(doubtful))

    def _slips(self, word: str, is_form: bool) -> Iterator[tuple[int, float]]:
        """A slip drops, adds, changes or swaps a letter. A long word may have two."""
        if 3 < len(word) < 40:
            most = 1 + (len(word) > 7 and word not in self._codes)
            for size in range(len(word) - most, len(word) + most + 1):
                texts, codes = self._by_length.get(size, ((), ()))
                for text, slips, place in process.extract(
                    word, texts, scorer=OSA.distance, score_cutoff=most, limit=8
                ):
                    # Another letter in a short word, or at the start, more often makes another word.
                    is_other = size == len(word) and sorted(word) != sorted(text)
                    # "nephritic" is a form of "nephritis", and so no slip for "nephrotic".
                    if slips and len(text) > 3 and not (is_other and is_form):
                        yield (
                            codes[place],
                            1
                            - slips
                            * (0.7 + 0.5 * is_other + 0.7 * (text[0] != word[0]))
                            / max(size, len(word)),
                        )

    def _completions(self, word: str, is_marked: bool) -> Iterator[tuple[int, float]]:
        """A clipped word keeps its start, as in "epith", or its first letter and some others, as in
        "mgmt".
        """
        is_new = word not in self._codes
        if is_marked or len(word) >= (3 if is_new else 4):
            for code in self._starting(word):
                if len(self._words[code]) > len(word) + 1:
                    yield code, 0.92 if is_marked else 0.88 if len(word) > 3 else 0.75
        if 2 <= len(word) <= 5 and (is_marked or is_new) and not re.search("[aeiou]", word[1:]):
            for code in self._starting(word[0]):
                if abbreviates(word[:4], self._words[code]):
                    yield code, 0.8 if self._words[code][-1] == word[-1] else 0.7

    def _forms(self, word: str) -> Iterator[tuple[int, float]]:
        """Two forms of one word differ only in their endings, as with thrombosis and thrombotic."""
        for cut in range(max(4, len(word) - 5), len(word) + 1):
            if cut == len(word) or word[cut:] in _ENDINGS:
                for ending in ("", *_ENDINGS):
                    if (code := self._codes.get(word[:cut] + ending)) is not None:
                        yield code, 0.85 if cut > 4 else 0.75

    def _synonyms(self, code: int | None) -> Iterator[tuple[int, float]]:
        if code is not None:
            start, end = self._index.synonyms.starts[code : code + 2]
            for other, share in zip(
                self._index.synonyms[code].tolist(),
                self._index.synonym_shares[start:end].tolist(),
                strict=True,
            ):
                if share >= 0.05:
                    yield other, min(0.55 + 0.55 * share**0.5, 0.92)

    def _starting(self, start: str) -> range:
        return range(bisect_left(self._words, start), bisect_left(self._words, start + "\U0010ffff"))

    @cached_property
    def _by_length(self) -> dict[int, tuple[list[str], list[int]]]:
        found: dict[int, tuple[list[str], list[int]]] = {}
        for code, word in enumerate(self._words):
            if word.isalpha():
                texts, codes = found.setdefault(len(word), ([], []))
                texts.append(word)
                codes.append(code)
        return found

"""Scores an index's labels against one reading of a string."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontolace.lookup.index import Index
from ontolace.lookup.readings import SLIGHT_WEIGHT, SLIGHT_WORDS
from ontolace.lookup.spelling import Speller, Term
from ontolace.matcher.lace.contrasts import contrast
from ontolace.matcher.lace.words import head_of
from ontolace.model.lookup import Fit
from ontolace.model.text import is_symbol, normalise

#: So many labels are looked at closely, beyond those that were asked for.
SHORTLIST = 12
#: What is left of a score if the label says more than the string, if the string says more, and if the label
#: lacks the string's main word.
IF_NARROWER, IF_BROADER, IF_HEADLESS = 0.6, 0.85, 0.6
#: The score of a label whose initials are the string.
INITIALS = 0.65
_DENIAL = re.compile(r"(?i)\b(?:no|not|non\w*|without|except|excluding)\b")


class Hit(NamedTuple):
    label: int
    score: float
    fit: Fit


class Labels:
    """A label scores by the share of the string's words that it has, and of its own that the string has."""

    def __init__(self, index: Index) -> None:
        self._index, self.speller = index, Speller(index)
        self._weights: list[float] = index.weights.tolist()

    def hits(self, text: str, count: int, allowed: NDArray[np.bool_] | None) -> Iterator[Hit]:
        head = head_of(normalise(text))
        for number, terms in enumerate(self.speller.spellings(text)):
            for label in self._shortlist(terms, count + SHORTLIST, allowed):
                score, fit = self._compared(terms, label, head)
                yield Hit(label, score * (0.97 if number else 1), fit)
        if (
            is_symbol(plain := text.replace(".", ""))
            and plain.isalpha()
            and len(plain := plain.removesuffix("s")) > 2
        ):
            labels = (
                label for label in self._initials.get(plain.lower(), ()) if allowed is None or allowed[label]
            )
            yield from (Hit(label, INITIALS, Fit.SAME) for label in islice(labels, count + SHORTLIST))

    def compared(self, text: str, labels: Iterable[int]) -> Iterator[Hit]:
        """Score some labels, whether or not they share a word with a text."""
        terms, head = self.speller.spellings(text)[0], head_of(normalise(text))
        return (Hit(label, *self._compared(terms, label, head)) for label in labels)

    def is_contrary(self, label: int, text: str) -> bool:
        """Compare the two as they are written, as Lace does, so that "non-X" is not X."""
        written = self._index.texts[label] or self._index.written[label]
        if contrast(text, written):
            return True
        denied = (
            [term for term in self.speller.spellings(text)[0] if term.is_negated]
            if _DENIAL.search(text)
            else []
        )
        words = self._index.bags[label].tolist()
        return not _DENIAL.search(written) and any(word in term.options for term in denied for word in words)

    def _shortlist(self, terms: Sequence[Term], size: int, allowed: NDArray[np.bool_] | None) -> list[int]:
        index = self._index
        weighty = [term for term in terms if term.weight > SLIGHT_WEIGHT] or terms
        given, own = (np.zeros(len(index.texts), dtype=np.float32) for _ in range(2))
        for term in weighty:
            for word, likelihood in term.options.items():
                labels = index.postings[word].astype(np.intp)
                np.add.at(given, labels, np.float32(likelihood * term.weight))
                np.add.at(own, labels, np.float32(likelihood * self._weights[word]))
        found = np.flatnonzero(given > 0 if allowed is None else (given > 0) & allowed)
        if len(found) > size:
            total = sum(term.weight for term in weighty)
            rough = np.minimum(given[found] / total, 1) * np.minimum(own[found] / index.masses[found], 1)
            found = found[np.argpartition(-rough, size)[:size]]
        return list(found.tolist())

    def _compared(self, terms: Sequence[Term], label: int, head: str) -> tuple[float, Fit]:
        words = self._index.bags[label].tolist()
        links = sorted(
            (
                (term.options[word], place, word)
                for place, term in enumerate(terms)
                for word in words
                if word in term.options
            ),
            reverse=True,
        )
        lost, gained, given, own = dict(enumerate(terms)), set(words), 0.0, 0.0
        for likelihood, place, word in links:
            if place in lost and word in gained:
                given += likelihood * lost.pop(place).weight
                own += likelihood * self._weights[word]
                gained.remove(word)
        score = (given / sum(term.weight for term in terms) * own / float(self._index.masses[label])) ** 0.5
        says_less = any(term.weight > SLIGHT_WEIGHT for term in lost.values())
        says_more = any(self._weights[word] > SLIGHT_WEIGHT for word in gained)
        if says_more:
            return score * IF_NARROWER, Fit.RELATED if says_less else Fit.NARROWER
        if any(term.word == head and term.weight > SLIGHT_WEIGHT for term in lost.values()):
            return score * IF_HEADLESS, Fit.RELATED
        return (score * IF_BROADER, Fit.BROADER) if says_less else (score, Fit.SAME)

    @cached_property
    def _initials(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for label, text in enumerate(self._index.written):
            if 2 < len(parts := re.findall(r"[^\W_]+", text.lower().replace("'s", ""))) < 9:
                weighty = [part for part in parts if part not in SLIGHT_WORDS and part not in ("of", "the")]
                for initials in {"".join(part[0] for part in own) for own in (parts, weighty)}:
                    found[initials].append(label)
        return found

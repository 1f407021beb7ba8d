"""Finds an index's labels that share words with a string, and measures how much they share."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ontolace.core.ontology import LabelKind
from ontolace.core.text import is_symbol
from ontolace.lookup.index import Index
from ontolace.lookup.spelling import QueryWord, Speller, bag_of

#: By name: the value of each piece of evidence for one label.
Evidence = dict[str, float]

#: So many labels are looked at closely, beyond those that were asked for.
SHORTLIST = 12
MOST_PARTS = 4
_BETWEEN_PARTS = re.compile(r"[/()\[\]{},;:|]|\s[-\u2013\u2014]\s")
_KINDS = list(LabelKind)


class Labels:
    def __init__(self, index: Index) -> None:
        self._index, self.speller = index, Speller(index)
        self._weights: list[float] = index.weights.tolist()

    def candidates(self, text: str, count: int, allowed: NDArray[np.bool_] | None) -> list[int]:
        """List the labels that have the words of a string or of a part of it, or whose initials it is."""
        spellings = [*self.speller.spellings(text), *self._parts(text)]
        found = [label for terms in spellings for label in self._shortlist(terms, count + SHORTLIST, allowed)]
        spelt = (label for label in self._spelling_out(text) if allowed is None or allowed[label])
        return list(dict.fromkeys([*found, *islice(spelt, count + SHORTLIST)]))

    def evidence(self, text: str, labels: Sequence[int]) -> Iterator[Evidence]:
        """Compare a string with each of some labels, whether or not they share a word."""
        spellings, parts, spelt = self.speller.spellings(text), self._parts(text), self._spelling_out(text)
        for label in labels:
            of_string, of_label = max(
                (self._shares(terms, label) for terms in spellings), key=lambda s: s[0] * s[1]
            )
            by_parts = (self._shares(terms, label) for terms in parts)
            kind, words = _KINDS[self._index.kinds[label]], (of_string * of_label) ** 0.5
            yield {
                "words": words,
                "of_string": of_string,
                "of_label": of_label,
                "whole_string": float(of_string > 0.75),
                "whole_label": float(of_label > 0.9),
                "part": max([0, *((one * other) ** 2 - words**4 for one, other in by_parts)]),
                "other_word": float(self._has_other_word(spellings[0], label)),
                "initials": float(label in spelt),
                "synonym": float(kind is not LabelKind.PREFERRED),
                "weak": float(not kind.is_name),
            }

    def _has_other_word(self, terms: Sequence[QueryWord], label: int) -> bool:
        """Say whether a word is only linked to the label's by a slip that often makes another word."""
        words = set(self._index.bags[label].tolist())
        return any((shared := term.options.keys() & words) and shared <= term.doubtful for term in terms)

    def _parts(self, text: str) -> list[list[QueryWord]]:
        """Split a string at its brackets and separators, for it may hold a remark or two names."""
        parts = [part for part in _BETWEEN_PARTS.split(text) if any(map(str.isalpha, part)) and bag_of(part)]
        return [self.speller.spellings(part)[0] for part in parts[:MOST_PARTS]] if len(parts) > 1 else []

    def _shortlist(
        self, terms: Sequence[QueryWord], size: int, allowed: NDArray[np.bool_] | None
    ) -> list[int]:
        index = self._index
        given, of_label = (np.zeros(len(index.texts), dtype=np.float32) for _ in range(2))
        for term in terms:
            for word, likelihood in term.options.items():
                labels = index.postings[word].astype(np.intp)
                np.add.at(given, labels, np.float32(likelihood * term.weight))
                np.add.at(of_label, labels, np.float32(likelihood * self._weights[word]))
        found = np.flatnonzero(given > 0 if allowed is None else (given > 0) & allowed)
        if len(found) > size:
            total = sum(term.weight for term in terms)
            rough = np.minimum(given[found] / total, 1) * np.minimum(of_label[found] / index.masses[found], 1)
            found = found[np.argpartition(-rough, size)[:size]]
        return list(found.tolist())

    def _shares(self, terms: Sequence[QueryWord], label: int) -> tuple[float, float]:
        """Weigh the share of the string's words that a label has, and of its own that the string has."""
        words = self._index.bags[label].tolist()
        links = (
            (term.options[w], place, w)
            for place, term in enumerate(terms)
            for w in words
            if w in term.options
        )
        lost, gained, given, of_label = dict(enumerate(terms)), set(words), 0.0, 0.0
        for likelihood, place, word in sorted(links, reverse=True):
            if place in lost and word in gained:
                given += likelihood * lost.pop(place).weight
                of_label += likelihood * self._weights[word]
                gained.remove(word)
        return given / sum(term.weight for term in terms), of_label / float(self._index.masses[label])

    def _spelling_out(self, text: str) -> Sequence[int]:
        plain = text.replace(".", "")
        is_acronym = is_symbol(plain) and plain.isalpha() and len(plain := plain.removesuffix("s")) > 2
        return self._initials.get(plain.lower(), ()) if is_acronym else ()

    @cached_property
    def _initials(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for label, text in enumerate(map(self._index.name_of, range(len(self._index.written)))):
            if 2 < len(parts := re.findall(r"[^\W_]+", text.lower().replace("'s", ""))) < 9:
                for initials in {"".join(part[0] for part in parts if len(part) > least) for least in (0, 2)}:
                    found[initials].append(label)
        return found

"""Finds each source code's candidates, and the evidence that the two codes of a pair give by themselves."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, Prefix
from scipy import sparse

from ontolace.matcher.arrays import Floats, Ints, best_in_group, group_max, number_keys, row_dots
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.crosswalk.codes import MOST_CHARACTERS, Codes, included
from ontolace.matcher.idf import Idf
from ontolace.matcher.lace.evidence import Evidence
from ontolace.matcher.nearest import nearest
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.words import Words, trigrams, words

Embed = Callable[[list[str]], Floats]

#: Each search gives a source code so many candidates.
BY_TITLE, BY_DESCRIPTION, BY_NAME, BY_TERMS = 30, 15, 15, 15
#: A target's hubness is its mean similarity to so many of its nearest sources.
HUB_SOURCES = 5
#: Unrelated words are about this similar. A word that begins another is an abbreviation of this similarity.
UNRELATED_WORDS, ABBREVIATED = 0.3, 0.75
#: Equal codes are believed as if so many further pairs of them had turned out to be unrelated.
DOUBTED_CODES = 3


class CodeComparison:
    """A pair is one number: its source's row times the number of targets, plus its target's row."""

    def __init__(
        self, pair: OntologyPair, source: Codes, target: Codes, embed: Embed, hardware: Hardware
    ) -> None:
        self.pair, self.source, self.target, self._embed, self._hardware = (
            pair,
            source,
            target,
            embed,
            hardware,
        )
        size = len(source)
        self._names = names = list(map(included, pair.texts))
        texts = [*names, *(t for s in (source, target) for t in (*s.titles, *s.descriptions, *s.parents))]
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = embed(list(rows))

        def of_sides(kind: str) -> list[Floats]:
            return [vectors[[rows[text] for text in getattr(side, kind)]] for side in (source, target)]

        #: Each of these has the sources' rows, and then the targets'.
        self.titles, self.descriptions, self._parents = map(of_sides, ("titles", "descriptions", "parents"))
        self._name_vectors = vectors[[rows[name] for name in names]]
        self._keys = number_keys([frozenset(words(text)) for text in pair.texts])

        def weighted(documents: list[Words]) -> list[sparse.csr_array]:
            matrix = Idf.fit(documents).vectors(documents)
            return [matrix[:size], matrix[size:]]

        bags = source.title_words + target.title_words
        self._idf, self._trigrams = Idf.fit(bags), weighted(list(map(trigrams, bags)))
        self.words, self.all_words = weighted(bags), weighted(source.all_words + target.all_words)
        self.retrieved = self._retrieve()
        self._most_alike, self._best = self._rivalry()
        self._code_trust, self._prefix_odds, self._own_prefix = self._trust_in_codes()

    def ends(self, pairs: Ints) -> tuple[Ints, Ints]:
        return np.divmod(pairs, len(self.target))

    def evidence(self, pairs: Ints) -> Evidence:
        """Compare some pairs, which must be sorted."""
        (ones, others), found = self.ends(pairs), self._similarities(pairs)
        prefix = self._shared_prefix(ones, others)
        which, left, right = self.pair.label_pairs(self.source.position[ones], self.target.position[others])
        sides = self.pair.sides
        named = sides[0].is_name[left] & sides[1].is_name[right]
        left, right = sides[0].text[left], sides[1].text[right]
        by_name = row_dots(self._name_vectors, left, self._name_vectors, right)
        found |= {
            "embedding": group_max(which, by_name * named, len(pairs)),
            "exact": group_max(which, named & (self._keys[left] == self._keys[right]), len(pairs)),
            "parent": row_dots(self._parents[0], ones, self.titles[1], others),
            "hub": self._hubness(others),
            "behind": np.minimum(_blend(found) - self._most_alike[others], 0),
            "code": (prefix > MOST_CHARACTERS) * self._code_trust,
            # A source's own best candidate must not vouch for itself.
            "code_prefix": self._prefix_odds[(prefix == self._own_prefix[ones]).astype(int), prefix],
        }
        return {name: values.astype(np.float32) for name, values in (found | self._coverage(pairs)).items()}

    def _retrieve(self) -> Ints:
        found = [
            nearest(left, right, k, self._hardware)[:2]
            for (left, right), k in (
                (self.titles, BY_TITLE),
                (self.descriptions, BY_DESCRIPTION),
                (self._trigrams, BY_TERMS),
                (self.all_words, BY_TERMS),
            )
        ]
        owners, vectors = [], []
        for codes in (self.source, self.target):
            rows = np.full(len(codes.side), -1)
            rows[codes.position] = np.arange(len(codes))
            usable = rows[codes.side.owner] >= 0
            owners.append(rows[codes.side.owner[usable]])
            vectors.append(self._name_vectors[codes.side.text[usable]])
        ones, others, _ = nearest(vectors[0], vectors[1], BY_NAME, self._hardware)
        found.append((owners[0][ones], owners[1][others]))
        by_code = defaultdict(list)
        for row, code in enumerate(self.target.bare):
            by_code[code].append(row)
        equal = [(row, other) for row, code in enumerate(self.source.bare) for other in by_code[code][:3]]
        ones, others = np.array(equal, np.int64).reshape(-1, 2).T
        found.append((ones, others))
        return np.unique(np.concatenate([ones * len(self.target) + others for ones, others in found]))

    def _similarities(self, pairs: Ints) -> Evidence:
        ones, others = self.ends(pairs)
        compared = {
            "title": self.titles,
            "description": self.descriptions,
            "target_parent": [self.titles[0], self._parents[1]],
            "trigrams": self._trigrams,
            "all_words": self.all_words,
        }
        return {name: row_dots(left, ones, right, others) for name, (left, right) in compared.items()}

    def _rivalry(self) -> tuple[Floats, Ints]:
        """Give each target's similarity to the source that is most like it, and each source's best target."""
        (ones, others), alike = self.ends(self.retrieved), _blend(self._similarities(self.retrieved))
        return group_max(others, alike, len(self.target)), others[best_in_group(ones, alike, 1)]

    def _hubness(self, others: Ints) -> Floats:
        """Some targets, such as "other services", are somewhat like every source."""
        distinct, places = np.unique(others, return_inverse=True)
        rows, _, scores = nearest(self.descriptions[1][distinct], self.titles[0], HUB_SOURCES, self._hardware)
        return np.asarray((np.bincount(rows, scores, len(distinct)) / HUB_SOURCES)[places])

    def _shared_prefix(self, ones: Ints, others: Ints) -> Ints:
        """Count the characters with which both codes begin. Equal codes get more than any code has."""
        left, right = [self.source.bare[s] for s in ones], [self.target.bare[t] for t in others]
        shared = process.cpdist(left, right, scorer=Prefix.similarity).astype(np.int64)
        return np.where(np.array(left) == np.array(right), MOST_CHARACTERS + 1, shared)

    def _trust_in_codes(self) -> tuple[float, Floats, Ints]:
        """Learn from the titles whether the two sides are editions of one classification.

        Give a trust that grows with the share of equal codes whose titles agree, the log-odds that each
        length of a shared prefix lends (with all sources, and without one of them), and each source's own.
        """
        size, lengths = len(self.source), MOST_CHARACTERS + 2
        own = self._shared_prefix(np.arange(size), self._best)
        present = set(self.target.bare)
        equal = sum(code in present for code in self.source.bare)
        generator = np.random.default_rng(0)
        drawn = self._shared_prefix(
            *(generator.integers(len(s), size=5000) for s in (self.source, self.target))
        )
        expected, seen = (
            np.bincount(drawn, minlength=lengths) / len(drawn),
            np.bincount(own, minlength=lengths),
        )
        smoothing = 0.02 * size + 1
        odds = [
            np.log(((seen - less).clip(0) + smoothing) / (size * expected + smoothing)) for less in (0, 1)
        ]
        return -np.log1p(-max(seen[-1] - 1, 0) / (equal + DOUBTED_CODES)), np.array(odds), own

    def _coverage(self, pairs: Ints) -> Evidence:
        """Say how much of each title the other code's words account for, each by its most similar word."""
        ones, others = self.ends(pairs)
        source, target, used = self.source, self.target, np.unique(others).tolist()
        names = [words(self._names[text]) for text in source.side.text[source.side.first[source.position]]]
        every = chain(*source.all_words, *names, *(target.all_words[row] for row in used))
        vocabulary = ["", *sorted(set(every))]
        numbers, vectors = {word: n for n, word in enumerate(vocabulary)}, self._embed(vocabulary)
        weights = np.array([0, *map(self._idf.weight, vocabulary[1:])], np.float32)
        titles, wholes = (
            _padded([bags[row] for row in used], numbers) for bags in (target.title_words, target.all_words)
        )
        places, found = np.searchsorted(used, others), np.zeros((3, len(pairs)), np.float32)
        starts = np.flatnonzero(np.diff(ones, prepend=-1))
        for start, end in zip(starts, [*starts[1:], len(pairs)], strict=True):
            row, rows = ones[start], places[start:end]
            own = list(dict.fromkeys((*source.all_words[row], *names[row])))
            theirs, cells = np.unique(wholes[rows], return_inverse=True)
            alike = _alike(
                own, [vocabulary[n] for n in theirs], vectors[[numbers[w] for w in own]], vectors[theirs]
            )
            best = alike[:, cells.reshape(len(rows), -1)].max(axis=2)
            for kind, bag in enumerate((source.title_words[row], names[row])):
                weight = weights[[numbers[word] for word in own]] * [word in bag for word in own]
                found[kind, start:end] = weight @ best / weight.sum()
            weight = weights[titles[rows]]
            covered = alike.max(axis=0)[np.searchsorted(theirs, titles[rows]).clip(max=len(theirs) - 1)]
            found[2, start:end] = (weight * covered).sum(axis=1) / weight.sum(axis=1)
        return dict(zip(("source_covered", "name_covered", "target_covered"), found, strict=True))


def _blend(found: Evidence) -> Floats:
    return np.asarray(sum(found.values()) / len(found))


def _padded(bags: Sequence[Words], numbers: dict[str, int]) -> Ints:
    width = max(map(len, bags))
    return np.array([[*(numbers[word] for word in bag), *[0] * (width - len(bag))] for bag in bags])


def _alike(ones: list[str], others: list[str], left: Floats, right: Floats) -> Floats:
    """Compare words by meaning and by spelling, from 0 for unrelated ones to 1."""
    spelt = process.cdist(ones, others, scorer=Indel.normalized_similarity, score_cutoff=0.8)
    shared = process.cdist(ones, others, scorer=Prefix.similarity)
    lengths = np.minimum.outer(list(map(len, ones)), list(map(len, others)))
    is_word = np.array([word.isalpha() for word in ones])[:, None]
    by_letters = is_word * np.maximum(spelt, ABBREVIATED * ((shared == lengths) & (lengths > 2)))
    meant = ((left @ right.T - UNRELATED_WORDS) / (1 - UNRELATED_WORDS)).clip(0)
    return np.asarray(np.maximum(meant, by_letters) * (lengths > 0))

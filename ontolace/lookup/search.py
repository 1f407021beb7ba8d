"""Gives strings their best classes in one ontology: by id, by their words, and where need be by meaning."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ontolace.core.errors import InputError
from ontolace.core.ontology import LabelKind
from ontolace.core.rules import Rule, rewriter
from ontolace.core.text import normalise, spaced
from ontolace.lookup.embeddings import LabelEmbeddings
from ontolace.lookup.identifiers import Identifiers
from ontolace.lookup.index import Index
from ontolace.lookup.results import LEAST_SCORE, Fit, Match
from ontolace.lookup.scores import Hit, LabelScorer
from ontolace.matcher.names import without_markup

#: Marks some classes. None stands for all.
Branch = NDArray[np.bool_] | None
#: Matches, by the place of their class.
Found = dict[int, Match]

#: By a label's kind: how far it is trusted, and what its class is to a string that equals it.
_KINDS = {
    LabelKind.PREFERRED: (1.0, Fit.SAME),
    LabelKind.IRI: (0.97, Fit.SAME),
    LabelKind.EXACT: (0.97, Fit.SAME),
    LabelKind.SYNONYM: (0.95, Fit.SAME),
    LabelKind.RELATED: (0.85, Fit.RELATED),
    LabelKind.BROAD: (0.8, Fit.NARROWER),
    LabelKind.NARROW: (0.85, Fit.BROADER),
}
_TRUST = [_KINDS[kind] for kind in LabelKind]
#: How tables say that a value is missing. "Na" and "None" may be names.
_MISSING = re.compile(r"(?i:#?n\s*[/.]\s*a\.?|nan|null|<na>)|NA|\W*")
#: The scores of an xref's class, of one that is obsolete or in doubt, and of the best match's parents.
XREF, IN_DOUBT, PARENT = 0.7, 0.45, 0.49


class Search:
    """Threads may share it."""

    def __init__(
        self, index: Index, name: str, rules: Sequence[Rule] = (), embeddings: LabelEmbeddings | None = None
    ) -> None:
        self.index, self.name, self.identifiers = index, name, Identifiers(index)
        self._scorer, self._rewrite = LabelScorer(index, embeddings), rewriter(rules)

    def matches(self, texts: Sequence[str], top: int, branch: Branch = None) -> list[list[Match]]:
        """List the best classes for each string, out of those in the ``branch``."""
        allowed = None if branch is None else (branch | self.index.obsolete.astype(bool))[self.index.owners]
        found = [dict(self._by_id(text)) for text in texts]
        names = {
            number: self._name_in(text)
            for number, text in enumerate(texts)
            if not (
                _MISSING.fullmatch(text) or (found[number] and ":" in text) or self.identifiers.is_id(text)
            )
        }
        for (number, name), hits in zip(
            names.items(), self._scorer.hits([*names.values()], top, allowed), strict=True
        ):
            found[number] = self._classes(name, hits) | found[number]
        return [self._ranked(of_text, top, branch) for of_text in found]

    def warm_up(self) -> None:
        """Load now what the first strings would have to wait for."""
        self.matches(["an unlikely stringg", "XYZQ", "no:1"], 1)

    def match(self, number: int, score: float, matched: str, fit: Fit = Fit.SAME, note: str = "") -> Match:
        index = self.index
        return Match(
            index.iris[number],
            index.curies[number],
            index.names[number],
            self.name,
            round(score, 4),
            matched,
            fit,
            note,
        )

    def living(
        self, number: int, score: float, matched: str, fit: Fit, note: str = ""
    ) -> Iterator[tuple[int, Match]]:
        """Give a class, or the one that replaces it. Of several that do, none is an answer."""
        if not self.index.obsolete[number]:
            yield number, self.match(number, score, matched, fit, note)
        elif len(heirs := self.index.heirs[number].tolist()) == 1:
            note = f"It replaces the obsolete {self.index.curies[number]}"
            yield heirs[0], self.match(heirs[0], score * 0.95, matched, fit, note)
        elif heirs:
            parts = " and ".join(f"{self.index.curies[heir]} ({self.index.names[heir]})" for heir in heirs)
            note, part = f"{self.index.curies[number]} was split into {parts}", _joined(fit, Fit.NARROWER)
            yield from ((heir, self.match(heir, min(score, IN_DOUBT), matched, part, note)) for heir in heirs)
        else:
            yield number, self.match(number, IN_DOUBT, matched, fit, "It is obsolete, and has no replacement")

    def named(self, term: str) -> int | None:
        """Find the one class that has an IRI, a CURIE or a label, or else such a synonym."""
        if (place := self.identifiers.place(term)) is not None:
            return place
        found = self._classes(name := self._name_in(term), self._scorer.by_words(name, 5, None))
        named = {
            number: m
            for number, m in found.items()
            if normalise(m.matched) == normalise(term) and m.relation is Fit.SAME
        }
        best = [
            number for number, match in named.items() if match.score == max(m.score for m in named.values())
        ]
        if len(best) > 1:
            ids = ", ".join(self.index.curies[number] for number in sorted(best))
            raise InputError(f"Several classes are called {term!r}; give one of their ids: {ids}")
        return best[0] if best else None

    def described(self, identifier: str) -> dict[str, str]:
        """Give the texts that tell a reader which class this is, or nothing if there is none."""
        if (place := self.identifiers.place(identifier)) is None:
            return {}
        index = self.index
        return {
            "label": index.names[place],
            "curie": index.curies[place],
            "iri": index.iris[place],
            "definition": index.definitions[place],
            "synonyms": "; ".join(index.written[label] for label in index.labels_of(place)[1:9]),
            "parents": "; ".join(
                f"a kind of {index.names[parent]}" for parent in index.parents[place].tolist()
            ),
        }

    def _by_id(self, text: str) -> Iterator[tuple[int, Match]]:
        for place in (places := self.identifiers.places(text)):
            yield from self.living(place, 1.0, self.index.curies[place], Fit.SAME)
        beside, label = self.identifiers.labelled(text)
        for place in beside:
            # "Type 2 (mild)" only looks like an id and its label, and an id beside another label is in doubt.
            if normalise(label) in {
                normalise(self.index.written[own]) for own in self.index.labels_of(place)
            }:
                yield from self.living(place, 1.0, self.index.curies[place], Fit.SAME)
        for place, is_merged in () if places else self.identifiers.aliases(text):
            if is_merged:
                yield from self.living(place, 0.95, text, Fit.SAME, f"{text} was merged into it")
            else:
                yield place, self.match(place, XREF, text, Fit.RELATED, f"It has the xref {text}")

    def _name_in(self, text: str) -> str:
        return self._rewrite(spaced(without_markup(text)))

    def _classes(self, text: str, hits: Sequence[Hit]) -> Found:
        index, found = self.index, dict[int, Match]()
        for hit in hits:
            trust, kind = _TRUST[index.kinds[hit.label]]
            score = hit.score * (trust if hit.are_equal else 1)
            score *= 1 if normalise(index.name_of(hit.label)) == normalise(text) else 0.99
            owner, written = int(index.owners[hit.label]), index.written[hit.label]
            _keep_best(found, self.living(owner, score, written, _joined(hit.fit, kind)))
        return found

    def _ranked(self, found: Found, top: int, branch: Branch) -> list[Match]:
        """Of classes that fit alike, the more general one is the safer. The best one's parents follow it."""
        index = self.index

        def ordered() -> list[tuple[int, Match]]:
            within = (
                (number, match)
                for number, match in found.items()
                if match.score and (branch is None or branch[number])
            )
            return sorted(within, key=lambda item: (-item[1].score, -len(index.children[item[0]]), item[0]))

        for number, best in ordered()[:1]:
            if best.score >= LEAST_SCORE and best.relation in (Fit.SAME, Fit.BROADER):
                note = f"It is a parent of {best.label}"
                _keep_best(
                    found,
                    (
                        (p, self.match(p, PARENT, best.matched, Fit.BROADER, note))
                        for p in index.parents[number].tolist()
                    ),
                )
        return _shared([match for _, match in ordered()])[:top]


def _keep_best(found: Found, more: Iterator[tuple[int, Match]]) -> None:
    for number, match in more:
        if number not in found or found[number].score < match.score:
            found[number] = match


def _joined(*fits: Fit) -> Fit:
    """Broader and then narrower says only that the two are related."""
    others = set(fits) - {Fit.SAME}
    return others.pop() if len(others) == 1 else Fit.RELATED if others else Fit.SAME


def _shared(matches: list[Match]) -> list[Match]:
    """Classes that fit a string equally well cannot all be meant, so none of them is an answer."""
    rivals = sum(match.score >= matches[0].score - 0.005 for match in matches)
    if rivals < 2:
        return matches
    factor = min(IN_DOUBT / matches[0].score, 1)
    return [
        replace(
            match,
            score=round(match.score * factor, 4),
            note=match.note or "Another class fits as well" * (number < rivals),
        )
        for number, match in enumerate(matches)
    ]

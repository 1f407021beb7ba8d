"""Gives strings their best classes in one ontology: by id, by their words, and where need be by meaning."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ontolace.lookup.identifiers import Identifiers
from ontolace.lookup.index import Floats, Index
from ontolace.lookup.labels import SHORTLIST, Hit, Labels
from ontolace.lookup.meanings import Meanings
from ontolace.lookup.readings import Reading, gist_of, readings_of
from ontolace.model.errors import InputError
from ontolace.model.lookup import Fit, Match
from ontolace.model.ontology import LabelKind
from ontolace.model.rules import Rule, rewriter
from ontolace.model.text import normalise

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
#: What is left of a score if a sign, a number or a negation sets string and label apart.
IF_CONTRARY = 0.3
#: From this score on, a string's words have settled it, and its meaning is not asked for.
SETTLED = 0.75
#: Meaning counts so much beside words. Their blend scores nothing at ``UNRELATED``, and at most ``SETTLED``.
MEANING, UNRELATED = 0.8, 0.1
#: A class that says what the string does not is more often wrong than one that only says less.
RISKS = {Fit.SAME: 0, Fit.BROADER: 0, Fit.NARROWER: 0.03, Fit.RELATED: 0.06}


class Search:
    """Threads may share it."""

    def __init__(
        self, index: Index, name: str, rules: Sequence[Rule] = (), meanings: Meanings | None = None
    ) -> None:
        self.index, self.name, self.identifiers = index, name, Identifiers(index)
        self._labels, self._rewrite, self._meanings = Labels(index), rewriter(rules), meanings

    def matches(self, texts: Sequence[str], top: int, branch: Branch = None) -> list[list[Match]]:
        """List the best classes for each string, out of those in the ``branch``."""
        allowed = None if branch is None else (branch | self.index.obsolete.astype(bool))[self.index.owners]
        found, doubtful = list[Found](), dict[int, str]()
        for number, text in enumerate(texts):
            by_id = dict(self._by_id(text))
            if _MISSING.fullmatch(text) or (by_id and ":" in text) or self.identifiers.is_id(text):
                found.append(by_id)
                continue
            found.append(self._by_words(rewritten := self._rewrite(text), top, allowed) | by_id)
            best = max(found[-1].values(), key=lambda match: match.score, default=None)
            if (
                not best
                or best.score < SETTLED
                or (best.relation is Fit.NARROWER and normalise(best.matched) != normalise(rewritten))
            ):
                doubtful[number] = rewritten
        if self._meanings and len(self.index.texts):
            gists = [normalise(self._labels.speller.corrected(gist_of(text))) for text in doubtful.values()]
            for (number, text), cosines in zip(doubtful.items(), self._meanings.cosines(gists), strict=True):
                found[number] = self._by_meaning(text, found[number], cosines, top, allowed)
        return [self._ranked(own, top, branch) for own in found]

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
        if (own := self.identifiers.place(term)) is not None:
            return own
        found = self._by_words(self._rewrite(term), 5, None)
        named = {
            own: m
            for own, m in found.items()
            if normalise(m.matched) == normalise(term) and m.relation is Fit.SAME
        }
        best = [own for own, match in named.items() if match.score == max(m.score for m in named.values())]
        if len(best) > 1:
            ids = ", ".join(self.index.curies[number] for number in sorted(best))
            raise InputError(f"Several classes are called {term!r}; give one of their ids: {ids}")
        return best[0] if best else None

    def described(self, identifier: str) -> dict[str, str]:
        """Give the texts that tell a reader which class this is, or nothing if there is none."""
        if (own := self.identifiers.place(identifier)) is None:
            return {}
        index = self.index
        return {
            "label": index.names[own],
            "curie": index.curies[own],
            "iri": index.iris[own],
            "definition": index.definitions[own],
            "synonyms": "; ".join(index.written[label] for label in index.labels_of(own)[1:9]),
            "parents": "; ".join(
                f"a kind of {index.names[parent]}" for parent in index.parents[own].tolist()
            ),
        }

    def _by_id(self, text: str) -> Iterator[tuple[int, Match]]:
        for own in (places := self.identifiers.places(text)):
            yield from self.living(own, 1.0, self.index.curies[own], Fit.SAME)
        for own, is_merged in () if places else self.identifiers.aliases(text):
            if is_merged:
                yield from self.living(own, 0.95, text, Fit.SAME, f"{text} was merged into it")
            else:
                yield own, self.match(own, XREF, text, Fit.RELATED, f"It has the xref {text}")

    def _by_words(self, text: str, top: int, allowed: Branch) -> Found:
        index, scored = self.index, list[tuple[float, Hit, Reading]]()
        for reading in readings_of(text):
            for hit in self._labels.hits(reading.text, top, allowed):
                scored.append((hit.score * reading.trust * _TRUST[index.kinds[hit.label]][0], hit, reading))
        found: Found = {}
        for score, hit, reading in sorted(scored, key=lambda own: (-own[0], own[1].label)):
            # Looking closely is slow, and only lowers a score.
            if len(found) > top and score < sorted(match.score for match in found.values())[-top - 1]:
                break
            if (owner := int(index.owners[hit.label])) not in found or found[owner].score < score:
                written, fit = (
                    index.written[hit.label],
                    _joined(reading.fit, hit.fit, _TRUST[index.kinds[hit.label]][1]),
                )
                if self._labels.is_contrary(hit.label, reading.text):
                    score, fit = score * IF_CONTRARY, Fit.RELATED
                score *= 1 if normalise(written) == normalise(reading.text) else 0.99
                _keep_best(found, self.living(owner, score, written, fit))
        return found

    def _by_meaning(self, text: str, worded: Found, cosines: Floats, top: int, allowed: Branch) -> Found:
        """Blend each class's nearest label with what its words scored."""
        assert self._meanings
        index, labels = self.index, dict[int, int]()
        own_labels = (self._meanings.best_label(cosines, owner) for owner in worded)
        for label in (*self._meanings.nearest(cosines, 2 * (top + SHORTLIST), allowed), *own_labels):
            if label is not None and (int(index.owners[label]) in worded or len(labels) <= top + 2):
                labels.setdefault(int(index.owners[label]), label)
        found: Found = {}
        for owner, hit in zip(labels, self._labels.compared(gist_of(text), labels.values()), strict=True):
            trust, kind = _TRUST[index.kinds[hit.label]]
            match = self.match(owner, hit.score * trust, index.written[hit.label], _joined(hit.fit, kind))
            factor = IF_CONTRARY if self._labels.is_contrary(hit.label, text) else 1
            if owner in worded and worded[owner].score >= match.score * factor:
                match = worded[owner]
            elif factor < 1:
                match = replace(match, relation=Fit.RELATED)
            blend = MEANING * float(cosines[hit.label]) * trust**0.2 + (1 - MEANING) * match.score
            blend -= RISKS[match.relation]
            score = max(blend - UNRELATED, 0) / (1 - UNRELATED) * SETTLED * factor
            # An acronym means nothing to the model.
            score = max(score, match.score * factor * 0.95 * (match.relation is Fit.SAME))
            _keep_best(found, self.living(owner, score, match.matched, match.relation, match.note))
        return found

    def _ranked(self, found: Found, top: int, branch: Branch) -> list[Match]:
        """Of classes that fit alike, the more general one is the safer. The best one's parents follow it."""
        index = self.index

        def ordered() -> list[tuple[int, Match]]:
            within = (
                (own, match)
                for own, match in found.items()
                if match.score and (branch is None or branch[own])
            )
            return sorted(within, key=lambda own: (-own[1].score, -len(index.children[own[0]]), own[0]))

        for own, best in ordered()[:1]:
            if best.score >= SETTLED and best.relation in (Fit.SAME, Fit.BROADER):
                note = f"It is a parent of {best.label}"
                _keep_best(
                    found,
                    (
                        (p, self.match(p, PARENT, best.matched, Fit.BROADER, note))
                        for p in index.parents[own].tolist()
                    ),
                )
        return _shared([match for _, match in ordered()])[:top]


def _keep_best(found: Found, more: Iterator[tuple[int, Match]]) -> None:
    for own, match in more:
        if own not in found or found[own].score < match.score:
            found[own] = match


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

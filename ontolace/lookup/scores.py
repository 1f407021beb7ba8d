"""Scores the labels that a string may stand for, as a match scores classes: first by words and embeddings,
and then with the pair model. The weights were fitted on made-up lookups by training/combination.py.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ontolace.core.text import normalise
from ontolace.core.weights import MODEL_SAME, START, Weights
from ontolace.lookup.embeddings import LabelEmbeddings
from ontolace.lookup.index import Index
from ontolace.lookup.labels import SHORTLIST, Evidence, Labels
from ontolace.lookup.results import LEAST_SCORE, Fit
from ontolace.matcher.descriptions import Answer, Description
from ontolace.matcher.vetoes import veto
from ontolace.matcher.words import words

FITTED = Path(__file__).with_name("weights.json")
#: The sets of weights: for words alone, with embeddings too, and after reranking.
BY_WORDS, BY_MEANING, RERANKED = "words", "embeddings", "reranked"
#: The pair model reads so many of a string's best classes, if they have this probability.
MOST_READ, RERANK_FROM = 4, 0.02
_MOST_ODDS = 6.0
#: The model says what the string is to the class, and a lookup what the class is to the string.
_FITS = {Answer.SAME: Fit.SAME, Answer.NARROWER: Fit.BROADER, Answer.BROADER: Fit.NARROWER}
#: The words have spoken for a hit already, so the model must be twice as sure to call it something else.
_BENEFIT = np.array([2 if answer in _FITS else 1 for answer in Answer])


@dataclass
class Hit:
    """One label for one string. If the two ``are_equal``, the score is 1."""

    label: int
    evidence: Evidence
    score: float = 0.0
    fit: Fit = Fit.RELATED
    are_equal: bool = False


class LabelScorer:
    """Without ``embeddings``, strings are compared by words alone. ``weights`` replace the shipped ones."""

    def __init__(
        self, index: Index, embeddings: LabelEmbeddings | None, weights: dict[str, Weights] | None = None
    ) -> None:
        self._weights: dict[str, Weights] = weights or json.loads(FITTED.read_bytes())
        self._index, self._labels, self._embeddings = index, Labels(index), embeddings

    def hits(self, texts: Sequence[str], top: int, allowed: NDArray[np.bool_] | None) -> list[list[Hit]]:
        """List each string's best label of each class, best first. An equal label spares it the models."""
        found = [self.by_words(text, top, allowed) for text in texts]
        doubtful = [n for n, hits in enumerate(found) if not (hits and hits[0].are_equal)]
        if self._embeddings and doubtful:
            asked = [texts[n] for n in doubtful]
            lists = self.by_meaning(asked, [found[n] for n in doubtful], top, allowed)
            self.rerank(asked, lists)
            for number, hits in zip(doubtful, lists, strict=True):
                for hit in hits:
                    self._settle(hit)
                found[number] = sorted(hits, key=lambda hit: -hit.score)
        return found

    def by_words(self, text: str, top: int, allowed: NDArray[np.bool_] | None) -> list[Hit]:
        hits = self._scored(text, self._labels.candidates(text, top, allowed), {}, top, BY_WORDS)
        for hit in hits if hits and hits[0].are_equal else ():
            hit.score *= 1 if hit.are_equal else LEAST_SCORE
        return hits

    def by_meaning(
        self, texts: Sequence[str], worded: Sequence[list[Hit]], top: int, allowed: NDArray[np.bool_] | None
    ) -> list[list[Hit]]:
        """Add the labels whose embeddings are nearest, and score all again."""
        assert self._embeddings
        found, gists = [], [normalise(self._labels.speller.corrected(text)) for text in texts]
        for text, hits, cosines in zip(texts, worded, self._embeddings.cosines(gists), strict=True):
            near = self._embeddings.nearest(cosines, 2 * (top + SHORTLIST), allowed)
            labels = list(dict.fromkeys([*(hit.label for hit in hits), *near]))
            found.append(
                self._scored(
                    text, labels, dict(zip(labels, cosines[labels].tolist(), strict=True)), top, BY_MEANING
                )
            )
        return found

    def rerank(self, texts: Sequence[str], lists: Sequence[list[Hit]]) -> None:
        """Add the pair model's answers to the evidence of each string's best hits."""
        assert self._embeddings
        asked = [
            (text, hit)
            for text, hits in zip(texts, lists, strict=True)
            for hit in hits[:MOST_READ]
            if hit.score >= RERANK_FROM
        ]
        answers = self._embeddings.read(
            [
                (Description.of(self._labels.speller.corrected(text)), self._described(hit.label))
                for text, hit in asked
            ]
        )
        for (_, hit), row in zip(asked, np.exp(answers.astype(float)), strict=True):
            fitting = row[Answer.SAME] + row[Answer.NARROWER]
            hit.evidence |= {MODEL_SAME: _odds(row[Answer.SAME]), "model_fits": _odds(fitting)}
            hit.evidence["model_against"] = min(_odds(fitting), 0)
            answer = Answer((row * _BENEFIT).argmax())
            hit.fit = Fit.RELATED if hit.evidence["veto"] else _FITS.get(answer, Fit.RELATED)

    def _settle(self, hit: Hit) -> None:
        """Give the last score. An answer is a class that the pair model has read, and finds to fit."""
        if MODEL_SAME not in hit.evidence:
            hit.score *= LEAST_SCORE**2
        elif (
            score := _probability(hit.evidence, self._weights[RERANKED])
        ) >= LEAST_SCORE and hit.fit is Fit.RELATED:
            hit.score = LEAST_SCORE - (1.1 - score) / 10
        else:
            hit.score = score
        if hit.score < LEAST_SCORE and hit.fit is Fit.SAME:
            hit.fit = Fit.RELATED

    def _scored(
        self, text: str, labels: list[int], cosines: dict[int, float], top: int, stage: str
    ) -> list[Hit]:
        best, plain = dict[int, Hit](), "".join(words(normalise(text)))
        for label, evidence in zip(labels, self._labels.evidence(text, labels), strict=True):
            hit = Hit(label, evidence | ({"embedding": cosines[label]} if cosines else {}))
            forms = (
                (self._index.name_of(label), self._index.written[label])
                if evidence["of_label"] > 0.99
                else ()
            )
            hit.are_equal = any(
                "".join(words(normalise(form))) == plain and not veto(text, form) for form in forms
            )
            hit.score = _similarity(hit.evidence) + hit.are_equal
            if hit.score > best.setdefault(owner := int(self._index.owners[label]), hit).score:
                best[owner] = hit
        hits = sorted(best.values(), key=lambda hit: (-hit.score, hit.label))[: top + SHORTLIST]
        rivals = [hits[place == 0].score if len(hits) > 1 else 0 for place in range(len(hits))]
        for hit, rival in zip(hits, rivals, strict=True):
            lead = min(max(hit.score - rival, -0.3), 0.2)
            hit.evidence |= {"lead": lead, "veto": float(bool(veto(text, self._index.name_of(hit.label))))}
            hit.score, hit.fit = (
                (1.0, Fit.SAME)
                if hit.are_equal
                else (_probability(hit.evidence, self._weights[stage]), _fit(hit.evidence))
            )
        return sorted(hits, key=lambda hit: -hit.score)

    def _described(self, label: int) -> Description:
        index, owner = self._index, self._index.owners[label]
        above = [index.names[parent] for parent in index.parents[owner].tolist()]
        return Description.of(index.name_of(label), above, index.definitions[owner])


def _similarity(evidence: Evidence) -> float:
    """Blend the evidence by which the labels of one class, and the classes, compete."""
    by_words = max(evidence["words"] + 0.5 * evidence["part"], 0.7 * evidence["initials"])
    return (
        (by_words + evidence.get("embedding", by_words)) / 2
        - 0.01 * evidence["synonym"]
        - 0.05 * evidence["weak"]
    )


def _probability(evidence: Evidence, weights: Weights) -> float:
    """Give the probability that a label's class is the answer: the same, or else the nearest broader one."""
    return 1 / (
        1
        + math.exp(
            -weights[START]
            - sum(weight * evidence[name] for name, weight in weights.items() if name != START)
        )
    )


def _fit(evidence: Evidence) -> Fit:
    """Words alone can show that one says more. That the two mean the same takes all words, and as written."""
    has_string, has_label = (evidence[name] > 0.99 for name in ("of_string", "of_label"))
    if evidence["veto"] or not (has_string or has_label):
        return Fit.RELATED
    return Fit.SAME if has_string and has_label else Fit.NARROWER if has_string else Fit.BROADER


def _odds(probability: float) -> float:
    return min(max(math.log(max(probability, 1e-9) / max(1 - probability, 1e-9)), -_MOST_ODDS), _MOST_ODDS)

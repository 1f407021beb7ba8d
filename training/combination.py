"""Fits the weights that combine the evidence, for matches and lookups. Run it after pair_model.py.

python -m training.combination FOLDER
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ontolace.alignment.tasks import for_languages
from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings
from ontolace.core.text import normalise
from ontolace.core.weights import MODEL_SAME, START, Weights, weights_name
from ontolace.lookup import scores as lookup_scores
from ontolace.lookup.building import build_index
from ontolace.lookup.embeddings import LabelEmbeddings, rounded
from ontolace.matcher.arrays import Doubles, Flags, Floats
from ontolace.matcher.lace.adjustment import SHORTFALL, shortfall
from ontolace.matcher.lace.candidate_set import CandidateSet
from ontolace.matcher.lace.combination import (
    EQUAL,
    EQUAL_MODEL,
    FITTED,
    MODEL,
    ONE_LANGUAGE,
    OTHER,
    TWO_LANGUAGES,
    Combination,
    as_matrix,
    bounds_in,
    weighed,
)
from ontolace.matcher.lace.evidence import Evidence, are_close
from ontolace.matcher.lace.label_pairs import LabelVectors
from ontolace.matcher.lace.label_search import LabelSearch
from ontolace.matcher.lace.label_statistics import statistics_of
from ontolace.matcher.lace.models import embed, train_models
from ontolace.matcher.lace.pair_evidence import PairEvidence
from ontolace.matcher.lace.reranking import Reranker, with_answers
from ontolace.matcher.lace.scores import Scorer
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.pair_model.inputs import Descriptions
from ontolace.matcher.pair_model.model import PairModel
from ontolace.matcher.regression import fit_weights, logistic
from training import sources, vectors
from training.corpus import Corpus
from training.lookups import MadeUpLookup, made_up_lookups
from training.tasks import MadeUp, made_up_tasks

LOOKUP = (
    "+words +of_string +of_label +whole_string +whole_label +part +initials -other_word -synonym -weak +lead"
)
LOOKUP_MODEL = f"+{MODEL_SAME} +model_fits +model_against"
#: A veto is not fitted. It leaves a pair no chance, whatever else speaks for it.
VETO = {"veto": -14.0}
#: Nor is a broad or narrow synonym. What an ontology states is to outweigh what the model guesses.
STATED = {"scoped": -3.0}
#: How strongly a weight is drawn to 0, and to the one that it has where the ontologies share a language.
STRENGTH, PRIOR_STRENGTH = 0.3, 3.0


class Sample(NamedTuple):
    """Holds the pairs of one task. A large task counts more than a small one, but not in proportion."""

    evidence: Evidence
    answers: Flags
    weight: float

    def only(self, rows: Flags) -> "Sample":
        return Sample(
            {name: values[rows] for name, values in self.evidence.items()}, self.answers[rows], self.weight
        )


def fit(samples: Iterable[Sample], signed: str, prior: Weights | None = None) -> Weights:
    """Fit some ``signed`` evidence, starting from a ``prior``."""
    names = list(bounds := bounds_in(signed))
    examples, answers, counts = _stacked(samples, names)
    weights = fit_weights(
        examples,
        logistic(answers, counts),
        prior=np.array([prior[name] if prior else 0.0 for name in names]),
        strength=np.array([0, *[PRIOR_STRENGTH if prior else STRENGTH] * len(names[1:])]),
        bounds=list(bounds.values()),
    )
    return dict(zip(names, weights.round(2).tolist(), strict=True)) | VETO


def _stacked(samples: Iterable[Sample], names: Sequence[str]) -> tuple[Doubles, Flags, Doubles]:
    parts = [(as_matrix(s.evidence, names), s.answers, np.full(len(s.answers), s.weight)) for s in samples]
    examples, answers, counts = map(np.concatenate, zip(*parts, strict=True))
    return examples, answers, counts


def fit_matches(tasks: Sequence[MadeUp], models: ModelStore) -> dict[str, dict[str, Weights]]:
    """Tasks in two languages lack much of the evidence, and so borrow from those in one."""
    one = _fit_stages([_candidates(task, models) for task in tasks if task.task.pair.languages.shared], {})
    two = _fit_stages(
        [_candidates(task, models) for task in tasks if not task.task.pair.languages.shared], one
    )
    return {ONE_LANGUAGE: one, TWO_LANGUAGES: two}


def _fit_stages(
    prepared: Sequence[tuple[Sample, CandidateSet, Reranker]], prior: dict[str, Weights]
) -> dict[str, Weights]:
    """Fit the first weights, let those choose what the pair model reads, and fit the second on that."""
    weights = dict[str, Weights]()
    for is_reranked in (False, True):
        samples = [_sample(*item, Combination(weights) if is_reranked else None) for item in prepared]
        for is_equal, signed, model in ((True, EQUAL, EQUAL_MODEL), (False, OTHER, MODEL)):
            name = weights_name(is_equal, is_reranked)
            chosen = [item.only(item.evidence["exact"] == is_equal) for item in samples]
            weights[name] = fit(chosen, f"{signed} {model * is_reranked}", prior.get(name)) | STATED
    # This comes last, and may only lower scores. If it were fitted with the rest, it would explain the
    # tasks that are full of look-alikes, and the pair model's objections would count for too little.
    examples, answers, counts = _stacked(chosen, [SHORTFALL])
    offset = np.concatenate([weighed(sample.evidence, weights[name]) for sample in chosen]).astype(float)
    (found,) = fit_weights(
        examples, logistic(answers, counts), strength=STRENGTH, offset=offset, bounds=[(None, 0)]
    )
    return weights | {name: weights[name] | {SHORTFALL: round(float(found), 2)}}


def _sample(whole: Sample, candidates: CandidateSet, reranker: Reranker, first: Combination | None) -> Sample:
    """Keep the pairs that are worth fitting to. Given the ``first`` weights, have them reranked."""
    evidence, table = whole.evidence, candidates.ends
    rows = are_close(evidence) & (evidence["judged"] > 0) & (evidence["veto"] + evidence["scoped"] == 0)
    # Among rivals with an equal label, a pair's score is divided after the weights have given it.
    for classes in (table.source, table.target):
        rows &= np.bincount(classes, evidence["exact"])[classes] * evidence["exact"] < 2
    if not first:
        return whole.only(rows)
    is_read = np.isin(np.arange(len(rows)), Scorer(first, reranker).to_rerank(candidates))
    read, labels = whole.only(is_read), candidates.table(is_read)
    evidence = read.evidence | with_answers(read.evidence, labels, reranker(labels))
    evidence[SHORTFALL] = np.full(len(table), shortfall(evidence), np.float32)
    return read._replace(evidence=evidence).only(rows[is_read])


def _candidates(made: MadeUp, models: ModelStore) -> tuple[Sample, CandidateSet, Reranker]:
    task, pair = made.task, made.task.pair
    settings, _ = for_languages(Settings(steps=0), [task])
    specs = train_models([task], settings, models)
    found = statistics_of(task, specs, settings, models)
    embeddings = embed(specs, models, list(map(found.lexicon.stripped, pair.texts)))
    views = LabelVectors.of(found.split, found.bags, found.weights.words, found.weights.trigrams, embeddings)
    search = LabelSearch(pair, embeddings, models.hardware, None, [])
    by_pair = PairEvidence(pair, views, found.lexicon)
    candidates = CandidateSet.of(task, found.lexicon, by_pair, found.weights.definitions, search, True)
    ends = pair.iris(*pair.ends(candidates.codes))
    answers = np.array([one[2:] == other[2:] for one, other in ends])
    judged = [
        made.is_judged(*pair_ends, bool(equal))
        for pair_ends, equal in zip(ends, candidates.evidence["exact"], strict=True)
    ]
    weight = (are_close(candidates.evidence).sum() / 100) ** -0.25
    reranker = Reranker(pair, found.lexicon, PairModel(specs, models))
    return (
        Sample(candidates.evidence | {"judged": np.array(judged, np.float32)}, answers, weight),
        candidates,
        reranker,
    )


class _Readers:
    def __init__(self, models: ModelStore) -> None:
        self._models, self._encoder = models, models.pretrained(Settings().model_name, Encoder)
        self._pairs = PairModel(PairModel.shipped(None, models), models)

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._models.embed(self._encoder, Encoder, texts)

    def read(self, pairs: Sequence[Descriptions]) -> Floats:
        return self._pairs(pairs)


def fit_lookups(lookups: Sequence[MadeUpLookup], models: ModelStore) -> dict[str, Weights]:
    """Each stage chooses the candidates of the next, so they are fitted in turn."""
    readers = _Readers(models)
    stages = {
        lookup_scores.BY_WORDS: LOOKUP,
        lookup_scores.BY_MEANING: f"{LOOKUP} +embedding",
        lookup_scores.RERANKED: f"{LOOKUP} +embedding {LOOKUP_MODEL}",
    }
    weights: dict[str, Weights] = {stage: {START: 0.0, "words": 1.0} for stage in stages}
    indexes = [build_index(lookup.ontology, "", (), lambda _: None) for lookup in lookups]
    for stage, signed in stages.items():
        samples = []
        for index, made in zip(indexes, lookups, strict=True):
            labels = [normalise(index.name_of(label)) for label in range(len(index.texts))]
            meanings = LabelEmbeddings(partial(rounded, readers.embed(labels)), lambda: readers)
            scorer = lookup_scores.LabelScorer(index, meanings, weights)
            worded = {text: scorer.by_words(text, 5, None) for text in made.answers}
            texts = [text for text, hits in worded.items() if not (hits and hits[0].are_equal)]
            lists = [worded[text] for text in texts]
            if stage != lookup_scores.BY_WORDS:
                lists = scorer.by_meaning(texts, lists, 5, None)
            if is_reranked := stage == lookup_scores.RERANKED:
                scorer.rerank(texts, lists)
            rows = [
                (hit.evidence | {"exact": 0}, index.iris[index.owners[hit.label]] == made.answers[text])
                for text, hits in zip(texts, lists, strict=True)
                for hit in hits
                if not hit.evidence["veto"] and (MODEL_SAME in hit.evidence or not is_reranked)
            ]
            if rows:
                evidence = {
                    name: np.array([row_evidence[name] for row_evidence, _ in rows]) for name in rows[0][0]
                }
                samples.append(Sample(evidence, np.array([answer for _, answer in rows]), made.weight))
        weights[stage] = fit(samples, signed)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("match", "lookup"))
    arguments = parser.parse_args()
    sources.download(folder := arguments.folder)
    corpus, models = Corpus(folder), ModelStore(folder / "cache", Hardware.choose(), Tracker())
    with vectors.kept(PairModel(PairModel.shipped(None, models), models).inputs, folder / "held out"):
        if arguments.only != "lookup":
            _write(fit_matches(list(made_up_tasks(corpus, folder)), models), FITTED)
        if arguments.only != "match":
            _write(fit_lookups(list(made_up_lookups(corpus)), models), lookup_scores.FITTED)


def _write(weights: object, path: Path) -> None:
    path.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()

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

from ontolace.lookup import scores as lookup_scores
from ontolace.lookup.building import build_index
from ontolace.lookup.meanings import Meanings, rounded
from ontolace.matcher.arrays import Flags, Floats
from ontolace.matcher.lace import properties
from ontolace.matcher.lace.candidate_set import CandidateSet
from ontolace.matcher.lace.combination import FITTED, Combination, as_matrix, fit_logistic
from ontolace.matcher.lace.evidence import Evidence, are_close
from ontolace.matcher.lace.label_pairs import Views
from ontolace.matcher.lace.label_search import LabelSearch
from ontolace.matcher.lace.label_statistics import statistics_of
from ontolace.matcher.lace.method import Lace
from ontolace.matcher.lace.networks import embed, train_networks
from ontolace.matcher.lace.reranking import Reranker, without_bridges
from ontolace.matcher.lace.scores import Scorer
from ontolace.matcher.neural.encoder import Encoder
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import Models
from ontolace.matcher.pair_model.inputs import Descriptions
from ontolace.matcher.pair_model.model import PairModel
from ontolace.model.progress import Tracker
from ontolace.model.settings import Settings
from ontolace.model.text import normalise
from ontolace.model.weights import MODEL_SAME, START, Weights, weights_name
from ontolace.pipelines.train import for_languages
from training import sources, vectors
from training.corpus import Corpus
from training.lookups import MadeUpLookup, made_up_lookups
from training.tasks import MadeUp, made_up_tasks

# What each set of weights is for. A sign says which way a piece of evidence may count.
_AROUND = "+profile +context +parents +children -children_apart +definition +linked -bridged_elsewhere"
EQUAL = f"+exact_preferred +identical {_AROUND}"
OTHER = (
    "+embedding +words +trigrams +best_lead +free_lead -taken +wording +witnessed -opposites "
    f"+subject_word +hint ±scoped +initials +bridge {_AROUND}"
)
EQUAL_MODEL = f"+{MODEL_SAME} ±model_against +model_against_alike +model_against_preferred"
# The made-up tasks have synonyms that no model could know. They must not teach that its objections are idle.
MODEL = EQUAL_MODEL.replace("±", "+")
PROPERTY = f"+name +same_name +domain +range +only_link +compatible -inverse +{MODEL_SAME}"
LOOKUP = (
    "+words +of_string +of_label +whole_string +whole_label +part +initials -other_word -synonym -weak +lead"
)
LOOKUP_MODEL = f"+{MODEL_SAME} +model_fits +model_against"
#: A veto is not fitted. It leaves a pair no chance, whatever else speaks for it.
VETO = {"veto": -14.0}
STRENGTH, FIRM = 0.3, 100.0
FREE = MODEL_SAME, "model_against", "model_against_alike", "model_against_preferred", "subject_word"
#: The topics and the parallel branches are few, but the only tasks that no single ontology was cut into.
FURTHER_WEIGHT = 3.0
_BOUNDS = {"+": (0, None), "-": (None, 0), "±": (None, None)}


class Sample(NamedTuple):
    """Holds the pairs of one task. A large task counts more than a small one, but not in proportion."""

    evidence: Evidence
    answers: Flags
    weight: float

    def only(self, rows: Flags) -> "Sample":
        return Sample(
            {name: own[rows] for name, own in self.evidence.items()}, self.answers[rows], self.weight
        )


def fit(samples: Iterable[Sample], signed: str, prior: Weights | None = None) -> Weights:
    """Fit some ``signed`` evidence. Given a ``prior``, only the weights in ``FREE`` move far from that."""
    kinds, usable = [f"±{START}", *signed.split()], [own for own in samples if len(own.answers)]
    names = [own[1:] for own in kinds]
    weights = fit_logistic(
        np.concatenate([as_matrix(own.evidence, names) for own in usable]),
        np.concatenate([own.answers for own in usable]),
        prior=np.array([prior[name] if prior else 0.0 for name in names]),
        strength=np.array([0, *(FIRM if prior and name not in FREE else STRENGTH for name in names[1:])]),
        counts=np.concatenate([np.full(len(own.answers), own.weight) for own in usable]),
        bounds=[_BOUNDS[own[0]] for own in kinds],
    )
    return dict(zip(names, weights.round(2).tolist(), strict=True)) | VETO


def fit_matches(tasks: Sequence[MadeUp], models: Models) -> dict[str, Weights]:
    """Fit the first weights, let those choose what the pair model reads, and fit the second on that."""
    prepared, weights = [_candidates(own, models) for own in tasks], dict[str, Weights]()
    for is_reranked in (False, True):
        samples = [_sample(*own, Combination(weights) if is_reranked else None) for own in prepared]
        equal, other = ([own.only(own.evidence["exact"] == kind) for own in samples] for kind in (1, 0))
        weights[weights_name(True, is_reranked)] = fit(equal, f"{EQUAL} {EQUAL_MODEL * is_reranked}")
        # Where all pairs were made to look alike, similarity seems worthless. So the views alone are asked
        # what that and the hierarchies are worth, and all tasks how far the pair model is to be believed.
        signed = f"{OTHER} {MODEL * is_reranked}"
        by_views = fit((own for own, task in zip(other, tasks, strict=True) if task.is_views), signed)
        weights[weights_name(False, is_reranked)] = fit(other, signed, by_views)
    return weights


def _sample(whole: Sample, candidates: CandidateSet, reranker: Reranker, first: Combination | None) -> Sample:
    """Keep the pairs that are worth fitting to. Given the ``first`` weights, have them reranked."""
    evidence, table = whole.evidence, candidates.table
    rows = are_close(evidence) & (evidence["judged"] > 0) & (evidence["veto"] == 0)
    # Among rivals with an equal label, a pair's score is divided after the weights have given it.
    for classes in (table.source, table.target):
        rows &= np.bincount(classes, evidence["exact"])[classes] * evidence["exact"] < 2
    if not first:
        return whole.only(rows)
    rows &= np.isin(np.arange(len(rows)), Scorer(first, reranker).to_read(candidates))
    own, answers = whole.only(rows), reranker(table.only(rows))
    return own._replace(evidence=own.evidence | answers | without_bridges(own.evidence, answers))


def _candidates(made: MadeUp, models: Models) -> tuple[Sample, CandidateSet, Reranker]:
    task, pair = made.task, made.task.pair
    settings, _ = for_languages(Settings(steps=0), [task])
    networks = train_networks([task], settings, models)
    found = statistics_of(task, networks, settings, models)
    embeddings = embed(networks, models, list(map(found.lexicon.stripped, pair.texts)))
    views = Views.of(found.split, found.bags, found.weights.words, found.weights.trigrams, embeddings)
    search = LabelSearch(pair, embeddings, models.hardware, None, [])
    candidates = CandidateSet.retrieved(task, found.lexicon, views, found.weights.definitions, search, True)
    ends = pair.iris(candidates.table.source, candidates.table.target)
    answers = np.array([one[2:] == other[2:] for one, other in ends])
    judged = [
        made.is_judged(*own, bool(equal))
        for own, equal in zip(ends, candidates.evidence["exact"], strict=True)
    ]
    weight = (are_close(candidates.evidence).sum() / 100) ** -0.25 * (
        1 if made.is_views or made.name.startswith("German") else FURTHER_WEIGHT
    )
    reranker = Reranker(pair, found.lexicon, PairModel(networks, models))
    return (
        Sample(candidates.evidence | {"judged": np.array(judged, np.float32)}, answers, weight),
        candidates,
        reranker,
    )


def fit_properties(tasks: Sequence[MadeUp], models: Models) -> Weights:
    """Match each task's classes as a user's would be, and fit to all candidates among its properties."""
    samples = []
    for task in (own.task for own in tasks if len(own.task.source.classes) < len(own.task.source.entities)):
        settings, _ = for_languages(Settings(steps=0, properties=False), [task])
        lace = Lace(task, train_networks([task], settings, models), settings, models)
        # With no weights, every pair has an even chance, and so the pair model reads it.
        found = [
            own for own in lace.property_scores(lace.match(lambda *_: ()), {}) if "veto" not in own.evidence
        ]
        evidence = {
            name[1:]: np.array([own.evidence[name[1:]] for own in found]) for name in PROPERTY.split()
        }
        answers = np.array([own.subject[2:] == own.object[2:] for own in found])
        samples.append(Sample(evidence | {"exact": np.zeros(len(found), np.float32)}, answers, 1.0))
    return {"property" if name == START else name: own for name, own in fit(samples, PROPERTY).items()}


class _Readers:
    def __init__(self, models: Models) -> None:
        self._models, self._encoder = models, models.pretrained(Settings().model_name, Encoder)
        self._pairs = PairModel(PairModel.shipped(None, models), models)

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._models.embed(self._encoder, Encoder, texts)

    def read(self, pairs: Sequence[Descriptions]) -> Floats:
        return self._pairs(pairs)


def fit_lookups(lookups: Sequence[MadeUpLookup], models: Models) -> dict[str, Weights]:
    """Each stage chooses the candidates of the next, so they are fitted in turn."""
    readers = _Readers(models)
    stages = {
        lookup_scores.BY_WORDS: LOOKUP,
        lookup_scores.BY_MEANING: f"{LOOKUP} +embedding",
        lookup_scores.RERANKED: f"{LOOKUP} +embedding {LOOKUP_MODEL}",
    }
    weights: dict[str, Weights] = {stage: {START: 0.0, "words": 1.0} for stage in stages}
    indexes = [build_index(own.ontology, "", (), lambda _: None) for own in lookups]
    for stage, signed in stages.items():
        samples = []
        for index, made in zip(indexes, lookups, strict=True):
            labels = [normalise(index.name_of(label)) for label in range(len(index.texts))]
            meanings = Meanings(partial(rounded, readers.embed(labels)), lambda: readers)
            scorer = lookup_scores.Scorer(index, meanings, weights)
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
                evidence = {name: np.array([own[name] for own, _ in rows]) for name in rows[0][0]}
                samples.append(Sample(evidence, np.array([answer for _, answer in rows]), 1.0))
        weights[stage] = fit(samples, signed)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=("match", "lookup"))
    arguments = parser.parse_args()
    sources.download(folder := arguments.folder)
    corpus, models = Corpus(folder), Models(folder / "cache", Hardware.choose(), Tracker())
    with vectors.kept(PairModel(PairModel.shipped(None, models), models).inputs, folder / "held out"):
        if arguments.only != "lookup":
            _write(fit_matches(tasks := list(made_up_tasks(corpus, folder)), models), FITTED)
            _write(fit_properties(tasks, models), properties.FITTED)
        if arguments.only != "match":
            _write(fit_lookups(list(made_up_lookups(corpus)), models), lookup_scores.FITTED)


def _write(weights: dict[str, Weights] | Weights, path: Path) -> None:
    path.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()

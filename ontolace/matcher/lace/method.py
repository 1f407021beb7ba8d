"""Lace, the default method: find candidates, let the pair model read them, then extend and select."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import expit

from ontolace.core.mapping import Candidate, Mapping, Outcome, Relation, mapped, with_other_relations
from ontolace.core.migrations import LACE_REVISION
from ontolace.core.trained import ModelSpecs, candidate_files
from ontolace.matcher.arrays import Floats, Ints
from ontolace.matcher.base import Matcher, Task
from ontolace.matcher.extension import Expand, IriPair, extend
from ontolace.matcher.idf import Idf
from ontolace.matcher.lace.adjustment import adjusted
from ontolace.matcher.lace.anchors import share_with_several
from ontolace.matcher.lace.broader_scores import BroaderScorer
from ontolace.matcher.lace.candidate_set import CandidateSet
from ontolace.matcher.lace.combination import Combination
from ontolace.matcher.lace.evidence_cache import EvidenceCache
from ontolace.matcher.lace.label_pairs import LabelVectors
from ontolace.matcher.lace.label_search import LabelSearch
from ontolace.matcher.lace.label_statistics import Statistics, TermWeights, statistics_of
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.lace.models import embed, train_models, with_pair_model
from ontolace.matcher.lace.pair_evidence import PairEvidence
from ontolace.matcher.lace.properties import WEIGHTS, score_properties
from ontolace.matcher.lace.reranking import Reranker
from ontolace.matcher.lace.rescoring import Rescoring
from ontolace.matcher.lace.scores import LEAST_KEPT, Scorer
from ontolace.matcher.lace.subsumptions import broader_mappings, with_subsumptions
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.pair_model.model import PairModel
from ontolace.matcher.selection import select
from ontolace.matcher.words import words

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

EXTENSION_THRESHOLD = 0.9
#: Above this share of classes with several equal-labelled partners, the ontologies differ in grain.
MANY_SHARE = 0.04
_MAY_SHARE: dict[str, Callable[[Mapping], bool]] = {
    "one-to-one": lambda _: False,
    "mostly one-to-one": lambda mapping: mapping.evidence["exact_preferred"] > 0,
    "one-to-many": lambda _: True,
}


class Lace(Matcher):
    USES = ("--background", "--subsumption", "--rules")
    # With calibrated scores, F1 is highest at a threshold of half the F1 that can be reached.
    THRESHOLD = 0.45
    FINDS_NAMES = True

    def __init__(
        self,
        task: Task,
        specs: ModelSpecs,
        settings: "Settings",
        models: ModelStore,
        state: dict[str, Any] | None = None,
    ) -> None:
        specs = specs if state else with_pair_model(specs, settings, models)
        super().__init__(task, specs, settings, models, state)
        pair, self._model = self.pair, PairModel(specs, models) if "pairs" in specs else None
        with self.tracker.stage("corpus", "Learning from synonyms and equal labels"):
            if state:
                lexicon, split = Lexicon(**state["lexicon"]), list(map(words, pair.texts))
                bags, terms = lexicon.bags(split), TermWeights(*(Idf(**saved) for saved in state["terms"]))
            else:
                found = statistics_of(task, specs, settings, models)
                lexicon, terms, split, bags = found.lexicon, found.weights, found.split, found.bags
        embeddings = embed(specs, models, list(map(lexicon.stripped, pair.texts)))
        with self.tracker.stage("candidates", "Finding candidates"):
            vectors = LabelVectors.of(split, bags, terms.words, terms.trigrams, embeddings)
            key = state["search"] if state else models.key(specs, pair.texts)
            *files, self._evidence_file = candidate_files(key, models.cache)
            search = LabelSearch(pair, embeddings, models.hardware, self.state.get("centres"), files)
            by_pair = PairEvidence(pair, vectors, lexicon)
            self.candidates = CandidateSet.of(
                task, lexicon, by_pair, terms.definitions, search, settings.xrefs
            )
        reranker = Reranker(pair, lexicon, self._model) if self._model else None
        if not state:
            self.state = self._fitted(found, reranker) | {"search": key, "centres": search.centres}
        partners = 2 if self.summary()["cardinality"] == "one-to-many" else 1
        self.scorer = Scorer(
            Combination(self.state["weights"]), reranker, partners, self.state["rerank_from"]
        )

    def _fitted(self, found: Statistics, reranker: Reranker | None) -> dict[str, Any]:
        candidates = self.candidates
        with self.tracker.stage("score", "Adjusting the weights"):
            scorer = adjusted(
                Combination.shipped(bool(self.pair.languages.shared)),
                candidates,
                found.withheld,
                reranker,
                self.settings.seed,
            )
        return {
            "lexicon": vars(found.lexicon),
            "terms": list(map(vars, found.weights)),
            "weights": scorer.combination.weights,
            "rerank_from": scorer.rerank_from,
            "learnt": list(map(asdict, found.learnt)),
            "property_weights": WEIGHTS,
            "revision": LACE_REVISION,
            "several": share_with_several(self.pair, candidates.vectors.keys),
        }

    @classmethod
    def train(cls, tasks: Sequence[Task], settings: "Settings", models: ModelStore) -> ModelSpecs:
        return train_models(tasks, settings, models)

    def match(self, expand: Expand) -> list[Candidate]:
        threshold, known, earlier = self.threshold, self.task.known, self.task.earlier
        with self.tracker.stage("score", "Weighing the evidence"):
            cache = EvidenceCache(self._evidence_file, self.candidates.by_pair, self._recipe(), earlier)
            likely = expit(self.scorer.first_odds(self.candidates)) >= max(threshold, LEAST_KEPT)
        with self.tracker.stage("extend", "Extending along the hierarchies"):
            confident = self.pair.iris(*self.pair.ends(self.candidates.codes[likely]))
            _, extended = extend(confident, expand, self._score_among, EXTENSION_THRESHOLD, self.candidates)
        with self.tracker.stage("score", "Scoring the candidates"):
            least, stored = min(threshold, self.scorer.least_kept), earlier.pairs if earlier else ()
            rescoring = Rescoring(self.scorer, extended, least, cache, stored)
            self.reused = {mapping.pair for mapping in rescoring.reused}
            if not earlier or earlier.is_replaced:
                cache.save(scores=rescoring.record)
        with self.tracker.stage("select", "Selecting mappings"):
            scored = [*rescoring.reused, *rescoring.scored]
            may_share = _MAY_SHARE[self.summary()["cardinality"]]
            pairs = with_other_relations(select(scored, threshold, may_share, known))
        classes = [*mapped(pairs), *known]
        if self.settings.properties:
            with self.tracker.stage("properties", "Matching properties"):
                pairs += self._properties(classes, pairs)
        if self.settings.subsumption:
            with self.tracker.stage("subsumption", "Finding broader classes"):
                broader = broader_mappings(
                    self.pair,
                    extended.vectors,
                    self._model,
                    classes,
                    self.state,
                    self.settings.seed,
                    threshold,
                    self.models.hardware,
                )
                pairs = with_subsumptions(pairs, broader, classes, threshold)
        return pairs

    def subsumption(self, source: Ints, target: Ints) -> Floats:
        scored = self.scorer.mappings(self.candidates, self.THRESHOLD, np.arange(len(self.candidates.codes)))
        found = select(scored, self.THRESHOLD, lambda _: False, self.task.known)
        equivalent = self.task.positions([*mapped(found), *self.task.known])
        upward = BroaderScorer(self.pair, self.candidates.vectors, equivalent, self.models.hardware)
        return upward.odds(source, target, upward.fit(self.settings.seed))

    def summary(self) -> dict[str, Any]:
        inferred = "one-to-many" if self.state["several"] > MANY_SHARE else "mostly one-to-one"
        cardinality = inferred if self.settings.cardinality == "auto" else self.settings.cardinality
        return super().summary() | {"cardinality": cardinality}

    def describe(self, source: int, target: int) -> Mapping:
        candidates = self.candidates.including(
            codes := self.pair.codes(np.array([source]), np.array([target]))
        )
        return self.scorer.mappings(candidates, 0, candidates.rows(codes))[0]

    def similarity(self, source: Ints, target: Ints) -> Floats:
        candidates = self.candidates.including(codes := self.pair.codes(source, target))
        rows = candidates.rows(codes)
        return self.scorer.reranked(candidates, self.scorer.to_rerank(candidates, rows))[0][rows]

    def _recipe(self) -> str:
        """Name all that a pair's score depends on, apart from the two ontologies."""
        fitted = [self.state[name] for name in ("search", "lexicon", "weights", "rerank_from", "revision")]
        specs = sorted(spec.key for spec in self.specs.values())
        return self.models.key(json.dumps([fitted, specs, self.summary()]))

    def _properties(self, classes: Sequence[Mapping], pairs: Sequence[Candidate]) -> list[Candidate]:
        # A property of authors is the same as one of regular authors, though the classes are not.
        near = (
            c.mapping for c in pairs if c.outcome == Outcome.RELATED and c.mapping.weight >= self.threshold
        )
        ends = [m.as_equivalence() for m in near if m.relation in (Relation.NARROWER, Relation.BROADER)]
        links = score_properties(
            self.task, [*classes, *ends], partial(embed, self.specs, self.models), self._model
        )
        return select(
            (m for m in links if m.weight >= LEAST_KEPT), self.threshold, lambda _: False, self.task.known
        )

    def _score_among(
        self, pairs: list[IriPair], candidates: CandidateSet
    ) -> tuple[list[float], CandidateSet]:
        """Score any pairs. Those that are plausible join the candidates, and compete with them."""
        codes = self.pair.codes(*self.pair.positions(pairs).T)
        candidates = candidates.including(codes[codes >= 0], only_plausible=True)
        rows = candidates.rows(codes)
        return (expit(self.scorer.first_odds(candidates)[rows]) * (rows >= 0)).tolist(), candidates

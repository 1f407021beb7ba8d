"""What Lace learns from the words of one pair, before any model is trained."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ontolace.core.rules import LearntRule
from ontolace.core.trained import ModelSpecs
from ontolace.matcher.arrays import Ints, number_keys
from ontolace.matcher.base import Task
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.idf import Idf
from ontolace.matcher.lace.anchors import find_anchors
from ontolace.matcher.lace.external_evidence import definition_words
from ontolace.matcher.lace.lexicon import Lexicon, learn_compounds, without
from ontolace.matcher.lace.word_rules import WordRuleLearner
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.pair_model.model import PairModel
from ontolace.matcher.words import Words, trigrams, words

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

WITHHELD_SHARE, MAX_WITHHELD = 1 / 3, 1000


class TermWeights(NamedTuple):
    """Says how rare each term is. With these and the lexicon, a label's vectors depend on its text alone."""

    words: Idf
    trigrams: Idf
    definitions: Idf


@dataclass(frozen=True)
class Statistics:
    """``withheld`` are the anchors that nothing learns from, which are left for adjusting the weights."""

    lexicon: Lexicon
    weights: TermWeights
    #: By text: its words as they were written, and as the lexicon reads them.
    split: list[Words]
    bags: list[Words]
    anchors: Ints
    withheld: Ints
    learnt: list[LearntRule]


# Training and matching both need a pair's statistics.
_known: WeakKeyDictionary[OntologyPair, dict[int, Statistics]] = WeakKeyDictionary()


def statistics_of(task: Task, specs: ModelSpecs, settings: "Settings", models: ModelStore) -> Statistics:
    pair, known, seed = task.pair, _known.setdefault(task.pair, {}), settings.seed
    if seed not in known:
        # Fine-tuning relies on these conventions, so the model that checks them is the shipped one.
        model = PairModel(PairModel.untuned(specs, models), models) if "pairs" in specs else None
        word_rules, split = WordRuleLearner(task, model), list(map(words, pair.texts))
        compounds = learn_compounds(split)
        bags = Lexicon(compounds, [], {}).bags(split)
        stop_words = word_rules.stop_words(bags)
        bags = [without(bag, stop_words) for bag in bags]
        anchors = find_anchors(pair, number_keys(bags), task.positions(task.known), task.denied)
        count = min(MAX_WITHHELD, int(WITHHELD_SHARE * len(anchors)))
        withheld = anchors[np.random.default_rng(seed).permutation(len(anchors))[:count]]
        lexicon = Lexicon(compounds, stop_words, word_rules.edits(bags, anchors, withheld))
        documents = bags, [trigrams(bag) for bag in bags], list(filter(None, definition_words(pair)))
        weights = TermWeights(*map(Idf.fit, documents))
        known[seed] = Statistics(lexicon, weights, split, bags, anchors, withheld, word_rules.worth_telling)
    return known[seed]

"""What Lace learns from the words of one pair, before any network is trained."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakKeyDictionary

from ontolace.matcher.arrays import Ints, number_keys
from ontolace.matcher.base import Task
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.lace.anchors import find_anchors
from ontolace.matcher.lace.calibration import withhold
from ontolace.matcher.lace.conventions import Conventions
from ontolace.matcher.lace.entailment import Entailment
from ontolace.matcher.lace.idf import Idf
from ontolace.matcher.lace.lexicon import Lexicon, learn_compounds, without
from ontolace.matcher.lace.outside_evidence import definition_words
from ontolace.matcher.lace.words import Words, trigrams, words
from ontolace.matcher.neural.models import Models
from ontolace.model.rules import LearntRule

if TYPE_CHECKING:
    from ontolace.model.settings import Settings


@dataclass(frozen=True)
class Reading:
    """How labels are read. Once it is learnt, a label's every view depends on its text alone."""

    lexicon: Lexicon
    word_idf: Idf
    trigram_idf: Idf
    definition_idf: Idf

    @classmethod
    def from_state(cls, saved: dict[str, Any]) -> Self:
        idfs = (Idf(**saved[f"{terms}_idf"]) for terms in ("word", "trigram", "definition"))
        return cls(Lexicon(**saved["lexicon"]), *idfs)


@dataclass(frozen=True)
class Study:
    """``withheld`` are the anchors that nothing learns from, which are left for calibration."""

    reading: Reading
    #: By text: its words as they were written, and as the lexicon reads them.
    split: list[Words]
    bags: list[Words]
    anchors: Ints
    withheld: Ints
    learnt: list[LearntRule]


# Training and matching both need a pair's study.
_studies: WeakKeyDictionary[Pair, dict[int, Study]] = WeakKeyDictionary()


def study(task: Task, settings: "Settings", models: Models) -> Study:
    pair, known, seed = task.pair, _studies.setdefault(task.pair, {}), settings.seed
    if seed not in known:
        conventions = Conventions(task, Entailment.of(task, settings, models), settings.effort != "fast")
        split = list(map(words, pair.texts))
        compounds = learn_compounds(split)
        bags = Lexicon(compounds, [], {}).bags(split)
        fillers = conventions.fillers(bags)
        bags = [without(bag, fillers) for bag in bags]
        anchors = find_anchors(pair, number_keys(bags), task.positions(task.known))
        withheld = withhold(anchors, seed)
        lexicon = Lexicon(compounds, fillers, conventions.edits(bags, anchors, withheld))
        documents = bags, [trigrams(bag) for bag in bags], list(filter(None, definition_words(pair)))
        reading = Reading(lexicon, *map(Idf.fit, documents))
        known[seed] = Study(reading, split, bags, anchors, withheld, conventions.worth_telling)
    return known[seed]

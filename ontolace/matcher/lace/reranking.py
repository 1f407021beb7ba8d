"""Chooses the labels under which the pair model reads two classes, and turns its answers into evidence."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ontolace.core.weights import MODEL_SAME
from ontolace.matcher.arrays import Ints, best_rival
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.descriptions import Answer
from ontolace.matcher.lace.evidence import Evidence, Visible, closest_labels
from ontolace.matcher.lace.label_pairs import LabelPairs
from ontolace.matcher.lace.lexicon import Lexicon
from ontolace.matcher.pair_model.model import PairModel, same_odds

#: The model's log-odds count up to this size, beyond which it has seen too few errors to be believed.
MOST_ODDS = 6.0
SURE = 0.95
#: The evidence that has the model's probability for each other answer.
OTHER_ANSWERS = {answer: f"model_{answer.name.lower()}" for answer in Answer if answer is not Answer.SAME}


def with_answers(evidence: Evidence, table: LabelPairs, answers: Evidence) -> Evidence:
    """Give the model's ``answers`` on a table's pairs, and what they change in the other evidence.

    A code may stand for something broader than both *acute* and *chronic pancreatitis*, so a bridge does not
    hold where the model finds a plain contradiction. Between names with no word in common, though, its
    objection may be mere ignorance.
    """
    holds = (answers[OTHER_ANSWERS[Answer.DIFFERENT]] < SURE) | (evidence["words"] == 0)
    found: Evidence = {name: evidence[name] * holds for name in ("linked", "bridge") if name in evidence}
    belief = expit(answers[MODEL_SAME])
    # The subject's word excuses what the model objects to, and adds nothing where it has no objection.
    found["subject_word"] = evidence["subject_word"] * (1 - belief)
    belief *= 1 - evidence["taken"]
    rivals = (
        best_rival(classes, belief, classes.max(initial=0) + 1) for classes in (table.source, table.target)
    )
    found["model_rival"] = np.maximum(*rivals).clip(min=0)
    found["model_alike"] = answers[MODEL_SAME].clip(min=0) * evidence["similarity"]
    return answers | found


@dataclass(frozen=True)
class Reranker:
    pair: OntologyPair
    lexicon: Lexicon
    model: PairModel

    def __call__(self, table: LabelPairs, visible: Visible | None = None) -> Evidence:
        """Read each pair under its closest labels, and under its preferred ones.

        Two synonyms can hide a difference that the preferred labels show.
        """
        (source, target), rows = self.pair.sides, closest_labels(self.pair, table, visible)
        closest = table.left[rows], table.right[rows]
        preferred: list[Ints] = [source.first[table.source], target.first[table.target]]
        for s, shown in enumerate(visible or ()):
            preferred[s] = np.where(shown[preferred[s]], preferred[s], closest[s])
        mentions = np.concatenate([np.column_stack(closest), np.column_stack(preferred)]).tolist()
        plain = self.lexicon.plain
        pairs = [(plain(source.describe(left)), plain(target.describe(right))) for left, right in mentions]
        answers = self.model(pairs)
        odds = same_odds(answers).clip(-MOST_ODDS, MOST_ODDS)
        same, of_preferred = np.split(odds, 2)
        # Being sure of a difference is worth something else than being sure of none.
        found = {
            MODEL_SAME: same,
            "model_against": same.clip(max=0),
            "model_against_alike": same.clip(max=0) * table.words[rows],
            "model_against_preferred": of_preferred.clip(max=0),
        }
        # Where only the preferred labels object, they say what else the pair may be.
        doubting = np.arange(len(table)) + len(table) * ((of_preferred < 0) & (same > 0))
        return found | {name: np.exp(answers[doubting, answer]) for answer, name in OTHER_ANSWERS.items()}

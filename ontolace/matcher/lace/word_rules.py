"""Learns the stop words and word synonyms of two ontologies, and checks each before it is believed.

Frequency alone cannot tell "X structure", which is X, from "X cancer", which is not. So a convention needs
a witness: the ontologies' own synonyms, or else the pair model.
"""

from dataclasses import dataclass, field

from scipy.special import expit

from ontolace.core.rules import LearntRule, RuleKind
from ontolace.core.text import normalise
from ontolace.matcher.arrays import Ints, number_keys
from ontolace.matcher.base import Task
from ontolace.matcher.descriptions import Description
from ontolace.matcher.lace.anchors import find_anchors
from ontolace.matcher.lace.edits import Tally, count_edits
from ontolace.matcher.lace.lexicon import Edit, Record, edit_of, without
from ontolace.matcher.pair_model.model import PairModel, same_odds
from ontolace.matcher.words import Words, words

# A stop word is a naming convention: it touches a fair share of the classes and parts almost none.
STOP_WORD_SHARE, STOP_WORD_SUPPORT, STOP_WORD_PURITY = 0.02, 10, 0.9
SYNONYM_SUPPORT, SYNONYM_PURITY = 4, 0.75
#: Two unmatched classes that differ by an edit count for this much of a class that has both labels.
SUGGESTED = 0.25
#: The pair model sees this many examples of a stop word and of a word synonym, and checks this many synonyms.
STOP_WORD_EXAMPLES, SYNONYM_EXAMPLES, MOST_SYNONYMS = 12, 3, 40
#: Its mean probability must exceed these. A stop word has been seen so often that less is asked of the model.
STOP_WORD_BELIEF, SYNONYM_BELIEF = 1 / 3, 2 / 3
_FORBIDDEN = False, "the rules forbid it"
_BY_SYNONYMS = True, "the ontologies' own synonyms show it"


@dataclass
class WordRuleLearner:
    """``learnt`` collects every convention that was considered, with the verdict on it."""

    task: Task
    model: PairModel | None
    learnt: list[LearntRule] = field(default_factory=list)

    def stop_words(self, bags: list[Words]) -> list[str]:
        """Take one word at a time, since dropping one can make another matter ("X structure", "entire X")."""
        pair, found = self.task.pair, list[str]()
        needed = max(STOP_WORD_SUPPORT, STOP_WORD_SHARE * min(map(len, pair.sides)))
        while True:
            tallies = count_edits(pair, bags, find_anchors(pair, number_keys(bags)), replacements=False)
            done = {rule.words[0] for rule in self.learnt}
            fit = (edit for edit, tally in tallies.items() if _is_common(tally, needed, STOP_WORD_PURITY))
            for edit in sorted(fit, key=lambda edit: -_seen(tallies[edit])):
                is_new = (word := edit[1:]) not in done and not word[0].isdigit()
                if is_new and self._check(edit, tallies[edit], STOP_WORD_SUPPORT, STOP_WORD_EXAMPLES):
                    break
            else:
                return found
            found.append(word)
            bags = [without(bag, [word]) for bag in bags]

    def edits(self, bags: list[Words], anchors: Ints, withheld: Ints) -> dict[Edit, Record]:
        """Record what each edit does. ``withheld`` anchors lend no support: calibration needs them."""
        pair = self.task.pair
        hidden = {*withheld[:, 0].tolist(), *(len(pair.source) + withheld[:, 1]).tolist()}
        tallies = count_edits(pair, bags, anchors, replacements=True, hidden=hidden)
        replacements = [
            e
            for e, tally in tallies.items()
            if e[0] != " " and _is_common(tally, SYNONYM_SUPPORT, SYNONYM_PURITY)
        ]
        replacements.sort(key=lambda edit: -_seen(tallies[edit]))
        for edit in replacements[:MOST_SYNONYMS]:
            self._check(edit, tallies[edit], SYNONYM_SUPPORT / 2, SYNONYM_EXAMPLES)
        doubted = {edit_of(*("", *rule.words)[-2:]) for rule in self.learnt if not rule.used}
        # Between ontologies with few labels in common, candidates are seldom matches, however many.
        return {
            edit: (len(tally.joined), len(tally.parted) + SUGGESTED * len(tally.suggested))
            if edit in doubted
            else (len(tally.joined) + _worth(tally, len(anchors)), len(tally.parted))
            for edit, tally in tallies.items()
        } | dict.fromkeys(forbidden_edits(self.task), (0.0, 100.0))

    @property
    def worth_telling(self) -> list[LearntRule]:
        """Leave out the word synonyms that failed their check, most of which are chance."""
        return [
            rule for rule in self.learnt if rule.used or rule.kind == "filler" or rule.reason == _FORBIDDEN[1]
        ]

    def _check(self, edit: Edit, tally: Tally, witnesses: float, examples: int) -> bool:
        is_stop_word = edit[0] == " "
        if edit in forbidden_edits(self.task):
            verdict = _FORBIDDEN
        elif len(tally.joined) >= max(witnesses, len(tally.suggested) * is_stop_word):
            verdict = _BY_SYNONYMS
        elif self.model:
            verdict = self._by_model(
                self.model, tally, examples, STOP_WORD_BELIEF if is_stop_word else SYNONYM_BELIEF
            )
        elif is_stop_word:
            verdict = (
                _BY_SYNONYMS
                if len(tally.joined) >= witnesses
                else (False, "there was no pair model to check it")
            )
        else:
            return False
        kind = "filler" if is_stop_word else "swap"
        self.learnt.append(LearntRule(kind, tuple(edit.split()), _seen(tally), *verdict))
        return verdict[0]

    def _by_model(self, model: PairModel, tally: Tally, examples: int, least: float) -> tuple[bool, str]:
        texts, suggested = self.task.pair.texts, sorted(tally.suggested.values())
        spread = suggested[:: max(len(suggested) // examples, 1)][:examples]
        odds = same_odds(model([(Description.of(texts[a]), Description.of(texts[b])) for a, b in spread]))
        belief = float(expit(odds).mean())
        return (
            belief > least,
            f"the pair model gives {len(spread)} examples a probability of {belief:.0%} to mean the same",
        )


def forbidden_edits(task: Task) -> list[Edit]:
    return [
        edit_of(*("".join(words(normalise(text))) for text in (rule.text, rule.same_as)))
        for rule in task.rules
        if rule.kind == RuleKind.FORBID
    ]


def _worth(tally: Tally, anchors: int) -> float:
    return round(SUGGESTED * len(tally.suggested) * anchors / max(anchors + len(tally.suggested), 1), 3)


def _seen(tally: Tally) -> int:
    return len(tally.joined) + len(tally.suggested)


def _is_common(tally: Tally, support: float, purity: float) -> bool:
    return _seen(tally) >= max(support, purity * (_seen(tally) + len(tally.parted)))

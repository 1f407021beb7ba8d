"""Methods that the tests register as another package would."""

from difflib import SequenceMatcher

from ontolace import Method


def spelling(pairs):
    return [SequenceMatcher(None, s.label.lower(), o.label.lower()).ratio() ** 2 for s, o in pairs]


class Initials(Method):
    """Learns how long the labels are, and only considers classes with the same first letter."""

    threshold = 0.7

    def train(self, source, target, known):
        return {"longest": max(len(entity.label) for entity in (*source, *target))}

    def candidates(self, source, target, learnt):
        return [(s, o) for s in source for o in target if s.label[0] == o.label[0]]

    def score(self, pairs, learnt):
        assert learnt["longest"] > 0
        return spelling(pairs)


def by_first_word(pairs):
    return [0.6 * (one.label == other.label.split()[0]) for one, other in pairs]

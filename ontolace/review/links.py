"""Gives a crosswalk's pairs their relations, which follow from all of its links together."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ontolace.core.crosswalk import Links, Shape
from ontolace.core.mapping import Candidate, Mapping, Origin, Outcome, Relation, as_mapped, mapped
from ontolace.core.review_state import ReviewState
from ontolace.core.text import normalise
from ontolace.matcher.words import words

#: A link is no equivalence if other pairs of its two codes are together this likely.
MOST_RIVALRY = 0.3
#: Where fewer links are one to one, the two sides divide their field so differently that an equal title
#: seldom stands for equal contents.
ONE_TO_ONE_SHARE = 0.3
#: The pair model's answer names the relation if it is at least this probable.
LEAST_SURE = 0.6
#: From this value of the evidence `code` on, the two sides are editions of one classification.
TRUSTED_CODE = 1.0
_READ = {
    "read_same": Relation.EQUIVALENT,
    "read_narrower": Relation.NARROWER,
    "read_broader": Relation.BROADER,
}


def without_relations(pairs: Iterable[Candidate]) -> list[Candidate]:
    """Give each pair once, as merely close. So no pair excludes another."""
    distinct = {
        c.mapping.pair: c for c in sorted(pairs, key=lambda c: (c.is_mapped, bool(c.mapping.evidence)))
    }
    return [
        Candidate(replace(c.mapping, relation=Relation.CLOSE), c.outcome) for _, c in sorted(distinct.items())
    ]


def with_relations(
    pairs: Sequence[Candidate], known: Sequence[Mapping], people: ReviewState
) -> list[Candidate]:
    """Put ``known`` links before pairs ``without_relations``, and say how the codes of each relate.

    A code that has known links gets no others. A relation that a person has stated stays.
    """
    given = {mapping.subject for mapping in people.unrejected(known)}
    pairs = [
        *as_mapped(known),
        *(
            c
            if c.is_mapped and c.mapping.subject not in given
            else Candidate(c.mapping, Outcome.OUTRANKED if c.is_mapped else Outcome.BELOW_THRESHOLD)
            for c in pairs
        ),
    ]
    reviewed = people.apply(pairs)
    links, rivalry = Links(m.pair for m in mapped(reviewed)), defaultdict[tuple[int, str], float](float)
    stated = {m.pair: m.relation for m in mapped(reviewed) if m.origin == Origin.REVIEW}
    likely = {c.mapping.pair: c.mapping.weight for c in reviewed if c.outcome != Outcome.REJECTED}
    for pair, score in likely.items():
        for end in enumerate(pair):
            rivalry[end] += score

    shapes = [links.shape(mapping.pair) for mapping in mapped(reviewed)]
    has_one_grain = shapes.count(Shape.ONE_TO_ONE) + 5 >= ONE_TO_ONE_SHARE * (len(shapes) + 5)

    def relation(mapping: Mapping) -> Relation:
        if mapping.origin == Origin.KNOWN and mapping.relation not in (Relation.EQUIVALENT, Relation.CLOSE):
            return mapping.relation
        if settled := stated.get(mapping.pair) or links.shape(mapping.pair).relation:
            return settled
        if mapping.relation is Relation.EQUIVALENT:
            return mapping.relation
        rivals = sum(rivalry[end] - likely.get(mapping.pair, 0) for end in enumerate(mapping.pair))
        read = next((r for name, r in _READ.items() if mapping.evidence.get(name, 0) >= LEAST_SURE), None)
        is_equal = mapping.subject_label.casefold() == mapping.object_label.casefold()
        # The pair model finds "Hotels" and "Hotels and guest houses" the same, so it takes a kept code too.
        is_retitled = read is Relation.EQUIVALENT and mapping.evidence.get("code", 0) >= TRUSTED_CODE
        # Words that are only added, as in "Foreign military aid", narrow a title or widen it.
        one, other = (set(words(normalise(label))) for label in (mapping.subject_label, mapping.object_label))
        if is_equal or (is_retitled and not (one < other or other < one)) or mapping.evidence.get("exact"):
            return Relation.CLOSE if rivals > MOST_RIVALRY or not has_one_grain else Relation.EQUIVALENT
        return read if read in (Relation.NARROWER, Relation.BROADER) else Relation.CLOSE

    return [replace(c, mapping=replace(c.mapping, relation=relation(c.mapping))) for c in pairs]

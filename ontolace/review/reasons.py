"""Puts what speaks for and against a pair into a curator's words."""

from collections.abc import Iterator, Sequence

from ontolace.core.doubt import BY_RULE, CURATED_SET, doubts_in
from ontolace.core.mapping import Candidate, Mapping, Relation, mapped
from ontolace.core.text import normalise
from ontolace.core.weights import MODEL_SAME
from ontolace.review.hierarchy import Hierarchy

#: Whether it speaks for the pair, and a sentence.
Reason = tuple[bool, str]

#: By a piece of evidence: the value from which, or up to which, it is worth a sentence.
_AT_LEAST = {
    "hint": (0.5, True, "They share only an acronym"),
    "definition": (0.3, True, "Their definitions share many words"),
    MODEL_SAME: (1.0, True, "The pair model finds that they mean the same"),
    "opposites": (0.5, False, "They differ in words that part other classes of these ontologies"),
    "bridged_elsewhere": (0.3, False, "An xref or a background ontology links one of them to another class"),
    "domain": (0.3, True, "Their domains are mapped to each other"),
    "range": (0.3, True, "Their ranges are mapped to each other"),
    "inverse": (0.3, False, "One seems to be the other's inverse"),
    CURATED_SET: (0.5, True, "Your set mostly accepts pairs that differ in these words"),
    BY_RULE: (0.5, True, "A reviewer's rule accepts pairs that differ in these words"),
}
_AT_MOST = {
    "domain": (-0.5, False, "Their domains are unrelated"),
    "range": (-0.5, False, "Their ranges are unrelated"),
    CURATED_SET: (-0.5, False, "Your set mostly rejects pairs that differ in these words"),
    BY_RULE: (-0.5, False, "A reviewer's rule rejects pairs that differ in these words"),
}


def reasons_for(
    mapping: Mapping, pairs: Sequence[Candidate], hierarchies: Sequence[Hierarchy]
) -> list[Reason]:
    """List the reasons for the two being the same first, and then those against it."""
    evidence, mappings = mapping.evidence, [m for m in mapped(pairs) if m.pair != mapping.pair]
    found = [*_of_labels(mapping, hierarchies), *_of_neighbours(mapping, mappings, hierarchies)]
    found += [
        (is_for, text) for name, (least, is_for, text) in _AT_LEAST.items() if evidence.get(name, 0) >= least
    ]
    found += [
        (is_for, text) for name, (most, is_for, text) in _AT_MOST.items() if evidence.get(name, 0) <= most
    ]
    found += [
        (True, f"They are linked {name}")
        for name, trust in evidence.items()
        if name.startswith("via ") and trust
    ]
    found += [(False, text) for text in doubts_in(evidence)]
    return sorted(found, key=lambda reason: not reason[0])


def _of_labels(mapping: Mapping, hierarchies: Sequence[Hierarchy]) -> Iterator[Reason]:
    one, other = (hierarchy.entities[iri] for hierarchy, iri in zip(hierarchies, mapping.pair, strict=True))
    names = {normalise(label.written) for label in other.labels if label.kind.is_name}
    shared = [
        label.written for label in one.labels if label.kind.is_name and normalise(label.written) in names
    ]
    if normalise(one.label) == normalise(other.label):
        yield True, "They have the same label"
    elif shared:
        yield True, f'Both are also called "{shared[0]}"'
    elif mapping.evidence.get("exact"):
        yield True, "Two of their labels differ only in spelling, word order or words that do not matter"
    elif (similarity := mapping.evidence.get("embedding", mapping.evidence.get("name"))) is not None:
        how = (
            "much alike" if similarity >= 0.8 else "somewhat alike" if similarity >= 0.6 else "not much alike"
        )
        yield similarity >= 0.6, f"Their labels are {how} in meaning"


def _of_neighbours(
    mapping: Mapping, mappings: Sequence[Mapping], hierarchies: Sequence[Hierarchy]
) -> Iterator[Reason]:
    equal = [m for m in mappings if m.relation is Relation.EQUIVALENT]
    ends = list(zip(hierarchies, mapping.pair, strict=True))
    kin = {
        "parents": [{e.iri for e in hierarchy.parents(iri)} for hierarchy, iri in ends],
        "children": [{e.iri for e in hierarchy.children(iri)} for hierarchy, iri in ends],
    }
    for name, (ones, others) in kin.items():
        if joined := [m for m in equal if m.subject in ones and m.object in others]:
            more = f", and {len(joined) - 1:,} more" * (len(joined) > 1)
            yield (
                True,
                f"Their {name} are mapped to each other: {joined[0].subject_label} "
                f"= {joined[0].object_label}{more}",
            )
        elif any(m.subject in ones for m in equal) and any(m.object in others for m in equal):
            yield False, f"Their {name} are mapped, but not to each other"
    for rival in [m for m in equal if m.subject == mapping.subject or m.object == mapping.object][:3]:
        yield False, f"One of them has another equivalent: {rival.subject_label} = {rival.object_label}"

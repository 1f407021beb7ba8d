"""What a reviewer needs beside a pair's labels to decide it in a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterable

from ontolace.core.mapping import Candidate, Claim, Mapping
from ontolace.review.state import RunState

_RUNNERS_UP = 3


def surroundings(state: RunState, mappings: Iterable[Mapping]) -> dict[Claim, tuple[str, ...]]:
    """Give each pair its two definitions, the parents of its two classes, and its runners-up."""
    rivals: dict[tuple[int, str], list[Candidate]] = defaultdict(list)
    for candidate in state.snapshot().pairs:
        for end in enumerate(candidate.mapping.pair):
            rivals[end].append(candidate)

    def around(mapping: Mapping) -> tuple[str, ...]:
        ends = [(hierarchy, iri) for hierarchy, iri in zip(state.hierarchies, mapping.pair, strict=True)]
        others = [c for end in enumerate(mapping.pair) for c in rivals[end] if c.mapping.pair != mapping.pair]
        best = sorted(others, key=lambda c: (c.mapping.subject != mapping.subject, -c.mapping.weight))
        return (
            *(
                hierarchy.entities[iri].definition if iri in hierarchy.entities else ""
                for hierarchy, iri in ends
            ),
            *(
                " | ".join(p.label for p in hierarchy.parents(iri)) if iri in hierarchy.entities else ""
                for hierarchy, iri in ends
            ),
            " | ".join(map(told, best[:_RUNNERS_UP])),
        )

    def told(rival: Candidate) -> str:
        m = rival.mapping
        facts = [state.hierarchies[1].curie(m.object), *[f"{m.weight:.2f}"] * (m.score is not None)]
        facts += [m.status] * bool(rival.is_mapped or m.review)
        return f"{m.subject_label} {m.relation} {m.object_label} ({', '.join(facts)})"

    return {mapping.claim: around(mapping) for mapping in mappings}

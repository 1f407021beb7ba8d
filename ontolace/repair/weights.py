"""What it costs to remove each mapping."""

from ontolace.core.text import normalise
from ontolace.repair.merge import Merge

# Scores count to four decimals. All else is too small to outweigh that, and so only breaks ties.
_SCALE, _LEAST, _TIE_BREAK = 10_000, 0.001, 0.01


def removal_weights(merge: Merge) -> list[float]:
    """The score. Many tools score all mappings alike: then the one whose labels agree less is cheaper."""
    return [
        round(mapping.weight * _SCALE)
        + _LEAST
        + _TIE_BREAK * _overlap(*(_stems(merge, iri) for iri in mapping.pair))
        for mapping in merge.mappings
    ]


def _stems(merge: Merge, iri: str) -> set[str]:
    labels = merge.entities[iri].labels if iri in merge.entities else ()
    return {word[:5] for label in labels for word in normalise(label.written).split()}


def _overlap(ones: set[str], others: set[str]) -> float:
    return len(ones & others) / (len(ones | others) or 1)

"""Where two alignments agree and differ."""

from collections.abc import Iterable
from dataclasses import dataclass

from ontolace.evaluate.metrics import Evaluation
from ontolace.model.mapping import Mapping


@dataclass(frozen=True)
class Comparison:
    """``first`` and ``second`` are their scores, if there is a reference."""

    shared: tuple[Mapping, ...]
    only_first: tuple[Mapping, ...]
    only_second: tuple[Mapping, ...]
    first: Evaluation | None = None
    second: Evaluation | None = None
    warnings: tuple[str, ...] = ()


def compare(first: Iterable[Mapping], second: Iterable[Mapping]) -> Comparison:
    ones, others = ({mapping.claim: mapping for mapping in mappings} for mappings in (first, second))
    return Comparison(
        tuple(ones[claim] for claim in sorted(ones.keys() & others.keys())),
        tuple(ones[claim] for claim in sorted(ones.keys() - others.keys())),
        tuple(others[claim] for claim in sorted(others.keys() - ones.keys())),
    )

"""Where two alignments agree and differ."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ontolace.core.mapping import Mapping
from ontolace.core.serialising import Result
from ontolace.evaluate.metrics import Evaluation


@dataclass(frozen=True)
class Comparison(Result):
    """Two alignments share some mappings. ``first`` and ``second`` score them, given a reference."""

    shared: tuple[Mapping, ...]
    only_first: tuple[Mapping, ...]
    only_second: tuple[Mapping, ...]
    first: Evaluation | None = None
    second: Evaluation | None = None
    warnings: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        result: dict[str, Any] = {"shared": len(self.shared)}
        for key, only, scores in (
            ("first", self.only_first, self.first),
            ("second", self.only_second, self.second),
        ):
            lists = {True: scores.hits, False: scores.false_positives} if scores else {}
            verdicts = {mapping.claim: right for right, mappings in lists.items() for mapping in mappings}
            fields = ("subject", "subject_label", "relation", "object", "object_label", "score")
            rows = [{f: getattr(m, f) for f in fields} | {"right": verdicts.get(m.claim)} for m in only]
            result |= {key: scores and scores.figures(), f"only_{key}": rows}
        return result


def compare(first: Iterable[Mapping], second: Iterable[Mapping]) -> Comparison:
    ones, others = ({mapping.claim: mapping for mapping in mappings} for mappings in (first, second))
    return Comparison(
        tuple(ones[claim] for claim in sorted(ones.keys() & others.keys())),
        tuple(ones[claim] for claim in sorted(ones.keys() - others.keys())),
        tuple(others[claim] for claim in sorted(others.keys() - ones.keys())),
    )

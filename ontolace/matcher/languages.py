"""Which labels of two ontologies can be compared, and whether a multilingual model has to read them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ontolace.core.ontology import Entity, Label, LabelKind

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: A side speaks the languages in which this share of its classes has a label.
SPOKEN_SHARE = 0.25
_END_OF_LATIN = "\u0250"


@dataclass(frozen=True)
class Languages:
    """The empty language is that of labels without a tag."""

    source: frozenset[str]
    target: frozenset[str]
    latin: bool

    @classmethod
    def of(cls, source: Sequence[Entity], target: Sequence[Entity]) -> Self:
        scripts = [
            sum(max(e.label) >= _END_OF_LATIN for e in side) * 2 > len(side) for side in (source, target)
        ]
        return cls(_spoken(source), _spoken(target), not any(scripts))

    @property
    def shared(self) -> frozenset[str]:
        """Labels without a tag are taken for English."""
        ones, others = (frozenset(tag or "en" for tag in side) for side in (self.source, self.target))
        return ones & others

    @property
    def is_english(self) -> bool:
        return "en" in self.shared and (self.latin or "en" in self.source & self.target)

    def __str__(self) -> str:
        return " against ".join(
            ", ".join(sorted(t or "untagged" for t in s)) for s in (self.source, self.target)
        )


def language_of(label: Label) -> str:
    tag = label.language.partition("-")[0]
    return "" if tag in ("und", "mul", "zxx") else tag


def _spoken(entities: Sequence[Entity]) -> frozenset[str]:
    counts = Counter(
        tag
        for e in entities
        for tag in {
            language_of(label) for label in e.labels if label.kind is not LabelKind.IRI or len(e.labels) == 1
        }
    )
    common = frozenset(tag for tag, count in counts.items() if count >= SPOKEN_SHARE * len(entities))
    return common or frozenset(counts)

"""What `cluster` and `translate` return."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ontolace.core.mapping import Relation
from ontolace.core.network import Cluster, Finding
from ontolace.core.serialising import ColumnResults, Result, as_frame

#: The most alignments that a route may cross.
MOST_HOPS = 6


@dataclass(frozen=True, slots=True)
class Translation:
    """One id and its class in the other ontology. Without an ``iri``, the ``reason`` says why there is none.

    ``relation`` leads from the input to the class, and ``fit`` says the same in a word. ``path`` has the IRIs
    that were passed, and ``via`` names each step. ``others`` are the IRIs of further classes that fit.
    """

    input: str
    iri: str | None = None
    curie: str | None = None
    label: str | None = None
    relation: Relation | None = None
    fit: str | None = None
    score: float | None = None
    path: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    reason: str = ""

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FIELDS}


_FIELDS = [attribute.name for attribute in fields(Translation)]


class Translations(ColumnResults[Translation]):
    """One ``Translation`` for each id, in their order. Those of a Series keep its index."""

    def to_frame(self) -> Any:
        """Make a pandas DataFrame with a row for each id."""
        frame = as_frame(self.to_json(), _FIELDS)
        if self._labels is not None:
            frame.index = self._labels
        return frame


@dataclass(frozen=True, repr=False)
class ClusterResult(Result):
    """The ``cut`` links and the ``proposed`` pairs are in their alignments' queues."""

    network: str
    alignments: tuple[str, ...]
    ontologies: tuple[str, ...]
    clusters: tuple[Cluster, ...]
    cut: tuple[Finding, ...]
    proposed: tuple[Finding, ...]
    contradictions: tuple[Finding, ...]
    seconds: dict[str, float]
    warnings: tuple[str, ...]
    output: Path | None = None

    def __repr__(self) -> str:
        return f"<ClusterResult {self.network!r}: {len(self.clusters)} clusters, {len(self.cut)} cut>"

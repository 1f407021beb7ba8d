"""The alignments of a workspace with their current versions, and what their reviewers have denied."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ontolace.core.mapping import Claim, Relation
from ontolace.core.ontology import Version
from ontolace.core.review_state import ReviewState
from ontolace.storage.database import Store
from ontolace.storage.names import run_versions

#: An ontology's name, and an IRI in it.
Place = tuple[str, str]


class CurrentRun(NamedTuple):
    """An alignment, with the versions that its current run uses."""

    alignment: str
    source: Version
    target: Version

    @property
    def ontologies(self) -> tuple[str, str]:
        return self.source.ontology, self.target.ontology


def current_runs_in(store: Store) -> list[CurrentRun]:
    runs, versions = store.alignments.runs(), store.ontologies.versions()
    return [CurrentRun(run.alignment, *run_versions(run, versions)) for run in runs if run.current]


def versions_in(current_runs: Iterable[CurrentRun]) -> list[Version]:
    """List the versions that some runs use, each ontology's newest last."""
    return sorted(
        {v.id: v for current_run in current_runs for v in current_run[1:]}.values(),
        key=lambda v: (v.ontology, v.number),
    )


@dataclass
class Denials:
    """What reviewers have said is not the same. Each entry names the alignment in which they did."""

    #: By an IRI: the IRIs that it is not equivalent to.
    apart: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    #: By an IRI: the ontologies in which it has no equivalent. Its own is among them, and means nothing.
    alone: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    #: The claims of other relations than equivalence, both ways round.
    others: set[Claim] = field(default_factory=set)

    @classmethod
    def of(
        cls, current_runs: Iterable[CurrentRun], store: Store, about: Iterable[str] | None = None
    ) -> "Denials":
        found = cls()
        for current_run in current_runs:
            for one, other, relation in ReviewState(
                store.alignments.decisions(current_run.alignment, about=about)
            ).denials():
                if not other:
                    found.alone[one] |= dict.fromkeys(current_run.ontologies, current_run.alignment)
                elif relation is Relation.EQUIVALENT:
                    found.part(one, other, current_run.alignment)
                else:
                    found.others |= {(one, other, relation), (other, one, relation.turned)}
        return found

    def part(self, one: str, other: str, alignment: str) -> None:
        self.apart[one][other] = self.apart[other][one] = alignment

    def denies(self, one: Place, other: Place, relation: Relation) -> bool:
        if relation is not Relation.EQUIVALENT:
            return (one[1], other[1], relation) in self.others
        is_alone = other[0] in self.alone.get(one[1], ()) or one[0] in self.alone.get(other[1], ())
        return other[1] in self.apart.get(one[1], ()) or (is_alone and one[0] != other[0])

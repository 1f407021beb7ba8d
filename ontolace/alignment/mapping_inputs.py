"""Finds the mappings of a file in the two ontologies."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ontolace.core.curated import Intake
from ontolace.core.decision import Verdict
from ontolace.core.errors import InputError
from ontolace.core.files import path_of
from ontolace.core.mapping import Mapping, Origin, Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import Ontology
from ontolace.exchange.formats import read_early, read_mappings
from ontolace.exchange.records import NEGATED, NO_MATCH
from ontolace.storage.ontology_inputs import LoadedPair

_UNKNOWN = "have an IRI that is in neither ontology"


@dataclass(frozen=True)
class ResolvedMappings:
    """``rows`` are all of the file's mappings, with labels. ``between`` lead from the source to the target.

    ``unknown`` counts the rows with an IRI that neither ontology defines, such as the ``stranger``.
    """

    rows: tuple[Mapping, ...]
    between: tuple[Mapping, ...]
    unknown: int
    stranger: str
    warnings: tuple[str, ...]
    #: The pairs that the file only proposes.
    unchecked: frozenset[tuple[str, str]]


@dataclass(frozen=True)
class MappingFile:
    """A mapping file is read before the ontologies are, so that a bad one is refused at once."""

    path: Path
    content: MappingSet
    #: True for a curated set, in which it is no fault if no row is about the two ontologies yet.
    may_be_empty: bool = False

    @classmethod
    def read(cls, file: str | os.PathLike[str]) -> Self:
        path = path_of(file)
        return cls(path, read_early(path))

    def within(self, sides: LoadedPair) -> MappingSet:
        """Give the content, with any undeclared CURIEs expanded as these ontologies mean them."""
        ontologies = [side.ontology for side in sides]
        is_whole = not self.content.needs_ontologies
        return self.content if is_whole else read_mappings(self.path, ontologies=ontologies)

    def placed(self, sides: LoadedPair, keep_unknown: bool = False) -> ResolvedMappings:
        """Look the rows up in the ontologies. Those marked ``?`` count only with ``keep_unknown``."""
        found = self.within(sides)
        placed = _place(found, self.path, sides[0].ontology, sides[1].ontology, keep_unknown)
        if placed.rows and placed.unknown == len(placed.rows) and not self._is_about(found, sides):
            raise InputError(
                f"{self.path}: all {placed.unknown:,} mapping(s) {_UNKNOWN}, such as {placed.stranger}. "
                "Are these the right ontologies?"
            )
        return placed

    def _is_about(self, found: MappingSet, sides: LoadedPair) -> bool:
        iris = {entity.iri for side in sides for entity in side.ontology.entities}
        return any(
            row.ends
            and (
                not iris.isdisjoint(row.ends)
                if self.may_be_empty
                else iris >= row.ends and row.verdict is not Verdict.ACCEPT
            )
            for row in found.statements
        )


def _place(
    found: MappingSet, file: Path, source: Ontology, target: Ontology, keep_unknown: bool
) -> ResolvedMappings:
    ones, others = ({entity.iri: entity for entity in ontology.entities} for ontology in (source, target))
    rows, between, notes = [], [], defaultdict(list)
    for row in found.mappings:
        subject, other = (
            ones.get(row.subject) or others.get(row.subject),
            others.get(row.object) or ones.get(row.object),
        )
        if not (subject and other):
            rows.append(row)
            notes[_UNKNOWN].append(row.object if subject else row.subject)
            continue
        rows.append(replace(row, subject_label=subject.label, object_label=other.label, kind=subject.kind))
        forward = row.subject in ones and row.object in others
        if row.relation is Relation.UNKNOWN and not keep_unknown:
            notes["are marked ?, and so claim nothing"].append(row.subject)
        elif subject.kind is not other.kind:
            notes["join entities of different kinds, such as a class and a property"].append(row.subject)
        elif forward or (row.subject in others and row.object in ones):
            between.append(rows[-1] if forward else rows[-1].reversed())
            if not forward:
                notes["lead from the target to the source, and are read the other way round"].append(
                    row.subject
                )
            if subject.deprecated or other.deprecated:
                notes["have a deprecated entity"].append((subject if subject.deprecated else other).iri)
        else:
            notes["stay within one ontology"].append(row.subject)
    missing = notes.get(_UNKNOWN, [])
    warnings = (
        f"{file}: {len(iris):,} mapping(s) {note} ({iris[0]}{' …' * (len(iris) > 1)})"
        for note, iris in notes.items()
    )
    return ResolvedMappings(
        tuple(rows),
        tuple(between),
        len(missing),
        next(iter(missing), ""),
        (*found.warnings, *warnings),
        found.unchecked,
    )


def as_known(placed: ResolvedMappings) -> list[Mapping]:
    return [
        replace(mapping, origin=Origin.KNOWN, score=1.0)
        for mapping in placed.between
        if mapping.pair not in placed.unchecked
    ]


def as_taken_in(warnings: Sequence[str], taken: Intake) -> list[str]:
    """Drop the reader's warnings of rows that are no mappings, since those have become decisions."""
    used = NEGATED, NO_MATCH
    return [*(text for text in warnings if not any(reason in text for reason in used)), *taken.warnings]

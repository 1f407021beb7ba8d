"""Reads and writes the files of Usagi, OHDSI's mapping tool, and writes OMOP's source_to_concept_map."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO
from urllib.parse import quote

from ontolace.core.crosswalk import Links, Placement, Target, code_in, code_of
from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import ContentError, InputError
from ontolace.core.ids import Ids
from ontolace.core.iri import OMOP, namespace_of, short_name
from ontolace.core.mapping import Relation, Status
from ontolace.core.mapping_set import MappingSet, Refusal
from ontolace.core.ontology import Ontology
from ontolace.core.parsers.tables import Table, heading, is_usagi
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.records import Record, read_records
from ontolace.exchange.relations import NO_TERM

#: As in FHIR R4, each word says what the target is. Of a close link, that is still open.
_EQUIVALENCES = {
    Relation.EQUIVALENT: "EQUAL",
    Relation.NARROWER: "WIDER",
    Relation.BROADER: "NARROWER",
    Relation.RELATED: "INEXACT",
}
_RELATIONS = {word: relation for relation, word in _EQUIVALENCES.items()} | {
    "EQUIVALENT": Relation.EQUIVALENT
}
_STATUSES: dict[str, str] = {
    **dict.fromkeys((Status.ACCEPTED, Status.GIVEN, "no target, confirmed"), "APPROVED"),
    **dict.fromkeys((Status.UNSURE, Status.DISPUTED, Status.REOPENED), "FLAGGED"),
}
_KNOWN_STATUSES = (
    "",
    "APPROVED",
    "UNCHECKED",
    "AUTO_MAPPED",
    "AUTO_MAPPED_TO_1",
    "INVALID_TARGET",
    "FLAGGED",
    "IGNORED",
)
_USAGI = """sourceCode sourceName sourceFrequency sourceAutoAssignedConceptIds matchScore mappingStatus
equivalence statusSetBy statusSetOn conceptId conceptName mappingType comment createdBy createdOn
assignedReviewer"""
_SOURCE_TO_CONCEPT_MAP = """source_code source_concept_id source_vocabulary_id source_code_description
target_concept_id target_vocabulary_id valid_start_date valid_end_date invalid_reason"""
#: Usagi writes this where nobody has given a name.
_NOBODY = "<auto>"


def read_usagi(table: Table, base: str, for_review: bool, ontologies: Sequence[Ontology]) -> MappingSet:
    """An approved row is a decision, and any other a mere proposal. ``base`` begins the codes' own IRIs."""
    start = next(at for at, (_, cells) in enumerate(table.rows) if is_usagi(cells))
    names = list(map(heading, table.rows[start][1]))
    rows = [
        (f"line {n}", dict(zip(names, cells, strict=True)))
        for n, cells in table.rows[start + 1 :]
        if any(cells)
    ]
    sides = [ontology.classes for ontology in ontologies] if len(ontologies) == 2 else [[], []]
    ids = Ids((e.iri, "", code_of(e)) for e in sides[0]), Ids((e.iri, "", code_in(e.iri)) for e in sides[1])
    refused = list[Refusal]()

    def iri(side: int, code: str, otherwise: str) -> str:
        return (
            sides[side][found[0]].iri
            if len(found := ids[side].find_code(code)) == 1
            else otherwise + quote(code)
        )

    def records() -> Iterator[Record]:
        for place, row in rows:
            status, concept = (
                row["mappingstatus"].upper(),
                (row.get("conceptid") or row.get("targetconceptid", "")).removesuffix(".0"),
            )
            if status not in _KNOWN_STATUSES:
                raise ContentError(
                    f"{place} has the status {row['mappingstatus']!r}, which Usagi does not have"
                )
            is_approved, has_target = status == "APPROVED", concept not in ("", "0")
            if status in ("IGNORED", "INVALID_TARGET") or not (has_target or is_approved):
                refused.append(Refusal(place, "they have no valid target yet"))
            elif row.get("mappingtype", "").upper() not in ("", "MAPS_TO", "EVENT"):
                refused.append(Refusal(place, "they give a value, a unit or the like, and not the concept"))
            else:
                cells = {
                    "subject": iri(0, row["sourcecode"], base),
                    "object": iri(1, concept, OMOP) if has_target else NO_TERM,
                    "subject_label": row["sourcename"],
                    "object_label": row.get("conceptname", ""),
                    "score": "" if is_approved else row.get("matchscore", ""),
                    "comment": row.get("comment", ""),
                }
                if relation := _RELATIONS.get(row.get("equivalence", "").upper()):
                    cells["relation"] = relation
                if is_approved:
                    signer = row.get("statussetby", "").removeprefix(_NOBODY) or "Usagi"
                    cells |= {"reviewer": signer, "date": _date(row.get("statusseton", ""))}
                yield place, cells

    listed = list(records())
    links = {(cells["subject"], cells["object"]): cells for _, cells in listed if cells["object"] != NO_TERM}
    shapes, unstated = Links(links), frozenset(pair for pair in links if "relation" not in links[pair])
    for pair in unstated:
        links[pair]["relation"] = shapes.shape(pair).relation or Relation.CLOSE
    found = read_records(listed, Curies({}, (), ()), for_review, refused=refused)
    approved = {row.said[:2] for row in found.statements if row.fields["reviewer"]}
    if for_review and not approved:
        raise ContentError("none of its rows is APPROVED")
    unchecked = frozenset(mapping.pair for mapping in found.mappings) - approved
    return replace(
        found, needs_ontologies=True, unchecked=unchecked, unstated=unstated, decides_whole_codes=True
    )


def write_usagi(mappings: MappingSet, out: IO[str]) -> None:
    """Usagi takes a code's status and equivalence from its first row, so they must hold for all its rows."""
    decided = {d.subject: d for d in mappings.decisions if d.verdict in (Verdict.ACCEPT, Verdict.NO_MATCH)}
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_USAGI.split())
    for row, links in _coded(mappings):
        statuses = {
            _STATUSES.get(status, "UNCHECKED") for status in [t.status for t in links] or [row.status]
        }
        status = statuses.pop() if len(statuses) == 1 else "UNCHECKED"
        decision = decided.get(row.subject) if status == "APPROVED" else None
        signed = (decision.reviewer, _milliseconds(decision)) if decision else ("", 0)
        words = {_EQUIVALENCES.get(link.relation, "UNREVIEWED") for link in links}
        word = "INEXACT" if len(words) > 1 else next(iter(words), "UNMATCHED" if decision else "UNREVIEWED")
        start = (
            row.code,
            row.label,
            -1,
            "",
            f"{(links[0].score or 0) if links else 0:.2f}",
            status,
            word,
            *signed,
        )
        end = "MAPS_TO", decision.comment if decision else "", "Ontolace", 0, ""
        targets = [(_concept_id(link), link.label) for link in links] or [("0", "Unmapped")]
        writer.writerows((*start, *target, *end) for target in targets)


def write_source_to_concept_map(mappings: MappingSet, out: IO[str]) -> None:
    """A code without a target gets the concept 0, as OMOP's conventions ask."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(_SOURCE_TO_CONCEPT_MAP.split())
    for row, links in _coded(mappings):
        if unknown := next((link for link in links if not link.vocabulary), None):
            raise InputError(
                f"The vocabulary of {unknown.label!r} is unknown: the target has to come from Athena"
            )
        vocabulary = short_name(mappings.source_iri or namespace_of(row.subject))[:20]
        targets = [(_concept_id(link), link.vocabulary) for link in links] or [("0", "None")]
        writer.writerows(
            (row.code, 0, vocabulary, row.label[:255], *target, "1970-01-01", "2099-12-31", "")
            for target in targets
        )


def _coded(mappings: MappingSet) -> list[tuple[Placement, list[Target]]]:
    rows = (row for row in mappings.by_code if row.status != "group")
    return [(row, [target for target in row.targets if target.proposed]) for row in rows]


def _concept_id(target: Target) -> str:
    if not (number := code_in(target.object)).isdecimal():
        raise InputError(f"This format needs OMOP's concept ids, but {target.label!r} has the id {number}")
    return number


def _date(milliseconds: str) -> str:
    with suppress(ValueError, OverflowError, OSError):
        if int(milliseconds):
            return datetime.fromtimestamp(int(milliseconds) // 1000, UTC).isoformat()
    return ""


def _milliseconds(decision: Decision) -> int:
    if not decision.at:
        return 0
    at = datetime.fromisoformat(decision.at)
    return int(at.replace(tzinfo=at.tzinfo or UTC).timestamp() * 1000)

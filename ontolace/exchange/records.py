"""Turns a mapping file's records into mappings and decisions, whether they were rows, JSON or RDF."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import ContentError
from ontolace.core.mapping import Claim
from ontolace.core.mapping_set import MappingSet, Refusal, Statement
from ontolace.core.parsers.tables import heading
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.relations import NO_TERM, relation_named
from ontolace.exchange.rows import MappingCollector
from ontolace.exchange.slots import PROPAGATED, split_values
from ontolace.exchange.verdicts import decision_in

#: The names that each field of a record goes by.
HEADINGS = {
    "subject": (
        "subjectid",
        "srcentity",
        "subject",
        "source",
        "sourceid",
        "sourceiri",
        "subjectiri",
        "entity1",
    ),
    "object": ("objectid", "tgtentity", "object", "target", "targetid", "targetiri", "objectiri", "entity2"),
    "relation": ("predicateid", "relation", "predicate", "relationship", "mappingrelation", "relationtype"),
    "score": ("confidence", "score", "measure"),
    "modifier": ("predicatemodifier",),
    "subject_label": ("subjectlabel", "sourcelabel"),
    "object_label": ("objectlabel", "targetlabel"),
    "verdict": ("verdict", "decision"),
    "reviewer": ("reviewerlabel", "reviewer"),
    "reviewer_id": ("reviewerid",),
    "author": ("authorlabel",),
    "author_id": ("authorid",),
    "justification": ("mappingjustification",),
    "subject_source": ("subjectsource",),
    "object_source": ("objectsource",),
    "agreement": ("revieweragreement",),
    "subject_type": ("subjecttype",),
    "object_type": ("objecttype",),
    "comment": ("comment", "comments"),
    "date": ("reviewdate", "mappingdate"),
}
#: Why a row that rejects is no mapping.
NEGATED, NO_MATCH = "they are negated", "they say that a term has no match"
_AGAINST = (Verdict.REJECT, Verdict.NO_MATCH)

#: Where a record stands, as in ``line 7``, and its fields.
Record = tuple[str, dict[str, str]]


def fields_in(slots: dict[str, str]) -> dict[str, str]:
    """Pick a record's fields from values that are named as SSSOM's slots are."""
    named = {heading(slot): value for slot, value in slots.items()}
    return {field: next(filter(None, map(named.get, names)), "") for field, names in HEADINGS.items()}


def with_head(records: Iterable[Record], head: dict[str, Any]) -> Iterator[Record]:
    """Fill in what a set's head says for all of its rows."""
    said = fields_in({slot: value for slot in PROPAGATED if isinstance(value := head.get(slot), str)})
    for place, cells in records:
        yield place, cells | {field: value for field, value in said.items() if value and not cells.get(field)}


class _Row(NamedTuple):
    place: str
    cells: dict[str, str]
    ends: tuple[str, str]
    decision: Decision | None
    #: Why the row neither maps nor decides anything, if that is plain from the start.
    void: str = ""

    @classmethod
    def of(cls, place: str, given: dict[str, str], curies: Curies, is_sheet: bool) -> "_Row":
        cells = dict.fromkeys(HEADINGS, "") | given
        if "rdfsliteral" in map(heading, (cells["subject_type"], cells["object_type"])):
            return cls(place, cells, ("", ""), None, "they map a literal, not an entity")
        subject, other = (curies.expand(cells[end], place) for end in ("subject", "object"))
        other = other or NO_TERM * (heading(cells["verdict"]) == "nomatch")
        terms = ("" if subject == NO_TERM else subject, "" if other == NO_TERM else other)
        if all(terms) and given.get("relation") == "" and not (is_sheet and cells["verdict"]):
            return cls(place, cells, terms, None, "their predicate is empty")
        if cells["modifier"].lower() not in ("", "not"):
            return cls(place, cells, terms, None, "their predicate_modifier is neither Not nor empty")
        decision = decision_in(cells, terms, is_sheet, place) if subject and other and any(terms) else None
        return cls(place, cells, (subject, other), decision)

    @property
    def statement(self) -> Statement:
        subject, other = ("" if end == NO_TERM else end for end in self.ends)
        negated = self.cells["modifier"].lower() == "not"
        verdict = self.decision.verdict if self.decision else Verdict.REJECT if negated else Verdict.ACCEPT
        relation = self.decision.predicate if self.decision else relation_named(self.cells["relation"])
        return Statement(
            self.place, subject, other, None if self.void else relation, verdict, self.cells, self.decision
        )

    def refusal(self, denied: set[Claim]) -> str:
        """Say why a well-formed row is no mapping."""
        if self.void or not all(self.ends):
            return self.void
        if NO_TERM in self.ends:
            return NO_MATCH
        if self.cells["modifier"].lower() == "not":
            return NEGATED
        if self.decision and self.decision.verdict is not Verdict.ACCEPT and self.cells["agreement"]:
            return "their reviewer does not agree"
        if self.decision and self.decision.verdict in _AGAINST:
            return NEGATED
        is_disputed = self.decision and self.decision.reviewer and self.decision.claim in denied
        return "another reviewer rejects them" if is_disputed else ""


def read_records(
    records: Iterable[Record],
    curies: Curies,
    for_review: bool,
    is_sheet: bool = False,
    refused: Iterable[Refusal] = (),
) -> MappingSet:
    """Make a set of a file's records.

    ``for_review``, a file without reviewers decides with every record. Else only with the negative ones.
    """
    read = [_Row.of(place, cells, curies, is_sheet) for place, cells in records]
    decisions = [one for row in read if row.decision for one in signed(row.decision, row.cells, curies)]
    denied = {decision.claim for decision in decisions if decision.verdict is Verdict.REJECT}
    rows, notes = MappingCollector(), list[str]()
    for left_out in refused:
        rows.skip(left_out.place, left_out.reason)
    for row in read:
        if refusal := row.refusal(denied):
            if row.void or not for_review:
                rows.skip(row.place, refusal)
            continue
        cells, labels = row.cells, (row.cells["subject_label"], row.cells["object_label"])
        relation = row.decision.predicate if row.decision else cells["relation"]
        score = "" if for_review and is_sheet else cells["score"]
        rows.add(row.place, *row.ends, relation, score, labels)
    if not is_sheet and (not for_review or any(decision.reviewer for decision in decisions)):
        meant = [d for d in decisions if d.reviewer or d.verdict in _AGAINST]
        if for_review and len(meant) < len(decisions):
            notes.append(f"{len(decisions) - len(meant):,} row(s) name no reviewer, and stay undecided")
        decisions = meant
    if for_review and is_sheet and not decisions:
        raise ContentError("the verdict column is empty")
    if curies.of_obo:
        prefixes = ", ".join(sorted(curies.of_obo)[:5])
        notes.append(f"No curie_map defines {prefixes}, so the OBO Foundry's namespace for that was used")
    found = rows.collected()
    return replace(
        found,
        prefixes=tuple(curies.declared.items()),
        warnings=(*found.warnings, *notes),
        needs_ontologies=bool(curies.of_obo or curies.undefined),
        undefined=tuple(curies.undefined.items()),
        decisions=tuple(decisions),
        statements=tuple(row.statement for row in read),
    )


def signed(
    decision: Decision, fields: dict[str, str], curies: Curies, role: str = "reviewer"
) -> list[Decision]:
    """Copy a row's decision for each of its reviewers, or of its authors. Without any it stays as it is.

    In SSSOM a label stands for someone who has no id, so no label is ever taken for the name of an id.
    """
    names, ids = (split_values(fields[key]) for key in (role, f"{role}_id"))
    people = [
        *((identifier, curies.reference(identifier)) for identifier in ids),
        *((name, "") for name in names if name not in ids),
    ]
    return [replace(decision, reviewer=name, reviewer_id=iri) for name, iri in people] or [decision]

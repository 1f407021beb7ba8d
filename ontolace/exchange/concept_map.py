"""Reads and writes a FHIR ConceptMap. R4 says what the target is to the source, and R5 the reverse."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO

from ontolace.core.crosswalk import code_of
from ontolace.core.decision import Verdict
from ontolace.core.errors import ContentError
from ontolace.core.ids import Ids
from ontolace.core.mapping import UNVOUCHED, Mapping, Relation
from ontolace.core.mapping_set import MappingSet, Refusal
from ontolace.core.ontology import Ontology
from ontolace.core.parsers.fhir import Node, as_xml, coding_of, iri_of, nodes, resources_in, text
from ontolace.exchange.identifiers import Curies
from ontolace.exchange.records import Record, read_records
from ontolace.exchange.relations import NO_TERM

#: By relation: its code in R4 and in R5.
_CODES = {
    Relation.EQUIVALENT: ("equivalent", "equivalent"),
    Relation.NARROWER: ("wider", "source-is-narrower-than-target"),
    Relation.BROADER: ("narrower", "source-is-broader-than-target"),
    Relation.CLOSE: ("inexact", "related-to"),
    Relation.RELATED: ("relatedto", "related-to"),
}
_RELATIONS = {code: relation for relation, codes in _CODES.items() for code in codes}
_RELATIONS |= {"equal": Relation.EQUIVALENT, "subsumes": Relation.NARROWER, "specializes": Relation.BROADER}
_DENIALS = ("disjoint", "not-related-to")
#: FHIR requires a comment where a mapping may lose something, or is denied.
_COMMENTS = {
    Relation.BROADER: "The target covers only a part of the source",
    Relation.CLOSE: "The two are close, but not the same",
}


def read_concept_map(file: IO[bytes], for_review: bool, ontologies: Sequence[Ontology]) -> MappingSet:
    """A table's codes have IRIs that no ConceptMap knows, so they are found in the ``ontologies``."""
    groups = [group for resource in resources_in(file, "ConceptMap") for group in nodes(resource, "group")]
    refused = list[Refusal]()
    records = list(_records(groups, refused))
    for end, ontology in zip(("subject", "object"), ontologies if len(ontologies) == 2 else (), strict=False):
        _find_codes(records, end, ontology)
    return replace(
        read_records(records, Curies({}, (), ()), for_review, refused=refused), needs_ontologies=True
    )


def _records(groups: Sequence[Node], refused: list[Refusal]) -> Iterator[Record]:
    number = 0
    for group in groups:
        source, target = text(group, "source"), text(group, "target")
        for element in nodes(group, "element"):
            is_unmatched = text(element, "noMap") == "true"
            for stated in nodes(element, "target") or [{"equivalence": "unmatched"}] * is_unmatched:
                place, said = f"mapping {(number := number + 1)}", text(stated, "relationship", "equivalence")
                is_unmatched = said == "unmatched" or (said in _DENIALS and not text(stated, "code"))
                if not (source and (target or is_unmatched)):
                    raise ContentError(f"the group of {place} does not name the systems of its codes")
                if (
                    nodes(stated, "dependsOn")
                    or not text(element, "code")
                    or not (text(stated, "code") or is_unmatched)
                ):
                    refused.append(Refusal(place, "they hold only under a condition, or for a value set"))
                    continue
                yield place, {
                    "subject": iri_of(source, text(element, "code")),
                    "object": NO_TERM if is_unmatched else iri_of(target, text(stated, "code")),
                    "relation": "=" if said in _DENIALS or is_unmatched else _RELATIONS.get(said, said),
                    "modifier": "Not" if said in _DENIALS and not is_unmatched else "",
                    "subject_label": text(element, "display"),
                    "object_label": text(stated, "display"),
                    "comment": text(stated, "comment"),
                }  # fmt: skip


def _find_codes(records: Sequence[Record], end: str, ontology: Ontology) -> None:
    """Take an ontology for the map's main system, if it has most of that one's codes and none of its IRIs."""
    codings = {cells[end]: coding_of(cells[end]) for _, cells in records if cells[end] != NO_TERM}
    classes = ontology.classes
    if not codings or not {entity.iri for entity in classes}.isdisjoint(codings):
        return
    ids = Ids((entity.iri, "", code_of(entity)) for entity in classes)
    main, count = Counter(system for system, _ in codings.values()).most_common(1)[0]
    found = {
        iri: classes[places[0]].iri
        for iri, (system, code) in codings.items()
        if system == main and len(places := ids.find_code(code)) == 1
    }
    for _, cells in records if 2 * len(found) > count else ():
        cells[end] = found.get(cells[end], cells[end])


def write_concept_map(mappings: MappingSet, out: IO[str], release: int, is_xml: bool) -> None:
    """Write a ConceptMap of R4 or R5, which is a draft for as long as nobody has vouched for some mapping."""
    elements = defaultdict[tuple[str, str], dict[str, Node]](dict)
    usual = Counter(coding_of(m.object)[0] for m in mappings.mappings).most_common(1)

    def add(mapping: Mapping, said: str, comment: str) -> None:
        (source, code), (system, other) = coding_of(mapping.subject), coding_of(mapping.object)
        system = system if mapping.object else usual[0][0] if usual else ""
        element = elements[source, system].setdefault(code, _filled(code=code, display=mapping.subject_label))
        if release == 5 and not mapping.object:
            element["noMap"] = True
        else:
            relation = {"equivalence" if release == 4 else "relationship": said}
            target = _filled(code=other, display=mapping.object_label, **relation, comment=comment)
            element.setdefault("target", []).append(target)

    said = {d.claim: d.comment for d in mappings.decisions if d.comment}
    for m in mappings.mappings:
        add(
            m,
            _CODES.get(m.relation, _CODES[Relation.RELATED])[release - 4],
            said.get(m.claim) or _COMMENTS.get(m.relation, ""),
        )
    linked, placed = {m.pair for m in mappings.mappings}, {m.subject for m in mappings.mappings}
    for d in {d.claim[:2]: d for d in mappings.decisions}.values():
        if d.verdict is Verdict.NO_MATCH and d.subject not in placed:
            add(d.mapping, "unmatched", d.comment)
        # That two classes are not the same does not make them unrelated.
        elif d.verdict is Verdict.REJECT and d.any_relation and d.claim[:2] not in linked:
            add(d.mapping, _DENIALS[release - 4], d.comment or "A reviewer rejected this")
    name = "".join(word[:1].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", mappings.name))[:250]
    resource = _filled(
        resourceType="ConceptMap",
        url=mappings.about.get("mapping_set_id") or mappings.iri,
        version=mappings.about.get("mapping_set_version"),
        name=name if re.match("[A-Z].", name) else f"Map{name}",
        title=mappings.about.get("mapping_set_title") or mappings.name,
        status="draft" if any(m.status in UNVOUCHED for m in mappings.mappings) else "active",
        date=mappings.date,
        copyright=mappings.about.get("license"),
        group=[_filled(source=s, target=t, element=list(own.values())) for (s, t), own in elements.items()],
    )
    out.write(as_xml(resource) if is_xml else json.dumps(resource, indent=2, ensure_ascii=False) + "\n")


def _filled(**values: object) -> Node:
    """FHIR allows no empty value."""
    return {name: value for name, value in values.items() if value}

"""Writes a set of mappings as SSSOM, with the provenance of each row."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import IO, Any, NamedTuple

import yaml

from ontolace.core.decision import Decision, Verdict
from ontolace.core.mapping import Claim, Mapping, Origin
from ontolace.core.mapping_set import MappingSet, Slots
from ontolace.core.people import ORCID, Person
from ontolace.core.prefixes import STANDARD_PREFIXES, Prefixes
from ontolace.exchange.relations import NO_TERM, SKOS_PREDICATES
from ontolace.exchange.slots import LISTS, OF_A_TOOL, SIGNERS, join_values, split_values

_SEMAPV = STANDARD_PREFIXES["semapv"]
MANUAL = _SEMAPV + "ManualMappingCuration"
CHAINING, COMPOSITE = _SEMAPV + "MappingChaining", _SEMAPV + "CompositeMatching"
_JUSTIFICATIONS = {
    Origin.REVIEW: MANUAL,
    Origin.EXACT: _SEMAPV + "LexicalMatching",
    **dict.fromkeys((Origin.IMPORTED, Origin.KNOWN), _SEMAPV + "UnspecifiedMatching"),
}
TOOL = "Ontolace"
COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence"),
)
_REVIEW_COLUMNS = ("predicate_modifier", "reviewer_label", "mapping_date", "comment")


class Document(NamedTuple):
    """A set as SSSOM spells it, ready to become a table or JSON."""

    prefixes: dict[str, str]
    metadata: dict[str, Any]
    rows: list[dict[str, str]]


def write_sssom(mappings: MappingSet, out: IO[str]) -> None:
    dump_table(document_of(mappings), [*COLUMNS, *_REVIEW_COLUMNS * bool(mappings.decisions)], out)


def dump_table(document: Document, first: Sequence[str], out: IO[str]) -> None:
    """Write a set as a table with the ``first`` columns, and then with every other one that it uses."""
    prefixes, metadata, rows = document
    block = yaml.safe_dump(
        {"curie_map": prefixes, **metadata}, sort_keys=False, allow_unicode=True, width=1 << 20
    )
    out.writelines(f"# {line}\n" for line in block.splitlines())
    further = sorted({slot for row in rows for slot, value in row.items() if value})
    columns = list(dict.fromkeys([*first, *further]))
    writer = csv.DictWriter(out, columns, extrasaction="ignore", delimiter="\t", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)


def document_of(mappings: MappingSet, given: Iterable[Slots] | None = None) -> Document:
    """Spell a set's rows, or the ``given`` ones, with prefixes that its head then declares."""
    prefixes = Prefixes([("orcid", ORCID), *mappings.prefixes])

    def spelt(slots: Slots) -> dict[str, str]:
        return {
            s: v if isinstance(v, str) else "|".join(map(prefixes.strict_curie, v)) for s, v in slots.items()
        }

    rows = list(map(spelt, rows_of(mappings) if given is None else given))
    usual: Slots = {
        "sssom_version": "1.1",
        "mapping_set_id": mappings.iri,
        "mapping_set_title": mappings.name,
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_date": mappings.date,
    }
    metadata = {
        s: split_values(v) if s in LISTS else v for s, v in spelt(usual | mappings.about).items() if v
    }
    used = {**prefixes.used, **{prefix: STANDARD_PREFIXES[prefix] for prefix in ("semapv", "skos")}}
    return Document(dict(sorted(used.items())), metadata, rows)


def tool_slots() -> Slots:
    """Name Ontolace in a row that it found. In a set's head, that would hold for people's rows too."""
    return {"mapping_tool": TOOL, "mapping_tool_version": version("ontolace")}


def found_slots(mapping: Mapping, mappings: MappingSet) -> Slots:
    """Say how a mapping that no reviewer has signed was found."""
    # A given mapping has the score 1 only so that repair spares it.
    score = "" if mapping.score is None or mapping.origin == Origin.KNOWN else str(mapping.score)
    justification = _JUSTIFICATIONS.get(mapping.origin, COMPOSITE)
    row_slots: Slots = {
        "mapping_justification": (justification,),
        "confidence": score,
        "mapping_date": mappings.date,
    }
    tool = {} if mapping.origin in (Origin.IMPORTED, Origin.KNOWN, Origin.REVIEW) else tool_slots()
    return row_slots | tool | mappings.slots.get((mapping.claim, True), {})


def decided_slots(decisions: Sequence[Decision], has_ids: bool = True) -> Slots:
    """Say who made some like decisions, when and why. No model's confidence belongs in such a row.

    SSSOM gives a label only to someone without an id. Unless a table ``has_ids``, that is everyone.
    """
    people: dict[str, Person] = {}
    for decision in decisions:
        # Beside several ids, a bar parts their names. Anywhere else it is a part of one name.
        signatures = decision.reviewer.split("|") if "|" in decision.reviewer_id else [decision.reviewer]
        for iri in decision.reviewer_id.split("|"):
            for signature in signatures if decision.reviewer != decision.file else ():
                person = Person.of(signature.strip(), iri)
                people[person.iri or person.name] = max(person, people.get(person.iri or person.name, person))
    ids = tuple(person.iri for person in people.values() if person.iri)
    names = join_values(p.name or p.iri for p in people.values() if not (p.iri and has_ids))
    date = max(decision.at[:10] for decision in decisions)
    cleared: Slots = dict.fromkeys(OF_A_TOOL, "")
    return cleared | {
        "mapping_justification": (MANUAL,),
        "author_id": ids,
        "reviewer_id": ids,
        "reviewer_label": names,
        "mapping_date": date,
        "comment": "; ".join(dict.fromkeys(decision.comment for decision in decisions if decision.comment)),
    }


def rows_of(mappings: MappingSet) -> Iterator[Slots]:
    """Give a set's rows.

    Reviewers who agree share a row. A dispute, if one was asked for, shows as a row and its negation.
    """
    groups: dict[tuple[Claim, bool], list[Decision]] = defaultdict(list)
    for decision in mappings.decisions:
        # Nobody vouches for a mapping whose class has changed since.
        if decision.verdict is not Verdict.UNSURE and not (
            decision.reopened and decision.verdict is Verdict.ACCEPT
        ):
            groups[decision.claim, decision.verdict is not Verdict.REJECT].append(decision)
    for mapping in mappings.mappings:
        # A disputed pair is a mapping only if it has a row of its own beside the reviewers'.
        if (mapping.claim, True) not in groups or (mapping.claim, False) in groups:
            yield claim_slots(mapping) | found_slots(mapping, mappings)
    for (claim, holds), decisions in groups.items():
        given = mappings.slots.get((claim, holds), {})
        row_slots = decided_slots([d for d in decisions if not (given and d.file)] or decisions)
        if given and all(decision.file for decision in decisions):
            row_slots = {
                "mapping_justification": (MANUAL,),
                "mapping_date": row_slots["mapping_date"],
            } | given
        elif given.get("mapping_justification") == (MANUAL,) or any(map(given.get, SIGNERS)):
            # A curator's row keeps its author and date when someone reviews it.
            marks = {"reviewer_label": "|", "comment": "; "}
            texts = {
                s: mark.join(map(str, filter(None, dict.fromkeys((given.get(s), row_slots[s])))))
                for s, mark in marks.items()
            }
            ids = tuple(dict.fromkeys((*given.get("reviewer_id", ()), *row_slots["reviewer_id"])))
            row_slots = (
                {"mapping_date": row_slots["mapping_date"], "mapping_justification": (MANUAL,)}
                | given
                | texts
                | {"reviewer_id": ids}
            )
        mapping = replace(decisions[-1].mapping, object=claim[1] or NO_TERM)
        yield claim_slots(mapping) | row_slots | {"predicate_modifier": "" if holds else "Not"}


def claim_slots(mapping: Mapping) -> Slots:
    return {
        "subject_id": (mapping.subject,),
        "subject_label": mapping.subject_label,
        "predicate_id": SKOS_PREDICATES[mapping.relation],
        "object_id": (mapping.object,),
        "object_label": mapping.object_label,
    }

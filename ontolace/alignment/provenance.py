"""Gathers what SSSOM says about an alignment: who publishes it, its sources, and how each row came about."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from ontolace.core.crosswalk import with_relations_of
from ontolace.core.decision import Decision, Verdict
from ontolace.core.mapping import Claim, Mapping, Origin, Status
from ontolace.core.mapping_set import MappingSet, Slots
from ontolace.core.ontology import Version
from ontolace.core.publication import as_slots
from ontolace.core.run import Run
from ontolace.exchange.formats import read_kept
from ontolace.exchange.slots import PROVENANCE, REFERENCES, join_values
from ontolace.exchange.sssom import COMPOSITE
from ontolace.exchange.sssom_table import SssomTable
from ontolace.ingest.annotations import label_properties
from ontolace.matcher.words import words
from ontolace.review.feedback.verdicts import told
from ontolace.review.scope import is_curated
from ontolace.storage.context import Context
from ontolace.storage.preferences import Preferences

_ENDS = ("subject", "object")
#: A set that holds a curated file's rows is under its licence, and credits its makers.
_INHERITED = ("license", "creator_id", "creator_label")
#: A class is compared by so many of its labels.
_LABELS = 24
_CARRIED = "Not yet reviewed. It is carried over, with its confidence, from a mapping to a replaced class"
_REOPENED = "A reviewer accepted it, but a class has changed since. It waits for a new review"

RowSlots = dict[tuple[Claim, bool], Slots]


def published(context: Context, run: Run, is_record: bool = False) -> MappingSet:
    """Read an alignment with all its provenance: as it is now, or as the run's own record."""
    found = context.mapping_set(run.alignment, run.number if is_record else None)
    versions, preferences = context.versions(run), Preferences(context.home)
    about, slots, prefixes = (
        _sources(versions, context),
        _matched(found.mappings, versions, context),
        found.prefixes,
    )
    if (kept := context.store().alignments.curated(run.alignment)) and kept.content:
        if (file := read_kept(kept.content, kept.beside)).needs_ontologies:
            file = read_kept(kept.content, kept.beside, [side.ontology for side in context.sides(versions)])
        table, prefixes = SssomTable(file), (*prefixes, *file.prefixes)
        about |= _as_slots(table, {slot: table.metadata.get(slot, "") for slot in _INHERITED})
        from_file = {(m.claim, True) for m in found.mappings if is_curated(m)}
        from_file |= {(d.claim, d.verdict is not Verdict.REJECT) for d in found.decisions if d.file}
        slots |= {key: value for key, value in _curated(table).items() if key in from_file}
    about |= as_slots(preferences.of(run.alignment))
    carried = (m for m in found.mappings if m.origin == Origin.REPLACEMENT and not m.review)
    slots |= {(m.claim, True): {"comment": _CARRIED} for m in carried}
    for key in ((m.claim, True) for m in found.mappings if m.review == Status.REOPENED):
        slots[key] = {"comment": _REOPENED, **slots.get(key, {})}
    slots |= _judged(found.mappings, run, is_record, context)
    return replace(
        found, decisions=with_orcid(found.decisions, context), about=about, slots=slots, prefixes=prefixes
    )


def with_orcid(decisions: Iterable[Decision], context: Context) -> tuple[Decision, ...]:
    """Give the workspace's reviewer their ORCID also in what they decided before it was in the settings."""
    me = Preferences(context.home).reviewer()
    return tuple(
        replace(d, reviewer_id=d.reviewer_id or me.iri) if d.reviewer == me.name else d for d in decisions
    )


def _sources(versions: tuple[Version, Version], context: Context) -> Slots:
    """An ontology with no IRI is named by its namespace, and one with no version by its file's hash."""
    identities, slots = context.store().ontologies.identities(), Slots()
    for end, version in zip(_ENDS, versions, strict=True):
        slots[f"{end}_source"] = ((version.iri or identities[version.ontology]).rstrip("#/_"),)
        slots[f"{end}_source_version"] = version.release or f"sha256:{version.sha256}"
    return slots


def _matched(mappings: Iterable[Mapping], versions: tuple[Version, Version], context: Context) -> RowSlots:
    """Say which two labels agree in each lexical match, and from which properties they are."""
    exact, store = (
        [mapping for mapping in mappings if mapping.origin == Origin.EXACT],
        context.store().ontologies,
    )
    ones, others = (
        store.labels(version, {m.pair[side] for m in exact}) for side, version in enumerate(versions)
    )
    found: RowSlots = {}
    for mapping in exact:
        pairs = product(ones[mapping.subject][:_LABELS], others[mapping.object][:_LABELS])
        best = max(pairs, key=lambda pair: _agreement(pair[0][0], pair[1][0]))
        slots = found[mapping.claim, True] = Slots(
            match_string=join_values(dict.fromkeys(text for text, _ in best))
        )
        for end, version, (_, kind) in zip(_ENDS, versions, best, strict=True):
            slots[f"{end}_match_field"] = label_properties(version, kind)
    return found


def _judged(mappings: Sequence[Mapping], run: Run, is_record: bool, context: Context) -> RowSlots:
    """Name the machine that accepted a mapping as its tool.

    As a reviewer, it would be read back as a person.
    """
    if not (judged := {m.claim for m in mappings if replace(m, review="").status == Status.JUDGED}):
        return {}
    history = context.store().judgements.history(run.alignment)
    undone = {verdict.supersedes for verdict in history if not is_record}
    history = with_relations_of(mappings, history)
    accepted = (
        verdict for verdict in history if verdict.verdict is Verdict.ACCEPT and verdict.claim in judged
    )
    accepted = (verdict for verdict in accepted if verdict.run < run.number or not is_record)
    # After a restore, a mapping may rest on a verdict that has since been taken back.
    return {
        (verdict.claim, True): {
            "mapping_justification": (COMPOSITE,),
            "mapping_tool": f"Ontolace with {verdict.reviewer}",
            "comment": told(verdict),
        }
        for verdict in sorted(accepted, key=lambda answer: answer.id not in undone)
    }


def _agreement(one: str, other: str) -> tuple[bool, float]:
    """Labels also count as equal if they differ in a plural, in their words' order or in a stop word."""
    ones, others = _bag(one), _bag(other)
    return one == other, len(ones & others) / len(ones | others)


@lru_cache(maxsize=256)
def _bag(text: str) -> frozenset[str]:
    return frozenset(words(text))


def _curated(table: SssomTable) -> RowSlots:
    """Read each row's provenance, under its claim in both directions."""
    found: RowSlots = {}
    for row in reversed(table.rows):
        if (said := row.statement) and said.relation:
            cells = {"mapping_date": table.metadata.get("mapping_date", ""), **table.tool_of(row)}
            cells |= {slot: value for slot, value in table.cells(row).items() if value and slot in PROVENANCE}
            slots = _as_slots(table, cells)
            if not re.fullmatch(r"0?\.\d+|[01](\.0*)?", str(slots.get("confidence"))):
                slots.pop("confidence", None)
            mapping = Mapping(said.subject, said.object, said.relation)
            for claim in mapping.both_ways:
                found[claim, said.verdict is not Verdict.REJECT] = slots
    return found


def _as_slots(table: SssomTable, cells: dict[str, object]) -> Slots:
    slots: Slots = {}
    for slot, value in cells.items():
        text = join_values(map(str, value)) if isinstance(value, list) else str(value)
        iris = (
            tuple(filter(None, map(table.curies.reference, text.split("|")))) if slot in REFERENCES else text
        )
        if iris:
            slots[slot] = iris
    return slots

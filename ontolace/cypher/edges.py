"""Mappings and candidates as the properties of edges, and as a run's record."""

import hashlib
import json
import zlib
from collections.abc import Iterable
from dataclasses import asdict, replace

from ontolace.core import migrations
from ontolace.core.conflict import Conflict
from ontolace.core.mapping import REVIEWS, Candidate, Flag, Mapping, Origin, Outcome, Relation, Status
from ontolace.core.ontology import EntityKind
from ontolace.cypher.connection import Row

Edge = tuple[str, str, Row]

_RECORDED = [name for name in Mapping.__slots__ if name not in ("first_score", "unjudged")]


def edge_of(candidate: Candidate) -> Edge:
    """Make a pair's edge. Its ``proposed`` is the outcome before review, to which undo returns.

    By its ``digest``, the next run knows an edge that can stay.
    """
    mapping, mapped = candidate.mapping, candidate.is_mapped
    warning, warning_reason = mapping.warning or (None, None)
    properties: Row = {
        **mapping.numbers,
        "relation": mapping.relation.value,
        "score": mapping.score,
        "origin": mapping.origin,
        "status": mapping.status if mapped else mapping.review or None,
        "outcome": None if mapped else candidate.outcome,
        "proposed": candidate.proposed or None,
        "warning": warning,
        "warning_reason": warning_reason,
    }
    if mapping.premise:
        properties["premise"] = list(mapping.premise)
    if conflict := candidate.conflict:
        properties |= {
            "reason": conflict.reason,
            "unsatisfiable": conflict.unsatisfiable,
            "steps": [step.text for step in conflict.steps],
            "conflict": json.dumps(asdict(conflict)),
        }
    digest = hashlib.blake2b(
        json.dumps([mapping.pair, properties], sort_keys=True).encode(), digest_size=9
    ).hexdigest()
    return mapping.subject, mapping.object, properties | {"digest": digest}


def as_proposed(pairs: Iterable[Candidate]) -> list[Candidate]:
    """Take the reviewers' word out of stored pairs, which leaves what the run proposed."""
    return [
        Candidate(replace(c.mapping, review=""), c.proposed, c.conflict) if c.proposed else c
        for c in pairs
        if c.mapping.origin != Origin.REVIEW
    ]


def candidate_from(row: Row) -> Candidate:
    """Read a MAPS_TO or a CANDIDATE edge."""
    edge = row["edge"]
    mapping = Mapping(
        **{key: row[key] for key in ("subject", "object", "subject_label", "object_label")},
        relation=Relation(edge["relation"]),
        score=edge.get("score"),
        origin=Origin(edge["origin"]),
        kind=EntityKind(row["kind"]),
        warning=Flag(edge["warning"], edge["warning_reason"]) if "warning" in edge else None,
        review=Status(edge["status"]) if edge.get("status") in REVIEWS else "",
        premise=tuple(edge.get("premise", ())),
    ).with_numbers({key: value for key, value in edge.items() if isinstance(value, float) and key != "score"})
    conflict = Conflict.from_dict(json.loads(edge["conflict"])) if "conflict" in edge else None
    outcome = Outcome(edge.get("outcome", Outcome.MAPPED))
    return Candidate(
        mapping, outcome, conflict, proposed=edge.get("proposed", "") and Outcome(edge["proposed"])
    )


def record_of(mappings: Iterable[Mapping]) -> bytes:
    rows = [{name: getattr(m, name) for name in _RECORDED} | {"evidence": m.numbers} for m in mappings]
    return zlib.compress(json.dumps(rows).encode())


def mappings_in(record: bytes) -> list[Mapping]:
    def mapping(row: Row) -> Mapping:
        kinds = {"relation": Relation, "kind": EntityKind, "origin": Origin, "review": Status}
        typed: Row = {name: row[name] and kind(row[name]) for name, kind in kinds.items()}
        typed["warning"] = row["warning"] and Flag(*row["warning"])
        typed["premise"] = tuple(row["premise"])
        return Mapping(**row | typed).with_numbers(row["evidence"])

    return [mapping(migrations.recorded_mapping(row)) for row in json.loads(zlib.decompress(record))]


def removals_of(pairs: Iterable[Candidate]) -> bytes:
    """Record the pairs that repair or a machine's verdict removed, each as its edge is."""
    rows = [
        {
            key: getattr(c.mapping, key)
            for key in ("subject", "object", "subject_label", "object_label", "kind")
        }
        | {"edge": {key: value for key, value in edge_of(c)[2].items() if value is not None}}
        for c in pairs
        if c.outcome == Outcome.REMOVED or (c.mapping.was_mapped_unjudged and not c.is_mapped)
    ]
    return zlib.compress(json.dumps(rows).encode())


def removals_in(record: bytes) -> list[Candidate]:
    return list(map(candidate_from, json.loads(zlib.decompress(record))))

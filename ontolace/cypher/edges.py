"""Mappings and near misses as the properties of edges, and as a run's record."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import asdict

from ontolace.cypher.connection import Row
from ontolace.model.conflict import Conflict
from ontolace.model.mapping import Candidate, Flag, Mapping, Relation
from ontolace.model.ontology import EntityKind

Edge = tuple[str, str, Row]

_STATUSES = {"known": "given", "imported": "imported"}


def mapping_edge(mapping: Mapping) -> Edge:
    warning, reason = mapping.warning or (None, None)
    return _edge(
        mapping, status=_STATUSES.get(mapping.origin, "predicted"), warning=warning, warning_reason=reason
    )


def candidate_edge(candidate: Candidate) -> Edge:
    if not (conflict := candidate.conflict):
        return _edge(candidate.mapping, outcome=candidate.outcome)
    return _edge(
        candidate.mapping,
        outcome=candidate.outcome,
        reason=conflict.reason,
        unsatisfiable=conflict.unsatisfiable,
        steps=[step.text for step in conflict.steps],
        conflict=json.dumps(asdict(conflict)),
    )


def candidate_from(row: Row) -> Candidate:
    """Any edge. That of a mapping gets the outcome ``mapped``."""
    edge = row["edge"]
    mapping = Mapping(
        **{key: row[key] for key in ("subject", "object", "subject_label", "object_label")},
        relation=Relation(edge["relation"]),
        score=edge.get("score"),
        origin=edge["origin"],
        evidence={key: value for key, value in edge.items() if isinstance(value, float) and key != "score"},
        kind=EntityKind(row["kind"]),
        warning=Flag(edge["warning"], edge["warning_reason"]) if "warning" in edge else None,
    )
    conflict = Conflict.from_dict(json.loads(edge["conflict"])) if "conflict" in edge else None
    return Candidate(mapping, edge.get("outcome", "mapped"), conflict)


def record_of(mappings: Iterable[Mapping]) -> bytes:
    rows = [{name: getattr(mapping, name) for name in Mapping.__slots__} for mapping in mappings]
    return zlib.compress(json.dumps(rows).encode())


def mappings_in(record: bytes) -> list[Mapping]:
    def mapping(relation: str, kind: str, warning: list[str] | None, **plain: Row) -> Mapping:
        flag = Flag(*warning) if warning else None
        return Mapping(relation=Relation(relation), kind=EntityKind(kind), warning=flag, **plain)  # type: ignore[arg-type]

    return [mapping(**row) for row in json.loads(zlib.decompress(record))]


def _edge(mapping: Mapping, **state: object) -> Edge:
    core = {"relation": mapping.relation.value, "score": mapping.score, "origin": mapping.origin}
    return mapping.subject, mapping.object, {**mapping.evidence, **core, **state}

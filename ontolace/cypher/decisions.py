"""Decisions as the properties of nodes."""

from dataclasses import asdict
from typing import Any

from ontolace.core.decision import Decision, Verdict
from ontolace.core.mapping import Relation
from ontolace.cypher.connection import Row


def node_of(decision: Decision) -> Row:
    said = asdict(decision).items()
    return {
        key: value if isinstance(value, int) else str(value)
        for key, value in said
        if value and key != "held_back"
    }


def decisions_in(rows: list[Row]) -> list[Decision]:
    def decision(number: int, verdict: str, predicate: str, object: str = "", **plain: Any) -> Decision:
        return Decision(object=object, verdict=Verdict(verdict), predicate=Relation(predicate), **plain)

    return [decision(**row["decision"]) for row in rows]

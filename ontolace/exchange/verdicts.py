"""The decisions in a table's rows, and the sheet that goes out for review."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from typing import IO

from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import ContentError
from ontolace.core.mapping import Claim, Mapping, Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.exchange.relations import SKOS_PREDICATES, relation_named
from ontolace.exchange.spreadsheet import write_rows

VERDICT_WORDS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1", "ok", "correct"), Verdict.ACCEPT),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "0", "not", "wrong"), Verdict.REJECT),
    **dict.fromkeys(("unsure", "maybe", "?"), Verdict.UNSURE),
    "nomatch": Verdict.NO_MATCH,
}
#: As in SKOS, the word says what the object is.
_RELATIONS = {"broader": Relation.NARROWER, "narrower": Relation.BROADER, "close": Relation.CLOSE}
_RELATIONS |= dict.fromkeys(("equivalent", "exact", "same"), Relation.EQUIVALENT)
_SURROUNDINGS = ("subject_definition", "object_definition", "subject_parents", "object_parents", "runners_up")


def decision_in(row: dict[str, str], ends: tuple[str, str], is_sheet: bool, place: str) -> Decision | None:
    """A sheet's row says it in its verdict column. Any other row accepts, unless it is negated."""
    relation, word = relation_named(row["relation"]), re.sub(r"[\s_\-]", "", row["verdict"].lower())
    verdict = Verdict.REJECT if row["modifier"].lower() == "not" else Verdict.ACCEPT
    if row["agreement"] and (agreement := _agreement(row["agreement"], place)) <= 0:
        # To disagree with a negation is not yet to accept.
        verdict = Verdict.REJECT if agreement < 0 and verdict is Verdict.ACCEPT else Verdict.UNSURE
    if is_sheet:
        if not word:
            return None
        if word not in VERDICT_WORDS | _RELATIONS:
            raise ContentError(
                f"{place} has the verdict {row['verdict']!r}; "
                "write accept, reject, unsure, equivalent, broader, narrower, close or no match"
            )
        verdict, relation = VERDICT_WORDS.get(word, Verdict.ACCEPT), _RELATIONS.get(word, relation)
    if verdict is Verdict.NO_MATCH or not all(ends):
        verdict, relation, ends = Verdict.NO_MATCH, Relation.EQUIVALENT, (ends[0] or ends[1], "")
    if relation in (None, Relation.UNKNOWN):
        return None
    assert relation
    return Decision(
        *ends, verdict, relation, row["reviewer"] or row["reviewer_id"], row["comment"], _time(row)
    )


def _agreement(written: str, place: str) -> float:
    with suppress(ValueError):
        if -1 <= (value := float(written.lstrip("'").replace(",", ".").replace("\u2212", "-"))) <= 1:
            return value
    raise ContentError(f"{place} has the reviewer_agreement {written!r}; write a number from -1 to 1")


def _time(row: dict[str, str]) -> str:
    """A spreadsheet may have made the date ambiguous. The time of storing then stands."""
    try:
        return datetime.fromisoformat(row["date"]).isoformat()
    except ValueError:
        return ""


def sheet_rows(
    pairs: Iterable[tuple[Mapping, str, str]], surroundings: dict[Claim, tuple[str, ...]]
) -> Iterator[Sequence[object]]:
    """Make a sheet of mappings with a status and a reason. The reviewer fills in the last three columns."""
    yield (
        *("subject_label", "predicate", "object_label", "confidence", "status", "reason"),
        *(*_SURROUNDINGS, "subject", "object", "verdict", "reviewer", "comment"),
    )
    for m, status, reason in pairs:
        statement = m.subject_label, SKOS_PREDICATES[m.relation], m.object_label
        around = surroundings.get(m.claim, ("",) * len(_SURROUNDINGS))
        yield *statement, m.score, status, reason, *around, *m.pair, "", "", ""


def write_sheet(mappings: MappingSet, out: IO[str]) -> None:
    pairs = ((m, m.status, m.warning.text if m.warning else "") for m in mappings.mappings)
    write_rows(sheet_rows(pairs, mappings.surroundings), out)

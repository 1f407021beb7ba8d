"""Reads a user's rules for labels from a table."""

from collections import defaultdict
from pathlib import Path

from ontolace.core.errors import ContentError
from ontolace.core.files import reading
from ontolace.core.parsers.tables import find_layout, heading, read_lines, rows_in
from ontolace.core.rules import Rule, RuleKind
from ontolace.core.text import collapse

MAX_RULES = 10_000
_HEADINGS = {
    "rule": ("rule", "kind", "type"),
    "text": ("text", "word", "words", "term"),
    "same_as": ("sameas", "means", "meaning"),
}


def read_rules(path: Path) -> tuple[tuple[Rule, ...], list[str]]:
    """Return the rules, and warnings."""
    warnings: list[str] = []
    with reading(path):
        lines = read_lines(path, warnings)
        if not (layout := find_layout(lines, _HEADINGS, {"rule", "text"})):
            raise ContentError("a table of rules needs the columns rule, text and same_as")
        found: dict[Rule, int] = {}
        beyond = {"beyond": max(len(layout.columns) + len(layout.unread), max(layout.columns.values()) + 1)}
        for number, _, row in rows_in(lines, layout._replace(columns=layout.columns | beyond)):
            found.setdefault(_rule(defaultdict(str, row), number), number)
            if len(found) > MAX_RULES:
                raise ContentError(f"it has more than {MAX_RULES:,} rules, which is the limit")
        for rule, number in found.items():
            if rule.kind == RuleKind.FORBID and (
                other := found.get(rule._replace(kind=RuleKind.FILLER.value))
            ):
                raise ContentError(f"line {number} forbids the filler that line {other} gives")
        meanings: dict[str, Rule] = {}
        for rule in (rule for rule in found if rule.kind == RuleKind.ABBREVIATION):
            if (first := meanings.setdefault(rule.text, rule)) != rule:
                raise ContentError(
                    f"lines {found[first]} and {found[rule]} spell {rule.text} out in two ways"
                )
    return tuple(found), [f"{path}: {warning}" for warning in warnings]


def _rule(row: dict[str, str], number: int) -> Rule:
    kind, text, same_as = (
        heading(row["rule"]).removesuffix("s"),
        collapse(row["text"]),
        collapse(row["same_as"]),
    )
    if row["beyond"]:
        raise ContentError(
            f"line {number} has more cells than the header; put quotation marks round a phrase with a comma"
        )
    if kind not in list(RuleKind):
        raise ContentError(f"line {number} has the rule {row['rule']!r}; write one of {', '.join(RuleKind)}")
    if not any(map(str.isalnum, text)):
        raise ContentError(f"line {number} has no word in the column text")
    if kind in (RuleKind.SYNONYM, RuleKind.ABBREVIATION) and not any(map(str.isalnum, same_as)):
        raise ContentError(f"line {number} does not say in the column same_as what {text!r} stands for")
    if kind == RuleKind.FILLER and same_as:
        raise ContentError(
            f"line {number} is a filler, and so has nothing in same_as; give each filler a line"
        )
    if kind == RuleKind.FORBID and " " in text + same_as:
        raise ContentError(f"line {number} forbids a phrase, but only single words are learnt")
    return Rule(kind, text, same_as)

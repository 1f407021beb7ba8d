"""SSSOM/TSV: its metadata block, and writing it."""

import csv
import re
import textwrap
from dataclasses import replace
from importlib.metadata import version
from typing import IO

import yaml

from ontolace.exchange.relations import SKOS_PREDICATES
from ontolace.model.decision import Decision, Verdict
from ontolace.model.errors import ContentError
from ontolace.model.mapping import Mapping, Origin
from ontolace.model.mapping_set import MappingSet
from ontolace.model.prefixes import STANDARD_PREFIXES, Prefixes

_COLUMNS = (
    *("subject_id", "subject_label", "predicate_id", "object_id", "object_label"),
    *("mapping_justification", "confidence"),
)
_REVIEW_COLUMNS = ("predicate_modifier", "reviewer_label", "mapping_date", "comment")
NO_TERM = STANDARD_PREFIXES["sssom"] + "NoTermFound"
_JUSTIFICATIONS = {
    Origin.REVIEW: "semapv:ManualMappingCuration",
    Origin.EXACT: "semapv:LexicalMatching",
    **dict.fromkeys((Origin.IMPORTED, Origin.KNOWN), "semapv:UnspecifiedMatching"),
}


def read_prefixes(lines: list[str], delimiter: str) -> dict[str, str]:
    """The ``curie_map`` of the comment lines above a table."""
    # A spreadsheet pads these lines with delimiters, and may quote them.
    plain = [line.rstrip(f"\n {delimiter}") for line in lines]
    plain = [line[1:-1].replace('""', '"') if line.startswith('"#') else line for line in plain]
    comments = "".join(f"{line[1:]}\n" for line in plain if line.startswith("#"))
    block = re.search(r"(?m)^( *)curie_map:.*\n(?:\1 +.*\n|\n)*", comments)
    if not block:
        return {}
    try:
        # The base loader reads every scalar as text, so that a prefix such as NO or ON stays one.
        prefixes = yaml.load(textwrap.dedent(block.group()), yaml.BaseLoader)["curie_map"] or {}
    except yaml.YAMLError as error:
        raise ContentError(f"the curie_map is not valid YAML: {getattr(error, 'problem', error)}") from error
    if not isinstance(prefixes, dict) or not all(isinstance(space, str) for space in prefixes.values()):
        raise ContentError("the curie_map must have one `prefix: namespace` on each line")
    return prefixes


def write_sssom(mappings: MappingSet, out: IO[str]) -> None:
    prefixes = Prefixes(mappings.prefixes)
    # Nobody vouches for a mapping whose class has changed since.
    unsaid = {(Verdict.UNSURE, False), (Verdict.UNSURE, True), (Verdict.ACCEPT, True)}
    decisions = [d for d in mappings.decisions if (d.verdict, bool(d.reopened)) not in unsaid]
    signed = {decision.claim for decision in decisions if decision.verdict is Verdict.ACCEPT}
    # A disputed pair is a mapping only if it has a row of its own beside the reviewers'.
    signed -= {decision.claim for decision in decisions if decision.verdict is Verdict.REJECT}
    scores = {mapping.claim: mapping.score for mapping in mappings.mappings}
    blank = ("",) * len(_REVIEW_COLUMNS) * bool(decisions)
    rows = [_row(mapping, prefixes) + blank for mapping in mappings.mappings if mapping.claim not in signed]
    rows += [_decided_row(decision, scores.get(decision.claim), prefixes) for decision in decisions]
    used = {**prefixes.used, **{prefix: STANDARD_PREFIXES[prefix] for prefix in ("semapv", "skos")}}
    metadata = {
        "curie_map": dict(sorted(used.items())),
        "mapping_set_id": mappings.iri,
        "mapping_set_title": mappings.name,
        "license": "https://w3id.org/sssom/license/unspecified",
        "mapping_tool": "Ontolace",
        "mapping_tool_version": version("ontolace"),
        "mapping_date": mappings.date,
    }
    given = {key: value for key, value in metadata.items() if value}
    block = yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=1 << 20)
    out.writelines(f"# {line}\n" for line in block.splitlines())
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(
        [_COLUMNS + _REVIEW_COLUMNS * bool(decisions), *rows]
    )


def _decided_row(decision: Decision, score: float | None, prefixes: Prefixes) -> tuple[object, ...]:
    """Make one reviewer's row, so that a dispute shows as a row and its negation."""
    accepted = decision.verdict is Verdict.ACCEPT
    mapping = replace(decision.mapping, object=decision.object or NO_TERM, score=score if accepted else None)
    modifier = "Not" * (decision.verdict is Verdict.REJECT)
    return *_row(mapping, prefixes), modifier, decision.reviewer, decision.at[:10], decision.comment


def _row(mapping: Mapping, prefixes: Prefixes) -> tuple[object, ...]:
    return (
        prefixes.strict_curie(mapping.subject),
        mapping.subject_label,
        SKOS_PREDICATES[mapping.relation],
        prefixes.strict_curie(mapping.object),
        mapping.object_label,
        _JUSTIFICATIONS.get(mapping.origin, "semapv:CompositeMatching"),
        mapping.score,
    )

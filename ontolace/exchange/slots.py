"""The slots of SSSOM 1.1, as far as it matters what kind of value each holds."""

import re
from collections.abc import Iterable


def _both(*endings: str) -> set[str]:
    return {f"{end}_{ending}" for end in ("subject", "object") for ending in endings}


_PEOPLE = {f"{role}_{part}" for role in ("author", "reviewer", "creator") for part in ("id", "label")}
SIGNERS = ("author_id", "author_label", "reviewer_id", "reviewer_label")
#: A cell of these holds CURIEs.
REFERENCES = {
    *("mapping_justification", "author_id", "reviewer_id", "creator_id", "curation_rule"),
    *("issue_tracker_item", "mapping_source", "mapping_tool_id"),
    *_both("source", "match_field", "preprocessing"),
}
#: A cell of these may hold several values, with a bar between them.
LISTS = {
    *(
        "curation_rule",
        "curation_rule_text",
        "match_string",
        "see_also",
        "cardinality_scope",
        "mapping_set_source",
    ),
    *_PEOPLE,
    *_both("match_field", "preprocessing"),
}
#: The values that mapping_justification may have, in the namespace semapv.
JUSTIFICATIONS = {
    *("LexicalMatching", "LogicalReasoning", "CompositeMatching", "UnspecifiedMatching", "MappingChaining"),
    *("SemanticSimilarityThresholdMatching", "LexicalSimilarityThresholdMatching", "MappingReview"),
    *("ManualMappingCuration", "MappingInversion", "StructuralMatching", "InstanceBasedMatching"),
    "BackgroundKnowledgeBasedMatching",
}
#: What a set's head says of these holds for each row that does not say otherwise.
PROPAGATED = ("mapping_date", *sorted(_both("type", "source")))
NUMBERS = {"confidence", "reviewer_agreement", "similarity_score", "mapping_set_confidence"}
#: These say how a tool found a mapping, and are untrue of a person's decision.
OF_A_TOOL = {
    *("confidence", "similarity_score", "similarity_measure", "match_string"),
    *("mapping_tool", "mapping_tool_id", "mapping_tool_version"),
    *_both("match_field", "preprocessing"),
}
#: These say who made a row, when and why. They go with it into another file.
PROVENANCE = {
    *("mapping_justification", "mapping_date", "review_date", "comment", "other", "see_also"),
    *("curation_rule", "curation_rule_text", "issue_tracker_item", "mapping_source"),
    *_PEOPLE,
    *OF_A_TOOL,
}
_SHARED = {
    *("license", "mapping_provider", "publication_date", "predicate_type", "cardinality_scope"),
    *_both("type", "source", "source_version"),
}
ROW_SLOTS = {
    *("record_id", "predicate_id", "predicate_label", "predicate_modifier"),
    *("mapping_cardinality", "reviewer_agreement"),
    *_both("id", "label", "category"),
    *PROVENANCE,
    *_SHARED,
}
SET_SLOTS = {
    *(f"mapping_set_{part}" for part in ("id", "version", "source", "title", "description", "confidence")),
    *("sssom_version", "creator_id", "creator_label", "mapping_date", "see_also", "issue_tracker", "other"),
    *("comment", "curation_rule", "curation_rule_text", "extension_definitions"),
    *(OF_A_TOOL - {"confidence", "similarity_score", "match_string"}),
    *_SHARED,
}


def split_values(cell: str) -> list[str]:
    """Split a cell with several values. A bar or a backslash that follows a backslash is part of a value."""
    values = re.findall(r"(?:\\[\\|]|[^|])+", cell)
    return [plain for value in values if (plain := re.sub(r"\\([\\|])", r"\1", value).strip())]


def join_values(values: Iterable[str]) -> str:
    return "|".join(re.sub(r"\||\\(?=[\\|]|$)", r"\\\g<0>", value) for value in values)

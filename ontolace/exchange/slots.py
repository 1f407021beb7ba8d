"""The slots of SSSOM 1.1, as far as it matters what kind of value each holds."""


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

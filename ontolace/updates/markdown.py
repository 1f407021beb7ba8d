"""An update's report, for a pull request."""

from collections import Counter

from ontolace.core.text import markdown_text
from ontolace.updates.results import UpdateResult

#: Each list is cut to so many rows, since a pull request's text is limited in size.
MAX_ROWS = 50


def as_markdown(result: UpdateResult) -> str:
    lines = [f"## Update of {markdown_text(result.alignment)}", "", result.summary, ""]
    for title, changes in result.lists.items():
        if changes:
            lines += [f"### {title} ({len(changes):,})", "", "| Subject | Object | Why |", "|---|---|---|"]
            for change in changes[:MAX_ROWS]:
                cells = change.subject_label, change.object_label, change.reason
                lines.append(f"| {' | '.join(map(markdown_text, cells))} |")
            lines += ["", *[f"And {len(changes) - MAX_ROWS:,} more.", ""] * (len(changes) > MAX_ROWS)]
    source, target = (
        Counter(c.kind for c in of_side) for of_side in (result.source_changes, result.target_changes)
    )
    if source or target:
        lines += ["### Changes to the ontologies", "", "| Kind | Source | Target |", "|---|--:|--:|"]
        lines += [
            f"| {kind} | {source[kind]:,} | {target[kind]:,} |" for kind, _ in (source + target).most_common()
        ]
    return (
        "\n".join([*lines, "", *(f"- {markdown_text(warning)}" for warning in result.warnings)]).rstrip()
        + "\n"
    )

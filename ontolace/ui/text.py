"""Users' text stays text in Markdown, HTML and drawings."""

import re
import textwrap
from collections.abc import Collection, Iterable
from html import escape

import streamlit as st

from ontolace.core.conflict import Conflict
from ontolace.core.mapping import REVIEWS, Candidate, Mapping, Outcome, Relation
from ontolace.core.text import markdown_text

RELATIONS = {
    Relation.EQUIVALENT: "=",
    Relation.NARROWER: "is narrower than",
    Relation.BROADER: "is broader than",
    Relation.CLOSE: "is close to",
    Relation.RELATED: "is related to",
    Relation.UNKNOWN: "may match",
}
_OUTCOMES, _UNMAPPED = {Outcome.MAPPED: "mapped", Outcome.REMOVED: "removed by repair"}, "not mapped"
STATES = (*_OUTCOMES.values(), _UNMAPPED, *map(str, REVIEWS))
_OPTIONS = {
    "give another --name": "give this one another name",
    "Check --source and --target": "Check which side it was uploaded for",
    "name the column with --column": "name its column",
    "name one with --sheet": "name its sheet",
    "If it is right, give --yes": "If it is right, confirm the release on the Start or Versions page",
    "or raise --timeout": "or run it on the command line",
    "give `ingest --name": "store it on the command line with `ingest --name",
}


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[^\W_]+", text.lower())}


def marked(text: str, shared: Collection[str]) -> str:
    """Make HTML in which the words that are not ``shared`` stand out."""
    parts = re.split(r"([^\W_]+)", text)
    return "".join(
        f"<mark>{escape(part)}</mark>" if number % 2 and part.lower() not in shared else escape(part)
        for number, part in enumerate(parts)
    )


def dot(text: str) -> str:
    """Quote a text as a Graphviz label, wrapped onto at most three lines."""
    lines = textwrap.wrap(
        "".join(c if c.isprintable() and c != "_" else " " for c in text), 22, max_lines=3, placeholder="…"
    )
    return (
        '"'
        + "\\n".join(line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines)
        + '"'
    )


def show_conflict(conflict: Conflict) -> None:
    steps = "".join(f"<li>{escape(step.text)}</li>" for step in conflict.steps)
    body = f"<b>{escape(conflict.reason)}</b><ol>{steps}</ol>"
    st.html(f'<div class="card" style="border-color: #e03131">{body}</div>')


def told(message: object) -> str:
    """Make Markdown of a message, with the dashboard's names in place of the command line's options."""
    text = str(message)
    for option, name in _OPTIONS.items():
        text = text.replace(option, name)
    return markdown_text(text)


def state_of(candidate: Candidate) -> str:
    """Say what has become of a pair, as one of ``STATES``."""
    return candidate.mapping.review or _OUTCOMES.get(candidate.outcome, _UNMAPPED)


def described(candidate: Candidate) -> str:
    """Say what a pair's score is, if it has one, and what has become of it."""
    score, state = candidate.mapping.score, state_of(candidate)
    return state if score is None else f"{score:.2f}, {state}"


def worded(mapping: Mapping) -> str:
    """Put a pair into words, with its relation."""
    return f"{mapping.subject_label} {RELATIONS[mapping.relation]} {mapping.object_label}"

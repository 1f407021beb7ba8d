"""Users' text stays text in Markdown, HTML and drawings."""

import re
import textwrap
from collections.abc import Collection, Iterable
from html import escape

import streamlit as st

from ontolace.core.conflict import Conflict
from ontolace.core.decision import Verdict
from ontolace.core.mapping import RELATION_WORDS, REVIEWS, Candidate, Mapping, Origin, Outcome

#: How a pair was found.
ORIGINS = {
    Origin.EXACT: "equal labels",
    Origin.MODEL: "similar meaning",
    Origin.EXTENSION: "a neighbouring mapping",
    Origin.SUBSUMPTION: "one seems broader",
    Origin.KNOWN: "given as known",
    Origin.IMPORTED: "imported",
    Origin.REVIEW: "a reviewer",
    Origin.REPLACEMENT: "replaces an obsolete class",
    Origin.JUDGE: "a language model",
    Origin.CHAIN: "other alignments",
}
VERDICTS = {Verdict.ACCEPT: "accepts", Verdict.REJECT: "rejects", Verdict.UNSURE: "is unsure"}
_OUTCOMES, _UNMAPPED = {Outcome.MAPPED: "mapped", Outcome.REMOVED: "left out as incoherent"}, "not mapped"
STATES = (*_OUTCOMES.values(), _UNMAPPED, *map(str, REVIEWS))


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


def state_of(candidate: Candidate) -> str:
    """Say what has become of a pair, as one of ``STATES``."""
    return candidate.mapping.review or _OUTCOMES.get(candidate.outcome, _UNMAPPED)


def described(candidate: Candidate) -> str:
    """Say what a pair's score is, if it has one, and what has become of it."""
    score, state = candidate.mapping.score, state_of(candidate)
    return state if score is None else f"{score:.2f}, {state}"


def worded(mapping: Mapping) -> str:
    """Put a pair into words, with its relation."""
    return f"{mapping.subject_label} {RELATION_WORDS[mapping.relation]} {mapping.object_label}"

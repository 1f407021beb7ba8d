"""Users' text stays text in Markdown, HTML and drawings."""

import re
import textwrap
from collections.abc import Collection, Iterable
from html import escape

import streamlit as st

from ontolace.model.conflict import Conflict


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

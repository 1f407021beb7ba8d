"""The page that writes an alignment out."""

import re
from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from ontolace.api.front_end import scratch_folder
from ontolace.api.review_session import ReviewSession
from ontolace.model.errors import InputError
from ontolace.model.mapping import Status
from ontolace.model.results import IntoResult
from ontolace.model.text import markdown_text
from ontolace.ui import context

_FORMATS = {
    ".sssom.tsv": ("SSSOM", "With reviewers, comments and rejections"),
    ".sssom.json": ("SSSOM JSON", "The same, for programs"),
    ".csv": ("Spreadsheet", "To fill in, and to record on the Table page"),
    ".rdf": ("OAEI Alignment", "For other matchers and their evaluation. Leaves out merely related pairs"),
    ".tsv": ("Bio-ML", "Subject, object and score"),
    ".owl": ("Bridge axioms", "To merge the ontologies"),
    ".ttl": ("SKOS", "Mapping triples in Turtle"),
    ".robot.tsv": ("ROBOT template", "To put the mappings into the source ontology"),
    ".obo": ("OBO xrefs", "Stanzas to merge into the source ontology"),
}


def show(session: ReviewSession) -> None:
    st.header("Export", anchor=False)
    if session.curated:
        _hand_back(session)
        st.subheader("Or as a new file", anchor=False)
    left, right = st.columns(2, gap="large")
    titles, captions = zip(*_FORMATS.values(), strict=True)
    ending = list(_FORMATS)[titles.index(left.radio("Format", titles, captions=captions))]
    statuses = right.multiselect("Status", [status.value for status in Status], placeholder="Any")
    least = right.slider("Least score", 0.0, 1.0, 0.0, help="Accepted mappings are kept whatever their score")
    name = re.sub(r"[^\w.\-]+", "-", session.run.alignment) + ending
    filters = {"statuses": statuses, "min_score": least, **context.scope()}
    right.download_button(
        f"Download {len(session.mappings(**filters)):,} mappings",
        partial(_content, session.run.alignment, ending, filters),
        name,
        type="primary",
        on_click="ignore",
    )


def _hand_back(session: ReviewSession) -> None:
    with st.container(border=True):
        st.subheader("Your curated set", anchor=False)
        newer = st.file_uploader(
            markdown_text(f"If {session.curated} has been edited meanwhile, upload it as it is now"),
            help="Your decisions are then merged with those edits",
        )
        scope = context.scope()

        def updated(preview: bool) -> tuple[bytes, IntoResult]:
            with context.uploaded(newer) if newer else nullcontext() as path:
                return session.updated(path, preview=preview, **scope)

        try:
            result = updated(preview=True)[1]
        except InputError as error:
            st.error(markdown_text(error))
            return
        st.write(markdown_text(result.summary))
        for warning in result.warnings:
            st.warning(markdown_text(warning.replace(str(result.output), result.output.name)))
        name = result.output.name
        st.download_button(
            markdown_text(f"Download {name} with the decisions"),
            lambda: updated(preview=False)[0],
            name,
            type="primary",
            on_click="ignore",
        )


def _content(alignment: str, ending: str, filters: dict[str, Any]) -> bytes:
    with scratch_folder() as folder:
        context.workspace().export(alignment, folder / f"out{ending}", **filters)
        return (folder / f"out{ending}").read_bytes()

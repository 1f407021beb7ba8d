"""The page that writes an alignment out."""

import re
from functools import partial

import streamlit as st

from ontolace.api.front_end import scratch_folder
from ontolace.api.review_session import ReviewSession
from ontolace.model.mapping import Status
from ontolace.ui import context

_FORMATS = {
    ".sssom.tsv": ("SSSOM", "With reviewers, comments and rejections"),
    ".csv": ("Spreadsheet", "To fill in, and to record on the Table page"),
    ".rdf": ("OAEI Alignment", "For other matchers and their evaluation. Leaves out merely related pairs"),
    ".tsv": ("Bio-ML", "Subject, object and score"),
    ".owl": ("Bridge axioms", "To merge the ontologies"),
    ".ttl": ("SKOS", "Mapping triples in Turtle"),
}


def show(session: ReviewSession) -> None:
    st.header("Export", anchor=False)
    left, right = st.columns(2, gap="large")
    titles, captions = zip(*_FORMATS.values(), strict=True)
    ending = list(_FORMATS)[titles.index(left.radio("Format", titles, captions=captions))]
    statuses = right.multiselect("Status", [status.value for status in Status], placeholder="Any")
    least = right.slider("Least score", 0.0, 1.0, 0.0, help="Accepted mappings are kept whatever their score")
    name = re.sub(r"[^\w.\-]+", "-", session.run.alignment) + ending
    right.download_button(
        f"Download {len(session.mappings(statuses=statuses, min_score=least)):,} mappings",
        partial(_content, session.run.alignment, ending, statuses, least),
        name,
        type="primary",
        on_click="ignore",
    )


def _content(alignment: str, ending: str, statuses: list[str], least: float) -> bytes:
    with scratch_folder() as folder:
        context.workspace().export(alignment, folder / f"out{ending}", statuses=statuses, min_score=least)
        return (folder / f"out{ending}").read_bytes()

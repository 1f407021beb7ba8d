"""The page that writes an alignment out."""

import re
from functools import partial

import streamlit as st

from ontolace.model.mapping import MappingSet
from ontolace.system.files import scratch_folder
from ontolace.ui import context
from ontolace.workflow.desk import Desk
from ontolace.workflow.filtering import STATUSES, filtered

_FORMATS = {
    ".sssom.tsv": ("SSSOM", "With reviewers, comments and rejections"),
    ".csv": ("Spreadsheet", "To fill in, and to record on the Table page"),
    ".rdf": ("OAEI Alignment", "For other matchers and their evaluation"),
    ".tsv": ("Bio-ML", "Subject, object and score"),
    ".owl": ("Bridge axioms", "To merge the ontologies"),
    ".ttl": ("SKOS", "Mapping triples in Turtle"),
}


def show(desk: Desk) -> None:
    st.header("Export", anchor=False)
    left, right = st.columns(2, gap="large")
    titles, captions = zip(*_FORMATS.values(), strict=True)
    ending = list(_FORMATS)[titles.index(left.radio("Format", titles, captions=captions))]
    statuses = right.multiselect("Status", STATUSES, placeholder="Any")
    least = right.slider("Least score", 0.0, 1.0, 0.0, help="Accepted mappings are kept whatever their score")
    mappings = MappingSet(tuple(c.mapping for c in desk.state()[1] if c.outcome == "mapped"))
    name = re.sub(r"[^\w.\-]+", "-", desk.run.alignment) + ending
    right.download_button(
        f"Download {len(filtered(mappings, statuses, least).mappings):,} mappings",
        partial(_content, desk.run.alignment, ending, statuses, least),
        name,
        type="primary",
        on_click="ignore",
    )


def _content(alignment: str, ending: str, statuses: list[str], least: float) -> bytes:
    with scratch_folder() as folder:
        context.workspace().export(alignment, folder / f"out{ending}", statuses=statuses, min_score=least)
        return (folder / f"out{ending}").read_bytes()

"""The page that runs a match."""

from pathlib import Path
from typing import Any

import streamlit as st

from ontolace.model.errors import InputError
from ontolace.model.text import markdown_text
from ontolace.ui import context
from ontolace.ui.jobs import Job

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the examples inside the package, and a checkout beside it.
_EXAMPLES = next((f for f in (_PACKAGE / "examples", _PACKAGE.parent / "examples") if f.is_dir()), _PACKAGE)
_EFFORTS = ("fast", "balanced", "thorough")


def show() -> None:
    st.header("Align two ontologies")
    job = context.job()
    if show_job(job, "match"):
        return
    stored = [str(version) for version in context.workspace().list().versions]
    if not stored:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.write("The workspace is empty. The example aligns a kitchen's ontology with a shop's.")
            if st.button("Try the example", type="primary"):
                job.clear()
                job.start("match", source=_EXAMPLES / "kitchen.ttl", target=_EXAMPLES / "shop.obo")
                st.rerun()
    with st.form("match"):
        inputs = {}
        for side, column in zip(("source", "target"), st.columns(2, gap="large"), strict=True):
            upload = column.file_uploader(
                f"{side.title()} ontology", help="Any OWL, RDF, SKOS or OBO syntax, or a table of terms"
            )
            picked = column.selectbox(f"Or a stored {side}", stored, None) if stored else None
            inputs[side] = upload or picked
        left, right = st.columns(2, gap="large")
        name = left.text_input("Name of the alignment", placeholder="From the two ontologies")
        effort = right.segmented_control("Effort", _EFFORTS, default="balanced")
        if st.form_submit_button("Match", type="primary"):
            _start(job, inputs, name.strip() or None, effort)


def _start(job: Job, inputs: dict[str, Any], name: str | None, effort: str | None) -> None:
    if not all(inputs.values()):
        raise InputError("Upload or pick both a source and a target")
    job.clear()
    sides = {
        side: given if isinstance(given, str) else context.save_upload(given, job.folder / side)
        for side, given in inputs.items()
    }
    job.start("match", **sides, name=name, effort=effort)
    st.rerun()


def show_job(job: Job, verb: str) -> bool:
    """The progress of a job, if one runs. Else the outcome of the last, if it was this page's."""
    state = job.state()
    if "description" in state:
        _progress(job)
    elif job.verb == verb:
        _outcome(state, verb)
    return "description" in state


@st.fragment(run_every=0.7)
def _progress(job: Job) -> None:
    state = job.state()
    if "description" not in state:
        st.rerun()
    st.progress(min(state.get("share", 0.0), 1.0), markdown_text(state["description"]))
    st.caption(f"The {job.verb} goes on if you close or reload this page.")
    st.button("Cancel", on_click=job.cancel)


def _outcome(state: dict[str, Any], verb: str) -> None:
    if "error" in state:
        st.error(markdown_text(state["error"]))
    elif "cancelled" in state:
        st.info(f"The {verb} was cancelled. No alignment was changed.")
    elif state:
        st.success(markdown_text(f"{state['alignment']} is ready. {state['summary']}"))
        for warning in state["warnings"]:
            st.warning(markdown_text(warning))
        if verb == "match" and st.button("Review it", type="primary"):
            st.session_state["alignment"] = state["alignment"]
            st.switch_page(st.session_state["pages"]["review"])

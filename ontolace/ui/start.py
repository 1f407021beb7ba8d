"""The page that runs a match."""

from pathlib import Path
from typing import Any

import streamlit as st

from ontolace.model.errors import InputError
from ontolace.ui import context
from ontolace.ui.jobs import Job
from ontolace.ui.text import plain

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the examples inside the package, and a checkout beside it.
_EXAMPLES = next((f for f in (_PACKAGE / "examples", _PACKAGE.parent / "examples") if f.is_dir()), _PACKAGE)
_EFFORTS = ("fast", "balanced", "thorough")


def show() -> None:
    st.header("Align two ontologies")
    job = Job(context.workspace()._session.home.path)
    state = job.state()
    if "description" in state:
        _progress(job)
        return
    _outcome(state)
    stored = [str(version) for version in context.workspace().list().versions]
    if not stored:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.write("The workspace is empty. The example aligns a kitchen's ontology with a shop's.")
            if st.button("Try the example", type="primary"):
                job.clear()
                job.start(source=_EXAMPLES / "kitchen.ttl", target=_EXAMPLES / "shop.obo")
                st.rerun()
    with st.form("match"):
        inputs = {}
        for side, column in zip(("source", "target"), st.columns(2, gap="large"), strict=True):
            upload = column.file_uploader(
                f"{side.title()} ontology", help="RDF/XML, Turtle, N-Triples, OBO or JSON"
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
    job.start(**sides, name=name, effort=effort)
    st.rerun()


@st.fragment(run_every=0.7)
def _progress(job: Job) -> None:
    state = job.state()
    if "description" not in state:
        st.rerun()
    st.progress(min(state.get("share", 0.0), 1.0), plain(state["description"]))
    st.caption("The match goes on if you close or reload this page.")
    st.button("Cancel", on_click=job.cancel)


def _outcome(state: dict[str, Any]) -> None:
    if "error" in state:
        st.error(plain(state["error"]))
    elif "cancelled" in state:
        st.info("The match was cancelled. No alignment was changed.")
    elif state:
        st.success(plain(f"{state['alignment']} is ready, with {state['mappings']:,} mappings."))
        for warning in state["warnings"]:
            st.warning(plain(warning))
        if st.button("Review it", type="primary"):
            st.session_state["alignment"] = state["alignment"]
            st.switch_page(st.session_state["pages"]["review"])

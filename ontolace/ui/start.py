"""The page that runs a match."""

from pathlib import Path

import streamlit as st

from ontolace.api.jobs import Job, JobState
from ontolace.model.errors import InputError
from ontolace.model.text import markdown_text
from ontolace.ui import context

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the examples inside the package, and a checkout beside it.
_EXAMPLES = next((f for f in (_PACKAGE / "examples", _PACKAGE.parent / "examples") if f.is_dir()), _PACKAGE)
_EFFORTS = ("fast", "balanced", "thorough")


def show() -> None:
    st.header("Align two ontologies")
    job = context.workspace().job
    if show_job(job, "match", "suggest"):
        return
    stored = [str(version) for version in context.workspace().list().versions]
    if not stored:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.write("The workspace is empty. The example aligns a kitchen's ontology with a shop's.")
            if st.button("Try the example", type="primary"):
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
        curated = st.file_uploader(
            "Your curated set, if you have one",
            help="An SSSOM file. Ontolace suggests what it lacks, and "
            "Export hands it back with your decisions",
        )
        left, right = st.columns(2, gap="large")
        name = left.text_input("Name of the alignment", placeholder="From the two ontologies")
        effort = right.segmented_control("Effort", _EFFORTS, default="balanced")
        if st.form_submit_button("Match", type="primary"):
            if not all(inputs.values()):
                raise InputError("Upload or pick both a source and a target")
            inputs |= {"curated": curated} if curated else {}
            job.start("suggest" if curated else "match", **inputs, name=name.strip() or None, effort=effort)
            st.rerun()


def show_job(job: Job, *verbs: str) -> bool:
    """Show a running job's progress, or how this page's last one ended. Says whether one is running."""
    state = job.state()
    if state.phase == "running":
        _progress(job)
    elif state.verb in verbs:
        _outcome(state)
    return state.phase == "running"


@st.fragment(run_every=0.7)
def _progress(job: Job) -> None:
    if (state := job.state()).phase != "running":
        st.rerun()
    st.progress(float(state.share), markdown_text(state.text))
    st.caption("The work goes on if you close or reload this page.")
    st.button("Cancel", on_click=job.cancel)


def _outcome(state: JobState) -> None:
    if state.phase == "failed":
        st.error(markdown_text(state.text))
    elif state.phase == "cancelled":
        st.info(f"The {state.verb} was cancelled. No alignment was changed.")
    else:
        st.success(markdown_text(f"{state.alignment} is ready. {state.text}"))
        for warning in state.warnings:
            st.warning(markdown_text(warning))
        if state.verb != "update" and st.button("Review it", type="primary"):
            st.session_state["alignment"] = state.alignment
            st.switch_page(st.session_state["pages"]["review"])

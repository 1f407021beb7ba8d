"""The page that runs a match."""

import hashlib
from pathlib import Path
from typing import Any

import streamlit as st

from ontolace.api.jobs import Job, JobState
from ontolace.core.errors import InputError
from ontolace.core.ontology import Version
from ontolace.core.text import markdown_text
from ontolace.ui import asking, context, session_state, undo
from ontolace.ui.messages import told

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the examples inside the package, and a checkout beside it.
_EXAMPLES = next((f for f in (_PACKAGE / "examples", _PACKAGE.parent / "examples") if f.is_dir()), _PACKAGE)
_GOALS = ("An alignment", "A crosswalk")
#: The argument that a file of mappings is given as, and its uploader's label and help.
_CURATED = (
    "curated",
    "Your curated set, if you have one",
    "An SSSOM file. Ontolace suggests what it lacks, and Export hands it back with your decisions",
)
_KNOWN = (
    "known",
    "Links that you know, if any",
    "A table with a column of source codes and one of target codes",
)
_EFFORTS = ("fast", "balanced", "thorough")


def show() -> None:
    job = context.workspace().job
    with st.container():
        is_running = show_progress(job)
        if not is_running and (state := job.state()).verb in ("match", "suggest", "crosswalk"):
            _outcome(state)
    stored = {str(version): version for version in context.workspace().list().versions}
    with st.container():
        if not (stored or is_running):
            _offer_example()
    hints = (
        "Find the classes that mean the same",
        "Give every code of the source its targets in another classification",
    )
    goal = session_state.kept(
        st.radio,
        "What do you need?",
        "goal",
        _GOALS[0],
        session_state.whole(),
        options=_GOALS,
        captions=hints,
        horizontal=True,
    )
    is_crosswalk = goal == _GOALS[1]
    with st.container(border=True):
        sides = zip(("source", "target"), st.columns(2, gap="large"), strict=True)
        inputs = {side: _ontology(side, column, stored) for side, column in sides}
        role, label, hint = _KNOWN if is_crosswalk else _CURATED
        mappings = context.file_uploader(st, label, role, help=hint)
        left, right = st.columns(2, gap="large")
        name = left.text_input("Name of the alignment", placeholder="From the two ontologies")
        effort = right.segmented_control("Effort", _EFFORTS, default="balanced", required=True)
        further: dict[str, Any] = {role: mappings} if mappings else {}
        if is_crosswalk:
            hint = "1 is the target's top level"
            further["level"] = left.number_input(
                "Level of the targets", 1, 99, None, placeholder="The finest", help=hint
            )
        is_asked = st.button(
            "Place the codes" if is_crosswalk else "Match", type="primary", disabled=is_running
        )
    if is_asked:
        if not all(inputs.values()):
            raise InputError("Upload or pick both a source and a target")
        sums = {
            stored[given].sha256 if isinstance(given, str) else hashlib.sha256(given.getvalue()).hexdigest()
            for given in inputs.values()
            if given
        }
        arguments = inputs | further | {"name": name.strip() or None, "effort": effort}
        _confirm(arguments) if len(sums) == 1 else _start(arguments)


def _ontology(side: str, column: Any, stored: dict[str, Version]) -> Any:
    """To upload a file lets go of the stored ontology, and to pick one lets go of the file."""
    upload = context.file_uploader(
        column,
        f"{side.title()} ontology",
        side,
        help="OWL, RDF, SKOS or OBO, a FHIR CodeSystem, a table as CSV, XLSX, XLS or ODS, or a zip file",
        on_change=st.session_state.update,
        args=({f"stored {side}": None},),
    )
    picked = column.selectbox(
        f"Or a stored {side}",
        list(stored),
        None,
        lambda name: f"{name} ({stored[name].classes:,} classes)",
        key=f"stored {side}",
        disabled=not stored,
        on_change=context.empty_uploader,
        args=(side,),
    )
    return upload or picked


def show_progress(job: Job) -> bool:
    """Show how far a running job is, and say whether there is one."""
    if is_running := job.state().phase == "running":
        _progress(job)
    return is_running


def show_failure(state: JobState) -> None:
    if state.phase == "failed":
        (st.warning if state.exists else st.error)(told(state.text))
        if state.needs_yes:
            title = "Go on with that alignment" if state.exists else "Yes, take this version"
            st.button(title, on_click=undo.confirm_job)
    elif state.phase == "cancelled" and state.verb == "judge":
        st.info("The pass was cancelled. Its answers are kept, and it goes on if you start it again.")
    elif state.phase == "cancelled":
        st.info(
            f"The {'update' if state.verb == 'update' else 'match'} was cancelled. No alignment was changed."
        )


def _offer_example() -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.write("The workspace is empty. The example aligns a kitchen's ontology with a shop's.")
        if st.button("Try the example", type="primary"):
            _start({"source": _EXAMPLES / "kitchen.ttl", "target": _EXAMPLES / "shop.obo"})


@st.dialog("The source and the target are the same file")
def _confirm(arguments: dict[str, Any]) -> None:
    st.write("Each class would then be mapped to itself.")
    if st.button("Match it with itself"):
        _start(arguments)


def _start(arguments: dict[str, Any]) -> None:
    undo.start_job(
        "crosswalk" if "level" in arguments else "suggest" if "curated" in arguments else "match",
        **arguments,
        must_be_new=True,
    )
    st.session_state["is started"] = True
    st.rerun()


@st.fragment(run_every=0.7)
def _progress(job: Job) -> None:
    if (state := job.state()).phase != "running":
        st.rerun()
    st.progress(float(state.share), markdown_text(state.text))
    st.caption("The work goes on if you close or reload this page.")
    st.button("Cancel", on_click=job.cancel)


def _outcome(state: JobState) -> None:
    """A result is only told while its run is the current one."""
    show_failure(state)
    current = {(run.alignment, run.number) for run in context.current_runs().values()}
    if (state.alignment, state.run) in current:
        # The uploads stay after an error, and go once they have been used.
        for name in ("source", "target", _CURATED[0], _KNOWN[0]) * st.session_state.pop("is started", False):
            context.empty_uploader(name)
        st.success(markdown_text(f"{state.alignment} is ready. {state.text}"))
        for warning in state.warnings:
            st.warning(told(warning))
        with st.container(horizontal=True):
            for title, page in (("See the alignment", "overview"), ("Review it", "review")):
                if st.button(title, type="primary" if page == "overview" else "secondary"):
                    session_state.whole()["alignment"] = state.alignment
                    asking.widen()
                    st.switch_page(st.session_state["pages"][page])

"""The part of Overview that has a language model answer the queue."""

import os
from typing import Any

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.people import IS_SHARED
from ontolace.core.text import markdown_text
from ontolace.llm.keys import ENDPOINT_VARIABLE, KEY_VARIABLE
from ontolace.review.feedback.verdicts import agreement_told
from ontolace.ui import context, session_state
from ontolace.ui.start import show_failure, show_progress
from ontolace.ui.text import told

_MODEL = "ONTOLACE_JUDGE_MODEL"


def show_judge(session: ReviewSession) -> None:
    alignment, job = session.run.alignment, context.workspace().job
    st.subheader("A language model's first pass", anchor=False)
    state, is_running = job.state(), show_progress(job)
    if (state.verb, state.alignment) == ("judge", alignment):
        show_failure(state)
        if state.run == session.run.number:
            st.success(markdown_text(state.text))
            for warning in state.warnings:
                st.warning(told(warning))
    for name, counts in (machines := session.machines()).items():
        st.text(f"{name}: {agreement_told(*counts)}.")
    # Whoever may choose the address could have the ontologies sent to it, and any host called.
    is_shared, chosen = (
        bool(os.environ.get(IS_SHARED)),
        {name: os.environ.get(name, "") for name in (_MODEL, ENDPOINT_VARIABLE)},
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hints = {
            _MODEL: ("Model", "Its name at the endpoint, or on huggingface.co"),
            ENDPOINT_VARIABLE: ("Endpoint", "None: run it on this machine"),
        }
        for name, (label, hint) in hints.items():
            typed = session_state.kept(
                st.text_input,
                label,
                name,
                chosen[name],
                session_state.whole(),
                placeholder=hint,
                disabled=is_shared,
            )
            chosen[name] = chosen[name] if is_shared else typed.strip()
        limit = session_state.kept(
            st.number_input,
            "Pairs",
            "judge limit",
            100,
            session_state.whole(),
            min_value=1,
            max_value=10_000,
            width=140,
        )
    asked: dict[str, Any] = {
        "alignment": alignment,
        "model": chosen[_MODEL],
        "endpoint": chosen[ENDPOINT_VARIABLE] or None,
        "limit": limit,
        "under": context.scope()["under"],
    }
    with st.container(horizontal=True):
        st.button(
            "Judge the queue",
            type="primary",
            disabled=is_running or not asked["model"],
            on_click=_start,
            args=(asked,),
        )
        is_dry = st.button("Show what would be sent", disabled=not asked["model"])
        st.button(
            "Take back the last pass", disabled=is_running or not machines, on_click=_undo, args=(alignment,)
        )
    st.caption(
        "Its verdicts are evidence, and any person overrules them. "
        + (
            f"On a shared dashboard, {_MODEL} and {ENDPOINT_VARIABLE} in the server's environment "
            "choose the model."
            if is_shared
            else f"The key in {KEY_VARIABLE} goes only to the endpoint in {ENDPOINT_VARIABLE}."
        )
    )
    if is_dry:
        result = context.workspace().judge(**asked, dry_run=True)
        st.write(result.cost + " This is the first:" * bool(result.prompts))
        for prompt in result.prompts[:1]:
            st.code("\n\n".join(message["content"] for message in prompt), language=None, wrap_lines=True)


@context.action
def _start(asked: dict[str, Any]) -> None:
    # A bad address is refused here, before a job writes it into its task.
    context.workspace().judge(**asked, dry_run=True)
    context.workspace().job.start("judge", **asked)


@context.action
def _undo(alignment: str) -> str:
    return f"Verdicts taken back: {len(context.workspace().undo_judge(alignment)):,}"

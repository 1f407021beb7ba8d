"""The part of Review that has a language model answer the queue."""

import os
from typing import Any

import streamlit as st

from ontolace.api.acts import Act, judged
from ontolace.api.review_session import ReviewSession
from ontolace.core.people import IS_SHARED
from ontolace.core.text import markdown_text
from ontolace.llm.keys import ENDPOINT_VARIABLE, KEY_VARIABLE
from ontolace.review.feedback.verdicts import agreement_told
from ontolace.ui import context, session_state, undo
from ontolace.ui.messages import told
from ontolace.ui.start import show_failure, show_progress
from ontolace.ui.text import VERDICTS

_MODEL = "ONTOLACE_JUDGE_MODEL"


def show_judge(session: ReviewSession) -> None:
    """A pass that is under way shows also while the form is closed."""
    alignment, job = session.run.alignment, context.workspace().job
    is_ours = ((state := job.state()).verb, state.alignment) == ("judge", alignment)
    if is_ours:
        show_progress(job)
    if session_state.of_alignment().get("judging"):
        with st.container(border=True):
            if is_ours:
                show_failure(state)
            if is_ours and state.run == session.run.number:
                st.success(markdown_text(state.text))
                for warning in state.warnings:
                    st.warning(told(warning))
            _form(session, state.phase == "running")


def _form(session: ReviewSession, is_running: bool) -> None:
    for name, counts in (machines := session.machines()).items():
        st.text(f"{name}: {agreement_told(*counts)}.")
    # Whoever may choose the address could have the ontologies sent to it, and any host called.
    is_shared, chosen = (
        bool(os.environ.get(IS_SHARED)),
        {name: os.environ.get(name, "") for name in (_MODEL, ENDPOINT_VARIABLE)},
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hints = {
            _MODEL: ("Language model", "Its name at the endpoint, or on huggingface.co"),
            ENDPOINT_VARIABLE: ("Endpoint", "Empty: it runs on this machine"),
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
            "How many pairs",
            "judge limit",
            100,
            session_state.whole(),
            min_value=1,
            max_value=10_000,
            width=140,
        )
    asked: dict[str, Any] = {
        "alignment": session.run.alignment,
        "model": chosen[_MODEL],
        "endpoint": chosen[ENDPOINT_VARIABLE] or None,
        "limit": limit,
        "under": context.scope()["under"],
    }
    with st.container(horizontal=True):
        st.button(
            "Ask about these pairs",
            type="primary",
            disabled=is_running or not asked["model"],
            on_click=_start,
            args=(asked,),
        )
        is_dry = st.button("Show what would be sent", disabled=not asked["model"])
        if st.button("List the verdicts", disabled=not machines):
            filters = {"states": [], "verdicts": list(VERDICTS.values())}
            session_state.of_alignment().update(session_state.ALL_MAPPINGS | filters)
            st.switch_page(st.session_state["pages"]["table"])
        if verdicts := session.last_pass():
            act = judged(session.run.alignment, verdicts)
            hint = markdown_text(f"Takes back {act.words}, and what was learnt from them")
            key = f"pass {verdicts[0].batch}"
            st.button(
                "Take back the last pass",
                key=key,
                help=hint,
                disabled=is_running,
                on_click=_take_back,
                args=(session, act),
            )
    st.caption(
        "Its verdicts are evidence, and any person overrules them. "
        + (
            "Whoever runs this shared dashboard chooses the model."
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
    undo.start_job("judge", **asked)


def _take_back(session: ReviewSession, act: Act) -> None:
    """Whoever started the pass, it becomes this reviewer's latest act, so that Redo brings it back."""
    acts = undo.acts_of(session)
    acts.done = [earlier for earlier in acts.done if earlier.words != act.words]
    acts.add(act)
    undo.reverse(acts, False, act)

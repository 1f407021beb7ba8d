"""Lets a reviewer decide, in one act, the pairs whose labels differ in the same words."""

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.model.decision import Decision, Verdict
from ontolace.model.results import Group
from ontolace.model.text import markdown_text
from ontolace.ui import asking, context
from ontolace.ui.text import worded

#: No more pairs are decided at once than a person will read.
_SHOWN = 40


def show_group(session: ReviewSession, group: Group, token: str) -> None:
    members = group.mappings[:_SHOWN]
    with st.expander(
        markdown_text(f"These {len(members)} pairs differ only in {group.wording}"), expanded=True
    ):
        columns = st.columns(2)
        ticked = [
            m
            for n, m in enumerate(members)
            if columns[n % 2].checkbox(markdown_text(worded(m)), True, key=f"member {token} {n}")
        ]
        decisions = [Decision(*mapping.pair, Verdict.ACCEPT) for mapping in ticked]
        if conflicts := session.preview(decisions, reviewer=context.reviewer()).conflicts:
            st.warning(
                markdown_text(f"Accepting them would make the alignment incoherent. {conflicts[0].reason}")
            )
        with st.container(horizontal=True, vertical_alignment="center"):
            for title, verdict in (("All the same", Verdict.ACCEPT), ("None the same", Verdict.REJECT)):
                st.button(
                    f"{title} ({len(ticked)})",
                    key=f"{verdict} group {token}",
                    disabled=not ticked,
                    on_click=_decide,
                    args=(session, group, verdict, token),
                )
            hint = "After Learn and in new releases, other pairs that differ in just these words follow it"
            st.checkbox(
                "Keep it as a rule", True, key=f"rule {token}", disabled=len(ticked) < len(members), help=hint
            )


@context.action
def _decide(session: ReviewSession, group: Group, verdict: Verdict, token: str) -> str:
    state, members = st.session_state, group.mappings[:_SHOWN]
    ticked = [mapping for number, mapping in enumerate(members) if state[f"member {token} {number}"]]
    # A wording with an exception is no rule.
    rule, comment = (
        group.wording * (state[f"rule {token}"] and len(ticked) == len(members)),
        state.get(f"comment {token}", ""),
    )
    result = session.decide(
        [Decision(*m.pair, verdict, comment=comment, rule=rule) for m in ticked], reviewer=context.reviewer()
    )
    asking.leave()
    return f"Decisions recorded: {len(result.recorded):,}" + ", and kept as a rule" * bool(rule)

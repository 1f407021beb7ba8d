"""Lets a reviewer decide, in one act, the pairs whose labels differ in the same words."""

from dataclasses import replace

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.decision import Decision, Verdict
from ontolace.core.text import markdown_text
from ontolace.review.results import Group
from ontolace.ui import asking, context
from ontolace.ui.asking import OpenQuestion
from ontolace.ui.text import worded


def show_group(session: ReviewSession, asked: OpenQuestion, group: Group) -> None:
    title = f"These {len(group.mappings)} pairs differ only in {group.wording}"
    reviews = {candidate.mapping.claim: candidate.mapping.review for candidate in session.pairs()}
    with st.expander(markdown_text(title), expanded=True):
        columns, ticked = st.columns(2), []
        for number, mapping in enumerate(group.mappings):
            since = f" ({review} meanwhile)" if (review := reviews.get(mapping.claim)) else ""
            if asked.checkbox(columns[number % 2], worded(mapping) + since, f"member {number}", True):
                ticked.append(mapping)
        decisions = [Decision(*mapping.pair, Verdict.ACCEPT) for mapping in ticked]
        if conflicts := session.preview(decisions, reviewer=context.reviewer()).conflicts:
            st.warning(
                markdown_text(f"Accepting them would make the alignment incoherent. {conflicts[0].reason}")
            )
        with st.container(horizontal=True, vertical_alignment="center"):
            for title, verdict in (("Accept all", Verdict.ACCEPT), ("Reject all", Verdict.REJECT)):
                st.button(
                    f"{title} ({len(ticked)})",
                    key=f"{verdict} group {asked.token}",
                    disabled=not ticked,
                    on_click=_decide,
                    args=(session, asked, group, verdict),
                )
            hint = "After Learn and in new releases, other pairs that differ in just these words follow it"
            asked.checkbox(
                st, "Keep it as a rule", "rule", True, disabled=len(ticked) < len(group.mappings), help=hint
            )


@context.action
def _decide(session: ReviewSession, asked: OpenQuestion, group: Group, verdict: Verdict) -> str:
    ticked = [mapping for number, mapping in enumerate(group.mappings) if asked.is_ticked(f"member {number}")]
    comment = asked.typed_comment
    decisions = [Decision(*mapping.pair, verdict, comment=comment) for mapping in ticked]
    disputed = session.preview(decisions, reviewer=context.reviewer()).disputed
    # A wording with an exception is no rule.
    is_rule = asked.is_ticked("rule") and len(ticked) == len(group.mappings) and not disputed
    result = session.decide(
        [replace(d, rule=group.wording * is_rule) for d in decisions], reviewer=context.reviewer()
    )
    context.caution_if_incoherent(session, decisions)
    asking.leave()
    told = f"Decisions recorded: {len(result.recorded):,}" + ", and kept as a rule" * any(
        d.rule for d in result.recorded
    )
    if is_rule and (exception := session.exception_to(group.wording, verdict)):
        told += f". They are not kept as a rule, because {worded(exception)} was decided otherwise"
    return told + f". Another reviewer says otherwise of {disputed:,}, which are disputed" * bool(disputed)

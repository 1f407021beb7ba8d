"""The page with all pairs: filters, decisions in bulk, and sheets that come back from review."""

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.model.mapping import REVIEWS, Candidate, Outcome
from ontolace.model.text import markdown_text
from ontolace.ui import context
from ontolace.ui.review import decision_for

_OUTCOMES = {Outcome.MAPPED: "mapped", Outcome.REMOVED: "removed by repair"}
_STATES = (*_OUTCOMES.values(), "not mapped", *map(str, REVIEWS))


def show(session: ReviewSession) -> None:
    st.header("All pairs", anchor=False)
    words, states, origins, scores = st.columns([3, 3, 2, 3])
    text = words.text_input("Labels contain").lower()
    wanted = states.multiselect("State", _STATES, default=["mapped"])
    pairs = session.pairs(**context.scope())
    kinds = origins.multiselect("Origin", sorted({candidate.mapping.origin for candidate in pairs}))
    low, high = scores.slider("Score", 0.0, 1.0, (0.0, 1.0))
    shown = [
        c
        for c in pairs
        if low <= c.mapping.weight <= high
        and _state(c) in (wanted or _STATES)
        and (not kinds or c.mapping.origin in kinds)
        and text in f"{c.mapping.subject_label}\n{c.mapping.object_label}".lower()
    ]
    shown.sort(key=lambda candidate: candidate.mapping.weight)
    # A selection is of row numbers, so it must not outlive the rows.
    key = f"pairs{hash(tuple(candidate.mapping.claim for candidate in shown))}"
    picked = st.dataframe(_columns(shown), key=key, hide_index=True, height=430, on_select="rerun")[
        "selection"
    ]["rows"]
    chosen = [shown[row] for row in picked] or shown
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write(f"{'Selected' if picked else 'Shown'}: **{len(chosen):,}**")
        for choice in ("Accept", "Reject", "Unsure"):
            if st.button(f"{choice}…", disabled=not chosen):
                _preview(session, choice, chosen)
        if st.button("Open in Review", disabled=len(chosen) != 1):
            context.open_in_review(chosen[0].mapping.claim)
    with st.expander("Record decisions from a file"):
        upload = st.file_uploader("A sheet from Export with its verdicts filled in, or SSSOM")
        if upload and st.button("Record"):
            with context.uploaded(upload) as path:
                result = session.decide(path, reviewer=context.reviewer())
            st.session_state["notice"] = " ".join(
                [f"Decisions recorded: {len(result.recorded):,}.", *result.warnings]
            )
            st.rerun()


@st.dialog("Decide in bulk", width="large")
def _preview(session: ReviewSession, choice: str, chosen: list[Candidate]) -> None:
    flips = sum((c.is_mapped) == (choice == "Reject") for c in chosen) * (choice != "Unsure")
    change = "gains" if choice == "Accept" else "loses"
    st.write(
        markdown_text(
            f"Pairs to decide as {context.reviewer()}: {len(chosen):,}. The alignment {change} {flips:,}."
        )
    )
    st.dataframe(_columns(chosen), hide_index=True, height=260)
    comment = st.text_input("Comment")
    if st.button(
        f"{choice} {len(chosen):,}", type="primary", help="Undo, on the Review page, takes all of them back"
    ):
        context.action(_decide)(session, choice, chosen, comment)
        st.rerun()


def _decide(session: ReviewSession, choice: str, chosen: list[Candidate], comment: str) -> str:
    result = session.decide(
        [decision_for(choice, c.mapping, comment) for c in chosen], reviewer=context.reviewer()
    )
    return f"Decisions recorded: {len(result.recorded):,}"


def _state(candidate: Candidate) -> str:
    return candidate.mapping.review or _OUTCOMES.get(candidate.outcome, "not mapped")


def _columns(pairs: list[Candidate]) -> dict[str, list[object]]:
    fields = {
        "Subject": "subject_label",
        "Relation": "relation",
        "Object": "object_label",
        "Score": "score",
        "Origin": "origin",
    }
    columns = {title: [getattr(c.mapping, field) for c in pairs] for title, field in fields.items()}
    return columns | {"State": list(map(_state, pairs))}

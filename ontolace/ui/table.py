"""The page with all pairs: filters, decisions in bulk, and sheets that come back from review."""

import uuid
from typing import Any

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.mapping import Candidate
from ontolace.core.text import markdown_text
from ontolace.ui import asking, context, session_state
from ontolace.ui.review import decision_for
from ontolace.ui.tables import show_table
from ontolace.ui.text import RELATIONS, STATES, show_conflict, state_of


def show(session: ReviewSession) -> None:
    st.header("All pairs", anchor=False)
    pairs = session.pairs(**context.scope())
    filters, fitting = _filtered(pairs)
    # Ticks are row numbers, so while there are any, the rows stay as they are whatever others decide.
    table: dict[str, Any] = session_state.of_alignment().setdefault("table", {})
    key = f"pairs {table.get('token')}"
    ticks = (
        list(st.session_state[key]["selection"]["rows"])
        if key in st.session_state
        else table.get("ticks", [])
    )
    claims = [candidate.mapping.claim for candidate in fitting]
    now = {candidate.mapping.claim: candidate for candidate in pairs}
    is_held = ticks and table["filters"] == filters and all(claim in now for claim in table["claims"])
    if not is_held and claims != table.get("claims"):
        ticked = {table["claims"][row] for row in ticks}
        ticks = [row for row, claim in enumerate(claims) if claim in ticked]
        table.update(claims=claims, token=uuid.uuid4().hex, ticks=ticks)
    shown = [now[claim] for claim in table["claims"]]
    event = show_table(
        _columns(shown),
        "pairs",
        key=f"pairs {table['token']}",
        height=430,
        on_select="rerun",
        selection_default={"selection": {"rows": ticks}},
    )
    table.update(filters=filters, ticks=list(event["selection"]["rows"]))
    _actions(session, [shown[row] for row in table["ticks"]], shown)
    with st.expander("Record decisions from a file"):
        upload = st.file_uploader("A sheet from Export with its verdicts filled in, or SSSOM")
        if upload and st.button("Record"):
            with context.uploaded(upload) as path:
                result = session.decide(path, reviewer=context.reviewer())
            st.session_state["notice"] = " ".join(
                [f"Decisions recorded: {len(result.recorded):,}.", *result.warnings]
            )
            st.rerun()


def _filtered(pairs: list[Candidate]) -> tuple[object, list[Candidate]]:
    """Draw the filters, and give their values and the pairs that pass them, lowest score first."""
    words, states, origins, scores = st.columns([3, 3, 2, 3])
    text = session_state.kept(words.text_input, "Labels contain", "labels", "").lower()
    wanted = session_state.kept(states.multiselect, "State", "states", ["mapped"], options=STATES)
    kinds = session_state.kept(
        origins.multiselect, "Origin", "origins", [], options=sorted({str(c.mapping.origin) for c in pairs})
    )
    low, high = session_state.kept(scores.slider, "Score", "scores", (0.0, 1.0), min_value=0.0, max_value=1.0)
    fitting = [
        c
        for c in pairs
        if low <= c.mapping.weight <= high
        and state_of(c) in (wanted or STATES)
        and (not kinds or c.mapping.origin in kinds)
        and text in f"{c.mapping.subject_label}\n{c.mapping.object_label}".lower()
    ]
    return (text, wanted, kinds, low, high, context.scope()), sorted(fitting, key=lambda c: c.mapping.weight)


def _actions(session: ReviewSession, ticked: list[Candidate], shown: list[Candidate]) -> None:
    chosen = ticked or shown
    with st.container(horizontal=True, vertical_alignment="center"):
        st.write(f"{'Selected' if ticked else 'Shown'}: **{len(chosen):,}**")
        for choice in ("Accept", "Reject", "Unsure"):
            if st.button(f"{choice}…", disabled=not chosen):
                _preview(session, choice, chosen)
        if st.button("Open in Review", disabled=len(chosen) != 1):
            asking.open_in_review(chosen[0].mapping.claim)


@st.dialog("Decide in bulk", width="large")
def _preview(session: ReviewSession, choice: str, chosen: list[Candidate]) -> None:
    found = session.preview(
        [decision_for(choice, c.mapping, "") for c in chosen], reviewer=context.reviewer()
    )
    changes = [
        f"{verb} {count:,}" for verb, count in (("gains", found.gained), ("loses", found.lost)) if count
    ]
    st.write(
        markdown_text(
            f"Pairs to decide as {context.reviewer()}: {len(chosen):,}. "
            f"The alignment {' and '.join(changes) or 'keeps its mappings'}."
            + f" Another reviewer says otherwise of {found.disputed:,}, which become disputed."
            * bool(found.disputed)
        )
    )
    if found.conflicts:
        st.warning("This would leave the alignment incoherent, and repair never removes an accepted mapping.")
        show_conflict(found.conflicts[0])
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
    session_state.of_alignment().pop("table", None)
    return f"Decisions recorded: {len(result.recorded):,}"


def _columns(pairs: list[Candidate]) -> dict[str, list[object]]:
    mappings = [candidate.mapping for candidate in pairs]
    return {
        "Subject": [m.subject_label for m in mappings],
        "Relation": [RELATIONS[m.relation] for m in mappings],
        "Object": [m.object_label for m in mappings],
        "Score": [m.score for m in mappings],
        "Origin": [m.origin for m in mappings],
        "State": list(map(state_of, pairs)),
    }

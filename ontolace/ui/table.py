"""The page with all pairs: filters, decisions in bulk, and sheets that come back from review."""

import uuid
from typing import Any

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.decision import Decision, Verdict
from ontolace.core.mapping import RELATION_WORDS, Candidate, Claim
from ontolace.core.text import markdown_text
from ontolace.ui import asking, context, session_state
from ontolace.ui.review import decision_for
from ontolace.ui.tables import show_table
from ontolace.ui.text import ORIGINS, STATES, VERDICTS, show_conflict, state_of

Judged = dict[Claim, tuple[Verdict, Decision]]


def show(session: ReviewSession) -> None:
    pairs = session.pairs(**context.scope())
    if under := context.scope()["under"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(markdown_text(f"Only the branch {under}."), width="content")
            st.button("Show all branches", type="tertiary", on_click=asking.widen)
    judged = session.judged()
    filters, fitting = _filtered(pairs, judged)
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
        _columns(shown) | _verdicts(shown, judged),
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
            context.caution_if_incoherent(session, result.recorded)
            st.session_state["notice"] = " ".join(
                [f"Decisions recorded: {len(result.recorded):,}.", *result.warnings]
            )
            st.rerun()


def _filtered(pairs: list[Candidate], judged: Judged) -> tuple[object, list[Candidate]]:
    """Draw the filters, and give their values and the pairs that pass them, lowest score first."""
    words, states, origins, scores, *more = st.columns(4 + bool(judged))
    text = session_state.kept(words.text_input, "Labels contain", "labels", "").lower()
    wanted = session_state.kept(states.multiselect, "State", "states", ["mapped"], options=STATES)
    kinds = session_state.kept(
        origins.multiselect,
        "Found by",
        "origins",
        [],
        options=sorted({ORIGINS[c.mapping.origin] for c in pairs}),
    )
    low, high = session_state.kept(scores.slider, "Score", "scores", (0.0, 1.0), min_value=0.0, max_value=1.0)
    said = [
        verdict
        for column in more
        for verdict in session_state.kept(
            column.multiselect, "A language model", "verdicts", [], options=list(VERDICTS.values())
        )
    ]
    fitting = [
        c
        for c in pairs
        if ((low, high) == (0, 1) if c.mapping.score is None else low <= c.mapping.score <= high)
        and state_of(c) in (wanted or STATES)
        and (not kinds or ORIGINS[c.mapping.origin] in kinds)
        and (not said or (c.mapping.claim in judged and VERDICTS.get(judged[c.mapping.claim][0]) in said))
        and text in f"{c.mapping.subject_label}\n{c.mapping.object_label}".lower()
    ]
    return (text, wanted, kinds, low, high, said, context.scope()), sorted(
        fitting, key=lambda c: c.mapping.weight
    )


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
        st.warning("This would make the alignment incoherent, until you reject a mapping of the conflict.")
        show_conflict(found.conflicts[0])
    st.dataframe(_columns(chosen), hide_index=True, height=260)
    comment = st.text_input("Comment")
    if st.button(f"{choice} {len(chosen):,}", type="primary", help="One Undo takes all of them back"):
        context.action(_decide)(session, choice, chosen, comment)
        st.rerun()


def _decide(session: ReviewSession, choice: str, chosen: list[Candidate], comment: str) -> str:
    result = session.decide(
        [decision_for(choice, c.mapping, comment) for c in chosen], reviewer=context.reviewer()
    )
    context.caution_if_incoherent(session, result.recorded)
    session_state.of_alignment().pop("table", None)
    return f"Decisions recorded: {len(result.recorded):,}"


def _verdicts(pairs: list[Candidate], judged: Judged) -> dict[str, list[object]]:
    said = [judged.get(candidate.mapping.claim) for candidate in pairs]
    columns: dict[str, list[object]] = {
        "Language model": [
            f"{one[1].reviewer} {VERDICTS.get(one[0], one[0])}" if one else "" for one in said
        ],
        "Its reason": [one[1].comment if one else "" for one in said],
    }
    return columns if judged else {}


def _columns(pairs: list[Candidate]) -> dict[str, list[object]]:
    mappings = [candidate.mapping for candidate in pairs]
    return {
        "Subject": [m.subject_label for m in mappings],
        "Relation": [RELATION_WORDS[m.relation] for m in mappings],
        "Object": [m.object_label for m in mappings],
        "Score": [m.score for m in mappings],
        "Found by": [ORIGINS[m.origin] for m in mappings],
        "State": list(map(state_of, pairs)),
    }

"""The page that sums an alignment up."""

from collections import Counter
from typing import Any

import altair as alt
import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core import migrations
from ontolace.core.mapping import REVIEWS, Status, mapped
from ontolace.core.text import markdown_text
from ontolace.review.results import Progress
from ontolace.ui import asking
from ontolace.ui.coherence import show_repair, warn_if_incoherent
from ontolace.ui.judge import show_judge


def show(session: ReviewSession) -> None:
    run, pairs = session.run, session.pairs()
    mappings = mapped(pairs)
    reviews = Counter(candidate.mapping.review for candidate in pairs)
    st.header(markdown_text(run.alignment), anchor=False)
    st.caption(markdown_text(f"{run.source} to {run.target} · run {run.number} of {run.finished_at[:10]}"))
    top = st.container()
    counts = {"Mappings": len(mappings)} | {r.title(): reviews[r] for r in REVIEWS}
    with st.container(horizontal=True):
        for title, count in counts.items():
            st.metric(title, f"{count:,}", border=True, width="content")
    left, right = st.columns([3, 2], gap="large")
    left.subheader("Scores", anchor=False)
    left.altair_chart(_histogram(session), height=230)
    right.subheader("Origin and status", anchor=False)
    kinds = Counter((mapping.origin, mapping.status) for mapping in mappings).most_common()
    right.dataframe([{"Origin": o, "Status": s, "Mappings": n} for (o, s), n in kinds], hide_index=True)
    _team(session)
    show_judge(session)
    coverage, coherence = st.container(), st.container()
    _training(session)
    _wording(session)
    with st.expander("Settings and timings"):
        left, right = st.columns(2)
        left.dataframe(
            [
                {"Setting": k, "Value": str(v)}
                for k, v in migrations.run_settings(run.settings).items()
                if v is not None and k not in ("asked", "rules", "word_weights", "held_back", "coherence")
            ]
        )
        right.dataframe([{"Stage": stage, "Seconds": seconds} for stage, seconds in run.timings.items()])
    # These come last, because only they need the ontologies.
    with top:
        warn_if_incoherent(session)
    with coherence:
        show_repair(session)
    for side, column in enumerate(coverage.columns(2, gap="large")):
        column.subheader(markdown_text(f"Coverage of {(run.source, run.target)[side]}"), anchor=False)
        hierarchy, partnered = session.hierarchies[side], {mapping.pair[side] for mapping in mappings}
        rows = [
            {
                "Branch": hierarchy.entities[iri].label,
                "Classes": len(members),
                "Mapped": round(len(members & partnered) / len(members), 2),
            }
            for iri, members in hierarchy.main_branches.items()
        ]
        share = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1)
        column.dataframe(rows, hide_index=True, column_config={"Mapped": share})


def _histogram(session: ReviewSession) -> Any:
    bins = Counter(
        (min(int(c.mapping.weight * 20), 19) / 20, "Mapped" if c.is_mapped else "Not mapped")
        for c in session.pairs()
    )
    rows = [
        {"Score": score + (0.035 if kind == "Mapped" else 0.015), "Kind": kind, "Pairs": count}
        for (score, kind), count in bins.items()
    ]
    colours = alt.Scale(domain=["Mapped", "Not mapped"], range=["#0b7285", "#adb5bd"])
    return (
        alt.Chart({"values": rows})
        .mark_bar(size=7)
        .encode(
            alt.X("Score:Q", scale=alt.Scale(domain=[0, 1])),
            alt.Y("Pairs:Q", scale=alt.Scale(type="sqrt"), stack=None, title="Pairs (square-root scale)"),
            alt.Color("Kind:N", scale=colours, title=None),
            tooltip=["Kind:N", "Pairs:Q"],
        )
    )


def _training(session: ReviewSession) -> None:
    if training := session.training():
        st.caption(f"Fine-tuning on these ontologies: {training}.")


def _wording(session: ReviewSession) -> None:
    learnt, given = session.learnt(), session.run.record.rules
    if (kept := session.rules()) or learnt or given:
        st.subheader("Rules for reading labels", anchor=False)
    if kept:
        rows = [
            {"Pairs that differ only in": text, "Reviewers' rule": "the same" if is_same else "not the same"}
            for text, is_same in kept.items()
        ]
        st.dataframe(rows, hide_index=True)
    if learnt:
        st.caption(
            "A stop word is a word that does not matter. Word synonyms stand for each other. "
            "To correct one, match again with a rules file that forbids or adds it."
        )
        found = [
            {
                "Learnt": r.title,
                "Words": " = ".join(r.words),
                "Seen": r.seen,
                "Used": r.used,
                "Because": r.reason,
            }
            for r in learnt
        ]
        st.dataframe(found, hide_index=True)
    if given:
        st.dataframe(
            [dict(zip(("Given", "Text", "Same as"), row, strict=True)) for row in given], hide_index=True
        )


def _team(session: ReviewSession) -> None:
    if team := session.progress():
        st.subheader("Reviewers", anchor=False)
        rows = [
            {
                "Reviewer": one.reviewer,
                "Accepted": one.accepted,
                "Rejected": one.rejected,
                "Unsure": one.unsure,
                "Agreement with the others": _agreement(one),
            }
            for one in team
        ]
        st.dataframe(rows, hide_index=True)
    disputed = {c.mapping.claim for c in session.pairs() if c.mapping.review == Status.DISPUTED}
    if disputed and st.button(f"Settle the {len(disputed):,} disputed pair(s)"):
        asking.narrow_to(disputed)
        st.switch_page(st.session_state["pages"]["review"])
    if held := session.held_back():
        st.info(
            f"{len(held):,} decision(s) were made on other versions, and count "
            "again after an update. Versions lists them."
        )


def _agreement(one: Progress) -> str:
    if not one.shared:
        return "No pair in common"
    return f"{one.agreed:,} of {one.shared:,} ({one.agreed / one.shared:.0%})"

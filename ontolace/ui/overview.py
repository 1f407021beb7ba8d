"""The page that sums an alignment up."""

from collections import Counter
from typing import Any

import altair as alt
import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.model.mapping import REVIEWS, Outcome, mapped
from ontolace.model.text import markdown_text
from ontolace.ui.text import show_conflict

_SHOWN = 20


def show(session: ReviewSession) -> None:
    run, pairs = session.run, session.pairs()
    mappings = mapped(pairs)
    reviews = Counter(candidate.mapping.review for candidate in pairs)
    st.header(markdown_text(run.alignment), anchor=False)
    st.caption(markdown_text(f"{run.source} to {run.target} · run {run.number} of {run.finished_at[:10]}"))
    counts = {"Mappings": len(mappings)} | {r.title(): reviews[r] for r in REVIEWS}
    for column, (title, count) in zip(st.columns(len(counts)), counts.items(), strict=True):
        column.metric(title, f"{count:,}", border=True)
    left, right = st.columns([3, 2], gap="large")
    left.subheader("Scores", anchor=False)
    left.altair_chart(_histogram(session), height=230)
    right.subheader("Origin and status", anchor=False)
    kinds = Counter((mapping.origin, mapping.status) for mapping in mappings).most_common()
    right.dataframe([{"Origin": o, "Status": s, "Mappings": n} for (o, s), n in kinds], hide_index=True)
    coverage = st.container()
    _coherence(session)
    _wording(session)
    with st.expander("Settings and timings"):
        left, right = st.columns(2)
        left.dataframe(
            [
                {"Setting": k, "Value": str(v)}
                for k, v in run.settings.items()
                if v is not None and k not in ("asked", "rules", "lessons")
            ]
        )
        right.dataframe([{"Stage": stage, "Seconds": seconds} for stage, seconds in run.timings.items()])
    # Last, because it is the only part that needs the ontologies.
    for side, column in enumerate(coverage.columns(2, gap="large")):
        column.subheader(markdown_text(f"Coverage of {(run.source, run.target)[side]}"), anchor=False)
        hierarchy, partnered = session.hierarchies[side], {mapping.pair[side] for mapping in mappings}
        rows = [
            {
                "Branch": hierarchy.entities[iri].label,
                "Classes": len(own),
                "Mapped": round(len(own & partnered) / len(own), 2),
            }
            for iri, own in hierarchy.main_branches.items()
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


def _wording(session: ReviewSession) -> None:
    learnt, given = session.learnt(), session.run.record.rules
    if learnt or given:
        st.subheader("Rules for reading labels", anchor=False)
    if learnt:
        st.caption(
            "A filler is a word that does not matter, and a swap two words that stand for each other. "
            "To correct one, match again with a rules file that forbids or adds it."
        )
        rows = [
            {
                "Learnt": r.kind,
                "Words": " = ".join(r.words),
                "Seen": r.seen,
                "Used": r.used,
                "Because": r.reason,
            }
            for r in learnt
        ]
        st.dataframe(rows, hide_index=True)
    if given:
        st.dataframe(
            [dict(zip(("Given", "Text", "Same as"), row, strict=True)) for row in given], hide_index=True
        )


def _coherence(session: ReviewSession) -> None:
    pairs, checked = session.pairs(), session.run.record.coherence or {}
    removed = [candidate for candidate in pairs if candidate.outcome == Outcome.REMOVED]
    flagged = sum(c.is_mapped and c.mapping.warning is not None for c in pairs)
    added = sum(c.is_mapped and c.proposed not in ("", Outcome.MAPPED) for c in pairs)
    st.subheader("Coherence", anchor=False)
    how = f"a check that {'misses no conflict' if checked.get('complete') else 'may miss conflicts'}"
    st.write(
        (
            f"Repaired with {how}: {len(removed):,} removed. "
            if checked.get("checked_by")
            else "Not repaired. "
        )
        + f"Mappings with side effects: {flagged:,}. "
        + f"Added by reviewers: {added:,}. Learning checks those that are new." * bool(added)
    )
    for candidate in removed[:_SHOWN]:
        if candidate.conflict:
            with st.expander(
                markdown_text(f"{candidate.mapping.subject_label} = {candidate.mapping.object_label}")
            ):
                show_conflict(candidate.conflict)

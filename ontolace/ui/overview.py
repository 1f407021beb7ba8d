"""The page that sums an alignment up."""

from collections import Counter
from typing import Any

import altair as alt
import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core import migrations
from ontolace.core.mapping import REVIEWS, mapped
from ontolace.core.text import markdown_text
from ontolace.review.results import Progress
from ontolace.ui import asking
from ontolace.ui.coherence import show_repair, warn_if_incoherent
from ontolace.ui.messages import told, without_paths
from ontolace.ui.picture import show_picture
from ontolace.ui.text import ORIGINS

_ATTENTION = {
    "disputed": "Reviewers disagree about these.",
    "changed": "A new release has changed a class of these.",
    "flagged": "Through these mappings, classes of one ontology become equal, or kinds of each other.",
    "doubtful": "The matcher is in doubt about these.",
    "unsure": "A reviewer was unsure of these.",
}


def show(session: ReviewSession) -> None:
    run, mappings = session.run, mapped(session.pairs())
    reviews = Counter(candidate.mapping.review for candidate in session.pairs())
    counts = ", ".join(f"{reviews[review]:,} {review}" for review in REVIEWS if reviews[review])
    st.markdown(
        f"**{markdown_text(run.alignment)}** has **{len(mappings):,}** mappings, as of run {run.number} "
        f"of {run.finished_at[:10]}. "
        + (f"Reviewed pairs: {counts}." if counts else "No pair has been reviewed yet.")
    )
    show_picture(session)
    _attention(session)
    show_repair(session)
    _training(session)
    _team(session)
    _wording(session)
    with st.expander("Scores"):
        left, right = st.columns([3, 2], gap="large")
        left.altair_chart(_histogram(session), height=230)
        kinds = Counter((ORIGINS[mapping.origin], mapping.status) for mapping in mappings).most_common()
        right.dataframe([{"Found by": o, "Status": s, "Mappings": n} for (o, s), n in kinds], hide_index=True)
    with st.expander("Settings and timings"):
        left, right = st.columns(2)
        left.dataframe(
            [
                {"Setting": k, "Value": without_paths(str(v))}
                for k, v in migrations.run_settings(run.settings).items()
                if v is not None and k not in ("asked", "rules", "word_weights", "held_back", "coherence")
            ]
        )
        right.dataframe([{"Stage": stage, "Seconds": seconds} for stage, seconds in run.timings.items()])


def _attention(session: ReviewSession) -> None:
    st.subheader("Needs attention", anchor=False)
    warn_if_incoherent(session)
    found = session.attention()
    for kind, claims in found.items():
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button(f"Review {len(claims):,}", key=f"attention {kind}"):
                asking.review_only(session, claims)
            is_suggestion = kind == "doubtful" and session.run.record.suggests
            st.write("These are the likeliest additions to your set." if is_suggestion else _ATTENTION[kind])
    if held := session.held_back():
        st.info(
            f"{len(held):,} decision(s) were made on other versions, and count "
            "again after an update. Versions lists them."
        )
    if not (found or held or session.conflicts()):
        st.write("No pair is disputed, changed or doubtful.")


def _histogram(session: ReviewSession) -> Any:
    bins = Counter(
        (min(int(c.mapping.weight * 20), 19) / 20, "Mapped" if c.is_mapped else "Not mapped")
        for c in session.pairs()
        if c.mapping.score is not None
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
        st.subheader("What training gave", anchor=False)
        if training.before is None or training.after is None:
            st.write(
                told(
                    f"The model was not fine-tuned: {training.skipped}."
                    if training.skipped
                    else f"The model was fine-tuned for {training}."
                )
            )
            return
        st.write(
            f"The model was fine-tuned on {training.examples:,} examples from these ontologies. On examples "
            f"that were held back, it ranked a true pair above a false one {training.before:.1%} of the time "
            f"before, and {training.after:.1%} after. "
            f"So the {'fine-tuned' if training.kept else 'pretrained'} model is used."
        )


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


def _agreement(one: Progress) -> str:
    if not one.shared:
        return "No pair in common"
    return f"{one.agreed:,} of {one.shared:,} ({one.agreed / one.shared:.0%})"

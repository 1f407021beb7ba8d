"""The page that scores alignments against a reference."""

from typing import Any

import altair as alt
import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.mapping import Mapping
from ontolace.core.text import markdown_text
from ontolace.evaluate.metrics import Evaluation
from ontolace.ui import asking, context, session_state
from ontolace.ui.messages import told
from ontolace.ui.tables import show_table

_UNIT = alt.Scale(domain=[0, 1])


def show(session: ReviewSession) -> None:
    left, right = st.columns(2, gap="large")
    upload = _reference(left)
    runs = {name: run for name, run in context.current_runs().items() if name != session.run.alignment}
    other = session_state.kept(
        right.selectbox,
        "Compare with",
        "compared",
        None,
        options=list(runs),
        placeholder="Another alignment",
        index=None,
    )
    sessions = [session, *([context.session(runs[other])] if other else [])]
    if upload:
        with context.uploaded(upload) as path:
            results = [one.evaluate(path) for one in sessions]
        for warning in results[0].warnings:
            st.warning(told(warning.replace(str(path), path.name)))
        for one, scores in zip(sessions, results, strict=True):
            _figures(f"{one.run.alignment} against {path.name}", scores)
        _charts(results[0])
        _lists(session, {"Wrong mappings": results[0].false_positives, "Missed mappings": results[0].misses})
    elif not other:
        st.info(
            "Upload a reference as SSSOM, Alignment RDF or a table, or pick an alignment to compare with."
        )
    if other:
        found = session.compare(sessions[1])
        st.subheader(f"In both alignments: {len(found.shared):,}", anchor=False)
        _lists(
            session,
            {f"Only in {session.run.alignment}": found.only_first, f"Only in {other}": found.only_second},
        )


def _reference(column: Any) -> Any:
    """The session state keeps the reference, so that it outlasts a visit to Review."""
    remembered = session_state.of_alignment()
    key = f"reference {session_state.whole()['alignment']} {remembered.get('references', 0)}"

    def keep() -> None:
        upload = st.session_state[key]
        remembered["reference"] = upload and (upload.getvalue(), upload.name)

    if not column.file_uploader("Reference mappings", key=key, on_change=keep) and remembered.get(
        "reference"
    ):
        forgotten = {"reference": None, "references": remembered.get("references", 0) + 1}
        column.button(
            markdown_text(f"Remove {remembered['reference'][1]}"),
            on_click=remembered.update,
            args=(forgotten,),
            icon=":material/close:",
        )
    return remembered.get("reference") and context.as_upload(*remembered["reference"])


def _figures(title: str, scores: Evaluation) -> None:
    st.caption(markdown_text(title))
    figures = {
        "Precision": scores.precision,
        "Recall": scores.recall,
        "F1": scores.f1,
        "Recall of hard pairs": scores.recall_plus,
    }
    counts = (
        f"{scores.correct:,} of {scores.predicted:,} are right",
        f"{scores.correct:,} of {scores.expected:,} were found",
        f"Leaves out {scores.ignored:,} that the reference does not judge" if scores.ignored else "",
        "Counts only the pairs that share no label",
    )
    for column, (name, value), count in zip(st.columns(4), figures.items(), counts, strict=True):
        with column.container(border=True):
            st.metric(name, None if value is None else f"{value:.3f}")
            st.caption(count)


def _charts(scores: Evaluation) -> None:
    left, right = st.columns(2, gap="large")
    points = scores.curve()
    rows: list[dict[str, Any]] = [
        {"Threshold": point.threshold, "Measure": name.title(), "Value": getattr(point, name)}
        for point in points[:: -max(len(points) // 200, 1)]
        for name in ("precision", "recall", "f1")
    ]
    curve = alt.Chart({"values": rows}, title="With a higher threshold").mark_line()
    y = alt.Y("Value:Q", scale=_UNIT, title=None)
    left.altair_chart(curve.encode(alt.X("Threshold:Q"), y, alt.Color("Measure:N", title=None)), height=280)
    bins = alt.Chart({"values": [one._asdict() for one in scores.calibration()]}, title="Calibration")
    axes = (
        alt.X("score:Q", scale=_UNIT, title="Score"),
        alt.Y("precision:Q", scale=_UNIT, title="Share that is right"),
    )
    ideal = alt.Chart({"values": [{"score": v, "precision": v} for v in (0, 1)]}).mark_line(color="#adb5bd")
    dots = bins.mark_circle(size=90, color="#0b7285").encode(*axes, tooltip=["mappings:Q"])
    right.altair_chart(dots + ideal.encode(*axes), height=280)


def _lists(session: ReviewSession, lists: dict[str, tuple[Mapping, ...]]) -> None:
    for column, (title, mappings) in zip(st.columns(2, gap="large"), lists.items(), strict=True):
        column.markdown(f"**{markdown_text(title)}: {len(mappings):,}.** Tick one to open it in Review.")
        rows = {
            "Subject": [m.subject_label or m.subject for m in mappings],
            "Object": [m.object_label or m.object for m in mappings],
        }
        with column:
            event = show_table(rows, title, key=title, on_select="rerun", selection_mode="single-row")
        for row in event["selection"]["rows"]:
            if asking.is_pair(session, mappings[row].claim):
                asking.open_in_review(mappings[row].claim)
            column.warning("This pair is not between two current classes of the alignment's ontologies.")

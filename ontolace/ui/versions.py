"""The page for a new release, and for an alignment's history."""

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.model.change import Difference
from ontolace.model.errors import InputError
from ontolace.model.text import markdown_text
from ontolace.ui import context
from ontolace.ui.start import show_job


def show(session: ReviewSession) -> None:
    st.header("Versions", anchor=False)
    run, job = session.run, context.workspace().job
    if show_job(job, "update"):
        return
    with st.form("update"):
        sides = zip(("source", "target"), (run.source, run.target), st.columns(2, gap="large"), strict=True)
        uploads = {
            side: place.file_uploader(markdown_text(f"A release after {now}")) for side, now, place in sides
        }
        if st.form_submit_button("Update", type="primary"):
            if not any(uploads.values()):
                raise InputError("Upload a new release of the source, of the target, or of both")
            job.start("update", alignment=run.alignment, **uploads)
            st.rerun()
    runs = [one for one in context.workspace().list().runs if one.alignment == run.alignment][::-1]
    if len(runs) > 1:
        titles = {
            r.number: f"Run {r.number} of {r.finished_at[:10]}: {r.source} to {r.target}" for r in runs[1:]
        }
        with st.container(horizontal=True, vertical_alignment="bottom"):
            number = st.selectbox("Changes since", list(titles), format_func=titles.__getitem__)
            st.button("Restore that run", on_click=_restore, args=(run.alignment, number))
        _changes(session, _difference(run.alignment, number, run.number, run.finished_at))


@st.cache_resource(max_entries=4, show_spinner="Comparing the runs")
def _difference(alignment: str, old: int, new: int, finished_at: str) -> Difference:
    return context.workspace().diff(f"{alignment}@{old}", f"{alignment}@{new}")


def _changes(session: ReviewSession, found: Difference) -> None:
    claims = {(change.subject, change.object, change.relation) for change in (*found.added, *found.removed)}
    queue = session.queue()
    opened = [q for q in queue if q.candidate.mapping.is_waiting]
    wanted = {
        q.candidate.mapping.claim
        for q in queue
        if q.candidate.mapping.is_waiting or q.candidate.mapping.claim in claims
    }
    if st.button(f"Review just these {len(wanted):,}", type="primary", disabled=not wanted):
        st.session_state["only"] = session.run.alignment, wanted
        st.switch_page(st.session_state["pages"]["review"])
    columns = "Subject", "Object", "Why"
    lists = {
        "Needs review": [
            (m.subject_label, m.object_label, q.reason) for q in opened for m in [q.candidate.mapping]
        ]
    }
    lists |= {
        title: [(c.subject_label, c.object_label, c.reason) for c in own]
        for title, own in found.lists.items()
    }
    tables = {title: [dict(zip(columns, row, strict=True)) for row in rows] for title, rows in lists.items()}
    tables["Ontology changes"] = [
        {"Kind": c.kind, "Change": c.text} for c in (*found.source_changes, *found.target_changes)
    ]
    for tab, rows in zip(
        st.tabs([f"{title} ({len(rows):,})" for title, rows in tables.items()]), tables.values(), strict=True
    ):
        tab.dataframe(rows, hide_index=True) if rows else tab.caption("None.")


@context.action
def _restore(alignment: str, number: int) -> str:
    return f"Run {context.workspace().restore(alignment, number).number} has the mappings of run {number}"

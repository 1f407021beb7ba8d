"""The page for a new release, and for an alignment's history."""

from collections.abc import Iterable

import streamlit as st

from ontolace.api.acts import KeptRun, replaced_run
from ontolace.api.review_session import ReviewSession
from ontolace.core.decision import Decision
from ontolace.core.errors import InputError
from ontolace.core.mapping import RELATION_WORDS, Mapping
from ontolace.core.text import markdown_text
from ontolace.ui import asking, context, session_state, undo
from ontolace.ui.messages import told
from ontolace.ui.start import show_failure, show_progress
from ontolace.ui.tables import show_table
from ontolace.updates.results import Difference, MappingChange

Rows = list[dict[str, object]]


def show(session: ReviewSession) -> None:
    run, job = session.run, context.workspace().job
    with st.container():
        is_running, state = show_progress(job), job.state()
        if state.verb == "update" and state.alignment == run.alignment:
            show_failure(state)
            if state.run == run.number:
                # The counts stand once, below, since decisions change them.
                st.success(
                    markdown_text(
                        f"{run.alignment} is up to date, at run {run.number}: {run.source} to {run.target}."
                    )
                )
                for warning in state.warnings:
                    st.warning(told(warning))
    with st.form(f"update {run.alignment} {run.number}"):
        sides = zip(("source", "target"), (run.source, run.target), st.columns(2, gap="large"), strict=True)
        uploads = {
            side: place.file_uploader(markdown_text(f"A release after {now}")) for side, now, place in sides
        }
        if st.form_submit_button("Update", type="primary", disabled=is_running):
            if not any(uploads.values()):
                raise InputError("Upload a new release of the source, of the target, or of both")
            undo.start_job("update", alignment=run.alignment, **uploads)
            st.rerun()
    earlier = [one for one in context.workspace().list().runs if one.alignment == run.alignment][-2::-1]
    if earlier and not is_running:
        titles = {
            r.number: f"Run {r.number} of {r.finished_at[:10]}: {r.source} to {r.target}" for r in earlier
        }
        with st.container(horizontal=True, vertical_alignment="bottom"):
            options = {"options": list(titles), "format_func": titles.__getitem__}
            number = session_state.kept(
                st.selectbox, "Changes since", f"before {run.number}", earlier[0].number, None, **options
            )
            if st.button("View that run"):
                _view(run.alignment, number)
            if st.button("Restore that run"):
                _preview(run.alignment, number)
        moment = run.finished_at, [decision.id for decision in session.recorded()]
        _changes(session, _difference(run.alignment, number, run.number, moment))


@st.cache_resource(max_entries=4, show_spinner="Comparing the runs")
def _difference(alignment: str, old: int, new: int, moment: object) -> Difference:
    return context.workspace().diff(f"{alignment}@{old}", f"{alignment}@{new}")


def _changes(session: ReviewSession, found: Difference) -> None:
    """The button opens just the pairs that the first tab lists."""
    opened = session.opened_by(found)
    if st.button(f"Review just these {len(opened):,}", type="primary", disabled=not opened):
        asking.review_only(session, {mapping.claim for mapping, _ in opened})
    tables = {"Needs review": [_pair(mapping) | {"Why": reason} for mapping, reason in opened]}
    lists = {title: [c for c in changes if not c.by_review] for title, changes in found.lists.items()}
    lists["By reviewers"] = [c for c in (*found.added, *found.removed) if c.by_review]
    gone = {(change.subject, change.object): change for change in found.removed}
    # A mapping that a release has removed stays listed when a reviewer accepts its successor.
    replaced = (gone[c.previous] for c in lists["By reviewers"] if c.previous in gone)
    lists["Removed"] += [change for change in replaced if not change.by_review]
    names: dict[object, str] = {pair: " ".join(map(str, _pair(c).values())) for pair, c in gone.items()}
    for title, changes in lists.items():
        has_previous = any(change.previous for change in changes)
        tables[title] = [
            _pair(change)
            | ({"In place of": names.get(change.previous, "")} if has_previous else {})
            | {"Why": change.reason}
            for change in changes
        ]
    tables["Ontology changes"] = [
        {"In": version, "Change": change.text}
        for version, changes in (
            (session.run.source, found.source_changes),
            (session.run.target, found.target_changes),
        )
        for change in changes
    ]
    if held := session.held_back():
        tables["Held back"] = _decisions(held)
    _tabs(tables, "changes")


@st.dialog("An earlier run", width="large")
def _view(alignment: str, number: int) -> None:
    mappings = context.workspace().mappings(alignment, run=number)
    st.write(f"Run {number} had {len(mappings):,} mappings when it was made.")
    show_table([_pair(m) | {"Score": m.score, "Status": m.status} for m in mappings], f"run {number}")


@st.dialog("Restore an earlier run", width="large")
def _preview(alignment: str, number: int) -> None:
    found = context.workspace().preview_restore(alignment, number)
    st.write(markdown_text(found.summary))
    st.caption("A restored run has no candidates, so the queue is shorter until you match again.")
    _tabs(
        {
            "Added": list(map(_pair, found.added)),
            "Removed": list(map(_pair, found.removed)),
            "Held back": _decisions(found.held_back),
        },
        "restore",
    )
    if st.button(f"Restore run {number}", type="primary"):
        context.action(_restore)(alignment, number, found.summary)
        st.rerun()


def _restore(alignment: str, number: int, summary: str) -> str:
    acts, before = (
        undo.acts_of(context.current_session(alignment)),
        KeptRun.of(context.workspace(), alignment),
    )
    after = context.workspace().restore(alignment, number)
    acts.add(replaced_run(f"restoring run {number}", before, after))
    return f"Run {after.number} restores run {number}. {summary}"


def _tabs(tables: dict[str, Rows], name: str) -> None:
    tabs = st.tabs([f"{title} ({len(rows):,})" for title, rows in tables.items()])
    for tab, (title, rows) in zip(tabs, tables.items(), strict=True):
        with tab:
            show_table(rows, f"{name} {title.lower()}") if rows else st.caption("None.")


def _pair(pair: Mapping | MappingChange) -> dict[str, object]:
    return {
        "Subject": pair.subject_label,
        "Relation": RELATION_WORDS[pair.relation],
        "Object": pair.object_label,
    }


def _decisions(decisions: Iterable[Decision]) -> Rows:
    return [_pair(d.mapping) | {"Verdict": d.verdict, "Reviewer": d.reviewer} for d in decisions]

"""The page that writes an alignment out."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import streamlit as st

from ontolace.api.acts import withdrawn
from ontolace.api.review_session import ReviewSession
from ontolace.core.curated import IfMissing
from ontolace.core.errors import InputError, caught_warnings
from ontolace.core.files import scratch_folder
from ontolace.core.mapping import Status
from ontolace.core.text import markdown_text
from ontolace.curation.results import IntoResult
from ontolace.exchange.formats import read_mappings
from ontolace.ui import asking, context, session_state, undo
from ontolace.ui.coherence import warn_if_incoherent
from ontolace.ui.messages import told

FORMATS = {
    ".sssom.tsv": ("SSSOM", "With reviewers, comments and rejections"),
    ".sssom.json": ("SSSOM JSON", "The same, for programs"),
    ".csv": ("Spreadsheet", "To fill in, and to record on the Table page"),
    ".xlsx": ("Crosswalk table", "Every source code with its targets, and the targets that nothing reaches"),
    ".fhir.json": ("FHIR R4 ConceptMap", "For terminology servers"),
    ".r5.fhir.json": ("FHIR R5 ConceptMap", "The same, for the later release of FHIR"),
    ".usagi.csv": ("Usagi", "To go on in OHDSI's tool. The target must be OMOP's"),
    ".source_to_concept_map.csv": ("OMOP source_to_concept_map", "For an ETL. The target must be OMOP's"),
    ".rdf": ("OAEI Alignment", "For other matchers and their evaluation. Leaves out merely related pairs"),
    ".tsv": ("Bio-ML", "Subject, object and score"),
    ".owl": ("Bridge axioms", "To merge the ontologies"),
    ".ttl": ("SKOS", "Mapping triples in Turtle"),
    ".robot.tsv": ("ROBOT template", "To put the mappings into the source ontology"),
    ".obo": ("OBO xrefs", "Stanzas to merge into the source ontology"),
}


def show(session: ReviewSession) -> None:
    top, scope = st.container(), context.scope()
    if scope["under"] or scope["unmapped"]:
        parts = [f"the branch {scope['under']}"] * bool(scope["under"]) + ["unmapped classes"] * scope[
            "unmapped"
        ]
        st.info(markdown_text(f"The download is narrowed to {' and '.join(parts)}, as the sidebar says."))
        st.button("Export everything", on_click=asking.widen)
    if session.curated:
        _hand_back(session)
        st.subheader("Or as a new file", anchor=False)
    left, right = st.columns(2, gap="large")
    # A crosswalk's CSV is two files, which a workbook holds in one.
    endings = (
        [".xlsx", *(e for e in FORMATS if e not in (".xlsx", ".csv"))]
        if session.run.record.is_crosswalk
        else list(FORMATS)
    )
    titles, captions = zip(*map(FORMATS.__getitem__, endings), strict=True)
    ending = endings[
        titles.index(
            session_state.kept(left.radio, "Format", "format", titles[0], options=titles, captions=captions)
        )
    ]
    statuses = session_state.kept(
        right.multiselect, "Status", "statuses", [], options=list(map(str, Status)), placeholder="Any"
    )
    least = session_state.kept(right.slider, "Minimum score", "least", 0.0, min_value=0.0, max_value=1.0)
    right.caption("Accepted mappings and rejections are exported whatever their score.")
    run, last = session.run, [decision.id for decision in session.recorded()[-1:]]
    moment = (
        run.number,
        run.finished_at,
        len(session.recorded()),
        last,
        context.workspace().settings(run.alignment),
    )
    content, mappings, others, notes = _file(
        run.alignment, ending, {"statuses": statuses, "min_score": least, **scope}, moment
    )
    # The bytes are given, and not a function: Streamlit deletes a function's file when any other tab reruns.
    right.download_button(
        f"Download {mappings:,} mappings" + f" and {others:,} other row(s)" * bool(others),
        content,
        name := re.sub(r"[^\w.\-]+", "-", run.alignment) + ending,
        type="primary",
        on_click="ignore",
        disabled=not (mappings or others),
    )
    right.caption(markdown_text(f"It is saved as {name}."))
    for note in notes:
        right.warning(told(note))
    if others:
        right.caption("The other rows are rejections, and classes with no match.")
    if Status.REJECTED in statuses and ".sssom" not in ending:
        right.warning("Only SSSOM can hold rejections.")
    with top:
        warn_if_incoherent(session)


def _hand_back(session: ReviewSession) -> None:
    with st.container(border=True):
        st.subheader("Your curated set", anchor=False)
        newer = context.file_uploader(
            st,
            markdown_text(f"If {session.curated} has been edited meanwhile, upload it as it is now"),
            uploader := f"newer {session.run.alignment}",
            help="Your decisions are then merged with those edits, in this download and in later ones",
        )
        if newer:
            st.caption(
                "Its new rows are in the download. To see them in Review too, match again with it on Start."
            )
        scope = context.scope()

        def offered(missing: IfMissing | None) -> tuple[bytes, IntoResult, Callable[[], None]]:
            with context.uploaded(newer) if newer else nullcontext() as path:
                return session.offered(path, missing, **scope)

        def withdraw() -> None:
            before, acts = session.recorded(), undo.acts_of(session)
            with context.uploaded(newer) if newer else nullcontext() as path:
                session.updated(path, missing="withdraw", **scope)
            context.empty_uploader(uploader)
            left = {decision.id for decision in session.recorded()}
            if gone := [decision for decision in before if decision.id not in left]:
                was_learnt = context.current_session(session.run.alignment).run.number != session.run.number
                acts.add(withdrawn(session.run.alignment, gone, was_learnt))

        def downloaded() -> None:
            hand_out()
            context.empty_uploader(uploader)

        try:
            content, result, hand_out = offered(None)
            if lost := result.missing:
                st.warning(
                    f"The file lacks the rows of {len(lost):,} earlier decision(s). If a merge has lost "
                    "them, download it with them. If they were deleted on purpose, withdraw the decisions."
                )
                st.text("\n".join(row.text for row in lost))
                st.button("Withdraw these decisions", on_click=context.action(withdraw))
                content, result, hand_out = offered("write")
        except InputError as error:
            st.error(told(error))
            return
        st.write(markdown_text(result.summary))
        for warning in result.warnings:
            st.warning(told(warning.replace(str(result.output), result.output.name)))
        title = markdown_text(f"Download {result.output.name} with the decisions")
        st.download_button(
            title,
            content,
            result.output.name,
            type="primary",
            on_click=context.action(downloaded),
        )


@st.cache_resource(max_entries=4, show_spinner="Writing the file")
def _file(
    alignment: str, ending: str, filters: dict[str, Any], moment: object
) -> tuple[bytes, int, int, list[str]]:
    """Write the file as it is at a ``moment``. Count its mappings and its other rows, and give warnings."""
    with scratch_folder() as folder:
        with caught_warnings() as warnings:
            count = context.workspace().export(alignment, path := folder / f"out{ending}", **filters)
        notes = [warning.replace(str(path), "The file") for warning in warnings]
        if ".sssom" not in ending:
            return path.read_bytes(), count, 0, notes
        written = read_mappings(path, lenient=True)
        return path.read_bytes(), len(written.mappings), len(written.refused), notes

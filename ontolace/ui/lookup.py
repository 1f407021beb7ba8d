"""The page that finds the classes for pasted strings or for a table's column, and lets the user pick."""

import uuid
from pathlib import Path
from typing import Any

import streamlit as st

from ontolace.api.acts import correct
from ontolace.api.workspace import Workspace
from ontolace.core.errors import InputError, caught_warnings
from ontolace.core.files import scratch_folder
from ontolace.core.progress import ProgressEvent
from ontolace.core.text import collapse, markdown_text
from ontolace.lookup.corrections import NO_CLASS, key_of
from ontolace.lookup.results import CORRECTED, Fit, Lookup, Match
from ontolace.ui import context, session_state, undo
from ontolace.ui.messages import told

_PAGE = 20
_FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "SSSOM": ".sssom.tsv"}


def show() -> None:
    stored = list(dict.fromkeys(version.ontology for version in context.workspace().list().versions))
    with st.form("lookup"):
        left, right = st.columns(2, gap="large")
        pasted = left.text_area("Strings, one to a line", height=122)
        table = left.file_uploader("Or a table", help="CSV, TSV or XLSX")
        column = left.text_input("Its column", placeholder="Needed if it has several")
        sheet = left.text_input("Its sheet", placeholder="Needed if several could be meant")
        names = right.multiselect("Ontologies, in order of preference", stored)
        upload = right.file_uploader("Or a new ontology", help="It is stored in the workspace")
        under = right.text_input("Only this branch", placeholder="A class's label or identifier")
        is_asked = st.form_submit_button("Look up", type="primary")
    if is_asked:
        if not (table or pasted.strip()) or not (names or upload):
            raise InputError("Give some strings or a table, and pick or upload an ontology")
        if table and pasted.strip():
            raise InputError("Give either strings or a table")
        place = {"column": column.strip() or None, "sheet": sheet.strip() or None}
        _start(table, pasted, place if table else {}, names, upload, under.strip() or None)
    if "looked up" in session_state.whole():
        _results()


def _start(
    table: Any, pasted: str, place: dict[str, str | None], names: list[str], upload: Any, under: str | None
) -> None:
    bar = st.empty()

    def report(event: ProgressEvent) -> None:
        bar.progress(
            min(event.done / (event.total or 1), 1.0) if event.total else 0.0,
            markdown_text(event.description),
        )

    session_state.whole().pop("looked up", None)
    with Workspace(progress=report) as workspace, caught_warnings() as raised:
        if upload:
            with context.uploaded(upload) as path:
                stored = workspace.ingest(path)
            # The upload may be an older release than the one that its ontology's name stands for.
            version = f"{stored.ontology}@{stored.version}"
            names = [
                version if name == stored.ontology else name
                for name in dict.fromkeys([*names, stored.ontology])
            ]
        content, name = (table.getvalue(), table.name) if table else (pasted.encode(), "strings.txt")
        asked = {
            "content": content,
            "name": name,
            "ontologies": names,
            **place,
            "under": under,
        }
        found = _look_up(workspace, asked)[0]
    bar.empty()
    distinct = list({collapse(answer.text): answer for answer in found if answer.text.strip()}.values())
    # The order stays while the user picks, so that no row moves under the pointer.
    distinct.sort(key=lambda item: item.matches[0].score if item.matches else 0)
    session_state.whole()["looked up"] = {
        "asked": asked,
        "found": distinct,
        "number": uuid.uuid4().hex,
        "picked": set(),
    }
    undo.acts_on("Lookup").clear()
    if table:
        st.caption(markdown_text(f"Read {found.place}."))
    for warning in (*found.warnings, *raised):
        st.warning(told(warning))


def _look_up(workspace: Workspace, asked: dict[str, Any], ending: str = "") -> tuple[Any, bytes]:
    """Look the strings up, and with an ``ending`` give the bytes of such a file too."""
    file = context.as_upload(asked["content"], asked["name"])
    with context.uploaded(file) as path, scratch_folder() as folder:
        output = folder / f"out{ending}" if ending else None
        options: dict[str, Any] = {key: asked.get(key) for key in ("column", "sheet", "under")}
        # Corrections in the table were remembered with the first lookup, and must not undo later picks.
        found = workspace.lookup_table(
            path, asked["ontologies"], output=output, remember=not ending, **options
        )
        return found, output.read_bytes() if output else b""


def _results() -> None:
    state = session_state.whole()["looked up"]
    asked, found = state["asked"], state["found"]
    if state.pop("is stale", False):
        # A correction also holds for other spellings of its string.
        again = context.workspace().lookup(
            [one.text for one in found if key_of(one.text) in state["picked"]],
            asked["ontologies"],
            under=asked["under"],
        )
        by_text = {one.text: one for one in again}
        found[:] = [by_text.get(one.text, one) for one in found]
        state.update(files={}, turn=uuid.uuid4().hex)
    answered = sum(answer.best is not None for answer in found)
    st.subheader(f"{answered:,} of {len(found):,} distinct strings have an answer", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        title = (
            st.segmented_control("Format", list(_FORMATS), default="CSV", label_visibility="collapsed")
            or "CSV"
        )
        if (ending := _FORMATS[title]) not in state.setdefault("files", {}):
            state["files"][ending] = _look_up(context.workspace(), asked, ending)[1]
        name = f"{Path(asked['name']).stem}-classes{ending}"
        st.download_button(
            f"Download as {title}", state["files"][ending], name, type="primary", on_click="ignore"
        )
        pages = range(0, len(found), _PAGE)
        start = (
            st.selectbox(
                "Rows",
                pages,
                format_func=lambda n: f"{n + 1:,} to {min(n + _PAGE, len(found)):,}",
                label_visibility="collapsed",
                width=160,
                key=f"rows{state['number']}",
            )
            if len(pages) > 1
            else 0
        )
    st.caption(
        markdown_text(f"Searched {' and '.join(asked['ontologies'])}. The least certain come first. ")
        + " What you pick is remembered for that ontology, and is in the download."
    )
    for place, answer in list(enumerate(found))[start : start + _PAGE]:
        text, choice, why = st.columns([2, 3, 2], vertical_alignment="center")
        text.text(answer.text)
        options: dict[str, str | None] = {_told(match): match.iri for match in answer.matches}
        options |= {"No class": NO_CLASS} | ({"Forget my choice": None} if answer.corrected else {})
        key = f"pick{state['number']} {place} {state.get('turn')}"
        choice.selectbox(
            markdown_text(f"Class of {answer.text}"),
            options,
            0 if answer.best or answer.corrected else None,
            key=key,
            placeholder="No answer. Pick one, or type an identifier",
            label_visibility="collapsed",
            accept_new_options=True,
            on_change=_pick,
            args=(place, key, options),
        )
        why.caption(markdown_text(_reason(answer)))


@context.action
def _pick(place: int, key: str, options: dict[str, str | None]) -> None:
    state, picked, workspace = session_state.whole()["looked up"], st.session_state[key], context.workspace()
    answer, asked, after = state["found"][place], state["asked"], options.get(picked, picked)
    # The boxes are drawn anew in any case, so that none keeps what was refused.
    state.update({"is stale": True, "picked": {*state["picked"], key_of(answer.text)}})
    undo.acts_on("Lookup").add(correct(workspace, answer.text, after, asked["ontologies"], asked["under"]))


def _told(match: Match) -> str:
    return f"{match.label} ({match.curie})" + f" {match.score:.2f}" * (match.note != CORRECTED)


def _reason(found: Lookup) -> str:
    if not (best := found.best):
        return CORRECTED * found.corrected
    fit = "The same" if best.relation is Fit.SAME else f"The class is {best.relation}"
    return best.note if best.note == CORRECTED else f'{fit}, by "{best.matched}". {best.note}'

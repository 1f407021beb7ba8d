"""What surrounds every page: login, navigation, the chosen alignment, and errors as messages."""

import logging
from collections.abc import Callable
from functools import partial

import streamlit as st

from ontolace.api.front_end import has_login
from ontolace.api.review_session import ReviewSession
from ontolace.model.errors import OntolaceError, one_line
from ontolace.model.text import markdown_text
from ontolace.ui import context, evaluation, explore, export, lookup, overview, review, start, table, versions

_PAGES: dict[str, Callable[[ReviewSession], None]] = {
    "overview": overview.show,
    "review": review.show,
    "table": table.show,
    "explore": explore.show,
    "evaluate": evaluation.show,
    "versions": versions.show,
    "export": export.show,
}


def show() -> None:
    st.set_page_config("Ontolace", layout="wide")
    st.html(context.STYLE)
    if has_login() and not st.user.is_logged_in:
        st.button("Log in", on_click=st.login, type="primary")
        return
    context.warm_up()
    # They have no icons: Streamlit would fetch the open page's from a CDN, for the browser's tab.
    pages = {"start": st.Page(start.show, title="Start", default=True)} | {
        name: st.Page(partial(_on_alignment, draw), title=name.title(), url_path=name)
        for name, draw in _PAGES.items()
    }
    pages["lookup"] = st.Page(lookup.show, title="Lookup", url_path="lookup")
    st.session_state["pages"] = pages
    page = st.navigation(list(pages.values()))
    try:
        page.run()
    except OntolaceError as error:
        st.error(markdown_text(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A page failed")
        st.error(markdown_text(f"{type(error).__name__}: {one_line(error)}"))


def _on_alignment(draw: Callable[[ReviewSession], None]) -> None:
    """The address holds the alignment and the reviewer, so that a reload keeps them."""
    runs = {run.alignment: run for run in context.workspace().list().runs if run.current}
    if not runs:
        st.info("There is no alignment yet.")
        st.page_link(st.session_state["pages"]["start"], label="Start one")
        return
    state, names = st.session_state, list(runs)
    newest = max(names, key=lambda name: runs[name].finished_at)
    wanted = state.get("alignment") or st.query_params.get("alignment")
    state["alignment"] = wanted if wanted in runs else newest
    name = st.sidebar.selectbox("Alignment", names, key="alignment")
    if has_login():
        state["reviewer"] = str(st.user.get("email") or st.user.get("name") or st.user.get("sub"))
    else:
        state["reviewer"] = state.get(
            "reviewer", st.query_params.get("reviewer") or context.workspace().settings()["reviewer"]
        )
        st.query_params["reviewer"] = st.sidebar.text_input("Reviewer", key="reviewer")
    st.query_params["alignment"] = name
    _ask_scope(name)
    if problem := state.pop("problem", None):
        st.error(markdown_text(problem))
    if notice := state.pop("notice", None):
        st.toast(markdown_text(notice))
    draw(context.session(runs[name]))


def _ask_scope(alignment: str) -> None:
    """The branch narrows Review, Table and Export alike."""
    state = st.session_state
    if state.setdefault("scope of", alignment) != alignment:
        state.update({"scope of": alignment, "under": "", "unmapped": False})
    state["under"] = state.get("under", st.query_params.get("under", ""))
    state["unmapped"] = state.get("unmapped", "unmapped" in st.query_params)
    under = st.sidebar.text_input(
        "Under",
        key="under",
        placeholder="A label or an identifier",
        help="Only this class, its kinds and its parts",
    )
    unmapped = st.sidebar.checkbox(
        "Only unmapped classes",
        key="unmapped",
        help="Those that the curated set, or else the alignment, does not map",
    )
    for key, value in (("under", under), ("unmapped", "1" * unmapped)):
        st.query_params.update({key: value}) if value else st.query_params.pop(key, None)

"""What surrounds every page: login, navigation, the chosen alignment, and errors as messages."""

import logging
from collections.abc import Callable
from functools import partial

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.errors import OntolaceError, one_line
from ontolace.ui import (
    asking,
    context,
    evaluation,
    explore,
    export,
    lookup,
    network,
    overview,
    review,
    session_state,
    start,
    table,
    versions,
)
from ontolace.ui.access import has_login
from ontolace.ui.text import told

_PAGES: dict[str, Callable[[ReviewSession], None]] = {
    "overview": overview.show,
    "review": review.show,
    "table": table.show,
    "explore": explore.show,
    "evaluate": evaluation.show,
    "versions": versions.show,
    "export": export.show,
}
# While a text field has the focus, the keys for decisions would type into it. And Streamlit adds a step to
# the
# browser's history for each change of the query, so that Back would never leave a page.
_SCRIPT = """<script>
if (!window.isOntolace) {
  window.isOntolace = true;
  document.addEventListener("keyup", (event) => {
    const isComment = event.target.getAttribute?.("aria-label") === "Comment";
    if (event.target.type === "text" && (event.key === "Escape" || (event.key === "Enter" && isComment)))
      event.target.blur();
  }, true);
  const push = history.pushState.bind(history), replace = history.replaceState.bind(history);
  history.pushState = (state, title, url) =>
    (new URL(url, location).pathname === location.pathname ? replace : push)(state, title, url);
}
</script>"""


def show() -> None:
    st.set_page_config("Ontolace", layout="wide")
    st.html(context.STYLE)
    if has_login() and not st.user.is_logged_in:
        st.button("Log in", on_click=st.login, type="primary")
        return
    # They have no icons: Streamlit would fetch the open page's from a CDN, for the browser's tab.
    pages = {"start": st.Page(start.show, title="Start", default=True)} | {
        name: st.Page(partial(_on_alignment, draw), title=name.title(), url_path=name)
        for name, draw in _PAGES.items()
    }
    pages["network"] = st.Page(network.show, title="Network", url_path="network")
    pages["lookup"] = st.Page(lookup.show, title="Lookup", url_path="lookup")
    st.session_state["pages"] = pages
    page = st.navigation(list(pages.values()))
    user = str(st.user.get("email") or st.user.get("name") or st.user.get("sub")) if has_login() else None
    session_state.restore(user, page.url_path)
    try:
        session_state.whole().setdefault("reviewer", context.workspace().settings()["reviewer"])
        # This shows only if it takes a while.
        with st.spinner("Starting the database. The first time, it has to be downloaded"):
            context.workspace().list()
        context.warm_up()
        page.run()
    except OntolaceError as error:
        st.error(told(error))
    except Exception as error:
        logging.getLogger(__name__).exception("A page failed")
        st.error(told(f"{type(error).__name__}: {one_line(error)}"))
    session_state.publish()
    st.sidebar.html(_SCRIPT, unsafe_allow_javascript=True)


def _on_alignment(draw: Callable[[ReviewSession], None]) -> None:
    runs = {run.alignment: run for run in context.workspace().list().runs if run.current}
    if not runs:
        st.info("There is no alignment yet.")
        st.page_link(st.session_state["pages"]["start"], label="Start one")
        return
    newest = max(runs, key=lambda name: runs[name].finished_at)
    name = session_state.kept(
        st.sidebar.selectbox, "Alignment", "alignment", newest, session_state.whole(), options=list(runs)
    )
    if has_login():
        st.sidebar.text(f"Reviewer: {context.reviewer()}")
        st.sidebar.button("Log out", on_click=st.logout)
    else:
        hint = "A name, an ORCID, or both"
        session_state.kept(
            st.sidebar.text_input,
            "Reviewer",
            "reviewer",
            "",
            session_state.whole(),
            help=hint,
            on_change=asking.leave_if_untouched,
        )
    _ask_scope()
    # One container, so that a message which comes or goes moves no widget within the page.
    with st.container():
        if problem := st.session_state.pop("problem", None):
            st.error(told(problem))
        if notice := st.session_state.pop("notice", None):
            st.toast(told(notice))
    draw(context.session(runs[name]))


def _ask_scope() -> None:
    """The branch narrows Review, Table and Export alike."""
    hints = (
        "Only this class, its kinds and its parts",
        "Those that the curated set, or else the alignment, does not map",
    )
    session_state.kept(
        st.sidebar.text_input,
        "Under",
        "under",
        "",
        placeholder="A label or an identifier",
        help=hints[0],
        on_change=asking.leave_if_untouched,
    )
    session_state.kept(
        st.sidebar.checkbox,
        "Only unmapped classes",
        "unmapped",
        False,
        help=hints[1],
        on_change=asking.leave_if_untouched,
    )

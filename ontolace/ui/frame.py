"""What surrounds every page: login, navigation, its heading, the chosen alignment, Undo, and messages."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from ontolace.core.errors import OntolaceError, one_line
from ontolace.core.run import Run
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
    undo,
    versions,
)
from ontolace.ui.access import has_login
from ontolace.ui.messages import told


@dataclass(frozen=True)
class _Page:
    """``draw`` is given the chosen alignment's review session, unless the page ``stands_alone``."""

    title: str
    purpose: str
    draw: Callable[..., None]
    has_undo: bool = False
    stands_alone: bool = False


_GROUPS = {
    "Align": [
        _Page("Start", "Align two ontologies, or two classifications.", start.show, True, True),
        _Page("Overview", "See how the two fit together, and what needs attention.", overview.show),
    ],
    "Check": [
        _Page("Review", "Decide one pair at a time, the most doubtful first.", review.show, True),
        _Page("Table", "Filter all pairs, and decide many at once.", table.show, True),
        _Page("Explore", "Browse both hierarchies with their mappings, or query the graph.", explore.show),
        _Page(
            "Evaluate",
            "Score the alignment against a reference, or compare it with another.",
            evaluation.show,
        ),
    ],
    "Publish and keep current": [
        _Page(
            "Export",
            "Download the mappings, or your curated set with the decisions in it.",
            export.show,
            True,
        ),
        _Page(
            "Versions", "Take in a new release of an ontology, and see what it changed.", versions.show, True
        ),
    ],
    "Use": [
        _Page("Lookup", "Find the classes that your own words or codes name.", lookup.show, True, True),
        _Page(
            "Network",
            "Join several alignments into clusters of classes that are the same.",
            network.show,
            True,
            True,
        ),
    ],
}
# While a text field has the focus, the keys for decisions would type into it. The second half of a double
# click would act on whatever the first has brought up. And Streamlit adds a step to the browser's history for
# each change of the query, so that Back would never leave a page.
_SCRIPT = """<script>
if (!window.isOntolace) {
  window.isOntolace = true;
  document.addEventListener("keyup", (event) => {
    const isComment = event.target.getAttribute?.("aria-label") === "Comment";
    if (event.target.type === "text" && (event.key === "Escape" || (event.key === "Enter" && isComment)))
      event.target.blur();
  }, true);
  document.addEventListener("click", (event) => {
    const button = event.target.closest(".stButton");
    if (event.detail > 1 && button && !button.closest("[class*=st-key-paging]"))
      event.stopPropagation();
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
    groups = {
        group: [
            st.Page(partial(_draw, p), title=p.title, url_path=p.title.lower(), default=p.title == "Start")
            for p in pages
        ]
        for group, pages in _GROUPS.items()
    }
    st.session_state["pages"] = {page.title.lower(): page for pages in groups.values() for page in pages}
    page = st.navigation(groups, expanded=True)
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


def _draw(page: _Page) -> None:
    heading, tools = st.columns([3, 2])
    heading.subheader(page.title, anchor=False)
    heading.caption(page.purpose)
    state = context.workspace().job.state()
    undo.follow_job(state)
    runs = context.current_runs()
    name = None if page.stands_alone else _chosen_alignment(runs)
    if page.has_undo and (name or page.stands_alone):
        # What Start has done, it has done to an alignment.
        changed = (
            state.alignment if page.title == "Start" and state.phase == "done" and state.run > 1 else name
        )
        session = context.session(runs[changed]) if changed in runs else None
        with tools.container(gap="xxsmall"):
            undo.show_undo(
                undo.acts_of(session) if session else undo.acts_on(page.title),
                session,
                page.title == "Review",
            )
    # One container, so that a message which comes or goes moves no widget within the page.
    with st.container():
        for kind, say in (("problem", st.error), ("caution", st.warning), ("notice", st.toast)):
            if message := st.session_state.pop(kind, None):
                say(told(message))
    if page.stands_alone:
        page.draw()
    elif name:
        page.draw(context.session(runs[name]))


def _chosen_alignment(runs: dict[str, Run]) -> str | None:
    if not runs:
        st.info("There is no alignment yet.")
        st.page_link(st.session_state["pages"]["start"], label="Start one")
        return None
    newest = max(runs, key=lambda name: runs[name].finished_at)
    name: str = session_state.kept(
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
    return name


def _ask_scope() -> None:
    """The branch narrows Review, Table and Export alike."""
    hints = (
        "Review, Table and Export then keep to this class, its kinds and its parts",
        "Those that the curated set, or else the alignment, does not map",
    )
    session_state.kept(
        st.sidebar.text_input,
        "Only this branch",
        "under",
        "",
        placeholder="A class's label or identifier",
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

"""What the pages share: the workspace, a run's review session, and actions that report how they went."""

import functools
import io
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ParamSpec

import streamlit as st

from ontolace.api.jobs import save_upload
from ontolace.api.review_session import ReviewSession
from ontolace.api.workspace import Workspace
from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import InputError, OntolaceError
from ontolace.core.files import scratch_folder
from ontolace.core.run import Run
from ontolace.ui import session_state

Arguments = ParamSpec("Arguments")

STYLE = """<style>
.stMainBlockContainer { padding: 3rem max(1rem, min(2.5vw, 5rem)) 5rem }
.stMainBlockContainer h3 { padding-bottom: .4rem; font-size: 1.35rem }
[data-testid=stSidebarHeader] { height: 2rem; margin: .5rem 0 0 }
[data-testid=stSidebarNavLink] { margin: 0; line-height: 1.7 }
/* At the top, a notice would cover Undo. */
[data-testid=stToastContainer] { top: auto; bottom: 1rem; pointer-events: none }
.card { border: 1px solid #8884; border-radius: .5rem; padding: .7rem 1rem; overflow-wrap: anywhere }
.stMainBlockContainer .card h3 { margin: 0; padding: 0; font-size: 1.35rem }
.card small, .card dt { opacity: .65 }
.card dl { display: grid; grid-template-columns: 5.2rem 1fr; gap: .15rem .5rem }
.card ol { margin: .3rem 0 0; font-size: .9rem }
.card dl { margin: .5rem 0 0; padding: 0; font-size: .9rem }
.note { opacity: .65; display: block; margin: -.2rem 0 0 1.6rem }
.card dd { margin: 0 }
.reasons { list-style: none; padding: 0; margin: 0; font-size: .95rem }
.reasons li { margin: 0 0 .3rem; padding-left: 1.3rem; text-indent: -1.3rem }
.reasons b { display: inline-block; width: 1.3rem; text-indent: 0 }
mark { background: #ffd43b66; color: inherit; border-radius: .2rem; padding: 0 .1rem }
</style>"""


@st.cache_resource(show_spinner=False)
def workspace() -> Workspace:
    return Workspace()


def current_runs() -> dict[str, Run]:
    return {run.alignment: run for run in workspace().list().runs if run.current}


def current_session(alignment: str) -> ReviewSession:
    if not (run := current_runs().get(alignment)):
        raise InputError(f"{alignment} has been removed")
    return session(run)


def session(run: Run) -> ReviewSession:
    return _session(run.alignment, run.number, run.finished_at)


@st.cache_resource(max_entries=4, show_spinner=False)
def _session(alignment: str, number: int, finished_at: str) -> ReviewSession:
    return workspace().review_session(alignment)


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Read the newest alignment while the first page is being looked at."""

    def read() -> None:
        with suppress(OntolaceError, ValueError):
            newest = max(current_runs().values(), key=lambda run: run.finished_at)
            opened = session(newest)
            opened.branches()
            if queue := opened.queue():
                opened.would_break(queue[0].candidate.mapping)

    threading.Thread(target=read, daemon=True).start()


def reviewer() -> str:
    return str(session_state.whole()["reviewer"]).strip()


def scope() -> dict[str, Any]:
    """Give the branch that the sidebar names, as arguments for a session."""
    return {
        "under": session_state.of_alignment().get("under", "").strip() or None,
        "unmapped": session_state.of_alignment().get("unmapped", False),
    }


def action(act: Callable[Arguments, str | None]) -> Callable[Arguments, None]:
    """Wrap a widget's callback, so that the next page shows the notice that it returns, or its error."""

    @functools.wraps(act)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            st.session_state["notice"] = act(*args, **kwargs)
        except OntolaceError as error:
            st.session_state["problem"] = str(error)

    return guarded


def caution_if_incoherent(session: ReviewSession, decisions: Sequence[Decision]) -> None:
    """Have the next page say so, if what was just accepted is in a conflict."""
    accepted = {d.claim[:2] for d in decisions if d.verdict is Verdict.ACCEPT}
    conflicts = session.conflicts() if accepted else ()
    if conflict := next((c for c in conflicts if not accepted.isdisjoint(c.mappings)), None):
        st.session_state["caution"] = (
            f"What you accepted makes the alignment incoherent. {conflict.reason.rstrip('.')}. "
            "Undo takes it back, and Overview lists the mappings that conflict."
        )


@contextmanager
def uploaded(upload: Any) -> Iterator[Path]:
    """Yield an upload as a file. Errors name it as the user knows it."""
    with scratch_folder() as folder:
        try:
            yield save_upload(upload, folder)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from error


def file_uploader(place: Any, label: str, name: str, **options: Any) -> Any:
    """Draw an uploader that ``empty_uploader`` can empty."""
    return place.file_uploader(label, key=f"{name} {st.session_state.get(f'emptied {name}', 0)}", **options)


def empty_uploader(name: str) -> None:
    st.session_state[f"emptied {name}"] = st.session_state.get(f"emptied {name}", 0) + 1


def as_upload(content: bytes, name: str) -> io.BytesIO:
    """Make a file again of an upload that the session state has kept."""
    (file := io.BytesIO(content)).name = name
    return file

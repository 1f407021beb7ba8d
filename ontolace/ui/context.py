"""What the pages share: the workspace, a run's desk, and actions that report how they went."""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ParamSpec

import streamlit as st

from ontolace.model.decision import Claim
from ontolace.model.errors import InputError, OntolaceError
from ontolace.model.run import Run
from ontolace.system.files import scratch_folder
from ontolace.ui.jobs import Job
from ontolace.workflow.desk import Desk
from ontolace.workflow.workspace import Workspace

Arguments = ParamSpec("Arguments")

STYLE = """<style>
.stMainBlockContainer { padding-top: 3rem }
.card { border: 1px solid #8884; border-radius: .5rem; padding: .7rem 1rem; overflow-wrap: anywhere }
.card h3 { margin: 0; padding: 0; font-size: 1.35rem }
.card small, .card dt { opacity: .65 }
.card dl { display: grid; grid-template-columns: 5.2rem 1fr; gap: .15rem .5rem }
.card ol { margin: .3rem 0 0; font-size: .9rem }
.card dl { margin: .5rem 0 0; padding: 0; font-size: .9rem }
.card dd { margin: 0 }
mark { background: #ffd43b66; color: inherit; border-radius: .2rem; padding: 0 .1rem }
</style>"""


@st.cache_resource(show_spinner=False)
def workspace() -> Workspace:
    return Workspace()


def job() -> Job:
    return Job(workspace()._session.home.path)


def desk(run: Run) -> Desk:
    return _desk(run.alignment, run.number, run.finished_at)


@st.cache_resource(max_entries=4, show_spinner=False)
def _desk(alignment: str, number: int, finished_at: str) -> Desk:
    return workspace()._desk(alignment)


@st.cache_resource(show_spinner=False)
def warm_up() -> None:
    """Read the newest alignment while the first page is being looked at."""

    def read() -> None:
        with suppress(OntolaceError, ValueError):
            newest = max((run for run in workspace().list().runs if run.current), key=lambda r: r.finished_at)
            desk(newest).prepare()

    threading.Thread(target=read, daemon=True).start()


def reviewer() -> str:
    return str(st.session_state["reviewer"])


def action(act: Callable[Arguments, str | None]) -> Callable[Arguments, None]:
    """For a widget's callback, which runs before the page is drawn. It returns what to tell the user."""

    @functools.wraps(act)
    def guarded(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            st.session_state["notice"] = act(*args, **kwargs)
        except OntolaceError as error:
            st.session_state["problem"] = str(error)

    return guarded


def save_upload(upload: Any, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / (Path(upload.name.replace("\\", "/")).name.lstrip(".")[-120:] or "upload")
    path.write_bytes(upload.getvalue())
    return path


@contextmanager
def uploaded(upload: Any) -> Iterator[Path]:
    """An upload as a file. Errors name it as the user knows it."""
    with scratch_folder() as folder:
        try:
            yield save_upload(upload, folder)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from error


def open_in_review(claim: Claim) -> None:
    st.session_state["focus"] = claim
    st.switch_page(st.session_state["pages"]["review"])

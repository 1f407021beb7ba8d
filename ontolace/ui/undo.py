"""The one Undo and Redo, which stand at the top of every page that changes something."""

import uuid
from typing import Any

import streamlit as st

from ontolace.api.acts import Act, Acts, KeptRun, judged, replaced_run
from ontolace.api.jobs import JobState
from ontolace.api.review_session import ReviewSession
from ontolace.core.errors import caught_warnings
from ontolace.core.text import markdown_text
from ontolace.ui import asking, context, session_state

_LONGEST = 90


def acts_on(subject: str) -> Acts:
    """Give this reviewer's acts on a page that stands alone, or on an alignment."""
    acts: Acts = session_state.whole().setdefault(f"acts {subject} by {context.reviewer()}", Acts())
    return acts


def acts_of(session: ReviewSession) -> Acts:
    (acts := acts_on(f"of {session.run.alignment}")).follow(
        session.run.alignment, session.made_by(context.reviewer())
    )
    return acts


def start_job(verb: Any, **arguments: Any) -> None:
    """Start a job, and note it as this tab's own to take back."""
    before = KeptRun.of(context.workspace(), arguments["alignment"]) if "alignment" in arguments else None
    (job := context.workspace().job).start(verb, **arguments)
    session_state.whole()["job"] = job.id, before


def confirm_job() -> None:
    """A match names the alignment that it would change only when it stops for a yes."""
    if (name := (job := context.workspace().job).state().alignment) in context.current_runs():
        session_state.whole()["job"] = job.id, KeptRun.of(context.workspace(), name)
    job.confirm()


def follow_job(state: JobState) -> None:
    """Once this tab's job has ended with a new run of an alignment that was there, that is an act."""
    if "job" not in session_state.whole() or state.phase == "running" or state.needs_yes:
        return
    (started, old), new = session_state.whole().pop("job"), context.current_runs().get(state.alignment)
    if not (
        old and new and started == context.workspace().job.id and old.run.number < state.run == new.number
    ):
        return
    session = context.session(new)
    if state.verb != "judge":
        what = "update" if state.verb == "update" else "new match"
        acts_of(session).add(replaced_run(f"the {what} of {new.alignment}", old, new))
    elif verdicts := session.last_pass():
        acts_of(session).add(judged(state.alignment, verdicts))


def show_undo(acts: Acts, session: ReviewSession | None = None, has_keys: bool = False) -> None:
    """Only decisions have a key on the keyboard, so that a slip of the finger takes back nothing larger."""
    # The keys change with each use, so that a second press which is under way finds no button.
    token = st.session_state.setdefault("undo token", uuid.uuid4().hex)
    with st.container(horizontal=True, horizontal_alignment="right", gap="small"):
        for title, key, stack in (("Undo", "z", acts.done), ("Redo", "y", acts.undone)):
            st.button(
                title,
                key=f"{title} {token}",
                shortcut=key if has_keys and (not stack or stack[-1].decisions) else None,
                disabled=not stack,
                on_click=reverse,
                args=(acts, title == "Redo", stack[-1] if stack else None),
            )
    said = [
        f"Undo takes back {_short(act.words)}" + ", and what was learnt from it" * _is_learnt(act, session)
        for act in acts.done[-1:]
    ]
    said += [f"Redo repeats {_short(act.words)}" for act in acts.undone[-1:]]
    st.caption(markdown_text(". ".join(said) or "Nothing to undo"), text_alignment="right")


def _is_learnt(act: Act, session: ReviewSession | None) -> bool:
    return bool(session and act.decisions and session.has_learnt_from(act.decisions))


def _short(words: str) -> str:
    return words if len(words) <= _LONGEST else f"{words[: _LONGEST - 31]}…{words[-30:]}"


@context.action
def reverse(acts: Acts, is_redo: bool, shown: Act | None) -> str | None:
    """Reverse the act that was on the screen, and no other."""
    st.session_state.pop("undo token", None)
    if (acts.undone if is_redo else acts.done)[-1:] != [shown]:
        return None
    with caught_warnings() as raised, st.spinner("Doing it again" if is_redo else "Taking it back"):
        act = acts.reverse(is_redo, context.workspace(), context.current_session)
    session_state.whole().get("looked up", {})["is stale"] = True
    chosen = session_state.whole().get("alignment")
    if act.decisions and is_redo:
        asking.leave_if_untouched()
    elif act.decisions and acts is acts_on(f"of {chosen}"):
        asking.return_to(context.current_session(str(chosen)), act.decisions)
    return ". ".join([f"{'Done again' if is_redo else 'Taken back'}: {act.words}", *raised])

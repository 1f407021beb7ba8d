"""Chooses the pair that a reviewer is asked about, and holds it until they decide, skip or open another."""

import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.decision import Decision
from ontolace.core.mapping import Candidate, Claim, Mapping, Origin, Outcome, Status
from ontolace.core.text import markdown_text
from ontolace.review.results import Group, Question
from ontolace.ui import context, session_state

#: For so many seconds after a reviewer last did anything, others are not given the classes on their screen.
LEASE_SECONDS = 600
#: No more pairs are decided at once than a person will read.
MOST_MEMBERS = 40


@dataclass
class OpenQuestion:
    """The pair on a reviewer's screen. If they came to it from another pair, that one is ``instead_of``.

    The widgets' keys hold the ``token``, so that a key which is pressed twice cannot decide the next pair.
    """

    claim: Claim
    reason: str = "A pair that you opened"
    is_blind: bool = False
    instead_of: Claim | None = None
    comment: str = ""
    group: Group | None = None
    #: By a checkbox's name: whether it is ticked.
    ticks: dict[str, bool] = field(default_factory=dict)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        return [self.claim[:2], *(mapping.pair for mapping in (self.group.mappings if self.group else ()))]

    def checkbox(self, place: Any, label: str, name: str, default: bool, **options: Any) -> bool:
        """Draw a tick that stays with the pair."""
        st.session_state.setdefault(key := f"{name} {self.token}", self.ticks.get(name, default))
        self.ticks[name] = place.checkbox(markdown_text(label), key=key, **options)
        return self.ticks[name]

    def ask_for_comment(self) -> None:
        st.session_state.setdefault(key := f"comment {self.token}", self.comment)
        hint = "A comment, saved with your decision"
        self.comment = st.text_input("Comment", key=key, placeholder=hint, label_visibility="collapsed")

    @property
    def typed_comment(self) -> str:
        return str(st.session_state.get(f"comment {self.token}", self.comment))

    def is_ticked(self, name: str) -> bool:
        """A callback runs before the page, so the widget may know more than ``ticks``."""
        return bool(st.session_state.get(f"{name} {self.token}", self.ticks.get(name)))


@st.cache_resource(show_spinner=False)
def _leases() -> dict[tuple[str, str], dict[str, tuple[OpenQuestion, float]]]:
    return {}


def narrowed(session: ReviewSession) -> set[Claim] | None:
    """Give the only pairs to ask about, if there are such. They lapse once other versions are in use."""
    state, run = session_state.of_alignment(), session.run
    now = run.source, run.target, run.record.restored
    if state.setdefault("only in", now) != now:
        narrow_to(None)
    only: set[Claim] | None = state.get("only")
    return only


def queue_of(session: ReviewSession) -> list[Question]:
    """List what this reviewer is to be asked, skipped pairs included."""
    if session_state.of_alignment().get("second opinion"):
        return session.second_opinions(context.reviewer(), **context.scope())
    queue, only = session.queue(**context.scope()), narrowed(session)
    return (
        queue
        if only is None
        else [question for question in queue if question.candidate.mapping.claim in only]
    )


def current(session: ReviewSession, queue: Sequence[Question]) -> tuple[OpenQuestion, Candidate] | None:
    """Give the pair on the screen as it is now, or else take the next one that nobody else is looking at."""
    leases, me = (
        _leases().setdefault((session.run.alignment, session.run.finished_at), {}),
        context.reviewer(),
    )
    asked: OpenQuestion | None = session_state.of_alignment().get("asked")
    if not (asked and is_pair(session, asked.claim)):
        theirs = {
            end
            for who, (other, since) in list(leases.items())
            if who != me and time.time() - since < LEASE_SECONDS
            for pair in other.pairs
            for end in enumerate(pair)
        }
        skipped = session_state.of_alignment().get("skipped", ())
        waiting = [q for q in queue if q.candidate.mapping.claim not in skipped]
        # A dispute is for everyone, and so is the last pair that is left.
        free = (
            q
            for q in waiting
            if q.candidate.mapping.review == Status.DISPUTED
            or theirs.isdisjoint(enumerate(q.candidate.mapping.pair))
        )
        if not (question := next(free, next(iter(waiting), None))):
            leases.pop(me, None)
            return None
        mapping, is_blind = (
            question.candidate.mapping,
            bool(session_state.of_alignment().get("second opinion")),
        )
        reason = question.reason.partition(". ")[0]
        group = (
            None
            if is_blind or session.run.record.is_crosswalk
            else _within(session.group(mapping), waiting, theirs)
        )
        asked = session_state.of_alignment()["asked"] = OpenQuestion(
            mapping.claim, reason, is_blind, group=group
        )
    leases[me] = asked, time.time()
    one, other = (
        hierarchy.entities[iri].label
        for hierarchy, iri in zip(session.hierarchies, asked.claim[:2], strict=True)
    )
    unscored = Candidate(Mapping(*asked.claim, None, Origin.REVIEW, one, other), Outcome.UNCONSIDERED)
    # A crosswalk's pair may have got another relation meanwhile.
    size = 2 if session.run.record.is_crosswalk else 3
    return asked, next((c for c in session.pairs() if c.mapping.claim[:size] == asked.claim[:size]), unscored)


def _within(group: Group | None, waiting: Sequence[Question], theirs: set[tuple[int, str]]) -> Group | None:
    """Cut a group down to the pairs that this reviewer could be asked about."""
    waiting_pairs = {question.candidate.mapping.pair for question in waiting}
    members = tuple(
        m
        for m in (group.mappings if group else ())
        if m.pair in waiting_pairs and theirs.isdisjoint(enumerate(m.pair))
    )
    return Group(group.wording, members[:MOST_MEMBERS]) if group and len(members) > 1 else None


def is_pair(session: ReviewSession, claim: Claim) -> bool:
    """Say whether a claim leads from a live entity of the source to one of the target."""
    ends = (
        hierarchy.entities.get(iri) for hierarchy, iri in zip(session.hierarchies, claim[:2], strict=True)
    )
    return all(entity and not entity.deprecated for entity in ends)


def turn_to(claim: Claim, instead_of: Claim | None = None, comment: str = "") -> None:
    session_state.of_alignment()["asked"] = OpenQuestion(claim, instead_of=instead_of, comment=comment)


def return_to(session: ReviewSession, undone: Sequence[Decision]) -> None:
    """Ask again about what was undone: the pair as it was asked, and not the relation chosen for it."""
    asked = (
        c.mapping.claim
        for c in session.pairs()
        if {d.subject for d in undone} == {c.mapping.subject}
        if session.run.record.is_crosswalk or [d.claim[:2] for d in undone] == [c.mapping.pair]
    )
    if claim := session_state.of_alignment().get("came from", {}).get(undone[0].batch) or next(asked, None):
        turn_to(claim)
    else:
        leave_if_untouched()


def review_only(session: ReviewSession, claims: set[Claim] | None) -> None:
    narrow_to(claims)
    narrowed(session)
    st.switch_page(st.session_state["pages"]["review"])


def open_in_review(claim: Claim) -> None:
    turn_to(claim)
    st.switch_page(st.session_state["pages"]["review"])


def leave(is_skipped: bool = False) -> None:
    """Go on to the next pair."""
    if (asked := session_state.of_alignment().pop("asked", None)) and is_skipped:
        session_state.of_alignment().setdefault("skipped", set()).add(asked.claim)


def leave_if_untouched() -> None:
    """Let go of the pair when the reviewer asks for other pairs, unless they have begun a comment on it."""
    if (asked := session_state.of_alignment().get("asked")) and not asked.comment:
        leave()


def widen() -> None:
    narrow_to(None)
    session_state.of_alignment().update({"under": "", "unmapped": False})


def narrow_to(claims: set[Claim] | None) -> None:
    """Ask only about some pairs, or again about all, whether or not they were skipped."""
    session_state.of_alignment().update({"only": claims, "skipped": set(), "second opinion": False})
    session_state.of_alignment().pop("only in", None)
    if claims is not None:
        session_state.of_alignment().update({"under": "", "unmapped": False})
    leave()

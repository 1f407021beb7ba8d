"""The question that Review asks of a crosswalk: which of these targets has this code?"""

from html import escape

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.crosswalk import code_of
from ontolace.core.mapping import Mapping, Outcome, Status
from ontolace.core.text import markdown_text
from ontolace.ui import asking, context
from ontolace.ui.asking import OpenQuestion
from ontolace.ui.pair import card, show_opinions

#: So many targets have a key of their own, and a search shows so many more.
_KEYS, _FOUND = 9, 8


def show_code(session: ReviewSession, asked: OpenQuestion, mapping: Mapping) -> None:
    (source, target), pairs = session.hierarchies, session.targets(mapping.subject)
    buttons = st.container(horizontal=True, vertical_alignment="center")
    left, right = st.columns([2, 3], gap="large")
    with left:
        st.html(card(source, source.entities[mapping.subject], session.run.source))
        asked.ask_for_comment()
        for candidate in () if asked.is_blind else pairs:
            show_opinions(session, candidate.mapping, f"{candidate.mapping.object_label}: ")
    listed = right.container()
    text = right.text_input(
        "Search for another target", key="search" + asked.token, placeholder="A title or a code"
    )
    found = [entity.iri for entity in target.search(text, _FOUND)]
    if text and not found:
        right.caption("No target has these words.")
    by_target = {candidate.mapping.object: candidate for candidate in pairs}
    # A target that was found and ticked stays through the next search.
    ticked = [iri for iri in asked.ticks if iri in target.entities and asked.is_ticked(iri)]
    choices = list(dict.fromkeys([*by_target, *ticked, *found]))
    for number, iri in enumerate(choices, 1):
        entity, pair = target.entities[iri], by_target.get(iri)
        row = (listed if pair else right).container(horizontal=True, vertical_alignment="center")
        parents = target.parents(iri)
        # A group with one code repeats that code's title.
        while (
            len(parents) == 1
            and parents[0].label == entity.label
            and len(target.children(parents[0].iri)) == 1
            and parents[0].iri != iri
        ):
            parents = target.parents(parents[0].iri)
        above = " · ".join(parent.label for parent in parents)
        score = "" if not pair or pair.mapping.score is None else f"{pair.mapping.score:.2f}"
        was_rejected = pair and pair.outcome == Outcome.REJECTED and not asked.is_blind
        notes = ", ".join(filter(None, (score, "rejected" if was_rejected else "", above and f"in {above}")))
        with row.container(gap=None):
            is_link = bool(pair and pair.is_mapped and not asked.is_blind)
            hint = markdown_text(" ".join([entity.definition, *entity.context])[:600]) or None
            asked.checkbox(st, f"{code_of(entity)} {entity.label}", iri, is_link, help=hint)
            st.html(f'<small class="note">{escape(notes)}</small>')
        row.button(
            "Only this",
            key=f"only {iri} {asked.token}",
            shortcut=str(number) if number <= _KEYS else None,
            on_click=_place,
            args=(session, asked, [iri]),
        )
    with buttons:
        _buttons(session, asked, choices, any(c.mapping.review == Status.DISPUTED for c in pairs))


def _buttons(session: ReviewSession, asked: OpenQuestion, choices: list[str], is_disputed: bool) -> None:
    token, ticked = asked.token, (session, asked, choices, True)
    st.button(
        "Accept the ticked targets",
        key="accept" + token,
        shortcut="a",
        type="primary",
        on_click=_place,
        args=ticked,
    )
    st.button("No target", key="none" + token, shortcut="m", on_click=_place, args=(session, asked, []))
    if is_disputed:
        hint = "Overrule the other reviewers. Give your reason as the comment"
        st.button(
            "Settle with the ticked targets",
            key="settle" + token,
            help=hint,
            on_click=_place,
            args=(*ticked, True),
        )
    st.button("Skip", key="skip" + token, shortcut="s", on_click=asking.leave, args=(True,))


@context.action
def _place(
    session: ReviewSession,
    asked: OpenQuestion,
    targets: list[str],
    if_ticked: bool = False,
    settle: bool = False,
) -> str | None:
    if if_ticked and not (targets := list(filter(asked.is_ticked, targets))):
        return "Tick a target, or answer that there is none"
    source = asked.claim[0]
    session.place(source, targets, reviewer=context.reviewer(), comment=asked.typed_comment, settle=settle)
    is_disputed = any(c.mapping.review == Status.DISPUTED for c in session.targets(source))
    asking.leave(is_skipped=is_disputed)
    return "Another reviewer says otherwise, so the code is disputed" if is_disputed else None

"""The page on which a reviewer decides one pair after another."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.decision import Decision, Verdict
from ontolace.core.mapping import Candidate, Claim, Mapping, Relation, Status, mapped
from ontolace.core.text import markdown_text
from ontolace.review.results import DISPUTE, Question
from ontolace.ui import asking, context, session_state
from ontolace.ui.asking import OpenQuestion
from ontolace.ui.code_review import show_code
from ontolace.ui.group import show_group
from ontolace.ui.judge import show_judge
from ontolace.ui.pair import show_cards, show_evidence, show_neighbourhoods, show_opinions
from ontolace.ui.text import described, show_conflict, worded

#: By button: its key on the keyboard, the verdict, another relation if any, and what it means.
CHOICES = {
    "Accept": ("a", Verdict.ACCEPT, None, "The mapping is right"),
    "Reject": ("x", Verdict.REJECT, None, "The mapping is wrong"),
    "Unsure": ("u", Verdict.UNSURE, None, "Come back to it last"),
    "Equivalent": ("e", Verdict.ACCEPT, Relation.EQUIVALENT, "The two are the same after all"),
    "Broader": ("b", Verdict.ACCEPT, Relation.NARROWER, "The class on the right is the broader one"),
    "Narrower": ("n", Verdict.ACCEPT, Relation.BROADER, "The class on the right is the narrower one"),
    "No match": ("m", Verdict.NO_MATCH, None, "The class on the left has no equivalent at all"),
}
_RELATIONS = {Relation.NARROWER: "The right is broader", Relation.BROADER: "The right is narrower"}
#: As on the buttons, each word says what the class on the right is.
_AS = {
    Relation.NARROWER: "broader",
    Relation.BROADER: "narrower",
    Relation.CLOSE: "close",
    Relation.RELATED: "related",
}
_RIVALS = 6


def decision_for(choice: str, mapping: Mapping, comment: str) -> Decision:
    _, verdict, relation, _ = CHOICES[choice]
    if verdict is Verdict.NO_MATCH:
        return Decision(mapping.subject, "", verdict, comment=comment)
    return Decision(*mapping.pair, verdict, relation or mapping.relation, comment=comment)


def show(session: ReviewSession) -> None:
    hint = "Be asked about the pairs that others have decided, without seeing their verdicts"
    session_state.kept(
        st.sidebar.checkbox,
        "Give a second opinion",
        "second opinion",
        False,
        help=hint,
        on_change=asking.leave_if_untouched,
    )
    queue, pairs = asking.queue_of(session), session.pairs()
    with st.container():
        _narrowing(session, len(queue))
    heading, tools = st.columns([3, 2], vertical_alignment="center")
    with tools.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
        _tools(session)
    with st.container():
        show_judge(session)
    mine = session.made_by(context.reviewer())
    decided = len({d.subject for d in mine} if session.run.record.is_crosswalk else mine)
    if not (found := asking.current(session, queue)):
        with heading:
            _nothing_left(session, queue)
        return
    (asked, candidate), mapping = found, found[1].mapping
    counts = f"{decided:,} decided by you, {len(queue):,} in the queue"
    if session.run.record.is_crosswalk:
        heading.html(
            f"<b>Where does this code belong?</b><br><small>{escape(asked.reason)} · {counts}</small>"
        )
        show_code(session, asked, mapping)
        return
    score = "no score" if mapping.score is None else f"score {mapping.score:.2f}"
    state = (
        ""
        if asked.is_blind
        else f"{mapping.review or ('mapped' if candidate.is_mapped else 'not mapped')} · "
    )
    heading.html(
        f"<b>{escape(_headline(asked, mapping))}</b><br>"
        f"<small>{_RELATIONS.get(mapping.relation) or mapping.relation.name.title()} · {score} · {state}"
        f"{counts}</small>"
    )
    buttons = st.container(horizontal=True, vertical_alignment="center")
    show_cards(session, mapping)
    asked.ask_for_comment()
    with st.container():
        rivals = _replaceable(asked, mapping, pairs)
        if not asked.is_blind:
            _opinions(session, asked, mapping, rivals)
    with buttons:
        _buttons(session, asked, mapping, rivals)
    consequences = st.container()
    with st.container():
        if asked.group:
            show_group(session, asked, asked.group)
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_neighbourhoods(session, mapping, pairs)
    with right:
        show_evidence(session, candidate)
    _alternatives(session, asked, mapping, pairs)
    with consequences:
        _consequences(session, candidate)


def _headline(asked: OpenQuestion, mapping: Mapping) -> str:
    if mapping.review == Status.DISPUTED:
        return DISPUTE
    return "The dispute has ended meanwhile" if asked.reason == DISPUTE else asked.reason


def _tools(session: ReviewSession) -> None:
    fresh = session.unlearnt()
    st.button(
        f"Learn from {fresh:,} decision(s)" if fresh else "Learn from decisions",
        key="learn",
        on_click=_learn,
        args=(session,),
        disabled=not fresh,
        help="Corrects the scores of the undecided pairs by what has been decided"
        + ". There is nothing new to learn from" * (not fresh),
    )
    hint = "It answers the first pairs of the queue, and any person overrules it"
    session_state.kept(st.toggle, "Ask a language model", "judging", False, help=hint)


def _narrowing(session: ReviewSession, left: int) -> None:
    """Say so if the reviewer is asked about only a part of the open pairs."""
    scope = context.scope()
    parts = {
        "the pairs that you chose on another page": asking.narrowed(session) is not None,
        f"the branch {scope['under']}": scope["under"],
        "unmapped classes": scope["unmapped"],
        "pairs that others have decided": session_state.of_alignment().get("second opinion"),
    }
    if chosen := [part for part, is_chosen in parts.items() if is_chosen]:
        whole = len(session.queue())
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(
                markdown_text(
                    f"Only {' and '.join(chosen)}: {left:,} to review. The whole queue has {whole:,}."
                ),
                width="content",
            )
            st.button("Show the whole queue", type="tertiary", on_click=asking.widen)


def _nothing_left(session: ReviewSession, skipped: Sequence[Question]) -> None:
    if skipped:
        st.info(f"Only the {len(skipped):,} pair(s) that you skipped are left.")
        st.button("Go through them again", on_click=session_state.of_alignment().pop, args=("skipped", None))
    elif others := len(session.queue()):
        st.info(f"Nothing is left in this part. Outside it, {others:,} pair(s) are open.")
    else:
        st.success("Nothing is left for you to review.")


def _buttons(
    session: ReviewSession, asked: OpenQuestion, mapping: Mapping, rivals: Sequence[Mapping]
) -> None:
    for choice, (shortcut, _, relation, meaning) in CHOICES.items():
        if not (relation is mapping.relation is Relation.EQUIVALENT):
            st.button(
                f"Accept as {_AS[mapping.relation]}"
                if choice == "Accept" and mapping.relation in _AS
                else choice,
                key=choice + asked.token,
                shortcut=shortcut,
                help=meaning,
                type="primary" if choice == "Accept" else "secondary",
                on_click=_decide,
                args=(session, choice, asked, mapping, rivals),
            )
    st.button("Skip", key="skip" + asked.token, shortcut="s", on_click=asking.leave, args=(True,))


def _replaceable(asked: OpenQuestion, mapping: Mapping, pairs: Sequence[Candidate]) -> list[Mapping]:
    """Offer to reject the mappings that this pair would stand beside. The one that led here is ticked."""
    rivals = [
        m
        for m in mapped(pairs)
        if m.pair != mapping.pair and not asked.is_blind
        if m.claim == asked.instead_of
        or (
            m.relation is Relation.EQUIVALENT and (m.subject == mapping.subject or m.object == mapping.object)
        )
    ][:_RIVALS]
    for rival in rivals:
        is_meant = rival.claim == asked.instead_of or bool(
            asked.instead_of and rival.subject == mapping.subject
        )
        asked.checkbox(st, f"If I accept this, replace {worded(rival)}", f"replace {rival.claim}", is_meant)
    return rivals


def _opinions(
    session: ReviewSession, asked: OpenQuestion, mapping: Mapping, rivals: Sequence[Mapping]
) -> None:
    show_opinions(session, mapping)
    if mapping.review == Status.DISPUTED:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.write(
                "Change your own verdict above, or write the reason as a comment and settle it for everyone:"
            )
            for choice in ("Accept", "Reject"):
                st.button(
                    f"Settle as {choice.lower()}ed",
                    key=f"settle {choice} {asked.token}",
                    on_click=_decide,
                    args=(session, choice, asked, mapping, rivals, True),
                )


def _consequences(session: ReviewSession, candidate: Candidate) -> None:
    if conflict := session.would_break(candidate.mapping) or candidate.conflict:
        st.markdown("**What accepting would break**")
        show_conflict(conflict)
    elif candidate.mapping.warning:
        st.warning(markdown_text(candidate.mapping.warning.text))
    else:
        st.caption("No conflict: you can accept this safely.")


def _alternatives(
    session: ReviewSession, asked: OpenQuestion, mapping: Mapping, pairs: list[Candidate]
) -> None:
    left, right = st.columns([3, 2], gap="large")
    rivals = [c for c in pairs if c.mapping.subject == mapping.subject or c.mapping.object == mapping.object]
    rivals = sorted((c for c in rivals if c.mapping.claim != mapping.claim), key=lambda c: -c.mapping.weight)
    left.markdown("**Other candidates**" if rivals else "Neither class has another candidate.")
    for rival in rivals[:_RIVALS]:
        title = markdown_text(worded(rival.mapping) + f" ({described(rival)})" * (not asked.is_blind))
        left.button(
            title,
            key=repr(rival.mapping.claim),
            type="tertiary",
            on_click=_turn,
            args=(asked, rival.mapping.claim),
        )
    text = right.text_input(
        "Search for another target", key="search" + asked.token, placeholder="A label or an identifier"
    )
    target, kind = session.hierarchies[1], session.hierarchies[0].entities[mapping.subject].kind
    found = target.search(text, _RIVALS, kind)
    for entity in found:
        title = markdown_text(f"{entity.label} ({target.curie(entity.iri)})")
        claim = replace(mapping, object=entity.iri, relation=Relation.EQUIVALENT).claim
        right.button(title, key="found" + entity.iri, type="tertiary", on_click=_turn, args=(asked, claim))
    if text and not found:
        right.caption(f"No {kind.replace('_', ' ')} has these words.")


def _turn(asked: OpenQuestion, claim: Claim) -> None:
    asking.turn_to(claim, asked.instead_of or asked.claim, asked.typed_comment)


@context.action
def _decide(
    session: ReviewSession,
    choice: str,
    asked: OpenQuestion,
    mapping: Mapping,
    rivals: Sequence[Mapping],
    settle: bool = False,
) -> str | None:
    decision = decision_for(choice, mapping, asked.typed_comment)
    ticked = (m for m in rivals if asked.is_ticked(f"replace {m.claim}"))
    replaced = [
        decision_for("Reject", m, decision.comment) for m in ticked if decision.verdict is Verdict.ACCEPT
    ]
    record = session.settle if settle else session.decide
    recorded = record([decision, *replaced], reviewer=context.reviewer()).recorded
    context.caution_if_incoherent(session, [decision])
    if recorded:
        session_state.of_alignment().setdefault("came from", {})[recorded[0].batch] = (
            asked.instead_of or asked.claim
        )
    disputed = {c.mapping.claim for c in session.pairs() if c.mapping.review == Status.DISPUTED}
    is_disputed = not disputed.isdisjoint((asked.claim, decision.claim))
    asking.leave(is_skipped=choice == "Unsure" or (is_disputed and mapping.review == Status.DISPUTED))
    if contested := next((old.claim for old in replaced if old.claim in disputed), None):
        asking.turn_to(contested)
        return "Another reviewer has accepted the old mapping, so it stays until this dispute is settled"
    return "Another reviewer says otherwise, so the pair is disputed" if is_disputed else None


@context.action
def _learn(session: ReviewSession) -> str:
    result = session.learn()
    asking.leave_if_untouched()
    return " ".join(
        [f"Learning added {len(result.added):,} and removed {len(result.removed):,}.", *result.warnings]
    )

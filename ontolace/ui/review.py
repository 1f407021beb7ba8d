"""The page on which a reviewer decides one pair after another."""

from dataclasses import replace
from html import escape

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.model.decision import Decision, Verdict
from ontolace.model.errors import caught_warnings
from ontolace.model.mapping import Candidate, Claim, Mapping, Origin, Outcome, Relation, Status
from ontolace.model.results import Question
from ontolace.model.text import markdown_text
from ontolace.ui import context
from ontolace.ui.pair import show_cards, show_evidence, show_neighbourhoods
from ontolace.ui.text import show_conflict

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
    recorded = [decision for decision in session.recorded() if not decision.file]
    pairs, queue = session.pairs(), session.queue(**context.scope())
    alignment, only = st.session_state.get("only", ("", ()))
    if alignment == session.run.alignment:
        queue = [question for question in queue if question.candidate.mapping.claim in only]
        st.sidebar.button("Show the whole queue", on_click=st.session_state.pop, args=("only",))
    question = _next(session, pairs, queue)
    heading, tools = st.columns([3, 2], vertical_alignment="center")
    with tools.container(horizontal=True, horizontal_alignment="right"):
        own = [decision for decision in recorded if decision.reviewer == context.reviewer().strip()]
        st.button("Undo", shortcut="z", on_click=_undo, args=(session,), disabled=not own)
        fresh = max(len(recorded) - (session.run.record.learnt_from or 0), 0)
        help_text = "Refit the scores to the decisions, and decide the other pairs anew"
        st.button(
            f"Learn from {fresh:,} new",
            on_click=_learn,
            args=(session,),
            disabled=not recorded,
            help=help_text,
        )
    if question is None:
        heading.success("Nothing is left for you to review.")
        return
    candidate, mapping = question.candidate, question.candidate.mapping
    score = "no score" if mapping.score is None else f"score {mapping.score:.2f}"
    state = mapping.review or ("mapped" if candidate.is_mapped else "not mapped")
    heading.html(
        f"<b>{escape(question.reason.partition('. ')[0] if candidate.conflict else question.reason)}</b><br>"
        f"<small>{_RELATIONS.get(mapping.relation) or mapping.relation.name.title()} · {score} · {state} · "
        f"{len(own):,} decided by you, {len(queue):,} in the queue</small>"
    )
    # Keys name the pair, so that a key pressed twice cannot decide one that was not seen.
    key = repr((mapping.claim, len(own)))
    with st.container(horizontal=True, vertical_alignment="center"):
        for choice, (shortcut, _, relation, meaning) in CHOICES.items():
            if relation is mapping.relation is Relation.EQUIVALENT:
                continue
            st.button(
                f"Accept as {_AS[mapping.relation]}"
                if choice == "Accept" and mapping.relation in _AS
                else choice,
                key=choice + key,
                shortcut=shortcut,
                help=meaning,
                type="primary" if choice == "Accept" else "secondary",
                on_click=_decide,
                args=(session, choice, mapping, "comment" + key),
            )
        st.button("Skip", shortcut="s", on_click=_skip, args=(mapping.claim,))
    show_cards(session, mapping)
    st.text_input(
        "Comment",
        key="comment" + key,
        placeholder="A comment, saved with your decision",
        label_visibility="collapsed",
    )
    for reviewer, (verdict, decision) in session.opinions(mapping).items():
        st.info(markdown_text(f"{reviewer}, {decision.at[:10]}: {verdict}. {decision.comment}"))
    consequences = st.container()
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_neighbourhoods(session, mapping, pairs)
    with right:
        show_evidence(session, candidate)
    _alternatives(session, mapping, pairs, key)
    with consequences:
        _consequences(session, candidate)


def _next(session: ReviewSession, pairs: list[Candidate], queue: list[Question]) -> Question | None:
    focus = st.session_state.get("focus")
    if focus and all(iri in h.entities for iri, h in zip(focus, session.hierarchies, strict=False)):
        unscored = Candidate(
            Mapping(focus[0], focus[1], Relation(focus[2]), origin=Origin.REVIEW), Outcome.UNCONSIDERED
        )
        return Question(
            next((c for c in pairs if c.mapping.claim == focus), unscored), 0, "A pair that you opened"
        )
    skipped, me = st.session_state.get("skipped", set()), context.reviewer().strip()

    def is_open(mapping: Mapping) -> bool:
        opinions = session.opinions(mapping) if mapping.review == Status.DISPUTED else {}
        # A dispute with the curated file is this reviewer's to settle.
        answered = me in opinions and not any(decision.file for _, decision in opinions.values())
        return mapping.claim not in skipped and not answered

    return next((question for question in queue if is_open(question.candidate.mapping)), None)


def _consequences(session: ReviewSession, candidate: Candidate) -> None:
    if conflict := session.would_break(candidate.mapping) or candidate.conflict:
        st.markdown("**What accepting would break**")
        show_conflict(conflict)
    elif candidate.mapping.warning:
        st.warning(markdown_text(candidate.mapping.warning.text))
    else:
        st.caption("Accepting conflicts with no subclass or disjointness statement.")


def _alternatives(session: ReviewSession, mapping: Mapping, pairs: list[Candidate], key: str) -> None:
    left, right = st.columns([3, 2], gap="large")
    rivals = [c for c in pairs if c.mapping.subject == mapping.subject or c.mapping.object == mapping.object]
    rivals = sorted((c for c in rivals if c.mapping.claim != mapping.claim), key=lambda c: -c.mapping.weight)
    left.markdown("**Runners-up**" if rivals else "Neither class has another candidate.")
    for rival in rivals[:_RIVALS]:
        m, outcome = rival.mapping, rival.outcome.replace("_", " ")
        title = markdown_text(f"{m.subject_label} {m.relation} {m.object_label} ({m.weight:.2f}, {outcome})")
        left.button(title, key=repr(m.claim), type="tertiary", on_click=_focus, args=(m.claim,))
    text = right.text_input(
        "Search for another target", key="search" + key, placeholder="A label or an identifier"
    )
    found = session.hierarchies[1].search(text, _RIVALS)
    for entity in found:
        title = markdown_text(f"{entity.label} ({session.hierarchies[1].curie(entity.iri)})")
        claim = replace(mapping, object=entity.iri, relation=Relation.EQUIVALENT).claim
        right.button(title, key="found" + entity.iri, type="tertiary", on_click=_focus, args=(claim,))
    if text and not found:
        right.caption("No class has these words.")


def _focus(claim: Claim | None) -> None:
    st.session_state["focus"] = claim


def _skip(claim: Claim) -> None:
    st.session_state.setdefault("skipped", set()).add(claim)
    _focus(None)


@context.action
def _decide(session: ReviewSession, choice: str, mapping: Mapping, comment_key: str) -> None:
    session.decide(
        [decision_for(choice, mapping, st.session_state.get(comment_key, ""))], reviewer=context.reviewer()
    )
    _skip(mapping.claim) if choice == "Unsure" else _focus(None)


@context.action
def _undo(session: ReviewSession) -> str:
    with caught_warnings() as raised:
        undone = session.undo(reviewer=context.reviewer())
    _focus(undone[0].claim if len(undone) == 1 and undone[0].object else None)
    return ". ".join([f"Decisions taken back: {len(undone):,}", *raised])


@context.action
def _learn(session: ReviewSession) -> str:
    result = session.learn()
    return " ".join(
        [f"Learning added {len(result.added):,} and removed {len(result.removed):,}.", *result.warnings]
    )

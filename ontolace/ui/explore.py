"""The page that shows the two hierarchies side by side, with the mappings between them."""

from collections import defaultdict

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.mapping import Mapping, Relation, mapped
from ontolace.core.ontology import Entity, EntityKind
from ontolace.core.text import markdown_text
from ontolace.ui import asking, session_state
from ontolace.ui.console import show_console
from ontolace.ui.pair import FILLS, card, show_graph
from ontolace.ui.text import described, dot, worded

_PAGE = 25
_WORDS = {
    Relation.NARROWER: "narrower",
    Relation.BROADER: "broader",
    Relation.CLOSE: "close",
    Relation.RELATED: "related",
}

#: By a side and a class of that side: its mappings.
Partners = dict[tuple[int, str], list[Mapping]]


def show(session: ReviewSession) -> None:
    view = session_state.kept(
        st.segmented_control,
        "View",
        "view",
        "Hierarchies",
        options=("Hierarchies", "Cypher"),
        label_visibility="collapsed",
    )
    if view == "Cypher":
        show_console(session)
        return
    partners: Partners = defaultdict(list)
    for mapping in mapped(session.pairs()):
        for end in enumerate(mapping.pair):
            partners[end].append(mapping)
    listed = []
    for side, column in enumerate(st.columns(2, gap="large")):
        with column:
            listed.append(_browser(session, side, partners))
    _side_by_side(session, listed, partners)


def _place(session: ReviewSession, side: int) -> str:
    place = session_state.of_alignment().get(f"place{side}", "")
    return place if place in session.hierarchies[side].entities else ""


def _go(side: int, iri: str, partners: Partners) -> None:
    """Go to a class. The other side follows to its equivalent, or to the top."""
    equal = [m.pair[1 - side] for m in partners.get((side, iri), ()) if m.relation is Relation.EQUIVALENT]
    for number, place in [(side, iri), *[(1 - side, next(iter(equal), ""))] * bool(equal or not iri)]:
        session_state.of_alignment().update(
            {f"place{number}": place, f"search{number}": "", f"start{number}": 0}
        )


def _browser(session: ReviewSession, side: int, partners: Partners) -> list[Entity]:
    """Draw one side's search, class and children, and give the classes that are listed."""
    hierarchy, version, place = (
        session.hierarchies[side],
        (session.run.source, session.run.target)[side],
        _place(session, side),
    )
    text = session_state.kept(
        st.text_input,
        markdown_text(f"Search {version}"),
        f"search{side}",
        "",
        placeholder="A label or an identifier",
        on_change=lambda: session_state.of_alignment().pop(f"start{side}", None),
    )
    if place and not text:
        with st.container(horizontal=True):
            for title, iri in [
                ("Top", ""),
                *((parent.label, parent.iri) for parent in hierarchy.parents(place)),
            ]:
                st.button(
                    markdown_text(title),
                    key=f"up{side}{iri}",
                    icon=":material/arrow_upward:",
                    on_click=_go,
                    args=(side, iri, partners),
                )
        st.html(card(hierarchy, hierarchy.entities[place], version))
        of_class = (candidate for candidate in session.pairs() if candidate.mapping.pair[side] == place)
        for candidate in sorted(of_class, key=lambda c: (not c.is_mapped, -c.mapping.weight)):
            title = markdown_text(f"{worded(candidate.mapping)} ({described(candidate)})")
            if st.button(title, key=f"open{side}{candidate.mapping.claim}", icon=":material/rule:"):
                asking.open_in_review(candidate.mapping.claim)
    found = hierarchy.search(text, 10_000, None) if text else hierarchy.children(place)
    start = (
        session_state.of_alignment().get(f"start{side}", 0)
        if len(found) > session_state.of_alignment().get(f"start{side}", 0)
        else 0
    )
    with st.container(gap=None):
        for entity in found[start : start + _PAGE]:
            below = len(hierarchy.children(entity.iri))
            icon = ":material/link:" if partners.get((side, entity.iri)) else ":material/remove:"
            title = markdown_text(entity.label + f" ({below:,} below)" * bool(below) + _note(entity))
            st.button(
                title,
                key=f"down{side}{entity.iri}",
                icon=icon,
                type="tertiary",
                on_click=_go,
                args=(side, entity.iri, partners),
            )
    if len(found) > _PAGE:
        with st.container(horizontal=True, vertical_alignment="center", key=f"paging{side}"):
            for title, to in (("Previous", start - _PAGE), ("Next", start + _PAGE)):
                st.button(
                    title,
                    key=f"{title}{side}",
                    disabled=not 0 <= to < len(found),
                    on_click=session_state.of_alignment().update,
                    args=({f"start{side}": to},),
                )
            st.caption(f"{start + 1:,} to {min(start + _PAGE, len(found)):,} of {len(found):,}")
    if text and not found:
        st.caption("No class or property has these words.")
    return found[start : start + _PAGE]


def _note(entity: Entity) -> str:
    kind = entity.kind.replace("_", " ") * (entity.kind is not EntityKind.CLASS)
    return " (obsolete)" if entity.deprecated else f" ({kind})" * bool(kind)


def _side_by_side(session: ReviewSession, listed: list[list[Entity]], partners: Partners) -> None:
    """Draw the listed classes in two columns, each under its parent, with any partners from elsewhere."""
    nodes: dict[tuple[int, str], str] = {}
    lines: list[str] = []
    columns: tuple[list[str], list[str]] = [], []

    def node(side: int, iri: str, style: str = "") -> str:
        name = nodes[side, iri] = f"n{len(lines)}"
        gap = 'style="rounded,dashed", color="#e03131", fontcolor="#e03131"' * (not partners.get((side, iri)))
        fill = style or gap or f'fillcolor="{FILLS[side]}"'
        lines.append(
            f"{name} [label={dot(session.hierarchies[side].entities[iri].label)}, height=0.3, {fill}]"
        )
        return name

    for side, entities in enumerate(listed):
        columns[side].extend(node(side, entity.iri) for entity in entities)
        if (
            (place := _place(session, side))
            and (side, place) not in nodes
            and not session_state.of_alignment().get(f"search{side}")
        ):
            parent = node(side, place)
            lines += [
                f"{parent} -> {child} [dir=back]" if side == 0 else f"{child} -> {parent}"
                for child in columns[side]
            ]
    for mapping in dict.fromkeys(m for end in list(nodes) for m in partners.get(end, ())):
        for side, iri in enumerate(mapping.pair):
            if (side, iri) not in nodes:
                columns[side].append(node(side, iri, 'fillcolor="#f1f3f5", fontcolor="#495057"'))
        one, other = (nodes[end] for end in enumerate(mapping.pair))
        style = f'style=dashed, label="{_WORDS[mapping.relation]}", ' if mapping.relation in _WORDS else ""
        is_inner = one in columns[0] and other in columns[1]
        lines.append(
            f'{one} -> {other} [{style}dir=none, penwidth=2, color="#2f9e44", '
            f"constraint={str(is_inner).lower()}]"
        )
    if all(columns):
        lines += [f"{{rank=same; {'; '.join(column)}}}" for column in columns]
        lines.append(f"{columns[0][0]} -> {columns[1][0]} [style=invis, minlen=2, weight=0]")
    if nodes:
        st.subheader("Side by side", anchor=False)
        st.caption(
            "Green lines are mappings, and say what the left class is if it is no equivalent. Red "
            "classes have none, and grey ones are elsewhere in the hierarchy."
        )
        show_graph(lines, "LR")

"""The page for searching and browsing the hierarchies, and for Cypher."""

import io
import json

import streamlit as st

from ontolace.api.front_end import QueryResult, named_queries, parameters_of, write_rows
from ontolace.api.review_session import ReviewSession
from ontolace.model.text import markdown_text
from ontolace.ui import context
from ontolace.ui.pair import card, show_graph
from ontolace.ui.text import dot

_OWN = "MATCH path = ()-[:MAPS_TO {alignment: $alignment}]->()\nRETURN path LIMIT 10"
_LISTED, _DRAWN = 25, 150


def show(session: ReviewSession) -> None:
    st.header("Explore", anchor=False)
    view = st.segmented_control(
        "View", ("Hierarchies", "Cypher"), default="Hierarchies", label_visibility="collapsed"
    )
    if view == "Cypher":
        _console(session)
        return
    for side, column in enumerate(st.columns(2, gap="large")):
        with column:
            _browser(session, side)


def _browser(session: ReviewSession, side: int) -> None:
    hierarchy, version = session.hierarchies[side], (session.run.source, session.run.target)[side]
    text = st.text_input(
        markdown_text(f"Search {version}"), key=f"search{side}", placeholder="A label or an identifier"
    )
    place = st.session_state.get(f"place{side}", "")
    place = place if place in hierarchy.entities else ""
    pairs = session.pairs()
    mapped = {c.mapping.pair[side] for c in pairs if c.is_mapped}

    def go(iri: str) -> None:
        st.session_state.update({f"place{side}": iri, f"search{side}": ""})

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
                    on_click=go,
                    args=(iri,),
                )
        st.html(card(hierarchy, hierarchy.entities[place], version))
        for candidate in sorted(
            (c for c in pairs if c.mapping.pair[side] == place), key=lambda c: -c.mapping.weight
        ):
            m, outcome = candidate.mapping, candidate.outcome.replace("_", " ")
            title = markdown_text(f"{(m.object_label, m.subject_label)[side]} ({m.weight:.2f}, {outcome})")
            if st.button(title, key=f"open{side}{m.claim}", icon=":material/rule:"):
                context.open_in_review(m.claim)
    listed = hierarchy.search(text) if text else hierarchy.children(place)
    with st.container(gap=None):
        for entity in listed[:_LISTED]:
            below = len(hierarchy.children(entity.iri))
            icon = ":material/link:" if entity.iri in mapped else ":material/remove:"
            title = markdown_text(entity.label + f" ({below:,} below)" * bool(below))
            st.button(
                title,
                key=f"down{side}{entity.iri}",
                icon=icon,
                type="tertiary",
                on_click=go,
                args=(entity.iri,),
            )
    if listed[_LISTED:] or (text and not listed):
        st.caption("There are more. Search for them." if listed else "No class has these words.")


def _console(session: ReviewSession) -> None:
    name = st.selectbox("Query", list(named_queries()), None, placeholder="Your own, or pick one")
    if name:
        st.caption(markdown_text(named_queries()[name].description))
    cypher = st.text_area("Cypher", named_queries()[name].cypher if name else _OWN, height="content")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        values = {
            key: st.text_input(
                markdown_text(key), session.run.alignment if key == "alignment" else "", width=260
            )
            for key in parameters_of(cypher)
        }
        run = st.button("Run", type="primary")
    if run:
        _result(context.workspace().query(cypher, values, timeout=20))


def _result(result: QueryResult) -> None:
    def cell(value: object) -> object:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value

    rows = [list(map(cell, row.values())) for row in result.rows]
    st.caption(f"Rows: {len(rows):,}" + ". There are more" * result.truncated)
    table, graph = st.tabs(("Table", "Graph"), default="Graph" if result.links else "Table")
    table.dataframe([dict(zip(result.columns, row, strict=True)) for row in rows], hide_index=True)
    with graph:
        links = result.links[:_DRAWN]
        nodes = {node: f"n{n}" for n, node in enumerate(end for link in links for end in link[::2])}
        lines = [f"{node} [label={dot(caption)}]" for (_, caption), node in nodes.items()]
        if links:
            show_graph(
                lines + [f"{nodes[a]} -> {nodes[b]} [label={dot(kind)}]" for a, kind, b in links], "LR"
            )
        st.caption(f"The first {_DRAWN} relationships are drawn. Return paths to see any.")
    write_rows([result.columns, *rows], sheet := io.StringIO())
    st.download_button("Download as CSV", sheet.getvalue(), "query.csv", on_click="ignore")

"""The part of Explore that runs Cypher."""

import json
from typing import Any

import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.errors import InputError
from ontolace.core.mapping import RELATION_WORDS
from ontolace.core.text import markdown_text
from ontolace.cypher.named import named_queries, parameter_value, parameters_of
from ontolace.cypher.query import QueryResult
from ontolace.ui import context, session_state
from ontolace.ui.pair import show_graph
from ontolace.ui.tables import show_table
from ontolace.ui.text import dot

_OWN = "MATCH path = ()-[:MAPS_TO {alignment: $alignment}]->()\nRETURN path LIMIT 10"
_DRAWN = 150
#: Rows that have two of these columns are drawn as a line from the first to the second.
_LINKED = (
    ("subject", "object", ""),
    ("label", "partner", "maps to"),
    ("label", "partners", "maps to"),
    ("label", "parent", "subclass of"),
    ("parent", "parents_partner", "maps to"),
    ("from", "through", ""),
    ("through", "to", ""),
    ("canonical", "members", "same as"),
    ("canonical", "id", "same as"),
)
#: These parameters are names, even if they look like numbers.
_ALIGNMENTS = ("alignment", "other")

Node = tuple[object, str]


def show_console(session: ReviewSession) -> None:
    name = session_state.kept(
        st.selectbox,
        "Query",
        "query",
        None,
        options=list(named_queries()),
        index=None,
        placeholder="Your own, or pick one",
    )
    if name:
        st.caption(markdown_text(named_queries()[name].description))
    cypher = session_state.kept(
        st.text_area,
        "Cypher",
        f"cypher {name}",
        named_queries()[name].cypher if name else _OWN,
        height="content",
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        texts = {
            key: session_state.kept(
                st.text_input,
                markdown_text(key),
                f"parameter {key}",
                session.run.alignment * (key == "alignment"),
                width=260,
            )
            for key in parameters_of(cypher)
        }
        is_asked = st.button("Run", type="primary")
    declared = set(named_queries()[name].parameters) if name else set()
    if texts.keys() - declared - {*_ALIGNMENTS}:
        st.caption(
            "A value is read as JSON if it is valid JSON, as 0.8 and true are, "
            'and else as text. Write "0.8" for that text.'
        )
    if is_asked:
        known = {run.alignment for run in context.workspace().list().runs}
        for key in texts.keys() & {"alignment", *declared} & {*_ALIGNMENTS}:
            if texts[key] not in known:
                raise InputError(
                    f"There is no alignment {texts[key]!r}; there are {', '.join(sorted(known))}"
                )
        values = {
            key: text if key in (*declared, "alignment") else parameter_value(text)
            for key, text in texts.items()
        }
        if name and cypher == named_queries()[name].cypher:
            _result(context.workspace().named_query(name, values, timeout=20))
        else:
            _result(context.workspace().query(cypher, values, timeout=20))


def _result(result: QueryResult) -> None:
    def cell(value: object) -> object:
        return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value

    rows, links = [list(map(cell, row.values())) for row in result.rows], _links(result)
    st.caption(f"Rows: {len(rows):,}" + ". There are more" * result.truncated)
    table, graph = (
        st.tabs(("Table", "Graph"), default="Graph" if result.links else "Table")
        if links
        else (st.container(), None)
    )
    with table:
        show_table([dict(zip(result.columns, row, strict=True)) for row in rows], "query")
    if graph:
        with graph:
            drawn = links[:_DRAWN]
            nodes = {
                node: f"n{n}" for n, node in enumerate(end for link in drawn for end in (link[0], link[2]))
            }
            lines = [f"{node} [label={dot(caption)}]" for (_, caption), node in nodes.items()]
            show_graph(
                lines + [f"{nodes[a]} -> {nodes[b]} [label={dot(kind)}]" for a, kind, b in drawn], "LR"
            )
            if links[_DRAWN:]:
                st.caption(f"The first {_DRAWN} of {len(links):,} lines are drawn.")


def _links(result: QueryResult) -> list[tuple[Node, str, Node]]:
    """Give the relationships that a query returned, or else those that its columns speak of."""
    found: list[tuple[Node, str, Node]] = list(result.links)
    for row in () if found else result.rows:
        if isinstance(path := row.get("path"), list) and isinstance(via := row.get("via"), list):
            found += [
                (("id", str(a)), str(name), ("id", str(b)))
                for a, name, b in zip(path, via, path[1:], strict=False)
            ]
        for start, end, kind in _LINKED:
            others: Any = row.get(end)
            for other in others if isinstance(others, list) else [others]:
                if (
                    isinstance(row.get(start), str)
                    and isinstance(other, str)
                    and (start, row[start]) != ("canonical", other)
                ):
                    found.append(
                        (
                            (start, row[start]),
                            RELATION_WORDS.get(row.get("relation", ""), kind)
                            if end in ("object", "partner")
                            else kind,
                            (end, other),
                        )
                    )
    return list(dict.fromkeys(found))

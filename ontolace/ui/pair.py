"""Shows one pair of classes: their cards, their neighbourhoods and the evidence."""

from collections.abc import Sequence
from html import escape

import altair as alt
import streamlit as st

from ontolace.api.review_session import ReviewSession
from ontolace.core.doubt import EQUIVALENT
from ontolace.core.mapping import Candidate, Mapping
from ontolace.core.ontology import Entity
from ontolace.core.text import markdown_text
from ontolace.review.feedback.verdicts import agreement_told, told
from ontolace.review.hierarchy import Hierarchy
from ontolace.ui.text import dot, marked, words_in

_LISTED, _DRAWN = 8, 4
FILLS = ("#d0ebff", "#ffe8cc")


def show_cards(session: ReviewSession, mapping: Mapping) -> None:
    ends = [hierarchy.entities[iri] for hierarchy, iri in zip(session.hierarchies, mapping.pair, strict=True)]
    for side, column in enumerate(st.columns(2)):
        shared = words_in(label.written for label in ends[1 - side].labels)
        column.html(
            card(
                session.hierarchies[side], ends[side], (session.run.source, session.run.target)[side], shared
            )
        )


def card(hierarchy: Hierarchy, entity: Entity, version: str, shared: set[str] | None = None) -> str:
    """Describe a class in HTML. Given the other class's words as ``shared``, the rest are marked."""

    def name(text: str) -> str:
        return escape(text) if shared is None else marked(text, shared)

    def listed(texts: Sequence[str]) -> str:
        return " · ".join(texts[:_LISTED]) + f" · and {len(texts) - _LISTED:,} more" * (len(texts) > _LISTED)

    heirs = [
        hierarchy.entities[iri].label if iri in hierarchy.entities else iri for iri in entity.replaced_by
    ]
    rows = {
        "Obsolete": (f"Replaced by {listed(list(map(escape, heirs)))}" if heirs else "Nothing replaces it")
        * entity.deprecated,
        "Former ids": listed(list(map(escape, entity.alt_ids))),
        "Synonyms": listed([name(label.written) for label in entity.labels[1:]]),
        "Definition": escape(entity.definition),
        "Context": listed(list(map(escape, entity.context))),
        "Parents": listed([escape(parent.label) for parent in hierarchy.parents(entity.iri)]),
        "Linked to": listed([escape(other.label) for other in hierarchy.fillers(entity.iri)]),
        "Children": listed([escape(child.label) for child in hierarchy.children(entity.iri)]),
    }
    details = "".join(f"<dt>{title}</dt><dd>{text}</dd>" for title, text in rows.items() if text)
    heading = (
        f"<h3>{name(entity.label)}</h3><small>{escape(f'{hierarchy.curie(entity.iri)} in {version}')}</small>"
    )
    return f'<div class="card">{heading}<dl>{details}</dl></div>'


def show_opinions(session: ReviewSession, mapping: Mapping, about: str = "") -> None:
    """Show what reviewers and language models have said of a pair."""
    for reviewer, (verdict, decision) in session.opinions(mapping).items():
        said = f"settled it: {verdict}" if decision.settles else verdict
        st.info(markdown_text(f"{about}{reviewer}, {decision.at[:10]}: {said}. {decision.comment}"))
    for answer in session.verdicts(mapping):
        record = agreement_told(*session.machines()[answer.reviewer])
        st.html(f'<div class="card">{escape(about + told(answer))}<br><small>{record}</small></div>')


def show_neighbourhoods(session: ReviewSession, mapping: Mapping, pairs: Sequence[Candidate]) -> None:
    mapped = [c.mapping.pair for c in pairs if c.is_mapped and c.mapping.pair != mapping.pair]
    lines: list[str] = []
    nodes = {}
    for side, (hierarchy, iri) in enumerate(zip(session.hierarchies, mapping.pair, strict=True)):
        partnered = {pair[side] for pair in mapped}
        above = list(dict.fromkeys([*hierarchy.parents(iri), *hierarchy.fillers(iri)]))[:_DRAWN]
        below = sorted(hierarchy.children(iri), key=lambda child: child.iri not in partnered)[:_DRAWN]
        for entity in (hierarchy.entities[iri], *above, *below):
            nodes[side, entity.iri] = node = f"n{len(lines)}"
            weight = 2.5 if entity.iri == iri else 0.5
            lines.append(f'{node} [label={dot(entity.label)}, fillcolor="{FILLS[side]}", penwidth={weight}]')
        lines += [f"{nodes[side, iri]} -> {nodes[side, entity.iri]}" for entity in above]
        lines += [f"{nodes[side, entity.iri]} -> {nodes[side, iri]}" for entity in below]
    one, other = (nodes[end] for end in enumerate(mapping.pair))
    lines.append(f'{{rank=same; {one} -> {other} [style=dashed, dir=none, penwidth=2, color="#e8590c"]}}')
    lines += [
        f'{nodes[0, s]} -> {nodes[1, t]} [dir=none, penwidth=2, color="#2f9e44", constraint=false]'
        for s, t in mapped
        if (0, s) in nodes and (1, t) in nodes
    ]
    show_graph(lines, "LR")
    st.caption("Arrows lead to parents and wholes. Green lines are mappings.")


def show_graph(lines: Sequence[str], direction: str) -> None:
    style = (
        f"rankdir={direction}; bgcolor=transparent; ranksep=0.5; nodesep=0.15; "
        'edge [color="#868e96", arrowsize=0.6, fontname=Helvetica, fontsize=9, fontcolor="#868e96"]; '
        f'node [shape=box, style="rounded,filled", fillcolor="{FILLS[0]}", fontname=Helvetica, fontsize=11]'
    )
    st.graphviz_chart("digraph {\n" + "\n".join([style, *lines]) + "\n}")


def show_evidence(session: ReviewSession, candidate: Candidate) -> None:
    mapping, signs = (
        candidate.mapping,
        {True: '<b style="color: #2f9e44">+</b>', False: '<b style="color: #e03131">&minus;</b>'},
    )
    lines = [f"{signs[is_for]}{escape(text)}" for is_for, text in session.reasons(mapping)]
    labels = mapping.subject_label, mapping.object_label
    if words_in(labels[:1]) != (words := words_in(labels[1:])):
        lines.insert(
            0,
            f"<b></b>The words that differ are marked: {marked(labels[0], words)} / "
            f"{marked(labels[1], words_in(labels[:1]))}",
        )
    st.markdown("**For and against**")
    st.html(f'<ul class="reasons">{"".join(f"<li>{line}</li>" for line in lines)}</ul>')
    with st.expander("The figures"):
        _figures(session, candidate)


def _figures(session: ReviewSession, candidate: Candidate) -> None:
    weights, evidence = session.weights(candidate), candidate.mapping.evidence
    has_other_relation = EQUIVALENT in evidence
    rows = [
        {"Evidence": name, "Value": evidence[name], "Adds": weights[name]}
        for name in evidence
        if weights.get(name)
    ]
    if not rows:
        st.caption("This pair has no recorded evidence.")
        return
    chart = (
        alt.Chart({"values": rows})
        .mark_bar()
        .encode(
            alt.X("Adds:Q", title="Adds to the log-odds" + " of an equivalence" * has_other_relation),
            alt.Y("Evidence:N", sort="-x", title=None, axis=alt.Axis(labelOverlap=False)),
            color=alt.when(alt.datum.Adds > 0).then(alt.value("#0b7285")).otherwise(alt.value("#e03131")),
            tooltip=["Evidence:N", "Value:Q", "Adds:Q"],
        )
    )
    st.altair_chart(chart, height=22 * len(rows) + 70)

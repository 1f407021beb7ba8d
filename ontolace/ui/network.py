"""The page that shows the ontologies as a network, its clusters, and the links that it has cut."""

import math

import streamlit as st

from ontolace.api.acts import clustered
from ontolace.api.network_view import NetworkView, networks_of
from ontolace.core.files import scratch_folder
from ontolace.core.mapping import Relation
from ontolace.core.network import DEFAULT_NETWORK, Cluster, Finding, FindingKind, Network
from ontolace.core.text import markdown_text
from ontolace.ui import asking, context, session_state, undo
from ontolace.ui.messages import told
from ontolace.ui.pair import FILLS, show_graph
from ontolace.ui.text import dot

_LISTED, _DRAWN = 50, 40
_FORMATS = {"SSSOM": ".sssom.tsv", "a table": ".csv"}


def show() -> None:
    runs = context.current_runs().values()
    if not runs:
        st.info("There is no alignment yet.")
        return
    networks = {network.name: network for network in networks_of(context.workspace())}
    name = next(iter(networks), DEFAULT_NETWORK)
    if len(networks) > 1:
        name = session_state.kept(
            st.sidebar.selectbox, "Network", "network", name, session_state.whole(), options=list(networks)
        )
    ends = {run.alignment: [v.rpartition("@")[0] for v in (run.source, run.target)] for run in runs}
    with st.expander("Its alignments", expanded=name not in networks):
        _define(name, networks.get(name), ends)
    if name not in networks:
        return
    view = NetworkView(context.workspace(), networks[name])
    findings = {kind: view.findings(kind) for kind in FindingKind}
    for finding in findings[FindingKind.CONTRADICTION][:_LISTED]:
        st.error(markdown_text(f"Decisions contradict each other. {finding.reason}"))
    st.write(
        f"{view.size:,} clusters. Mappings left out of them: {len(findings[FindingKind.CUT]):,}. "
        f"New pairs that follow from other alignments: {len(findings[FindingKind.PROPOSED]):,}."
    )
    parts = ["Ontologies", "Clusters", "Mappings left out", "New pairs"]
    part = session_state.kept(
        st.radio,
        "Show",
        "network part",
        parts[0],
        session_state.whole(),
        options=parts,
        horizontal=True,
        label_visibility="collapsed",
    )
    if part == "Ontologies":
        _ontologies(view)
    elif part == "Clusters":
        _clusters(view)
    else:
        _findings(view, findings[FindingKind.CUT if part == parts[2] else FindingKind.PROPOSED])


def _define(name: str, network: Network | None, ends: dict[str, list[str]]) -> None:
    # The keys hold the definition, so that the form shows it also after someone else has changed it.
    key, choice = (
        repr(network and (name, network.alignments, network.ontologies)),
        list(network.alignments if network else ends),
    )
    chosen = st.multiselect("Alignments", list(ends), choice, key=f"joined {key}")
    ontologies = list(dict.fromkeys(ontology for alignment in chosen for ontology in ends[alignment]))
    order = [ontology for ontology in (network.ontologies if network else ()) if ontology in ontologies]
    prefer = st.multiselect(
        "Take the canonical id from, in this order", ontologies, order, key=f"prefer {key}"
    )
    if st.button("Find the clusters", type="primary", disabled=not chosen):
        with st.spinner("Finding the clusters"):
            st.session_state["warnings"] = (
                context.workspace().cluster(chosen, prefer=prefer, name=name).warnings
            )
        undo.acts_on("Network").add(clustered(name, network))
        st.rerun()
    for warning in st.session_state.pop("warnings", ()):
        st.toast(told(warning), duration="long")


def _ontologies(view: NetworkView) -> None:
    overlap, names = view.overlap(), [name for name in view.network.ontologies if name in view.versions]
    nodes, aligned = (
        {name: f"n{n}" for n, name in enumerate(names)},
        {frozenset(current_run.ontologies) for current_run in view.current_runs},
    )
    lines, most = (
        ["layout=circo", *(f"{nodes[name]} [label={dot(name)}]" for name in names)],
        max(overlap.values(), default=1),
    )
    for (one, other), shared in overlap.items():
        if one < other and one in nodes and other in nodes:
            style = "solid" if frozenset((one, other)) in aligned else "dashed"
            width = 0.5 + 4 * math.sqrt(shared / most)
            lines.append(
                f"{nodes[one]} -> {nodes[other]} [dir=none, style={style}, "
                f'penwidth={width:.1f}, tooltip="{shared:,}"]'
            )
    left, right = st.columns([2, 3], gap="large")
    with left:
        show_graph(lines, "LR")
        st.caption(
            "The thicker a line, the more clusters the two share. A dashed one has no alignment of its own."
        )
    with right:
        st.markdown("**Clusters that two ontologies share**")
        rows = [
            {
                "Ontology": one,
                "Entities": view.versions[one].classes + view.versions[one].properties,
                "In clusters": overlap[one, one],
            }
            | {f"{other} ": "" if other == one else f"{overlap[one, other]:,}" for other in names}
            for one in names
        ]
        st.dataframe(rows, hide_index=True)
        _downloads(view)


def _downloads(view: NetworkView) -> None:
    name = view.network.name
    with st.container(horizontal=True):
        for title, ending in _FORMATS.items():

            def content(ending: str = ending) -> bytes:
                with scratch_folder() as folder:
                    context.workspace().cluster(name=name, output=(path := folder / f"clusters{ending}"))
                    return path.read_bytes()

            st.download_button(f"Download as {title}", content, f"{name}{ending}", on_click="ignore")


def _clusters(view: NetworkView) -> None:
    left, right = st.columns([2, 3], gap="large")
    text = session_state.kept(
        left.text_input,
        "Search",
        "cluster search",
        "",
        session_state.whole(),
        placeholder="A label or an identifier",
    )
    if not (found := {listed.canonical: listed for listed in view.clusters(text.strip(), _LISTED)}):
        left.caption("No cluster has such a member.")
        return
    chosen = session_state.kept(
        left.selectbox,
        f"Cluster (the largest {_LISTED})" if len(found) == _LISTED else "Cluster",
        "cluster",
        next(iter(found)),
        session_state.whole(),
        options=list(found),
        format_func=lambda iri: f"{found[iri].entities[0]}, {len(found[iri].members)} members",
    )
    cluster = found[chosen]
    left.dataframe(
        [{"Ontology": m.ontology, "Id": m.curie, "Label": m.label} for m in cluster.entities], hide_index=True
    )
    with right:
        _draw(view, cluster)


def _draw(view: NetworkView, cluster: Cluster) -> None:
    (links, members), inside = view.around(cluster), set(cluster.members)
    drawn = sorted(links, key=lambda link: not inside.issuperset(link[:2]))[:_DRAWN]
    nodes = {iri: f"n{n}" for n, iri in enumerate(dict.fromkeys(end for link in drawn for end in link[:2]))}
    lines = ["layout=circo"]
    for iri, node in nodes.items():
        fill, width = FILLS[iri not in inside], 2.5 if iri == cluster.canonical else 0.5
        caption = dot(f"{members[iri].label} ({members[iri].ontology})")
        lines.append(f'{node} [label={caption}, fillcolor="{fill}", penwidth={width}]')
    for link in drawn:
        style = 'color="#2f9e44"' if inside.issuperset(link[:2]) else 'color="#e03131", style=dashed'
        lines.append(f"{nodes[link.subject]} -> {nodes[link.object]} [dir=none, {style}]")
    show_graph(lines, "LR")
    more = f" The first {_DRAWN} of {len(links):,} links are drawn." * (len(links) > _DRAWN)
    st.caption(f"The canonical member has a heavy border. A red mapping was left out of the cluster.{more}")


def _findings(view: NetworkView, findings: list[Finding]) -> None:
    if not findings:
        st.success("There is none.")
    listed = sorted(findings, key=lambda item: -item.score)[:_LISTED]
    for number, (finding, score) in enumerate(zip(listed, view.scores(listed), strict=True)):
        text, button = st.columns([6, 1], vertical_alignment="center")
        text.markdown(
            f"**{markdown_text(f'{finding.subject_label} = {finding.object_label}')}** "
            + markdown_text(
                f"in {finding.alignment}, " + ("no score" if score is None else f"score {score:.2f}")
            )
        )
        text.caption(markdown_text(finding.reason))
        if button.button("Review", key=f"finding {number} {finding.subject} {finding.object}"):
            session_state.whole()["alignment"] = finding.alignment
            asking.open_in_review((finding.subject, finding.object, Relation.EQUIVALENT))
    if findings[_LISTED:]:
        st.caption(f"These are the likeliest {_LISTED}. All are in their alignments' queues.")

"""Makes a network of some alignments, finds its clusters, and writes them out."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ontolace.model.errors import InputError
from ontolace.model.network import ClusterResult, FindingKind, Network
from ontolace.network.clustering import REPAIR_OBJECTS
from ontolace.network.keeping import refresh
from ontolace.network.legs import Leg, legs_in, versions_in
from ontolace.pipelines.cluster_files import write_clusters
from ontolace.workspace.context import Context
from ontolace.workspace.names import among
from ontolace.workspace.overwriting import overwriting


def cluster(
    name: str, alignments: Sequence[str], prefer: Sequence[str], path: Path | None, context: Context
) -> ClusterResult:
    store, tracker = context.store(), context.tracker()
    before = next((own for own in store.networks.networks() if own.name == name), None)
    legs = _chosen(legs_in(store), alignments or (before.alignments if before else ()))
    ontologies = _ordered(legs, prefer, before)
    store.networks.define(name, [leg.alignment for leg in legs], ontologies)
    network = next(own for own in store.networks.networks() if own.name == name)
    found, is_stored = refresh(network, store, tracker)
    if path:
        with tracker.stage("write", f"Writing {path.name}"), overwriting(path, context):
            write_clusters(found, network, path, context)
    cut, proposed, contradictions = (
        tuple(
            sorted(
                (own for own in found.findings if own.kind is kind), key=lambda own: (own.alignment, own.path)
            )
        )
        for kind in FindingKind
    )
    warnings = [*_about_versions(legs), *(own.reason for own in contradictions[:10])]
    if objected := sum(own.reason.startswith(REPAIR_OBJECTS) for own in proposed):
        warnings.append(f"The clusters join {objected:,} pair(s) that repair removed. They are in the queue")
    if before and (left := sorted(set(before.alignments) - set(network.alignments))):
        warnings.append(
            f"The network {name} no longer has {', '.join(left)}. To keep two networks, give --name"
        )
    if not is_stored:
        warnings.append("An alignment changed meanwhile. The graph follows that, and this result does not")
    return ClusterResult(
        name,
        network.alignments,
        network.ontologies,
        tuple(found.clusters),
        cut,
        proposed,
        contradictions,
        tracker.seconds,
        tuple(warnings),
        path,
    )


def _chosen(legs: list[Leg], names: Sequence[str]) -> list[Leg]:
    by_name = {leg.alignment: leg for leg in legs}
    for name in names:
        if name not in by_name:
            raise InputError(f"{name}: no such alignment{among(by_name)}")
    if not legs:
        raise InputError("There is no alignment yet: make some with `match-all`, `match` or `import`")
    return [by_name[name] for name in dict.fromkeys(names)] or legs


def _ordered(legs: list[Leg], prefer: Sequence[str], before: Network | None) -> list[str]:
    """An earlier order stays behind the preferred ontologies, so that no canonical id changes unasked."""
    own = [ontology for leg in legs for ontology in leg.ontologies]
    listed = [part.strip() for text in prefer for part in ([text] if text in own else text.split(","))]
    for name in listed:
        if name not in own:
            raise InputError(f"{name} cannot be preferred: the alignments are of {', '.join(sorted({*own}))}")
    return [
        name for name in dict.fromkeys([*listed, *(before.ontologies if before else ()), *own]) if name in own
    ]


def _about_versions(legs: list[Leg]) -> Iterator[str]:
    newest = {version.ontology: version for version in versions_in(legs)}
    for leg in legs:
        for version in (leg.source, leg.target):
            if version != (new := newest[version.ontology]):
                yield f"{leg.alignment} stands on {version}, and another alignment on {new}: run `update`"

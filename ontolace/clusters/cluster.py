"""Makes a network of some alignments, finds its clusters, and writes them out."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ontolace.clusters.clustering import REPAIR_OBJECTS
from ontolace.clusters.current_runs import CurrentRun, current_runs_in, versions_in
from ontolace.clusters.files import write_clusters
from ontolace.clusters.refresh import refresh
from ontolace.clusters.results import ClusterResult
from ontolace.core.errors import InputError
from ontolace.core.network import FindingKind, Network
from ontolace.storage.context import Context
from ontolace.storage.names import among
from ontolace.storage.overwriting import overwriting


def cluster(
    name: str, alignments: Sequence[str], prefer: Sequence[str], path: Path | None, context: Context
) -> ClusterResult:
    store, tracker = context.store(), context.tracker()
    before = next((stored for stored in store.networks.networks() if stored.name == name), None)
    current_runs = _chosen(current_runs_in(store), alignments or (before.alignments if before else ()))
    ontologies = _ordered(current_runs, prefer, before)
    store.networks.define(name, [current_run.alignment for current_run in current_runs], ontologies)
    network = next(stored for stored in store.networks.networks() if stored.name == name)
    found, is_stored = refresh(network, store, tracker)
    if path:
        with tracker.stage("write", f"Writing {path.name}"), overwriting(path, context):
            write_clusters(found, network, path, context)
    cut, proposed, contradictions = (
        tuple(
            sorted(
                (finding for finding in found.findings if finding.kind is kind),
                key=lambda item: (item.alignment, item.path),
            )
        )
        for kind in FindingKind
    )
    warnings = [*_about_versions(current_runs), *(finding.reason for finding in contradictions[:10])]
    if objected := sum(finding.reason.startswith(REPAIR_OBJECTS) for finding in proposed):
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


def _chosen(current_runs: list[CurrentRun], names: Sequence[str]) -> list[CurrentRun]:
    by_name = {current_run.alignment: current_run for current_run in current_runs}
    for name in names:
        if name not in by_name:
            raise InputError(f"{name}: no such alignment{among(by_name)}")
    if not current_runs:
        raise InputError("There is no alignment yet: make some with `match-all`, `match` or `import`")
    return [by_name[name] for name in dict.fromkeys(names)] or current_runs


def _ordered(current_runs: list[CurrentRun], prefer: Sequence[str], before: Network | None) -> list[str]:
    """An earlier order stays behind the preferred ontologies, so that no canonical id changes unasked."""
    joined = [ontology for current_run in current_runs for ontology in current_run.ontologies]
    listed = [part.strip() for text in prefer for part in ([text] if text in joined else text.split(","))]
    for name in listed:
        if name not in joined:
            raise InputError(
                f"{name} cannot be preferred: the alignments are of {', '.join(sorted({*joined}))}"
            )
    return [
        name
        for name in dict.fromkeys([*listed, *(before.ontologies if before else ()), *joined])
        if name in joined
    ]


def _about_versions(current_runs: list[CurrentRun]) -> Iterator[str]:
    newest = {version.ontology: version for version in versions_in(current_runs)}
    for current_run in current_runs:
        for version in (current_run.source, current_run.target):
            if version != (new := newest[version.ontology]):
                yield f"{current_run.alignment} uses {version}, but another uses {new}: run `update`"

"""Removes an alignment or an ontology, and the files that only it used."""

from contextlib import suppress
from pathlib import Path
from typing import Literal

from ontolace.core.errors import InputError
from ontolace.core.ontology import Version
from ontolace.core.run import Run
from ontolace.core.trained import candidate_files
from ontolace.storage.database import Store
from ontolace.storage.home import Home, read_learnt
from ontolace.storage.journal import Journal
from ontolace.storage.names import among, find_versions

Kind = Literal["alignment", "ontology", "network"]


def remove(name: str, kind: Kind | None, force: bool, store: Store, home: Home) -> Kind:
    with home.writing():
        all_runs, all_versions = store.alignments.runs(), store.ontologies.versions()
        runs = [run for run in all_runs if run.alignment == name and kind in (None, "alignment")]
        versions = find_versions(all_versions, name) if kind in (None, "ontology") else []
        is_network = kind in (None, "network") and any(
            network.name == name for network in store.networks.networks()
        )
        named = [
            text
            for text, exists in (("an alignment", runs), ("an ontology", versions), ("a network", is_network))
            if exists
        ]
        if len(named) > 1:
            raise InputError(f"{name} names both {' and '.join(named)}: say which with --kind")
        if is_network:
            store.networks.remove(name)
            return "network"
        if runs:
            Journal(home, name).catch_up(store.alignments)
            store.alignments.remove(name, force)
            Journal(home, name).set_aside()
            _delete_files(runs, all_runs, home)
            return "alignment"
        if not versions:
            known = [*(run.alignment for run in all_runs), *(version.ontology for version in all_versions)]
            raise InputError(f"{name}: no such {kind or 'alignment or ontology'}{among(known)}")
        _remove_versions(versions, all_versions, store, home)
        return "ontology"


def prune(alignment: str, keep: int, store: Store, home: Home) -> tuple[list[Run], list[Version]]:
    """Delete all but the latest runs, and the earlier versions that only they used."""
    with home.writing():
        all_runs, all_versions = store.alignments.runs(), store.ontologies.versions()
        runs = [run for run in all_runs if run.alignment == alignment][:-keep]
        store.alignments.forget(alignment, [run.number for run in runs])
        _delete_files(runs, all_runs, home)
        freed, used = (
            {v for r in listed for v in (r.source, r.target)} for listed in (runs, store.alignments.runs())
        )
        used |= {str(version) for version in {v.ontology: v for v in all_versions}.values()}
        versions = [version for version in all_versions if str(version) in freed - used]
        _remove_versions(versions, all_versions, store, home)
        return runs, versions


def _remove_versions(versions: list[Version], all_versions: list[Version], store: Store, home: Home) -> None:
    store.ontologies.remove(versions)
    kept = {version.sha256 for version in all_versions if version not in versions}
    for sha256 in {version.sha256 for version in versions} - kept:
        home.ontology_file(sha256).unlink(missing_ok=True)


def _delete_files(runs: list[Run], all_runs: list[Run], home: Home) -> None:
    for path in _files(runs, home) - _files([run for run in all_runs if run not in runs], home):
        path.unlink(missing_ok=True)


def _files(runs: list[Run], home: Home) -> set[Path]:
    """List the files that runs use. A pretrained model's outputs serve any pair, and are left out."""
    files = {home.background_file(e["sha256"]) for run in runs for e in run.record.background or ()}
    for path in {home.learnt_file(run.learnt) for run in runs}:
        files |= {path} if path.is_file() else set()
        # A damaged model must not keep its alignment from being removed.
        with suppress(InputError):
            learnt = read_learnt(path)
            trained = [spec for spec in learnt.specs.values() if spec.steps]
            files |= {f for t in trained for f in (t.weights_file(home.path), t.outputs_file(home.path))}
            keys = filter(str.isalnum, [str(learnt.state.get("search", "")), *(t.key for t in trained)])
            files |= {file for key in keys for file in candidate_files(key, home.path)}
    return files

"""Removes an alignment or an ontology, and the files that only it used."""

import gzip
import json
from typing import Literal

from ontolace.model.errors import InputError
from ontolace.model.run import Run
from ontolace.workflow.database import Store
from ontolace.workflow.home import Home
from ontolace.workflow.names import among, find_versions

Kind = Literal["alignment", "ontology"]


def remove(name: str, kind: Kind | None, store: Store, home: Home) -> Kind:
    with home.writing():
        all_runs, all_versions = store.alignments.runs(), store.ontologies.versions()
        runs = [run for run in all_runs if run.alignment == name and kind != "ontology"]
        versions = find_versions(all_versions, name) if kind != "alignment" else []
        if runs and versions:
            raise InputError(f"{name} names both an alignment and an ontology: say which with --kind")
        if runs:
            store.alignments.remove(name)
            _delete_models(runs, [run for run in all_runs if run.alignment != name], home)
            return "alignment"
        if not versions:
            known = [*(run.alignment for run in all_runs), *(version.ontology for version in all_versions)]
            raise InputError(f"{name}: no such {kind or 'alignment or ontology'}{among(known)}")
        store.ontologies.remove(versions)
        kept = {version.sha256 for version in all_versions if version not in versions}
        for sha256 in {version.sha256 for version in versions} - kept:
            home.ontology_file(sha256).unlink(missing_ok=True)
        return "ontology"


def _delete_models(gone: list[Run], kept: list[Run], home: Home) -> None:
    for weights in _weights(gone, home) - _weights(kept, home) - {""}:
        for folder in ("models", "embeddings"):
            for path in (home.path / folder).glob(f"{weights}*"):
                path.unlink()
    for name in {run.learnt for run in gone} - {run.learnt for run in kept} - {""}:
        home.learnt_file(name).unlink(missing_ok=True)


def _weights(runs: list[Run], home: Home) -> set[str]:
    files = {home.learnt_file(run.learnt) for run in runs}
    return {
        json.loads(gzip.decompress(path.read_bytes()))["tuning"]["weights"]
        for path in files
        if path.is_file()
    }

"""The tasks in the benchmark folder. A track is several pairs whose counts are summed."""

import os
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(
    os.environ.get("ONTOLACE_BENCHMARKS", Path(__file__).resolve().parents[2] / "shared" / "benchmarks")
)


@dataclass(frozen=True)
class Task:
    source: Path
    target: Path
    reference: Path | None


def tracks() -> dict[str, list[Task]]:
    def task(*names: str) -> Task:
        paths = [FOLDER / name for name in names]
        return Task(paths[0], paths[1], paths[2] if paths[2:] else None)

    def folder_task(folder: Path) -> Task:
        source, target, reference = (
            min(folder.glob(f"{stem}.*")) for stem in ("source", "target", "reference")
        )
        return Task(source, target, reference)

    found = {
        name: [folder_task(FOLDER / name)]
        for name in ("anatomy", "fma-nci", "fma-snomed", "ncit-doid", "genres")
    }
    snomed = found["fma-snomed"][0]
    found["fma-snomed-plus"] = [
        Task(snomed.source, snomed.target.with_name("target-plus.owl.gz"), snomed.reference)
    ]
    found["ma-emapa"] = [
        task("releases/ma.obo", "releases/emapa-2025-12-30.obo.gz", "releases/ma-emapa.reference.tsv")
    ]
    mondo = "large/mondo-2026-05-05.obo.gz"
    found["mondo-ncit"] = [
        task(mondo, "large/ncit-disease.obographs.json.gz", "large/mondo-ncit.sssom.tsv.gz")
    ]
    found["chebi-mondo"] = [task("large/chebi.obo.gz", mondo)]
    pairs = {
        f"conference/{path.stem}": Task(
            *(FOLDER / f"conference/ontologies/{n}.owl" for n in path.stem.split("-")), path
        )
        for path in sorted(FOLDER.glob("conference/references/*.rdf"))
    }
    for track in ("skos", "multifarm"):
        pairs |= {
            f"{track}/{folder.name}": folder_task(folder) for folder in sorted((FOLDER / track).iterdir())
        }
    for name, pair in pairs.items():
        found.setdefault(name.partition("/")[0], []).append(pair)
    return found | {name: [pair] for name, pair in pairs.items()}

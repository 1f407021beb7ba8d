"""Takes an alignment through real releases, and compares each update with `update --full`.

    python benchmarks/updates.py emapa doid mondo scale

Twenty mappings are accepted after the first match, so that decisions have to carry over. `scale` renames the
same twenty classes in Mondo and in a tenth of it, each matched to as much of NCIT.
"""

import json
from dataclasses import replace

from harness import parser_for, stages, temporary_workspace, timed
from tasks import FOLDER

from ontolace import Decision, Verdict
from ontolace.core.iri import OWL, RDFS, SKOS
from ontolace.core.ontology import Label
from ontolace.ingest.reader import read_ontology

#: The source, the target's releases, and a reference for the last.
SERIES = {
    "emapa": ("releases/ma.obo", "releases/emapa-*.obo.gz", "releases/ma-emapa.reference.tsv"),
    "doid": ("ncit-doid/source.ttl.gz", "releases/doid-*.obo.gz", None),
    "mondo": ("large/ncit-disease.obographs.json.gz", "large/mondo-20*.obo.gz", None),
}


def account(result, seconds):
    counts = ", ".join(f"{key} {len(result[key])}" for key in ("added", "removed", "needs_review"))
    share = f"{result['rescored']:,} of {result['candidates']:,} rescored"
    return f"update {seconds:.1f} s ({stages(result['seconds'])}); {share}; {counts}"


def sweep(name, workspace):
    source, pattern, reference = SERIES[name]
    first, *later = sorted(FOLDER.glob(pattern))
    _, seconds, _ = timed(workspace, "match", FOLDER / source, first, "--name", "kept", "--no-xrefs")
    print(f"{first.name}: match {seconds:.1f} s", flush=True)
    mappings = workspace.mappings("kept")
    workspace.review(
        "kept", [Decision(*m.pair, Verdict.ACCEPT) for m in mappings[:: len(mappings) // 20][:20]]
    )
    for release in later:
        result, seconds, _ = timed(workspace, "update", "kept", "--target", release)
        print(f"{release.name}: {account(result, seconds)}", flush=True)
        quick = {mapping.claim for mapping in workspace.mappings("kept")}
        workspace.update("kept", full=True)
        full = {mapping.claim for mapping in workspace.mappings("kept")}
        shared, decisions = len(quick & full) / len(quick | full), len(workspace.decisions("kept"))
        print(
            f"  {shared:.2%} of {len(quick | full):,} shared with --full; {decisions} decisions", flush=True
        )
    result, seconds, _ = timed(workspace, "update", "kept", "--target", later[-1])
    print(f"The same file again: {seconds:.1f} s, new run: {result['new_run']}")
    if reference:
        workspace.match(FOLDER / source, later[-1], name="fresh", xrefs=False)
        for alignment in ("kept", "fresh"):
            print(f"{alignment}: F1 {workspace.evaluate(alignment, FOLDER / reference).f1:.3f}", flush=True)


def scale(workspace, folder):
    source, pattern, _ = SERIES["mondo"]
    files = FOLDER / source, min(FOLDER.glob(pattern))
    wholes = [[e for e in read_ontology(file).classes if not e.deprecated] for file in files]
    renamed = {e.iri for e in wholes[1][:: len(wholes[1]) // 200 * 10][:20]}
    for step in (10, 1):
        sides = [classes[::step] for classes in wholes]
        paths = [
            as_turtle(classes, folder / f"{name}{step}.ttl")
            for name, classes in zip("ab", sides, strict=True)
        ]
        timed(workspace, "match", *paths, "--name", f"every{step}")
        release = [
            replace(e, labels=(Label(f"{e.label} of adults"), *e.labels[1:])) if e.iri in renamed else e
            for e in sides[1]
        ]
        result, seconds, _ = timed(
            workspace, "update", f"every{step}", "--target", as_turtle(release, paths[1])
        )
        print(f"{len(sides[0]):,} and {len(sides[1]):,} classes: {account(result, seconds)}")
        print(f"  {seconds - result['seconds']['read']:.1f} s without reading the file", flush=True)


def as_turtle(classes, path):
    """Write classes with their labels, definitions and parents, as an ontology that is named by the file."""
    spaces = {"owl": OWL, "rdfs": RDFS, "skos": SKOS}
    lines = [
        *(f"@prefix {name}: <{iri}> ." for name, iri in spaces.items()),
        f"<urn:{path.stem}> a owl:Ontology .",
    ]
    present = {e.iri for e in classes}
    for e in classes:
        texts = [("rdfs:label", e.label), ("skos:definition", e.definition)]
        texts += [("skos:altLabel", label.written) for label in e.labels[1:] if label.kind.is_name]
        said = [f"{key} {json.dumps(text, ensure_ascii=False)}" for key, text in texts if text]
        said += [f"rdfs:subClassOf <{parent}>" for parent in e.parents if parent in present]
        lines.append(f"<{e.iri}> a owl:Class ; {' ; '.join(said)} .")
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def main():
    parser = parser_for(__doc__)
    parser.add_argument("series", nargs="+", choices=[*SERIES, "scale"])
    for name in parser.parse_args().series:
        with temporary_workspace() as (workspace, folder):
            scale(workspace, folder) if name == "scale" else sweep(name, workspace)


if __name__ == "__main__":
    main()

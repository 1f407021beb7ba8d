"""Takes an alignment through real releases, and compares each update with `update --full`.

    python benchmarks/updates.py emapa doid mondo

Twenty mappings are accepted after the first match, so that decisions have to carry over.
"""

from harness import parser_for, stages, temporary_workspace, timed
from tasks import FOLDER

from ontolace import Decision, Verdict

#: The source, the target's releases, and a reference for the last.
SERIES = {
    "emapa": ("releases/ma.obo", "releases/emapa-*.obo.gz", "releases/ma-emapa.reference.tsv"),
    "doid": ("ncit-doid/source.ttl.gz", "releases/doid-*.obo.gz", None),
    "mondo": ("large/ncit-disease.obographs.json.gz", "large/mondo-20*.obo.gz", None),
}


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
        counts = ", ".join(f"{key} {len(result[key])}" for key in ("added", "removed", "needs_review"))
        print(f"{release.name}: update {seconds:.1f} s ({stages(result['seconds'])}); {counts}", flush=True)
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


def main():
    parser = parser_for(__doc__)
    parser.add_argument("series", nargs="+", choices=SERIES)
    for name in parser.parse_args().series:
        with temporary_workspace() as (workspace, _):
            sweep(name, workspace)


if __name__ == "__main__":
    main()

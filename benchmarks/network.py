"""Clusters and translation.

    python benchmarks/network.py conference [--home FOLDER]
    python benchmarks/network.py scale MAPPINGS [--semra PYTHON] [--home FOLDER]

`conference` scores the 21 alignments, and then the pairs in their clusters. `scale` imports ten made-up
alignments of five ontologies, in which a fifth of the pairs is missing and one in a hundred is wrong.
"""

import random
import subprocess
import time
from itertools import combinations
from pathlib import Path
from statistics import median

from harness import parser_for, stages, temporary_workspace, timed
from tasks import tracks

from ontolace import Decision, Verdict
from ontolace.exchange.formats import read_mappings

NAMES = "ALPHA", "BETA", "GAMMA", "DELTA", "OMEGA"
OBO = "http://purl.obolibrary.org/obo/"


def conference(workspace):
    tasks = tracks()["conference"]
    names = [
        result.alignment
        for result in workspace.match_all(sorted({p for t in tasks for p in (t.source, t.target)}))
    ]
    right = {frozenset(m.pair) for task in tasks for m in read_mappings(task.reference).mappings}
    properties = {row["iri"] for row in workspace.query("MATCH (p:Property) RETURN p.iri AS iri").rows}
    result = workspace.cluster(names)
    found = {
        "pairwise": {frozenset(m.pair) for name in names for m in workspace.mappings(name)},
        "clusters": {frozenset(pair) for c in result.clusters for pair in combinations(c.members, 2)},
    }
    for title, pairs in found.items():
        for scope, left_out in (("classes", properties), ("classes and properties", set())):
            listed, true = ({pair for pair in some if left_out.isdisjoint(pair)} for some in (pairs, right))
            hits = len(listed & true)
            f1 = 2 * hits / (len(listed) + len(true))
            print(f"{title}, {scope}: P {hits / len(listed):.3f}  R {hits / len(true):.3f}  F1 {f1:.3f}")
    for title, listed in (("cut", result.cut), ("proposed", result.proposed)):
        hits = sum({link.subject, link.object} in right for link in listed)
        print(f"{title}: {len(listed)}, of which {hits} are right")


def make(folder, mappings):
    """Write the ontologies and the sets. Returns the number of classes in each ontology."""
    generator, size = random.Random(0), mappings // 8
    for name in NAMES:
        terms = (
            f"[Term]\nid: {name}:{n:07}\nname: {name.lower()} {n}\n" + f"is_a: {name}:{n // 8:07}\n" * (n > 0)
            for n in range(size)
        )
        (folder / f"{name}.obo").write_text(
            f"format-version: 1.4\nontology: {name.lower()}\n\n" + "\n".join(terms)
        )
    for one, other in combinations(NAMES, 2):
        lines = ["# curie_map:", *(f"#   {name.lower()}: {OBO}{name}_" for name in (one, other))]
        lines += [
            f"# mapping_set_id: https://example.org/{one}-{other}",
            "# license: https://example.org/free",
        ]
        lines.append("subject_id\tpredicate_id\tobject_id\tmapping_justification\tconfidence")
        for n in generator.sample(range(size), mappings // 10):
            partner, least = (generator.randrange(size), 0.5) if generator.random() < 0.01 else (n, 0.7)
            ends = f"{one.lower()}:{n:07}\tskos:exactMatch\t{other.lower()}:{partner:07}"
            lines.append(f"{ends}\tsemapv:LexicalMatching\t{generator.uniform(least, least + 0.3):.3f}")
        (folder / f"{one}-{other}.sssom.tsv").write_text("\n".join(lines) + "\n")
    return size


def report(title, seconds, peak, more=""):
    print(f"{title}: {seconds:.1f} s, {peak / 2**30:.1f} GB. {more}", flush=True)


def scale(workspace, folder, mappings, semra):
    size, imports = make(folder, mappings), []
    stored = {run.alignment for run in workspace.list().runs}
    for one, other in combinations(NAMES, 2):
        if f"{one}-{other}".lower() not in stored:
            files = f"{one}.obo", f"{other}.obo", f"{one}-{other}.sssom.tsv"
            imports.append(timed(workspace, "import", *(folder / name for name in files))[1:])
    if imports:
        report("ingest and import", sum(seconds for seconds, _ in imports), max(peak for _, peak in imports))
    if workspace.query("MATCH (n:Network) RETURN n.name").rows:
        workspace.remove("network")
    result, *cost = timed(workspace, "cluster", "-o", folder / "clusters.csv")
    mixed = sum(len({iri[-7:] for iri in c["members"]}) > 1 for c in result["clusters"])
    counts = ", ".join(f"{len(result[key]):,} {key}" for key in ("clusters", "cut", "proposed"))
    report("cluster", *cost, f"{counts}; {mixed:,} clusters are mixed. {stages(result['seconds'])}")
    cuts = [link for link in result["cut"] if link["alignment"] == result["cut"][0]["alignment"]][:9]
    del result
    session, times = workspace.review_session(cuts[0]["alignment"]), []
    for cut in cuts:
        started = time.perf_counter()
        session.decide([Decision(cut["subject"], cut["object"], Verdict.REJECT)], reviewer="benchmark")
        times.append(time.perf_counter() - started)
    print(f"one decision, with its clusters: a median of {median(times):.2f} s", flush=True)
    for _ in cuts:
        session.undo(reviewer="benchmark")
    del session
    generator = random.Random(1)
    ids = (f"{generator.choice(NAMES[:4])}:{generator.randrange(size):07}\n" for _ in range(1_000_000))
    (folder / "ids.csv").write_text("id\n" + "".join(ids))
    _, *cost = timed(
        workspace, "translate", folder / "ids.csv", "--to", "omega", "-o", folder / "out.csv", as_json=False
    )
    report("translate a million rows", *cost)
    if semra:
        subprocess.run(
            [semra, Path(__file__).with_name("semra_peer.py"), *sorted(folder.glob("*.sssom.tsv"))],
            check=True,
        )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("what", choices=("conference", "scale"))
    parser.add_argument("mappings", type=int, nargs="?", default=100_000)
    parser.add_argument("--semra", help="a Python that has SeMRA installed")
    parser.add_argument("--home", help="a workspace to keep, so that a later run matches and imports nothing")
    arguments = parser.parse_args()
    with temporary_workspace(arguments.home) as (workspace, folder):
        if arguments.what == "conference":
            conference(workspace)
        else:
            scale(workspace, folder, arguments.mappings, arguments.semra)


if __name__ == "__main__":
    main()

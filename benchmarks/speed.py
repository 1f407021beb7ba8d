"""Time beside LogMap and beside sentence-transformers, and the time that a command takes to start.

    python benchmarks/speed.py logmap anatomy fma-snomed conference --jar logmap-matcher-4.0.jar
    python benchmarks/speed.py embedding anatomy [--precision fp32]
    python benchmarks/speed.py start

Each figure is a median. Ontolace runs `--effort fast` in a new workspace with its server running; a track is
one `match-all`. LogMap runs under `unshare`, with no network, because its defaults call online translators.
"""

import shutil
import subprocess
import sys
import time
from functools import partial
from statistics import median
from timeit import repeat

from harness import class_reference, class_scores, launch, parser_for, stages, temporary_workspace, timed
from tasks import tracks

from ontolace import Settings
from ontolace.core.files import open_bytes
from ontolace.evaluate.metrics import Evaluation, evaluate
from ontolace.exchange.formats import read_mappings
from ontolace.ingest.reader import read_ontology


def ours(tasks, workspace, scratch):
    files = sorted(
        {file for task in tasks for file in (task.source, task.target)}, key=lambda f: f.name.lower()
    )
    command = (
        ["match-all", *files, "-o", scratch / "all"]
        if tasks[1:]
        else ["match", *files, "-o", scratch / "a.rdf"]
    )
    result, seconds, _ = timed(workspace, *command, "--effort", "fast", "--set", "xrefs=false")
    print(f"  Ontolace {seconds:.1f} s: {stages(result.get('seconds', {}))}", flush=True)
    names = [result.get("alignment") or task.reference.stem for task in tasks]
    return seconds, {t.reference: class_scores(t, n, workspace) for t, n in zip(tasks, names, strict=True)}


def theirs(tasks, workspace, scratch, jar):
    seconds, scores = 0, {}
    for number, task in enumerate(tasks):
        (folder := scratch / str(number)).mkdir()
        for file, name in ((task.source, "source.owl"), (task.target, "target.owl")):
            with open_bytes(file) as packed, (folder / name).open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        java = ["java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-jar", jar, "MATCHER"]
        files = [f"file:{folder}/source.owl", f"file:{folder}/target.owl", f"{folder}/", "false"]
        started = time.perf_counter()
        subprocess.run(["unshare", "-rn", *java, *files], cwd=folder, capture_output=True, check=True)
        seconds += time.perf_counter() - started
        properties = {row["iri"] for row in workspace.query("MATCH (p:Property) RETURN p.iri AS iri").rows}
        found = read_mappings(folder / "logmap2_mappings.rdf").mappings
        classes = [mapping for mapping in found if mapping.subject not in properties]
        scores[task.reference] = evaluate(classes, class_reference(task, workspace))
    return seconds, scores


def logmap(arguments):
    for name in arguments.tasks:
        runs = []
        for _ in range(arguments.repeats):
            with temporary_workspace() as opened:
                runs.append((ours(tracks()[name], *opened), theirs(tracks()[name], *opened, arguments.jar)))
        times = [median(run[side][0] for run in runs) for side in (0, 1)]
        f1 = [Evaluation.of_track(scores).f1 for _, scores in runs[0]]
        print(f"{name}: Ontolace {times[0]:.1f} s, F1 {f1[0]:.3f}; LogMap {times[1]:.1f} s, F1 {f1[1]:.3f}")
        print(f"  ratio {times[0] / times[1]:.2f}", flush=True)


def embedding(arguments):
    from sentence_transformers import SentenceTransformer

    from ontolace.matcher.class_arrays import OntologyPair
    from ontolace.matcher.neural.encoder import Encoder
    from ontolace.matcher.neural.hardware import Hardware
    from ontolace.matcher.neural.tokens import TokenTable

    hardware, model = Hardware.choose(precision=arguments.precision), Settings().model_name
    runs = {
        "encode()": SentenceTransformer(model).encode,
        "transformer": Encoder.load(model, hardware).to(hardware.device).infer,
        "token vectors": TokenTable(model).embed,
    }
    for name in arguments.tasks:
        task, rates = tracks()[name][0], {}
        texts = OntologyPair.of(
            *(read_ontology(path, path.name) for path in (task.source, task.target))
        ).texts
        for title, run in runs.items():
            rates[title] = len(texts) / median(
                repeat(partial(run, texts), number=1, repeat=arguments.repeats)
            )
            times = rates[title] / rates["encode()"]
            print(f"{name}, {hardware}, {title}: {rates[title]:.0f}/s, {times:.1f} times")


def start(arguments):
    with temporary_workspace() as (workspace, _):
        home = workspace.db_status().home
        for command in (["--help"], ["query", "MATCH (c:Class) RETURN count(c)"]):
            seconds = []
            for _ in range(arguments.repeats):
                started = time.perf_counter()
                if launch(home, *command, stdout=subprocess.DEVNULL).wait():
                    sys.exit(f"{command[0]} failed")
                seconds.append(time.perf_counter() - started)
            print(f"{command[0]}: {median(seconds):.2f} s")


def main():
    parser, measures = (
        parser_for(__doc__),
        {measure.__name__: measure for measure in (logmap, embedding, start)},
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("tasks", nargs="*", metavar="TASK")
    parser.add_argument("--jar", help="LogMap's jar, by its full path, beside its java-dependencies")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)


if __name__ == "__main__":
    main()

"""How good `suggest` is with half of a real set given, and how long `lint` takes."""

import random
import statistics
import subprocess
import sys
import time

from harness import temporary_workspace
from tasks import FOLDER

from ontolace.exchange.formats import read_mappings


def suggestions():
    """The curators of MP to HP gave every pair a relation.

    Any but the exact one is written as a rejection.
    """
    sides = [FOLDER / "phenotypes" / name for name in ("source.csv", "target.csv")]
    rows = {m.pair: m.relation == "=" for m in read_mappings(FOLDER / "formats/mp-hp.sssom.tsv").mappings}
    subjects = sorted({subject for subject, _ in rows})
    given = set(random.Random(0).sample(subjects, len(subjects) // 2))
    hidden = {pair: is_exact for pair, is_exact in rows.items() if pair[0] not in given}
    with temporary_workspace() as (workspace, folder):
        for name, kinds in (
            ("nothing", ()),
            ("mappings", (True,)),
            ("mappings and rejections", (True, False)),
        ):
            lines = [
                f"{subject}\tskos:exactMatch\t{other}\t{'' if is_exact else 'Not'}\n"
                for (subject, other), is_exact in rows.items()
                if subject in given and is_exact in kinds
            ]
            file = folder / "set.sssom.tsv"
            file.write_text("subject_id\tpredicate_id\tobject_id\tpredicate_modifier\n" + "".join(lines))
            found = [hidden[m.pair] for m in workspace.suggest(*sides, file, name=name) if m.pair in hidden]
            precision, recall = sum(found) / len(found), sum(found) / sum(hidden.values())
            print(
                f"Given {name}: P {precision:.3f}, R {recall:.3f}, F1 "
                f"{statistics.harmonic_mean([precision, recall]):.3f}"
            )


def lint():
    files = [FOLDER / "anatomy" / name for name in ("source.owl.gz", "target.owl.gz", "reference.rdf")]
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "ontolace", "lint", *files], capture_output=True, text=True
        )
        seconds.append(time.perf_counter() - start)
    print(f"lint: {statistics.median(seconds):.1f} s. {done.stdout.splitlines()[-1]}")


if __name__ == "__main__":
    lint()
    suggestions()

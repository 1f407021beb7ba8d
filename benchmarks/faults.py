"""Strikes commands at seeded moments. It stops at the first lost decision or partial result.

    python benchmarks/faults.py --kills 100 [--disk FOLDER]

A blow is a kill, an interrupt, a kill of the server, or damage to the caches. With --disk, the workspaces
lie in that folder, and a further blow fills its file system. Give it a small one, such as a tmpfs of 1 GB.
"""

import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import parser_for, temporary_workspace

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from blows import BLOWS, VERBS, Drill


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--disk", type=Path)
    parser.add_argument("--only", choices=BLOWS, help="strike with this kind of blow alone")
    arguments, verbs, blows = parser.parse_args(), Counter(), Counter()
    if arguments.disk and shutil.disk_usage(arguments.disk).total > 4 << 30:
        parser.error("--disk is going to be filled, so it may hold 4 GB at most")
    generator = random.Random(arguments.seed)
    with (
        tempfile.TemporaryDirectory(dir=arguments.disk) as place,
        temporary_workspace(Path(place, "home")) as opened,
        temporary_workspace(Path(place, "spare")) as (spare, _),
    ):
        drill = Drill(*opened, spare)
        while blows.total() < arguments.kills:
            (blow,) = generator.choices(BLOWS, (12, 5, 2, 1, 5 * bool(arguments.disk)))
            blow = arguments.only or blow
            # Only the training match reads the caches.
            (verb,) = ["train"] if blow == "caches" else generator.choices(VERBS, (2, 2, 2, 5, 1, 3))
            landed = drill.strike(verb, blow, generator)
            verbs[verb] += landed
            blows[blow] += landed
            print(f"{blows.total()}: {blow} in {verb}", file=sys.stderr)
        drill.recover()
    print(f"Nothing lost or partial after {blows.total()} blows: {dict(blows)}, in {dict(verbs)}")


if __name__ == "__main__":
    main()

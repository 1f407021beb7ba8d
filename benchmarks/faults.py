"""Kills commands or the server at seeded moments. It stops at the first lost decision or partial result.

python benchmarks/faults.py --kills 100
"""

import random
import sys
from collections import Counter
from pathlib import Path

from harness import parser_for, temporary_workspace

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from blows import BLOWS, VERBS, Drill


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments, landed = parser.parse_args(), Counter()
    generator = random.Random(arguments.seed)
    with temporary_workspace() as opened:
        drill = Drill(*opened)
        while landed.total() < arguments.kills:
            verb, (blow,) = generator.choice(VERBS), generator.choices(BLOWS, (3, 1, 1))
            landed[f"{blow} in {verb}"] += drill.strike(verb, blow, generator)
        drill.recover()
    print(f"Nothing lost or partial after {landed.total()} blows: {dict(sorted(landed.items()))}")


if __name__ == "__main__":
    main()

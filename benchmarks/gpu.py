"""Checks each neural stage on a device against the CPU, and prints its rate beside a plain fp32 loop.

    PYTHONPATH=. python benchmarks/gpu.py [--device cuda] [--precision fp16] [--items 200000]

It needs only torch, transformers, numpy and scipy, and no download: time does not depend on the weights, so
the models have MiniLM's shape with random ones, and the labels are random words.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from ontolace.matcher.neural.cache import cached_outputs
from ontolace.matcher.neural.hardware import Hardware

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from neural_stages import MINILM, TOLERANCES, Stages, distance


def rate(work, count):
    started = time.perf_counter()
    work()
    return count / (time.perf_counter() - started)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--items", "--pairs", type=int, help="default: 200,000 on a GPU, and 2,000 on a CPU")
    arguments, failed = parser.parse_args(), []
    hardware = Hardware.choose(arguments.device, arguments.precision)
    items = arguments.items or (2000 if hardware.device.type == "cpu" else 200_000)
    print(f"On {hardware}, in items a second:")
    for name in Stages.NAMES:
        if (off := distance(name, hardware)) >= TOLERANCES[hardware.precision]:
            failed.append(name)
        count = items // 10 if name.endswith("training") else items
        for warm_up in getattr(Stages(hardware, 128, MINILM), name)():
            warm_up()
        ours, plain = (rate(work, count) for work in getattr(Stages(hardware, count, MINILM), name)())
        print(
            f"{name}: {ours:,.0f}, plain {plain:,.0f}: {ours / plain:.1f} times. Off the CPU's by {off:.2%}",
            flush=True,
        )
    made = Stages(hardware, 200_000, MINILM)
    with tempfile.TemporaryDirectory() as folder:

        def through_cache():
            cached_outputs(
                Path(folder, "cache"), made.labels, lambda new: made.vectors[: len(new)], lambda _: None
            )

        print(
            "cache: {:,.0f} written, {:,.0f} read".format(*(rate(through_cache, 200_000) for _ in range(2)))
        )
    if failed:
        sys.exit(f"Too far from the CPU's results: {', '.join(failed)}")


if __name__ == "__main__":
    main()

"""Progress as events, and the time that each stage took."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ProgressEvent:
    """``done`` of ``total`` units of a stage are complete. ``total`` is None where it is unknown."""

    stage: str
    description: str
    done: int
    total: int | None
    finished: bool = False


Listener = Callable[[ProgressEvent], None]
Advance = Callable[[int], None]

#: A stage's pace is known after this many seconds. What remains of it is worth a line from this many.
_PACE_SECONDS, _LONG_SECONDS = 3, 60


def log_lines(write: Callable[[str], object]) -> Listener:
    """Write a line for each stage, and for a long one the time left, whenever that has halved."""
    begun: dict[str, tuple[float, int]] = {}
    told: dict[str, float] = {}

    def log(event: ProgressEvent) -> None:
        what, now = event.description, time.monotonic()
        shown = what if what.isprintable() else ascii(what)
        if what not in begun:
            write(f"{shown} ...\n")
        # The first work done may be resumed or cached, and so says nothing of the pace.
        if what not in begun or not event.done or not begun[what][1]:
            begun[what] = now, event.done
        since, first = begun[what]
        if event.total and event.done > first and now - since >= _PACE_SECONDS:
            left = (now - since) * (event.total - event.done) / (event.done - first)
            if _LONG_SECONDS <= left < told.get(what, math.inf) / 2:
                told[what] = left
                amount = f"{left / 3600:.1f} hours" if left > 7200 else f"{left / 60:.0f} min"
                write(f"{shown}: about {amount} left\n")

    return log


class Tracker:
    """Times the stages of one job and tells a listener how far they are."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self.seconds: dict[str, float] = {}

    @contextmanager
    def stage(self, stage: str, description: str, total: int | None = None) -> Iterator[Advance]:
        """Run part of a stage. Call the yielded function with each amount of work done."""
        started, counted, done = time.perf_counter(), sum(self.seconds.values()), 0

        def advance(amount: int, finished: bool = False) -> None:
            nonlocal done
            done += amount
            if self._listener:
                self._listener(ProgressEvent(stage, description, done, total, finished))

        advance(0)
        yield advance
        # A stage that ran inside this one has counted its own time.
        spent = time.perf_counter() - started - (sum(self.seconds.values()) - counted)
        self.seconds[stage] = round(self.seconds.get(stage, 0) + max(spent, 0), 3)
        advance(0, finished=True)

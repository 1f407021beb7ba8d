"""Progress as events, and the time that each stage took."""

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
        own = time.perf_counter() - started - (sum(self.seconds.values()) - counted)
        self.seconds[stage] = round(self.seconds.get(stage, 0) + max(own, 0), 3)
        advance(0, finished=True)

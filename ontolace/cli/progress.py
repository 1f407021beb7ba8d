"""Progress on standard error: bars on a terminal, and a line for each stage in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from ontolace.cli.console import printable
from ontolace.core.progress import Listener, ProgressEvent, log_lines


@contextmanager
def showing_progress() -> Iterator[Listener]:
    if sys.stderr.isatty():
        with _bars() as listener:
            yield listener
    else:
        yield log_lines(sys.stderr.write)


@contextmanager
def _bars() -> Iterator[Listener]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.SpinnerColumn(finished_text="✓"),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=20),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[left]}"),
    )
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def update(event: ProgressEvent) -> None:
            if event.description not in tasks:
                tasks[event.description] = bars.add_task(
                    printable(event.description), total=event.total, left=""
                )
            task = tasks[event.description]
            if event.finished:
                bars.update(task, total=1, completed=1, left="")
                del tasks[event.description]
                return
            bars.update(task, completed=event.done)
            if seconds := next(shown.time_remaining for shown in bars.tasks if shown.id == task):
                bars.update(task, left=f"{int(seconds) // 60}:{int(seconds) % 60:02} left")

        yield update

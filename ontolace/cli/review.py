"""The commands for review, and the dashboard."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from ontolace.cli import options
from ontolace.cli.console import AsJson, count, open_workspace, print_json, print_table, say, warn
from ontolace.model.errors import InputError


def queue(
    alignment: options.Alignment,
    limit: Annotated[int, Option(help="How many pairs to list.")] = 50,
    output: Annotated[Path | None, Option("--output", "-o", help="A .csv to fill in, for `review`.")] = None,
    as_json: AsJson = False,
) -> None:
    """List what to review next."""
    with open_workspace() as workspace:
        items = workspace.queue(alignment, limit=limit, output=output)
    if as_json:
        print_json(list(map(asdict, items)))
    elif output:
        say(f"Wrote {count(len(items), 'pair')} to {output}. Fill in the verdicts, for `ontolace review`")
    elif items:
        rows = [
            (i.subject_label, i.object_label, "" if i.score is None else f"{i.score:.2f}", i.reason)
            for i in items
        ]
        print_table(("Subject", "Object", "Score", "Reason"), rows)
    else:
        say("Nothing is left to review")


def review(
    alignment: options.Alignment,
    file: Annotated[
        Path | None, Option("--from", help="SSSOM, in which Not rejects, or a sheet with a verdict column.")
    ] = None,
    reviewer: Annotated[
        str | None, Option(help="Signs rows that name nobody. Default: your login name.")
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the reviewer's latest decisions.")] = False,
    as_json: AsJson = False,
) -> None:
    """Record decisions."""
    if undo == (file is not None):
        raise InputError("Give either --from FILE or --undo")
    with open_workspace() as workspace:
        result = workspace.review(alignment, file, reviewer=reviewer) if file else None
        undone = () if file else workspace.undo(alignment, reviewer=reviewer)
    if result is None:
        print_json({"undone": len(undone)}) if as_json else say(f"Took back {count(len(undone), 'decision')}")
        return
    warn(result.warnings)
    if as_json:
        print_json(vars(result) | {"recorded": len(result.recorded)})
    else:
        verdicts = ", ".join(f"{n:,} {v}" for v, n in Counter(d.verdict for d in result.recorded).items())
        say(
            f"Recorded {count(len(result.recorded), 'decision')}"
            + f" ({verdicts})" * bool(verdicts)
            + f"; {result.unchanged:,} had been made before" * bool(result.unchanged)
            + f"; reviewers disagree on {count(result.disputed, 'pair')}" * bool(result.disputed)
        )


def learn(alignment: options.Alignment, as_json: AsJson = False) -> None:
    """Refit the scores to the decisions, and decide the other pairs anew."""
    with open_workspace() as workspace:
        result = workspace.learn(alignment)
    warn(result.warnings)
    if as_json:
        changes = {
            key: [{"subject": m.subject, "object": m.object, "score": m.score} for m in getattr(result, key)]
            for key in ("added", "removed")
        }
        print_json(vars(result) | changes)
    else:
        say(
            f"Alignment {result.alignment}, run {result.run}: {count(result.mappings, 'mapping')}. "
            f"{count(result.decisions, 'decision')} added {len(result.added):,} more, "
            f"and removed {len(result.removed):,}"
        )


def ui(
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    guarded: Annotated[
        bool, Option("--guarded", help="A proxy or a container controls who reaches --host.")
    ] = False,
) -> None:
    """Open the review dashboard."""
    from ontolace.ui.launch import launch

    launch(host, port, guarded)

"""The commands for review."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ontolace.cli import options
from ontolace.cli.console import count, print_table, say
from ontolace.cli.frame import Steps
from ontolace.core.errors import InputError

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace


def queue(
    workspace: "Workspace",
    alignment: options.Alignment,
    limit: Annotated[int, Option(help="How many pairs to list.")] = 50,
    output: Annotated[Path | None, Option("--output", "-o", help="A .csv to fill in, for `review`.")] = None,
    under: options.Under = None,
    unmapped: options.Unmapped = False,
) -> Steps:
    """List what to review next."""
    items = workspace.queue(alignment, limit=limit, output=output, under=under, unmapped=unmapped)
    yield items
    if output:
        say(f"Wrote {count(len(items), 'pair')} to {output}. Fill in the verdicts, for `ontolace review`")
    elif items:
        rows = [
            (
                i.subject_label,
                i.relation,
                i.object_label,
                "" if i.score is None else f"{i.score:.2f}",
                i.reason,
            )
            for i in items
        ]
        print_table(("Subject", "", "Object", "Score", "Reason"), rows)
    else:
        say("Nothing is left to review")


def review(
    workspace: "Workspace",
    alignment: options.Alignment,
    file: Annotated[
        Path | None, Option("--from", help="SSSOM, in which Not rejects, or a sheet with a verdict column.")
    ] = None,
    reviewer: Annotated[
        str | None,
        Option(help="Signs rows that name nobody. A name, an ORCID or both. Default: see `settings`."),
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the reviewer's latest decisions.")] = False,
    settle: Annotated[
        bool, Option("--settle", help="Overrule what others have said. Each row needs a comment.")
    ] = False,
    machine: Annotated[
        str | None, Option(metavar="MODEL", help="The verdicts are this model's, and count as `judge`'s do.")
    ] = None,
) -> Steps:
    """Record decisions."""
    if undo == (file is not None):
        raise InputError("Give either --from FILE or --undo")
    what = "verdict" if machine else "decision"
    if file is None:
        undone = (
            workspace.undo_judge(alignment, model=machine)
            if machine
            else workspace.undo(alignment, reviewer=reviewer)
        )
        yield {"undone": len(undone)}
        say(f"Took back {count(len(undone), what)}")
        return
    yield (result := workspace.review(alignment, file, reviewer=reviewer, settle=settle, machine=machine))
    verdicts = ", ".join(f"{n:,} {v}" for v, n in Counter(d.verdict for d in result.recorded).items())
    say(
        f"Recorded {count(len(result.recorded), what)}"
        + f" ({verdicts})" * bool(verdicts)
        + f"; {result.unchanged:,} had been made before" * bool(result.unchanged)
        + f"; reviewers disagree on {count(result.disputed, 'pair')}" * bool(result.disputed)
    )


def learn(workspace: "Workspace", alignment: options.Alignment) -> Steps:
    """Refit the scores to the decisions, and decide the other pairs anew."""
    yield (result := workspace.learn(alignment))
    say(
        f"Alignment {result.alignment}, run {result.run}: {count(result.mappings, 'mapping')}. "
        f"{count(result.decisions, 'decision')} added {len(result.added):,} more, "
        f"and removed {len(result.removed):,}"
    )

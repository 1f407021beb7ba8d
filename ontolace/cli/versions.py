"""The commands for new releases and for history."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import count, say
from ontolace.cli.frame import FOUND, Steps, failing_if

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace
    from ontolace.core.change import Change
    from ontolace.updates.results import Difference

Release = Annotated[str | None, Option(metavar="FILE", help="Its new release, or NAME@VERSION.")]
Compared = Annotated[str, Argument(help="A file, NAME@VERSION, or a run as ALIGNMENT@RUN.")]

_SHOWN = 5
_DRY = "This was a dry run: nothing was stored"


def update(
    workspace: "Workspace",
    alignment: options.Alignment,
    source: Release = None,
    target: Release = None,
    output: Annotated[Path | None, Option("--output", "-o", help=options.FORMATS)] = None,
    report: Annotated[Path | None, Option(help="A .md file for the change report.")] = None,
    full: Annotated[
        bool, Option("--full", help="Score everything again, with no cache, as a new run.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Report, and store nothing.")] = False,
    yes: options.Yes = False,
    fail_on_review: Annotated[
        bool, Option("--fail-on-review", help=f"Exit with {FOUND} if anything needs review.")
    ] = False,
) -> Steps:
    """Re-match an alignment for a new release. With none given, each side goes to its latest one."""
    result = workspace.update(
        alignment,
        source=source,
        target=target,
        full=full,
        dry_run=dry_run,
        yes=yes,
        output=output,
        report=report,
    )
    with failing_if(fail_on_review and (result.needs_review or result.waiting)):
        yield result
        stored = f"run {result.run}" if result.new_run else f"still at run {result.run}"
        say(f"Alignment {result.alignment}, {stored}. {result.summary}")
        if result.rescored and not full:
            say(f"Scored again: {result.rescored:,} of {count(result.candidates, 'candidate')}")
        _mappings(result)
        if result.waiting:
            say("", f"Waiting for review from all updates, first in `ontolace queue`: {result.waiting:,}")
        if dry_run:
            say("", _DRY)


def diff(workspace: "Workspace", old: Compared, new: Compared) -> Steps:
    """List the changes between two versions, or two runs."""
    found = workspace.diff(old, new)
    changes = (*found.source_changes, *found.target_changes)
    yield found.to_json() | {"changes": changes}
    say(f"{count(len(changes), 'change')} to classes and properties")
    _changes(changes)
    _mappings(found)


def restore(
    workspace: "Workspace",
    alignment: options.Alignment,
    run: Annotated[int, Argument(help="An earlier run's number.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Say what would change, and store nothing.")] = False,
) -> Steps:
    """Make an earlier run current again."""
    preview = workspace.preview_restore(alignment, run)
    yield (new := None if dry_run else workspace.restore(alignment, run)) or preview
    if new:
        say(f"Alignment {alignment}, run {new.number}: {new.source} to {new.target}, as in run {run}")
    say(preview.summary)
    for title, mappings in (("Added", preview.added), ("Removed", preview.removed)):
        if dry_run and mappings:
            _list(
                title, [f"{m.subject_label} {m.relation} {m.object_label}" for m in mappings], len(mappings)
            )
    if dry_run:
        say("", _DRY)


def prune(
    workspace: "Workspace",
    alignment: options.Alignment,
    keep: Annotated[int, Option(help="How many of the latest runs stay.")] = 1,
) -> Steps:
    """Delete old runs, and the versions that only they used."""
    yield (deleted := workspace.prune(alignment, keep=keep))
    say(f"Deleted {', '.join([*deleted['runs'], *deleted['versions']]) or 'nothing'}. All decisions stay")


def _changes(changes: Sequence["Change"]) -> None:
    for kind, number in Counter(change.kind for change in changes).most_common():
        _list(kind, [change.text for change in changes if change.kind == kind], number)


def _mappings(found: "Difference") -> None:
    for title, changes in found.lists.items():
        if changes:
            lines = [f"{c.subject_label} {c.relation} {c.object_label}: {c.reason}" for c in changes]
            _list(title, lines, len(changes))


def _list(title: str, lines: list[str], number: int) -> None:
    say(
        "",
        f"{title} ({number:,})",
        *(f"  {line}" for line in lines[:_SHOWN]),
        *["  … --json lists all"] * (number > _SHOWN),
    )

"""The commands for new releases and for history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ontolace.cli import options
from ontolace.cli.console import AsJson, count, open_workspace, print_json, say, warn

if TYPE_CHECKING:
    from ontolace.model.change import Change
    from ontolace.workflow.report import Difference

Release = Annotated[str | None, Option(metavar="FILE", help="Its new release, or NAME@VERSION.")]
Compared = Annotated[str, Argument(help="A file, NAME@VERSION, or a run as ALIGNMENT@RUN.")]

NEEDS_REVIEW = 3
_SHOWN = 5


def update(
    alignment: options.Alignment,
    source: Release = None,
    target: Release = None,
    output: Annotated[Path | None, Option("--output", "-o", help=options.FORMATS)] = None,
    report: Annotated[Path | None, Option(help="A .md file for the change report.")] = None,
    full: Annotated[bool, Option("--full", help="Score everything again, with no cache.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Report, and store nothing.")] = False,
    fail_on_review: Annotated[
        bool, Option("--fail-on-review", help=f"Exit with {NEEDS_REVIEW} if anything needs review.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Re-match an alignment for a new release."""
    with open_workspace() as workspace:
        result = workspace.update(
            alignment, source=source, target=target, full=full, dry_run=dry_run, output=output, report=report
        )
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
    else:
        stored = f"run {result.run}" if result.new_run else f"still at run {result.run}"
        say(f"Alignment {result.alignment}, {stored}. {result.summary}")
        _mappings(result)
        if result.waiting:
            say("", f"Waiting for review, first in `ontolace queue`: {result.waiting:,}")
    if fail_on_review and (result.needs_review or result.waiting):
        raise Exit(NEEDS_REVIEW)


def diff(old: Compared, new: Compared, as_json: AsJson = False) -> None:
    """List the changes between two versions, or two runs."""
    with open_workspace() as workspace:
        found = workspace.diff(old, new)
    changes = (*found.source_changes, *found.target_changes)
    if as_json:
        print_json(asdict(found) | {"changes": list(map(asdict, changes))})
        return
    say(f"{count(len(changes), 'change')} to classes and properties")
    _changes(changes)
    _mappings(found)


def restore(
    alignment: options.Alignment,
    run: Annotated[int, Argument(help="An earlier run's number.")],
    as_json: AsJson = False,
) -> None:
    """Make an earlier run current again."""
    with open_workspace() as workspace:
        new = workspace.restore(alignment, run)
    if as_json:
        print_json(asdict(new))
    else:
        say(f"Alignment {alignment}, run {new.number}: {new.source} to {new.target}, as in run {run}")


def prune(
    alignment: options.Alignment,
    keep: Annotated[int, Option(help="How many of the latest runs stay.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Delete old runs, and the versions that only they used."""
    with open_workspace() as workspace:
        deleted = workspace.prune(alignment, keep=keep)
    if as_json:
        print_json(deleted)
    else:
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

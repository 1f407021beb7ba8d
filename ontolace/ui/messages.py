"""Puts a message that was written for the command line into words for someone at a browser."""

import re
import tempfile
from pathlib import Path

from ontolace.core.text import markdown_text
from ontolace.ui import context

#: Advice that can be followed in the dashboard too.
_ADVICE = {
    r"(remove it|run `crosswalk` again), or give another --name": "give this one another name",
    r"Check --source and --target.*": "Check which side it was uploaded for",
    r"name the column with --column": "name its column",
    r"name one with --sheet": "name its sheet",
    r"If it is right, give --yes": "If it is right, confirm it on the Start or Versions page",
    r" back with --undo": " back with Undo",
    r"Check --model": "Check the model's name",
    r"Say which with `[^`]*--sheet[^`]*`": "Save the right sheet as a file of its own",
    r"Say which with `[^`]*--column (\w+)[^`]*`": r"Give the right column the heading \1",
    r", or store it with `[^`]*--fetch-imports`": ", and upload that as a zip file",
    r"run `update`": "update it on the Versions page",
    r"`ontolace restore [^`]*` undoes that": "Undo takes that back",
    r"run the command again": "start it again",
    r",? or (give|with|raise|lower) --[^.;]*": "",
}
_COMMANDS = (
    "ontolace|db|match|match-all|ingest|import|export|review|queue|update|convert|evaluate|crosswalk|git"
)
_OPTION = re.compile(rf"(?<![^\s(`])(--[a-z]+(-[a-z]+)*|-o)(?![^\s`,.;:)])|`({_COMMANDS})[ `]")
_CLAUSE = re.compile(r"((?<=[^\s])[.;:] )")


def told(message: object) -> str:
    """Make Markdown of a message, without what only the server's owner could use."""
    return markdown_text(without_options(without_paths(str(message))))


def without_paths(message: str) -> str:
    """Name each of the server's files by its name alone."""
    folders = (
        context.workspace().home,
        Path(tempfile.gettempdir()),
        Path(__file__).parents[2],
        Path.home(),
        Path.cwd(),
    )
    for folder in sorted((str(folder) for folder in folders if folder.name), key=len, reverse=True):
        inside = rf"(?<![\w/]){re.escape(folder)}(?![\w-])((?:[/\\][^/\\\s]+)*)"
        message = re.sub(
            inside, lambda found: re.split(r"[/\\]", found[1])[-1] or "the server's folder", message
        )
    return message


def without_options(message: str) -> str:
    """Reword the advice to give an option or a command, or else leave it out."""
    for advice, instead in _ADVICE.items():
        message = re.sub(advice, instead, message)
    parts = _CLAUSE.split(message)
    kept = [
        start + clause
        for start, clause in zip(["", *parts[1::2]], parts[::2], strict=True)
        if not _OPTION.search(clause)
    ]
    if len(kept) == len(parts[::2]):
        return message
    return "".join(kept).strip(".;: ") or "This can only be done on the command line"

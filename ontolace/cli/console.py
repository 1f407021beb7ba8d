"""Prints text and tables to a terminal."""

import re
import sys
from collections.abc import Iterable, Sequence

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(value: object) -> str:
    """Users' text cannot steer the terminal."""
    return _CONTROL.sub(lambda found: repr(found.group())[1:-1], str(value))


def say(*lines: str) -> None:
    print(*map(printable, lines), sep="\n")


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headings = (Column(Text(printable(name)), overflow="fold") for name in columns)
    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    # In a pipe nothing is folded, so that a row stays on one line.
    console = Console(width=None if sys.stdout.isatty() else 1_000_000)
    console.print(table)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

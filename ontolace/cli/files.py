"""The commands that write mapping files."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import AsJson, count, open_workspace, print_json, say, warn

Output = Annotated[Path, Option("--output", "-o", help=options.FORMATS)]


def export(
    alignment: options.Alignment,
    output: Output,
    run: Annotated[int | None, Option(help="An earlier run's number. Default: the current run.")] = None,
    status: Annotated[list[str] | None, Option(help="Only mappings of this status. Repeatable.")] = None,
    min_score: Annotated[float, Option(help="Only mappings with this score, and accepted ones.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Write an alignment to a file."""
    with open_workspace() as workspace:
        written = workspace.export(alignment, output, run=run, statuses=status or (), min_score=min_score)
    if as_json:
        print_json({"alignment": alignment, "mappings": written, "output": output})
    else:
        say(f"Wrote {count(written, 'mapping')} to {output}")


def convert(
    file: Annotated[Path, Argument(help="A mapping file in any format.")],
    output: Output,
    ontology: Annotated[
        list[str] | None, Option(metavar="FILE", help="Says what the file's CURIEs mean. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a mapping file in another format."""
    with open_workspace() as workspace:
        result = workspace.convert(file, output, ontologies=ontology or ())
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
    else:
        fates = f"{result.kept:,} kept, {len(result.refused):,} refused"
        say(f"Read {count(result.read, 'row')}: {fates}. Wrote {output}")

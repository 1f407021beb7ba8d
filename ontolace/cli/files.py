"""The commands that write mapping files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import count, say
from ontolace.cli.frame import Steps, failing_if
from ontolace.core.curated import IfMissing
from ontolace.core.errors import InputError

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace

Output = Annotated[Path, Option("--output", "-o", help=options.FORMATS)]


def export(
    workspace: "Workspace",
    alignment: options.Alignment,
    output: Annotated[Path | None, Option("--output", "-o", help=options.FORMATS)] = None,
    into: Annotated[
        Path | None, Option(metavar="SET", help="Write the decisions into this curated SSSOM file, in place.")
    ] = None,
    run: Annotated[int | None, Option(help="An earlier run's number. Default: the current run.")] = None,
    status: Annotated[
        list[str] | None,
        Option(
            help="Only mappings of this status. With --into, `predicted` adds unreviewed ones. Repeatable."
        ),
    ] = None,
    min_score: Annotated[float, Option(help="Only mappings with this score, and accepted ones.")] = 0,
    under: options.Under = None,
    unmapped: options.Unmapped = False,
    missing: Annotated[
        IfMissing | None,
        Option(help="With --into: write rows that the file has lost again, or withdraw their decisions."),
    ] = None,
) -> Steps:
    """Write an alignment to a file, or its decisions into a curated set."""
    filters: dict[str, Any] = {
        "statuses": status or (),
        "min_score": min_score,
        "under": under,
        "unmapped": unmapped,
    }
    if output and not (into or missing):
        written = workspace.export(alignment, output, run=run, **filters)
        yield {"alignment": alignment, "mappings": written, "output": output}
        say(f"Wrote {count(written, 'mapping')} to {output}")
        return
    if output or not into or run is not None:
        raise InputError("Give either -o FILE without --missing, or --into SET without --run")
    result = workspace.export_into(alignment, into, missing=missing, **filters)
    with failing_if(result.missing):
        yield result
        say(f"{into}: {result.summary}", *(f"  {row.text}" for row in result.missing or result.withdrawn))
        if result.missing:
            say(
                "Run this again with one of:",
                "  --missing write      if a merge or a restore has lost the rows",
                "  --missing withdraw   if they were deleted on purpose. That takes the decisions back",
                "If the file has moved on to a later release of an ontology, run `ontolace update` first.",
            )
        elif result.copy:
            say(f"The file as it was is in {result.copy}")


def convert(
    workspace: "Workspace",
    file: Annotated[Path, Argument(help="A mapping file in any format.")],
    output: Output,
    ontology: Annotated[
        list[str] | None, Option(metavar="FILE", help="Says what the file's CURIEs mean. Repeatable.")
    ] = None,
) -> Steps:
    """Write a mapping file in another format."""
    yield (result := workspace.convert(file, output, ontologies=ontology or ()))
    fates = f"{result.kept:,} kept, {len(result.refused):,} refused"
    say(f"Read {count(result.read, 'row')}: {fates}. Wrote {output}")

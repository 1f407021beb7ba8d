"""The command that places one classification in another."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ontolace.cli import options
from ontolace.cli.console import count, say
from ontolace.cli.frame import Steps

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace


def crosswalk(
    workspace: "Workspace",
    source: options.Ontology,
    target: options.Ontology,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The table as .xlsx or .csv, or the links as .sssom.tsv.")
    ] = None,
    level: Annotated[
        str | None, Option(help="The target's level, where 1 is the top, or all. Default: leaves.")
    ] = None,
    top: Annotated[int | None, Option(help="How many targets each code keeps. Default: 5.")] = None,
    known: Annotated[Path | None, Option(help="A concordance for some of the codes, to learn from.")] = None,
    name: Annotated[str | None, Option(help="The alignment's name. Default: SOURCE-to-TARGET.")] = None,
    rules: options.Rules = None,
    fresh: options.Fresh = False,
    yes: options.Yes = False,
    threshold: Annotated[
        float | None, Option(help="The least score of a proposed link. Default: 0.4.")
    ] = None,
    effort: options.Effort = None,
    model: options.Model = None,
    device: options.Device = None,
    seed: options.Seed = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
) -> Steps:
    """Place every code of one classification in another."""
    result = workspace.crosswalk(
        source,
        target,
        known=known,
        name=name,
        output=output,
        rules=rules,
        fresh=fresh,
        yes=yes,
        settings=options.settings_from(locals()),
    )
    yield result
    unplaced = sum(not row.is_placed for row in result.codes)
    shapes = ", ".join(f"{number:,} {shape}" for shape, number in result.shapes.most_common())
    name = shlex.quote(result.alignment)
    say(
        f"Crosswalk {result.alignment}, run {result.run}: {count(result.shapes.total(), 'link')}"
        + f" ({shapes})" * bool(shapes),
        f"  Source   {result.source}: {count(len(result.codes), 'code')}, {unplaced:,} with no likely target",
        f"  Target   {result.target}: {count(result.unreached, 'code')} that no link reaches",
        f"  Training {result.training}",
        f"  Seconds  {sum(result.seconds.values()):.1f}",
        f"  Output   {result.output.resolve() if result.output else 'in Neo4j only'}",
        "",
        "Next:",
        "  Review the doubtful codes in the dashboard",
        "    ontolace ui",
        "  Let those answers improve the other codes",
        f"    ontolace learn {name}",
        "  Write the table",
        f"    ontolace export {name} -o {shlex.quote(result.alignment + '.xlsx')}",
    )

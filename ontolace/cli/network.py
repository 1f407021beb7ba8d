"""The commands that use many alignments as one network."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import count, print_table, say
from ontolace.cli.frame import Steps
from ontolace.core.network import DEFAULT_NETWORK

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace

_CUTS, _ROWS = 10, 50


def cluster(
    workspace: "Workspace",
    alignments: Annotated[
        list[str] | None,
        Argument(metavar="[ALIGNMENT]...", help="Default: those that the network has, or else all."),
    ] = None,
    prefer: Annotated[
        list[str] | None,
        Option(metavar="ONTOLOGY", help="Take the canonical id from this one. Repeatable, in order."),
    ] = None,
    name: Annotated[str, Option(help="The network's name, if you keep several.")] = DEFAULT_NETWORK,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="SSSOM as .sssom.tsv or .json, or a table as .csv or .tsv."),
    ] = None,
) -> Steps:
    """Group the classes that are the same across ontologies, and give each group one id."""
    yield (result := workspace.cluster(alignments or (), prefer=prefer or (), name=name, output=output))
    members = count(sum(len(cluster.members) for cluster in result.clusters), "entity", "entities")
    say(
        f"{count(len(result.clusters), 'cluster')} of {members}, from "
        f"{count(len(result.alignments), 'alignment')}",
        f"Canonical ids are from, in this order: {', '.join(result.ontologies)}",
    )
    for link in result.cut[:_CUTS]:
        say(f"  {link.subject_label} = {link.object_label}, in {link.alignment}. {link.reason}")
    if waiting := Counter(finding.alignment for finding in (*result.cut, *result.proposed)):
        say(
            f"{count(len(result.cut), 'cut link')} and {count(len(result.proposed), 'proposed pair')} are in "
            f"the queues. Start with: ontolace queue {waiting.most_common(1)[0][0]}"
        )
    if output:
        say(f"Wrote {output}")


def translate(
    workspace: "Workspace",
    table: Annotated[Path, Argument(help="A CSV, TSV or XLSX file, or a .txt list of ids.")],
    to: Annotated[str, Option(metavar="ONTOLOGY", help="The name of the ontology to translate to.")],
    column: Annotated[
        str | None, Option(help="The heading of the ids, if there are several columns.")
    ] = None,
    sheet: options.Sheet = None,
    source: Annotated[
        str | None,
        Option("--from", metavar="ONTOLOGY", help="The ids' own ontology, if they do not show it."),
    ] = None,
    ancestors: Annotated[
        bool, Option("--ancestors", help="Fall back to the nearest mapped ancestor, marked as broader.")
    ] = False,
    reviewed: Annotated[
        bool, Option("--reviewed", help="Follow only mappings that a reviewer has accepted.")
    ] = False,
    hops: Annotated[int, Option(help="The most alignments to cross.")] = 3,
    via: Annotated[
        list[str] | None, Option(metavar="ALIGNMENT", help="Follow only this alignment. Repeatable.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The table with the answers added: .csv, .tsv or .xlsx.")
    ] = None,
) -> Steps:
    """Carry a column of ids through the mappings to another ontology."""
    found = workspace.translate_table(
        table,
        to,
        column=column,
        sheet=sheet,
        source=source,
        ancestors=ancestors,
        reviewed=reviewed,
        hops=hops,
        via=via or (),
        output=output,
    )
    yield found
    if not output:
        rows = (
            (
                t.input,
                t.curie or "",
                t.label or "",
                t.fit or "",
                f"{t.score:.2f}" if t.iri else "",
                ", ".join(t.via),
                t.reason,
            )
            for t in found[:_ROWS]
        )
        print_table(("Input", "Id", "Class", "Class is", "Score", "Via", "Note"), rows)
    fits = Counter(item.fit for item in found.items if item.fit)
    kinds = f" ({', '.join(f'{number:,} {fit}' for fit, number in fits.most_common())})" * bool(fits)
    more = (
        f" Wrote {output}" if output else f" The first {_ROWS} are shown: give -o FILE" * (len(found) > _ROWS)
    )
    say(f"{fits.total():,} of {count(len(found), 'row')} in {found.place} have a class in {to}{kinds}.{more}")

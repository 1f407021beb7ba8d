"""The command that finds the classes which strings name."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import count, print_table, say
from ontolace.cli.frame import Steps
from ontolace.core.errors import InputError

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace
    from ontolace.lookup.results import Lookup

_SHOWN = 50


def lookup(
    workspace: "Workspace",
    ontologies: Annotated[
        list[str],
        Option(
            "--in",
            metavar="ONTOLOGY",
            help="A file, or a stored ontology. Repeatable, in order of preference.",
        ),
    ],
    texts: Annotated[
        list[str] | None, Argument(metavar="[TEXT]...", help="Names, abbreviations or ids.")
    ] = None,
    file: Annotated[
        Path | None, Option(metavar="TABLE", help="A CSV, TSV or XLSX file, or a .txt list.")
    ] = None,
    column: Annotated[
        str | None, Option(help="The heading of the strings, if the table has several columns.")
    ] = None,
    sheet: options.Sheet = None,
    output: Annotated[
        Path | None,
        Option(
            "--output", "-o", help="The table with the answers added: .csv, .tsv or .xlsx. Or a .sssom.tsv."
        ),
    ] = None,
    top: Annotated[int, Option(help="How many classes to give each string.")] = 5,
    under: options.Under = None,
    rules: options.Rules = None,
    effort: options.LookupEffort = "balanced",
    trained: Annotated[
        str | None, Option(metavar="ALIGNMENT|FOLDER", help="Use the pair model that was fine-tuned there.")
    ] = None,
    correct: Annotated[
        list[str] | None,
        Option(
            metavar="TEXT=CLASS", help="Remember a string's class. `none` is no class, and nothing forgets."
        ),
    ] = None,
) -> Steps:
    """Find the classes that strings name."""
    answers = {}
    for given in correct or ():
        text, equals, answers[text] = given.rpartition("=")
        if not equals:
            raise InputError(f"--correct {given}: write it as TEXT=CLASS")
    if bool(texts or (answers and not file)) == bool(file) or ((column or sheet) and not file):
        raise InputError("Give either some strings, or --file TABLE with its --column")
    if answers:
        workspace.correct(answers, ontologies)
    how: dict[str, Any] = {"top": top, "under": under, "rules": rules, "effort": effort, "output": output}
    how["trained"] = trained
    if file:
        found = workspace.lookup_table(file, ontologies, column=column, sheet=sheet, **how)
    else:
        found = workspace.lookup(texts or list(answers), ontologies, **how)
    yield found
    if not output:
        rows = [row for answer in found[:_SHOWN] for row in _rows(answer, 1 if file else top)]
        print_table(("Text", "Id", "Class", "Score", "Class is", "Matched"), rows)
    if file or output:
        filled = [answer for answer in found if answer.text.strip()]
        more = f"The first {_SHOWN} are shown: give -o FILE" * (len(found) > _SHOWN)
        share = f"{sum(answer.best is not None for answer in filled):,} of {count(len(filled), 'string')}"
        answered = f"{share}{f' in {found.place}' * bool(file)} have an answer."
        say(f"{answered} {f'Wrote {output}' if output else more}".strip())


def _rows(found: "Lookup", top: int) -> list[tuple[str, ...]]:
    rows = [
        ("", m.curie, m.label, f"{m.score:.2f}", m.relation, m.matched + f" ({m.note})" * bool(m.note))
        for m in found.matches[: top if found.best or top > 1 else 0]
    ]
    return (
        [(found.text, *rows[0][1:]), *rows[1:]]
        if found.best
        else [(found.text, "", "no answer", "", "", ""), *rows]
    )

"""The ``ontolace`` program: its commands, and how it ends on an error."""

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated, NoReturn

import typer

from ontolace.cli import (
    alignments,
    coherence,
    database,
    evaluation,
    explanations,
    files,
    ontologies,
    review,
    versions,
)
from ontolace.cli.console import printable
from ontolace.model.errors import InputError, OntolaceError, one_line

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "match": alignments.match,
    "match-all": alignments.match_all,
    "export": files.export,
    "convert": files.convert,
    "train": alignments.train,
    "evaluate": evaluation.evaluate,
    "compare": evaluation.compare,
    "split": evaluation.split,
    "rank": evaluation.rank,
    "explain": explanations.explain,
    "queue": review.queue,
    "review": review.review,
    "learn": review.learn,
    "ui": review.ui,
    "update": versions.update,
    "diff": versions.diff,
    "restore": versions.restore,
    "prune": versions.prune,
    "check": coherence.check,
    "repair": coherence.repair,
    "import": coherence.import_mappings,
    "ingest": ontologies.ingest,
    "show": ontologies.show,
    "list": ontologies.list_all,
    "remove": ontologies.remove,
    "query": database.query,
}
for name, command in _COMMANDS.items():
    app.command(name)(command)
app.add_typer(database.db, name="db")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"ontolace {version('ontolace')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Align two ontologies, and keep the result as a graph in Neo4j.

    Start with: ontolace match SOURCE TARGET -o mappings.sssom.tsv
    """


def main() -> None:
    # A command builds millions of objects that have no cycles, and the collector would look at them often.
    gc.set_threshold(200_000, 50, 100)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="ontolace")
    except OntolaceError as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)
    except Exception as error:
        _fail(f"{type(error).__name__}: {one_line(error)} (set ONTOLACE_DEBUG=1 for a traceback)", 1)


def _fail(message: str, status: int) -> NoReturn:
    if os.environ.get("ONTOLACE_DEBUG"):
        import traceback

        traceback.print_exc()
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(status)

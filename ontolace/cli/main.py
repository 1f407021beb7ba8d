"""The ``ontolace`` program: its commands, and how it ends on an error."""

import gc
import io
import os
import sys
from typing import Annotated, NoReturn

import typer

from ontolace.cli import (
    alignments,
    coherence,
    crosswalk,
    curating,
    dashboard,
    database,
    doctor,
    evaluation,
    explanations,
    files,
    judge,
    lookup,
    network,
    ontologies,
    review,
    serving,
    versions,
)
from ontolace.cli.console import printable
from ontolace.cli.frame import framed
from ontolace.core.errors import InputError, OntolaceError, one_line

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)
db = typer.Typer(no_args_is_help=True, help="Run the local Neo4j, and back up or restore the workspace.")
for command in (
    *(
        alignments.match,
        crosswalk.crosswalk,
        alignments.match_all,
        files.export,
        files.convert,
        alignments.train,
    ),
    *(curating.suggest, curating.lint, curating.settings, lookup.lookup, network.cluster, network.translate),
    *(evaluation.evaluate, evaluation.compare, evaluation.split, evaluation.rank, explanations.explain),
    *(
        review.queue,
        review.review,
        review.learn,
        judge.judge,
        versions.update,
        versions.diff,
        versions.restore,
    ),
    *(versions.prune, coherence.check, coherence.repair, coherence.import_, ontologies.ingest),
    *(ontologies.show, ontologies.list_, ontologies.remove, database.query, doctor.doctor),
):
    app.command(command.__name__.strip("_").replace("_", "-"))(framed(command))
for verb in (
    database.start,
    database.stop,
    database.status,
    database.backup,
    database.restore,
    database.recover,
):
    db.command()(framed(verb))
app.command()(dashboard.ui)
app.command()(serving.serve)
app.add_typer(db, name="db")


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

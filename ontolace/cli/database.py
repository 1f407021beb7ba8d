"""The commands that run and query Neo4j."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from ontolace.cli.console import AsJson, count, open_workspace, print_json, print_table, say, warn
from ontolace.model.errors import InputError

if TYPE_CHECKING:
    from ontolace.workflow.database import DatabaseStatus

db = Typer(no_args_is_help=True, help="Run the local Neo4j, and back up or restore the workspace.")


def query(
    cypher: Annotated[str | None, Argument(help="One Cypher statement that only reads.")] = None,
    named: Annotated[str | None, Option(help="A shipped query. `ontolace query` alone lists them.")] = None,
    param: Annotated[
        list[str] | None, Option(metavar="K=V", help="A value for $K: JSON if it is valid JSON, else text.")
    ] = None,
    limit: Annotated[int, Option(help="The most rows to return.")] = 10_000,
    timeout: Annotated[float, Option(help="Seconds after which the query is stopped.")] = 30,
    as_json: AsJson = False,
) -> None:
    """Query the graph with read-only Cypher."""
    if cypher is not None and named is not None:
        raise InputError("Give either a Cypher statement or --named")
    if cypher is None and named is None:
        _list_queries(as_json)
        return
    parameters = dict(_parameter(given, as_text=named is not None) for given in param or ())
    with open_workspace() as workspace:
        if named is not None:
            result = workspace.named_query(named, parameters, limit=limit, timeout=timeout)
        else:
            result = workspace.query(cypher or "", parameters, limit=limit, timeout=timeout)
    if as_json:
        print_json(result.rows)
    else:
        cells = (
            [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in row.values()]
            for row in result.rows
        )
        print_table(result.columns, cells)
        say(count(len(result.rows), "row"))
    if result.truncated:
        warn([f"The query has more than {count(limit, 'row')}: raise --limit to get the rest"])


def _list_queries(as_json: bool) -> None:
    from ontolace.cypher.named import named_queries

    queries = named_queries().values()
    if as_json:
        print_json([asdict(query) | {"parameters": query.parameters} for query in queries])
    else:
        rows = [(query.name, ", ".join(query.parameters), query.description) for query in queries]
        print_table(("--named", "--param", "Gives"), rows)


def _parameter(given: str, as_text: bool) -> tuple[str, Any]:
    key, equals, value = given.partition("=")
    if not (key and equals):
        raise InputError(f"--param {given}: write it as NAME=VALUE")
    try:
        return key, value if as_text else json.loads(value)
    except ValueError:
        return key, value


@db.command()
def start(as_json: AsJson = False) -> None:
    """Start Neo4j. Any command that needs it does so too."""
    with open_workspace() as workspace:
        state = workspace.db_start()
    _report(state, as_json)


@db.command()
def stop(as_json: AsJson = False) -> None:
    """Stop Neo4j. Its data stays."""
    with open_workspace() as workspace:
        state = workspace.db_stop()
    _report(state, as_json)


@db.command()
def status(as_json: AsJson = False) -> None:
    """Say whether Neo4j is running, and where."""
    with open_workspace() as workspace:
        state = workspace.db_status()
    _report(state, as_json)


@db.command()
def backup(file: Annotated[Path, Argument(help="The ZIP file to write.")], as_json: AsJson = False) -> None:
    """Write the whole workspace into one file."""
    with open_workspace() as workspace:
        workspace.db_backup(file)
    print_json({"output": file}) if as_json else say(f"Wrote {file}")


@db.command()
def restore(
    file: Annotated[Path, Argument(help="A file from `db backup`.")], as_json: AsJson = False
) -> None:
    """Fill an empty workspace from a backup."""
    with open_workspace() as workspace:
        workspace.db_restore(file)
        state = workspace.db_status()
    _report(state, as_json)


def _report(state: "DatabaseStatus", as_json: bool) -> None:
    if as_json:
        print_json(asdict(state))
        return
    kind = "The external Neo4j" if state.external else "The local Neo4j"
    say(state.problem or (f"{kind} is running at {state.uri}" if state.running else f"{kind} is not running"))
    if state.password_file:
        say(f"  Login      {state.username}, with the password in {state.password_file}")
    say(f"  Workspace  {state.home}")

"""The commands that run and query Neo4j."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ontolace.cli.console import count, print_table, say, warn
from ontolace.cli.frame import Steps, failing_if
from ontolace.core.errors import InputError

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace
    from ontolace.storage.results import DatabaseStatus


def query(
    workspace: "Workspace",
    cypher: Annotated[str | None, Argument(help="One Cypher statement that only reads.")] = None,
    named: Annotated[str | None, Option(help="A shipped query. `ontolace query` alone lists them.")] = None,
    param: Annotated[
        list[str] | None, Option(metavar="K=V", help="A value for $K: JSON if it is valid JSON, else text.")
    ] = None,
    under: Annotated[str | None, Option(metavar="CLASS", help="For mappings-under: its branch.")] = None,
    unmapped: Annotated[
        bool, Option("--unmapped", help="For mappings-under: the classes with no mapping.")
    ] = False,
    limit: Annotated[int, Option(help="The most rows to return.")] = 10_000,
    timeout: Annotated[float, Option(help="Seconds after which the query is stopped.")] = 30,
) -> Steps:
    """Query the graph with read-only Cypher."""
    if cypher is not None and named is not None:
        raise InputError("Give either a Cypher statement or --named")
    if cypher is None and named is None:
        from ontolace.cypher.named import named_queries

        queries = named_queries().values()
        yield [asdict(query) | {"parameters": query.parameters} for query in queries]
        rows = [(query.name, ", ".join(query.parameters), query.description) for query in queries]
        print_table(("--named", "--param", "Gives"), rows)
        return
    parameters = dict(_parameter(given, as_text=named is not None) for given in param or ())
    parameters |= {key: value for key, value in (("branch", under), ("unmapped", unmapped)) if value}
    if named is not None:
        result = workspace.named_query(named, parameters, limit=limit, timeout=timeout)
    else:
        result = workspace.query(cypher or "", parameters, limit=limit, timeout=timeout)
    if result.truncated:
        warn([f"The query has more than {count(limit, 'row')}: raise --limit to get the rest"])
    yield result.rows
    cells = (
        [v if isinstance(v, str) else json.dumps(v, ensure_ascii=False) for v in row.values()]
        for row in result.rows
    )
    print_table(result.columns, cells)
    say(count(len(result.rows), "row"))


def _parameter(given: str, as_text: bool) -> tuple[str, Any]:
    key, equals, value = given.partition("=")
    if not (key and equals):
        raise InputError(f"--param {given}: write it as NAME=VALUE")
    from ontolace.cypher.named import parameter_value

    return key, value if as_text else parameter_value(value)


def start(workspace: "Workspace") -> Steps:
    """Start Neo4j. Any command that needs it does so too."""
    return _report(workspace.db_start())


def stop(workspace: "Workspace") -> Steps:
    """Stop Neo4j. Its data stays."""
    return _report(workspace.db_stop(), "is stopped")


def status(workspace: "Workspace") -> Steps:
    """Say whether Neo4j is running, and where."""
    return _report(workspace.db_status())


def backup(workspace: "Workspace", file: Annotated[Path, Argument(help="The ZIP file to write.")]) -> Steps:
    """Write the whole workspace into one file."""
    workspace.db_backup(file)
    yield {"output": file}
    say(f"Wrote {file}")


def restore(
    workspace: "Workspace", file: Annotated[Path, Argument(help="A file from `db backup`.")]
) -> Steps:
    """Fill an empty workspace from a backup."""
    workspace.db_restore(file)
    return _report(workspace.db_status())


def recover(workspace: "Workspace") -> Steps:
    """Recover a database whose log is damaged. Exits with 3 if anything is missing from it."""
    result = workspace.db_recover()
    with failing_if(result.missing):
        yield result
        say(
            f"Recovered. The damaged database is kept in {result.damaged}"
            if result.damaged
            else "The database opens, and needs no recovery",
            f"  Current runs  {', '.join(result.runs) or 'none'}",
            f"  Decisions     {result.restored:,} restored from the journals",
            *(f"  Missing       {text}" for text in result.missing),
        )
        if result.damaged:
            say(
                "Repeat any import, `learn` or `judge` that came after these runs: those leave no other trace"
            )


def _report(state: "DatabaseStatus", otherwise: str = "is not running") -> Steps:
    yield state
    kind = "The external Neo4j" if state.external else "The local Neo4j"
    say(state.problem or (f"{kind} is running at {state.uri}" if state.running else f"{kind} {otherwise}"))
    if state.password_file:
        say(f"  Login      {state.username}, with the password in {state.password_file}")
    say(f"  Workspace  {state.home}")

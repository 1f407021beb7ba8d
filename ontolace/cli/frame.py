"""What surrounds every command: a workspace that shows its progress, warnings, and ``--json``."""

import inspect
import json
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from typing import Annotated, Any

from typer import Exit, Option

from ontolace.cli.console import warn
from ontolace.cli.progress import showing_progress
from ontolace.core import serialising
from ontolace.core.errors import caught_warnings

#: A command is a generator. It yields its result, and goes on to print that as text unless JSON is wanted.
Steps = Generator[object, None, None]
#: The exit status of a check that has found something.
FOUND = 3
_AS_JSON = inspect.Parameter(
    "as_json",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, Option("--json", help="Print the result as one JSON value.")],
)


@contextmanager
def failing_if(has_found: object) -> Iterator[None]:
    """Wrap a check's yield and its printing, to exit with 3 afterwards if it has found something."""
    # After JSON a command is closed at its yield, and still has to set the exit status.
    with suppress(GeneratorExit):
        yield
    if has_found:
        raise Exit(FOUND)


def framed(command: Callable[..., Steps]) -> Callable[..., None]:
    """Make a command for Typer of a function whose first parameter is the workspace."""

    @wraps(command)
    def run(as_json: bool, **arguments: Any) -> None:
        from ontolace.api.workspace import Workspace

        with (
            caught_warnings(warn) as raised,
            showing_progress() as listener,
            Workspace(progress=listener) as workspace,
        ):
            result = next(steps := command(workspace, **arguments))
        warn(getattr(result, "warnings", ()))
        if as_json:
            value = serialising.as_json(result)
            if raised and isinstance(value, dict):
                value["warnings"] = [*value.get("warnings", ()), *raised]
            print(json.dumps(value, indent=2, default=str))
            steps.close()
        else:
            next(steps, None)

    _, *parameters = inspect.signature(command).parameters.values()
    run.__signature__ = inspect.Signature([*parameters, _AS_JSON])  # type: ignore[attr-defined]
    run.__annotations__ = {}
    return run

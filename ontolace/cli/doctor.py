"""The command that checks a machine."""

from typing import TYPE_CHECKING

from ontolace.cli.console import say
from ontolace.cli.frame import Steps, failing_if

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace


def doctor(workspace: "Workspace") -> Steps:
    """Check the device, Java, Neo4j, the models and the free space, and say what to do about each."""
    result = workspace.doctor()
    with failing_if(not result.ok):
        yield result
        for check in result.checks:
            say(
                f"{'ok' if check.ok else 'PROBLEM':<8}{check.name:<9}{check.found}",
                *[" " * 17 + check.advice] * bool(check.advice),
            )

"""What `doctor` finds out about a machine."""

from dataclasses import dataclass

from ontolace.model.serialising import Result


@dataclass(frozen=True)
class Check(Result):
    """What was ``found`` of one thing.

    Unless it is ``ok``, commands will fail until the ``advice`` is followed.
    """

    name: str
    ok: bool
    found: str
    advice: str = ""


@dataclass(frozen=True)
class Checkup(Result):
    ok: bool
    checks: tuple[Check, ...]

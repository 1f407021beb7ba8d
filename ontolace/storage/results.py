"""What `ingest`, `list`, `doctor` and the `db` commands return."""

from dataclasses import dataclass, field
from pathlib import Path

from ontolace.core.ontology import Version
from ontolace.core.run import Run
from ontolace.core.serialising import Result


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


@dataclass(frozen=True)
class IngestResult(Result):
    """``new`` is False if the same content was stored already. ``labels`` are counted by property."""

    ontology: str
    version: int
    classes: int
    properties: int
    new: bool
    obsolete: int
    labels: dict[str, int]
    imports: list[str]
    skipped: dict[str, int]
    warnings: tuple[str, ...]
    #: The version that the file states.
    release: str = ""
    #: Of a table: the headings that were taken for each role, and under "sheet" the name of that.
    columns: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class DatabaseStatus(Result):
    """``problem`` says why an external server does not answer."""

    running: bool
    uri: str | None
    external: bool
    home: str
    username: str | None = None
    password_file: str | None = None
    pid: int | None = None
    problem: str | None = None


@dataclass(frozen=True)
class RecoveryResult(Result):
    """``damaged`` is where the database is kept as it was, or None if it opened.

    ``runs`` are the current ones now. So many decisions were ``restored`` from the journals.
    """

    damaged: Path | None
    runs: tuple[str, ...]
    restored: int
    missing: tuple[str, ...]


@dataclass(frozen=True)
class Inventory:
    versions: tuple[Version, ...]
    runs: tuple[Run, ...]

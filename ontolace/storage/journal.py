"""Keeps an alignment's decisions in a text file too, since they are all that cannot be computed again."""

import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from warnings import warn

from filelock import FileLock

from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import OntolaceWarning
from ontolace.core.files import is_workbook, opening_of, reading
from ontolace.core.mapping import Relation
from ontolace.cypher.alignments import AlignmentStore
from ontolace.storage.home import Home

_START = '{"decision": '


class Journal:
    """Each line is one decision as JSON. Lines are only ever added."""

    def __init__(self, home: Home, alignment: str) -> None:
        self._alignment, self._path = alignment, home.journal_file(alignment)

    def catch_up(self, store: AlignmentStore) -> None:
        """Append the decisions that the file lacks, be they new or from another workspace."""
        self._add(store.decisions(self._alignment), 0)

    def follow(self, store: AlignmentStore, total: int, new: int) -> None:
        """Append the ``new`` last of ``total`` decisions.

        If the file ends with the one before, no others are read.
        """
        last = store.decisions(self._alignment, max(total - new - 1, 0))
        try:
            lines = self._path.read_bytes().splitlines()
        except OSError:
            lines = []
        if total > new and [decision.id for decision in _decisions(lines[-1:])] == [
            decision.id for decision in last[:1]
        ]:
            self._add(last[1:], len(lines))
        else:
            self.catch_up(store)

    def _add(self, history: list[Decision], skipped: int) -> None:
        if not history:
            return
        try:
            self._path.parent.mkdir(exist_ok=True)
            with FileLock(self._path.parent / ".lock"), self._path.open("a+b") as file:
                file.seek(0)
                lines = file.readlines()
                held = {decision.id for decision in _decisions(lines[skipped:])}
                # A write that was cut short has left its line open.
                file.write(b"\n" * (bool(lines) and not lines[-1].endswith(b"\n")))
                file.writelines(_line(decision) for decision in history if decision.id not in held)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            message = f"{self._path}: cannot be written ({error.strerror}). The decisions are in the database"
            warn(message, OntolaceWarning, stacklevel=1)

    def set_aside(self) -> None:
        """Keep the journal of a removed alignment apart from that of the next one with its name."""
        with suppress(FileNotFoundError):
            self._path.rename(self._path.with_suffix(time.strftime(".removed-%Y-%m-%d-%H%M%S.jsonl")))


def read_journal(path: Path) -> tuple[list[Decision], int] | None:
    """Return a journal's decisions and the number of its damaged lines, or None for any other file."""
    with reading(path):
        if is_workbook(path) or f"\n{_START}" not in f"\n{opening_of(path)}":
            return None
        lines = [line for line in path.read_bytes().splitlines() if line.strip()]
    found = _decisions(lines)
    return list({decision.id: decision for decision in found}.values()), len(lines) - len(found)


def _line(decision: Decision) -> bytes:
    said = {
        key: value
        for key, value in asdict(decision).items()
        if value and key not in ("id", "reopened", "held_back")
    }
    return json.dumps({"decision": decision.id, **said}, ensure_ascii=False).encode() + b"\n"


def _decisions(lines: Iterable[bytes]) -> list[Decision]:
    found = []
    for line in lines:
        with suppress(ValueError, TypeError, LookupError, AttributeError):
            said = {"object": ""} | json.loads(line)
            typed = {
                "id": said.pop("decision"),
                "verdict": Verdict(said["verdict"]),
                "predicate": Relation(said["predicate"]),
            }
            found.append(Decision(**said | typed))
    return found

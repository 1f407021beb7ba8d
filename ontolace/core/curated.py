"""What an alignment remembers of the mapping file that it was given, and of what was written into it."""

import json
from base64 import b64decode, b64encode
from dataclasses import asdict, dataclass
from typing import Literal, Self

from ontolace.core.decision import Decision

#: A row's cells, by the names of their columns.
Cells = dict[str, str]
#: The two ways on where a file has lost the rows of decisions: to write them again, or to take those back.
IfMissing = Literal["write", "withdraw"]


@dataclass(frozen=True, eq=False)
class Edit:
    """One row was changed from ``before`` to ``after``, or added or removed if one of them is empty.

    The ``decisions`` that caused it are given by their ids. The edits of one export share their ``write``.
    """

    write: str
    path: str
    decisions: tuple[str, ...]
    before: Cells
    after: Cells


@dataclass(frozen=True)
class CuratedSet:
    """The file ``name`` as it was last read. Only an SSSOM table has its ``content`` kept.

    ``held`` are the ids of the decisions that the file has said at some time, and ``placed`` the lines that
    were mappings between the two ontologies. ``edits`` were written since. If they were written into a newer
    copy that was handed out as bytes, that is kept as ``handed_out``.
    """

    name: str
    content: bytes = b""
    beside: str = ""
    held: tuple[str, ...] = ()
    placed: tuple[int, ...] = ()
    edits: tuple[Edit, ...] = ()
    handed_out: bytes = b""

    def to_stored(self) -> str:
        """Put all but the content into JSON."""
        saved = {key: value for key, value in asdict(self).items() if key != "content"}
        return json.dumps(saved | {"handed_out": b64encode(self.handed_out).decode()})

    @classmethod
    def from_stored(cls, stored: str, content: bytes) -> Self:
        saved = json.loads(stored)
        edits = tuple(
            Edit(edit["write"], edit["path"], tuple(edit["decisions"]), edit["before"], edit["after"])
            for edit in saved["edits"]
        )
        lists = tuple(saved["held"]), tuple(saved["placed"]), edits
        return cls(saved["name"], content, saved["beside"], *lists, b64decode(saved.get("handed_out", "")))


@dataclass(frozen=True)
class Intake:
    """What a mapping file brings to a run: its rejections and signed rows, and the undos of deleted ones."""

    curated: CuratedSet | None = None
    decisions: tuple[Decision, ...] = ()
    warnings: tuple[str, ...] = ()

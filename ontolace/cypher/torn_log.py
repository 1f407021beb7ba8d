"""Cuts Neo4j's transaction log back to its last whole transaction.

When a write fails, Neo4j 5.26 keeps its buffer, and a clean stop appends all of it behind the part that
was written. Neo4j recovers from a log that just ends early, but in this one it can read any length, and
run out of memory. The transaction that is cut off was never acknowledged.
"""

import re
from functools import cache
from pathlib import Path

_HEADER_BYTES = 128
# A commit entry holds the format's version, the type 5, the transaction's number, a time and a checksum.
_COMMIT = re.compile(rb"[\x10-\x20]\x05(.{5})\0{3}.{5}[\x01-\x03]\0\0(.{4})", re.DOTALL)


def cut_back(folder: Path) -> None:
    """Shorten the newest log in a database's folder. A log that is laid out otherwise is left as it is."""
    logs = sorted(folder.glob("neostore.transaction.db.*"), key=lambda log: int(log.suffix[1:]))
    content = logs[-1].read_bytes() if logs else b""
    ends, last = [_HEADER_BYTES], None
    for commit in _COMMIT.finditer(content, _HEADER_BYTES):
        number = int.from_bytes(commit[1], "little")
        # Only the first entry could be a look-alike within a transaction, since each other one follows it.
        if number - 1 == last if last else _is_whole(content[_HEADER_BYTES : commit.end()]):
            ends, last = [*ends[-2:], commit.end()], number
    if last and not _is_whole(content[ends[-2] : ends[-1]]):
        ends.pop()
    if last:
        with logs[-1].open("rb+") as file:
            file.truncate(ends[-1])


def _is_whole(transaction: bytes) -> bool:
    """Check the CRC-32C that a transaction ends in."""
    remainder, table = 0xFFFFFFFF, _table()
    for byte in transaction[:-4]:
        remainder = table[(remainder ^ byte) & 0xFF] ^ (remainder >> 8)
    return (remainder ^ 0xFFFFFFFF).to_bytes(4, "little") == transaction[-4:]


@cache
def _table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [(value >> 1) ^ (0x82F63B78 * (value & 1)) for value in table]
    return table

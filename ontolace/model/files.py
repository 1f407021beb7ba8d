"""Opening users' files, and writing files whole or not at all."""

import gzip
import os
import tempfile
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

from ontolace.model.errors import InputError, OntolaceError, one_line


class ContentError(Exception):
    """What is wrong inside a file. ``reading`` adds the file's name."""


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Turn whatever goes wrong while a user's file is read into one line that names it."""
    try:
        yield
    except ContentError as error:
        raise InputError(f"{name}: {one_line(error, 500)}") from error
    except FileNotFoundError as error:
        raise InputError(f"{name}: no such file") from error
    except IsADirectoryError as error:
        raise InputError(f"{name}: this is a folder, not a file") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: the text is not UTF-8; save the file as UTF-8") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name}: the gzip data is truncated or damaged") from error
    except RecursionError as error:
        raise InputError(f"{name}: the content is nested too deeply") from error
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}") from error


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file that may be gzipped, whatever its name."""
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    return cast(IO[bytes], gzip.open(path)) if zipped else path.open("rb")


def opening_of(path: Path) -> str:
    """The ASCII among a file's first bytes, from which its syntax can be told in any encoding."""
    with open_bytes(path) as file:
        head = file.read(1 << 16)
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ContentError("this is a ZIP archive or an Office document; unpack it, or save it as text")
    if not head.removeprefix(b"\xef\xbb\xbf").strip():
        raise ContentError("the file is empty")
    opening = head.decode("ascii", "ignore").replace("\0", "").replace("\r", "\n").lstrip()
    if opening[:14].lower().startswith(("<!doctype html", "<html")):
        raise ContentError(
            "this is an HTML page; the download may have saved a web page in place of the file"
        )
    return opening


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside ``path`` that takes its place once the block has succeeded."""
    path = path.resolve()
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    except OSError as error:
        raise OntolaceError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="ontolace-") as folder:
        yield Path(folder)

"""Opening users' files, and writing files whole or not at all."""

import csv
import gzip
import os
import shutil
import sys
import tempfile
import time
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import IO, TypeVar, cast
from urllib.parse import urlsplit

from ontolace.core.errors import ContentError, InputError, OntolaceError, one_line

MAX_BYTES, MAX_RATIO, _ANY_RATIO_BYTES = 8 << 30, 200, 64 << 20
MAX_NESTING = 500
_PAUSES = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0)
Result = TypeVar("Result")
#: A ZIP archive, which XLSX and ODS files are, begins with the first of these, and XLS with the second.
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def path_of(file: str | os.PathLike[str]) -> Path:
    """Find the file that a user means by a path, which may start with ``~``, or by a ``file:`` URL."""
    address = urlsplit(name) if (name := os.fspath(file)).lower().startswith("file:/") else None
    if address and address.netloc in ("", "localhost"):
        from urllib.request import url2pathname

        return Path(url2pathname(address.path))
    return Path(name).expanduser()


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
    except (zipfile.BadZipFile, csv.Error) as error:
        raise InputError(f"{name}: it is damaged ({one_line(error, 100)})") from error
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}") from error


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file that may be gzipped, whatever its name."""
    return cast(IO[bytes], gzip.open(path)) if is_gzipped(path) else path.open("rb")


def check_size(path: Path) -> None:
    """Unpacks a gzipped file only as far as it takes to see that it is too much."""
    size = path.stat().st_size
    if size <= MAX_BYTES and path.is_file() and is_gzipped(path):
        with path.open("rb") as packed, gzip.open(packed) as file:
            while file.read(1 << 22) and (size := file.tell()) <= MAX_BYTES:
                check_unpacked(size, packed.tell())
    check_unpacked(size, size)


def check_unpacked(size: int, packed: int) -> None:
    if size > _ANY_RATIO_BYTES + MAX_RATIO * packed:
        raise ContentError(f"it unpacks to more than {MAX_RATIO} times its size, which is the limit")
    if size > MAX_BYTES:
        raise ContentError(f"it is larger than {MAX_BYTES >> 30} GB, which is the limit")


def lack_of_room(folder: Path, needed: int) -> str:
    """Say in a sentence that a folder's disk has less than so many bytes free, if it has."""
    if (free := shutil.disk_usage(folder).free) >= needed:
        return ""
    return (
        f"The disk of {folder} is full: it has {free / 2**20:,.1f} MB of space left, and this needs "
        f"{needed / 2**20:,.0f} MB. Free some, and run the command again"
    )


def check_nesting(brackets: bytes) -> None:
    """Refuse a text, of which only the brackets are given, if they nest too deeply."""
    if max(accumulate(1 if mark in b"([{" else -1 for mark in brackets), default=0) > MAX_NESTING:
        raise too_deep()


def too_deep() -> ContentError:
    return ContentError(f"the content is nested more than {MAX_NESTING} deep, which is the limit")


def is_gzipped(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def is_zip(path: Path) -> bool:
    """Say whether a file is a ZIP archive or a workbook, in which no text is to be looked for."""
    with path.open("rb") as file:
        return file.read(4) in WORKBOOK_STARTS


def is_workbook(path: Path) -> bool:
    """XLS has a signature. XLSX and ODS are ZIP archives with a member of a known name."""
    check_size(path)
    with open_bytes(path) as file:
        if (start := file.read(4)) != WORKBOOK_STARTS[0]:
            return start == WORKBOOK_STARTS[1]
        try:
            return not {"[Content_Types].xml", "content.xml"}.isdisjoint(zipfile.ZipFile(file).namelist())
        except zipfile.BadZipFile as error:
            raise ContentError("this workbook or ZIP archive is truncated or damaged") from error


def opening_of(path: Path) -> str:
    """The ASCII among a file's first bytes, from which its syntax can be told in any encoding."""
    check_size(path)
    with open_bytes(path) as file:
        head = file.read(1 << 16)
    if head.startswith(WORKBOOK_STARTS):
        raise ContentError("this is a ZIP archive or an Office document; unpack it, or save it as text")
    if head.startswith((b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")):
        raise ContentError("this is compressed in another way than gzip; unpack it")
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
    scratch = path.with_name(f".ontolace-{uuid.uuid4().hex}.partial")
    try:
        _clear_debris(path.parent, ".ontolace-*.partial")
        scratch.touch()
        with _in_use(scratch):
            yield scratch
            with suppress(OSError):
                shutil.copymode(path, scratch)
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
            patiently(partial(scratch.replace, path))
    except OSError as error:
        raise OntolaceError(f"{path}: cannot be written: {error.strerror or error}") from error
    finally:
        scratch.unlink(missing_ok=True)


def patiently(act: Callable[[], Result]) -> Result:
    """On Windows a file cannot be replaced while another process reads it, nor read while it is replaced."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        with suppress(PermissionError):
            return act()
        time.sleep(pause)
    return act()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    _clear_debris(Path(tempfile.gettempdir()), "ontolace-*.scratch")
    with tempfile.TemporaryDirectory(".scratch", "ontolace-") as folder, _in_use(Path(folder)):
        yield Path(folder)


@contextmanager
def _in_use(path: Path) -> Iterator[bool]:
    """A lock that ends with the process, however that ends. Yields whether it was free."""
    if sys.platform == "win32":
        yield False
        return
    import fcntl

    handle, free = os.open(path, os.O_RDONLY), False
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            free = True
        yield free
    finally:
        os.close(handle)


def _clear_debris(folder: Path, pattern: str) -> None:
    """What killed commands left. Anything that was made just now may not be locked yet."""
    for path in folder.glob(pattern):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > 0.5:
                with _in_use(path) as free:
                    if free:
                        shutil.rmtree(path) if path.is_dir() else path.unlink()

"""Matches two files for a caller who only wants the answer, and leaves nothing of them in the workspace."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from ontolace.core.errors import BusyError, InputError
from ontolace.storage import removal
from ontolace.storage.context import Context


@contextmanager
def passing_names(context: Context) -> Iterator[tuple[str, str, str]]:
    """Yield names for an alignment and its two ontologies, and remove whatever has them, before and after.

    Under its own name, an uploaded file would become the next version of a stored ontology.
    """
    context.home.prepare()
    stem, lock = f"serving-{context.home.id[:8]}", FileLock(context.home.path / "serving.lock", timeout=0)
    names = stem, f"{stem}-source", f"{stem}-target"

    def clear() -> None:
        for name in names:
            with suppress(InputError):
                removal.remove(name, None, True, context.store(), context.home)

    try:
        lock.acquire()
    except Timeout as error:
        raise BusyError(
            "One match runs at a time, and another is running. Try again when it has ended"
        ) from error
    try:
        clear()
        yield names
    finally:
        try:
            clear()
        finally:
            lock.release()

"""The errors that Ontolace raises. Each message is written for the user and stands alone."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class OntolaceError(Exception):
    """The root of every error that Ontolace raises on purpose."""


class InputError(OntolaceError):
    """A file, name, setting or query that the user has to correct."""


class ConfirmationError(InputError):
    """What was asked for would lose much, and is only done with ``yes=True``."""


class ExistsError(ConfirmationError):
    """A job that was to make a new alignment would make the next run of one that exists."""

    def __init__(self, message: str, alignment: str = "") -> None:
        super().__init__(message)
        self.alignment = alignment


class BusyError(OntolaceError):
    """What was asked for is being done for someone else, and can be had later."""


class DatabaseError(OntolaceError):
    """Neo4j could not be fetched, started or reached, or it failed a statement."""


class OntolaceWarning(UserWarning):
    """Tells of what happened to a file or to the workspace, beside what a method was asked to do."""


class ContentError(Exception):
    """What is wrong inside a file. ``system.files.reading`` adds the file's name."""


@contextmanager
def caught_warnings(at_the_end: Callable[[list[str]], None] = lambda _: None) -> Iterator[list[str]]:
    """Collect the texts of Ontolace's warnings in a block, and hand them over even if it fails."""
    texts: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", OntolaceWarning)
        try:
            yield texts
        finally:
            texts += (str(warning.message) for warning in caught if warning.category is OntolaceWarning)
            at_the_end(texts)


def one_line(cause: object, limit: int = 300) -> str:
    """Shorten a library's message so that it fits into one of ours."""
    text = " ".join(str(cause).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"

"""The errors that Ontolace raises. Each message is written for the user and stands alone."""


class OntolaceError(Exception):
    """The root of every error that Ontolace raises on purpose."""


class InputError(OntolaceError):
    """A file, name, setting or query that the user has to correct."""


class DatabaseError(OntolaceError):
    """Neo4j could not be fetched, started or reached, or it failed a statement."""


class OntolaceWarning(UserWarning):
    """Tells of something that happened to an output, where a method returns no warnings of its own."""


class ContentError(Exception):
    """What is wrong inside a file. ``system.files.reading`` adds the file's name."""


def one_line(cause: object, limit: int = 300) -> str:
    """Shorten a library's message so that it fits into one of ours."""
    text = " ".join(str(cause).split())
    return text if len(text) <= limit else text[: limit - 1] + "…"

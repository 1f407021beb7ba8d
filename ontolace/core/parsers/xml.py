"""What the standard library's XML parsers report, in words for the user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urljoin
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import errors
from xml.sax import SAXParseException

from ontolace.core.errors import ContentError

_ENDS_EARLY = (
    errors.XML_ERROR_NO_ELEMENTS,
    errors.XML_ERROR_UNCLOSED_TOKEN,
    errors.XML_ERROR_PARTIAL_CHAR,
    errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
)


def looks_like_xml(opening: str) -> bool:
    """Whether a file opens with XML markup, and not with an IRI in angle brackets."""
    return bool(re.match(r"<(\?xml|!|[\w.\-]+(:[\w.\-]+)?\s|[\w\-]+>\s*<\w+[\s>/])", opening))


def resolved(reference: str, base: str) -> str:
    """Resolve an IRI against an xml:base. Tools that end their base in # mean the name to follow it."""
    if not base or re.match(r"[^/#?]*:", reference):
        return reference
    if not reference or (base.endswith("#") and reference[0] not in "#/"):
        return base + reference
    return base.partition("#")[0] + reference if reference[0] == "#" else urljoin(base, reference)


@contextmanager
def parsing_xml() -> Iterator[None]:
    try:
        yield
    except SAXParseException as error:
        raise _explained(error.getMessage(), error.getLineNumber()) from error
    except ParseError as error:
        raise _explained(errors.messages[error.code], error.position[0]) from error
    except (LookupError, ValueError) as error:
        raise ContentError(f"the XML's encoding cannot be read ({error}); save the file as UTF-8") from error


def _explained(message: str, line: int | None) -> ContentError:
    if message in _ENDS_EARLY:
        return ContentError(f"the XML is truncated: it breaks off at line {line}")
    return ContentError(f"not well-formed XML at line {line}: {message}")

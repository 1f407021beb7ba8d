"""Fetches an ontology from an address that the user gave, and keeps it for the next time."""

import hashlib
import ipaddress
import json
import os
import re
import socket
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit
from warnings import warn

from ontolace.core.errors import ContentError, InputError, OntolaceError, OntolaceWarning
from ontolace.core.files import MAX_BYTES, is_zip, opening_of, replacing
from ontolace.core.people import IS_SHARED
from ontolace.core.progress import Tracker

#: This environment variable may name a mirror of the OBO Foundry's files.
OBO_MIRROR = "ONTOLACE_OBO_MIRROR"
_OBO = re.compile(r"(?i)obo:([a-z][a-z0-9_\-]*)")
_ACCEPT = "application/rdf+xml, text/turtle, application/owl+xml, application/fhir+json, */*;q=0.5"
_MEGABYTE = 1 << 20


class Unreachable(OntolaceError):
    """The network or the server is down."""


def is_address(given: object) -> bool:
    return isinstance(given, str) and bool(_OBO.fullmatch(given) or re.match(r"(?i)https?://", given))


def may_fetch() -> bool:
    """A visitor could otherwise have the server call any host that it can reach."""
    return not os.environ.get(IS_SHARED)


def url_of(address: str) -> str:
    if obo := _OBO.fullmatch(address):
        base = os.environ.get(OBO_MIRROR) or "https://purl.obolibrary.org/obo"
        return f"{base.rstrip('/')}/{obo[1].lower()}.owl"
    try:
        parts = urlsplit(address)
        if "@" in parts.netloc:
            raise InputError("An address is stored with its ontology, so put its login into ~/.netrc instead")
        if parts.hostname and parts.port != 0:
            return address.partition("#")[0]
    except ValueError:
        pass
    raise InputError(f"{address[:200]}: this is no valid address")


def file_name_of(address: str) -> str:
    parts = urlsplit(url_of(address))
    return unquote(parts.path).rstrip("/").rpartition("/")[2].replace("\\", "") or parts.netloc


def is_private(url: str) -> bool:
    """Say whether an address leads to this machine or into a private network."""
    try:
        found = socket.getaddrinfo(urlsplit(url).hostname, None)
    except (OSError, ValueError):
        return False
    return not all(ipaddress.ip_address(str(place[4][0]).partition("%")[0]).is_global for place in found)


class _Refused(InputError):
    """The server withholds the file or sends something else, as one that is being maintained may."""


class Downloads:
    """A file is replaced only by a whole new one, and is asked for with the ETag that it came with."""

    def __init__(self, folder: Path, tracker: Tracker) -> None:
        self._folder, self._tracker = folder, tracker

    def get(self, address: str, most: int = MAX_BYTES, only_public: bool = False) -> Path:
        """Give the file at an address, which may have so many bytes at ``most``.

        Raises:
            InputError: If the server has no such file, or sends something else.
            Unreachable: If the server does not answer, and there is no copy from an earlier time.
        """
        if not may_fetch():
            raise InputError("A shared dashboard fetches nothing: upload the file")
        url = url_of(address)
        file = self._folder / hashlib.sha256(url.encode()).hexdigest()[:32]
        try:
            self._refresh(url, file, most, only_public)
        except (Unreachable, _Refused) as error:
            if not file.is_file():
                raise
            warn(f"{error}. The copy that was fetched earlier is used", OntolaceWarning, stacklevel=1)
        return file

    def _refresh(self, url: str, file: Path, most: int, only_public: bool) -> None:
        import requests

        def check(place: str) -> None:
            if only_public and is_private(place):
                raise InputError(f"{url}: it leads into a private network, which a public ontology may not")

        def before_redirect(response: Any, **_: Any) -> None:
            if response.is_redirect:
                check(urljoin(response.url, response.headers["location"]))

        headers, validators = {"Accept": _ACCEPT}, file.with_suffix(".json")
        with suppress(OSError, ValueError):
            headers |= json.loads(validators.read_bytes()) if file.is_file() else {}
        check(url)
        try:
            hooks = {"response": before_redirect}
            with requests.get(url, headers=headers, stream=True, timeout=(15, 120), hooks=hooks) as response:
                if response.status_code == 304 and file.is_file():
                    return
                if (status := response.status_code) != 200:
                    is_gone = status in (404, 410)
                    kind = (
                        Unreachable if status >= 500 or status == 429 else InputError if is_gone else _Refused
                    )
                    raise kind(f"{url}: the server answers with the status {status}")
                self._save(url, response, file, most)
        except requests.RequestException as error:
            raise Unreachable(f"{url}: it could not be fetched whole ({type(error).__name__})") from error
        names = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
        with replacing(validators) as scratch:
            scratch.write_text(
                json.dumps({ask: v for ask, got in names.items() if (v := response.headers.get(got))})
            )

    def _save(self, url: str, response: Any, file: Path, most: int) -> None:
        import requests

        stated = response.headers.get("Content-Length", "")
        size, written, shown = int(stated) if stated.isdecimal() else 0, 0, 0
        self._folder.mkdir(parents=True, exist_ok=True)
        with (
            self._tracker.stage("download", f"Downloading {url} (MB)", size // _MEGABYTE or None) as advance,
            replacing(file) as scratch,
        ):
            with scratch.open("wb") as out:
                try:
                    for chunk in response.iter_content(_MEGABYTE):
                        if max(size, written := written + out.write(chunk)) > most:
                            raise InputError(
                                f"{url}: it is larger than {most >> 20:,} MB, which is the limit"
                            )
                        advance((done := response.raw.tell() // _MEGABYTE) - shown)
                        shown = done
                except requests.RequestException as error:
                    # It is an OSError, which would be taken for one of the disk.
                    raise Unreachable(f"{url}: the download broke off") from error
            # The login page of a hotel's network must not take the place of a good copy.
            try:
                if not is_zip(scratch):
                    opening_of(scratch)
            except ContentError as error:
                raise _Refused(f"{url}: {error}") from error
            file.with_suffix(".json").unlink(missing_ok=True)

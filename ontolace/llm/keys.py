"""Finds the key for an endpoint. A key goes only to the server that it was set for."""

import ipaddress
import os
from typing import NamedTuple
from urllib.parse import urlsplit

from ontolace.core.errors import InputError

_OPENAI = "https://api.openai.com"
#: The environment variables that hold a key, and the address of the endpoint that it is for.
KEY_VARIABLE, ENDPOINT_VARIABLE = "ONTOLACE_API_KEY", "ONTOLACE_JUDGE_ENDPOINT"


class ServerAddress(NamedTuple):
    """Tells one server from another. The same host over plain HTTP is another server."""

    scheme: str
    host: str
    port: int | None

    @classmethod
    def of(cls, address: str) -> "ServerAddress":
        try:
            parts = urlsplit(address.strip())
            return cls(
                parts.scheme, parts.hostname or "", parts.port or {"http": 80, "https": 443}.get(parts.scheme)
            )
        except ValueError:
            return cls("", "", None)

    @property
    def is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def is_openai(self) -> bool:
        """Whether OpenAI's variables were set for this server."""
        return self == ServerAddress.of(os.environ.get("OPENAI_BASE_URL") or _OPENAI)


def key_for(server: ServerAddress) -> str:
    """Give the key that was set for a server, or nothing.

    Where no variable says which server Ontolace's own key is for, it does not leave this machine.
    """
    named = os.environ.get(ENDPOINT_VARIABLE, "").strip()
    belongs = {
        KEY_VARIABLE: server == ServerAddress.of(named) if named else server.is_local,
        "OPENAI_API_KEY": server.is_openai,
    }
    for variable in filter(belongs.get, belongs):
        if key := os.environ.get(variable, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(f"{variable} has a character that no key has; copy it again")
            return key
    return ""

"""Opens the port of the dashboard or the HTTP server, and keeps an unguarded one off the network."""

import ipaddress
import socket

from ontolace.core.errors import InputError


def listen(host: str, port: int, is_guarded: bool, how_to_guard: str) -> socket.socket:
    """Listen on an address, which must be this machine's loopback unless something checks the callers."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (is_guarded or ipaddress.ip_address(address[0]).is_loopback):
            raise InputError(f"--host {host} would let anyone on the network in. {how_to_guard}")
        return socket.create_server(address, family=family)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port") from error

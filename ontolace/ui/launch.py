"""Starts the dashboard's server."""

import ipaddress
import os
import socket
import sys
from pathlib import Path

from ontolace.model.errors import InputError

_OPTIONS = {
    "browser.gatherUsageStats": "false",
    "server.headless": "true",
    "server.fileWatcherType": "none",
    "server.maxUploadSize": "2000",
    "runner.magicEnabled": "false",
    # A rerun that began at once would cut short the one that is saving a decision.
    "runner.fastReruns": "false",
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "logger.hideWelcomeMessage": "true",
    "theme.primaryColor": "#0b7285",
}


def has_login() -> bool:
    import streamlit

    return bool(streamlit.secrets.load_if_toml_exists() and streamlit.secrets.get("auth"))


def launch(host: str, port: int, guarded: bool) -> None:
    """The process becomes Streamlit's."""
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not (ipaddress.ip_address(address[0]).is_loopback or guarded or has_login()):
            raise InputError(
                f"--host {host} would let anyone on the network in. Configure Streamlit's login, "
                "or give --guarded if a proxy or a container controls who gets there"
            )
        socket.create_server(address, family=family).close()
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port") from error
    options = _OPTIONS | {"server.address": str(address[0]), "server.port": str(port)}
    print(f"The dashboard is at http://{host}:{port}. Ctrl-C stops it", file=sys.stderr, flush=True)
    command = ["-P", "-m", "streamlit", "run", str(Path(__file__).with_name("app.py"))]
    os.execv(
        sys.executable, [sys.executable, *command, *(f"--{key}={value}" for key, value in options.items())]
    )

"""The command that starts the HTTP server."""

import socket
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ontolace.cli import options
from ontolace.cli.console import warn
from ontolace.cli.listening import listen
from ontolace.core.errors import InputError, caught_warnings
from ontolace.core.progress import log_lines


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on.")] = 8080,
    host: Annotated[
        str, Option(help="The address to listen on. Any but this machine's needs a token.")
    ] = "127.0.0.1",
    token: Annotated[str, Option(envvar="ONTOLACE_TOKEN", help="What every caller then has to give.")] = "",
    ontologies: Annotated[
        list[str] | None,
        Option(
            "--in",
            metavar="ONTOLOGY",
            help="A file or a stored ontology to have ready, and to search by default. Repeatable.",
        ),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="URL", help="A site whose pages may read from the server. Repeatable."),
    ] = None,
    files: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="The folder in which /match may read and write file: URLs."),
    ] = None,
    max_upload: Annotated[int, Option(min=1, help="The most megabytes in one request to /match.")] = 200,
    rules: options.Rules = None,
    effort: options.LookupEffort = "balanced",
) -> None:
    """Answer lookups, OpenRefine and MELT over HTTP."""
    if files and not files.expanduser().is_dir():
        raise InputError(f"--files {files}: no such folder")
    if not all(letter.isascii() and (letter.isalnum() or letter in "-_.~=+") for letter in token):
        raise InputError("A token may be part of an address, so it has only letters, digits and - _ . ~ = +")
    listener = listen(host, port, bool(token), "Give a token, in ONTOLACE_TOKEN")
    # Without this, a small answer waits 40 ms for the caller to acknowledge its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    import uvicorn

    from ontolace.api.service import Service
    from ontolace.api.workspace import Workspace
    from ontolace.server.app import application
    from ontolace.server.guard import Access

    with caught_warnings(warn):
        service = Service(Workspace(progress=log_lines(sys.stderr.write)), ontologies or (), rules, effort)
    access = Access(host, token, [origin.rstrip("/") for origin in allow_origin or ()], max_upload << 20)
    app, root = (
        application(service, access, files and files.expanduser().resolve()),
        "/token/TOKEN" * bool(token),
    )
    server = f"http://{host}:{listener.getsockname()[1]}"
    print(f"Listening. See {server}{root}/docs. Ctrl-C stops it", file=sys.stderr, flush=True)
    if token:
        reconcile = f"{server}{access.reconciliation_root}/reconcile/ONTOLOGY"
        print(f"For OpenRefine, with a token that opens nothing else: {reconcile}", file=sys.stderr)
    # An access log would hold the token, and the users' strings.
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, lifespan="off", ws="none")).run(
        [listener]
    )

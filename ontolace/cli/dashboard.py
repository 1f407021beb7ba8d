"""The command that starts the dashboard: it checks the address, and then becomes Streamlit's server."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ontolace.cli.listening import listen

_OPTIONS = {
    "browser.gatherUsageStats": "false",
    "server.headless": "true",
    "server.fileWatcherType": "none",
    "server.maxUploadSize": "2000",
    "runner.magicEnabled": "false",
    # A rerun that began at once would cut short the one that is saving a decision.
    "runner.fastReruns": "false",
    # With two ontologies in memory, a full collection after each click takes longer than the page.
    "runner.postScriptGC": "false",
    # Streamlit's own download and copy would hand a spreadsheet a label that begins with = as a formula.
    "client.disableDataExport": "true",
    "client.toolbarMode": "minimal",
    "client.showErrorDetails": "none",
    "logger.hideWelcomeMessage": "true",
    # With a colour for each, the theme follows the browser's.
    "theme.light.primaryColor": "#0b7285",
    "theme.dark.primaryColor": "#1098ad",
}


def ui(
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8501,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    guarded: Annotated[
        bool, Option("--guarded", help="A proxy or a container controls who reaches --host.")
    ] = False,
) -> None:
    """Open the review dashboard."""
    from ontolace.core.people import IS_SHARED
    from ontolace.ui.access import has_login

    is_shared = guarded or has_login()
    advice = (
        "Configure Streamlit's login, or give --guarded if a proxy or a container controls who gets there"
    )
    with listen(host, port, is_shared, advice) as listener:
        address = listener.getsockname()
    if is_shared:
        os.environ[IS_SHARED] = "1"
    options = _OPTIONS | {"server.address": str(address[0]), "server.port": str(port)}
    print(f"The dashboard is at http://{host}:{port}. Ctrl-C stops it", file=sys.stderr, flush=True)
    command = ["-P", "-m", "streamlit", "run", str(Path(__file__).parents[1] / "ui" / "app.py")]
    command = [sys.executable, *command, *(f"--{key}={value}" for key, value in options.items())]
    if sys.platform == "win32":
        # There, exec starts a second process without quoting its arguments, and gives the prompt back.
        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)

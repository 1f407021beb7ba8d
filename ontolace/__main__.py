"""Starts the ``ontolace`` program."""

import atexit
import os
import signal
import sys
from contextlib import suppress


def run() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _end)
    status: list[int] = []
    # Registered first, this runs after every other handler.
    atexit.register(_leave, status)
    from ontolace.cli.main import main

    try:
        main()
    except SystemExit as ended:
        if isinstance(ended.code, int | None):
            status.append(ended.code or 0)
        raise


def _leave(status: list[int]) -> None:
    """Python would spend seconds on freeing millions of objects, which the system frees at once."""
    if status:
        with suppress(OSError, ValueError):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status[0])


def _end(*_: object) -> None:
    """A workspace outlasts a kill at any moment, whereas unwinding can hang on a half-read answer."""
    if os.isatty(2):
        # A progress bar may have hidden the cursor.
        os.write(2, b"\x1b[?25h\n")
    os._exit(130)


if __name__ == "__main__":
    run()

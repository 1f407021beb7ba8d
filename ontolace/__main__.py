"""Starts the ``ontolace`` program."""

import gc
import os
import signal


def run() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _end)
    from ontolace.cli.main import main

    try:
        main()
    finally:
        # At the exit the collector would go through millions of objects, only to free what the system frees.
        gc.freeze()


def _end(*_: object) -> None:
    """A workspace outlasts a kill at any moment, whereas unwinding can hang on a half-read answer."""
    if os.isatty(2):
        # A progress bar may have hidden the cursor.
        os.write(2, b"\x1b[?25h\n")
    os._exit(130)


if __name__ == "__main__":
    run()

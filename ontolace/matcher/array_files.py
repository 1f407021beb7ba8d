"""Caches arrays in files. A cache that cannot be read or written is done without."""

import io
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontolace.core.errors import OntolaceError
from ontolace.core.files import replacing

Arrays = dict[str, NDArray[Any]]


def read_arrays(file: Path) -> Arrays:
    """Give a file's arrays by their names, or none if it is missing or damaged."""
    with suppress(OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile), np.load(file) as saved:
        return dict(saved)
    return {}


def write_arrays(file: Path, arrays: Mapping[str, Any]) -> None:
    np.savez(content := io.BytesIO(), **arrays)
    with suppress(OSError, OntolaceError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as scratch:
            scratch.write_bytes(content.getbuffer())

"""Keeps a copy of each of the user's files before Ontolace edits it in place."""

import hashlib
import shutil
import time
from pathlib import Path

from ontolace.core.files import reading, replacing
from ontolace.storage.home import Home

FOLDER = "originals"


def keep_original(path: Path, home: Home) -> Path:
    """Copy a file into the workspace, under the time, a hash and its own name. Return the copy."""
    home.prepare()
    with reading(path):
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
    copy = home.path / FOLDER / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{digest}-{path.name[-200:]}"
    copy.parent.mkdir(exist_ok=True)
    with replacing(copy) as scratch:
        shutil.copyfile(path, scratch)
    return copy

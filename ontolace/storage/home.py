"""The folder of a workspace."""

import hashlib
import os
import re
import socket
from pathlib import Path

import platformdirs
from filelock import FileLock

from ontolace.core.errors import InputError
from ontolace.core.files import reading, replacing
from ontolace.core.migrations import FOLDER_FORMAT
from ontolace.core.run import Run
from ontolace.core.trained import TrainedMethod
from ontolace.core.weight_files import WAY_OUT, check_weights


class Home:
    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        chosen = path or os.environ.get("ONTOLACE_HOME") or platformdirs.user_data_path("ontolace")
        self.path = Path(chosen).expanduser().resolve()

    @property
    def id(self) -> str:
        """Tells this workspace from others that share its Neo4j."""
        return hashlib.sha256(os.fsencode(f"{socket.gethostname()}:{self.path}")).hexdigest()[:16]

    def ontology_file(self, sha256: str) -> Path:
        return self.path / "files" / sha256

    def background_file(self, sha256: str) -> Path:
        return self.path / "background" / sha256

    def learnt_file(self, name: str) -> Path:
        return self.path / "models" / name

    def learnt(self, run: Run) -> TrainedMethod:
        if not run.learnt:
            raise InputError(f"{run.alignment} has no model: it was imported, or had nothing to match")
        return read_learnt(self.learnt_file(run.learnt))

    def whole_learnt(self, run: Run) -> TrainedMethod:
        """Read what a run learnt, and make sure that its trained weights are there too."""
        learnt = self.learnt(run)
        for spec in learnt.specs.values():
            if spec.steps:
                check_weights(spec.weights_file(self.path))
        return learnt

    def journal_file(self, alignment: str) -> Path:
        """Names that differ only in case, or that no file may have, are told apart by a hash."""
        plain = re.sub(r"[^a-z0-9_.\-]", "_", alignment.lower())[:100]
        mark = "" if plain == alignment else "-" + hashlib.sha256(alignment.encode()).hexdigest()[:8]
        return self.path / "decisions" / f"{plain}{mark}.jsonl"

    def keep_learnt(self, learnt: TrainedMethod) -> str:
        """Save what a method learnt under a hash of its content, and return the file's name."""
        content = learnt.to_bytes()
        name = f"{hashlib.sha256(content).hexdigest()[:24]}.json.gz"
        with replacing(self.learnt_file(name)) as scratch:
            scratch.write_bytes(content)
        return name

    def prepare(self) -> None:
        """Create the folders. A workspace of a later format is refused before anything is touched."""
        marker = self.path / "format"
        try:
            if marker.exists() and (found := marker.read_text().strip()) != str(FOLDER_FORMAT):
                raise InputError(
                    f"{self.path} has format {found[:20]}, and this Ontolace reads {FOLDER_FORMAT}: "
                    "upgrade Ontolace"
                )
            for folder in ("files", "models"):
                (self.path / folder).mkdir(parents=True, exist_ok=True)
            if not marker.exists():
                with replacing(marker) as scratch:
                    scratch.write_text(f"{FOLDER_FORMAT}\n")
        except OSError as error:
            raise InputError(
                f"{self.path}: cannot be the workspace: {error.strerror}; set ONTOLACE_HOME"
            ) from error

    def writing(self) -> FileLock:
        """This lock is held while versions are stored or removed, so that all else staged is debris."""
        return FileLock(self.path / "write.lock")


def read_learnt(path: Path) -> TrainedMethod:
    if not path.is_file():
        raise InputError(f"The trained model {path} is missing. {WAY_OUT}")
    try:
        with reading(path):
            return TrainedMethod.from_bytes(path.read_bytes())
    except InputError as error:
        raise InputError(f"{error}. {WAY_OUT}") from error

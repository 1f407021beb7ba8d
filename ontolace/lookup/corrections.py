"""Remembers, for each ontology, which class a user has said that a string names."""

import hashlib
import json
from collections.abc import Mapping

from filelock import FileLock

from ontolace.core.errors import ContentError
from ontolace.core.files import reading, replacing
from ontolace.core.text import is_symbol, normalise, spaced
from ontolace.storage.home import Home

#: In place of an IRI: the string names no class.
NO_CLASS = "none"


class Corrections:
    """They go by the ontology's ``identity``, and so outlive its versions."""

    def __init__(self, home: Home, identity: str) -> None:
        self._home, self._identity = home, identity
        self._path = home.path / "corrections" / f"{hashlib.sha256(identity.encode()).hexdigest()[:24]}.json"

    def read(self) -> dict[str, str]:
        """Give the IRI for each string, by its ``key_of``."""
        if not self._path.exists():
            return {}
        with reading(self._path):
            try:
                return dict(json.loads(self._path.read_bytes())["corrections"])
            except (ValueError, LookupError, TypeError) as error:
                raise ContentError("these corrections are damaged; restore the file, or delete it") from error

    def change(self, iris: Mapping[str, str]) -> None:
        """Keep an IRI for each string. An empty one forgets the string."""
        self._home.prepare()
        self._path.parent.mkdir(exist_ok=True)
        with FileLock(self._path.parent / ".lock"), replacing(self._path) as scratch:
            kept = self.read() | {key_of(text): iri for text, iri in iris.items()}
            saved = {
                "ontology": self._identity,
                "corrections": {key: iri for key, iri in kept.items() if iri},
            }
            scratch.write_text(json.dumps(saved, indent=1), encoding="utf-8")


def key_of(text: str) -> str:
    """Case and spacing make no other string, unless it is a symbol such as MS or ms."""
    return spaced(text) if is_symbol(text.strip()) else normalise(text)

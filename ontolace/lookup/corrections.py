"""Remembers, for each ontology, which class a user has said that a string names."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence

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
        """Give the IRI for each string as it was spelt, the latest last."""
        if not self._path.exists():
            return {}
        with reading(self._path):
            try:
                return dict(json.loads(self._path.read_bytes())["corrections"])
            except (ValueError, LookupError, TypeError) as error:
                raise ContentError("these corrections are damaged; restore the file, or delete it") from error

    def spellings(self, text: str) -> dict[str, str]:
        """Give the corrections of a string in any spelling."""
        return {spelt: iri for spelt, iri in self.read().items() if key_of(spelt) == key_of(text)}

    def change(self, iris: Mapping[str, str], forgotten: Collection[str] = ()) -> None:
        """Keep an IRI for each string, or none if it is empty.

        A ``forgotten`` string that has no correction of its own loses those of its other spellings.
        """
        self._home.prepare()
        self._path.parent.mkdir(exist_ok=True)
        with FileLock(self._path.parent / ".lock"), replacing(self._path) as scratch:
            kept = self.read()
            gone = {key_of(text) for text in forgotten if text not in kept}
            kept = {text: iri for text, iri in kept.items() if text not in iris and key_of(text) not in gone}
            kept.update(iris)
            saved = {
                "ontology": self._identity,
                "corrections": {key: iri for key, iri in kept.items() if iri},
            }
            scratch.write_text(json.dumps(saved, indent=1), encoding="utf-8")


class Answers:
    """What several ontologies' corrections say of a string: those of its own spelling, or else others."""

    def __init__(self, corrections: Sequence[Corrections]) -> None:
        self._spelt = [one.read() for one in corrections]
        self._folded = [{key_of(text): iri for text, iri in spelt.items()} for spelt in self._spelt]

    def of(self, text: str) -> list[str]:
        own = [spelt.get(text, "") for spelt in self._spelt]
        return (
            own if any(own) or not any(self._spelt) else [one.get(key_of(text), "") for one in self._folded]
        )


def key_of(text: str) -> str:
    """Case and spacing make another spelling of one string, unless it is a symbol such as MS or ms."""
    return spaced(text) if is_symbol(text.strip()) else normalise(text)

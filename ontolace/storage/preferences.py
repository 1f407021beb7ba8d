"""The settings that a workspace keeps: who reviews, and how each set is published."""

import getpass
import json
import os
from collections.abc import Mapping

from filelock import FileLock

from ontolace.core.errors import ContentError, InputError
from ontolace.core.files import reading, replacing
from ontolace.core.people import Person
from ontolace.core.publication import IDENTIFYING, PERSONAL, checked, setting_named
from ontolace.storage.home import Home

FILE = "settings.json"


class Preferences:
    """An alignment's own settings hold over the workspace's, which are kept under the empty name."""

    def __init__(self, home: Home) -> None:
        self._home, self._path = home, home.path / FILE

    def of(self, alignment: str = "") -> dict[str, str]:
        saved = self._read()
        return saved.get("", {}) | saved.get(alignment, {})

    def reviewer(self) -> Person:
        """Name the person who signs a decision unless another is named."""
        saved = self.of()
        name = os.environ.get("ONTOLACE_REVIEWER") or saved.get("reviewer") or getpass.getuser()
        return Person(name, saved.get("reviewer_id", "") if saved.get("reviewer", name) == name else "")

    def change(self, values: Mapping[str, str], alignment: str = "") -> None:
        """Keep some settings. An empty value takes one away."""
        named = {setting_named(name): value for name, value in values.items()}
        for name in named.keys() & set(PERSONAL if alignment else IDENTIFYING):
            raise InputError(
                f"{name} holds for the whole workspace: leave out --alignment"
                if alignment
                else f"{name} belongs to one set: give --alignment too"
            )
        named = {name: checked(name, value) for name, value in named.items()}
        self._home.prepare()
        with FileLock(self._path.with_suffix(".lock")), replacing(self._path) as scratch:
            saved = self._read()
            saved[alignment] = {
                name: value for name, value in (saved.get(alignment, {}) | named).items() if value
            }
            scratch.write_text(json.dumps(saved, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")

    def _read(self) -> dict[str, dict[str, str]]:
        if not self._path.exists():
            return {}
        with reading(self._path):
            try:
                saved = json.loads(self._path.read_bytes())
                return {
                    name: {key: str(value) for key, value in values.items()} for name, values in saved.items()
                }
            except (ValueError, AttributeError) as error:
                raise ContentError(
                    "the settings are damaged; delete the file, and give them again"
                ) from error

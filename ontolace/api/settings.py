"""The settings as a program or a file gives them."""

import tomllib
from typing import Any, Self

import yaml

from ontolace.matcher.registry import check_registered
from ontolace.model import settings
from ontolace.model.errors import ContentError, InputError
from ontolace.model.run import Run
from ontolace.repair.logmap import check_jar
from ontolace.system.files import reading
from ontolace.workspace.outputs import File, path_of


class Settings(settings.Settings):
    """The settings of a match, which docs/commands.md describes. A wrong one raises ``InputError``."""

    def __init__(self, /, **values: Any) -> None:
        super().__init__(**values)
        check_registered(self.method)

    @property
    def model_name(self) -> str:
        """A model that is a folder is named by its whole path."""
        is_folder = self.model and path_of(self.model).is_dir()
        return str(path_of(self.model or "").resolve()) if is_folder else super().model_name

    @classmethod
    def from_file(cls, path: File) -> Self:
        """Read TOML, or YAML or JSON if the name ends that way."""
        file = path_of(path)
        with reading(path):
            text = file.read_text(encoding="utf-8-sig")
            try:
                is_yaml = file.suffix.lower() in (".yaml", ".yml", ".json")
                values = (yaml.safe_load(text) or {}) if is_yaml else tomllib.loads(text)
                if not isinstance(values, dict):
                    raise ContentError("settings are names with values, as in `effort: fast`")
                return cls(**{str(name).replace("-", "_"): value for name, value in values.items()})
            except (yaml.YAMLError, tomllib.TOMLDecodeError) as error:
                raise ContentError(f"not valid {'YAML or JSON' if is_yaml else 'TOML'}: {error}") from error
            except InputError as error:
                raise ContentError(error) from error

    @classmethod
    def of_run(cls, run: Run) -> Self:
        return cls(**run.record.settings.model_dump())


def chosen_settings(given: Settings | None, overrides: dict[str, Any]) -> settings.Settings:
    """Apply single settings over the ``given`` ones, so that the current folder no longer matters."""
    chosen = (given or Settings()).overridden(**overrides)
    if chosen.repair == "logmap" and chosen.logmap_jar:
        check_jar(path_of(chosen.logmap_jar))
    return settings.Settings(**chosen.model_dump() | {"model": chosen.model and chosen.model_name})

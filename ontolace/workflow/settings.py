"""The settings of a match."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ontolace.model.errors import InputError
from ontolace.model.files import ContentError, reading

_HINTS = {
    "device": "give auto, cpu, mps, cuda or cuda:N",
    "reasoner_memory": "give a size such as 4g or 1500m",
}


class Settings(BaseModel):
    """docs/commands.md describes each setting. A wrong name or value raises ``InputError``."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: Literal["lace"] = "lace"
    effort: Literal["fast", "balanced", "thorough"] = "balanced"
    model: str = Field("sentence-transformers/all-MiniLM-L6-v2", min_length=1)
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    seed: int = Field(0, ge=0, lt=2**32)
    # With calibrated scores, F1 is highest at a threshold of half the F1 that can be reached.
    threshold: float = Field(0.45, gt=0, le=1)
    extension_limit: int = Field(1024, ge=0, le=1_000_000)
    repair: Literal["auto", "horn", "complete", "logmap", "none"] = "auto"
    logmap_jar: str | None = None
    reasoner: Literal["auto", "hermit", "elk"] = "auto"
    reasoner_seconds: float | None = Field(None, gt=0, le=1_000_000)
    reasoner_memory: str = Field("4g", pattern=r"^[1-9]\d*[mMgG]$")

    def __init__(self, /, **values: Any) -> None:
        if jar := values.get("logmap_jar"):
            values["logmap_jar"] = os.fspath(jar) if isinstance(jar, os.PathLike) else jar
            values["repair"] = "logmap" if values.get("repair", "auto") == "auto" else values["repair"]
        elif values.get("repair") == "logmap":
            raise InputError("LogMap's repair needs its jar: give --logmap-jar")
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError("; ".join(map(self._explain, error.errors()))) from None

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        """Read TOML, or YAML or JSON if the name ends that way."""
        file = Path(path).expanduser()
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

    def overridden(self, **values: Any) -> Self:
        """A copy with the values that are not None."""
        return type(self)(
            **self.model_dump() | {name: value for name, value in values.items() if value is not None}
        )

    @classmethod
    def _explain(cls, problem: Any) -> str:
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            close = difflib.get_close_matches(name, cls.model_fields, n=1) or cls.model_fields
            return f"There is no setting {name!r} (did you mean {' or '.join(close)}?)"
        wanted = _HINTS.get(name) or problem["msg"].lower()
        return f"The setting {name} cannot be {problem['input']!r}: {wanted}"

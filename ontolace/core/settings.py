"""The settings of a match."""

import difflib
import os
import re
import tomllib
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ontolace.core import publication
from ontolace.core.crosswalk import ALL, CROSSWALK, LEAVES
from ontolace.core.errors import ContentError, InputError
from ontolace.core.files import path_of, reading

_MINILM, _CLINICAL_BERT = "sentence-transformers/all-MiniLM-L6-v2", "emilyalsentzer/Bio_ClinicalBERT"
_MODELS = dict.fromkeys(("lace", CROSSWALK, "sorbet", "string", "edit"), _MINILM)
_MODELS |= dict.fromkeys(("bertmap", "cls", "mean"), _CLINICAL_BERT)
_HINTS = {
    "device": "give auto, cpu, mps, cuda or cuda:N",
    "level": "give leaves, all, or a depth such as 2, where 1 is the top",
    "reasoner_memory": "give a size such as 4g or 1500m",
}


class Settings(BaseModel):
    """The settings of a match. docs/settings.md describes each.

    Raises:
        InputError: For a name or a value that does not exist.

    Example:
        >>> Settings(effort="fast").overridden(threshold=0.6).threshold
        0.6
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    method: str = "lace"
    effort: Literal["fast", "balanced", "thorough"] = "balanced"
    model: str | None = Field(None, min_length=1)
    #: A folder with a copy of the pair model's lower layers, or "none" for no pair model.
    reader: str | None = Field(None, min_length=1)
    device: str = Field("auto", pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")
    precision: Literal["auto", "fp32", "bf16", "fp16", "int8"] = "auto"
    seed: int = Field(0, ge=0, lt=2**32)
    threshold: float | None = Field(None, gt=0, le=1)
    cardinality: Literal["auto", "one-to-one", "one-to-many"] = "auto"
    xrefs: bool = True
    properties: bool = True
    subsumption: bool = False
    steps: int | None = Field(None, ge=0, le=10**8)
    train_seconds: float | None = Field(None, gt=0, le=10**8)
    learning_rate: float | None = Field(None, gt=0, lt=1)
    layers: int | None = Field(None, ge=0)
    candidates: int | None = Field(None, ge=1, le=10_000)
    corpora: tuple[Literal["io", "ids", "co", "cp"], ...] = ("io", "ids", "co", "cp")
    direction: Literal["auto", "src2tgt", "tgt2src", "combined"] = "auto"
    scaled_validation: bool = False
    max_distance: int | None = Field(None, ge=2, le=20)
    random_pairs: bool = True
    part_of: bool = True
    extension_limit: int = Field(1024, ge=0, le=1_000_000)
    repair: Literal["auto", "horn", "complete", "logmap", "none"] = "auto"
    logmap_jar: str | None = None
    reasoner: Literal["auto", "hermit", "elk"] = "auto"
    reasoner_seconds: float | None = Field(None, gt=0, le=1_000_000)
    #: Of a crosswalk: the target's level, and how many targets each code keeps.
    level: str | None = Field(None, pattern=rf"^({LEAVES}|{ALL}|[1-9]\d?)$", coerce_numbers_to_str=True)
    top: int = Field(5, ge=1, le=100)
    reasoner_memory: str = Field("4g", pattern=r"^[1-9]\d*[mMgG]$")

    def __init__(self, /, **values: Any) -> None:
        if isinstance(corpora := values.get("corpora"), str):
            values["corpora"] = re.findall(r"[^\s,+]+", corpora)
        if jar := values.get("logmap_jar"):
            values["logmap_jar"] = jar.__fspath__() if hasattr(jar, "__fspath__") else jar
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

    @property
    def model_name(self) -> str:
        """The model that was asked for, or else the method's. A folder is named by its whole path."""
        if self.method == "bertmap" and self.uses_pair_model:
            # The pair model is the classifier, and this one only splits labels into sub-words.
            return _MINILM
        if self.model and (folder := path_of(self.model)).is_dir():
            return str(folder.resolve())
        return self.model or _MODELS.get(self.method, "")

    @property
    def uses_pair_model(self) -> bool:
        """BERTMap starts from it too, unless it is given a model or the report's budget."""
        is_reports = bool(self.model) or self.effort == "thorough"
        return self.reader != "none" and (
            self.method in ("lace", CROSSWALK) or (self.method == "bertmap" and not is_reports)
        )

    def overridden(self, **values: Any) -> Self:
        """Copy the settings, changing those whose new value is not None."""
        return type(self)(
            **self.model_dump() | {name: value for name, value in values.items() if value is not None}
        )

    @classmethod
    def _explain(cls, problem: Any) -> str:
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden" and name in publication.NAMES:
            return f"{name} is no setting of a match. Give it once: ontolace settings {name}=..."
        if problem["type"] == "extra_forbidden":
            close = difflib.get_close_matches(name, cls.model_fields, n=1) or cls.model_fields
            return f"There is no setting {name!r} (did you mean {' or '.join(close)}?)"
        wanted = _HINTS.get(name) or problem["msg"].lower()
        return f"The setting {name} cannot be {problem['input']!r}: {wanted}"

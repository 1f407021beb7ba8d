"""What a method learnt, as it is saved with a run or in a folder."""

import gzip
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ontolace.core import migrations
from ontolace.core.errors import ContentError
from ontolace.core.migrations import TRAINED_FORMAT

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

#: The name of the file that holds a ``TrainedMethod`` in a folder from `train`.
TRAINED = "trained.json.gz"


@dataclass(frozen=True)
class Training:
    """Tells how fine-tuning went.

    ``before`` and ``after`` are scores on held-out examples: how often a pair that means the same ranks above
    one that does not (AUC). ``kept`` says whether the result is used, and ``skipped`` why there is none.
    """

    examples: int = 0
    steps: int = 0
    before: float | None = None
    after: float | None = None
    kept: bool = False
    skipped: str | None = None

    @classmethod
    def of(cls, specs: "ModelSpecs") -> "Training":
        """Find the account of a method's training. Methods that hold nothing out have only their steps."""
        steps = sum(spec.steps for spec in specs.values() if spec.model)
        untold = (
            cls(steps=steps, kept=True) if steps else cls(skipped="no model of this run can be fine-tuned")
        )
        return next((spec.training for spec in specs.values() if spec.training), untold)

    def __str__(self) -> str:
        if self.skipped:
            return f"none: {self.skipped}"
        if self.before is None or self.after is None:
            return f"{self.steps:,} steps"
        verdict = "so the result is used" if self.kept else "so the model is used as it was"
        return (
            f"{self.steps:,} steps on {self.examples:,} examples. The score on held-out ones went "
            f"from {self.before:.3f} to {self.after:.3f}, {verdict}"
        )


class TrainingExample(NamedTuple):
    """Two names and their relation, as a model was shown them. ``corpus`` says where they came from."""

    corpus: str
    one: str
    other: str
    answer: str
    held_out: bool = False


NOT_TRAINED = Training(skipped="there was nothing to match")
GIVEN = Training(skipped="the model was trained elsewhere")


@dataclass(frozen=True)
class ModelSpec:
    """Names a model: a pretrained one and, after ``steps`` of training, weights on top of it.

    ``key`` is a hash of all that went into it, and names its weights and its cached outputs.
    """

    model: str
    revision: str
    key: str
    steps: int = 0
    training: Training | None = None

    @classmethod
    def from_saved(cls, saved: dict[str, Any]) -> Self:
        training = Training(**saved["training"]) if saved.get("training") else None
        return replace(cls(**saved), training=training)

    def weights_file(self, folder: Path) -> Path:
        return folder / "models" / f"{self.key}.safetensors"

    def outputs_file(self, folder: Path) -> Path:
        return folder / "outputs" / f"{self.key}.sqlite"


def candidate_files(key: str, folder: Path) -> list[Path]:
    """These cache each label's nearest ones, from the source and from the target, and the pairs' evidence."""
    return [folder / "outputs" / f"{key}.{part}.npz" for part in ("source", "target", "evidence")]


#: A method's models, by the part that each plays.
ModelSpecs = dict[str, ModelSpec]


@dataclass(frozen=True)
class TrainedMethod:
    """``specs`` can be applied to any pair. ``state`` is what the method fitted to one pair."""

    method: str
    specs: ModelSpecs
    settings: dict[str, Any]
    state: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, specs: ModelSpecs, settings: "Settings", state: dict[str, Any] | None = None) -> Self:
        """Keep the two settings that models depend on, for their anchors and for their walks."""
        return cls(settings.method, specs, {"seed": settings.seed, "part_of": settings.part_of}, state or {})

    def to_bytes(self) -> bytes:
        content = asdict(self) | {"format": TRAINED_FORMAT}
        content["networks"] = content.pop("specs")
        return gzip.compress(json.dumps(content).encode(), compresslevel=3, mtime=0)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            saved = json.loads(gzip.decompress(content))
            if saved["format"] > TRAINED_FORMAT:
                raise ContentError("a later Ontolace wrote this file; upgrade")
            specs = {part: ModelSpec.from_saved(spec) for part, spec in saved["networks"].items()}
            if not all(spec.key.isalnum() for spec in specs.values()):
                raise ValueError("a key is a hash")
            return cls(saved["method"], specs, saved["settings"], migrations.fitted_state(saved["state"]))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ContentError("this is not a model that Ontolace trained") from error

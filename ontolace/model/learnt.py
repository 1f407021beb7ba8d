"""What a method learnt, as it is saved with a run or in a folder."""

import gzip
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ontolace.model.errors import ContentError

if TYPE_CHECKING:
    from ontolace.model.settings import Settings

FORMAT = 1
#: Raise it whenever Lace cannot go on from what an earlier run learnt, as with new evidence, or new weights
#: for the pair model. Such a run is trained again when it is next updated.
REVISION = 3
#: The name of the file that holds a ``Learnt`` in a folder from `train`.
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
    def of(cls, networks: "Networks") -> "Training":
        """Find the account of a method's training. Methods that hold nothing out have only their steps."""
        steps = sum(own.steps for own in networks.values() if own.model)
        untold = (
            cls(steps=steps, kept=True) if steps else cls(skipped="no model of this run can be fine-tuned")
        )
        return next((own.training for own in networks.values() if own.training), untold)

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
class Tuning:
    """Names a network: a pretrained model and, after ``steps`` of training, weights on top of it.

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


#: A method's networks, by the part that each plays.
Networks = dict[str, Tuning]


@dataclass(frozen=True)
class Learnt:
    """``networks`` can be applied to any pair. ``state`` is what the method fitted to one pair."""

    method: str
    networks: Networks
    settings: dict[str, Any]
    state: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, networks: Networks, settings: "Settings", state: dict[str, Any] | None = None) -> Self:
        """Keep the two settings that networks depend on, for their anchors and for their walks."""
        return cls(
            settings.method, networks, {"seed": settings.seed, "part_of": settings.part_of}, state or {}
        )

    def to_bytes(self) -> bytes:
        return gzip.compress(
            json.dumps({"format": FORMAT, **asdict(self)}).encode(), compresslevel=3, mtime=0
        )

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            saved = json.loads(gzip.decompress(content))
            if saved["format"] > FORMAT:
                raise ContentError("a later Ontolace wrote this file; upgrade")
            networks = {part: Tuning.from_saved(tuning) for part, tuning in saved["networks"].items()}
            if not all(tuning.key.isalnum() for tuning in networks.values()):
                raise ValueError("a key is a hash")
            return cls(saved["method"], networks, saved["settings"], saved["state"])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ContentError("this is not a model that Ontolace trained") from error

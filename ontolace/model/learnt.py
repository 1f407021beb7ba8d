"""What a method learnt, as it is saved with a run or in a folder."""

import gzip
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ontolace.model.errors import ContentError

if TYPE_CHECKING:
    from ontolace.model.settings import Settings

FORMAT = 1
#: Raise it whenever Lace would find other mappings with what an earlier run learnt. `update` then says so.
REVISION = 2
#: The name of the file that holds a ``Learnt`` in a folder from `train`.
TRAINED = "trained.json.gz"


@dataclass(frozen=True)
class Tuning:
    """Names a network: a pretrained model and, after ``steps`` of training, weights on top of it.

    ``key`` is a hash of all that went into it, and names its weights and its cached outputs.
    """

    model: str
    revision: str
    key: str
    steps: int = 0

    def weights_file(self, folder: Path) -> Path:
        return folder / "models" / f"{self.key}.safetensors"

    def outputs_file(self, folder: Path) -> Path:
        return folder / "outputs" / f"{self.key}.sqlite"

    def neighbours_files(self, folder: Path) -> list[Path]:
        """These cache the nearest labels by this network, from the source and from the target."""
        return [folder / "outputs" / f"{self.key}.{side}.npz" for side in ("source", "target")]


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
            networks = {part: Tuning(**tuning) for part, tuning in saved["networks"].items()}
            if not all(tuning.key.isalnum() for tuning in networks.values()):
                raise ValueError("a key is a hash")
            return cls(saved["method"], networks, saved["settings"], saved["state"])
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise ContentError("this is not a model that Ontolace trained") from error

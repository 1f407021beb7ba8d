"""The device that models run on, and the precision that it is fast at."""

import math
import re
from dataclasses import dataclass

import torch

from ontolace.core.errors import InputError
from ontolace.matcher.neural.cpu import support

#: On no more labels than this, int8 saves less than a second, and is not worth its rounding.
FEW_LABELS = 2000
LACKS_KERNELS = (
    "the installed PyTorch has no kernels for this card. Install a build for an older CUDA, such as cu126, "
    "or for a new card the newest one"
)
_BUILT = re.compile(r"(sm|compute)_(\d+)(\d)")
_HALVES = {"bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Hardware:
    """``precision`` is fp32, bf16, fp16 or int8. The last is for inference alone, and trains in fp32."""

    device: torch.device
    precision: str

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto", labels: float = math.inf) -> "Hardware":
        """CUDA, else MPS, else the CPU; in the fastest precision for a task with so many ``labels``."""
        # A card whose driver does not fit is counted, but is not available.
        cards = torch.cuda.device_count() if torch.cuda.is_available() else 0
        present = {"cuda": cards, "mps": int(torch.backends.mps.is_available()), "cpu": 1}
        usable = [f"cuda:{card}" if card else "cuda" for card in range(cards) if has_kernels(card)]
        chosen = torch.device([*usable, *["mps"] * present["mps"], "cpu"][0] if device == "auto" else device)
        if (chosen.index or 0) >= present[chosen.type]:
            raise InputError(f"--device {device}: this machine has no such device")
        if chosen.type == "cuda" and not has_kernels(chosen.index or 0):
            raise InputError(f"--device {device}: {LACKS_KERNELS}")
        if precision == "int8" and not _has_int8(chosen):
            raise InputError("The precision int8 needs --device cpu, and an x86 processor with AVX2")
        fastest = _half_precision(chosen) or ("int8" if labels > FEW_LABELS and _has_int8(chosen) else "fp32")
        return cls(chosen, fastest if precision == "auto" else precision)

    @classmethod
    def like(cls, earlier: str, device: str) -> "Hardware":
        """Continue a run on its ``device`` and in its ``earlier`` precision, as far as this machine can."""
        try:
            best = cls.choose(device)
        except InputError:
            best = cls.choose()
        precision = earlier.rpartition(" ")[2]
        possible = precision in ("fp32", best.precision) or (precision == "int8" and _has_int8(best.device))
        return cls(best.device, precision) if possible else best

    @property
    def dtype(self) -> torch.dtype:
        return _HALVES.get(self.precision, torch.float32)

    def autocast(self) -> torch.autocast:
        """Mixed precision, for training on weights that stay in float32."""
        return torch.autocast(
            self.device.type, _HALVES.get(self.precision), enabled=self.precision in _HALVES
        )

    def scaler(self) -> torch.GradScaler:
        """In fp16, small gradients would become 0 unless the loss is scaled up."""
        return torch.GradScaler(self.device.type, enabled=self.precision == "fp16")

    def __str__(self) -> str:
        return f"{self.device} {self.precision}"


def has_kernels(card: int) -> bool:
    """Compiled code runs on the later cards of its own generation, and PTX on any later card."""
    built = [found.groups() for name in torch.cuda.get_arch_list() if (found := _BUILT.match(name))]
    major, minor = torch.cuda.get_device_capability(card) if built else (0, 0)
    return not built or any(
        (int(first), int(second)) <= (major, minor) and (kind == "compute" or int(first) == major)
        for kind, first, second in built
    )


def send(values: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Copy to a device, without waiting for the work that it has queued."""
    if device.type == "cuda":
        return values.pin_memory().to(device, non_blocking=True)
    return values.to(device)


def is_out_of_memory(error: RuntimeError) -> bool:
    """Only CUDA has an error of its own for this. MPS raises a plain one."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


def _has_int8(device: torch.device) -> bool:
    return device.type == "cpu" and support.has_integer_kernels()


def _half_precision(device: torch.device) -> str:
    """Emulated bfloat16 is several times slower than float32. A V100 or a T4 is fast in fp16 alone."""
    if device.type == "cuda":
        generation = torch.cuda.get_device_capability(device)[0]
        return "bf16" if generation >= 8 else "fp16" if generation == 7 else ""
    return "bf16" if device.type == "cpu" and support.has_bfloat16() else ""

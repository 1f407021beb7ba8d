"""The device that models run on, and the precision that it is fast at."""

from dataclasses import dataclass

import torch

from ontolace.model.errors import InputError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto") -> "Hardware":
        """CUDA, else MPS, else the CPU; in bfloat16 where the hardware has instructions for it."""
        present = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
        chosen = torch.device(next(kind for kind in present if present[kind]) if device == "auto" else device)
        if (chosen.index or 0) >= present[chosen.type]:
            raise InputError(f"--device {device}: this machine has no such device")
        reduced = precision == "bf16" or (precision == "auto" and _has_bfloat16(chosen))
        return cls(chosen, torch.bfloat16 if reduced else torch.float32)

    def send(self, values: torch.Tensor) -> torch.Tensor:
        """Copy to the device, without waiting for the work that it has queued."""
        if self.device.type == "cuda":
            return values.pin_memory().to(self.device, non_blocking=True)
        return values.to(self.device)

    def autocast(self) -> torch.autocast:
        """Mixed precision, for training on weights that stay in float32."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype is torch.bfloat16)

    def __str__(self) -> str:
        return f"{self.device} {'bf16' if self.dtype is torch.bfloat16 else 'fp32'}"


def _has_bfloat16(device: torch.device) -> bool:
    # Emulated bfloat16 is several times slower than float32.
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())

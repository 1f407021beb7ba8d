"""Tells whether a file of trained weights is whole, without loading torch."""

from pathlib import Path

from safetensors import SafetensorError, safe_open

from ontolace.core.errors import InputError

WAY_OUT = "Copy it back from a backup, or run match again: decisions stay"


def is_whole(path: Path) -> bool:
    try:
        with safe_open(path, "numpy"):
            return True
    except (SafetensorError, OSError):
        return False


def check_weights(path: Path) -> None:
    if not is_whole(path):
        raise InputError(
            f"The trained model {path} is {'damaged' if path.exists() else 'missing'}. {WAY_OUT}"
        )

"""Finds and loads a pretrained model, by its name on huggingface.co or from a folder."""

import hashlib
import logging
from pathlib import Path
from typing import Any

from ontolace.matcher.encoder import Encoder
from ontolace.matcher.hardware import Hardware
from ontolace.model.errors import InputError, one_line


def revision_of(model: str) -> str | None:
    """What tells this model's weights from any others. None for a model that is not downloaded yet."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        digest = hashlib.sha256()
        for path in sorted(path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(model, "config.json")
    except ValueError:
        return None
    return Path(found).parent.name if isinstance(found, str) else None


def load_encoder(model: str, hardware: Hardware) -> Encoder:
    from sentence_transformers import SentenceTransformer

    loaded = load_pretrained(
        lambda name, **options: SentenceTransformer(name, device="cpu", **options), model
    )
    first, *head = loaded
    if not hasattr(first, "auto_model"):
        raise InputError(f"--model {model}: this is not a transformer encoder")
    return Encoder(first.auto_model, head, loaded.tokenizer, hardware)


def load_pretrained(load: Any, model: str) -> Any:
    """A downloaded model is used as it is, so that runs work offline and do not change under the user."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for library in ("huggingface_hub", "sentence_transformers"):
        logging.getLogger(library).setLevel(logging.ERROR)
    folder = Path(model).expanduser()
    name = str(folder) if folder.is_dir() else model
    failure: Exception | None = None
    for offline in (True, False):
        try:
            return load(name, local_files_only=offline, trust_remote_code=False)
        except Exception as error:  # The hub's clients and each model's loader raise their own kinds.
            failure = error
    raise InputError(
        f"The model {model} could not be loaded: {one_line(failure, 160)} "
        "Give --model a model on huggingface.co, or a folder that holds one"
    ) from failure

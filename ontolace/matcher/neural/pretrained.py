"""Finds and loads a pretrained model, by its name on huggingface.co or from a folder."""

import hashlib
import json
import logging
import shutil
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from ontolace.core.errors import InputError, one_line

#: The revisions of the default models that Ontolace's figures were measured with. None has a prompt.
REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def revision_of(model: str) -> str | None:
    """What tells this model's weights from any others. None for a model that is not downloaded yet."""
    folder = folder_of(model)
    if folder is None or not Path(model).expanduser().is_dir():
        return folder.name if folder else None
    digest = hashlib.sha256()
    for path in sorted(path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def current_revision(model: str) -> str:
    """``revision_of`` a model, which is downloaded first if need be."""
    if revision := revision_of(model):
        return revision
    load_tokenizer(model)
    return revision_of(model) or model


def pinned(model: str, revision: str) -> str:
    """What to load for the weights that a run used. Those on huggingface.co may have moved on since."""
    if current_revision(model) == revision:
        return model
    if Path(model).expanduser().is_dir():
        raise InputError(f"The model {model} is no longer the one that was trained on")
    from huggingface_hub import snapshot_download

    def fetch(name: str, trust_remote_code: bool, **options: Any) -> Any:
        others = ["onnx/*", "openvino/*", "*.h5", "*.msgpack", "*.ot"]
        folder = snapshot_download(name, ignore_patterns=others, **options | {"revision": revision})
        # The cache may hold only a few files of that revision, which then has to be downloaded.
        return next(Path(folder).glob("config.json")).parent

    return str(_load(fetch, model))


def download_weights(model: str) -> None:
    from huggingface_hub import hf_hub_download

    def fetch(name: str, trust_remote_code: bool, **options: Any) -> None:
        if not Path(name).is_dir():
            hf_hub_download(name, "model.safetensors", **options)

    _load(fetch, model)


def load_tokenizer(model: str) -> Any:
    from transformers import AutoConfig, AutoTokenizer

    _load(AutoConfig.from_pretrained, model)
    return _load(lambda name, **options: _with_words(AutoTokenizer.from_pretrained(name, **options)), model)


def load_transformer(model: str) -> tuple[Any, Any]:
    """The bare transformer and its tokenizer."""
    from transformers import AutoModel

    backbone = _load(AutoModel.from_pretrained, model)
    if backbone.config.is_encoder_decoder or not hasattr(backbone.config, "hidden_size"):
        raise InputError(f"--model {model}: this is not a text encoder such as BERT")
    if hasattr(backbone, "pooler"):
        backbone.pooler = None
    return backbone, load_tokenizer(model)


def load_generator(model: str, dtype: object) -> tuple[Any, Any]:
    """Load a model that writes text, and its tokenizer."""
    from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM

    config = _load(AutoConfig.from_pretrained, model)
    if not any(
        name.endswith(("CausalLM", "LMHeadModel", "Generation")) for name in config.architectures or ()
    ):
        raise InputError(f"--model {model}: this model does not write text")
    kind = AutoModelForSeq2SeqLM if config.is_encoder_decoder else AutoModelForCausalLM
    return _load(partial(kind.from_pretrained, dtype=dtype), model), load_tokenizer(model)


def load_sentence_transformer(model: str) -> tuple[Any, Any, list[Any]]:
    """With the modules that follow the transformer. None are given for the usual mean of the tokens."""
    if _pools_by_mean(model):
        return *load_transformer(model), []
    from sentence_transformers import SentenceTransformer

    loaded = _load(lambda name, **options: SentenceTransformer(name, device="cpu", **options), model)
    first, *head = loaded
    if not hasattr(first, "auto_model"):
        raise InputError(f"--model {model}: this is not a transformer encoder")
    return first.auto_model, loaded.tokenizer, head


def copy_model(model: str, folder: Path) -> None:
    """Copy a model into a folder, with its weights in float16 at half the size."""
    backbone, tokenizer, _ = load_sentence_transformer(model)
    original = folder_of(model)
    assert original
    weights = shutil.ignore_patterns(
        "*.safetensors", "*.bin", "*.h5", "*.msgpack", "*.ot", "onnx", "openvino", ".*"
    )
    shutil.copytree(
        original, folder, ignore=lambda at, names: weights(at, names) if Path(at) == original else ()
    )
    backbone.half().save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def default_prompt(model: str) -> str:
    """Give the text that sentence-transformers would put before each label, as some models want."""
    settings = {} if model in REVISIONS else _json_file(model, "config_sentence_transformers.json") or {}
    return str((settings.get("prompts") or {}).get(settings.get("default_prompt_name")) or "")


def _pools_by_mean(model: str) -> bool:
    """Knowing this saves the seconds that importing sentence-transformers takes."""
    listed = _json_file(model, "modules.json") or ()
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in listed}
    if not modules.keys() <= {"Transformer", "Pooling", "Normalize"} or modules.get("Transformer"):
        return False
    if "Pooling" not in modules:
        return True
    pooling = _json_file(model, f"{modules['Pooling']}/config.json") or {}
    modes = [
        key if on is True else on for key, on in pooling.items() if key.startswith("pooling_mode") and on
    ]
    return modes in (["mean"], ["pooling_mode_mean_tokens"]) and pooling.get("include_prompt", True)


def _json_file(model: str, file: str) -> Any:
    """Read one of a model's files, or return None if it is known to lack it."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def find(name: str, trust_remote_code: bool, **options: Any) -> Path | None:
        if Path(name).is_dir():
            return Path(name, file) if Path(name, file).is_file() else None
        # The cache also remembers the files that a model lacks.
        if (known := try_to_load_from_cache(name, file, revision=options["revision"])) is not None:
            return Path(known) if isinstance(known, str) else None
        with suppress(RemoteEntryNotFoundError):
            return Path(hf_hub_download(name, file, **options))
        return None

    def read(name: str, **options: Any) -> Any:
        return json.loads(path.read_bytes()) if (path := find(name, **options)) else None

    return _load(read, model)


def _with_words(tokenizer: Any) -> Any:
    # Without its files, a tokenizer loads with no error and no vocabulary.
    if set(tokenizer("a 1").input_ids) <= set(tokenizer.all_special_ids):
        raise OSError("it has no tokenizer.")
    return tokenizer


def folder_of(model: str) -> Path | None:
    if (folder := Path(model).expanduser()).is_dir():
        return folder
    from huggingface_hub import try_to_load_from_cache

    with suppress(ValueError):
        for revision in _revisions(model):
            if isinstance(found := try_to_load_from_cache(model, "config.json", revision=revision), str):
                return Path(found).parent
    return None


def _revisions(model: str) -> list[str]:
    """A mirror may serve nothing but a model's main branch."""
    return [REVISIONS[model], "main"] if model in REVISIONS else ["main"]


def _load(load: Any, model: str) -> Any:
    """A downloaded model is used as it is, so that runs work offline and do not change under the user."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for library in ("huggingface_hub", "sentence_transformers"):
        logging.getLogger(library).setLevel(logging.ERROR)
    folder = Path(model).expanduser()
    name = str(folder) if folder.is_dir() else model
    failure: Exception | None = None
    for offline, revision in product((True, False), _revisions(model)):
        try:
            return load(name, local_files_only=offline, revision=revision, trust_remote_code=False)
        except Exception as error:  # The hub's clients and each model's loader raise their own kinds.
            failure = error
    raise InputError(
        f"The model {model} could not be loaded: {one_line(failure, 160)} "
        + (
            f"If the files in {held} are damaged, delete them. Or give"
            if (held := folder_of(model))
            else "Give"
        )
        + " --model a model on huggingface.co, or a folder that holds one"
    ) from failure

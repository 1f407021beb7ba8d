"""Keeps each version's index, and its labels' vectors, in the workspace and in memory."""

import hashlib
import threading
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
from filelock import FileLock

from ontolace.core.errors import InputError
from ontolace.core.files import replacing
from ontolace.core.iri import short_name
from ontolace.core.progress import Tracker
from ontolace.core.rules import Rule
from ontolace.core.text import normalise
from ontolace.core.trained import ModelSpecs
from ontolace.lookup.embeddings import MODEL_LOCK, LabelEmbeddings, LanguageModels, rounded
from ontolace.lookup.index import INDEX_VERSION, Index
from ontolace.lookup.search import Search
from ontolace.matcher.neural.pretrained import folder_of
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import LoadedOntology

#: So many indexes stay in memory, and a file that was not used for so many days is deleted.
IN_MEMORY, UNUSED_DAYS = 8, 90
_DAMAGE = (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile)
_LOCK = threading.Lock()


def search_for(
    recipe: object,
    load: Callable[[], LoadedOntology],
    name: str,
    rules: Sequence[Rule],
    models: ModelSpecs | None,
    context: Context,
) -> Search:
    """Open the index of the ontology that a ``recipe`` identifies, and build it first if need be.

    ``models`` is None for words alone, empty for the shipped pair model, and else a fine-tuned one.
    """
    key = hashlib.sha256(repr((INDEX_VERSION, recipe, rules)).encode()).hexdigest()[:24]
    if not (search := context.searches.get(kept := (key, name, repr(models)))):
        context.home.prepare()
        (folder := context.home.path / "indexes").mkdir(exist_ok=True)
        with FileLock(folder / f"{key}.lock"):
            index = _index(folder / f"{key}.npz", load, rules, context.tracker())
            embeddings = (
                _embeddings(folder / key, index, models, context)
                if models is not None and index.texts
                else None
            )
        search = Search(index, name or index.about["name"], rules, embeddings)
        with _LOCK:
            context.searches[kept] = search
            for old in list(context.searches)[:-IN_MEMORY]:
                del context.searches[old]
    return search


def _index(path: Path, load: Callable[[], LoadedOntology], rules: Sequence[Rule], tracker: Tracker) -> Index:
    with suppress(*_DAMAGE):
        index = Index.load(path)
        path.touch()
        return index
    from ontolace.lookup.building import build_index

    loaded = load()
    name = short_name(loaded.ontology.iri) or short_name(loaded.file_name) or "ontology"
    with tracker.stage("index", f"Indexing {name} (once)", len(loaded.ontology.classes)) as advance:
        index = build_index(loaded.ontology, name, rules, advance)
    with replacing(path) as scratch:
        index.save(scratch)
    for other in path.parent.glob("*.npz"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > UNUSED_DAYS * 86_400:
                for file in path.parent.glob(f"{other.stem}.*"):
                    file.unlink()
    return index


def _embeddings(stem: Path, index: Index, trained: ModelSpecs, context: Context) -> LabelEmbeddings:
    model = index.about["model"]
    with _offering_fast():
        if not ((folder := folder_of(model)) and _has_vectors(stem, folder, index)):
            with MODEL_LOCK:
                folder = _embed_labels(stem, model, index, context)

    def load() -> LanguageModels:
        with context.tracker().stage("import", "Starting PyTorch"):
            from ontolace.lookup.models import LookupModels
        with _offering_fast(), MODEL_LOCK:
            return LookupModels(model, trained, context)

    return LabelEmbeddings(partial(np.load, _vectors_file(stem, folder)), load)


@contextmanager
def _offering_fast() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            "The language models could not be loaded. Run this once where huggingface.co can be reached, "
            "or compare strings by their words alone, with --effort fast"
        ) from error


def _embed_labels(stem: Path, model: str, index: Index, context: Context) -> Path:
    """The matcher's cache serves here too, so a new release costs only its new labels."""
    tracker = context.tracker()
    with tracker.stage("import", "Starting PyTorch"):
        from ontolace.matcher.neural.encoder import Encoder
        from ontolace.matcher.neural.hardware import Hardware
        from ontolace.matcher.neural.models import ModelStore
    texts = [normalise(index.name_of(label)) for label in range(len(index.texts))]
    places = {text: number for number, text in enumerate(dict.fromkeys(texts))}
    models = ModelStore(
        context.home.path, Hardware.choose(labels=len(places)), tracker, loaded=context.loaded_models
    )
    spec = models.pretrained(model, Encoder)
    vectors = rounded(
        models.embed(spec, Encoder, list(places), f"the labels of {index.about['name']} (once)")
    )
    folder = folder_of(model)
    assert folder
    with replacing(_vectors_file(stem, folder)) as scratch, scratch.open("wb") as file:
        np.save(file, vectors[[places[text] for text in texts]])
    return folder


def _has_vectors(stem: Path, folder: Path, index: Index) -> bool:
    with suppress(*_DAMAGE):
        return len(np.load(_vectors_file(stem, folder), mmap_mode="r")) == len(index.texts)
    return False


def _vectors_file(stem: Path, folder: Path) -> Path:
    """A downloaded model's folder is named after its revision."""
    return stem.with_suffix(f".{folder.name[:12]}.npy")

"""Imports the slow libraries in the background, while Neo4j works."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings


def matching_modules(settings: Settings) -> tuple[str, ...]:
    """Name the modules that are slow to import, and that a match is likely to need."""
    plain = (
        not settings.model_name
        or settings.method in ("string", "edit")
        or (settings.method, settings.effort, settings.reader) == ("lace", "fast", "none")
    )
    transformers = "transformers.modeling_utils", "transformers.models.auto.modeling_auto"
    return "ontolace.alignment.match", *(() if plain else transformers)


@contextmanager
def importing(modules: Sequence[str], tracker: Tracker) -> Iterator[None]:
    """Import modules while the block runs, and wait for them at its end."""
    with ThreadPoolExecutor(1) as pool:
        imports = pool.map(import_module, modules)
        yield
        if modules:
            with tracker.stage("import", "Starting PyTorch"):
                list(imports)

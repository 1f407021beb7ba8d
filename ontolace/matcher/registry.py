"""Finds methods by name, among the entry points of the installed packages. Nothing else is ever imported."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING

from ontolace.core.errors import InputError, OntolaceError, one_line

if TYPE_CHECKING:
    from ontolace.matcher.base import Matcher

GROUP = "ontolace.methods"


def is_registered(name: str) -> bool:
    if name not in _registered():
        # A package may have been installed since the list was read.
        _registered.cache_clear()
    return name in _registered()


def check_registered(name: str) -> None:
    if not is_registered(name):
        names = ", ".join(map(repr, _registered())) or "none, so install Ontolace again"
        raise InputError(f"The setting method cannot be {name!r}: the installed methods are {names}")


def name_of(method: object) -> str:
    """Name a method that is given as an object. It must not pass for another that is registered."""
    name = str(getattr(method, "__name__", type(method).__name__))
    if is_registered(name) and _load(name) not in (method, type(method)):
        raise InputError(f"Another method is registered as {name}: give yours a different name")
    return name


def matcher_named(name: str, given: object = None) -> type["Matcher"]:
    """Load a registered method, unless the method itself is ``given``."""
    if given is None and not is_registered(name):
        raise InputError(
            f"The method {name} is not installed. Install the package that registers it or, "
            "in Python, give the object as method="
        )
    from ontolace.matcher.plug_in import as_matcher

    return as_matcher(name, _load(name) if given is None else given)


def _load(name: str) -> object:
    entries = _registered()[name]
    # No package can take the place of a built-in method.
    built_in = [entry for entry in entries if entry.module.startswith("ontolace.")] or entries
    if len(values := sorted({entry.value for entry in built_in})) > 1:
        raise InputError(f"The method {name} is registered as {' and as '.join(values)}: uninstall one")
    try:
        return built_in[0].load()
    except Exception as error:  # Importing another package can raise anything.
        raise OntolaceError(f"The method {name} ({values[0]}) cannot be loaded: {one_line(error)}") from error


@cache
def _registered() -> dict[str, list[EntryPoint]]:
    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=GROUP):
        found.setdefault(entry.name, []).append(entry)
    return found

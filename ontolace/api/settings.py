"""Settles the settings of one call."""

from typing import Any

from ontolace.core.files import path_of
from ontolace.core.settings import Settings
from ontolace.matcher.registry import check_registered
from ontolace.repair.logmap import check_jar


def chosen_settings(given: Settings | None, overrides: dict[str, Any]) -> Settings:
    """Apply single settings over the ``given`` ones, and check that their method and their jar exist.

    A model's folder gets its whole path, so that a later command may run in another folder.
    """
    chosen = (given or Settings()).overridden(**overrides)
    check_registered(chosen.method)
    if chosen.repair == "logmap" and chosen.logmap_jar:
        check_jar(path_of(chosen.logmap_jar))
    return chosen.overridden(model=chosen.model and chosen.model_name)

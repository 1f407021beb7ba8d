"""The names of ontologies and alignments, and finding what they stand for."""

import re
from collections.abc import Iterable, Sequence

from ontolace.core.errors import InputError
from ontolace.core.iri import FILE_ENDING
from ontolace.core.ontology import Version
from ontolace.core.run import Run


def looks_like_a_path(text: str) -> bool:
    return bool(re.search(r"(?i)[/\\]|^obo:", text) or FILE_ENDING.search(text))


def check_name(name: str | None) -> None:
    if name is None:
        return
    if not 0 < len(name) <= 200 or name != name.strip() or not name.isprintable() or "@" in name:
        raise InputError(f"{name[:60]!r} cannot be a name: use 1 to 200 printable characters, without @")
    if looks_like_a_path(name):
        raise InputError(f"{name!r} cannot be a name, because it would be taken for a file")


def find_versions(versions: Sequence[Version], reference: str) -> list[Version]:
    """Find all versions for ``NAME``, oldest first, or the one for ``NAME@NUMBER``."""
    return [version for version in versions if reference in (version.ontology, str(version))]


def find_version(versions: Sequence[Version], reference: str) -> Version:
    if found := find_versions(versions, reference):
        return found[-1]
    if others := find_versions(versions, reference.rpartition("@")[0]):
        raise InputError(f"{reference}: no such version; there are {', '.join(map(str, others))}")
    raise InputError(
        f"{reference}: no such file or ontology{among(version.ontology for version in versions)}"
    )


def find_run(runs: Sequence[Run], alignment: str, number: int | None = None) -> Run:
    """Find an alignment's current run, or a numbered one."""
    of_alignment = [run for run in runs if run.alignment == alignment]
    if not of_alignment:
        raise InputError(f"{alignment}: no such alignment{among(run.alignment for run in runs)}")
    for run in of_alignment:
        if run.number == number or (number is None and run.current):
            return run
    raise InputError(
        f"{alignment} has no run {number}; its runs are {', '.join(str(run.number) for run in of_alignment)}"
    )


def run_versions(run: Run, versions: Sequence[Version]) -> tuple[Version, Version]:
    return find_version(versions, run.source), find_version(versions, run.target)


def among(names: Iterable[str]) -> str:
    known = sorted(set(names))
    return f"; the workspace has {', '.join(known[:8])}{' …' if known[8:] else ''}" if known else ""


def check_alignment(
    name: str, source: str, target: str, runs: Sequence[Run], is_crosswalk: bool = False
) -> None:
    """An alignment stays with its two ontologies, so that a reused name cannot bury another one."""
    for run in runs:
        ontologies = [version.rpartition("@")[0] for version in (run.source, run.target)]
        if run.alignment == name and ontologies != [source, target]:
            raise InputError(
                f"The alignment {name} is of {' and '.join(ontologies)}: remove it, or give another --name"
            )
        # A reviewer who has accepted a code's target has not said that the two are the same.
        if run.alignment == name and run.current and run.record.is_crosswalk and not is_crosswalk:
            raise InputError(
                f"The alignment {name} is a crosswalk: run `crosswalk` again, or give another --name"
            )

"""Writes the table that statisticians expect of a crosswalk: a row for each link, in the source's order."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ontolace.core.crosswalk import Placement, Target
from ontolace.core.files import replacing
from ontolace.core.mapping import FITS, Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.exchange.spreadsheet import write_spreadsheet

_HEADINGS = (
    *("source_code", "source_title", "target_code", "target_title"),
    *("relation", "kind", "score", "status", "runners_up"),
)
#: As in SKOS, each word says what the target is.
_WORDS = FITS | {Relation.EQUIVALENT: "exact", Relation.UNKNOWN: "?"}


def unreached_file(path: Path) -> Path:
    """Name the file that stands in for the second sheet, beside a CSV file."""
    return path.with_suffix(".unreached.csv")


def write_crosswalk(mappings: MappingSet, path: Path) -> None:
    links = [_HEADINGS, *(row for placement in mappings.by_code for row in _rows(placement))]
    unreached = [("target_code", "target_title"), *mappings.unreached]
    if path.suffix.lower() == ".csv":
        write_spreadsheet(links, path)
        write_spreadsheet(unreached, unreached_file(path))
        return
    from ontolace.exchange.workbook import write_tables

    with replacing(path) as scratch:
        write_tables({"Crosswalk": links, "Unreached targets": unreached}, scratch)


def _rows(placement: Placement) -> Iterator[Sequence[object]]:
    source, others = (
        (placement.code, placement.label),
        _listed([t for t in placement.targets if not t.proposed]),
    )
    links = [target for target in placement.targets if target.proposed]
    for number, link in enumerate(links):
        said = _WORDS[link.relation], str(link.shape or ""), link.score, link.status
        yield *source, link.code, link.label, *said, "" if number else others
    if not links:
        yield *source, "", "", "", "", None, placement.status, others


def _listed(targets: Sequence[Target]) -> str:
    return " | ".join(
        f"{t.code} {t.label}" + (f" ({t.score:.2f})" if t.score is not None else "") for t in targets
    )

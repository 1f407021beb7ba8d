"""Arguments and options that several commands have."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

FORMATS = "The name picks the format: .sssom.tsv, .rdf (OAEI), .tsv (Bio-ML) or .owl (bridge axioms)."
REPAIR_MODES = (
    "auto (default: horn, and complete for small ontologies), horn, complete (with a reasoner) or logmap."
)

Ontology = Annotated[str, Argument(help="A file, or a stored ontology as NAME or NAME@VERSION.")]
Alignment = Annotated[str, Argument(help="An alignment's name.")]
AlignmentName = Annotated[str | None, Option(help="The alignment's name. Default: SOURCE-TARGET.")]
Known = Annotated[Path | None, Option(help="Mappings that are right. They are never removed.")]
LogMapJar = Annotated[str | None, Option(metavar="PATH", help="Repair with LogMap, from this jar.")]
Reasoner = Annotated[str | None, Option(help="auto (default), hermit or elk.")]
Timeout = Annotated[float | None, Option(help="Seconds after which the reasoner is stopped. Default: 600.")]
Memory = Annotated[str | None, Option(help="The reasoner's heap. Default: 4g.")]

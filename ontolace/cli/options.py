"""Arguments and options that several commands have."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ontolace.core.errors import InputError

if TYPE_CHECKING:
    from ontolace.core.settings import Settings

FORMATS = (
    "The name picks the format: .sssom.tsv, .sssom.json, .rdf (OAEI), .tsv (Bio-ML), .csv (a sheet), "
    ".xlsx (a crosswalk table), .owl, .ttl (SKOS), .robot.tsv (a ROBOT template), .obo (xrefs), "
    ".fhir.json or .r5.fhir.json (a ConceptMap), .usagi.csv or source_to_concept_map.csv."
)

Ontology = Annotated[str, Argument(help="A file, an address, obo:PREFIX, or a stored ontology's name.")]
Alignment = Annotated[str, Argument(help="An alignment's name.")]
AlignmentName = Annotated[str | None, Option(help="The alignment's name. Default: SOURCE-TARGET.")]
Known = Annotated[
    Path | None, Option(help="Mappings that are right, and are never removed. Its rejections hold too.")
]
Under = Annotated[
    str | None,
    Option(metavar="CLASS", help="Only this class, its kinds and its parts. An IRI, a CURIE or a label."),
]
Unmapped = Annotated[bool, Option("--unmapped", help="Only classes that the curated set does not map yet.")]
Validation = Annotated[
    Path | None, Option(help="Mappings on which bertmap and the baselines choose direction and threshold.")
]
Background = Annotated[
    list[str] | None, Option(metavar="FILE", help="Another ontology to draw synonyms from. Repeatable.")
]
Rules = Annotated[Path | None, Option(help="A table of your own synonyms, abbreviations and stop words.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook, if several could be meant.")]
Fresh = Annotated[
    bool, Option("--fresh", help="Do not keep the last match's known mappings, background and rules.")
]
Yes = Annotated[
    bool,
    Option("--yes", help="Take a version even if it costs over a fifth of the classes or accepted mappings."),
]
Method = Annotated[
    str | None,
    Option(help="lace (default), bertmap, sorbet, string, edit, cls, mean, or one that a package adds."),
]
Effort = Annotated[str | None, Option(help="Training budget: fast, balanced (default) or thorough.")]
LookupEffort = Annotated[
    str, Option(help="balanced also asks a language model where words settle nothing; fast does not.")
]
Model = Annotated[str | None, Option(help="An encoder on huggingface.co, or a folder with one.")]
TrainingSteps = Annotated[
    int | None, Option(help="Training steps, in place of those of --effort. 0 trains nothing.")
]
Device = Annotated[str | None, Option(help="auto (default), cpu, mps, cuda or cuda:N.")]
Seed = Annotated[int | None, Option(help="The same seed gives the same result. Default: 0.")]
Config = Annotated[Path | None, Option(help="Settings as TOML, YAML or JSON. Options override it.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any setting. Repeatable.")
]
RepairMode = Annotated[
    str | None,
    Option(
        help="auto (default: horn, and complete for small ontologies), horn, "
        "complete (with a reasoner) or logmap."
    ),
]
LogMapJar = Annotated[str | None, Option(metavar="PATH", help="Repair with LogMap, from this jar.")]
Reasoner = Annotated[str | None, Option(help="auto (default), hermit or elk.")]
Timeout = Annotated[float | None, Option(help="Seconds after which the reasoner is stopped. Default: 600.")]
Memory = Annotated[str | None, Option(help="The reasoner's heap. Default: 4g.")]


def settings_from(arguments: dict[str, Any], **derived: object) -> "Settings":
    """Take a command's --config, then its --set, and then its ``arguments`` that are named like settings."""
    from ontolace.core.settings import Settings

    values: dict[str, object] = {}
    for assignment in arguments["assignments"] or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: write it as NAME=VALUE")
        values[name.strip().replace("-", "_")] = value.strip()
    options, config = arguments | derived, arguments["config"]
    values |= {name: options[name] for name in Settings.model_fields if options.get(name) is not None}
    return (Settings.from_file(config) if config else Settings()).overridden(**values)

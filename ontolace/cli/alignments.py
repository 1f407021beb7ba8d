"""The commands that make, write and score alignments."""

import shlex
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.coherence import repair_json, repair_summary
from ontolace.cli.console import AsJson, count, open_workspace, print_json, say, warn

if TYPE_CHECKING:
    from ontolace.workflow.results import MatchResult

_ORIGINS = {
    "exact": "with an equal label",
    "model": "by the model",
    "extension": "by extension",
    "known": "given",
}


def match(
    source: options.Ontology,
    target: options.Ontology,
    output: Annotated[Path | None, Option("--output", "-o", help=options.FORMATS)] = None,
    name: options.AlignmentName = None,
    known: options.Known = None,
    method: Annotated[str | None, Option(help="The matching method. Default: lace.")] = None,
    effort: Annotated[
        str | None, Option(help="Training budget: fast, balanced (default) or thorough.")
    ] = None,
    model: Annotated[str | None, Option(help="An encoder on huggingface.co, or a folder with one.")] = None,
    threshold: Annotated[float | None, Option(help="The least score of a mapping. Default: 0.45.")] = None,
    repair: Annotated[str | None, Option(help=options.REPAIR_MODES)] = None,
    no_repair: Annotated[bool, Option("--no-repair", help="Keep mappings that conflict.")] = False,
    logmap_jar: options.LogMapJar = None,
    device: Annotated[str | None, Option(help="auto (default), cpu, mps, cuda or cuda:N.")] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same result. Default: 0.")] = None,
    config: Annotated[
        Path | None, Option(help="Settings as TOML, YAML or JSON. Options override it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Align two ontologies."""
    from ontolace.workflow.settings import Settings

    settings = (Settings.from_file(config) if config else Settings()).overridden(
        method=method,
        effort=effort,
        model=model,
        threshold=threshold,
        device=device,
        seed=seed,
        repair="none" if no_repair else repair,
        logmap_jar=logmap_jar,
    )
    with open_workspace() as workspace:
        result = workspace.match(source, target, output=output, name=name, known=known, settings=settings)
    warn(result.warnings)
    if as_json:
        print_json(vars(result) | {"mappings": len(result.mappings), "repair": repair_json(result.repair)})
    else:
        _summarise(result)


def _summarise(result: "MatchResult") -> None:
    origins = Counter(mapping.origin for mapping in result.mappings)
    kinds = ", ".join(
        f"{number:,} {_ORIGINS.get(origin, origin)}" for origin, number in origins.most_common()
    )
    stages = ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in result.seconds.items())
    sources, targets = (
        f"{len({mapping.pair[end] for mapping in result.mappings}):,} of {count(size, 'class', 'classes')}"
        for end, size in enumerate((result.source_classes, result.target_classes))
    )
    name = shlex.quote(result.alignment)
    file = shlex.quote(result.alignment + (".rdf" if result.output else ".sssom.tsv"))
    doubtful = (
        "MATCH (s)-[m:MAPS_TO {alignment: $name}]->(o) "
        "RETURN s.label, o.label, m.score ORDER BY m.score LIMIT 20"
    )
    say(
        f"Alignment {result.alignment}, run {result.run}: {count(len(result.mappings), 'mapping')}"
        + (f" ({kinds})" if kinds else ""),
        f"  Source   {result.source}: {sources} mapped",
        f"  Target   {result.target}: {targets} mapped",
        f"  Repair   {repair_summary(result.repair)}",
        f"  Seconds  {sum(result.seconds.values()):.1f}: {stages}",
        f"  Output   {result.output.resolve() if result.output else 'in Neo4j only'}",
    )
    if result.mappings:
        say(
            "",
            "Next:",
            "  See the least certain mappings",
            f"    ontolace query '{doubtful}' --param name={name}",
            *(
                line
                for candidate in result.repair.removed[:1]
                for line in (
                    "  See why repair removed a mapping",
                    f"    ontolace explain {name} {shlex.join(candidate.mapping.pair)}",
                )
            ),
            "  Write another format" if result.output else "  Write a file",
            f"    ontolace export {name} -o {file}",
            "  Score against a reference",
            f"    ontolace evaluate {name} REFERENCE",
        )


def export(
    alignment: options.Alignment,
    output: Annotated[Path, Option("--output", "-o", help=options.FORMATS)],
    run: Annotated[int | None, Option(help="An earlier run's number. Default: the current run.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write an alignment to a file."""
    with open_workspace() as workspace:
        written = workspace.export(alignment, output, run=run)
    if as_json:
        print_json({"alignment": alignment, "mappings": written, "output": output})
    else:
        say(f"Wrote {count(written, 'mapping')} to {output}")


def evaluate(
    mappings: Annotated[str, Argument(help="A mapping file, or an alignment's name.")],
    reference: Annotated[str, Argument(help="A mapping file with the right answers.")],
    as_json: AsJson = False,
) -> None:
    """Score mappings against a reference."""
    with open_workspace() as workspace:
        scores = workspace.evaluate(mappings, reference)
    warn(scores.warnings)
    if as_json:
        print_json(asdict(scores))
    else:
        say(
            f"Precision  {scores.precision:.3f}  ({scores.correct:,} of {scores.predicted:,} are right)",
            f"Recall     {scores.recall:.3f}  ({scores.correct:,} of {scores.expected:,} were found)",
            f"F1         {scores.f1:.3f}",
            *(
                [f"{count(scores.ignored, 'mapping')} counted neither for nor against"]
                if scores.ignored
                else []
            ),
        )

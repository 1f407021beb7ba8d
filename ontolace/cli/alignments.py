"""The commands that make alignments."""

import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.coherence import repair_summary
from ontolace.cli.console import count, print_table, say, warn
from ontolace.cli.frame import Steps
from ontolace.core.errors import InputError
from ontolace.core.mapping import Origin

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from ontolace.api.workspace import Workspace
    from ontolace.core.rules import LearntRule

_LISTED = 6
_ORIGINS: dict[str, str] = {
    Origin.EXACT: "with an equal label",
    Origin.MODEL: "by the model",
    Origin.EXTENSION: "by extension",
    Origin.SUBSUMPTION: "to a broader or close class",
    Origin.KNOWN: "given",
    Origin.REVIEW: "by reviewers",
    Origin.JUDGE: "by a judge",
}


def match(
    workspace: "Workspace",
    source: options.Ontology,
    target: options.Ontology,
    output: Annotated[Path | None, Option("--output", "-o", help=options.FORMATS)] = None,
    name: options.AlignmentName = None,
    known: options.Known = None,
    validation: options.Validation = None,
    background: options.Background = None,
    rules: options.Rules = None,
    fresh: options.Fresh = False,
    yes: options.Yes = False,
    method: options.Method = None,
    effort: options.Effort = None,
    model: options.Model = None,
    steps: options.TrainingSteps = None,
    trained: Annotated[
        str | None,
        Option(help="A folder from `train`, or an alignment, whose model is used with no training."),
    ] = None,
    threshold: Annotated[float | None, Option(help="The least score of a mapping. Lace's is 0.45.")] = None,
    cardinality: Annotated[str | None, Option(help="auto (default), one-to-one or one-to-many.")] = None,
    subsumption: Annotated[
        bool,
        Option("--subsumption", help="Also map classes with no equivalent to a broader or close one."),
    ] = False,
    no_xrefs: Annotated[bool, Option("--no-xrefs", help="Do not use the two ontologies' xrefs.")] = False,
    repair: options.RepairMode = None,
    no_repair: Annotated[bool, Option("--no-repair", help="Keep mappings that conflict.")] = False,
    logmap_jar: options.LogMapJar = None,
    device: options.Device = None,
    seed: options.Seed = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    verbose: Annotated[bool, Option("--verbose", help="Also print the seconds of each stage.")] = False,
) -> Steps:
    """Align two ontologies."""
    settings = options.settings_from(
        locals(),
        subsumption=subsumption or None,
        xrefs=False if no_xrefs else None,
        repair="none" if no_repair else repair,
    )
    given: dict[str, Any] = {
        "known": known,
        "validation": validation,
        "background": background or (),
        "rules": rules,
    }
    result = workspace.match(
        source,
        target,
        output=output,
        name=name,
        trained=trained,
        fresh=fresh,
        yes=yes,
        settings=settings,
        **given,
    )
    yield result
    origins = Counter(m.origin if m.kind == "class" else "of properties" for m in result.mappings)
    kinds = ", ".join(
        f"{number:,} {_ORIGINS.get(origin, origin)}" for origin, number in origins.most_common()
    )
    stages = ", ".join(f"{stage} {seconds:.1f}" for stage, seconds in result.seconds.items())
    equal = [m.pair for m in result.mappings if m.kind == "class" and m.relation == "="]
    sources, targets = (
        f"{len({pair[end] for pair in equal}):,} of {count(size, 'class', 'classes')}"
        for end, size in enumerate((result.source_classes, result.target_classes))
    )
    releases = [f", in the release {release}" * bool(release) for release in result.releases]
    name = shlex.quote(result.alignment)
    file = shlex.quote(result.alignment + (".rdf" if result.output else ".sssom.tsv"))
    say(
        f"Alignment {result.alignment}, run {result.run}: {count(len(result.mappings), 'mapping')}"
        + (f" ({kinds})" if kinds else ""),
        f"  Source   {result.source}: {sources} mapped{releases[0]}",
        f"  Target   {result.target}: {targets} mapped{releases[1]}",
        f"  Method   {result.method}"
        + "".join(f", {k.replace('_', ' ')} {v}" for k, v in result.chosen.items()),
        *[f"  Kept     the last match's {', '.join(result.kept)}; --fresh drops that"] * bool(result.kept),
        f"  Training {result.training}",
        *_learnt_lines(result.learnt),
        f"  Repair   {repair_summary(result.repair)}",
        f"  Seconds  {sum(result.seconds.values()):.1f}" + f": {stages}" * verbose,
        f"  Output   {result.output.resolve() if result.output else 'in Neo4j only'}",
    )
    if result.mappings:
        say(
            "",
            "Next:",
            "  Review the doubtful pairs, here or in the dashboard that `ontolace ui` opens",
            f"    ontolace queue {name}",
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


def _learnt_lines(rules: "Sequence[LearntRule]") -> "Iterator[str]":
    title = "Learnt"
    for name in ("stop words", "word synonyms", "checked and not used"):
        if listed := [r for r in rules if name == (f"{r.title}s" if r.used else "checked and not used")]:
            more = f" and {len(listed) - _LISTED:,} more" * (len(listed) > _LISTED)
            yield f"  {title:<9}{name}: {', '.join(map(str, listed[:_LISTED]))}{more}"
            title = ""


def train(
    workspace: "Workspace",
    ontologies: Annotated[
        list[str], Argument(metavar="SOURCE TARGET...", help="One pair of ontologies, or more.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="A new folder.")],
    bundle: Annotated[
        bool, Option("--bundle", help="Only pack the folder, to train and score on another machine.")
    ] = False,
    known: options.Known = None,
    validation: options.Validation = None,
    background: options.Background = None,
    rules: options.Rules = None,
    method: options.Method = None,
    effort: options.Effort = None,
    model: options.Model = None,
    steps: options.TrainingSteps = None,
    device: options.Device = None,
    seed: options.Seed = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
) -> Steps:
    """Train one model on pairs of ontologies, for `match --trained`."""
    if len(ontologies) % 2:
        raise InputError("Give the ontologies in pairs: SOURCE TARGET [SOURCE TARGET ...]")
    settings, pairs = (
        options.settings_from(locals()),
        list(zip(ontologies[::2], ontologies[1::2], strict=True)),
    )
    given: dict[str, Any] = {
        "known": known,
        "validation": validation,
        "background": background or (),
        "rules": rules,
    }
    result = workspace.train(pairs, output, bundle=bundle, settings=settings, **given)
    folder, what = shlex.quote(str(output)), f"{result.method} on {count(result.pairs, 'pair')}"
    yield result
    say(
        f"Packed {what}. On the other machine, run: python {folder}"
        if bundle
        else f"Saved {what}. Training {result.training}",
        f"Then: ontolace match SOURCE TARGET --trained {folder}",
    )


def match_all(
    workspace: "Workspace",
    ontologies: Annotated[list[str], Argument(help="Two or more files, or stored ontologies.")],
    output: Annotated[Path | None, Option("--output", "-o", help="A folder for STEM-STEM.rdf.")] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Run the pairs on this Ray cluster.")] = None,
    yes: options.Yes = False,
    method: options.Method = None,
    effort: options.Effort = None,
    model: options.Model = None,
    repair: options.RepairMode = None,
    device: options.Device = None,
    seed: options.Seed = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
) -> Steps:
    """Align every pair of a set. Pairs that are done already are skipped."""
    results = workspace.match_all(
        ontologies, output=output, ray=ray, yes=yes, settings=options.settings_from(locals())
    )
    warn(dict.fromkeys(warning for result in results for warning in result.warnings))
    yield {"pairs": results}
    rows = [
        (r.alignment, f"{r.run}{' (done before)' * r.skipped}", f"{r.mappings:,}", r.output or "")
        for r in results
    ]
    print_table(("Alignment", "Run", "Mappings", "Output"), rows)

"""The commands that check, repair and import any tool's mappings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import count, say
from ontolace.cli.explanations import removal_lines
from ontolace.cli.frame import FOUND, Steps, failing_if

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace
    from ontolace.curation.results import CheckResult
    from ontolace.repair.results import Repair

Mappings = Annotated[Path, Argument(help="SSSOM, OAEI Alignment RDF or TSV, from any tool.")]

_SHOWN = 10
_CHECKS = {"horn": "the Horn projection", "hermit": "HermiT", "elk": "ELK", "logmap": "LogMap"}


def check(
    workspace: "Workspace",
    source: options.Ontology,
    target: options.Ontology,
    mappings: Mappings,
    reasoner: options.Reasoner = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
    fail_on_incoherence: Annotated[
        bool,
        Option(
            "--fail-on-incoherence",
            help=f"Exit with {FOUND} if a class is unsatisfiable, or if no answer comes.",
        ),
    ] = False,
) -> Steps:
    """Ask a reasoner whether the ontologies and the mappings fit together."""
    result = workspace.check(
        source, target, mappings, reasoner=reasoner, reasoner_seconds=timeout, reasoner_memory=memory
    )
    with failing_if(fail_on_incoherence and (result.unsatisfiable or result.consistent is None)):
        yield result
        _tell(result)


def _tell(result: "CheckResult") -> None:
    failing = count(result.unsatisfiable or 0, "unsatisfiable class", "unsatisfiable classes")
    findings = {
        "coherent": "no class is unsatisfiable",
        "incoherent": failing
        + ("" if result.new is None else f", {result.new:,} of them through the mappings"),
        "inconsistent": "the merge has no model, so every class is unsatisfiable",
        "unknown": "there is no answer" if result.consistent is None else "no unsatisfiable class was found",
    }
    say(
        f"{result.status.capitalize()}: {findings[result.status]}",
        f"  Reasoner  {result.reasoner}, {'complete' if result.complete else 'not complete'}",
        f"  Mappings  {result.mappings:,}",
        *(f"  {iri}" for iri in result.classes[:_SHOWN]),
        *(["  … --json lists all"] if result.classes[_SHOWN:] else []),
    )
    if result.new:
        say("", "`ontolace repair --mode complete` removes the mappings at fault, and says why.")


def repair(
    workspace: "Workspace",
    source: options.Ontology,
    target: options.Ontology,
    mappings: Mappings,
    output: Annotated[Path | None, Option("--output", "-o", help=options.FORMATS)] = None,
    known: options.Known = None,
    mode: options.RepairMode = None,
    logmap_jar: options.LogMapJar = None,
    reasoner: options.Reasoner = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
) -> Steps:
    """Make an alignment coherent, and say why each mapping is removed."""
    limits: dict[str, Any] = {"reasoner": reasoner, "reasoner_seconds": timeout, "reasoner_memory": memory}
    result = workspace.repair(
        source, target, mappings, output=output, known=known, repair=mode, logmap_jar=logmap_jar, **limits
    )
    yield result
    for candidate in result.removed[:_SHOWN]:
        say(*removal_lines(candidate), "")
    if result.removed[_SHOWN:]:
        say(f"… and {len(result.removed) - _SHOWN:,} more: --json lists all", "")
    say(f"Kept {count(len(result.kept), 'mapping')}; {repair_summary(result)}")
    say(f"Wrote {output}" if output else "Nothing was written: give -o FILE")


def import_(
    workspace: "Workspace",
    source: options.Ontology,
    target: options.Ontology,
    mappings: Mappings,
    name: options.AlignmentName = None,
    repair: Annotated[bool, Option("--repair", help="Repair the mappings first.")] = False,
    yes: options.Yes = False,
) -> Steps:
    """Store a curated set, or another tool's mappings, as an alignment."""
    result = workspace.import_mappings(
        source, target, mappings, name=name, repair="auto" if repair else "none", yes=yes
    )
    yield result
    say(
        f"Alignment {result.alignment}, run {result.run}: {count(len(result.mappings), 'mapping')}"
        + f", and {result.left_out:,} that do not join these two ontologies" * bool(result.left_out)
        + f", {len(result.removed):,} removed by repair" * repair
    )


def repair_summary(repair: "Repair") -> str:
    flagged = sum(mapping.warning is not None for mapping in repair.kept)
    parts = [f"{len(repair.removed):,} removed" if repair.checked_by else "not repaired"]
    parts += [f"{len(repair.weakened):,} weakened"] * bool(repair.weakened)
    parts += [f"{flagged:,} flagged for review"] * bool(flagged)
    if repair.checked_by:
        reach = "complete" if repair.complete else "may miss conflicts"
        parts.append(f"checked by {_CHECKS[repair.checked_by]} ({reach})")
    return ", ".join(parts)

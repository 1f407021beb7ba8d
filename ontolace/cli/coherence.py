"""The commands that check, repair and import any tool's mappings."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import AsJson, count, open_workspace, print_json, say, warn
from ontolace.cli.explanations import candidate_json, removal_lines

if TYPE_CHECKING:
    from ontolace.repair.outcome import Repair

Mappings = Annotated[Path, Argument(help="SSSOM, OAEI Alignment RDF or TSV, from any tool.")]

_SHOWN = 10
_CHECKS = {"horn": "the Horn projection", "hermit": "HermiT", "elk": "ELK", "logmap": "LogMap"}


def check(
    source: options.Ontology,
    target: options.Ontology,
    mappings: Mappings,
    reasoner: options.Reasoner = None,
    timeout: options.Timeout = None,
    memory: options.Memory = None,
    as_json: AsJson = False,
) -> None:
    """Ask a reasoner whether the ontologies and the mappings fit together."""
    with open_workspace() as workspace:
        result = workspace.check(
            source, target, mappings, reasoner=reasoner, reasoner_seconds=timeout, reasoner_memory=memory
        )
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
        return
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
    as_json: AsJson = False,
) -> None:
    """Make an alignment coherent, and say why each mapping is removed."""
    limits: dict[str, Any] = {"reasoner": reasoner, "reasoner_seconds": timeout, "reasoner_memory": memory}
    with open_workspace() as workspace:
        result = workspace.repair(
            source, target, mappings, output=output, known=known, repair=mode, logmap_jar=logmap_jar, **limits
        )
    warn(result.warnings)
    if as_json:
        print_json(
            repair_json(result)
            | {key: getattr(result, key) for key in ("unknown", "seconds", "output", "warnings")}
        )
        return
    for candidate in result.removed[:_SHOWN]:
        say(*removal_lines(candidate), "")
    if result.removed[_SHOWN:]:
        say(f"… and {len(result.removed) - _SHOWN:,} more: --json lists all", "")
    say(f"Kept {count(len(result.kept), 'mapping')}; {repair_summary(result)}")
    say(f"Wrote {output}" if output else "Nothing was written: give -o FILE")


def import_mappings(
    source: options.Ontology,
    target: options.Ontology,
    mappings: Mappings,
    name: options.AlignmentName = None,
    repair: Annotated[bool, Option("--repair", help="Repair the mappings first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Store another tool's mappings as an alignment."""
    with open_workspace() as workspace:
        result = workspace.import_mappings(
            source, target, mappings, name=name, repair="auto" if repair else "none"
        )
    warn(result.warnings)
    if as_json:
        removed = list(map(candidate_json, result.removed))
        print_json(vars(result) | {"mappings": len(result.mappings), "removed": removed})
    else:
        say(
            f"Alignment {result.alignment}, run {result.run}: {count(len(result.mappings), 'mapping')}"
            + f", {result.left_out:,} left out" * bool(result.left_out)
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


def repair_json(repair: "Repair") -> dict[str, Any]:
    return {
        "kept": len(repair.kept),
        "removed": list(map(candidate_json, repair.removed)),
        "weakened": [
            {"subject": m.subject, "object": m.object, "relation": m.relation} for m in repair.weakened
        ],
        "flagged": [
            {"subject": m.subject, "object": m.object, "warning": m.warning.kind, "reason": m.warning.text}
            for m in repair.kept
            if m.warning
        ],
        "unresolved": list(map(asdict, repair.unresolved)),
        **{key: getattr(repair, key) for key in ("already_unsatisfiable", "checked_by", "complete")},
    }

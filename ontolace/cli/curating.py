"""The commands for a curator's own SSSOM file."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import count, print_table, say
from ontolace.cli.frame import Steps, failing_if
from ontolace.core.errors import InputError

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace
    from ontolace.curation.results import Problem

Curated = Annotated[Path, Argument(metavar="SET", help="Your SSSOM file.")]

_SHOWN = 20


def suggest(
    workspace: "Workspace",
    source: options.Ontology,
    target: options.Ontology,
    curated: Curated,
    under: options.Under = None,
    unmapped: options.Unmapped = False,
    output: Annotated[Path | None, Option("--output", "-o", help=options.FORMATS)] = None,
    name: options.AlignmentName = None,
    background: options.Background = None,
    rules: options.Rules = None,
    fresh: options.Fresh = False,
    yes: options.Yes = False,
    method: options.Method = None,
    effort: options.Effort = None,
    model: options.Model = None,
    threshold: Annotated[
        float | None, Option(help="The least score of a suggestion. Lace's is 0.45.")
    ] = None,
    subsumption: Annotated[
        bool, Option("--subsumption", help="Also suggest broader and close classes.")
    ] = False,
    device: options.Device = None,
    seed: options.Seed = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
) -> Steps:
    """Propose the mappings that a curated set has no row for yet."""
    settings = options.settings_from(locals(), subsumption=subsumption or None)
    found = workspace.suggest(
        source,
        target,
        curated,
        under=under,
        unmapped=unmapped,
        output=output,
        name=name,
        background=background or (),
        rules=rules,
        fresh=fresh,
        yes=yes,
        settings=settings,
    )
    yield found
    say(f"Alignment {found.alignment}, run {found.run}: {count(len(found), 'suggestion')} for {curated}")
    if found:
        rows = [
            (m.subject_label, m.relation, m.object_label, f"{m.weight:.2f}") for m in found.mappings[:_SHOWN]
        ]
        print_table(("Subject", "", "Object", "Score"), rows)
        say(
            *[f"… and {len(found) - _SHOWN:,} more"] * (len(found) > _SHOWN),
            *[f"Wrote {output}"] * bool(output),
        )
        alignment, is_sheet = shlex.quote(found.alignment), bool(output and output.suffix.lower() == ".csv")
        say(
            "",
            "Next:",
            "  Fill in the verdicts, and record them: ontolace review "
            f"{alignment} --from {shlex.quote(str(output))}"
            if is_sheet
            else "  Review them in the dashboard that `ontolace ui` opens, or in a sheet: -o FILE.csv",
            f"  Write the decisions back: ontolace export {alignment} --into {shlex.quote(str(curated))}",
        )


def lint(
    workspace: "Workspace",
    source: options.Ontology,
    target: options.Ontology,
    curated: Curated,
    fix: Annotated[bool, Option("--fix", help="Make the safe corrections in place.")] = False,
    style: Annotated[
        Literal["text", "github"], Option("--format", help="github gives annotations for GitHub Actions.")
    ] = "text",
    repair: Annotated[
        str | None,
        Option("--mode", help="How to look for incoherence: auto (default), horn, complete or none."),
    ] = None,
) -> Steps:
    """Check a mapping file against two releases. Exits with 3 if it has a problem."""
    result = workspace.lint(source, target, curated, fix=fix, repair=repair)
    with failing_if(result.problems):
        yield result
        for problem in result.fixed:
            say(f"Fixed {_as_text(problem, curated)}")
        for problem in result.problems:
            say(_as_annotation(problem, curated) if style == "github" else _as_text(problem, curated))
        for warning in result.warnings if style == "github" else ():
            say(f"::warning::{_escaped(warning)}")
        fixable = sum(problem.fixable for problem in result.problems)
        say(
            f"{count(len(result.problems), 'problem') if result.problems else 'No problem'} "
            f"in {count(result.rows, 'row')}"
            + f", after {count(len(result.fixed), 'fix', 'fixes')}" * bool(result.fixed)
            + f". --fix corrects {fixable:,}" * bool(fixable)
        )
        if result.copy:
            say(f"The file as it was is in {result.copy}")


def settings(
    workspace: "Workspace",
    assignments: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME=VALUE]...",
            help="reviewer, reviewer_id (an ORCID), license, creator_id, "
            "and for an alignment mapping_set_id, "
            "mapping_set_title, mapping_set_version and mapping_set_description. "
            "An empty value takes one away.",
        ),
    ] = None,
    alignment: Annotated[
        str | None, Option(help="Only for this alignment, which need not exist yet.")
    ] = None,
) -> Steps:
    """Show or keep who reviews, and how a set is published."""
    values = {}
    for assignment in assignments or ():
        name, equals, values[name] = assignment.partition("=")
        if not equals:
            raise InputError(f"{assignment}: write it as NAME=VALUE")
    yield (kept := workspace.settings(alignment, **values))
    print_table(("Setting", "Value"), sorted(kept.items()))


def _as_text(problem: "Problem", file: Path) -> str:
    return f"{file}{f':{problem.line}' * bool(problem.line)}: {problem.kind}: {problem.message}"


def _as_annotation(problem: "Problem", file: Path) -> str:
    name, message = _escaped(str(file)).replace(":", "%3A").replace(",", "%2C"), _escaped(problem.message)
    return (
        f"::error file={name}{f',line={problem.line}' * bool(problem.line)},title={problem.kind}::{message}"
    )


def _escaped(text: str) -> str:
    """Keep users' text from becoming a command of the workflow."""
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")

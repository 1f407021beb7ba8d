"""The command that says why a pair is a mapping or not, and how such reasons are shown."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from ontolace.cli import options
from ontolace.cli.console import say
from ontolace.cli.frame import Steps

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace
    from ontolace.core.mapping import Candidate, Mapping


def explain(
    workspace: "Workspace",
    alignment: options.Alignment,
    subject: Annotated[str, Argument(help="An IRI, a CURIE or a label, from either ontology.")],
    other: Annotated[str | None, Argument(metavar="[OBJECT]", help="The same, from the other one.")] = None,
) -> Steps:
    """Say why a pair is a mapping, or why it is not."""
    yield (found := workspace.explain(alignment, subject, other))
    if not found:
        say(f"{subject} has no mapping, and nothing came near. Name an OBJECT to ask about one pair")
    for candidate in found:
        mapping = candidate.mapping
        say(*removal_lines(candidate), *(f"  {iri}" for iri in mapping.pair))
        if mapping.warning:
            say(f"  Warning: {mapping.warning.text}")
        for rule in candidate.learnt:
            say(f"  The {rule.title} {rule} is {'used' if rule.used else 'not used'}: {rule.reason}")
        if (equivalence := mapping.as_equivalence()) is not mapping:
            say(f"  As an equivalence it scores {equivalence.weight:.2f}")
        if candidate.weights:
            say(*_weight_lines(candidate))
        say("")


def removal_lines(candidate: "Candidate") -> list[str]:
    steps = candidate.conflict.steps if candidate.conflict else ()
    return [
        f"{candidate.outcome.replace('_', ' ').capitalize()}: {_headline(candidate.mapping)}",
        f"  {candidate.reason}",
        *(f"    {number}. {step.text}" for number, step in enumerate(steps, 1)),
    ]


def _weight_lines(candidate: "Candidate") -> list[str]:
    evidence, weights = candidate.mapping.evidence, candidate.weights
    pieces = sorted((name for name in evidence if weights.get(name)), key=lambda name: -abs(weights[name]))
    return [
        f"  {'Evidence':<26} Value  Adds to the log-odds",
        *(f"    {name:<24}{evidence[name]:6.2f} {weights[name]:+6.2f}" for name in pieces),
        *([f"    {'(every pair)':<30} {weights['start']:+6.2f}"] if "start" in weights else []),
        *(
            f"  Bridged {name}, trusted {trust:.2f}"
            for name, trust in evidence.items()
            if name.startswith("via ") and trust
        ),
    ]


def _headline(mapping: "Mapping") -> str:
    score = "" if mapping.score is None else f" (score {mapping.score:.2f})"
    return f"{mapping.subject_label} {mapping.relation} {mapping.object_label}{score}"

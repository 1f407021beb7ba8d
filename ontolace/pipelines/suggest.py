"""Proposes the rows that a curated set lacks."""

from dataclasses import replace
from pathlib import Path

from ontolace.curation.judgements import Judgements
from ontolace.model.mapping import UNVOUCHED, mapped
from ontolace.model.progress import Tracker
from ontolace.model.results import Suggestions
from ontolace.model.settings import Settings
from ontolace.pipelines.export import write_part
from ontolace.pipelines.match import run_match
from ontolace.pipelines.provenance import published
from ontolace.review.hierarchy import Hierarchy
from ontolace.review.scope import Scope, scope_under
from ontolace.review.state import RunState
from ontolace.workspace.context import Context
from ontolace.workspace.guidance import Guidance
from ontolace.workspace.overwriting import overwriting
from ontolace.workspace.run_inputs import RunInputs


def suggest(
    inputs: RunInputs,
    guidance: Guidance,
    under: str | None,
    unmapped: bool,
    output: Path | None,
    settings: Settings,
    context: Context,
    tracker: Tracker,
) -> Suggestions:
    """Match the whole ontologies with the set as known, and keep the new mappings that were asked for."""
    assert guidance.known
    name, sides = inputs.alignment, inputs.sides
    scope = Scope() if under is None else scope_under(under, [Hierarchy(side.ontology) for side in sides])
    result = run_match(inputs, guidance, None, settings, context, tracker, suggests=True)
    state = RunState(context, context.run(name, result.run))
    pairs, judged = state.snapshot().pairs, Judgements(guidance.known.within(sides), state.present)
    scope = scope.unmapped(pairs, has_set=True) if unmapped else scope
    fresh = (m for m in mapped(pairs) if m.status in UNVOUCHED and m in scope and not judged.covers(*m.pair))
    mappings = tuple(sorted(fresh, key=lambda mapping: (-mapping.weight, mapping.claim)))
    if output:
        whole = published(context, state.run)
        about = {slot: value for slot, value in whole.about.items() if not slot.startswith("mapping_set_")}
        with overwriting(output, context):
            part = replace(
                whole, mappings=mappings, decisions=(), about=about, name=f"Suggestions for {name}"
            )
            write_part(part, state, output)
    return Suggestions(name, result.run, mappings, result.warnings)

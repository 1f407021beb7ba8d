"""Proposes the rows that a curated set lacks."""

from dataclasses import replace
from pathlib import Path

from ontolace.alignment.inputs import RunInputs
from ontolace.alignment.match import run_match
from ontolace.alignment.provenance import published
from ontolace.alignment.resources import Resources
from ontolace.core.mapping import UNVOUCHED, mapped
from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings
from ontolace.curation.export import write_part
from ontolace.curation.file_claims import FileClaims
from ontolace.curation.intake import with_intake
from ontolace.curation.results import Suggestions
from ontolace.review.hierarchy import Hierarchy
from ontolace.review.scope import Scope, scope_under
from ontolace.review.state import RunState
from ontolace.storage.context import Context
from ontolace.storage.overwriting import overwriting


def suggest(
    inputs: RunInputs,
    resources: Resources,
    under: str | None,
    unmapped: bool,
    output: Path | None,
    settings: Settings,
    context: Context,
    tracker: Tracker,
) -> Suggestions:
    """Match the whole ontologies with the set as known, and keep the new mappings that were asked for."""
    assert resources.known
    name, sides = inputs.alignment, inputs.sides
    scope = Scope() if under is None else scope_under(under, [Hierarchy(side.ontology) for side in sides])
    result = run_match(
        inputs, with_intake(resources, inputs, context), None, settings, context, tracker, suggests=True
    )
    state = RunState(context, context.run(name, result.run))
    pairs, claims = state.snapshot().pairs, FileClaims(resources.known.within(sides), state.present)
    scope = scope.unmapped(pairs, has_set=True) if unmapped else scope
    fresh = (m for m in mapped(pairs) if m.status in UNVOUCHED and m in scope and not claims.covers(*m.pair))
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

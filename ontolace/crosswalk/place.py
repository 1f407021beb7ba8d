"""Runs a crosswalk, and gives its result code by code."""

from dataclasses import replace

from ontolace.alignment.inputs import RunInputs
from ontolace.alignment.match import run_match
from ontolace.alignment.resources import Resources
from ontolace.core.crosswalk import Levels
from ontolace.core.decision import Verdict
from ontolace.core.mapping import mapped
from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings
from ontolace.crosswalk.results import CrosswalkResult
from ontolace.matcher.languages import MULTILINGUAL
from ontolace.review.state import RunState
from ontolace.storage.context import Context

_IF_NOT_ENGLISH = (
    "Most codes have no likely target. Titles are read as English unless a file says otherwise. "
    "If they are German, say, head their column label_de"
)


def run_crosswalk(
    inputs: RunInputs, resources: Resources, settings: Settings, context: Context, tracker: Tracker
) -> CrosswalkResult:
    """Publish the next run of a crosswalk. A level that the target lacks is refused before any training."""
    (levels := Levels(inputs.sides[1].ontology)).at(settings.level)
    # A link that the file of known ones rejects must not come back under another relation.
    said = [replace(d, any_relation=d.verdict is not Verdict.ACCEPT) for d in resources.intake.decisions]
    resources = replace(resources, intake=replace(resources.intake, decisions=tuple(said)))
    found = run_match(inputs, resources, None, settings, context, tracker)
    state = RunState(context, context.run(found.alignment))
    links = mapped(state.snapshot().pairs)
    rows = tuple(state.placements(links))
    is_sparse = 2 * sum(row.status == "no target" for row in rows) > sum(
        row.status != "group" for row in rows
    )
    return CrosswalkResult(
        *(found.alignment, found.run, found.source, found.target, settings.level or levels.usual_level),
        rows=rows,
        unreached=len(state.unreached(links)),
        training=found.training,
        seconds=found.seconds,
        warnings=(
            *found.warnings,
            *[_IF_NOT_ENGLISH] * (is_sparse and state.run.record.settings.model_name != MULTILINGUAL),
        ),
    )

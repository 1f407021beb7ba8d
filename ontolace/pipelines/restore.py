"""Makes an earlier run's mappings and versions current again, as a new run."""

from dataclasses import replace

from ontolace.model.mapping import Origin, as_mapped
from ontolace.model.run import Run
from ontolace.pipelines.finish import Draft, Finish
from ontolace.workspace.context import Context


def restore_run(old: Run, context: Context) -> None:
    versions, current = context.versions(old), context.run(old.alignment).number
    mappings = context.store().alignments.mappings(old)
    pairs = as_mapped(replace(m, review="") for m in mappings if m.origin != Origin.REVIEW)
    record, sides = replace(old.record, restored=old.number), context.sides(versions)
    draft = Draft(old.alignment, sides, pairs, record, old.learnt, replaces=current, is_final=True)
    Finish(draft, context, context.tracker()).publish(versions)

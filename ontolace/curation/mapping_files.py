"""Checks, repairs and imports a mapping file that any tool made."""

from dataclasses import replace
from pathlib import Path

from ontolace.alignment.coherence import check_mappings, repair_mappings
from ontolace.alignment.finish import DraftRun, FinishedRun
from ontolace.alignment.inputs import RunInputs
from ontolace.alignment.mapping_inputs import MappingFile, as_known, as_taken_in
from ontolace.core.mapping import Mapping, as_mapped
from ontolace.core.mapping_set import MappingSet
from ontolace.core.progress import Tracker
from ontolace.core.run import RunRecord
from ontolace.core.settings import Settings
from ontolace.curation.intake import take_in
from ontolace.curation.results import CheckResult, ImportResult, RepairResult
from ontolace.exchange.formats import write_subset
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import LoadedPair


def check_file(sides: LoadedPair, file: MappingFile, settings: Settings, tracker: Tracker) -> CheckResult:
    placed = file.placed(sides)
    found = check_mappings(sides, placed.rows, settings, tracker)
    return CheckResult(
        **vars(replace(found, warnings=(*placed.warnings, *found.warnings))),
        mappings=len(placed.rows),
        unknown=placed.unknown,
        seconds=tracker.seconds,
    )


def repair_file(
    sides: LoadedPair,
    file: MappingFile,
    known: MappingFile | None,
    output: Path | None,
    settings: Settings,
    tracker: Tracker,
) -> RepairResult:
    """Repair a file. Rows that stay keep their order and direction, also those that the ontologies lack."""
    placed, given = file.placed(sides), known.placed(sides) if known else None
    pinned = as_known(given) if given else []
    claims = {claim for mapping in pinned for claim in mapping.both_ways}
    repair = repair_mappings(
        sides, [m for m in placed.rows if m.claim not in claims], pinned, settings, tracker
    )
    gone = {candidate.mapping.claim for candidate in repair.removed}
    flags = {mapping.claim: mapping.warning for mapping in repair.kept}
    weaker = {mapping.pair: mapping.relation for mapping in repair.weakened}

    def kept(row: Mapping) -> Mapping:
        if row.claim not in flags and row.pair in weaker:
            row = replace(row, relation=weaker[row.pair])
        return replace(row, warning=flags.get(row.claim))

    rows = tuple(kept(row) for row in placed.rows if row.claim not in gone)
    if output:
        ontologies = [side.ontology for side in sides]
        prefixes = (*ontologies[1].prefixes.items(), *ontologies[0].prefixes.items(), *file.content.prefixes)
        result = MappingSet(
            rows, source_iri=ontologies[0].iri, target_iri=ontologies[1].iri, prefixes=prefixes
        )
        write_subset(result, file.content, output)
    warnings = (*placed.warnings, *(given.warnings if given else ()), *repair.warnings)
    return RepairResult(
        **vars(replace(repair, kept=rows, warnings=warnings)),
        unknown=placed.unknown,
        seconds=tracker.seconds,
        output=output,
    )


def import_file(inputs: RunInputs, file: MappingFile, settings: Settings, context: Context) -> ImportResult:
    """Publish a file's mappings as a run, and record the decisions that it holds."""
    name, sides = inputs.alignment, inputs.sides
    placed, record = file.placed(sides), RunRecord(settings, file=file.path.name)
    pairs = as_mapped({m.claim: m for m in placed.between}.values())
    taken = take_in(name, file, placed.between, sides, context)
    finish = FinishedRun(DraftRun(name, sides, pairs, record, intake=taken), context, context.tracker())
    number = finish.publish(inputs.versions)
    return ImportResult(
        alignment=name,
        run=number,
        mappings=context.mapping_set(name).mappings,
        removed=finish.repair.removed,
        left_out=len(placed.rows) - len(placed.between),
        unknown=placed.unknown,
        warnings=(*as_taken_in(placed.warnings, taken), *finish.repair.warnings),
    )

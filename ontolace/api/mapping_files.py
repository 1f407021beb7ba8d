"""A workspace's verbs for mapping files: to check, repair, import, export and convert them."""

from collections.abc import Collection, Sequence
from typing import Any

from ontolace.api.settings import Settings, chosen_settings
from ontolace.exchange.filters import check_filters
from ontolace.exchange.formats import NOT_HELD, held_by, read_mappings, write_subset
from ontolace.model.mapping_set import Refusal
from ontolace.model.results import CheckResult, ConvertResult, ImportResult, RepairResult
from ontolace.workspace.context import Context
from ontolace.workspace.mapping_inputs import MappingFile
from ontolace.workspace.ontology_inputs import OntologyInput
from ontolace.workspace.outputs import File, output_file, path_of
from ontolace.workspace.overwriting import overwriting
from ontolace.workspace.run_inputs import store_inputs


class Exchanging:
    _context: Context

    def check(
        self,
        source: OntologyInput,
        target: OntologyInput,
        mappings: File,
        *,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> CheckResult:
        """Ask a reasoner about the two ontologies merged by a mapping file. Nothing is stored."""
        chosen, tracker = chosen_settings(settings, overrides), self._context.tracker()
        file = MappingFile.read(mappings)
        from ontolace.pipelines.mapping_files import check_file

        with self._context.loaded((source, target), tracker) as (one, other):
            return check_file((one, other), file, chosen, tracker)

    def repair(
        self,
        source: OntologyInput,
        target: OntologyInput,
        mappings: File,
        *,
        output: File | None = None,
        known: File | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> RepairResult:
        """Make a mapping file coherent, sparing the ``known`` mappings. Nothing is stored."""
        chosen, tracker = chosen_settings(settings, overrides), self._context.tracker()
        path = output_file(output, source, target, mappings, known) if output is not None else None
        file, given = MappingFile.read(mappings), MappingFile.read(known) if known is not None else None
        from ontolace.pipelines.mapping_files import repair_file

        with (
            overwriting(path, self._context),
            self._context.loaded((source, target), tracker) as (one, other),
        ):
            return repair_file((one, other), file, given, path, chosen, tracker)

    def import_mappings(
        self,
        source: OntologyInput,
        target: OntologyInput,
        mappings: File,
        *,
        name: str | None = None,
        repair: str = "none",
        yes: bool = False,
    ) -> ImportResult:
        """Store a mapping file as a new run of the alignment ``name``. ``yes`` is as for ``match``."""
        chosen, file = Settings(repair=repair), MappingFile.read(mappings)
        from ontolace.pipelines.mapping_files import import_file

        inputs = store_inputs(name, source, target, self._context, self._context.tracker(), yes=yes)
        return import_file(inputs, file, chosen, self._context)

    def export(
        self,
        alignment: str,
        output: File,
        *,
        run: int | None = None,
        statuses: Collection[str] = (),
        min_score: float = 0,
        under: str | None = None,
        unmapped: bool = False,
    ) -> int:
        """Write an alignment in the format that the file's name picks, and count its mappings.

        ``min_score`` spares accepted mappings. ``under`` names a class, whose kinds and parts are meant too.
        """
        path, context = output_file(output), self._context
        check_filters(statuses, min_score)
        from ontolace.pipelines.export import export

        filters: dict[str, Any] = {
            "statuses": statuses,
            "min_score": min_score,
            "under": under,
            "unmapped": unmapped,
        }
        with overwriting(path, context):
            return export(context, context.run(alignment, run), path, is_record=run is not None, **filters)

    def convert(
        self, mappings: File, output: File, *, ontologies: Sequence[OntologyInput] = ()
    ) -> ConvertResult:
        """Write a mapping file in another format. ``ontologies`` expand CURIEs that the file does not."""
        path = output_file(output, mappings, *ontologies)
        with self._context.loaded(ontologies, self._context.tracker()) as sides:
            found = read_mappings(path_of(mappings), ontologies=[side.ontology for side in sides])
        read, held = len(found.mappings) + len(found.refused), held_by(path, found.mappings)
        with overwriting(path, self._context):
            is_verbatim = write_subset(found, found, path)
        if is_verbatim:
            return ConvertResult(
                read, read, (), path, tuple(w for w in found.warnings if ": Left out " not in w)
            )
        lost = (Refusal(" ".join(m.pair), NOT_HELD) for m in found.mappings if not held_by(path, [m]))
        return ConvertResult(read, len(held), (*found.refused, *lost), path, found.warnings)

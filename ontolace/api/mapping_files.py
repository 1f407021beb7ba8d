"""A workspace's verbs for mapping files: to check, repair, import, export and convert them."""

from collections.abc import Collection, Sequence
from typing import Any

from ontolace.alignment.inputs import store_inputs
from ontolace.alignment.mapping_inputs import MappingFile
from ontolace.api.settings import chosen_settings
from ontolace.core.files import path_of
from ontolace.core.mapping_set import Refusal
from ontolace.core.settings import Settings
from ontolace.curation.results import CheckResult, ConvertResult, ImportResult, RepairResult
from ontolace.exchange.filters import check_filters
from ontolace.exchange.formats import NOT_HELD, held_by, read_mappings, write_subset
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import OntologyInput
from ontolace.storage.outputs import File, output_file
from ontolace.storage.overwriting import overwriting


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
        """Ask a reasoner whether two ontologies are coherent when merged by a mapping file. Nothing is
        stored.

        Args:
            source: The first ontology: a file, a stored ontology's name, or an owlready2 ontology.
            target: The second ontology, given in the same way.
            mappings: A mapping file, in any format that Ontolace reads.
            settings: The settings, as one value.
            **overrides: Single settings, such as ``effort="fast"``. They hold over ``settings``.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
        """
        chosen, tracker = chosen_settings(settings, overrides), self._context.tracker()
        file = MappingFile.read(mappings)
        from ontolace.curation.mapping_files import check_file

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
        """Remove from a mapping file what makes the merge incoherent. Nothing is stored.

        Args:
            source: The first ontology: a file, a stored ontology's name, or an owlready2 ontology.
            target: The second ontology, given in the same way.
            mappings: A mapping file, in any format that Ontolace reads.
            output: A file to write the mappings to. Its name picks the format.
            known: A file of mappings that must stay.
            settings: The settings, as one value.
            **overrides: Single settings, such as ``effort="fast"``. They hold over ``settings``.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
        """
        chosen, tracker = chosen_settings(settings, overrides), self._context.tracker()
        path = output_file(output, source, target, mappings, known) if output is not None else None
        file, given = MappingFile.read(mappings), MappingFile.read(known) if known is not None else None
        from ontolace.curation.mapping_files import repair_file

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
        """Store a mapping file as the next run of an alignment, so that it can be reviewed and updated.

        Args:
            source: The first ontology: a file, a stored ontology's name, or an owlready2 ontology.
            target: The second ontology, given in the same way.
            mappings: A mapping file, in any format that Ontolace reads.
            name: The alignment's name. By default it is made from those of the two ontologies.
            repair: A repair mode, such as ``"auto"``. By default every row stays.
            yes: Accepts a version that lacks much of the one before it.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
            ConfirmationError: If a version would cost over a fifth of the classes or of the accepted
                mappings, without ``yes``.
        """
        chosen, file = Settings(repair=repair), MappingFile.read(mappings)
        from ontolace.curation.mapping_files import import_file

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
        """Write an alignment into a new file, and count its mappings. Disputed pairs are left out.

        Args:
            alignment: The alignment's name.
            output: A file to write the mappings to. Its name picks the format.
            run: Writes what this run published, without later decisions.
            statuses: Keeps only the mappings with one of these statuses.
            min_score: Keeps only the mappings with this score or more, and the accepted ones.
            under: Keeps only this class, its kinds and its parts. Give an IRI, a CURIE or a label.
            unmapped: Keeps only the classes that have no mapping.

        Raises:
            InputError: If there is no such alignment, or the file is an input or a sheet with unrecorded
                verdicts.

        Example:
            >>> workspace.export("kitchen-shop", "food.sssom.tsv") == len(workspace.mappings("kitchen-shop"))
            True
        """
        path, context = output_file(output), self._context
        check_filters(statuses, min_score)
        from ontolace.curation.export import export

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
        """Write a mapping file in another format. This needs no database.

        Args:
            mappings: A mapping file, in any format that Ontolace reads.
            output: A file to write the mappings to. Its name picks the format.
            ontologies: Ontologies that say what the file's undeclared prefixes mean.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
        """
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

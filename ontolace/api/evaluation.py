"""A workspace's verbs that score files, folders and stored alignments against references."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ontolace.alignment.evaluation import Evaluator, as_ontology, facing, write_errors, write_split
from ontolace.core.files import path_of
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import Ontology
from ontolace.evaluate import pictures
from ontolace.evaluate.comparison import Comparison, compare
from ontolace.evaluate.metrics import Evaluation
from ontolace.exchange import spreadsheet
from ontolace.exchange.formats import read_early, read_mappings
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import OntologyInput, is_name
from ontolace.storage.outputs import File, output_file, output_folder
from ontolace.storage.overwriting import overwriting


class Evaluating:
    _context: Context

    def evaluate(
        self,
        mappings: File,
        reference: File,
        *,
        known: File | None = None,
        ontologies: Sequence[OntologyInput] = (),
        errors: File | None = None,
        curve: File | None = None,
    ) -> Evaluation:
        """Score mappings against a reference, as the OAEI does.

        Args:
            mappings: A mapping file, an alignment's name, or a folder of mapping files.
            reference: A mapping file with the right answers, or a folder of them.
            known: Mappings that count neither for nor against. An alignment brings its own.
            ontologies: The two ontologies, for labels and recall+. An alignment brings its own.
            errors: A CSV or TSV file for the wrong and the missed mappings.
            curve: A picture file for precision and recall at each threshold.

        Raises:
            InputError: If a file cannot be read, or the reference has no mappings.

        Example:
            >>> workspace.evaluate("kitchen-shop", "examples/kitchen-shop.sssom.tsv").recall > 0.5
            True
        """
        inputs, context, expected = (mappings, reference, known), self._context, path_of(reference)
        table = output_file(errors, *inputs, endings=spreadsheet.ENDINGS) if errors is not None else None
        picture = output_file(curve, *inputs, endings=pictures.ENDINGS) if curve is not None else None
        crosswalk = None
        if not expected.is_dir() and is_name(mappings):
            run = context.run(str(mappings))
            ontologies = ontologies or list(map(str, context.versions(run)))
            if run.record.is_crosswalk:
                from ontolace.review.state import RunState

                crosswalk = RunState(context, run)
        with context.loaded(ontologies, context.tracker()) as sides:
            loaded = tuple(side.ontology for side in sides)
        given = read_mappings(path_of(known), ontologies=loaded) if known is not None else MappingSet(())
        scorer = Evaluator(given, loaded)
        if expected.is_dir():
            scores = scorer.score_track(path_of(mappings), expected)
        else:
            scores = scorer.score(self._beside(mappings, expected, loaded), expected, crosswalk)
        with overwriting(table, context), overwriting(picture, context):
            if table:
                write_errors(scores, table)
            if picture:
                pictures.draw_curve(scores, picture)
        return scores

    def compare(self, first: File, second: File, *, reference: File | None = None) -> Comparison:
        """Find the mappings that two sets share, and those that only one of them has.

        Args:
            first: A mapping file, or an alignment's name.
            second: Another.
            reference: A reference to score both against.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
        """
        one, other = self._beside(first, second), self._beside(second, first)
        other = facing(other, one, second)
        found = replace(compare(one.mappings, other.mappings), warnings=(*one.warnings, *other.warnings))
        if reference is None:
            return found
        return replace(found, first=self.evaluate(first, reference), second=self.evaluate(second, reference))

    def split(
        self, reference: File, output: File, *, semi_supervised: bool = False, seed: int = 0
    ) -> dict[Path, int]:
        """Split a reference into files for validation and test, and count the mappings of each.

        Args:
            reference: A mapping file with the right answers.
            output: A new or empty folder.
            semi_supervised: Splits 20/10/70 with a part for training, and not 10/90.
            seed: Picks the split.

        Raises:
            InputError: If the reference has fewer than 10 mappings.
        """
        return write_split(path_of(reference), output_folder(output), semi_supervised, seed)

    def _beside(self, given: File, other: File, ontologies: Sequence[Ontology] = ()) -> MappingSet:
        """Read a file or an alignment. Without ``ontologies``, the ``other`` says what its CURIEs mean."""
        if is_name(given):
            return self._context.mapping_set(str(given))
        if not ontologies:
            if not (found := read_early(path_of(given))).needs_ontologies:
                return found
            known = self._context.mapping_set(str(other)) if is_name(other) else read_early(path_of(other))
            ontologies = [as_ontology(known)]
        return read_mappings(path_of(given), ontologies=ontologies)

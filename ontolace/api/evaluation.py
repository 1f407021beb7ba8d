"""A workspace's verbs that score files, folders and stored alignments against references."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ontolace.evaluate import pictures
from ontolace.evaluate.comparison import Comparison, compare
from ontolace.evaluate.metrics import Evaluation
from ontolace.exchange import spreadsheet
from ontolace.exchange.formats import read_early, read_mappings
from ontolace.model.mapping_set import MappingSet
from ontolace.model.ontology import Ontology
from ontolace.pipelines.scoring import Scorer, as_ontology, facing, write_errors, write_split
from ontolace.workspace.context import Context
from ontolace.workspace.ontology_inputs import OntologyInput, is_name
from ontolace.workspace.outputs import File, output_file, output_folder, path_of
from ontolace.workspace.overwriting import overwriting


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
        """Score a file or an alignment against a reference, or a folder of files against one of references.

        An alignment brings its own ``ontologies`` and ``known`` mappings.
        """
        inputs, context, expected = (mappings, reference, known), self._context, path_of(reference)
        table = output_file(errors, *inputs, endings=spreadsheet.ENDINGS) if errors is not None else None
        picture = output_file(curve, *inputs, endings=pictures.ENDINGS) if curve is not None else None
        if not expected.is_dir() and is_name(mappings):
            ontologies = ontologies or list(map(str, context.versions(context.run(str(mappings)))))
        with context.loaded(ontologies, context.tracker()) as sides:
            loaded = tuple(side.ontology for side in sides)
        given = read_mappings(path_of(known), ontologies=loaded) if known is not None else MappingSet(())
        scorer = Scorer(given, loaded)
        if expected.is_dir():
            scores = scorer.score_track(path_of(mappings), expected)
        else:
            scores = scorer.score(self._beside(mappings, expected, loaded), expected)
        with overwriting(table, context), overwriting(picture, context):
            if table:
                write_errors(scores, table)
            if picture:
                pictures.draw_curve(scores, picture)
        return scores

    def compare(self, first: File, second: File, *, reference: File | None = None) -> Comparison:
        """Find the mappings that two files or alignments share, and those that only one of them has."""
        one, other = self._beside(first, second), self._beside(second, first)
        other = facing(other, one, second)
        found = replace(compare(one.mappings, other.mappings), warnings=(*one.warnings, *other.warnings))
        if reference is None:
            return found
        return replace(found, first=self.evaluate(first, reference), second=self.evaluate(second, reference))

    def split(
        self, reference: File, output: File, *, semi_supervised: bool = False, seed: int = 0
    ) -> dict[Path, int]:
        """Split a reference 10/90, or 20/10/70, into files in a folder, and count the mappings of each."""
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

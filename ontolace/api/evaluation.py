"""A workspace's verbs that score files, folders and stored alignments against references."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ontolace.evaluate import pictures
from ontolace.evaluate.comparison import Comparison, compare
from ontolace.evaluate.metrics import Evaluation
from ontolace.exchange import spreadsheet
from ontolace.exchange.formats import read_mappings
from ontolace.model.mapping_set import MappingSet
from ontolace.pipelines.scoring import Scorer, as_ontology, write_errors, write_split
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
        given = read_mappings(path_of(known)) if known is not None else MappingSet(())
        if not expected.is_dir() and is_name(mappings):
            ontologies = ontologies or list(map(str, context.versions(context.run(str(mappings)))))
        with context.loaded(ontologies, context.tracker()) as sides:
            scorer = Scorer(given, tuple(side.ontology for side in sides))
        if expected.is_dir():
            scores = scorer.score_track(path_of(mappings), expected)
        else:
            found = context.mappings_in(mappings, scorer.ontologies)
            if found.guessed and not scorer.ontologies:
                found = context.mappings_in(mappings, [as_ontology(read_mappings(expected))])
            scores = scorer.score(found, expected)
        with overwriting(table, context), overwriting(picture, context):
            if table:
                write_errors(scores, table)
            if picture:
                pictures.draw_curve(scores, picture)
        return scores

    def compare(self, first: File, second: File, *, reference: File | None = None) -> Comparison:
        """Find the mappings that two files or alignments share, and those that only one of them has."""
        one, other = map(self._context.mappings_in, (first, second))
        found = replace(compare(one.mappings, other.mappings), warnings=(*one.warnings, *other.warnings))
        if reference is None:
            return found
        return replace(found, first=self.evaluate(first, reference), second=self.evaluate(second, reference))

    def split(
        self, reference: File, output: File, *, semi_supervised: bool = False, seed: int = 0
    ) -> dict[Path, int]:
        """Split a reference 10/90, or 20/10/70, into files in a folder, and count the mappings of each."""
        return write_split(path_of(reference), output_folder(output), semi_supervised, seed)

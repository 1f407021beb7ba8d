"""Scores files, folders and stored alignments against references."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ontolace.evaluate import pictures
from ontolace.evaluate.comparison import Comparison, compare
from ontolace.evaluate.metrics import Evaluation, evaluate, seems_reversed
from ontolace.evaluate.splits import split
from ontolace.exchange import spreadsheet
from ontolace.exchange.formats import read_mappings, write_mappings
from ontolace.model.errors import InputError
from ontolace.model.mapping import MappingSet, Relation
from ontolace.model.ontology import Entity, Ontology
from ontolace.workflow.inputs import OntologyInput, is_name
from ontolace.workflow.outputs import File, output_file, output_folder, path_of
from ontolace.workflow.session import Session


@dataclass(frozen=True)
class Judge:
    known: MappingSet
    ontologies: tuple[Ontology, ...] = ()

    def score(self, found: MappingSet, reference: Path) -> Evaluation:
        expected = read_mappings(reference, ontologies=self.ontologies or [_as_ontology(found)])
        known = [*self.known.mappings, *(mapping for mapping in found.mappings if mapping.origin == "known")]
        scores = evaluate(found.mappings, expected.mappings, known, self.ontologies)
        if not scores.expected:
            raise InputError(f"{reference}: the reference holds no mappings to score against")
        warnings = [*found.warnings, *expected.warnings, *self.known.warnings]
        if seems_reversed(found.mappings, expected.mappings):
            warnings.append(
                f"{reference} seems to be the other way round: its subjects are the mappings' objects"
            )
        return replace(scores, warnings=tuple(warnings))

    def score_track(self, folder: Path, references: Path) -> Evaluation:
        """Files are paired by their names without the endings. A missing one has found nothing."""
        found, expected = _by_stem(folder), _by_stem(references)
        if found.keys().isdisjoint(expected):
            raise InputError(f"No file in {folder} is named like one in {references}")
        pairs = {
            name: self.score(
                read_mappings(found[name])
                if name in found
                else MappingSet((), warnings=(f"{folder} has no file for {name}, which counts as empty",)),
                path,
            )
            for name, path in expected.items()
        }
        total = Evaluation.of_track(pairs)
        spare = (
            f"{path} has no reference, and is left out" for name, path in found.items() if name not in pairs
        )
        return replace(total, warnings=(*total.warnings, *spare))


class Evaluating:
    """A workspace's verbs for evaluation."""

    _session: Session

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
        inputs, session, expected = (mappings, reference, known), self._session, path_of(reference)
        table = output_file(errors, *inputs, endings=spreadsheet.ENDINGS) if errors is not None else None
        picture = output_file(curve, *inputs, endings=pictures.ENDINGS) if curve is not None else None
        given = read_mappings(path_of(known)) if known is not None else MappingSet(())
        if not expected.is_dir() and is_name(mappings):
            ontologies = ontologies or list(map(str, session.versions(session.run(str(mappings)))))
        with session.loaded(ontologies, session.tracker()) as sides:
            judge = Judge(given, tuple(side.ontology for side in sides))
        if expected.is_dir():
            scores = judge.score_track(path_of(mappings), expected)
        else:
            found = session.mappings_in(mappings, judge.ontologies)
            if found.guessed and not judge.ontologies:
                found = session.mappings_in(mappings, [_as_ontology(read_mappings(expected))])
            scores = judge.score(found, expected)
        if table:
            write_errors(scores, table)
        if picture:
            pictures.draw_curve(scores, picture)
        return scores

    def compare(self, first: File, second: File, *, reference: File | None = None) -> Comparison:
        """The mappings that two files or alignments share, and those that only one of them has."""
        one, other = map(self._session.mappings_in, (first, second))
        found = replace(compare(one.mappings, other.mappings), warnings=(*one.warnings, *other.warnings))
        if reference is None:
            return found
        return replace(found, first=self.evaluate(first, reference), second=self.evaluate(second, reference))

    def split(
        self, reference: File, output: File, *, semi_supervised: bool = False, seed: int = 0
    ) -> dict[Path, int]:
        """Split a reference 10/90, or 20/10/70, into files in a folder, and count the mappings of each."""
        return write_split(path_of(reference), output_folder(output), semi_supervised, seed)


def write_errors(scores: Evaluation, path: Path) -> None:
    kinds = {"false positive": sorted(scores.false_positives, key=lambda m: -m.weight), "miss": scores.misses}
    rows = [
        (
            kind,
            m.subject_label,
            m.relation.name.lower(),
            m.object_label,
            None if kind == "miss" else m.score,
            *m.pair,
        )
        for kind, mappings in kinds.items()
        for m in mappings
    ]
    spreadsheet.write_spreadsheet(
        [("error", "subject_label", "relation", "object_label", "score", "subject", "object"), *rows], path
    )


def write_split(reference: Path, folder: Path, semi_supervised: bool, seed: int) -> dict[Path, int]:
    """The files, each with the number of its mappings that count."""
    whole = read_mappings(reference)
    parts = split(whole.mappings, semi_supervised, seed)
    sizes = {name: sum(m.relation is not Relation.UNKNOWN for m in rows) for name, rows in parts.items()}
    if not all(sizes.values()):
        raise InputError(f"{reference}: a split needs at least 10 mappings")
    folder.mkdir(exist_ok=True)
    for name, rows in parts.items():
        write_mappings(MappingSet(tuple(rows)), folder / f"{name}.tsv")
    return {folder / f"{name}.tsv": size for name, size in sizes.items()}


def _as_ontology(found: MappingSet) -> Ontology:
    """Where there are no ontologies, one file's IRIs say what the other's CURIEs mean."""
    return Ontology(
        "", tuple(Entity(iri, ()) for m in found.mappings for iri in m.pair), dict(found.prefixes)
    )


def _by_stem(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: give two folders for a track, or two files")
    files: dict[str, Path] = {}
    for path in sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")):
        stem = Path(path.name.lower().removesuffix(".gz")).stem.removesuffix(".sssom")
        if files.setdefault(stem, path) != path:
            raise InputError(f"{folder} has two files for {stem}: {files[stem].name} and {path.name}")
    return files

"""Scores mappings against reference files, lists their errors, and splits references."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ontolace.core.errors import InputError
from ontolace.core.iri import is_iri
from ontolace.core.mapping import Origin, Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import Entity, Ontology
from ontolace.evaluate.metrics import Evaluation, evaluate, seems_reversed
from ontolace.evaluate.ranks import hits_at
from ontolace.evaluate.splits import split
from ontolace.exchange import spreadsheet
from ontolace.exchange.formats import read_early, read_mappings, write_mappings
from ontolace.review.codes import by_code

if TYPE_CHECKING:
    from ontolace.review.state import RunState


@dataclass(frozen=True)
class Evaluator:
    known: MappingSet
    ontologies: tuple[Ontology, ...] = ()

    def score(self, found: MappingSet, reference: Path, crosswalk: "RunState | None" = None) -> Evaluation:
        """A ``crosswalk``, and anything against a concordance, is scored by pairs and not by relations."""
        expected = read_mappings(reference, ontologies=self.ontologies or [as_ontology(found)])
        expected = facing(expected, found, reference)
        known = [
            *self.known.mappings,
            *(mapping for mapping in found.mappings if mapping.origin == Origin.KNOWN),
        ]
        if crosswalk or (expected.has_plain_codes and not expected.states_relations):
            level = crosswalk.levels[1].at(crosswalk.run.record.settings.level) if crosswalk else {}
            found, expected = _as_links(found, {}), _as_links(expected, level)
        scores = evaluate(found.mappings, expected.mappings, known, self.ontologies)
        if not scores.expected:
            raise InputError(f"{reference}: the reference holds no mappings to score against")
        if crosswalk:
            ranked = {
                s: [c.mapping.object for c in own] for s, own in by_code(crosswalk.snapshot().pairs).items()
            }
            given = {mapping.subject for mapping in known}
            if links := [m.pair for m in (*scores.hits, *scores.misses) if m.subject not in given]:
                scores = replace(
                    scores, hits_at_1=hits_at(1, ranked, links), hits_at_5=hits_at(5, ranked, links)
                )
        warnings = [*found.warnings, *expected.warnings, *self.known.warnings]
        iris = {entity.iri for ontology in self.ontologies for entity in ontology.entities}
        if len(self.ontologies) > 1 and (
            lacking := [m for m in expected.mappings if not iris.issuperset(m.pair)]
        ):
            hint = ". Is it for other ontologies?" * (2 * len(lacking) > len(expected.mappings))
            warnings.append(
                f"{reference}: {len(lacking):,} of its {len(expected.mappings):,} mappings "
                f"have a class that the ontologies lack{hint}"
            )
        return replace(scores, warnings=tuple(warnings))

    def score_track(self, folder: Path, references: Path) -> Evaluation:
        """Score a folder's files against the references of the same names. A missing one counts as empty."""
        found, expected = _by_stem(folder), _by_stem(references)
        if found.keys().isdisjoint(expected):
            raise InputError(f"No file in {folder} is named like one in {references}")
        pairs = {
            name: self.score(
                read_mappings(found[name], ontologies=self.ontologies or [as_ontology(read_early(path))])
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


def _as_links(given: MappingSet, level: dict[str, str]) -> MappingSet:
    """Give all pairs one relation, and each the target that stands for its own at a ``level``."""
    links = (
        m
        if m.relation is Relation.UNKNOWN
        else replace(m, relation=Relation.RELATED, object=level.get(m.object, m.object))
        for m in given.mappings
    )
    return replace(given, mappings=tuple(links))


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
    """Write the parts of a reference, and return each file with the number of its mappings that count."""
    whole = read_mappings(reference)
    parts = split(whole.mappings, semi_supervised, seed)
    sizes = {name: sum(m.relation is not Relation.UNKNOWN for m in rows) for name, rows in parts.items()}
    if not all(sizes.values()):
        raise InputError(f"{reference}: a split needs at least 10 mappings")
    folder.mkdir(exist_ok=True)
    for name, rows in parts.items():
        write_mappings(MappingSet(tuple(rows)), folder / f"{name}.tsv")
    return {folder / f"{name}.tsv": size for name, size in sizes.items()}


def facing(given: MappingSet, other: MappingSet, name: object) -> MappingSet:
    """Turn a set round if it leads from the ``other`` one's target to its source."""
    if not seems_reversed(other.mappings, given.mappings):
        return given
    note = f"{name} leads from the target to the source, and is read the other way round"
    return replace(
        given, mappings=tuple(m.reversed() for m in given.mappings), warnings=(*given.warnings, note)
    )


def as_ontology(found: MappingSet) -> Ontology:
    """Let one file's IRIs stand in for the ontologies, to say what the other file's CURIEs mean."""
    iris = (iri for mapping in found.mappings for iri in mapping.pair if is_iri(iri))
    return Ontology("", tuple(Entity(iri, ()) for iri in iris), dict(found.prefixes))


def _by_stem(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder}: give two folders for a track, or two files")
    files: dict[str, Path] = {}
    for path in sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith(".")):
        stem = Path(path.name.lower().removesuffix(".gz")).stem.removesuffix(".sssom")
        if files.setdefault(stem, path) != path:
            raise InputError(f"{folder} has two files for {stem}: {files[stem].name} and {path.name}")
    return files

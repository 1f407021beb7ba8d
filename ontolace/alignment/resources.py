"""What a user gives beside the two ontologies: mappings, background ontologies and rules."""

import shutil
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Self

from ontolace.alignment.mapping_inputs import MappingFile, as_known
from ontolace.core.curated import Intake
from ontolace.core.errors import InputError
from ontolace.core.files import path_of, replacing
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.mapping_set import MappingSet
from ontolace.core.ontology import LabelChoice, Ontology
from ontolace.core.progress import Tracker
from ontolace.core.rules import Rule
from ontolace.core.run import RunRecord
from ontolace.exchange.rules import read_rules
from ontolace.ingest.reader import read_ontology
from ontolace.storage.context import Context
from ontolace.storage.home import Home
from ontolace.storage.ontology_inputs import LoadedOntology, LoadedPair, OntologyInput
from ontolace.storage.outputs import File


@dataclass(frozen=True)
class Background:
    """A background ontology stays out of the graph. Its file is kept for as long as a run uses it."""

    name: str
    sha256: str
    ontology: Ontology
    label_choice: LabelChoice

    @classmethod
    def keep(cls, loaded: LoadedOntology, home: Home) -> Self:
        if loaded.file.exists() and not (kept := home.background_file(loaded.sha256)).exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            with replacing(kept) as scratch:
                shutil.copyfile(loaded.file, scratch)
        return cls(loaded.file_name, loaded.sha256, loaded.ontology, loaded.label_choice)

    @classmethod
    def recall(cls, record: dict[str, Any], home: Home) -> Self:
        name, path = record["name"], home.background_file(record["sha256"])
        if not path.exists():
            raise InputError(
                f"This workspace lacks the background ontology {name}; match again with it, or with --fresh"
            )
        choice = LabelChoice.from_list(record["label_choice"])
        return cls(name, record["sha256"], read_ontology(path, name, choice, is_kept=True), choice)

    @property
    def record(self) -> dict[str, Any]:
        return {"name": self.name, "sha256": self.sha256, "label_choice": astuple(self.label_choice)}


@dataclass(frozen=True)
class Resources:
    """What a match is given beside its two ontologies and its settings."""

    known: MappingFile | None = None
    validation: MappingFile | None = None
    background: tuple[Background, ...] = ()
    rules: tuple[Rule, ...] = ()
    #: What the reader of the rules file warned of.
    warnings: tuple[str, ...] = ()
    #: True if nothing that was given to the alignment's earlier runs is to count.
    is_fresh: bool = False
    #: The decisions that the file of known mappings holds, such as its rejections.
    intake: Intake = field(default_factory=Intake)

    @classmethod
    def read(
        cls,
        known: File | None,
        validation: File | None,
        background: Sequence[OntologyInput],
        rules: File | None,
        context: Context,
        tracker: Tracker,
    ) -> Self:
        """Read the user's files. Raise ``InputError`` for a bad one, before anything is stored."""
        given, warnings = read_rules(path_of(rules)) if rules is not None else ((), [])
        files = [MappingFile.read(file) if file is not None else None for file in (known, validation)]
        listed = background if isinstance(background, list | tuple) else [background]
        with context.loaded(listed, tracker) as extras:  # type: ignore[arg-type]
            kept = tuple(Background.keep(extra, context.home) for extra in extras)
        return cls(files[0], files[1], kept, given, tuple(warnings))

    def after(self, earlier: RunRecord, home: Home) -> Self:
        """Keep an earlier run's rules and background ontologies, where none are given now."""
        rules = self.rules or tuple(Rule(*row) for row in earlier.rules or ())
        background = self.background or tuple(
            Background.recall(record, home) for record in earlier.background or ()
        )
        return replace(self, rules=rules, background=background)

    def about(self, sides: LoadedPair) -> Self:
        """Keep only the rows about one pair of ontologies, where the files serve several pairs."""
        iris = {entity.iri for side in sides for entity in side.ontology.entities}

        def narrowed(file: MappingFile | None) -> MappingFile | None:
            rows = tuple(m for m in file.within(sides).mappings if iris.issuperset(m.pair)) if file else ()
            return MappingFile(file.path, MappingSet(rows)) if file and rows else None

        return replace(self, known=narrowed(self.known), validation=narrowed(self.validation))

    def placed(self, sides: LoadedPair) -> tuple[tuple[Mapping, ...], tuple[Mapping, ...], list[str]]:
        """Read the known mappings and the validation mappings, ``?`` rows included, and give warnings."""
        known: tuple[Mapping, ...] = ()
        validation: tuple[Mapping, ...] = ()
        warnings = list(self.warnings)
        if self.known:
            placed = self.known.placed(sides)
            known, warnings = tuple(as_known(placed)), [*warnings, *placed.warnings]
        if self.validation:
            placed = self.validation.placed(sides, keep_unknown=True)
            validation = placed.between
            warnings += placed.warnings
            if not any(mapping.relation is Relation.EQUIVALENT for mapping in validation):
                raise InputError(f"{self.validation.path}: there is no equivalence to validate on")
        return known, validation, warnings

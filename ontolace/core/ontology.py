"""An ontology as Ontolace sees it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class LabelKind(StrEnum):
    """What a label is to its entity, from the most to the least trusted."""

    PREFERRED = "preferred"
    IRI = "iri"
    EXACT = "exact"
    SYNONYM = "synonym"
    RELATED = "related"
    BROAD = "broad"
    NARROW = "narrow"

    @property
    def is_name(self) -> bool:
        """Whether the label means the entity itself, and not something near it."""
        return self not in (LabelKind.RELATED, LabelKind.BROAD, LabelKind.NARROW)


#: The warning on a file whose format has no mark at its end.
MAY_BE_TRUNCATED = "The file ends in the middle of a line, and may be truncated"


#: Keeps the concepts that are not standard or not valid too.
ALL_CONCEPTS = "all"


class EntityKind(StrEnum):
    CLASS = "class"
    OBJECT_PROPERTY = "object_property"
    DATA_PROPERTY = "data_property"


@dataclass(frozen=True, slots=True)
class Label:
    written: str
    kind: LabelKind = LabelKind.PREFERRED
    language: str = ""


@dataclass(frozen=True, slots=True)
class Entity:
    """A class or a property. The first label is the one to display; links hold IRIs."""

    iri: str
    labels: tuple[Label, ...]
    kind: EntityKind = EntityKind.CLASS
    definition: str = ""
    deprecated: bool = False
    use_in_alignment: bool = True
    xrefs: tuple[str, ...] = ()
    alt_ids: tuple[str, ...] = ()
    replaced_by: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    #: skos:broader, which shapes a hierarchy but entails nothing.
    broader: tuple[str, ...] = ()
    disjoint_with: tuple[str, ...] = ()
    #: Existential restrictions, as (property, filler).
    related: tuple[tuple[str, str], ...] = ()
    #: Sets of classes that together imply this one: the parts of an intersection, or one member of a union.
    implied_by: tuple[tuple[str, ...], ...] = ()
    domains: tuple[str, ...] = ()
    ranges: tuple[str, ...] = ()
    #: The members of a domain or a range that is a union. Unlike those above, none of them is entailed.
    domain_includes: tuple[str, ...] = ()
    range_includes: tuple[str, ...] = ()
    inverse_of: tuple[str, ...] = ()
    #: What an obsolete term's editors suggest in its place, without vouching for it.
    consider: tuple[str, ...] = ()
    #: The identifier as its publisher writes it (skos:notation), such as 0111.
    code: str = ""
    #: What a table's further columns say of it, each as ``heading: value``.
    context: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.labels[0].written


@dataclass(frozen=True, slots=True)
class LabelChoice:
    """Says how a file is read: which properties give labels, which languages stay, and what a table holds."""

    labels: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    #: Plain ids and relative IRIs get their base from a file's name. Later releases keep the first one's.
    first_file: str = ""
    #: Of a table: roles of its columns as ``ROLE=HEADING``, its sheet, and the namespace of its plain ids.
    columns: tuple[str, ...] = ()
    sheet: str = ""
    namespace: str = ""
    #: Of OMOP's vocabularies: which concepts stay, as ``domain=D``, ``vocabulary=V`` and ``ALL_CONCEPTS``.
    concepts: tuple[str, ...] = ()
    #: Whether the imports of a local file are fetched.
    fetches_imports: bool = False

    @property
    def of_table(self) -> tuple[str, ...]:
        """What the user has said about a table, if anything."""
        said = self.sheet, self.namespace, *self.columns
        return said if any(said) else ()

    @classmethod
    def from_list(cls, saved: list[Any]) -> "LabelChoice":
        return cls(*(tuple(value) if isinstance(value, list) else value for value in saved))  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True)
class Ontology:
    """Classes and properties in IRI order. Links may name IRIs that the ontology does not define."""

    iri: str
    entities: tuple[Entity, ...]
    prefixes: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    #: Of reading the file: ``labels`` by property, ``obsolete`` terms, ``imports``, and what was ``skipped``.
    report: dict[str, Any] = field(default_factory=dict, compare=False)
    #: The version IRI or the version that the file states.
    release: str = field(default="", compare=False)

    @property
    def classes(self) -> list[Entity]:
        return [entity for entity in self.entities if entity.kind is EntityKind.CLASS]


@dataclass(frozen=True, slots=True)
class Version:
    """A stored, immutable version of an ontology."""

    id: str
    ontology: str
    number: int
    iri: str
    sha256: str
    file_name: str
    ingested_at: str
    classes: int
    properties: int
    prefixes: dict[str, str]
    warnings: tuple[str, ...]
    label_choice: LabelChoice
    report: dict[str, Any]
    #: The version of Ontolace's reader that made it.
    reader: int = field(default=1, compare=False)
    #: The version IRI or the version that the file states.
    release: str = field(default="", compare=False)
    #: If the version has no nodes of its own: the id of the later one from which its difference is kept.
    base: str = field(default="", compare=False)

    #: Where its file was fetched from, if it was.
    address: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.ontology}@{self.number}"

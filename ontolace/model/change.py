"""What differs between two versions of an ontology, or two runs of an alignment."""

from dataclasses import dataclass

from ontolace.model.mapping import Relation
from ontolace.model.serialising import Result

#: By its name in KGCL, the Knowledge Graph Change Language: how a change is told.
KINDS = {
    "ClassCreation": "was added",
    "ObjectPropertyCreation": "was added",
    "NodeCreation": "was added",
    "NodeDeletion": "was deleted",
    "NodeDirectMerge": "was merged into {new}",
    "NodeObsoletionWithDirectReplacement": "became obsolete, and is replaced by {new}",
    "NodeObsoletionWithNoDirectReplacement": "became obsolete, with no replacement",
    "NodeUnobsoletion": "is no longer obsolete",
    "NodeRename": "was renamed from {old}",
    "NewSynonym": "gained the {predicate} label {new}",
    "RemoveSynonym": "lost the {predicate} label {old}",
    "NewTextDefinition": "gained the definition: {new}",
    "RemoveTextDefinition": "lost its definition",
    "NodeTextDefinitionChange": "has another definition: {new}",
    "NodeMove": "was moved from {old} to {new}",
    "PlaceUnder": "was placed under {new}",
    "RemoveUnder": "is no longer under {old}",
    "EdgeCreation": "gained {predicate} {new}",
    "EdgeDeletion": "lost {predicate} {old}",
    "MappingCreation": "gained the xref {new}",
    "RemoveMapping": "lost the xref {old}",
    "NodeAnnotationChange": "has {predicate} {new} in place of {old}",
}


@dataclass(frozen=True, slots=True)
class Change:
    """One change to one entity. ``old`` and ``new`` hold texts or IRIs, and ``text`` tells it in words."""

    kind: str
    iri: str
    text: str
    predicate: str = ""
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()


@dataclass(frozen=True)
class MappingChange:
    """A mapping came or went for these ``causes``. If it replaced another, that pair is ``previous``."""

    subject: str
    object: str
    relation: Relation
    subject_label: str
    object_label: str
    reason: str
    causes: tuple[Change, ...] = ()
    previous: tuple[str, str] | None = None
    #: True if a reviewer's decision is the cause, and no change to an ontology.
    by_review: bool = False


@dataclass(frozen=True)
class Difference(Result):
    """Two versions or runs differ in this. ``retargeted`` mappings are added ones that replaced another."""

    source_changes: tuple[Change, ...] = ()
    target_changes: tuple[Change, ...] = ()
    added: tuple[MappingChange, ...] = ()
    removed: tuple[MappingChange, ...] = ()
    retargeted: tuple[MappingChange, ...] = ()

    @property
    def lists(self) -> dict[str, list[MappingChange]]:
        """Lists the changes by heading for people, with each re-targeted mapping only once."""
        replaced = {change.previous for change in self.retargeted}
        return {
            "Re-targeted": list(self.retargeted),
            "Removed": [change for change in self.removed if (change.subject, change.object) not in replaced],
            "Added": [change for change in self.added if not change.previous],
        }

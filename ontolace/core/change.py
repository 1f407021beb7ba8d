"""What differs between two versions of an ontology."""

from dataclasses import dataclass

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

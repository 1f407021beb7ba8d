"""Whether a class is still there, what took its place, and whether it still means what a reviewer saw."""

import hashlib
import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from ontolace.core.decision import Decision
from ontolace.core.iri import OBO
from ontolace.core.mapping import Mapping
from ontolace.core.ontology import Ontology
from ontolace.core.prefixes import OBO_ONLY
from ontolace.core.text import normalise

Pair = TypeVar("Pair", Mapping, Decision)


class EntityIndex:
    """Looks up what the classes of one version mean, and what has become of obsolete ones."""

    def __init__(self, ontology: Ontology) -> None:
        self.entities = {entity.iri: entity for entity in ontology.entities}

    def is_live(self, iri: str) -> bool:
        return iri in self.entities and not self.entities[iri].deprecated

    def successors(self, iri: str) -> list[str]:
        """Find the live classes that replace an obsolete or deleted one, however indirectly."""
        chain = [iri]
        for link in chain:
            if not self.is_live(link):
                stated = self.entities[link].replaced_by if link in self.entities else ()
                chain += [other for other in (*stated, *self.merged.get(link, ())) if other not in chain]
        return sorted(filter(self.is_live, chain[1:]))

    @cached_property
    def merged(self) -> dict[str, list[str]]:
        """Maps an IRI to the entities that absorbed it, and so have it as an ``alt_id``."""
        found = defaultdict(list)
        for entity in self.entities.values():
            for identifier in entity.alt_ids:
                prefix, _, local = identifier.partition(":")
                # An alt_id is usually of the entity's own ID space, which need not be OBO's.
                sibling = re.sub(r"[^/#_:]*$", "", entity.iri) + local
                is_same_space = prefix.lower() in sibling.lower() and not entity.iri.startswith(OBO)
                iri = (
                    identifier
                    if local.startswith("//")
                    else sibling
                    if is_same_space
                    else OBO_ONLY.expand(f"{prefix}:{local}")
                )
                found[iri].append(entity.iri)
        return found

    def fingerprint(self, iri: str) -> str:
        """Hash a class's label, definition and parents, for ``drift`` to compare later."""
        entity = self.entities[iri]
        parts = [("l", entity.label), ("d", entity.definition), *(("p", p) for p in self._parents(iri))]
        return " ".join(_hash(kind, text) for kind, text in parts if text)

    def drift(self, iri: str, fingerprint: str, label: str) -> str:
        """Say how a class's meaning has changed since a fingerprint was taken, or nothing if it has not.

        These are no change: a new synonym, a first definition, a further parent, a class put in above it,
        or a new name while the old one stays as a synonym.
        """
        if not self.is_live(iri):
            return f"{label} is obsolete" if iri in self.entities else f"{label} was deleted"
        entity, parents, before = self.entities[iri], self._parents(iri), fingerprint.split()
        above = [*parents, *(p for parent in parents for p in self._parents(parent))]
        names = ", ".join(self.entities[p].label if p in self.entities else p for p in parents)
        now = {
            "l": ([name.written for name in entity.labels if name.kind.is_name], f"renamed {entity.label}"),
            "d": ([entity.definition] * bool(entity.definition), "given another definition"),
            "p": (above, f"moved under {names}"),
        }
        changes = [
            what
            for kind, (texts, what) in now.items()
            if texts and (old := {part for part in before if part[0] == kind})
            if old.isdisjoint(_hash(kind, text) for text in texts)
        ]
        return f"{label} was {' and '.join(changes)}" if changes else ""

    def _parents(self, iri: str) -> tuple[str, ...]:
        return self.entities[iri].parents + self.entities[iri].broader if iri in self.entities else ()


class VersionPair:
    """The classes as they are in the source and the target version that a run uses."""

    def __init__(self, source: Ontology, target: Ontology) -> None:
        self.sides = EntityIndex(source), EntityIndex(target)

    def is_live(self, pair: tuple[str, str]) -> bool:
        return self.sides[0].is_live(pair[0]) and self.sides[1].is_live(pair[1])

    def labelled(self, pair: Pair) -> Pair:
        """Copy a pair with the labels that its classes have in these versions, if they are still there."""
        ends = zip(
            self.sides, (pair.subject, pair.object), (pair.subject_label, pair.object_label), strict=True
        )
        one, other = (side.entities[iri].label if side.is_live(iri) else old for side, iri, old in ends)
        return replace(pair, subject_label=one, object_label=other)

    def checked(self, decision: Decision) -> Decision:
        """Copy a decision with the reason why these versions reopen it, if they do."""
        home = self.sides[not decision.object and decision.subject not in self.sides[0].entities]
        reasons = [home.drift(decision.subject, decision.subject_hash, decision.subject_label)]
        if decision.object:
            reasons.append(self.sides[1].drift(decision.object, decision.object_hash, decision.object_label))
        return replace(decision, reopened="; ".join(filter(None, reasons)))


def _hash(kind: str, text: str) -> str:
    plain = text if kind == "p" else re.sub(r"[\s\-.,;]", "", normalise(text))
    return kind + hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:10]

"""Evidence from beside the labels: known mappings, bridges, initials and definitions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from ontolace.matcher.arrays import Flags, Floats, Ints, group_max, places_in, row_dots
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.idf import Idf
from ontolace.matcher.lace.bridges import Bridges
from ontolace.matcher.lace.label_pairs import ClassPairs
from ontolace.matcher.words import words


@dataclass(frozen=True)
class ExternalEvidence:
    pair: OntologyPair
    known: Ints
    bridges: dict[str, Bridges]
    #: The pairs in which one class is named by the initials of the other.
    spelt_out: Ints
    definitions: sparse.csr_array

    @classmethod
    def of(
        cls,
        pair: OntologyPair,
        known: Ints,
        bridges: dict[str, Bridges],
        spelt_out: Ints,
        definition_idf: Idf,
    ) -> Self:
        return cls(pair, known, bridges, spelt_out, definition_idf.vectors(definition_words(pair)))

    @property
    def pairs(self) -> Ints:
        """Rows of (source class, target class) that are candidates whatever their labels."""
        bridged = [pair for bridges in self.bridges.values() for pair in bridges]
        return np.concatenate([self.known, self.spelt_out, np.array(bridged, dtype=np.int64).reshape(-1, 2)])

    def is_known(self, table: ClassPairs) -> Flags:
        return self._among(table, self.known)

    def _among(self, table: ClassPairs, pairs: Ints) -> Flags:
        return np.isin(self.pair.codes(table.source, table.target), self.pair.codes(*pairs.T))

    def _trust(self, table: ClassPairs, bridges: Bridges) -> Floats:
        bridged = self.pair.codes(*np.array(list(bridges), np.int64).T)
        trust = np.array([*bridges.values(), 0], np.float32)
        return trust[places_in(bridged, self.pair.codes(table.source, table.target))]

    def evidence(self, table: ClassPairs) -> dict[str, Floats]:
        """A kind of evidence that this pair of ontologies cannot give is left out."""
        found, offset = (
            {"initials": self._among(table, self.spelt_out).astype(np.float32)},
            len(self.pair.source),
        )
        defined = np.diff(self.definitions.indptr) > 0
        if defined[:offset].any() and defined[offset:].any():
            found["definition"] = row_dots(
                self.definitions, table.source, self.definitions, offset + table.target
            )
        if self.bridges:
            named = {f"via {name}": self._trust(table, bridges) for name, bridges in self.bridges.items()}
            trust = np.max(list(named.values()), axis=0)
            sides = zip((table.source, table.target), self.pair.sides, strict=True)
            best = np.minimum(*(group_max(classes, trust, len(side))[classes] for classes, side in sides))
            found |= named | {
                "linked": trust,
                "bridge": trust**4,
                "bridged_elsewhere": (trust == 0) * best**4,
            }
        return found


def definition_words(pair: OntologyPair) -> list[tuple[str, ...]]:
    """List the words of each definition, for the source's classes and then for the target's."""
    return [words(e.definition.lower()) if e.definition else () for side in pair.sides for e in side.entities]

"""The mappings of one file or one alignment, with what is said about them as a whole."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field

from ontolace.core.crosswalk import Links, Placement, Target, code_in
from ontolace.core.decision import Decision, Verdict
from ontolace.core.mapping import Claim, Mapping, Relation

#: A set that is given no id gets one in this namespace.
MADE_UP_IDS = "https://w3id.org/sssom/mappings/"
#: Values by the names of SSSOM's slots. A tuple holds IRIs, which are written as CURIEs.
Slots = dict[str, str | tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Refusal:
    """A row of a file was not read as a mapping. Its ``place`` reads like ``line 7``."""

    place: str
    reason: str


@dataclass(frozen=True, slots=True)
class Statement:
    """What one row of a file says, be it a mapping, a rejection, or that a class has no match.

    An end is empty if it is no term, or cannot be read. ``relation`` is None for a predicate that is not
    understood. ``fields`` hold the row's texts, by the names in ``exchange.records``, and ``decision``
    is the row as a reviewer's decision.
    """

    place: str
    subject: str
    object: str
    relation: Relation | None
    verdict: Verdict
    fields: dict[str, str] = field(default_factory=dict, compare=False)
    decision: Decision | None = field(default=None, compare=False)

    @property
    def line(self) -> int | None:
        """JSON and Turtle are not read by lines."""
        kind, _, number = self.place.partition(" ")
        return int(number) if kind == "line" else None

    @property
    def said(self) -> tuple[str, str, Relation | None, Verdict]:
        """Two rows that say the same have this in common, wherever they stand."""
        return self.subject, self.object, self.relation, self.verdict

    @property
    def worded(self) -> str:
        """The row as its file spells it, for a message."""
        parts = [self.fields.get(part) for part in ("subject", "modifier", "relation", "object")]
        return " ".join(filter(None, parts if self.fields else (self.subject, self.relation, self.object)))

    @property
    def ends(self) -> frozenset[str]:
        return frozenset({self.subject, self.object} - {""})


@dataclass(frozen=True, slots=True)
class MappingSet:
    """Mappings with what a file says about them as a whole."""

    mappings: tuple[Mapping, ...]
    name: str = ""
    source_iri: str = ""
    target_iri: str = ""
    prefixes: tuple[tuple[str, str], ...] = ()
    date: str = ""
    warnings: tuple[str, ...] = ()
    refused: tuple[Refusal, ...] = ()
    #: Whether the file has a CURIE that only its ontologies can expand for certain.
    needs_ontologies: bool = False
    #: The prefixes that nothing defines, each with the place of its first use. Their CURIEs stay as written.
    undefined: tuple[tuple[str, str], ...] = ()
    decisions: tuple[Decision, ...] = ()
    #: Of a file that was read: every row, also those that are no mapping.
    statements: tuple[Statement, ...] = ()
    #: Of an SSSOM table: its bytes, and the text of the metadata file beside it.
    content: bytes = b""
    beside: str = ""
    #: To be written: what SSSOM says of the set, and of a claim's row or of its negation's (False).
    about: Slots = field(default_factory=dict)
    slots: dict[tuple[Claim, bool], Slots] = field(default_factory=dict)
    #: To be written in a sheet for review: the definitions, parents and runners-up of each claim.
    surroundings: dict[Claim, tuple[str, ...]] = field(default_factory=dict)
    #: To be written code by code: every source code, and the code and label of each target without a link.
    placements: tuple[Placement, ...] = ()
    unreached: tuple[tuple[str, str], ...] = ()
    #: Whether the file names its classes by plain codes, as a concordance does.
    has_plain_codes: bool = False

    #: The pairs of the mappings that a file only proposes, as Usagi's unapproved rows do.
    unchecked: frozenset[tuple[str, str]] = frozenset()
    #: The pairs whose relation the file does not state, and the reader has worked out.
    unstated: frozenset[tuple[str, str]] = frozenset()
    #: Whether the decisions on a subject name all its targets, so that any other is rejected.
    decides_whole_codes: bool = False

    @property
    def open_pairs(self) -> set[tuple[str, str]]:
        """The pairs whose rows leave open how they relate."""
        blank = (row for row in self.statements if row.fields and not row.fields.get("relation"))
        return {*self.unstated, *(row.said[:2] for row in blank)}

    @property
    def states_relations(self) -> bool:
        """A table may list its pairs, and leave open how they relate."""
        return not self.statements or any(
            row.fields.get("relation") or not row.fields for row in self.statements
        )

    @property
    def by_code(self) -> tuple[Placement, ...]:
        """Give the ``placements``. Without the ontologies, the mappings are all that is known of them."""
        if self.placements:
            return self.placements
        shapes, targets = Links(m.pair for m in self.mappings), defaultdict[str, list[Target]](list)
        for m in self.mappings:
            link = m.relation, m.score, True, str(m.status), shapes.shape(m.pair)
            targets[m.subject].append(Target(m.object, code_in(m.object), m.object_label, *link))
        labels = {m.subject: m.subject_label for m in self.mappings}
        return tuple(
            Placement(i, code_in(i), labels[i], own[0].status, tuple(own)) for i, own in targets.items()
        )

    @property
    def iri(self) -> str:
        """The set's IRI is an identifier that changes with the mappings."""
        content = repr([(*mapping.claim, mapping.score) for mapping in self.mappings])
        return MADE_UP_IDS + hashlib.sha256(content.encode()).hexdigest()[:32]

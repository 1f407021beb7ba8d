"""Spells a new row as a curated file spells its other rows."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ontolace.core.curated import Cells
from ontolace.core.decision import Verdict
from ontolace.core.iri import is_iri, namespace_of
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.mapping_set import Slots
from ontolace.core.ontology import Ontology
from ontolace.core.people import ORCID
from ontolace.core.prefixes import STANDARD_PREFIXES, Prefixes
from ontolace.curation.file_claims import FileClaims
from ontolace.exchange.formats import curies_for
from ontolace.exchange.relations import NO_TERM, SKOS_PREDICATES
from ontolace.exchange.sssom_table import SssomTable

_ENDS = ("subject", "object")
#: If all the rows about the two ontologies agree on one of these, a new row has that value too.
_CONSTANT = (
    *(f"{end}_{part}" for end in _ENDS for part in ("source", "type", "category")),
    *("license", "mapping_provider", "mapping_source", "creator_id", "creator_label"),
)


class IdSpeller:
    """Writes IRIs with a file's prefixes, and adds one to the file where it has none that fits."""

    def __init__(self, table: SssomTable, ontologies: Sequence[Ontology]) -> None:
        self._table, self._ontologies = table, ontologies
        self._usual = [
            ("orcid", ORCID),
            *(declared for ontology in ontologies for declared in ontology.prefixes.items()),
        ]
        self._plain = curies_for({}, ontologies)
        #: By namespace: how the file's rows begin the ids in it, and what that stands for.
        self._habits: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for row in (row.statement for row in table.rows if row.statement):
            for iri, written in ((row.subject, row.fields["subject"]), (row.object, row.fields["object"])):
                prefix, _, local = written.partition(":")
                if iri and (is_iri(written) or iri.endswith(local)):
                    habit = ("", "") if is_iri(written) else (f"{prefix}:", iri.removesuffix(local))
                    self._habits[namespace_of(iri)][habit] += 1

    def __call__(self, iri: str) -> str:
        for (start, space), _ in self._habits[namespace_of(iri)].most_common():
            if iri.startswith(space) and (not start or Prefixes.is_plain(iri.removeprefix(space))):
                return start + iri.removeprefix(space)
        prefixes = Prefixes(self._usual, self._table.prefixes)
        prefix, _, local = (curie := prefixes.strict_curie(iri)).partition(":")
        space = prefixes.used[prefix]
        declared = [
            (len(declared), name)
            for name, declared in self._table.prefixes.items()
            if iri.startswith(declared) and len(declared) >= len(space)
        ]
        if declared:
            length, name = max(declared, key=lambda found: found[0])
            return f"{name}:{iri[length:]}"
        if prefix in STANDARD_PREFIXES:
            return curie
        if not self._table.prefixes:
            return curie if prefix == "orcid" or self._plain.expand(curie, "") == iri else iri
        if all(name == name.lower() for name in self._table.prefixes.keys() - STANDARD_PREFIXES.keys()):
            prefix = prefix.lower()
        self._table.add_prefix(prefix, space)
        return f"{prefix}:{local}"


class RowStyle:
    """Learns the direction, the predicates and the constants of the rows about the two ontologies."""

    def __init__(self, table: SssomTable, claims: FileClaims, ontologies: Sequence[Ontology]) -> None:
        self._table, self._ontologies, self._spelt = table, ontologies, IdSpeller(table, ontologies)
        self._source = {entity.iri for entity in ontologies[0].entities}
        pairs = [row for row in claims.rows if row.verdict is not Verdict.NO_MATCH]
        self._is_reversed = 2 * sum(map(claims.is_forward, pairs)) < len(pairs)
        alike = {row.place for row in pairs if claims.is_forward(row) != self._is_reversed}
        cells = [table.cells(row) for row in table.rows if row.statement and row.statement.place in alike]
        values = {column: {row_cells.get(column, "") for row_cells in cells} for column in _CONSTANT}
        self._constants: Slots = {column: min(seen) for column, seen in values.items() if len(seen) == 1}
        self._predicates: dict[Relation | None, str] = {}
        for rows in (claims.found.statements, pairs):
            counts = Counter((row.relation, row.fields["relation"]) for row in rows if row.fields["relation"])
            self._predicates |= dict(key for key, _ in reversed(counts.most_common()))

    def claim(self, mapping: Mapping, is_forward: bool | None = None) -> Slots:
        """Fill in what a row says, in the direction of the file's rows unless one is given.

        A mapping without an object says that its subject has no match.
        """
        is_forward = not self._is_reversed if is_forward is None else is_forward
        turned = mapping if is_forward == (mapping.subject in self._source) else mapping.reversed()
        slots: Slots = {
            "subject_id": (turned.subject or NO_TERM,),
            "subject_label": turned.subject_label,
            "predicate_id": self._predicates.get(turned.relation, SKOS_PREDICATES[turned.relation]),
            "predicate_label": "",
            "object_id": (turned.object or NO_TERM,),
            "object_label": turned.object_label,
        }
        return slots

    def sources(self) -> Slots:
        """Fill in where a new row's classes come from."""
        slots: Slots = {}
        for end, ontology in zip(_ENDS, self._ontologies[:: -1 if self._is_reversed else 1], strict=True):
            slots |= {
                f"{end}_source": (ontology.iri,) if ontology.iri else "",
                f"{end}_source_version": ontology.release,
            }
        return slots | self._constants

    def cells(self, slots: Slots) -> Cells:
        """Spell the slots that the file has columns for."""
        return {
            slot: value if isinstance(value, str) else "|".join(map(self._spelt, value))
            for slot, value in slots.items()
            if slot in self._table.columns
        }

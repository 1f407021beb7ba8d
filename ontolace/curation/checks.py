"""Finds what is wrong with single rows of a mapping file, and with rows that repeat or contradict others."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ontolace.core.decision import Verdict
from ontolace.core.entity_index import EntityIndex, VersionPair
from ontolace.core.ids import Ids
from ontolace.core.iri import is_vocabulary, namespace_of
from ontolace.core.mapping import Mapping, Relation
from ontolace.core.mapping_set import MappingSet, Slots, Statement
from ontolace.core.ontology import Entity, LabelKind, Ontology
from ontolace.core.prefixes import STANDARD_PREFIXES, Prefixes
from ontolace.core.text import collapse, normalise
from ontolace.curation.file_claims import FileClaims
from ontolace.curation.results import ProblemKind
from ontolace.exchange.relations import relation_named
from ontolace.exchange.rows import score_in
from ontolace.exchange.slots import JUSTIFICATIONS
from ontolace.matcher.vetoes import veto
from ontolace.matcher.words import words

_ENDS = ("subject", "object")
_OBSOLETE = re.compile(r"(?i)^obsolete[ _:.]+|\s*\((obsolete|deprecated)\)$")
_HIERARCHICAL = (Relation.EQUIVALENT, Relation.NARROWER, Relation.BROADER)


@dataclass(frozen=True)
class RowFinding:
    """A problem with a ``row``.

    Its ``fix`` gives new cells, with IRIs in tuples, and is empty to delete it.
    """

    kind: ProblemKind
    row: Statement
    message: str
    others: Sequence[Statement] = ()
    fix: Slots | None = None


class Checks:
    """Checks each row by itself and against the others. An id of a third ontology is passed over."""

    def __init__(self, found: MappingSet, ontologies: Sequence[Ontology]) -> None:
        self._found, self._ontologies, self._present = found, ontologies, VersionPair(*ontologies)
        self._prefixes = Prefixes(
            [*(prefix for o in ontologies for prefix in o.prefixes.items()), *found.prefixes]
        )
        self.claims = FileClaims(found, self._present)

    @cached_property
    def strangers(self) -> list[str]:
        """Lists, for each row that has an id of a third ontology, that id's namespace."""
        foreign = (
            [end for end in sorted(row.ends) if not (self._side_of(end) or self._respelt(end))]
            for row in self._found.statements
        )
        return [namespace_of(ends[0]) for ends in foreign if ends]

    @property
    def fits(self) -> bool:
        """Whether any row joins the two ontologies, unless no row joins anything."""
        pairs = [row for row in self._found.statements if len(row.ends) == 2]
        sides = ([self._side_of(end) or self._respelt(end) for end in row.ends] for row in pairs)
        return not pairs or any(all(spaces) for spaces in sides)

    def findings(self) -> Iterator[RowFinding]:
        rows = self._found.statements
        is_justified = b"mapping_justification" in self._found.content or any(
            r.fields.get("justification") for r in rows
        )
        for row in rows:
            yield from (
                RowFinding(ProblemKind.UNREADABLE, row, fault) for fault in _faults(row, is_justified)
            )
            for end in _ENDS:
                yield from self._of_term(row, end)
        yield from self._duplicates()
        yield from self._contradictions()

    def _of_term(self, row: Statement, end: str) -> Iterator[RowFinding]:
        iri, written = getattr(row, end), row.fields.get(end) or getattr(row, end)
        if not iri:
            if (
                row.verdict is not Verdict.NO_MATCH
                and "literal" not in "".join(row.fields.get(f"{e}_type", "") for e in _ENDS).lower()
            ):
                prefix, colon, _ = written.partition(":")
                why = (
                    f"The curie_map does not define the prefix {prefix}"
                    if colon
                    else f"The {end} is no IRI or CURIE"
                )
                yield RowFinding(ProblemKind.UNREADABLE, row, why + f" ({written})" * bool(written))
        elif meant := self._respelt(iri):
            message = f"{written} is in neither ontology. It is another spelling of {self._named(meant)}"
            yield RowFinding(ProblemKind.UNKNOWN_ID, row, message, fix={f"{end}_id": (meant.iri,)})
        elif side := self._side_of(iri):
            if side.is_live(iri):
                yield from self._of_label(row, end, written, side)
            else:
                yield self._of_lost(row, end, written, side)

    def _respelt(self, iri: str) -> Entity | None:
        """Find the one entity that an unknown IRI names with another scheme, or through a resolver."""
        if any(iri in side.entities for side in self._present.sides):
            return None
        entities, ids = self._ids
        found = {entities[place].iri: entities[place] for place in ids.find(iri)}
        return found.popitem()[1] if len(found) == 1 else None

    @cached_property
    def _ids(self) -> tuple[list[Entity], Ids]:
        entities = [entity for ontology in self._ontologies for entity in ontology.entities]
        return entities, Ids((entity.iri, self._prefixes.curie(entity.iri), "") for entity in entities)

    def _of_lost(self, row: Statement, end: str, written: str, side: EntityIndex) -> RowFinding:
        iri = getattr(row, end)
        entity, heirs = side.entities.get(iri), side.successors(iri)
        if not (entity or heirs):
            label = row.fields.get(f"{end}_label", "")
            alike = " or ".join(self._named(namesake) for namesake in self._labelled(label, side)[:3])
            hint = f"; {alike} has that label" * bool(alike)
            return RowFinding(
                ProblemKind.UNKNOWN_ID,
                row,
                f"{written}{f' ({label})' * bool(label)} is in neither ontology{hint}",
            )
        fate, names = (
            "is obsolete" if entity else "was merged",
            " and ".join(self._named(side.entities[h]) for h in heirs),
        )
        considered = [
            side.entities[suggested]
            for suggested in (entity.consider if entity else ())
            if side.is_live(suggested)
        ]
        advice = f"; its editors suggest {' or '.join(map(self._named, considered))}" * bool(considered)
        foreign = [
            self._prefixes.curie(h) for h in (entity.replaced_by if entity else ()) if h not in side.entities
        ]
        if foreign and not heirs:
            names = f"{' and '.join(foreign)}, which is in another ontology"
        message = f"{written} {fate}, " + (
            f"and is replaced by {names}" if names else f"with no replacement{advice}"
        )
        # What is not the same as a class may well be the same as the class that absorbed it.
        is_safe = len(heirs) == 1 and row.verdict is Verdict.ACCEPT
        label = row.fields.get(f"{end}_label", "")
        if (
            label
            and entity
            and _has_label(entity)
            and not any(_is_called(holder, label) for holder in (entity, *map(side.entities.get, heirs)))
        ):
            message, is_safe = f'{message}. It was not called "{label}", so the id may be the mistake', False
        fix: Slots | None = (
            {f"{end}_id": (heirs[0],), f"{end}_label": side.entities[heirs[0]].label} if is_safe else None
        )
        return RowFinding(ProblemKind.OBSOLETE_ID, row, message, fix=fix)

    def _of_label(self, row: Statement, end: str, written: str, side: EntityIndex) -> Iterator[RowFinding]:
        entity, label = side.entities[getattr(row, end)], _composed(row.fields.get(f"{end}_label", ""))
        preferred = [_composed(name.written) for name in entity.labels if name.kind is LabelKind.PREFERRED]
        if not label or not preferred or label in preferred or label.removeprefix("'") in preferred:
            return
        message = f'{written} is called "{entity.label}", not "{label}"'
        if _is_called(entity, label):
            yield RowFinding(ProblemKind.CHANGED_LABEL, row, message, fix={f"{end}_label": entity.label})
            return
        # The id may be the mistake, or may have been given to something else. A new label would hide that.
        namesakes = self._labelled(label, side)
        question = f"Is {self._named(namesakes[0])} meant?" if namesakes else "Does the mapping still hold?"
        yield RowFinding(ProblemKind.CHANGED_LABEL, row, f"{message}. {question}")

    def _duplicates(self) -> Iterator[RowFinding]:
        """SSSOM has one row for each justification of a mapping."""
        first: dict[object, Statement] = {}
        for row in self._found.statements:
            if (row.subject and row.object) or row.verdict is Verdict.NO_MATCH:
                # owl:equivalentClass beside skos:exactMatch says more than either alone.
                family = row.fields.get("relation", "").partition(":")[0]
                sources = [
                    row.fields.get(f"{end}_source") for end in _ENDS if row.verdict is Verdict.NO_MATCH
                ]
                earlier = first.setdefault(
                    (_turned(row), family, row.verdict, row.fields.get("justification"), *sources), row
                )
                if earlier is not row:
                    yield RowFinding(
                        ProblemKind.DUPLICATE, row, f"This repeats {earlier.place}", [earlier], fix={}
                    )

    def _contradictions(self) -> Iterator[RowFinding]:
        about: dict[frozenset[str], list[Statement]] = defaultdict(list)
        for row in self._found.statements:
            if len(row.ends) == 2:
                if other := next((earlier for earlier in about[row.ends] if _contradict(earlier, row)), None):
                    yield RowFinding(
                        ProblemKind.CONTRADICTION,
                        row,
                        f"This says {row.worded}, but {other.place} says {other.worded}",
                        [other],
                    )
                about[row.ends].append(row)
        alone = {min(row.ends): row for row in self.claims.rows if row.verdict is Verdict.NO_MATCH}
        for row in self.claims.rows:
            if row.verdict is Verdict.ACCEPT and row.relation is Relation.EQUIVALENT:
                for denial in (alone[end] for end in sorted(row.ends & alone.keys())):
                    earlier, later = sorted(
                        (row, denial), key=lambda statement: int(statement.place.rpartition(" ")[2])
                    )
                    message = f"This says {later.worded}, but {earlier.place} says {earlier.worded}"
                    yield RowFinding(ProblemKind.CONTRADICTION, later, message, [earlier])

    def _side_of(self, iri: str) -> EntityIndex | None:
        holders = [side for side in self._present.sides if iri in side.entities]
        holders = holders or [
            side
            for side, spaces in zip(self._present.sides, self._spaces, strict=True)
            if namespace_of(iri) in spaces
        ]
        return next(
            filter(lambda side: side.is_live(iri) or side.successors(iri), holders),
            holders[0] if holders else None,
        )

    @cached_property
    def _spaces(self) -> list[set[str]]:
        """An ontology answers for its main namespace, and for those in which it has most of the file's ids.

        So one that only imports a few classes of a third is not taken to define all of them.
        """
        ids, found = {end for row in self._found.statements for end in row.ends}, []
        used = Counter(map(namespace_of, ids))
        for side in self._present.sides:
            counts = Counter(namespace_of(iri) for iri in side.entities if not is_vocabulary(iri))
            known = Counter(namespace_of(iri) for iri in ids if iri in side.entities)
            found.append(
                {*dict(counts.most_common(1)), *(space for space in known if 2 * known[space] > used[space])}
            )
        return found

    def _labelled(self, label: str, side: EntityIndex) -> list[Entity]:
        return self._by_label[self._present.sides.index(side)].get(normalise(label), []) if label else []

    @cached_property
    def _by_label(self) -> list[dict[str, list[Entity]]]:
        found: list[dict[str, list[Entity]]] = [defaultdict(list), defaultdict(list)]
        for index, ontology in zip(found, self._ontologies, strict=True):
            for entity in ontology.entities:
                if not entity.deprecated:
                    index[normalise(entity.label)].append(entity)
        return found

    def _named(self, entity: Entity) -> str:
        return f"{self._prefixes.curie(entity.iri)} ({entity.label})"


def _faults(row: Statement, needs_justification: bool) -> Iterator[str]:
    """Find the cells beside the two ids that SSSOM does not allow."""
    fields = row.fields
    predicate, modifier, score = (fields.get(key, "") for key in ("relation", "modifier", "score"))
    if modifier.lower() not in ("", "not"):
        yield f"The predicate_modifier is {modifier!r}; write Not, or nothing"
    elif len(row.ends) == 2 and not (row.relation or predicate or not fields):
        yield "The predicate is empty"
    if re.fullmatch(
        r"(?i)skos:(?!(broader|narrower|related)(Transitive)?$).*", predicate
    ) and not relation_named(predicate):
        yield f"SKOS has no predicate {predicate}"
    justification = fields.get("justification", "")
    if needs_justification and re.sub(
        rf"^(semapv:|{STANDARD_PREFIXES['semapv']})", "", justification, count=1
    ) not in JUSTIFICATIONS - {justification}:
        said = (
            f"SSSOM has no mapping_justification {justification}"
            if justification
            else "The mapping_justification is empty"
        )
        yield f"{said}; write one such as semapv:ManualMappingCuration"
    if (value := score_in(score)) is not None and not 0 <= value <= 1:
        yield f"The confidence is {score!r}; write a number from 0 to 1"
    if not re.fullmatch(r"(\d{4}-\d\d-\d\d.*)?", fields.get("date", "")):
        yield f"The date is {fields['date']!r}; write it as YYYY-MM-DD"


def _turned(row: Statement) -> tuple[object, ...]:
    """Give a row's claim in one direction, whichever it is written in."""
    if not row.relation:
        return row.subject, row.object, row.fields.get("relation")
    mapping = Mapping(row.subject, row.object, row.relation)
    return min(mapping.both_ways)


def _has_label(entity: Entity) -> bool:
    return any(name.kind is LabelKind.PREFERRED for name in entity.labels)


def _is_called(entity: Entity | None, label: str) -> bool:
    """Say whether a label is one of a class's names, but for case, plurals and spelling."""

    def plain(text: str) -> tuple[str, ...]:
        return words(normalise(_OBSOLETE.sub("", text)))

    names = [name.written for name in (entity.labels if entity else ()) if name.kind.is_name]
    return any(
        plain(name) == plain(label) and not veto(_OBSOLETE.sub("", name), _OBSOLETE.sub("", label))
        for name in names
    )


def _composed(label: str) -> str:
    """An accent may be part of its letter, or follow it."""
    return unicodedata.normalize("NFC", collapse(label))


def _contradict(one: Statement, other: Statement) -> bool:
    if _turned(one) == _turned(other):
        return {one.verdict, other.verdict} == {Verdict.ACCEPT, Verdict.REJECT}
    return all(row.verdict is Verdict.ACCEPT and row.relation in _HIERARCHICAL for row in (one, other))

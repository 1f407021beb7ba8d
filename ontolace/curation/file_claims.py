"""What a mapping file says about two ontologies, and whether that agrees with a decision."""

from collections import defaultdict
from functools import cached_property

from ontolace.core.decision import Decision, Verdict
from ontolace.core.entity_index import VersionPair
from ontolace.core.iri import namespace_of, short_name
from ontolace.core.mapping import Relation
from ontolace.core.mapping_set import MappingSet, Statement
from ontolace.exchange.identifiers import Curies

#: These can hold beside any other relation.
_LOOSE = (Relation.CLOSE, Relation.RELATED)


class FileClaims:
    """The rows that join a class of each ontology, or say that one has no match in the other."""

    def __init__(self, found: MappingSet, present: VersionPair) -> None:
        self.found, self._present = found, present
        self.curies = Curies(dict(found.prefixes), (), ())
        self._by_end: dict[str, list[Statement]] = defaultdict(list)
        self._by_ends: dict[frozenset[str], list[Statement]] = defaultdict(list)
        for statement in found.statements:
            self._by_ends[statement.ends].append(statement)
            for end in statement.ends:
                self._by_end[end].append(statement)
        self.rows = list(filter(self.is_about_both, found.statements))

    def is_about_both(self, statement: Statement) -> bool:
        if statement.verdict is not Verdict.NO_MATCH:
            return self.is_forward(statement) or self._leads(statement.object, statement.subject)
        term = statement.subject or statement.object
        sides = [number for number, side in enumerate(self._present.sides) if term in side.entities]
        return bool(sides) and not self._is_third(statement, 1 - sides[0])

    def is_forward(self, statement: Statement) -> bool:
        """Say whether a row leads from the source to the target."""
        return self._leads(statement.subject, statement.object)

    def supporting(self, decision: Decision) -> list[Statement]:
        """List the rows that say what a decision says."""
        return [
            row
            for row in self._about(decision)
            if _is_same(row, decision) and row.verdict is decision.verdict
        ]

    def opposing(self, decision: Decision) -> list[Statement]:
        """List the rows that cannot stand beside a decision."""
        rows = [row for row in self._about(decision) if _opposes(row, decision)]
        if self.supporting(decision):
            rows = [
                row
                for row in rows
                if _is_same(row, decision) or not {row.relation, decision.predicate} & {*_LOOSE}
            ]
        return rows

    def outdated(self, decision: Decision) -> list[Statement]:
        """List the rows that map a decision's classes, but name one of them by an id that it has replaced."""
        found = []
        for this, other, side in zip(
            decision.claim[:2], decision.claim[1::-1], self._present.sides[::-1], strict=True
        ):
            for row in self._by_end.get(this, ()) if side.is_live(other) and other in self._heirs else ():
                if row.verdict is Verdict.ACCEPT and any(
                    other in side.successors(end) for end in row.ends - {this}
                ):
                    found.append(row)
        return found

    def covers(self, subject: str, other: str) -> bool:
        """Say whether the file has any row on a pair, or says that one of its classes has no match."""
        alone = (row for end in (subject, other) for row in self._by_ends.get(frozenset([end]), ()))
        return frozenset((subject, other)) in self._by_ends or any(map(self.is_about_both, alone))

    def rivals(self, decision: Decision) -> list[Statement]:
        """List the rows that give an accepted equivalence's subject another equivalent."""
        if decision.verdict is not Verdict.ACCEPT or decision.predicate is not Relation.EQUIVALENT:
            return []
        alone = Decision(decision.subject, "", Verdict.NO_MATCH)
        return [row for row in self.opposing(alone) if row.ends != decision.ends]

    def _about(self, decision: Decision) -> list[Statement]:
        """List the rows on a decision's pair or on one of its classes alone, or all on a class with
        no match.
        """
        keys = decision.ends, *(frozenset([end]) for end in sorted(decision.ends))
        rows = (
            [row for key in keys for row in self._by_ends.get(key, ())]
            if decision.object
            else self._by_end.get(decision.subject, [])
        )
        return list(filter(self.is_about_both, rows))

    def _leads(self, one: str, other: str) -> bool:
        return one in self._present.sides[0].entities and other in self._present.sides[1].entities

    def _is_third(self, no_match: Statement, side: int) -> bool:
        """Say whether a file shows that the ontology in which a class has no match is not this side's."""
        end = "object" if no_match.subject else "subject"
        if not (source := no_match.fields.get(f"{end}_source")):
            return False
        if terms := self._terms_by_source.get((end, source)):
            return terms.isdisjoint(self._present.sides[side].entities)
        name = short_name(source).lower()
        spaces = {space for prefix, space in self.found.prefixes if prefix.lower() == name}
        return bool(spaces) and spaces.isdisjoint(self._namespaces[side])

    @cached_property
    def _heirs(self) -> set[str]:
        """These classes replace one that the file names."""
        return {heir for end in self._by_end for side in self._present.sides for heir in side.successors(end)}

    @cached_property
    def _terms_by_source(self) -> dict[tuple[str, str], set[str]]:
        found = defaultdict(set)
        for row in self.found.statements:
            for end, term in (("subject", row.subject), ("object", row.object)):
                if term:
                    found[end, row.fields.get(f"{end}_source", "")].add(term)
        return found

    @cached_property
    def _namespaces(self) -> list[set[str]]:
        """Lists, for each side, the file's namespaces in which it has a class."""
        spaces = {space for _, space in self.found.prefixes}
        namespaces = [set(map(namespace_of, side.entities)) for side in self._present.sides]
        return [
            {s for s in spaces if any(s.startswith(n) or n.startswith(s) for n in names)}
            for names in namespaces
        ]


def _is_same(row: Statement, decision: Decision) -> bool:
    """Say whether a row is about a decision's very claim, for it or against it."""
    if not decision.object:
        return row.verdict is Verdict.NO_MATCH and row.ends == decision.ends
    return row.said[:3] in decision.mapping.both_ways


def _opposes(row: Statement, decision: Decision) -> bool:
    is_mapping = row.verdict is Verdict.ACCEPT and row.relation is not None
    if decision.verdict is Verdict.NO_MATCH:
        return is_mapping and row.relation is Relation.EQUIVALENT
    if decision.verdict is not Verdict.ACCEPT:
        return decision.verdict is Verdict.REJECT and is_mapping and _is_same(row, decision)
    if row.verdict is Verdict.NO_MATCH:
        return decision.predicate is Relation.EQUIVALENT
    return (
        row.verdict is Verdict.REJECT if _is_same(row, decision) else is_mapping and row.ends == decision.ends
    )

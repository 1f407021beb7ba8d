"""Checks a mapping file against two releases, and makes the corrections that are safe."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ontolace.alignment.coherence import repair_mappings
from ontolace.core.decision import Verdict
from ontolace.core.errors import InputError
from ontolace.core.files import reading
from ontolace.core.mapping import Mapping
from ontolace.core.mapping_set import MappingSet, Statement
from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings
from ontolace.curation.checks import Checks, RowFinding
from ontolace.curation.results import LintResult, Problem, ProblemKind
from ontolace.curation.row_style import IdSpeller
from ontolace.curation.write_back import editable, write_in_place
from ontolace.exchange.formats import read_kept, read_mappings, with_lines
from ontolace.exchange.sssom_table import SssomTable
from ontolace.repair.merge import Merge
from ontolace.repair.side_effects import side_effects
from ontolace.storage.home import Home
from ontolace.storage.ontology_inputs import LoadedPair

#: These are problems of a row together with others, which a new id can bring about.
_AMONG_ROWS = (ProblemKind.CONTRADICTION, ProblemKind.EQUIVALENT_CLASSES, ProblemKind.INCOHERENCE)


class Lint:
    """One check of one file. A fix is tried out in memory before it counts as safe."""

    def __init__(self, sides: LoadedPair, path: Path, settings: Settings, tracker: Tracker) -> None:
        self._sides, self._path, self._settings, self._tracker = sides, path, settings, tracker
        self._ontologies, self._warnings = [side.ontology for side in sides], dict[str, None]()

    def run(self, fix: bool, home: Home) -> LintResult:
        path = self._path
        found = (
            editable(path, self._sides)
            if fix
            else read_mappings(path, ontologies=self._ontologies, lenient=True)
        )
        found = with_lines(found, path)
        checks = Checks(found, self._ontologies)
        spaces = ", ".join(space for space, _ in Counter(checks.strangers).most_common(3))
        if not checks.fits:
            raise InputError(
                f"{path}: no row joins the two ontologies, which lack {spaces}. Are these the right ones?"
            )
        if spaces:
            note = f"{len(checks.strangers):,} row(s) have an id of another ontology"
            self._warnings[f"{note}, which was not checked ({spaces})"] = None
        findings, fixed, copy = self._findings(found), list[RowFinding](), None
        with reading(path):
            findings = self._vetted(findings, found)
            if fix and (fixed := [finding for finding in findings if finding.fix is not None]):
                table = self._mended(found, fixed)
                copy = write_in_place(table, found, path, home)
                found = self._read(table)
                findings = self._vetted(self._findings(found), found)
        return LintResult(
            _problems(findings), _problems(fixed), len(found.statements), tuple(self._warnings), copy
        )

    def _findings(self, found: MappingSet) -> list[RowFinding]:
        checks = Checks(found, self._ontologies)
        return [*checks.findings(), *self._logical(checks)]

    def _logical(self, checks: Checks) -> Iterator[RowFinding]:
        """Find the classes that the rows make unsatisfiable, or equivalent within one ontology."""
        rows: dict[Mapping, Statement] = {}
        merge = Merge(self._ontologies[0], self._ontologies[1], ())
        for row in checks.claims.rows:
            is_live = not any(merge.entities[end].deprecated for end in row.ends)
            if row.verdict is Verdict.ACCEPT and row.relation and is_live:
                mapping = Mapping(
                    row.subject, row.object, row.relation, kind=merge.entities[row.subject].kind
                )
                rows.setdefault(mapping if checks.claims.is_forward(row) else mapping.reversed(), row)
        by_pair = defaultdict(list)
        for mapping, row in rows.items():
            by_pair[mapping.pair].append(row)
        # Of rows that conflict, the later one is blamed.
        ranked = [
            replace(mapping, score=1 - number / (10 * len(rows))) for number, mapping in enumerate(rows)
        ]
        repair = repair_mappings(self._sides, ranked, (), self._settings, self._tracker)
        self._warnings |= dict.fromkeys(repair.warnings)
        for candidate in repair.removed:
            row, pairs = (
                rows[replace(candidate.mapping, score=None)],
                candidate.conflict.mappings if candidate.conflict else (),
            )
            others = [by_pair[pair][0] for pair in pairs if pair != candidate.mapping.pair]
            yield RowFinding(ProblemKind.INCOHERENCE, row, candidate.reason + _with(others), others)
        flagged = defaultdict(list)
        statements, flags = (
            list(rows.values()),
            side_effects(Merge(self._ontologies[0], self._ontologies[1], list(rows))),
        )
        for number in sorted(flags):
            flagged[flags[number].text].append(statements[number])
        for text, (*others, row) in flagged.items():
            yield RowFinding(ProblemKind.EQUIVALENT_CLASSES, row, text + _with(others), others)

    def _vetted(self, findings: list[RowFinding], found: MappingSet) -> list[RowFinding]:
        """Withdraw the fixes that are not safe after all."""
        if not found.content:
            return [replace(finding, fix=None) for finding in findings]
        table = SssomTable(found)
        cells = {row.statement.place: table.cells(row) for row in table.rows if row.statement}
        vetted = [
            replace(f, fix=None, message=f"{f.message}, but with other details")
            if f.kind is ProblemKind.DUPLICATE
            and not _adds_nothing(cells[f.row.place], cells[f.others[0].place])
            else f
            for f in findings
        ]
        if not (moves := [f for f in vetted if f.kind is ProblemKind.OBSOLETE_ID and f.fix]):
            return vetted
        tried = self._read(self._mended(found, moves))
        place = {new.place: old.place for old, new in zip(found.statements, tried.statements, strict=True)}
        harm = {
            place[row.place]: f
            for f in self._findings(tried)
            if f.kind in (*_AMONG_ROWS, ProblemKind.DUPLICATE)
            for row in (f.row, *f.others)
        }
        return [
            replace(
                f,
                fix=None,
                message=f"{f.message}. With that id, the row would have the problem {harm[f.row.place].kind}",
            )
            if f.kind is ProblemKind.OBSOLETE_ID and f.fix and f.row.place in harm
            else f
            for f in vetted
        ]

    def _mended(self, found: MappingSet, findings: Sequence[RowFinding]) -> SssomTable:
        table = SssomTable(found)
        rows, spelt = (
            {row.statement.place: row for row in table.rows if row.statement},
            IdSpeller(table, self._ontologies),
        )
        for finding in findings:
            row, fix = rows[finding.row.place], finding.fix or {}
            row.is_removed |= not fix
            now = table.cells(row)
            table.change(
                row,
                {slot: v if isinstance(v, str) else spelt(v[0]) for slot, v in fix.items() if now.get(slot)},
            )
        return table

    def _read(self, table: SssomTable) -> MappingSet:
        return read_kept(table.to_bytes(), table.beside, self._ontologies)


def _adds_nothing(later: dict[str, str], earlier: dict[str, str]) -> bool:
    return all(value in ("", earlier[column]) for column, value in later.items())


def _with(others: Sequence[Statement]) -> str:
    return f", together with {', '.join(row.place for row in others)}" * bool(others)


def _problems(findings: Sequence[RowFinding]) -> tuple[Problem, ...]:
    problems = (
        Problem(
            f.kind,
            f.row.line,
            f.message if f.row.line else f"{f.row.place.capitalize()}: {f.message}",
            tuple(row.line for row in f.others if row.line),
            f.fix is not None,
        )
        for f in findings
    )
    return tuple(sorted(problems, key=lambda problem: problem.line or 0))

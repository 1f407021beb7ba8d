"""Alignments, their runs and their edges in the graph."""

import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from ontolace.core.curated import CuratedSet, Intake
from ontolace.core.decision import Decision
from ontolace.core.entity_index import VersionPair
from ontolace.core.errors import DatabaseError, InputError
from ontolace.core.mapping import Candidate, Mapping, mapped
from ontolace.core.ontology import Version
from ontolace.core.review_state import ReviewState
from ontolace.core.run import Run, RunRecord
from ontolace.core.trained import TrainingExample
from ontolace.cypher.connection import Connection, Row, Transaction
from ontolace.cypher.decisions import decisions_in, node_of
from ontolace.cypher.edges import (
    as_proposed,
    candidate_from,
    edge_of,
    mappings_in,
    record_of,
    removals_in,
    removals_of,
)
from ontolace.cypher.ontologies import batches
from ontolace.cypher.patches import Patch
from ontolace.cypher.schema import ensure_indexes, exclusively

#: The graph keeps so many of a model's training examples.
MOST_EXAMPLES = 100_000


class AlignmentStore:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def runs(self) -> list[Run]:
        """List every run, by alignment and then by number."""
        return [_run(row) for row in self._connection.read_whole("list_runs")]

    def publish(
        self,
        name: str,
        versions: Sequence[Version | Patch],
        proposed: Sequence[Candidate],
        *,
        present: VersionPair,
        record: RunRecord,
        timings: dict[str, float],
        learnt: str,
        intake: Intake,
        examples: Sequence[TrainingExample] = (),
        replaces: int | None = None,
    ) -> int:
        """Make a new run the alignment's current one, in one transaction, and return its number.

        Decisions are applied here, so that one made during the run counts too.
        ``replaces`` is the run that has to be current still. Only the edges that differ are written.
        """
        ends = {"name": name, "source": versions[0].id, "target": versions[1].id}
        settings = record.to_stored()
        properties = {
            "settings": json.dumps(settings),
            "timings": json.dumps(timings),
            **{key: settings.get(key) for key in ("method", "model", "seed")},
            "learnt": learnt,
            "held_back": record.held_back,
        }

        def replace(transaction: Transaction) -> int:
            for patch in (version for version in versions if isinstance(version, Patch)):
                patch.apply(transaction, name)
            ids = list({version.id for version in versions})
            if transaction.run("count_published", ids=ids)[0]["found"] < len(ids):
                raise InputError(f"A version of {name} was removed or superseded by another command")
            history = decisions_in(transaction.run("read_decisions", name=name, after=0))
            review_state = ReviewState(record.applied_to([*history, *intake.decisions]), present)
            pairs = review_state.apply(proposed)
            mappings = mapped(pairs)
            _write_difference(transaction, pairs, ends)
            run = {
                "properties": properties | {"mappings": len(mappings)},
                "record": record_of(mappings),
                "removed": removals_of(proposed),
            }
            number = int(transaction.run("create_run", **run, **ends)[0]["number"])
            if replaces is not None and number != replaces + 1:
                raise InputError(f"{name} got a new run meanwhile. Try again")
            _create_decisions(transaction, name, intake.decisions)
            if examples:
                columns = zip(
                    TrainingExample._fields, zip(*examples[:MOST_EXAMPLES], strict=True), strict=True
                )
                transaction.run("write_examples", name=name, learnt=learnt, columns=dict(columns))
            if intake.curated:
                _write_set(transaction, name, intake.curated)
            transaction.run("reopen_decisions", name=name, reasons=review_state.reopened)
            transaction.run("touch_networks", name=name, iris=None)
            return number

        return exclusively(self._connection, replace)

    def decide(self, name: str, decisions: Sequence[Decision]) -> None:
        """Add decisions, and bring the edges of their classes into line, in one transaction."""
        decided = {iri for decision in decisions for iri in decision.claim[:2]} - {""}

        def record(transaction: Transaction) -> None:
            current = transaction.run("read_current_versions", name=name)
            if not current:
                raise InputError(f"{name} was removed by another command")
            ends = {"name": name, **current[0]}
            _create_decisions(transaction, name, decisions)
            iris, stored = decided, _pairs_of(transaction, name, decided)
            # A pair also falls with a "no match" for its other class, and with its premise.
            near = dict.fromkeys(iris.union(*(c.mapping.pair for c in stored)), True)
            if more := {row["iri"] for row in transaction.run("read_concluding", iris=near, **ends)} - iris:
                iris, stored = iris | more, _pairs_of(transaction, name, iris | more)
            touched = iris.union(*((*c.mapping.pair, *c.mapping.premise) for c in stored))
            about = dict.fromkeys(touched, True)
            review_state = ReviewState(
                decisions_in(transaction.run("read_decisions", name=name, after=0, about=about))
            )
            pairs = [c for c in review_state.apply(as_proposed(stored)) if iris & set(c.mapping.pair)]
            _write_difference(transaction, pairs, ends, list(iris))
            transaction.run("touch_networks", name=name, iris=list(touched))

        if decisions:
            # Indexes only make this quicker, so a login that may not create them does without.
            with suppress(DatabaseError):
                ensure_indexes(self._connection)
            exclusively(self._connection, record)

    def decisions(self, name: str, after: int = 0, about: Iterable[str] | None = None) -> list[Decision]:
        """Read the history of decisions, without its first ``after`` entries, or only ``about`` some IRIs."""
        iris = None if about is None else dict.fromkeys(about, True)
        return decisions_in(self._connection.read_whole("read_decisions", name=name, after=after, about=iris))

    def curated(self, name: str) -> CuratedSet | None:
        """Read what an alignment keeps of the mapping file that it was last given."""
        return _curated(self._connection.read("read_set", name=name))

    def revise(self, name: str, change: Callable[[CuratedSet | None], CuratedSet]) -> None:
        """Change what is kept of that file, with no other command in between."""

        def revise(transaction: Transaction) -> None:
            _write_set(transaction, name, change(_curated(transaction.run("read_set", name=name))))

        exclusively(self._connection, revise)

    def current(self, name: str) -> list[Mapping]:
        """Read the mappings as review has left them."""
        rows = self._connection.read_whole("read_edges", name=name, candidates=False)
        return sorted((candidate_from(row).mapping for row in rows), key=lambda mapping: mapping.claim)

    def counts(self, name: str) -> Row:
        """Count the ``mappings``, all ``candidates``, and those that updates have left ``waiting``."""
        return self._connection.read_whole("count_edges", name=name)[0]

    def tally(self, name: str) -> Row:
        """Count the ``decisions`` ever made, undos included, and the ``disputes`` that they leave."""
        rows = self._connection.read_whole("count_disputes", name=name)
        return rows[0] if rows else {"decisions": 0, "disputes": 0}

    def proposed(self, name: str) -> list[Candidate]:
        """Read the current run's mappings and candidates, before review."""
        pairs = as_proposed(
            map(candidate_from, self._connection.read_whole("read_edges", name=name, candidates=True))
        )
        return sorted(pairs, key=lambda candidate: candidate.mapping.claim)

    def mappings(self, run: Run) -> list[Mapping]:
        """Read a run's own record of its mappings."""
        rows = self._connection.read("read_record", name=run.alignment, number=run.number)
        if not rows:
            raise InputError(f"{run.alignment} was removed by another command")
        return mappings_in(rows[0]["record"])

    def removed(self, run: Run) -> list[Candidate]:
        """Read what repair or a verdict removed in a run. A run of storage format 1 has no record of that."""
        rows = self._connection.read("read_record", name=run.alignment, number=run.number)
        return removals_in(rows[0]["removed"]) if rows and rows[0]["removed"] else []

    def pairs_of(self, name: str, iris: Sequence[str]) -> list[Candidate]:
        """Read the current mappings and candidates that have one of the IRIs at either end."""
        return list(
            map(candidate_from, self._connection.read_whole("read_pairs", name=name, iris=list(iris)))
        )

    def forget(self, name: str, numbers: Sequence[int]) -> None:
        """Delete earlier runs. Decisions belong to the alignment, and stay."""

        def delete(transaction: Transaction) -> None:
            transaction.run("delete_runs", name=name, numbers=list(numbers))
            transaction.run("delete_examples", name=name, all=False)

        exclusively(self._connection, delete)

    def remove(self, name: str, force: bool) -> None:
        def delete(transaction: Transaction) -> None:
            if not force and (made := transaction.run("read_decisions", name=name, after=0)):
                raise InputError(
                    f"{name} has {len(made):,} decision(s): `db backup` keeps them; then give --force"
                )
            transaction.run("touch_networks", name=name, iris=None)
            transaction.run("delete_decisions", name=name)
            transaction.run("delete_judgements", name=name)
            transaction.run("delete_set", name=name)
            transaction.run("delete_examples", name=name, all=True)
            transaction.run("keep_edges", name=name, digests={})
            transaction.run("delete_alignment", name=name)

        exclusively(self._connection, delete)


def _pairs_of(transaction: Transaction, name: str, iris: Iterable[str]) -> list[Candidate]:
    return list(map(candidate_from, transaction.run("read_pairs", name=name, iris=list(iris))))


def _write_difference(
    transaction: Transaction, pairs: Sequence[Candidate], ends: Row, iris: list[str] | None = None
) -> None:
    """Make ``pairs`` the edges of an alignment, or of some of its ``iris``. An edge that is right stays."""
    edges = list(map(edge_of, pairs))
    digests = {edge[2]["digest"]: True for edge in edges}
    kept = set(transaction.run("keep_edges", digests=digests, iris=iris, **ends)[0]["digests"])
    edges = [edge for edge in edges if edge[2]["digest"] not in kept]
    for kind, is_mapped in (("MAPS_TO", True), ("CANDIDATE", False)):
        for batch in batches(edge for edge in edges if (edge[2]["outcome"] is None) == is_mapped):
            transaction.run("create_edges", type=kind, rows=batch, **ends)


def _create_decisions(transaction: Transaction, name: str, decisions: Sequence[Decision]) -> None:
    for batch in batches(map(node_of, decisions)):
        transaction.run("create_decisions", name=name, rows=batch)


def _write_set(transaction: Transaction, name: str, kept: CuratedSet) -> None:
    transaction.run("write_set", name=name, state=kept.to_stored(), content=zlib.compress(kept.content))


def _curated(rows: list[Row]) -> CuratedSet | None:
    return CuratedSet.from_stored(rows[0]["state"], zlib.decompress(rows[0]["content"])) if rows else None


def _run(row: Row) -> Run:
    node = row["run"]
    return Run(
        **{key: row[key] for key in ("alignment", "current", "source", "target")},
        **{key: node[key] for key in ("number", "mappings", "finished_at", "learnt")},
        settings=json.loads(node["settings"]),
        timings=json.loads(node["timings"]),
    )

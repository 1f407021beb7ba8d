"""One run of an alignment as review has left it so far. What is slow to read is read once, when needed."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ontolace.core.crosswalk import Levels, Links, Placement, code_of
from ontolace.core.decision import Decision, Verdict
from ontolace.core.entity_index import VersionPair
from ontolace.core.mapping import Candidate, Claim, Mapping, Relation
from ontolace.core.network import Finding, Network
from ontolace.core.review_state import ReviewState
from ontolace.core.run import Run
from ontolace.ingest.reader import classes_in_order
from ontolace.review.codes import code_questions, placements
from ontolace.review.feedback.verdicts import Verdicts, told
from ontolace.review.hierarchy import Hierarchy
from ontolace.review.queue import questions
from ontolace.review.results import Question
from ontolace.review.scope import Scope, scope_under
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import LoadedPair, version_pair


class Snapshot(NamedTuple):
    """The decisions so far by anyone, all pairs as those leave them, and the queue that follows.

    ``findings`` has what networks say of a pair.
    """

    review_state: ReviewState
    pairs: list[Candidate]
    queue: list[Question]
    findings: dict[tuple[str, str], list[Finding]]


class RunState:
    """Follows the decisions that any process records on one run. Threads may share it."""

    def __init__(self, context: Context, run: Run) -> None:
        self.context, self.run, self._lock = context, run, threading.RLock()
        #: Every decision that ``review_state`` has read so far, undos included.
        self.history: list[Decision] = []
        self._seen: Snapshot | None = None
        #: The last snapshot's pairs, without those on whose classes something has been decided since.
        self._unchanged: dict[Claim, Candidate] = {}
        self._networks: list[Network] = []
        self._judged: list[Decision] = []
        self._verdicts = Verdicts()
        self._branches: dict[str, Scope] = {}

    def following(self) -> "RunState":
        """Give the state of the alignment's current run. Ontologies that are in memory are not read again."""
        if (run := self.context.run(self.run.alignment)).number == self.run.number:
            return self
        state = RunState(self.context, run)
        state.sides = self.context.sides(self.context.versions(run))
        return state

    @property
    def threshold(self) -> float:
        """An imported run has no threshold of its own, and gets one that keeps all its mappings."""
        return self.run.record.threshold or min([0.5, *(c.mapping.weight for c in self.proposed)])

    @cached_property
    def sides(self) -> LoadedPair:
        return self.context.sides(self.context.versions(self.run))

    @cached_property
    def present(self) -> VersionPair:
        return version_pair(self.sides)

    @cached_property
    def hierarchies(self) -> list[Hierarchy]:
        return [Hierarchy(side.ontology) for side in self.sides]

    @cached_property
    def levels(self) -> list[Levels]:
        return [Levels(side.ontology) for side in self.sides]

    def placements(self, links: Sequence[Mapping], with_candidates: bool = True) -> list[Placement]:
        """List every source code with those of its targets that are among ``links``, and its runners-up."""
        source, seen = self.sides[0], self.snapshot()
        # The graph keeps no order. In a workspace that lacks the file, the codes are in that of their IRIs.
        order = (
            classes_in_order(source.file, source.file_name, source.label_choice)
            if source.file.exists()
            else []
        )
        order, top = list(dict.fromkeys([*order, *self.levels[0].entities])), self.run.record.settings.top
        return placements(links, seen.pairs * with_candidates, seen.review_state, self.levels, order, top)

    def unreached(self, links: Sequence[Mapping]) -> list[tuple[str, str]]:
        """List the code and the label of each target that no link leads to, at the level of a crosswalk."""
        side, record = self.levels[1], self.run.record
        targets = side.at(record.settings.level).values() if record.is_crosswalk else side.entities
        reached = {
            iri
            for link in links
            for iri in side.paths.get(link.object, ())[: None if record.is_crosswalk else 1]
        }
        return sorted(
            (code_of(side.entities[iri]), side.entities[iri].label) for iri in set(targets) - reached
        )

    def by_pair(self, decisions: Sequence[Decision]) -> list[Decision]:
        """On a crosswalk a decision is about the pair, since other links may yet change its relation.

        Only to accept another relation than the pair has is to state one.
        """
        if not self.run.record.is_crosswalk:
            return list(decisions)
        pairs = self.snapshot().pairs
        relations = {c.mapping.pair: c.mapping.relation for c in sorted(pairs, key=lambda c: c.is_mapped)}
        stated = {d.claim for d in self.review_state().live if not d.any_relation}
        links = Links(c.mapping.pair for c in pairs if c.is_mapped)
        found = []
        for decision in decisions:
            pair, is_acceptance = decision.claim[:2], decision.verdict is Verdict.ACCEPT
            relation = relations.get(pair) or links.shape(pair).relation or Relation.CLOSE
            is_stated = decision.predicate is not relations.get(pair) or decision.claim in stated
            if decision.any_relation or not (is_acceptance and is_stated):
                decision = replace(
                    decision, any_relation=True, predicate=relation if decision.object else decision.predicate
                )
            found.append(decision)
        return found

    def scope(self, under: str | None, unmapped: bool) -> Scope:
        """Find the part of the alignment that `--under` and `--unmapped` name."""
        if under is not None and under not in self._branches:
            self._branches[under] = scope_under(under, self.hierarchies)
        scope = Scope() if under is None else self._branches[under]
        return scope.unmapped(self.snapshot().pairs, self.run.record.suggests) if unmapped else scope

    @cached_property
    def proposed(self) -> list[Candidate]:
        return self.context.store().alignments.proposed(self.run.alignment)

    @property
    def verdicts(self) -> Verdicts:
        """What machines have said so far, also in a pass that is under way or was interrupted."""
        with self._lock:
            if new := self.context.store().judgements.history(self.run.alignment, len(self._judged)):
                self._judged = self._judged + new
                self._verdicts, self._seen = Verdicts(self._judged, self.present), None
            return self._verdicts

    def review_state(self) -> ReviewState:
        with self._lock:
            if new := self.context.store().alignments.decisions(self.run.alignment, after=len(self.history)):
                self.history, self._seen = self.history + new, None
                self._forget(new)
            if self._seen:
                return self._seen.review_state
            # The ontologies are slow to read, and matter only if a class has changed under a decision.
            return ReviewState(self.history, self.present if any(d.reopened for d in self.history) else None)

    def snapshot(self) -> Snapshot:
        with self._lock:
            verdicts, review_state, store = self.verdicts, self.review_state(), self.context.store().networks
            networks = [network for network in store.networks() if self.run.alignment in network.alignments]
            if not self._seen or networks != self._networks:
                findings = defaultdict(list)
                for finding in store.findings([self.run.alignment]) if networks else ():
                    findings[finding.subject, finding.object].append(finding)
                pairs = review_state.apply(self.proposed, self._unchanged)
                self._unchanged = {c.mapping.claim: c for c in pairs}
                if self.run.record.is_crosswalk:
                    queue = code_questions(pairs, review_state)
                else:
                    queue = questions(pairs, self.threshold, review_state, self.run.record.suggests, findings)
                queue = list(map(self._with_verdicts, queue)) if verdicts.live else queue
                self._seen, self._networks = Snapshot(review_state, pairs, queue, findings), networks
            return self._seen

    def _forget(self, new: list[Decision]) -> None:
        """A reopened decision brings the ontologies in, and those bear on every pair."""
        ends = {end for decision in new for end in decision.ends}
        kept = () if any(decision.reopened for decision in new) else self._unchanged.items()
        self._unchanged = {claim: candidate for claim, candidate in kept if ends.isdisjoint(claim[:2])}

    def _with_verdicts(self, question: Question) -> Question:
        said = (
            told(verdict) for _, verdict in self._verdicts.of_each(question.candidate.mapping.claim).values()
        )
        return question._replace(reason=". ".join([question.reason, *said]))

"""One run of an alignment, laid out for review. What is slow to read is read once, when first needed."""

import getpass
import os
import threading
import uuid
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from ontolace.matcher.questions import Question, questions
from ontolace.model.conflict import Conflict
from ontolace.model.decision import Decision, Standing, Verdict
from ontolace.model.errors import InputError
from ontolace.model.mapping import Candidate, Mapping, Relation
from ontolace.model.meaning import Present
from ontolace.model.run import Run
from ontolace.repair.horn import Horn
from ontolace.repair.merge import Merge
from ontolace.workflow.coherence import Sides
from ontolace.workflow.explanation import weights_of
from ontolace.workflow.hierarchy import Hierarchy
from ontolace.workflow.inputs import Loaded
from ontolace.workflow.session import Session
from ontolace.workflow.settling import present_in

_CONFLICTS_TRIED = 50


def default_reviewer() -> str:
    return os.environ.get("ONTOLACE_REVIEWER") or getpass.getuser()


class Desk:
    """It may be shared by threads."""

    def __init__(self, session: Session, run: Run) -> None:
        self.session, self.run, self._lock = session, run, threading.RLock()
        self._history: list[Decision] = []
        self._seen: tuple[Standing, list[Candidate], list[Question]] | None = None

    @property
    def threshold(self) -> float:
        """For an imported run, one that keeps all its mappings."""
        lowest = min((c.mapping.weight for c in self.proposed), default=0.5)
        return float(self.run.settings.get("chosen", {}).get("threshold", min(0.5, lowest)))

    @cached_property
    def sides(self) -> Sides:
        store, home = self.session.store(), self.session.home
        one, other = (Loaded.from_store(version, store, home) for version in self.session.versions(self.run))
        return one, other

    @cached_property
    def present(self) -> Present:
        return present_in(self.sides)

    @cached_property
    def hierarchies(self) -> list[Hierarchy]:
        return [Hierarchy(side.ontology) for side in self.sides]

    @cached_property
    def weights(self) -> dict[str, float]:
        return weights_of(self.run, self.session.home)

    @cached_property
    def proposed(self) -> list[Candidate]:
        return self.session.store().alignments.proposed(self.run.alignment)

    def prepare(self) -> None:
        """Read now what the first pair on screen would wait for."""
        queue = self.state()[2]
        if all(hierarchy.main_branches for hierarchy in self.hierarchies) and queue:
            self.would_break(queue[0].candidate.mapping)

    def standing(self) -> Standing:
        with self._lock:
            if new := self.session.store().alignments.decisions(self.run.alignment, after=len(self._history)):
                self._history, self._seen = self._history + new, None
            return self._seen[0] if self._seen else Standing(self._history)

    def state(self) -> tuple[Standing, list[Candidate], list[Question]]:
        """The decisions so far, by anyone; all pairs as those leave them; and the queue."""
        with self._lock:
            standing = self.standing()
            if not self._seen:
                pairs = [now for c in standing.apply(self.proposed) for now in self._today(c, standing)]
                self._seen = standing, pairs, questions(pairs, self.threshold, standing)
            return self._seen

    def _today(self, candidate: Candidate, standing: Standing) -> list[Candidate]:
        """A decision outlives its classes and their labels, but its pair does not."""
        mapping = candidate.mapping
        if mapping.origin != "review" or not standing.reopening(mapping.claim):
            return [candidate]
        if not self.present.is_live(mapping.pair):
            return []
        return [replace(candidate, mapping=self.present.labelled(mapping))]

    def decide(self, decisions: Sequence[Decision], reviewer: str) -> list[Decision]:
        """Store decisions as one batch, without those that their reviewer has made already."""
        batch, fresh = uuid.uuid4().hex, []
        current = self.standing().current()
        said = {(d.reviewer, d.claim): (d.verdict, d.comment) for d in current if not d.reopened}
        # An export that is read again repeats a reopened decision with its date, and is no new look.
        dated = {(d.reviewer, d.claim, d.verdict, d.at[:10]) for d in current if d.reopened}
        for decision in map(self._placed, decisions):
            signed = replace(decision, reviewer=decision.reviewer.strip() or reviewer.strip(), batch=batch)
            if not signed.reviewer:
                raise InputError("A decision needs the name of its reviewer")
            if (signed.reviewer, signed.claim, signed.verdict, signed.at[:10]) in dated:
                continue
            if said.get((signed.reviewer, signed.claim)) != (signed.verdict, signed.comment):
                said[signed.reviewer, signed.claim] = signed.verdict, signed.comment
                fresh.append(replace(signed, id=uuid.uuid4().hex))
        self.session.store().alignments.decide(self.run.alignment, fresh)
        return fresh

    def undo(self, reviewer: str) -> list[Decision]:
        """Take back a reviewer's latest batch, and return it."""
        own = [decision for decision in self.standing().live if decision.reviewer == reviewer.strip()]
        last = [decision for decision in own if decision.batch == own[-1].batch]
        undoing = [
            replace(d, verdict=Verdict.UNDO, supersedes=d.id, id=uuid.uuid4().hex, at="", comment="")
            for d in last
        ]
        self.session.store().alignments.decide(self.run.alignment, undoing)
        return last

    def would_break(self, mapping: Mapping) -> Conflict | None:
        """A conflict that the mapping has with the current ones, by the Horn projection."""
        with self._lock:
            pairs = self.state()[1]
            wanted = {c.mapping.claim for c in pairs if c.outcome == "mapped"} | {mapping.claim}
            if not wanted <= self._logic[1].keys():
                self._logic = self._project([*(c.mapping for c in pairs), mapping])
            horn, numbers = self._logic
            found = horn.conflicts({number for claim, number in numbers.items() if claim not in wanted})
            tried = islice(found, _CONFLICTS_TRIED)
            return next((one.explain() for one in tried if numbers[mapping.claim] in one.members), None)

    @cached_property
    def _logic(self) -> tuple[Horn, dict[tuple[str, str, Relation], int]]:
        return self._project([candidate.mapping for candidate in self.state()[1]])

    def _project(self, mappings: list[Mapping]) -> tuple[Horn, dict[tuple[str, str, Relation], int]]:
        """Near misses are projected too, and switched off, so that asking about one costs little."""
        distinct = list({mapping.claim: mapping for mapping in mappings}.values())
        horn = Horn(
            Merge(self.sides[0].ontology, self.sides[1].ontology, distinct), [m.weight for m in distinct]
        )
        horn.accept(set())
        return horn, {mapping.claim: number for number, mapping in enumerate(distinct)}

    def fits(self, decision: Decision) -> bool:
        """Whether the ontologies have its classes. A mapping to an obsolete one cannot be accepted."""
        ones, others = (side.entities for side in self.present.sides)
        ends = decision.subject, decision.object
        if decision.verdict == Verdict.ACCEPT:
            return self.present.is_live(ends) or self.present.is_live(ends[::-1])
        if not decision.object:
            return decision.subject in ones or decision.subject in others
        return any(a in ones and b in others for a, b in (ends, ends[::-1]))

    def _placed(self, decision: Decision) -> Decision:
        """From the source to the target, with the classes as they are now."""
        verdict, relation = Verdict(decision.verdict), Relation(decision.predicate)
        if verdict is Verdict.UNDO or (verdict is Verdict.NO_MATCH) == bool(decision.object):
            raise InputError(
                "A decision accepts, rejects or is unsure of a pair, or says no_match of one class"
            )
        if relation is Relation.UNKNOWN:
            raise InputError("A decision needs a relation: for a doubt, give the verdict unsure")
        if not self.fits(decision):
            versions = f"{self.run.source} and {self.run.target}"
            raise InputError(f"{decision.subject} {decision.object}: obsolete, or not in {versions}")
        ones, others = (side.entities for side in self.present.sides)
        mapping = Mapping(decision.subject, decision.object, relation)
        if decision.object and not (decision.subject in ones and decision.object in others):
            mapping = mapping.reversed()
        one, other = ones.get(mapping.subject) or others[mapping.subject], others.get(mapping.object)
        return Decision(
            *mapping.pair,
            verdict,
            mapping.relation,
            decision.reviewer,
            decision.comment,
            decision.at,
            subject_label=one.label,
            object_label=other.label if other else "",
            subject_hash=self.present.sides[one.iri not in ones].fingerprint(one.iri),
            object_hash=self.present.sides[1].fingerprint(other.iri) if other else "",
        )

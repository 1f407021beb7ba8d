"""Counts the unsatisfiable classes of a merge."""

import time
from contextlib import closing
from dataclasses import replace

from ontolace.core.logic import Logic
from ontolace.core.progress import Tracker
from ontolace.repair.child import JavaFailure
from ontolace.repair.merge import Merge
from ontolace.repair.reasoner import TITLES, Reasoner
from ontolace.repair.results import Coherence

# HermiT is complete, so it gets the larger share of the time. ELK needs little.
_HERMIT_SHARE = 0.75


def check_merge(
    merge: Merge, logic: Logic, reasoners: list[str], seconds: float, memory: str, tracker: Tracker
) -> Coherence:
    """The answer of the first of the reasoners that has one."""
    deadline, warnings = (
        time.monotonic() + seconds,
        [f"The check leaves out {what}" for what in logic.omitted],
    )
    for name in reasoners:
        limit = max(deadline - time.monotonic(), 0) * (1 if name == reasoners[-1] else _HERMIT_SHARE)
        with (
            closing(Reasoner(name, merge, logic, limit, memory, tracker)) as reasoner,
            tracker.stage("check", f"Reasoning with {TITLES[name]}"),
        ):
            try:
                found = _ask(reasoner, merge, logic)
                return replace(found, warnings=(*warnings, *found.warnings))
            except JavaFailure as failure:
                warnings.append(f"{TITLES[name]} {failure}")
    return Coherence("unknown", TITLES[reasoners[-1]], complete=False, warnings=tuple(warnings))


def _ask(reasoner: Reasoner, merge: Merge, logic: Logic) -> Coherence:
    verdict = reasoner.verdict(range(len(merge.mappings)))
    if verdict.refusal:
        raise JavaFailure(f"refuses the merge, which is not OWL 2 DL: {verdict.refusal}")
    everything = frozenset(entity.iri for ontology in merge.ontologies for entity in ontology.classes)
    failing = verdict.unsatisfiable if verdict.consistent else everything
    complete = verdict.complete and not logic.omitted
    warnings = [] if verdict.complete else ["ELK ignores axioms outside OWL 2 EL, so it may count too few"]
    new: int | None = 0
    if failing:
        try:
            before = reasoner.verdict(())
            new = len(failing - before.unsatisfiable) if before.consistent else 0
        except JavaFailure as failure:
            new = None
            warnings.append(f"Without the mappings, {TITLES[reasoner.name]} {failure}")
    status = "incoherent" if failing else "coherent" if complete else "unknown"
    return Coherence(
        status=status if verdict.consistent else "inconsistent",
        reasoner=TITLES[reasoner.name],
        complete=complete,
        consistent=verdict.consistent,
        unsatisfiable=len(failing),
        new=new,
        classes=tuple(sorted(verdict.unsatisfiable)),
        warnings=tuple(warnings),
    )

"""Aligns every pair of a set of ontologies."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from ontolace.exchange.formats import write_mappings
from ontolace.model.errors import InputError
from ontolace.model.iri import short_name
from ontolace.model.ontology import Version
from ontolace.model.progress import Tracker
from ontolace.model.settings import Settings
from ontolace.workflow.guidance import Guidance
from ontolace.workflow.inputs import OntologyInput, receiving, versions_of
from ontolace.workflow.names import check_alignment
from ontolace.workflow.session import Session, importing, matching_modules

#: An alignment's name, and its two versions.
Job = tuple[str, tuple[Version, Version]]


@dataclass(frozen=True)
class PairResult:
    """``skipped`` is true if a run with these versions and settings was current already."""

    alignment: str
    run: int
    mappings: int
    skipped: bool
    output: Path | None
    warnings: tuple[str, ...]


def match_all(
    session: Session,
    ontologies: Sequence[OntologyInput],
    folder: Path | None,
    ray: str | None,
    settings: Settings,
) -> list[PairResult]:
    stems = [
        short_name(Path(str(getattr(given, "base_iri", given))).name) or "ontology" for given in ontologies
    ]
    names = [f"{a}-{b}" for a, b in combinations(stems, 2)]
    if not names or any(len(set(own)) < len(own) for own in (stems, names)):
        raise InputError(
            "Give at least two ontologies, with different names: each pair's file is named after them"
        )
    tracker = session.tracker()
    modules = () if ray else matching_modules(settings)
    with receiving(ontologies, session.home, tracker) as inputs, importing(modules, tracker):
        store = session.database.open(tracker)
        versions = versions_of(inputs, store)
    jobs = list(zip(names, combinations(versions, 2), strict=True))
    runs = store.alignments.runs()
    for name, pair in jobs:
        check_alignment(name, *pair, runs)
    done = {
        (run.alignment, run.source, run.target)
        for run in runs
        if run.current and run.settings.get("asked") == settings.model_dump(mode="json")
        if not run.learnt or session.home.learnt_file(run.learnt).exists()
    }
    pending = [(name, pair) for name, pair in jobs if (name, *map(str, pair)) not in done]
    with tracker.stage("match", "Matching the pairs", len(pending)) as advance:
        if ray:
            from ontolace.workflow.cluster import on_cluster

            outcomes = on_cluster(ray, pending, settings, session)
        else:
            outcomes = ((job[0], match_pair(job, settings, session)) for job in pending)
        warnings = {}
        for name, own in outcomes:
            warnings[name] = own
            advance(1)
    results = []
    for name, _ in jobs:
        found, path = session.mapping_set(name), folder / f"{name}.rdf" if folder else None
        if path:
            write_mappings(found, path)
        number = session.run(name).number
        results.append(
            PairResult(name, number, len(found.mappings), name not in warnings, path, warnings.get(name, ()))
        )
    return results


def match_pair(job: Job, settings: Settings, session: Session) -> tuple[str, ...]:
    """The warnings."""
    from ontolace.workflow.match import run_match

    return run_match(*job, Guidance(), None, settings, session, Tracker()).warnings

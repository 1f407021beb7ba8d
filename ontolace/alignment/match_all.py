"""Aligns every pair of a set of ontologies."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

from ontolace.alignment.pair_jobs import match_pair, on_cluster
from ontolace.alignment.preloading import importing, matching_modules
from ontolace.alignment.results import PairResult
from ontolace.core.errors import InputError
from ontolace.core.iri import short_name
from ontolace.core.settings import Settings
from ontolace.exchange.filters import undisputed
from ontolace.exchange.formats import write_mappings
from ontolace.storage.context import Context
from ontolace.storage.names import check_alignment
from ontolace.storage.ontology_inputs import OntologyInput, receiving, versions_of
from ontolace.storage.overwriting import overwriting


def match_all(
    context: Context,
    ontologies: Sequence[OntologyInput],
    folder: Path | None,
    ray: str | None,
    settings: Settings,
    yes: bool,
) -> list[PairResult]:
    stems = [
        short_name(Path(str(getattr(given, "base_iri", given))).name) or "ontology" for given in ontologies
    ]
    names = [f"{a}-{b}" for a, b in combinations(stems, 2)]
    if not names or any(len(set(listed)) < len(listed) for listed in (stems, names)):
        raise InputError(
            "Give at least two ontologies, with different names: each pair's file is named after them"
        )
    tracker = context.tracker()
    modules = () if ray else matching_modules(settings)
    with receiving(ontologies, context.home, tracker) as inputs, importing(modules, tracker):
        store = context.database.open(tracker)
        versions = versions_of(inputs, store, context.home, tracker, yes)
    jobs = list(zip(names, combinations(versions, 2), strict=True))
    runs = store.alignments.runs()
    for name, pair in jobs:
        check_alignment(name, pair[0].ontology, pair[1].ontology, runs)
    done = {
        (run.alignment, run.source, run.target)
        for run in runs
        if run.current and run.record.asked and Settings(**run.record.asked) == settings
        if not run.learnt or context.home.learnt_file(run.learnt).exists()
    }
    pending = [(name, pair) for name, pair in jobs if (name, *map(str, pair)) not in done]
    with tracker.stage("match", "Matching the pairs", len(pending)) as advance:
        if ray:
            outcomes = on_cluster(ray, pending, settings, context)
        else:
            outcomes = ((job[0], match_pair(job, settings, context)) for job in pending)
        warnings = {}
        for name, pair_warnings in outcomes:
            warnings[name] = pair_warnings
            advance(1)
    context.changed(tracker)
    results = []
    for name, _ in jobs:
        found, path = context.mapping_set(name), folder / f"{name}.rdf" if folder else None
        if path:
            with overwriting(path, context):
                write_mappings(undisputed(found, path), path)
        number = context.run(name).number
        results.append(
            PairResult(name, number, len(found.mappings), name not in warnings, path, warnings.get(name, ()))
        )
    return results

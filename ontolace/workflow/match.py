"""The main job, from two stored versions to a published run."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ontolace.matcher.base import Method, Task, hardware_for, method_named
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import Models
from ontolace.model.decision import Standing
from ontolace.model.learnt import Learnt, Networks
from ontolace.model.mapping import Candidate
from ontolace.model.ontology import Version
from ontolace.model.progress import Tracker
from ontolace.model.run import Run
from ontolace.model.settings import Settings
from ontolace.system.files import replacing
from ontolace.workflow.database import Store
from ontolace.workflow.guidance import Background, Guidance
from ontolace.workflow.home import Home
from ontolace.workflow.inputs import Loaded
from ontolace.workflow.names import run_versions
from ontolace.workflow.results import MatchResult
from ontolace.workflow.session import Session
from ontolace.workflow.settling import present_in, settle
from ontolace.workflow.training import for_languages, task_of


def run_match(
    name: str,
    versions: tuple[Version, Version],
    guidance: Guidance,
    networks: Networks | None,
    settings: Settings,
    session: Session,
    tracker: Tracker,
) -> MatchResult:
    """Given ``networks``, nothing is trained."""
    store, home, asked = session.store(), session.home, settings.model_dump(mode="json")
    source, target = versions
    with tracker.stage("graph", "Reading labels and neighbourhoods"):
        sides = Loaded.from_store(source, store, home), Loaded.from_store(target, store, home)
        task, notes = task_of(sides, guidance)
        known = task.known
        task = replace(task, known=Standing(store.alignments.decisions(name)).unrejected(known))
        pair, hardware = task.pair, hardware_for([task], settings)
    warnings = [*dict.fromkeys(f"{v}: {warning}" for v in versions for warning in v.warnings), *notes]
    if networks is None:
        settings, notes = for_languages(settings, [task])
        warnings += notes
    barren = [version for version, side in zip(versions, pair.sides, strict=True) if not len(side)]
    pairs: list[Candidate] = []
    learnt_file, chosen = "", {}
    if not barren:
        kind, models = (
            method_named(settings.method),
            Models(home.path, hardware, tracker, loaded=session.networks),
        )
        networks = kind.train([task], settings, models) if networks is None else networks
        method = kind(task, networks, settings, models)
        pairs = propose(method, [source.id, target.id], store)
        learnt_file, chosen = _save(Learnt.of(networks, settings, method.state), home), method.summary()
        warnings += method.unused()
    candidates = [candidate for candidate in pairs if candidate.outcome != "mapped"]
    repair, proposed = settle(sides, pairs, known, store.alignments.decisions(name), settings, tracker)
    warnings += repair.warnings
    if len(pairs) == len(candidates) and not task.known:
        reason = f"every class of {barren[0]} is deprecated" if barren else _why_empty(pair, candidates)
        warnings.append(f"No mappings were found: {reason}")
    recorded = {
        "model": settings.model_name,
        "hardware": str(hardware),
        "chosen": chosen,
        "asked": asked,
    } | repair.record
    with tracker.stage("write", "Writing edges to Neo4j"):
        number = store.alignments.publish(
            name,
            versions,
            proposed,
            present=present_in(sides),
            settings=settings.model_dump()
            | recorded
            | {"background": [b.record for b in guidance.background]},
            timings=tracker.seconds,
            learnt=learnt_file,
        )
    return MatchResult(
        alignment=name,
        run=number,
        source=str(source),
        target=str(target),
        source_classes=len(pair.source),
        target_classes=len(pair.target),
        mappings=repair.kept,
        candidates=len(candidates),
        repair=repair,
        method=settings.method,
        chosen=chosen,
        seconds=tracker.seconds,
        warnings=tuple(warnings),
    )


def propose(method: Method, version_ids: Sequence[str], store: Store) -> list[Candidate]:
    """The method's mappings and near misses."""
    source, target = version_ids
    mappings, misses = method.match(
        partial(store.ontologies.expand, source, target, limit=method.settings.extension_limit)
    )
    # Classes that are only there as context compete for partners, but are no part of the result.
    context = {e.iri for side in method.pair.sides for e in side.entities if not e.use_in_alignment}
    return [*(Candidate(m, "mapped") for m in mappings if context.isdisjoint(m.pair)), *misses]


def resumed(run: Run, store: Store, home: Home, tracker: Tracker) -> Method:
    """A run's method, on the run's own versions."""
    with tracker.stage("graph", "Reading labels and neighbourhoods"):
        source, target = map(store.ontologies.load, run_versions(run, store.ontologies.versions()))
        known = tuple(mapping for mapping in store.alignments.mappings(run) if mapping.origin == "known")
    return frozen(run, Task(source, target, known), home, tracker)


def frozen(run: Run, task: Task, home: Home, tracker: Tracker, cache: Path | None = None) -> Method:
    """A run's method with all that it learnt and its background, on whatever device this machine has."""
    learnt, settings = home.learnt(run), Settings.of_run(run)
    with tracker.stage("read", "Recalling what the run learnt"):
        extras = [Background.recall(record, home) for record in run.settings["background"]]
    task = replace(task, background=tuple((extra.name, extra.ontology) for extra in extras))
    # New outputs join the cached ones, and so are computed as those were.
    models = Models(home.path, Hardware.like(run.settings["hardware"], settings.device), tracker, cache)
    return method_named(learnt.method)(task, learnt.networks, settings, models, learnt.state)


def _save(learnt: Learnt, home: Home) -> str:
    content = learnt.to_bytes()
    name = f"{hashlib.sha256(content).hexdigest()[:24]}.json.gz"
    with replacing(home.learnt_file(name)) as scratch:
        scratch.write_bytes(content)
    return name


def _why_empty(pair: Pair, candidates: Sequence[Candidate]) -> str:
    if not candidates and not pair.languages.shared:
        return f"the labels share no language ({pair.languages}), and the model found none alike"
    if not candidates:
        return "no two classes have labels that are alike; `ontolace show` prints the labels that were read"
    best = candidates[0].mapping
    return (
        f"the best pair, {best.subject_label!r} and {best.object_label!r}, scores {best.score:.2f}, "
        "which is below the threshold"
    )

"""The main job, from two stored versions to a published run."""

import gzip
import hashlib
from collections.abc import Sequence
from functools import partial

from ontolace.matcher.hardware import Hardware
from ontolace.matcher.lace import Lace, Learnt
from ontolace.matcher.models import Encoders
from ontolace.matcher.selection import give_way
from ontolace.matcher.side import Pair
from ontolace.model.files import replacing
from ontolace.model.mapping import Candidate, Mapping
from ontolace.model.ontology import Entity, Version
from ontolace.model.progress import Tracker
from ontolace.workflow.coherence import repair_mappings
from ontolace.workflow.database import Store
from ontolace.workflow.home import Home
from ontolace.workflow.inputs import Loaded
from ontolace.workflow.placing import MappingFile, as_known
from ontolace.workflow.results import MatchResult
from ontolace.workflow.settings import Settings


def run_match(
    name: str,
    source: Version,
    target: Version,
    known: MappingFile | None,
    settings: Settings,
    store: Store,
    home: Home,
    tracker: Tracker,
) -> MatchResult:
    hardware = Hardware.choose(settings.device, settings.precision)
    with tracker.stage("graph", "Reading labels and neighbourhoods"):
        sides = Loaded.from_store(source, store, home), Loaded.from_store(target, store, home)
        pair = Pair.of(sides[0].ontology, sides[1].ontology)
    warnings = list(dict.fromkeys(f"{v}: {warning}" for v in (source, target) for warning in v.warnings))
    given = []
    if known:
        placed = known.placed(sides)
        given = as_known(placed)
        warnings += placed.warnings
    barren = [version for version, side in zip((source, target), pair.sides, strict=True) if not len(side)]
    mappings: list[Mapping] = []
    candidates: list[Candidate] = []
    learnt_file = ""
    if not barren:
        encoders = Encoders(home.path, hardware, tracker)
        lace, learnt = Lace.learn(
            pair, encoders, tracker, model=settings.model, effort=settings.effort, seed=settings.seed
        )
        expand = partial(store.ontologies.expand, source, target, limit=settings.extension_limit)
        mappings, candidates = lace.match(learnt.calibrator, expand, settings.threshold)
        # Classes that are only there as context compete for partners, but are no part of the result.
        context = {e.iri for side in pair.sides for e in side.entities if not e.use_in_alignment}
        mappings = [mapping for mapping in mappings if context.isdisjoint(mapping.pair)]
        learnt_file = _save(learnt, home)
    mappings, candidates = give_way(mappings, candidates, given)
    repair = repair_mappings(sides, mappings, given, settings, tracker)
    warnings += repair.warnings
    if not (mappings or given):
        reason = (
            f"every class of {barren[0]} is deprecated" if barren else _why_empty(pair, candidates, settings)
        )
        warnings.append(f"No mappings were found: {reason}")
    with tracker.stage("write", "Writing edges to Neo4j"):
        number = store.alignments.publish(
            name,
            (source, target),
            repair.kept,
            [*repair.removed, *candidates],
            settings=settings.model_dump() | {"hardware": str(hardware)},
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
        seconds=tracker.seconds,
        warnings=tuple(warnings),
    )


def _save(learnt: Learnt, home: Home) -> str:
    content = learnt.to_json().encode()
    name = f"{hashlib.sha256(content).hexdigest()[:24]}.json.gz"
    with replacing(home.learnt_file(name)) as scratch:
        scratch.write_bytes(gzip.compress(content, compresslevel=3))
    return name


def _why_empty(pair: Pair, candidates: Sequence[Candidate], settings: Settings) -> str:
    languages = [_languages(side.entities) for side in pair.sides]
    if all(languages) and languages[0].isdisjoint(languages[1]):
        ones, others = (", ".join(sorted(found)) for found in languages)
        return f"the labels share no language ({ones} against {others}); try a multilingual --model"
    if not candidates:
        return "no two classes have labels that are alike; `ontolace show` prints the labels that were read"
    best = candidates[0].mapping
    return (
        f"the best pair, {best.subject_label!r} and {best.object_label!r}, scores {best.score:.2f}, "
        f"which is below the threshold of {settings.threshold:g}"
    )


def _languages(entities: list[Entity]) -> set[str]:
    return {label.language.partition("-")[0] for entity in entities for label in entity.labels} - {""}

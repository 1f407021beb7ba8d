"""Chooses the repair or the reasoner that the settings and the size of the ontologies call for."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ontolace.core.errors import InputError
from ontolace.core.files import scratch_folder
from ontolace.core.logic import Logic
from ontolace.core.mapping import Candidate, Mapping, Outcome
from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings
from ontolace.ingest.logic import write_logic
from ontolace.repair.check import check_merge
from ontolace.repair.coherent import make_coherent
from ontolace.repair.logmap import logmap_repair
from ontolace.repair.merge import Merge
from ontolace.repair.reasoner import Reasoner
from ontolace.repair.results import Coherence, Repair
from ontolace.repair.side_effects import side_effects
from ontolace.storage.ontology_inputs import LoadedOntology, LoadedPair

#: Up to this many classes in all, repair asks HermiT without being told to, for at most this long.
SMALL_CLASSES, SMALL_SECONDS = 2_000, 120
#: Above this many classes, HermiT is not tried unless it is named.
HERMIT_CLASSES = 30_000
SECONDS = 600


def repair_mappings(
    sides: LoadedPair,
    mappings: Sequence[Mapping],
    known: Sequence[Mapping],
    settings: Settings,
    tracker: Tracker,
) -> Repair:
    """Repair ``mappings`` with the ``known`` ones, which all stay, and flag the side effects of the rest."""
    distinct = {mapping.claim: mapping for mapping in (*sorted(mappings, key=lambda m: m.weight), *known)}
    merge = _merge(sides, [distinct[claim] for claim in sorted(distinct)])
    claims = {mapping.claim for mapping in known}
    pinned = {number for number, mapping in enumerate(merge.mappings) if mapping.claim in claims}
    with tracker.stage("repair", "Checking the mappings' logic"):
        if settings.repair == "none":
            repair = Repair(tuple(merge.mappings))
        elif settings.repair == "logmap":
            repair = _by_logmap(sides, merge, pinned, settings)
        else:
            repair = _by_ourselves(sides, merge, pinned, settings, tracker)
        flags = side_effects(_merge(sides, repair.kept))
    kept = (replace(m, warning=flags[n]) if n in flags else m for n, m in enumerate(repair.kept))
    return replace(repair, kept=tuple(kept))


def check_mappings(
    sides: LoadedPair, mappings: Sequence[Mapping], settings: Settings, tracker: Tracker
) -> Coherence:
    with tracker.stage("check", "Preparing the axioms"), _logic(sides) as logic:
        seconds, reasoners = settings.reasoner_seconds or SECONDS, _reasoners(sides, settings)
        return check_merge(
            _merge(sides, mappings), logic, reasoners, seconds, settings.reasoner_memory, tracker
        )


def _by_ourselves(
    sides: LoadedPair, merge: Merge, pinned: set[int], settings: Settings, tracker: Tracker
) -> Repair:
    asked = settings.repair == "complete"
    small = settings.repair == "auto" and _classes(sides) <= SMALL_CLASSES
    if not (asked or (small and all(side.file.exists() for side in sides))):
        repair = make_coherent(merge, pinned, None)
        lacking = [
            f"No reasoner was asked: {_lacks(side)}" for side in sides if small and not side.file.exists()
        ]
        return replace(repair, warnings=(*repair.warnings, *lacking))
    with _logic(sides) as logic:
        if not logic.can_clash:
            return Repair(tuple(merge.mappings), checked_by="horn", complete=not logic.omitted)
        name, seconds = (
            _reasoners(sides, settings)[0],
            settings.reasoner_seconds or (SECONDS if asked else SMALL_SECONDS),
        )
        with closing(Reasoner(name, merge, logic, seconds, settings.reasoner_memory, tracker)) as reasoner:
            repair = make_coherent(merge, pinned, reasoner)
    return replace(repair, complete=repair.complete and not logic.omitted)


def _by_logmap(sides: LoadedPair, merge: Merge, pinned: set[int], settings: Settings) -> Repair:
    assert settings.logmap_jar
    numbers = [number for number in range(len(merge.mappings)) if merge.kind(number)]
    with _logic(sides) as logic:
        jar, seconds = Path(settings.logmap_jar).expanduser(), settings.reasoner_seconds or SECONDS
        left = logmap_repair(merge, numbers, logic, jar, seconds, settings.reasoner_memory)
    changed = {n: relation for n, relation in left.items() if relation is not merge.mappings[n].relation}
    spared = changed.keys() & pinned
    weakened = {
        n: replace(merge.mappings[n], relation=r) for n, r in changed.items() if r and n not in spared
    }
    gone = changed.keys() - spared - weakened.keys()
    return Repair(
        kept=tuple(weakened.get(n, mapping) for n, mapping in enumerate(merge.mappings) if n not in gone),
        removed=tuple(Candidate(merge.mappings[number], Outcome.REMOVED) for number in sorted(gone)),
        checked_by="logmap",
        weakened=tuple(weakened.values()),
        warnings=(f"LogMap found {len(spared)} given mapping(s) in conflict. They were kept",)
        if spared
        else (),
    )


@contextmanager
def _logic(sides: LoadedPair) -> Iterator[Logic]:
    logic = Logic()
    with scratch_folder() as folder:
        for number, side in enumerate(sides):
            if not side.file.exists():
                raise InputError(f"A reasoner cannot run: {_lacks(side)}")
            write_logic(
                side.file, side.file_name, side.ontology, folder / f"{number}.owl", logic, side.label_choice
            )
        yield logic


def _lacks(side: LoadedOntology) -> str:
    return f"this workspace lacks the file {side.file_name}; ingest it here"


def _reasoners(sides: LoadedPair, settings: Settings) -> list[str]:
    if settings.reasoner != "auto":
        return [settings.reasoner]
    return ["hermit", "elk"] if _classes(sides) <= HERMIT_CLASSES else ["elk"]


def _classes(sides: LoadedPair) -> int:
    return sum(len(side.ontology.classes) for side in sides)


def _merge(sides: LoadedPair, mappings: Sequence[Mapping]) -> Merge:
    return Merge(sides[0].ontology, sides[1].ontology, mappings)

"""The last steps of every run: known mappings and decisions take their place, and the rest is repaired."""

from collections.abc import Sequence
from dataclasses import replace

from ontolace.matcher.selection import give_way
from ontolace.model.decision import Decision, Standing
from ontolace.model.mapping import DECIDED, Candidate, Mapping
from ontolace.model.meaning import Present
from ontolace.model.progress import Tracker
from ontolace.model.settings import Settings
from ontolace.repair.outcome import Repair
from ontolace.workflow.coherence import Sides, repair_mappings


def settle(
    sides: Sides,
    pairs: Sequence[Candidate],
    known: Sequence[Mapping],
    history: Sequence[Decision],
    settings: Settings,
    tracker: Tracker,
) -> tuple[Repair, list[Candidate]]:
    """The repair, and the pairs to publish. A decided pair is published as proposed, so that undo works."""
    present, given = present_in(sides), {mapping.pair for mapping in known}
    standing = Standing(map(present.checked, history))
    found = [candidate for candidate in pairs if candidate.mapping.pair not in given]
    mappings, misses = give_way(*_parted(found), standing.unrejected(known))
    proposed = [*(Candidate(mapping, "mapped") for mapping in (*known, *mappings)), *misses]
    reviewed = [c for c in standing.apply(proposed) if present.has_place_for(c.mapping)]
    decided = {c.mapping.claim for c in reviewed if c.mapping.review in DECIDED}
    vouched = (c for c in reviewed if c.mapping.review in DECIDED or c.mapping.origin == "known")
    pinned = [candidate for candidate in vouched if candidate.outcome == "mapped"]
    # Where the method itself gave a class two partners, accepting one says nothing against the other.
    newcomers = [c.mapping for c in pinned if c.proposed not in ("", "mapped")]
    undecided = [c for c in proposed if c.mapping.claim not in decided and c.mapping.status != "given"]
    mappings, misses = give_way(*_parted(undecided), newcomers)
    repair = repair_mappings(sides, mappings, [c.mapping for c in pinned], settings, tracker)
    kept = (Candidate(replace(m, review=""), "mapped") for m in repair.kept if m.claim not in decided)
    return repair, [*kept, *repair.removed, *misses, *(c for c in proposed if c.mapping.claim in decided)]


def present_in(sides: Sides) -> Present:
    return Present(sides[0].ontology, sides[1].ontology)


def _parted(pairs: Sequence[Candidate]) -> tuple[list[Mapping], list[Candidate]]:
    return [c.mapping for c in pairs if c.outcome == "mapped"], [c for c in pairs if c.outcome != "mapped"]

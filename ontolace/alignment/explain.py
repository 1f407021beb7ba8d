"""Why a pair is a mapping, or why it is not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ontolace.core.doubt import CURATED_SET, JUDGED, RIVALS
from ontolace.core.errors import InputError
from ontolace.core.mapping import CHANGED, Candidate, Flag, Mapping, Origin, Outcome
from ontolace.core.ontology import Version
from ontolace.core.rules import LearntRule, Rule, rewriter
from ontolace.core.run import Run
from ontolace.core.text import normalise
from ontolace.core.weights import MODEL_SAME, START, weights_name
from ontolace.matcher.registry import is_registered
from ontolace.storage.context import Context
from ontolace.storage.database import Store
from ontolace.storage.home import Home
from ontolace.storage.ontology_inputs import version_pair

_OBSOLETE = Flag(
    CHANGED, "One of the two is obsolete, and so is not matched. Decisions on it stay in the history"
)


def explain(run: Run, subject: str, other: str | None, context: Context) -> list[Candidate]:
    """Find the pairs of one entity, or between two, mappings first. Either may be on either side."""
    versions, store = context.versions(run), context.store()
    terms = [_entities(term, versions, store) for term in (subject, other) if term is not None]
    found = store.alignments.pairs_of(run.alignment, [*terms[0][0], *terms[0][1]])
    if other is not None:
        ways = (terms, terms[::-1])
        found = [
            c for c in found if any(c.mapping.subject in a[0] and c.mapping.object in b[1] for a, b in ways)
        ]
    if other is not None and not found:
        pairs = [(s, o) for a, b in (terms, terms[::-1]) for s in a[0].items() for o in b[1].items()]
        if not pairs:
            raise InputError(f"{subject} and {other} are in the same ontology")
        (one, one_label), (two, two_label) = pairs[0]
        unscored = Mapping(one, two, origin=Origin.MODEL, subject_label=one_label, object_label=two_label)
        found = [_scored_now(Candidate(unscored, Outcome.UNCONSIDERED), run, context)]
    found.sort(
        key=lambda c: (not c.is_mapped, c.outcome != Outcome.REMOVED, -c.mapping.weight, c.mapping.pair)
    )
    state = state_of(run, context.home)
    found = [candidate if candidate.weights else weighed(candidate, state) for candidate in found]
    return _with_rules(found, LearntRule.all_in(state), [Rule(*row) for row in run.record.rules or ()])


def state_of(run: Run, home: Home) -> dict[str, Any]:
    """Read what a run's method fitted, if this workspace has it."""
    return home.learnt(run).state if home.learnt_file(run.learnt).is_file() else {}


def weighed(candidate: Candidate, state: dict[str, Any]) -> Candidate:
    """Add the weights of the evidence, if Lace or a crosswalk gave the scores."""
    evidence = candidate.mapping.evidence
    if "weights" not in state and "link_weights" not in state:
        return candidate
    name = weights_name(bool(evidence.get("exact")), MODEL_SAME in evidence)
    weights = state.get("link_weights") or state["weights"][name]
    weights = weights | dict.fromkeys((RIVALS, CURATED_SET, JUDGED), 1.0)
    weights |= state["property_weights"] if "property" in evidence else {}
    values = evidence | ({START: 1.0} if "embedding" in evidence else {})
    return replace(candidate, weights={n: round(weights[n] * values[n], 3) for n in weights if n in values})


def _with_rules(
    pairs: list[Candidate], rules: Sequence[LearntRule], given: Sequence[Rule]
) -> list[Candidate]:
    """Give each pair the rules about words that only one of its two labels has."""
    if not (rules or given):
        return pairs
    from ontolace.matcher.words import words

    def bearing(mapping: Mapping) -> tuple[LearntRule, ...]:
        one, other = (set(words(normalise(label))) for label in (mapping.subject_label, mapping.object_label))
        labels = mapping.subject_label, mapping.object_label
        applied = (
            LearntRule(rule.kind, tuple(filter(None, rule[1:])), 0, True, "the rules give it")
            for rule in given
            if (one ^ other) & set(words(normalise(rule.text)))
            and labels != tuple(map(rewriter([rule]), labels))
        )
        return (*(rule for rule in rules if (one ^ other).issuperset(rule.words)), *applied)

    return [replace(candidate, learnt=bearing(candidate.mapping)) for candidate in pairs]


def _scored_now(candidate: Candidate, run: Run, context: Context) -> Candidate:
    name = run.record.settings.method
    at_hand = is_registered(name) or (run.alignment, name) in context.methods
    if not (at_hand and context.home.learnt_file(run.learnt).is_file()):
        return candidate
    from ontolace.alignment.matchers import resumed

    method = resumed(run, context, context.tracker())
    ((source, target),) = method.pair.positions([candidate.mapping.pair]).tolist()
    if min(source, target) < 0:
        if version_pair(context.sides(context.versions(run))).is_live(candidate.mapping.pair):
            return candidate
        return replace(candidate, mapping=replace(candidate.mapping, warning=_OBSOLETE))
    scored = replace(method.describe(source, target), origin=Origin.MODEL)
    return weighed(replace(candidate, mapping=scored), method.state)


def _entities(term: str, versions: tuple[Version, Version], store: Store) -> list[dict[str, str]]:
    found = [store.ontologies.look_up(version, term) for version in versions]
    if not any(found):
        raise InputError(f"{term}: neither {versions[0]} nor {versions[1]} has this IRI, CURIE or label")
    return found

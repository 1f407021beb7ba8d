"""Why a pair is a mapping, or why it is not."""

from dataclasses import replace

from ontolace.model.errors import InputError
from ontolace.model.mapping import Candidate, Mapping
from ontolace.model.ontology import Version
from ontolace.model.run import Run
from ontolace.workflow.database import Store
from ontolace.workflow.home import Home
from ontolace.workflow.session import Session


def explain(run: Run, subject: str, other: str | None, session: Session) -> list[Candidate]:
    """The pairs of one entity or between two, mappings first. Either may be on either side."""
    versions, store = session.versions(run), session.store()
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
        unscored = Mapping(one, two, origin="model", subject_label=one_label, object_label=two_label)
        found = [Candidate(_scored_now(unscored, run, session), "unconsidered")]
    found.sort(
        key=lambda c: (c.outcome != "mapped", c.outcome != "removed", -c.mapping.weight, c.mapping.pair)
    )
    weights = weights_of(run, session.home)
    return [weighed(candidate, weights) for candidate in found]


def weights_of(run: Run, home: Home) -> dict[str, float]:
    """Empty unless the run's scores come from a calibrator, and this workspace has it."""
    state = home.learnt(run).state if home.learnt_file(run.learnt).is_file() else {}
    if calibrator := state.get("calibrator"):
        return {**calibrator["weights"], "start": calibrator["intercept"], **state["property_weights"]}
    return {}


def weighed(candidate: Candidate, weights: dict[str, float]) -> Candidate:
    values = candidate.mapping.evidence | (
        {"start": 1.0} if "embedding" in candidate.mapping.evidence else {}
    )
    return replace(candidate, weights={n: round(weights[n] * values[n], 3) for n in weights if n in values})


def _scored_now(mapping: Mapping, run: Run, session: Session) -> Mapping:
    if not session.home.learnt_file(run.learnt).is_file():
        return mapping
    from ontolace.workflow.match import resumed

    method = resumed(run, session.store(), session.home, session.tracker())
    ((source, target),) = method.pair.positions([mapping.pair]).tolist()
    return replace(method.describe(source, target), origin="model") if min(source, target) >= 0 else mapping


def _entities(term: str, versions: tuple[Version, Version], store: Store) -> list[dict[str, str]]:
    found = [store.ontologies.look_up(version, term) for version in versions]
    if not any(found):
        raise InputError(f"{term}: neither {versions[0]} nor {versions[1]} has this IRI, CURIE or label")
    return found

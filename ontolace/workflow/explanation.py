"""Why a pair is a mapping, or why it is not."""

from ontolace.model.errors import InputError
from ontolace.model.mapping import Candidate, Mapping
from ontolace.model.ontology import Version
from ontolace.model.run import Run
from ontolace.workflow.database import Store


def explain(
    run: Run, versions: tuple[Version, Version], subject: str, other: str | None, store: Store
) -> list[Candidate]:
    """The pairs of one entity or between two, mappings first. Either may be on either side."""
    terms = [_entities(term, versions, store) for term in (subject, other) if term is not None]
    found = [
        candidate
        for candidate in store.alignments.pairs_of(run.alignment, [*terms[0][0], *terms[0][1]])
        if all(candidate.mapping.subject in term[0] or candidate.mapping.object in term[1] for term in terms)
    ]
    if other is not None and not found:
        pairs = [(s, o) for a, b in (terms, terms[::-1]) for s in a[0].items() for o in b[1].items()]
        if not pairs:
            raise InputError(f"{subject} and {other} are in the same ontology")
        (one, one_label), (two, two_label) = pairs[0]
        found = [
            Candidate(
                Mapping(one, two, origin="model", subject_label=one_label, object_label=two_label),
                "unconsidered",
            )
        ]
    found.sort(
        key=lambda c: (c.outcome != "mapped", c.outcome != "removed", -c.mapping.weight, c.mapping.pair)
    )
    return found


def _entities(term: str, versions: tuple[Version, Version], store: Store) -> list[dict[str, str]]:
    found = [store.ontologies.look_up(version, term) for version in versions]
    if not any(found):
        raise InputError(f"{term}: neither {versions[0]} nor {versions[1]} has this IRI, CURIE or label")
    return found

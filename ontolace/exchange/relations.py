"""The names that mapping files give to relations."""

import re

from ontolace.core.mapping import Relation
from ontolace.core.prefixes import STANDARD_PREFIXES

NO_TERM = STANDARD_PREFIXES["sssom"] + "NoTermFound"
#: skos:broadMatch says that the object is the broader one.
SKOS_PREDICATES = {
    Relation.EQUIVALENT: "skos:exactMatch",
    Relation.NARROWER: "skos:broadMatch",
    Relation.BROADER: "skos:narrowMatch",
    Relation.CLOSE: "skos:closeMatch",
    Relation.RELATED: "skos:relatedMatch",
    Relation.UNKNOWN: "skos:mappingRelation",
}

#: As in SKOS, each word says what the object is.
_WORDS = {
    "exact": Relation.EQUIVALENT,
    "broad": Relation.NARROWER,
    "narrow": Relation.BROADER,
    "close": Relation.CLOSE,
}
_NAMES = {
    **{relation.value: relation for relation in Relation},
    **{predicate.partition(":")[2].lower(): relation for relation, predicate in SKOS_PREDICATES.items()},
    **dict.fromkeys(
        ("≡", "equivalence", "equivalent", "equivalentclass", "equivalentproperty", "sameas"),
        Relation.EQUIVALENT,
    ),
    **{name: relation for word, relation in _WORDS.items() for name in (word, f"crossspecies{word}match")},
    **{"equivalentto": Relation.EQUIVALENT, "broader": Relation.NARROWER, "narrower": Relation.BROADER},
    **dict.fromkeys(("<=", "⊑", "subclassof", "subpropertyof", "subsumedby"), Relation.NARROWER),
    **dict.fromkeys((">=", "⊒", "superclassof", "subsumes"), Relation.BROADER),
    **dict.fromkeys(("~", "hasdbxref", "seealso"), Relation.RELATED),
}


def relation_named(name: str) -> Relation | None:
    """Find the relation for a symbol, a word, a CURIE or an IRI. No name at all means an equivalence."""
    if not (written := name.strip().lstrip("'")):
        return Relation.EQUIVALENT
    last = re.split(r"[#:/]" if "://" in written else r"[#:]", written)[-1]
    return _NAMES.get(re.sub(r"[ _]", "", last).lower())

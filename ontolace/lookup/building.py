"""Builds the index of an ontology, and learns from its synonyms which words stand for each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations

import numpy as np

from ontolace.core.entity_index import EntityIndex
from ontolace.core.ids import as_curie
from ontolace.core.iri import is_vocabulary, namespace_of
from ontolace.core.ontology import LabelKind, Ontology
from ontolace.core.progress import Advance
from ontolace.core.rules import Rule, RuleKind, rewriter
from ontolace.core.settings import Settings
from ontolace.core.text import MAX_TEXT
from ontolace.lookup.index import Index, Lists
from ontolace.lookup.spelling import bag_of
from ontolace.matcher.languages import MULTILINGUAL
from ontolace.matcher.names import label_format_of
from ontolace.matcher.words import Words
from ontolace.review.hierarchy import Hierarchy

#: Two words stand for each other if so many classes have two names that differ only in them.
LEAST_SYNONYM_CLASSES = 2
_RETIRED = re.compile(r"(?i)^(obsolete|deprecated)[ _:]+")


def build_index(ontology: Ontology, name: str, rules: Sequence[Rule], advance: Advance) -> Index:
    classes = [entity for entity in ontology.classes if not is_vocabulary(entity.iri)]
    place, rewrite = {entity.iri: number for number, entity in enumerate(classes)}, rewriter(rules)
    entities, hierarchy = EntityIndex(ontology), Hierarchy(ontology)
    heirs = [
        [place[h] for h in entities.successors(e.iri) if h in place] if e.deprecated else [] for e in classes
    ]
    label_format = label_format_of(classes)
    labels, named = [], []
    for number, entity in enumerate(classes):
        # An obsolete class's label is only worth finding if it leads to a replacement.
        for label in entity.labels if heirs[number] or not entity.deprecated else ():
            written = _RETIRED.sub("", label.written) if entity.deprecated else label.written
            found = label_format.name(written[:MAX_TEXT], label is entity.labels[0])
            # A path tells one "Accessories" from another, so such a label is also found as a whole.
            forms = [found.text + found.remark, *[written[:MAX_TEXT]] * bool(found.path)]
            labels += [(label, text, number, bag_of(text)) for text in map(rewrite, forms)]
        named.append(
            {
                bag
                for label, _, owner, bag in labels[-len(entity.labels) :]
                if owner == number and label.kind.is_name
            }
        )
        advance(1)
    users = Counter(word for _, word in {(owner, word) for _, _, owner, bag in labels for word in bag})
    words = sorted(users)
    code, (synonyms, spare) = {word: number for number, word in enumerate(words)}, _variation(named, rules)
    weights = [np.log(1 + len(classes) / users[w]) * (1 - spare[w] / (users[w] + 2)) for w in words]
    partners = [sorted(synonyms.get(word, {}).items()) for word in words]
    merged = [(iri.lower(), owner) for iri, owners in entities.merged.items() for owner in owners]
    merged += [(alias.lower(), entity.iri) for entity in classes for alias in entity.alt_ids]
    merged = [(alias, iri) for alias, iri in merged if iri in place]
    aliases = [
        *merged,
        *(
            (as_curie(xref).lower(), entity.iri)
            for entity in classes
            if not entity.deprecated
            for xref in entity.xrefs
        ),
    ]
    space = Counter(namespace_of(entity.iri) for entity in ontology.classes).most_common(1)[0][0]
    is_english = 2 * sum(label.language.partition("-")[0] in ("", "en") for label, *_ in labels) >= len(
        labels
    )
    bags = Lists.of([[code[word] for word in bag] for *_, bag in labels])
    return Index(
        about={
            "name": name,
            "identity": ontology.iri or space,
            "namespace": space,
            "release": ontology.release,
            "prefixes": ontology.prefixes,
            "model": Settings().model_name if is_english else MULTILINGUAL,
            "merged": len(merged),
        },
        iris=list(place),
        curies=[hierarchy.curie(entity.iri) for entity in classes],
        codes=[entity.code for entity in classes],
        names=[entity.label for entity in classes],
        definitions=[entity.definition for entity in classes],
        obsolete=np.array([entity.deprecated for entity in classes], dtype=np.int32),
        heirs=Lists.of(heirs),
        parents=Lists.of(
            [
                [place[p.iri] for p in hierarchy.parents(e.iri) if p.iri in place and not p.deprecated]
                for e in classes
            ]
        ),
        children=Lists.of([[place[iri] for iri in hierarchy.next_below(entity.iri)] for entity in classes]),
        aliases=[alias for alias, _ in aliases],
        alias_owners=np.array([place[iri] for _, iri in aliases], dtype=np.int32),
        written=[label.written for label, *_ in labels],
        texts=["" if text == label.written else text for label, text, *_ in labels],
        owners=np.array([owner for _, _, owner, _ in labels], dtype=np.int32),
        kinds=np.array([list(LabelKind).index(label.kind) for label, *_ in labels], dtype=np.int32),
        bags=bags,
        words=words,
        weights=np.array(weights, dtype=np.float32),
        postings=bags.turned(len(words)),
        synonyms=Lists.of([[code[other] for other, _ in of_word] for of_word in partners]),
        synonym_shares=np.array(
            [
                count / (min(users[word], users[other]) + 2)
                for word, of_word in zip(words, partners, strict=True)
                for other, count in of_word
            ],
            dtype=np.float32,
        ),
    )


def _variation(
    named: Sequence[set[Words]], rules: Sequence[Rule]
) -> tuple[dict[str, dict[str, int]], Counter[str]]:
    """Count the classes with two names that differ only in one word for another, or in one word more."""
    pairs, spare = Counter[tuple[str, str]](), Counter[str]()
    for bags in named:
        gaps, whole = defaultdict(set), set(map(frozenset, bags))
        for bag in whole:
            for word in bag if 1 < len(bag) <= 12 else ():
                gaps[bag - {word}].add(word)
        spare.update(
            {word for rest, missing in gaps.items() if rest in whole for word in missing if word.isalpha()}
        )
        pairs.update({pair for missing in gaps.values() for pair in permutations(sorted(missing)[:12], 2)})
    forbidden = {frozenset(bag_of(f"{r.text} {r.same_as}")) for r in rules if r.kind == RuleKind.FORBID}
    synonyms: dict[str, dict[str, int]] = defaultdict(dict)
    for (one, other), count in pairs.items():
        is_plain = count >= LEAST_SYNONYM_CLASSES and all(w.isalpha() and len(w) > 2 for w in (one, other))
        if is_plain and frozenset((one, other)) not in forbidden:
            synonyms[one][other] = count
    return synonyms, Counter(
        {word: count for word, count in spare.items() if frozenset([word]) not in forbidden}
    )

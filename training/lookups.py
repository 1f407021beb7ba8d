"""Makes up lookups with known answers, from data that the pair model was not trained on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ontolace.core.ontology import Entity, Label, Ontology
from ontolace.matcher.descriptions import Answer, Description
from training.corpus import Corpus
from training.variants import Variants
from training.written import Topic

#: How many branches each source gives, and how many strings each of those gives at most.
BRANCHES = {"WordNet": 25, "MONDO": 30, "EFO": 4, "CL": 4, "ZFA": 8}
STRINGS = 60
#: In a topic every second string is a look-alike, far more than in any real list. So a topic counts less.
TOPIC_WEIGHT = 0.1


@dataclass(frozen=True)
class MadeUpLookup:
    """``answers`` has each string's class: the same, or else the nearest broader one. It is "" for none."""

    ontology: Ontology
    answers: dict[str, str]
    weight: float = 1.0


def made_up_lookups(corpus: Corpus) -> Iterator[MadeUpLookup]:
    generator = random.Random("lookups")
    variants = corpus.variants(generator)
    strangers = [
        e.label for branches in corpus.branches.values() for branch in branches for e in branch.entities
    ]
    for name, count in BRANCHES.items():
        for branch in sorted(corpus.branches[name], key=lambda view: -len(view.entities))[:count]:
            # In a short list nothing competes with a wrong class, so that has to be told by itself.
            for entities in (branch.entities, generator.sample(branch.entities, 24)):
                made = _of_branch(entities, variants, generator)
                own_words = {word for e in entities for label in e.labels for word in label.written.split()}
                far = (
                    stranger
                    for stranger in generator.sample(strangers, 10)
                    if stranger.split()[-1] not in own_words
                )
                yield replace(made, answers=dict.fromkeys(far, "") | made.answers)
    yield from (
        _of_topic(topic) for topic in corpus.topics if topic.is_held_out and topic.languages == ("en", "en")
    )


def _of_branch(branch: Sequence[Entity], variants: Variants, generator: random.Random) -> MadeUpLookup:
    """A string is a synonym or a class that was taken out of the branch, or a rewritten label."""
    entities, answers = {entity.iri: entity for entity in branch}, dict[str, str]()
    kinds = variants.example, variants.example, variants.remarked, variants.denied
    parents = {iri for entity in branch for iri in entity.parents}
    for entity in generator.sample(branch, min(STRINGS, len(branch) * 2 // 3)):
        kind, last = generator.random(), entity.labels[-1].written
        if kind < 0.25 and len(entity.labels) > 1:
            entities[entity.iri] = replace(entity, labels=entity.labels[:-1])
            answers[last] = entity.iri
        elif 0.25 < kind < 0.35 and entity.iri not in parents:
            del entities[entity.iri]
            answers[entity.label] = next((iri for iri in entity.parents if iri in entities), "")
        elif 0.35 < kind < 0.5:
            answers[variants.harmless(variants.harmless(last))] = entity.iri
        elif 0.5 < kind < 0.55 and last != entity.label:
            answers[generator.choice(["{}/{}", "{} ({})"]).format(entity.label, last)] = entity.iri
        elif generator.random() < 0.4 and (other := variants.near_spelt(entity.label)):
            answers[other] = ""
        elif (
            example := generator.choice(kinds)(Description(entity.label))
        ) and example.other.name == entity.label:
            answers[example.one.name] = entity.iri * (example.answer in (Answer.SAME, Answer.NARROWER))
        elif example and example.one.name == entity.label:
            answers[example.other.name] = entity.iri * (example.answer is Answer.SAME)
    return MadeUpLookup(Ontology("", tuple(entities.values())), answers)


def _of_topic(topic: Topic) -> MadeUpLookup:
    entities = (Entity(f"row:{n}", (Label(example.other.name),)) for n, example in enumerate(topic.examples))
    answers = {
        example.one.name: f"row:{n}" * (example.answer in (Answer.SAME, Answer.NARROWER))
        for n, example in enumerate(topic.examples)
    }
    return MadeUpLookup(Ontology("", tuple(entities)), answers, TOPIC_WEIGHT)

"""Puts the pair model's training examples together, and keeps a part of each source out of them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ontolace.core.ontology import Ontology
from ontolace.matcher.class_arrays import OntologyArrays, arrays_of
from ontolace.matcher.descriptions import Answer, Description, Example
from ontolace.matcher.idf import Idf
from ontolace.matcher.nearest import nearest
from ontolace.matcher.pair_model.examples import examples_in, seen_from_outside
from ontolace.matcher.words import words
from training import lookalikes, sources, written
from training.variants import Variants

#: How many classes of each source give examples, and how many names give generated variants.
CLASSES = {"WordNet": 16000, "MONDO": 6000, "EFO": 3500, "CL": 1800, "PATO": 1200, "FBbt": 1800, "ZFA": 2200}
VARIANTS, PHRASES = 52000, 12000
TRANSLATIONS = defaultdict(lambda: 350, de=9000, fr=1800, es=1500, it=1200, nl=1200, pt=1200)
#: Each model-labelled pair is shown in this many forms.
FORMS = 4
HELD_OUT = 0.2


class Corpus:
    """Each part has a generator of its own, so that changing one leaves the others' cached vectors in use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        whole = {name: sources.biomedical(folder, name) for name in sources.ONTOLOGIES}
        #: By source: what is trained on, and the branches that are kept for fitting the other weights.
        self.kept, self.branches = dict[str, Ontology](), dict[str, list[Ontology]]()
        for name, ontology in (whole | {"WordNet": sources.wordnet(folder)}).items():
            self.kept[name], self.branches[name] = _split(ontology, random.Random(name))
        #: By source: the classes that are trained on, once ``parts`` has laid them out.
        self.sides = dict[str, OntologyArrays]()
        self.topics, self.tasks = written.topics(), written.written_tasks()

    def variants(self, generator: random.Random) -> Variants:
        labels = [
            label.written
            for kept_examples in self.kept.values()
            for e in kept_examples.entities
            for label in e.labels
        ]
        return Variants(labels, *sources.word_pairs(self._folder), generator)

    def parts(self) -> dict[str, list[Example]]:
        found, sides = {}, self.sides
        for name, ontology in self.kept.items():
            texts, generator = dict[str, int](), random.Random(name)
            sides[name], bags = arrays_of(ontology, texts), list(map(words, texts))
            # Most synsets are single words that share nothing with their synonyms, and teach little.
            weights = np.array([min(len(e.labels), 3) * (1 + (" " in e.label)) for e in sides[name].entities])
            order = np.argsort([-(generator.random() ** (1 / weight)) for weight in weights.tolist()])
            classes = order[: CLASSES[name]].tolist()
            found[name] = [
                example._replace(answer=by_words(example.one.name, example.other.name))
                if example.answer is Answer.DIFFERENT
                else example
                for _, example in examples_in(sides[name], Idf.fit(bags).vectors(bags), classes, generator)
            ]
        found["namesakes"] = list(lookalikes.namesakes(sides, random.Random("namesakes")))
        found["spellings"] = list(lookalikes.near_spellings(sides["WordNet"], random.Random("spellings")))
        found["variants"] = list(self._generated(sides, random.Random("variants")))
        found["common words"] = list(self._common_words(random.Random("common words")))
        found["phrases"] = list(
            self._phrases(sides, found["WordNet"] + found["MONDO"], random.Random("phrases"))
        )
        found["shortened"] = list(lookalikes.shortened(sides, random.Random("shortened")))
        found["displaced"] = list(
            lookalikes.displaced(
                sides["WordNet"], [found[name] for name in sides], random.Random("displaced")
            )
        )
        found["translations"] = list(self._translated(random.Random("translations")))
        found["model-labelled"] = list(self._written(random.Random("model-labelled")))
        return {
            name: [restyled(example, random.Random(repr(example))) for example in part]
            for name, part in found.items()
        }

    def _generated(self, sides: dict[str, OntologyArrays], generator: random.Random) -> Iterator[Example]:
        variants, count = self.variants(generator), 0
        while count < VARIANTS:
            side = sides[
                generator.choices(list(CLASSES), [3 * n if n > 9000 else n for n in CLASSES.values()])[0]
            ]
            mention = generator.randrange(len(side.text))
            if side.is_hint[mention] or side.written[mention].count(" ") > 3:
                continue
            first, second = (seen_from_outside(side, mention, generator) for _ in range(2))
            # Several examples of one name show the model what it is that matters, and share its vectors.
            for example in filter(None, (variants.example(first) for _ in range(3))):
                one, other, answer = example
                if other[1:] == first[1:]:
                    other = Description(other.name, *second[1:])
                if generator.random() < 0.12:
                    other = other._replace(name=variants.harmless(other.name))
                count += 1
                yield Example(one, other, answer)

    def _common_words(self, generator: random.Random) -> Iterator[Example]:
        """Set everyday words against their synonyms and their siblings, alone and within a phrase."""
        variants, (synonyms, siblings) = self.variants(generator), sources.usual_senses(self._folder)
        for word in generator.sample(sorted(synonyms), len(synonyms)):
            for others, most, answer in (
                (synonyms[word], 1, Answer.SAME),
                (siblings[word], 2, Answer.DIFFERENT),
            ):
                for other in generator.sample(others, min(most, len(others))):
                    example = Example(Description(word), Description(other), answer)
                    yield variants.in_phrase(example) if generator.random() < 0.35 else example

    def _phrases(
        self, sides: dict[str, OntologyArrays], natural: list[Example], generator: random.Random
    ) -> Iterator[Example]:
        """Make longer names: with a generic word, with a preposition, and of two names in one."""
        variants, nouns = self.variants(generator), sides["WordNet"]
        for _ in range(PHRASES):
            side = generator.choice([nouns, nouns, nouns, sides["ZFA"]])
            described = seen_from_outside(side, int(side.first[generator.randrange(len(side))]), generator)
            if described.name.count(" ") < 2:
                yield generator.choice([variants.generic, variants.compounded, variants.added_word])(
                    described
                ) or variants.generic(described)
            one, other, answer = generator.choice(natural)
            if answer in (Answer.SAME, Answer.DIFFERENT) and generator.random() < 0.4:
                name = generator.choice(["{}/{}", "{} / {}", "{} ({})"]).format(
                    *generator.sample([one.name, other.name], 2)
                )
                if answer is Answer.SAME or "(" not in name:
                    yield Example(
                        Description(name), other, Answer.SAME if answer is Answer.SAME else Answer.BROADER
                    )
        senses = {name: m for m, name in enumerate(nouns.written)}
        for mention, name in enumerate(nouns.written):
            for singular in (
                (name[:-1], name[:-2], name[:-3] + "y") if name.endswith("s") and name.islower() else ()
            ):
                # WordNet lists a plural only where it has a meaning of its own, as "spectacles" has.
                if (
                    singular in senses
                    and words(singular) == words(name)
                    and singular not in (nouns.written[m] for m in nouns.mentions(nouns.owner[mention]))
                ):
                    ends = mention, senses[singular]
                    yield Example(
                        nouns.describe(ends[0])._replace(definition=""),
                        nouns.describe(ends[1])._replace(definition=""),
                        Answer.DIFFERENT,
                    )
                    yield Example(Description(name), Description(singular), Answer.DIFFERENT)

    def _translated(self, generator: random.Random) -> Iterator[Example]:
        """Set a foreign name against its translation, and against a name that is near to that."""
        variants, qualified = self.variants(generator), self.variants(extra := random.Random("contraries"))
        for language, entries in sources.translations(self._folder).items():
            english = [(number, name) for number, (_, names) in enumerate(entries) for name in names]
            bags = [words(name.lower()) for _, name in english]
            chosen = generator.sample(range(len(english)), min(TRANSLATIONS[language], len(english)))
            vectors, near = Idf.fit(bags).vectors(bags), defaultdict(list)
            for row, column, _ in zip(*nearest(vectors[chosen], vectors, 12), strict=True):
                near[chosen[row]].append(english[column])
            for place in chosen:
                (number, name), plain = english[place], Description(english[place][1])
                foreign, names = Description(entries[number][0]), set(entries[number][1])
                yield Example(foreign, plain, Answer.SAME)
                if generator.random() < 0.2:
                    yield variants.marked(foreign, plain)
                if (
                    typed := variants.transliterated(foreign.name)
                ) != foreign.name and generator.random() < 0.5:
                    yield Example(foreign, Description(typed), Answer.SAME)
                if extra.random() < 0.2:
                    theirs, ours = extra.choice(entries)
                    yield from filter(
                        None, [qualified.contrary(language, (foreign.name, name), (theirs, ours[0]))]
                    )
                twins = [
                    entries[n][0]
                    for n, near_mention in near[place]
                    if near_mention == name and n != number and " " in name
                ]
                if twins and generator.random() < 0.5:
                    yield Example(foreign, Description(generator.choice(twins)), Answer.SAME)
                others = [
                    (entries[n][0], near_mention)
                    for n, near_mention in near[place]
                    if names.isdisjoint(entries[n][1])
                ]
                parts = [name.split()[0], name.split()[-1]] * (" " in name and generator.random() < 0.4)
                others = [("", part) for part in parts if part not in names] or others
                theirs, other = generator.choice(others or [("", generator.choice(english)[1])])
                if set(words(other.lower())) != set(bags[place]):
                    shown = theirs if theirs and generator.random() < 0.25 else other
                    yield Example(foreign, Description(shown), by_words(name, other))

    def _written(self, generator: random.Random) -> Iterator[Example]:
        variants = self.variants(generator)
        for topic in (topic for topic in self.topics if not topic.is_held_out):
            field = (topic.name.rstrip(" 0123456789").lower(),)
            for example in topic.examples * FORMS:
                one, other, answer = example
                # Only the parents can part two equal names.
                if one.name.lower() != other.name.lower() or answer is Answer.SAME:
                    choices = [(one.ancestors, other.ancestors)] * 2 + [((), ()), (field, field), ((), field)]
                    above = generator.choice(choices)
                    one, other = Description(one.name, above[0]), Description(other.name, above[1])
                if topic.languages[0] == "en" and generator.random() < 0.2:
                    one = one._replace(name=variants.harmless(one.name))
                is_marked = answer is Answer.SAME and generator.random() < 0.12
                is_extended = topic.languages == ("en", "en") and " " not in one.name + other.name
                if is_extended and one.name.lower() != other.name.lower() and generator.random() < 0.25:
                    yield variants.in_phrase(Example(one, other, answer))
                yield variants.marked(one, other) if is_marked else Example(one, other, answer)
                # These pairs were written to be hard. Without plain strangers among them, the model
                # would learn that unlike labels mean the same.
                stranger = generator.choice(topic.examples)
                if generator.random() < 0.4 and not {
                    stranger.other.name.lower(),
                    stranger.one.name.lower(),
                } & {example.one.name.lower(), example.other.name.lower()}:
                    has_own = other.ancestors == example.other.ancestors
                    context = stranger.other.ancestors if has_own else other.ancestors
                    yield Example(one, Description(stranger.other.name, context), Answer.DIFFERENT)


def _split(ontology: Ontology, generator: random.Random) -> tuple[Ontology, list[Ontology]]:
    """Take whole branches out of an ontology, until they make up the share that is held out."""
    children, entities = defaultdict(list), {entity.iri: entity for entity in ontology.entities}
    for entity in ontology.entities:
        for parent in entity.parents:
            children[parent].append(entity.iri)
    taken, branches = set[str](), []
    for root in generator.sample(sorted(entities), len(entities)):
        below = {root: None}
        for _ in range(12):
            below |= dict.fromkeys(
                child for descendant in list(below)[:1500] for child in children[descendant]
            )
        if 25 <= len(below) <= min(1200, len(entities) / 8) and len(taken & below.keys()) < len(below) / 4:
            branches.append(Ontology("", tuple(entities[iri] for iri in sorted(below))))
            taken.update(below)
        if len(taken) > HELD_OUT * len(entities):
            break
    return replace(ontology, entities=tuple(e for e in ontology.entities if e.iri not in taken)), branches


def by_words(one: str, other: str) -> Answer:
    """Tell the relation of two English compounds that are known to differ."""
    for long, short, answer in ((one, other, Answer.NARROWER), (other, one, Answer.BROADER)):
        if long.endswith(f" {short}") and " of " not in long:
            return answer
        if set(short.split()) < set(long.split()):
            return Answer.RELATED
    return Answer.DIFFERENT


def restyled(example: Example, generator: random.Random) -> Example:
    """Capitalise each name as some ontology would, so that case gives no answer away."""
    one, other, answer = example

    def styled(described: Description) -> Description:
        styles: Sequence[str] = [described.name] * 3 + [described.name[:1].upper() + described.name[1:]] * 2
        title = " ".join(word[:1].upper() + word[1:] for word in described.name.split())
        return Description.of(generator.choice([*styles, title]), *described[1:])

    return Example(styled(one), styled(other), answer)

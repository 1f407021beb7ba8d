"""Fits the weights of a crosswalk's evidence on public concordances, and writes them into the package.

    python -m training.crosswalk FOLDER

FOLDER gets the data and the models' cached outputs. It takes about a quarter of an hour on two cores.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ontolace.alignment.tasks import for_languages
from ontolace.core.crosswalk import CROSSWALK, Levels
from ontolace.core.ontology import Ontology
from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings
from ontolace.core.weights import START, Weights
from ontolace.matcher.base import Task
from ontolace.matcher.crosswalk.method import Crosswalk
from ontolace.matcher.crosswalk.ranking import FITTED, LINK, LINK_UNREAD, Given, Stage
from ontolace.matcher.lace.combination import as_matrix
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.regression import conditional_logit, fit_weights, logistic
from training.concordances import INDUSTRIES, Concordance, concordances

#: How strongly each weight is drawn to 0, in codes.
STRENGTH = 20.0


def varied(whole: Sequence[Concordance]) -> Iterator[Concordance]:
    """Yield each task, parts and variants of it in which some codes have no target, and unrelated pairs.

    A tenth of each part's codes are from another field.
    """
    generator = random.Random(0)
    for task in whole:
        yield task
        for size in (12, 40, 150):
            placed = sorted(task.links)
            start = generator.randrange(len(placed) - size)
            sources = placed[start : start + size] if size == 40 else generator.sample(placed, size)
            reached = sorted({target for source in sources for target in task.links[source]})
            others = generator.sample(Levels(task.target).leaves, size // 2)
            targets = {*generator.sample(reached, round(0.8 * len(reached))), *others}
            links = {source: task.links[source] & targets for source in sources}
            other = whole[-1] if task in whole[: len(INDUSTRIES)] else whole[1]
            strangers = _part(other.source, generator.sample(sorted(other.links), size // 10)).entities
            source = _part(task.source, sources).entities
            strangers = tuple(e for e in strangers if e.iri not in {own.iri for own in source})
            links |= {entity.iri: set() for entity in strangers}
            yield Concordance(
                f"{task.name} {size}", Ontology("", source + strangers), _part(task.target, targets), links
            )
    for task in whole:
        yield from (_beside_neighbours(task, generator), _next_edition(task, generator))
    for one, other, size in (
        (whole[1], whole[-2], 200),
        (whole[-3], whole[0], 200),
        (whole[-1], whole[4], 30),
    ):
        sources = generator.sample(sorted(one.links), size)
        yield Concordance(
            f"unrelated {size}", _part(one.source, sources), other.target, {s: set() for s in sources}
        )


def _beside_neighbours(task: Concordance, generator: random.Random) -> Concordance:
    """Take away a third of a run of codes' targets, so that their look-alikes are the best that is left."""
    start = generator.randrange(len(task.links) - 150)
    sources = sorted(task.links)[start : start + 150]
    reached = sorted({target for source in sources for target in task.links[source]})
    targets = set(generator.sample(reached, 2 * len(reached) // 3))
    links = {source: task.links[source] & targets for source in sources}
    return Concordance(f"{task.name} gaps", _part(task.source, sources), _part(task.target, targets), links)


def _next_edition(task: Concordance, generator: random.Random) -> Concordance:
    """Pair some codes with themselves. A few are retitled as their target is, and a few are used anew."""
    drawn = generator.sample(sorted(task.links), 110)
    codes, spare = drawn[:100], drawn[100:]
    old, (sources, targets) = (
        _part(task.source, codes),
        (Levels(s).entities for s in (task.source, task.target)),
    )
    reused = {code: sources[other] for code, other in zip(codes, spare, strict=False)}
    retitled = {code: targets[min(task.links[code])] for code in codes[10:30] if len(task.links[code]) == 1}
    changed = reused | retitled
    new = (
        replace(changed[e.iri], iri=e.iri, code=e.code, parents=e.parents) if e.iri in changed else e
        for e in old.entities
    )
    links = {code: {code} - reused.keys() for code in codes}
    return Concordance(f"{task.name} edition", old, Ontology("", tuple(new)), links)


def _part(ontology: Ontology, leaves: Sequence[str] | set[str]) -> Ontology:
    paths = Levels(ontology).paths
    kept = {iri for leaf in leaves for iri in paths[leaf]}
    return replace(ontology, entities=tuple(entity for entity in ontology.entities if entity.iri in kept))


def method_for(task: Concordance, models: ModelStore) -> Crosswalk:
    """The pair model is the shipped one, as it is wherever fine-tuning finds too little to learn from."""
    given = Task(task.source, task.target)
    settings = for_languages(Settings(method=CROSSWALK, steps=0), [given])[0]
    return Crosswalk(given, Crosswalk.train([given], settings, models), settings, models)


def answers_to(task: Concordance, method: Crosswalk) -> Given:
    links = [(source, target) for source, targets in task.links.items() for target in targets]
    return method.given(links, [(source, "") for source, targets in task.links.items() if not targets])


def fitted(stages: Sequence[Stage], answers: Sequence[Given], names: list[str]) -> Weights:
    matrices, groups, links, codes = [], [], [], 0
    for stage, given in zip(stages, answers, strict=True):
        rows, is_link = stage.examples(given)
        matrices.append(as_matrix(stage.evidence, names)[rows])
        distinct, numbers = np.unique(stage.sources[rows], return_inverse=True)
        groups.append(numbers + codes)
        links.append(is_link[rows])
        codes += len(distinct)
    examples, is_link = np.concatenate(matrices), np.concatenate(links)
    spread = np.where([name == START for name in names], 0.1, examples.std(axis=0))
    loss = conditional_logit(np.concatenate(groups), is_link) if stages[0].is_choice else logistic(is_link)
    weights = fit_weights(examples / spread, loss, strength=STRENGTH) / spread
    return dict(zip(names, weights.round(3).tolist(), strict=True))


def main(folder: Path) -> None:
    models = ModelStore(folder, Hardware.choose("auto", "auto", 1000), Tracker())
    tasks = list(varied(list(concordances(folder))))
    methods = [method_for(task, models) for task in tasks]
    answers, weights = list(map(answers_to, tasks, methods)), dict[str, Weights]()
    runs = [method.ranking.stages(weights, method.given([], [])) for method in methods]
    for stages in zip(*runs, strict=True):
        name, names = stages[0].name, [*stages[0].evidence, *[START] * (not stages[0].is_choice)]
        weights[name] = fitted(stages, answers, names)
        if name == LINK:
            weights[LINK_UNREAD] = fitted(stages, answers, [n for n in names if not n.startswith("read_")])
        print(name, weights[name], flush=True)
    FITTED.write_text(json.dumps(weights, indent=1) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

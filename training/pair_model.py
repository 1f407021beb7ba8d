"""Trains the pair model's upper layers. After an interruption, the same command goes on.

    python -m training.pair_model FOLDER [--device cuda]

FOLDER takes the downloads, the encoded names and the checkpoint: about 3 GB.
"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from ontolace.matcher.descriptions import Answer, Example
from ontolace.matcher.languages import MULTILINGUAL
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.trainer import Objective, TrainingPlan, train
from ontolace.matcher.pair_model.inputs import Inputs
from ontolace.matcher.pair_model.layers import MEMBERS, WEIGHTS, EnsembleMember
from ontolace.matcher.pair_model.training import Examples, area_under_curve
from ontolace.matcher.pair_model.word_encoder import WordEncoder
from training import across, hard_negatives, sources, vectors
from training.corpus import Corpus

#: The second stage adds the hard negatives.
FIRST, SECOND = TrainingPlan(13_000, 1e-3, 0, validations=6), TrainingPlan(5000, 4e-4, 1, validations=2)
BATCH = 96
#: So many examples of each part are only scored, to watch the training.
WATCHED = 500
#: This share is kept of the examples that a model could only guess.
GUESSES = 0.2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    sources.download(arguments.folder)
    corpus, hardware = Corpus(arguments.folder), Hardware.choose(arguments.device)
    parts = {name: random.Random(name).sample(part, len(part)) for name, part in corpus.parts().items()}
    watched = {name: part[-WATCHED:] for name, part in parts.items() if name != "model-labelled"}
    learnt = [
        example for name, part in parts.items() for example in (part[:-WATCHED] if name in watched else part)
    ]
    watched["model-labelled"] = [
        example for topic in corpus.topics if topic.is_held_out for example in topic.examples
    ]
    print({name: len(part) for name, part in parts.items()}, flush=True)
    inputs = Inputs(WordEncoder.load(MULTILINGUAL, hardware).to(hardware.device).requires_grad_(False))
    vectors.recall(inputs, arguments.folder / "vectors")
    pairs = (example[:2] for part in (learnt, *watched.values()) for example in part)
    vectors.encode(inputs, pairs, arguments.folder / "vectors")
    names = (name for task in corpus.tasks for name in across.names_in(task))
    vectors.encode(inputs, ((name, name) for name in names), arguments.folder / "vectors")
    for task in corpus.tasks:
        made = across.examples_across(task, inputs, random.Random(task.name))
        (watched.setdefault("ontologies", []) if task.is_held_out else learnt).extend(made)
    watched["ontologies"] = random.Random(0).sample(watched["ontologies"], 10 * WATCHED)
    generator, count = random.Random(0), len(learnt)
    learnt = [e for e in learnt if not hard_negatives.is_guesswork(e, inputs) or generator.random() < GUESSES]
    print(f"{len(learnt):,} examples in all, without {count - len(learnt):,} guesses", flush=True)
    held = {name: Examples(examples_of, inputs) for name, examples_of in watched.items()}
    weights = dict[str, torch.Tensor]()
    for seed in range(MEMBERS):
        torch.manual_seed(seed)
        member = EnsembleMember().to(hardware.device)
        stage, stem = partial(_stage, member, hardware, held), arguments.folder / f"member-{seed}"
        stage(partial(Examples, learnt, inputs), replace(FIRST, seed=seed), Path(f"{stem}-first"))
        mixed = partial(
            _with_hard_negatives, learnt, parts["translations"], corpus, inputs, random.Random(seed)
        )
        stage(mixed, replace(SECOND, seed=MEMBERS + seed), Path(f"{stem}-second"))
        weights |= {
            f"members.{seed}.{name}": tensor.half().cpu() for name, tensor in member.state_dict().items()
        }
    save_file(weights, WEIGHTS)


def _with_hard_negatives(
    learnt: list[Example],
    translations: list[Example],
    corpus: Corpus,
    inputs: Inputs,
    generator: random.Random,
) -> Examples:
    hard = [
        example
        for side in corpus.sides.values()
        for example in hard_negatives.in_ontology(side, inputs, generator)
    ]
    translated = [example for example in translations if example.answer is Answer.SAME]
    lists = [topic.examples for topic in corpus.topics if not topic.is_held_out]
    lists += [generator.sample(translated, 100) for _ in range(60)]
    hard += [example for examples in lists for example in hard_negatives.among(examples, inputs)]
    print(f"{len(hard):,} hard negatives", flush=True)
    return Examples([*hard, *generator.sample(learnt, 3 * len(hard))], inputs)


def _stage(
    layers: EnsembleMember,
    hardware: Hardware,
    held: dict[str, Examples],
    examples: Callable[[], Examples],
    plan: TrainingPlan,
    stem: Path,
) -> None:
    """Train the layers on, unless an earlier run has left the result of this stage."""

    def watch() -> float:
        areas = {name: area_under_curve(*examples_of.scores(layers)) for name, examples_of in held.items()}
        print("AUC:", ", ".join(f"{name} {area:.3f}" for name, area in areas.items() if area), flush=True)
        # The last weights are the ones to keep, whatever these few examples say.
        return -time.time()

    if not (result := stem.with_suffix(".safetensors")).exists():
        loss = hardware.autocast()(partial(examples().loss, layers, BATCH))
        course = Objective(
            dict(layers.named_parameters()),
            lambda _, step_generator: loss(step_generator),
            watch,
            is_light=True,
        )
        weights, _ = train(course, plan, stem.with_suffix(".checkpoint"), lambda _: None, hardware.scaler())
        save_file({name: tensor.half() for name, tensor in weights.items()}, result)
    layers.load_state_dict(load_file(result))


if __name__ == "__main__":
    main()

"""SORBET's training: the cosine of two classes is regressed on their distance in the merged hierarchies."""

import random
from dataclasses import dataclass

import torch

from ontolace.matcher.neural.hardware import send
from ontolace.matcher.papers.walks import Graph, WalkEncoder

Node = tuple[Graph, int]
Sample = tuple[Node, Node, float]

POSITIVES, OTHERS = 8, 24
MAPPING_SHARE = 0.8
#: Of the others: a mapping with one side moved, or random; two classes of one ontology, near, or random.
SHARES = (40, 40, 16, 4)


@dataclass(frozen=True)
class Sampler:
    """``mappings`` are at distance 0. So is a class with itself or, for ``subsumption``, with a parent."""

    graphs: list[Graph]
    mappings: list[tuple[Node, Node]]
    max_distance: int
    random_pairs: bool
    subsumption: bool

    def batch(self, generator: random.Random) -> list[Sample]:
        samples = [
            (*self._close(generator.random() < MAPPING_SHARE, generator), 1.0) for _ in range(POSITIVES)
        ]
        shares = [share * (self.random_pairs or kind % 2 == 0) for kind, share in enumerate(SHARES)]
        for kind in generator.choices(range(4), shares, k=OTHERS):
            one, (graph, place) = generator.sample(self._close(kind < 2, generator), 2)
            if kind % 2:
                samples.append((one, (graph, generator.randrange(len(graph.side))), 0.0))
            else:
                moved, hops = graph.at_distance(place, generator.randrange(1, self.max_distance), generator)
                samples.append((one, (graph, moved), 1 - hops / self.max_distance))
        return samples

    def loss(self, model: WalkEncoder, generator: random.Random) -> torch.Tensor:
        samples = self.batch(generator)
        walks = [graph.training_walk(place, generator) for *ends, _ in samples for graph, place in ends]
        vectors = model.attempt(walks)
        cosines = (vectors[::2] * vectors[1::2]).sum(dim=1)
        wanted = send(torch.tensor([y for *_, y in samples]), cosines.device)
        return torch.nn.functional.mse_loss(cosines, wanted)

    def _close(self, across: bool, generator: random.Random) -> tuple[Node, Node]:
        if across and self.mappings:
            return generator.choice(self.mappings)
        (graph,) = generator.choices(self.graphs, [len(graph.side) for graph in self.graphs])
        place = generator.randrange(len(graph.side))
        parents = graph.parents[place] if self.subsumption else []
        return (graph, place), (graph, generator.choice(parents or [place]))

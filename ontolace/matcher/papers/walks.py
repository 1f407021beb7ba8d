"""SORBET's tree walks: a class described by its neighbourhood, and the model that reads them.

A walk is text, so that its embedding can be cached: one line for each branch, with tabs between the
labels. Each branch starts at the root class. An empty label is a masked step.
"""

import random
from collections.abc import Sequence

import torch

from ontolace.core.iri import is_part_of, words_of
from ontolace.core.ontology import EntityKind, Ontology
from ontolace.matcher.class_arrays import OntologyArrays
from ontolace.matcher.neural.text_model import TextModel, Tokens, masked_mean

BRANCHES, STEPS = 5, (2, 6)
#: To a parent, to a child, and along a property.
WEIGHTS = (40, 40, 20)
MASKED = 0.25
MAX_TOKENS, MAX_LABEL_TOKENS = 256, 48


class Graph:
    """The classes of one side, with the links that walks and distances follow."""

    def __init__(self, ontology: Ontology, side: OntologyArrays, texts: list[str], part_of: bool) -> None:
        self.side, self._texts = side, texts
        self.parents: list[list[int]] = [list(row) for row in side.parents.tolil().rows]
        self.children: list[list[int]] = [[] for _ in side.entities]
        self._linked: list[list[int]] = [[] for _ in side.entities]
        properties = {e.iri: e for e in ontology.entities if e.kind is EntityKind.OBJECT_PROPERTY}
        links = [(e.iri, name, filler) for e in side.entities for name, filler in e.related]
        links += [(a, e.iri, b) for e in properties.values() for a in e.domains for b in e.ranges]
        for start, name, end in links:
            if start in side.position and end in side.position:
                label = properties[name].label if name in properties else words_of(name)
                is_part = part_of and is_part_of(label)
                (self.parents if is_part else self._linked)[side.position[start]].append(side.position[end])
        for child, parents in enumerate(self.parents):
            for parent in parents:
                self.children[parent].append(child)

    def training_walk(self, root: int, generator: random.Random) -> str:
        def label(place: int) -> str:
            masked = place != root and generator.random() < MASKED
            return "" if masked else self._texts[generator.choice(self.side.labels(place))]

        branches = self._branches(root, generator.randint(1, BRANCHES), 3, generator)
        return "\n".join("\t".join(map(label, branch)) for branch in branches)

    def walk(self, root: int) -> str:
        """Seeded by the IRI, so that it changes only with the class's neighbourhood."""
        branches = self._branches(root, BRANCHES, 2, random.Random(self.side.entities[root].iri))
        return "\n".join(
            "\t".join(self._texts[self.side.labels(p)[0]] for p in branch) for branch in branches
        )

    def at_distance(self, start: int, hops: int, generator: random.Random) -> tuple[int, int]:
        """A class that is ``hops`` away, or as far as any is, and its distance."""
        ring, seen = [start], {start}
        for distance in range(hops):
            further = {p for place in ring for p in (*self.parents[place], *self.children[place])} - seen
            if not further:
                return generator.choice(ring), distance
            ring = sorted(further)
            seen |= further
        return generator.choice(ring), hops

    def _branches(self, root: int, most: int, kinds: int, generator: random.Random) -> list[list[int]]:
        seen, branches = {root}, []
        for _ in range(most):
            branch = [root]
            for _ in range(generator.randint(*STEPS)):
                links = (self.parents, self.children, self._linked)[:kinds]
                options = [[place for place in link[branch[-1]] if place not in seen] for link in links]
                if not any(options):
                    break
                weights = [weight * bool(places) for weight, places in zip(WEIGHTS, options, strict=False)]
                branch.append(generator.choice(generator.choices(options, weights)[0]))
                seen.add(branch[-1])
            if len(branch) > 1:
                branches.append(branch)
        return branches or [[root]]


class WalkEncoder(TextModel):
    """The mean of the last layer over the root class's own tokens, which the marks show."""

    def rows(self, texts: Sequence[str]) -> list[Tokens]:
        walks = [[branch.split("\t") for branch in text.split("\n")] for text in texts]
        labels = sorted({label for walk in walks for branch in walk for label in branch})
        words = self.tokenizer
        encoded = words(labels, add_special_tokens=False, truncation=True, max_length=MAX_LABEL_TOKENS)
        tokens = dict(zip(labels, encoded.input_ids, strict=True)) | {"": [words.mask_token_id]}
        rows = []
        for walk in walks:
            ids, marks = [words.cls_token_id], [0]
            for root, *steps in walk:
                name, rest = tokens[root] or [words.unk_token_id], [t for step in steps for t in tokens[step]]
                ids += [words.sep_token_id, *name, *rest]
                marks += [0, *[1] * len(name), *[0] * len(rest)]
            rows.append(Tokens([*ids[: MAX_TOKENS - 1], words.sep_token_id], [*marks[: MAX_TOKENS - 1], 0]))
        return rows

    def forward(self, rows: Sequence[Tokens], width: int) -> torch.Tensor:
        return masked_mean(self._states(rows, width), self._padded([row.marks for row in rows], width))

"""The pair model's upper layers, in which the words of two names attend to each other.

Both names pass through the same weights, so swapping them swaps "narrower" and "broader" and nothing else.
"""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn
from torch.nn.functional import gelu, normalize, one_hot

from ontolace.matcher.pair_model.spelling import EDITS, MARKS, MAX_WORDS

#: What training/pair_model.py wrote.
WEIGHTS = Path(__file__).with_name("weights.safetensors")
MEMBERS, WIDTH, HEADS, LAYERS = 2, 192, 4, 3
_EDIT_WIDTH, _HIDDEN = 32, -1e4


class Batch(NamedTuple):
    """Each pair has a row of words: those of its first name, those of its second, and padding."""

    #: By pair and word: its vector, what ``compare_spelling`` found, and its name (0, 1, or 2 for padding).
    words: torch.Tensor
    marks: torch.Tensor
    partners: torch.Tensor
    edits: torch.Tensor
    sides: torch.Tensor
    #: By pair and name: the vectors of the parent and of the definition, which are 0 where there is none.
    parents: torch.Tensor
    definitions: torch.Tensor


class PairLayers(nn.Module):
    """Gives a logit for each ``Answer``: the mean of an ensemble whose members were trained apart.

    On words that it has never met, one model can be sure of nonsense. Two are seldom sure of the same.
    """

    def __init__(self, width: int = 384) -> None:
        super().__init__()
        self.members = nn.ModuleList(EnsembleMember(width) for _ in range(MEMBERS))

    def forward(self, batch: Batch) -> torch.Tensor:
        return torch.stack([member(batch) for member in self.members]).mean(dim=0)


class EnsembleMember(nn.Module):
    """``width`` is that of the model below."""

    def __init__(self, width: int = 384) -> None:
        super().__init__()
        self.word, self.context = nn.Linear(2 * width, WIDTH), nn.Linear(3 * width, WIDTH)
        self.edit = nn.Embedding(EDITS, _EDIT_WIDTH)
        self.place = nn.Embedding(2 * MAX_WORDS, WIDTH)
        self.align = nn.Parameter(torch.tensor([8.0, 8.0, 8.0]))
        self.compare = nn.Linear(3 * WIDTH, WIDTH)
        self.marks, self.cosines = nn.Linear(MARKS + 9 + _EDIT_WIDTH, WIDTH), nn.Linear(13, WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))
        self.norm, self.dropout = nn.LayerNorm(WIDTH), nn.Dropout(0.15)
        self.answer = nn.Sequential(nn.Linear(4 * WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, 4))
        for table in (self.edit, self.place):
            nn.init.normal_(table.weight, std=0.05)

    def forward(self, batch: Batch) -> torch.Tensor:
        size = batch.words.shape[1]
        member = one_hot(batch.sides, 3)[..., :2].float()
        # Word by word: how alike two are as tokens, in meaning and in spelling.
        halves = batch.words.unflatten(2, (2, -1)).transpose(1, 2)
        spelt = one_hot(batch.partners, size) * batch.marks[..., :1]
        alike = torch.cat([halves @ halves.mT, spelt[:, None]], dim=1).movedim(1, -1)
        across = member @ member.flip(2).mT
        names = normalize((member.mT @ batch.words).unflatten(2, (2, -1)), dim=-1)
        states = torch.cat(
            [self._classes(batch, names), self._words(batch, names, member, alike, across)], dim=1
        )
        # Each class has a state of its own before the words, which gathers what they find.
        member = torch.cat([torch.eye(2, device=member.device).expand(len(member), 2, 2), member], dim=1)
        within, steps = member @ member.mT, torch.arange(size + 2, device=member.device)
        beside = [
            within * (steps[:, None] - steps == step) * (steps[:, None].minimum(steps) > 1)
            for step in (-1, 1)
        ]
        links = torch.cat(
            [nn.functional.pad(alike, (0, 0, 2, 0, 2, 0)), torch.stack([within, *beside], -1)], -1
        )
        hidden = (1 - member.sum(-1))[:, None, None] * _HIDDEN
        for layer in self.layers:
            states = layer(states, links, hidden)
        states = self.norm(states)
        most = (states[:, None, 2:] + (1 - member.mT[:, :, 2:, None]) * _HIDDEN).amax(dim=2)
        pooled = torch.cat([states[:, :2], most], dim=-1)
        logits = self.answer(torch.cat([pooled, pooled.flip(1)], dim=-1))
        both = logits.mean(dim=1)
        return torch.stack([both[:, 0], logits[:, 0, 1], logits[:, 1, 1], both[:, 2], both[:, 3]], dim=1)

    def _words(
        self,
        batch: Batch,
        names: torch.Tensor,
        member: torch.Tensor,
        alike: torch.Tensor,
        across: torch.Tensor,
    ) -> torch.Tensor:
        """Set each word against the other name's words that are most like it."""
        states = self.dropout(self.word(batch.words * 20))
        theirs = (alike @ self.align + (1 - across) * _HIDDEN).softmax(dim=-1) @ states
        halves = batch.words.unflatten(2, (2, -1))
        parents = batch.parents.unflatten(2, (2, -1))
        cosines = [
            (alike[..., :2] * across[..., None]).amax(dim=2),
            *(
                (torch.einsum("bwhd,bshd->bwsh", halves, vectors) * side[..., None]).sum(dim=2)
                for vectors, side in ((names, member), (names, member.flip(2)), (parents, member.flip(2)))
            ),
            (halves[:, :, 0] @ batch.definitions.mT * member.flip(2)).sum(dim=2, keepdim=True),
        ]
        before = ((member.cumsum(1) - 1) * member).sum(-1).long()
        after = ((member.sum(1, keepdim=True) - member.cumsum(1)) * member).sum(-1).long()
        marks = torch.cat([batch.marks, *cosines, self.edit(batch.edits)], dim=-1)
        compared = self.compare(torch.cat([states, states - theirs, states * theirs], dim=-1))
        return compared + self.marks(marks * 3) + self.place(before) + self.place(MAX_WORDS + after)  # type: ignore[no-any-return]

    def _classes(self, batch: Batch, names: torch.Tensor) -> torch.Tensor:
        """Set each class's name, parent and definition against those of the other."""
        parents, definitions = batch.parents.unflatten(2, (2, -1)), batch.definitions[:, :, None]
        pairs = [
            (names, names.flip(1)),
            (parents, parents.flip(1)),
            (parents, names.flip(1)),
            (parents, names),
            (definitions, definitions.flip(1)),
            (definitions, names.flip(1)[:, :, :1]),
            (definitions, parents.flip(1)[:, :, :1]),
            (parents[:, :, :1], parents[:, :, :1]),
            (definitions, definitions),
        ]
        cosines = torch.cat([(one * other).sum(dim=-1) for one, other in pairs], dim=-1)
        vectors = torch.cat([names[:, :, 1], parents[:, :, 1], batch.definitions], dim=-1)
        return self.dropout(self.context(vectors * 5)) + self.cosines(cosines * 5)  # type: ignore[no-any-return]


class _Layer(nn.Module):
    """A transformer layer whose attention also sees which words are alike, and which are neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))
        self.attend, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.links = nn.Linear(6, HEADS, bias=False)
        self.widen, self.narrow = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, states: torch.Tensor, links: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
        parts = self.attend(self.norms[0](states)).unflatten(2, (3, HEADS, -1))
        queries, keys, values = parts.permute(2, 0, 3, 1, 4)
        scores = queries @ keys.mT / queries.shape[-1] ** 0.5 + self.links(links * 6).movedim(-1, 1) + hidden
        states = states + self.mix((scores.softmax(dim=-1) @ values).transpose(1, 2).flatten(2))
        return states + self.narrow(gelu(self.widen(self.norms[1](states))))  # type: ignore[no-any-return]

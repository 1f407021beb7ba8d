"""The codes of one side of a crosswalk, in each form in which they are compared."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Self

import numpy as np
from scipy import sparse

from ontolace.core.crosswalk import Levels, code_of
from ontolace.core.ids import bare_code
from ontolace.core.text import collapse
from ontolace.matcher.arrays import Ints
from ontolace.matcher.class_arrays import OntologyArrays
from ontolace.matcher.words import Words, words

#: Classifications name in a title what it leaves out. Those words would draw just the wrong codes to it.
_EXCLUDING = r"(?:except|excluding|excl\.|other than|sauf|à l'exception|ohne|außer|excepto|exceto|escluso)"
_EXCLUSION = re.compile(rf"\({_EXCLUDING} [^)]*\)|[,;]? \b{_EXCLUDING} [^;)]*")
#: A column in which so large a share of the codes has one value tells none of them apart.
CONSTANT_SHARE = 0.9
#: A value with more words is a note, and no part of a code's title.
TITLE_WORDS = 5
#: So many words of a definition and of the parents' titles count, and so many characters of a code.
MOST_WORDS, MOST_CHARACTERS = 60, 12


@dataclass(frozen=True)
class Codes:
    """Each list has an item for each code."""

    side: OntologyArrays
    #: Its number among the side's classes.
    position: Ints
    bare: list[str]
    #: Its first name with the short values of its context, as in "glucose, urine, mg/dl".
    titles: list[str]
    #: Its title with its definition and notes, or else with its parent's title.
    descriptions: list[str]
    #: Its parent's title, or its own if it has none.
    parents: list[str]
    title_words: list[Words]
    #: With the words of its synonyms, its definition and notes or else its ancestors.
    all_words: list[Words]
    #: Codes by groups: 1 for each ancestor. Without a hierarchy, the beginnings of a code are its groups.
    groups: sparse.csr_array

    def __len__(self) -> int:
        return len(self.position)

    @classmethod
    def of(cls, side: OntologyArrays, texts: list[str], levels: Levels, iris: Sequence[str]) -> Self:
        """Lay out some classes of a side. ``texts`` are those of the pair of ontologies."""
        positions = [side.position[iri] for iri in iris]
        entities, numbers = [side.entities[at] for at in positions], defaultdict[str, int](count().__next__)
        bare = [bare_code(code_of(entity).rpartition(":")[2])[:MOST_CHARACTERS] for entity in entities]
        constant = _constant([entity.context for entity in entities])

        def name(position: int) -> str:
            return included(texts[side.text[side.first[position]]])

        titles, descriptions, parents, all_words, cells = [], [], [], [], []
        for row, (position, entity) in enumerate(zip(positions, entities, strict=True)):
            values = [
                v.lower()
                for column, _, v in (c.partition(": ") for c in entity.context)
                if column not in constant
            ]
            short = [value for value in values if len(value.split()) <= TITLE_WORDS]
            notes = ". ".join(
                filter(None, [entity.definition.lower(), *(v for v in values if v not in short)])
            )
            ancestors = levels.paths[entity.iri][1:]
            above = [name(side.position[iri]) for iri in ancestors]
            titles.append(title := ", ".join([name(position), *short]))
            descriptions.append(". ".join([title, *([notes] if notes else above[:1])]))
            parents.append(above[0] if above else title)
            synonyms = (included(texts[text]) for text in side.names(position)[1:])
            further = " ".join([*synonyms, notes or " ".join(above)])
            all_words.append((*words(title), *(words(further) if further.strip() else ()))[:MOST_WORDS])
            groups = ancestors or [bare[row][:length] for length in range(1, len(bare[row]))]
            cells += [(row, numbers[group]) for group in groups]
        rows, columns = np.array(cells, np.int64).reshape(-1, 2).T
        shape = len(positions), max(len(numbers), 1)
        return cls(
            side,
            np.array(positions, np.int64),
            bare,
            titles,
            descriptions,
            parents,
            [words(title)[:MOST_WORDS] for title in titles],
            all_words,
            sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape),
        )


def included(title: str) -> str:
    """Cut out of a title what it excludes."""
    return collapse(_EXCLUSION.sub(" ", title)) or title


def _constant(contexts: Sequence[tuple[str, ...]]) -> set[str]:
    counts = Counter(chain.from_iterable(contexts))
    return {
        cell.partition(": ")[0] for cell, n in counts.items() if n > 1 and n >= CONSTANT_SHARE * len(contexts)
    }

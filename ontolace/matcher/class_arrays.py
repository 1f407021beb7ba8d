"""The classes of one ontology as arrays."""

import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from scipy import sparse

from ontolace.core.iri import is_part_of, is_vocabulary, words_of
from ontolace.core.mapping import Mapping, Origin, Relation
from ontolace.core.ontology import Entity, EntityKind, Label, LabelKind, Ontology
from ontolace.core.text import is_symbol, normalise
from ontolace.matcher.arrays import Flags, Ints, spans
from ontolace.matcher.descriptions import MAX_ANCESTORS, Description
from ontolace.matcher.languages import Languages, language_of
from ontolace.matcher.names import LabelFormat, Name, in_agreement, label_format_of

# Two classes are compared label by label, so the cost grows with the square of this.
MAX_LABELS = 24
# A label that this many pairs of classes share says nothing about any one of them.
MAX_PAIRS_PER_KEY = 100
ACCENTED_SHARE = 0.05


@dataclass(frozen=True)
class OntologyArrays:
    """A *mention* is one label of one class. A class's mentions are adjacent, its best label first."""

    entities: list[Entity]
    position: dict[str, int]
    #: By mention: its class, the number of its text, and whether it is a name or a preferred name.
    owner: Ints
    text: Ints
    is_name: Flags
    is_preferred: Flags
    #: By mention: the name in the label as it was written, what followed it, its kind and its language.
    written: list[str]
    remarks: list[str]
    kinds: list[LabelKind]
    tags: list[str]
    #: By mention: whether it is an acronym, or a broad or narrow synonym, and so never an equal label.
    is_hint: Flags
    #: By mention: a number for its language, or 0 if it may be compared with any.
    language: Ints
    #: By class: its first mention, and how many it has.
    first: Ints
    count: Ints
    #: By class: the steps of the path in its label, the nearest first.
    paths: list[tuple[str, ...]]
    #: Class by class: 1 where the column is a parent of the row; the same with restrictions' fillers too.
    parents: sparse.csr_array
    above: sparse.csr_array
    #: Class by class: 1 where the row is a part of the column.
    wholes: sparse.csr_array

    def __len__(self) -> int:
        return len(self.entities)

    def labels(self, position: int) -> list[int]:
        """List the numbers of a class's texts."""
        return self.text[self.first[position] : self.first[position] + self.count[position]].tolist()  # type: ignore[no-any-return]

    @cached_property
    def is_scoped(self) -> Flags:
        """By mention: whether it is a broad or a narrow synonym."""
        return np.array([kind in (LabelKind.BROAD, LabelKind.NARROW) for kind in self.kinds], dtype=bool)

    @cached_property
    def has_accents(self) -> bool:
        """An ontology that writes accents on some labels has not just left them off the others."""
        accented = sum(not unicodedata.is_normalized("NFD", name) for name in self.written)
        return accented >= max(2, ACCENTED_SHARE * len(self.written))

    def mentions(self, position: int) -> range:
        return range(self.first[position], self.first[position] + self.count[position])

    def ancestors(self, position: int) -> list[int]:
        """List a class's parents, what it is a part of, and its grandparents."""
        parents = _row(self.parents, position)
        further = (grandparent for parent in parents for grandparent in _row(self.parents, parent))
        return list(dict.fromkeys([*parents, *_row(self.wholes, position), *further]))

    def around(self, position: int) -> set[int]:
        """Collect what lies up to two steps above a class, by its parents and by all its restrictions."""
        above = _row(self.above, position)
        return {*above, *(further for near in above for further in _row(self.above, near))}

    def describe(self, mention: int) -> Description:
        """Give what the pair model reads of a class under one of its labels."""
        position = self.owner[mention]
        above = [self.written[self.first[ancestor]] for ancestor in self.ancestors(position)[:MAX_ANCESTORS]]
        return Description.of(
            self.written[mention] + self.remarks[mention],
            list(dict.fromkeys([*self.paths[position], *above])),
            self.entities[position].definition,
        )

    def by_text(self, texts: int) -> sparse.csr_array:
        """Make a matrix of classes by texts, with 1 where the class has the label."""
        cells = np.ones(len(self.text), dtype=np.float32), (self.owner, self.text)
        return sparse.csr_array(cells, shape=(len(self), texts))

    def names(self, position: int) -> list[int]:
        """List the texts that name a class itself, and not something near it."""
        mentions = slice(self.first[position], self.first[position] + self.count[position])
        return self.text[mentions][self.is_name[mentions]].tolist()  # type: ignore[no-any-return]


@dataclass(frozen=True, eq=False)
class OntologyPair:
    """The two sides, and each distinct normalised label of either."""

    source: OntologyArrays
    target: OntologyArrays
    texts: list[str]
    languages: Languages

    @classmethod
    def of(
        cls, source: Ontology, target: Ontology, rewrite: Callable[[str], str] = str, finds_names: bool = True
    ) -> "OntologyPair":
        """Lay two ontologies out. ``rewrite`` applies the user's rules to a label.

        Unless it ``finds_names``, labels keep their codes, paths, tags and authors.
        """
        texts, classes = dict[str, int](), (matchable(source), matchable(target))
        languages, label_format = Languages.of(*classes), (LabelFormat(), LabelFormat())
        if finds_names:
            labels = [[entity.label for entity in entities] for entities in classes]
            label_format = in_agreement(list(map(label_format_of, classes)), labels)
        one, other = (
            arrays_of(ontology, texts, sorted(languages.shared), rewrite, found)
            for ontology, found in zip((source, target), label_format, strict=True)
        )
        return cls(one, other, list(texts), languages)

    def comparable(self, left: Ints, right: Ints) -> Flags:
        """Say which mentions share a language. The German "Gift" is not the English one."""
        ones, others = self.source.language[left], self.target.language[right]
        return (ones == others) | (ones * others == 0)  # type: ignore[no-any-return]

    @property
    def sides(self) -> tuple[OntologyArrays, OntologyArrays]:
        return self.source, self.target

    def positions(self, pairs: Iterable[tuple[str, str]]) -> Ints:
        """Turn pairs of IRIs into rows of class numbers, with -1 for what is no matchable class."""
        ends = [(self.source.position.get(s, -1), self.target.position.get(t, -1)) for s, t in pairs]
        return np.array(ends, dtype=np.int64).reshape(-1, 2)

    def codes(self, source: Ints, target: Ints) -> Ints:
        """Give each pair of classes one number, which is -1 if one of its classes is."""
        return np.where((source < 0) | (target < 0), -1, source * len(self.target) + target)

    def ends(self, codes: Ints) -> tuple[Ints, Ints]:
        """Turn ``codes`` back into source and target classes."""
        return np.divmod(codes, len(self.target))

    def iris(self, source: Ints, target: Ints) -> list[tuple[str, str]]:
        ones, others = self.source.entities, self.target.entities
        return [(ones[s].iri, others[t].iri) for s, t in zip(source.tolist(), target.tolist(), strict=True)]

    def mapping(self, source: int, target: int, score: float, origin: Origin, **evidence: float) -> Mapping:
        one, other = self.source.entities[source], self.target.entities[target]
        return Mapping(
            one.iri, other.iri, Relation.EQUIVALENT, score, origin, one.label, other.label, evidence
        )

    def label_pairs(self, source: Ints, target: Ints) -> tuple[Ints, Ints, Ints]:
        """Pair up all labels of pairs of classes, as (which pair, source mention, target mention)."""
        widths = self.target.count[target]
        which, offset = spans(np.zeros_like(source), self.source.count[source] * widths)
        left = self.source.first[source][which] + offset // widths[which]
        return which, left, self.target.first[target][which] + offset % widths[which]

    def equal_mentions(self, keys: Ints) -> tuple[Ints, Ints]:
        """Find the source and target mentions whose texts have the same key."""
        left, right = keys[self.source.text], keys[self.target.text]
        order = np.argsort(right, kind="stable")
        starts = np.searchsorted(right[order], left)
        sizes = np.searchsorted(right[order], left, side="right") - starts
        sizes[sizes * np.bincount(left)[left] > MAX_PAIRS_PER_KEY] = 0
        mentions, places = spans(starts, sizes)
        comparable = self.comparable(mentions, order[places])
        return mentions[comparable], order[places][comparable]

    def sharing(self, keys: Ints) -> Ints:
        """Find the rows of (source class, target class) that have labels with the same key."""
        left, right = self.equal_mentions(keys)
        return np.unique(np.column_stack([self.source.owner[left], self.target.owner[right]]), axis=0)


def matchable(ontology: Ontology) -> list[Entity]:
    return [entity for entity in ontology.classes if not entity.deprecated and not is_vocabulary(entity.iri)]


def arrays_of(
    ontology: Ontology,
    texts: dict[str, int],
    shared: Sequence[str] = (),
    rewrite: Callable[[str], str] = str,
    label_format: LabelFormat | None = None,
) -> OntologyArrays:
    """Lay an ontology out, adding its labels to ``texts``. Only ``shared`` languages count, if given."""
    entities = matchable(ontology)
    position = {entity.iri: number for number, entity in enumerate(entities)}
    label_format = label_format or label_format_of(entities)
    mentions, written, remarks, kinds, tags, paths = [], [], [], [], [], []
    for number, entity in enumerate(entities):
        by_text = _labels(entity, shared, label_format, rewrite)
        paths.append(next(iter(by_text.values()))[2].path)
        for text, (label, language, name) in by_text.items():
            is_preferred = label.kind in (LabelKind.PREFERRED, LabelKind.IRI)
            flags = label.kind.is_name, is_preferred, _is_hint(label, is_preferred, by_text)
            mentions.append((number, texts.setdefault(text, len(texts)), *flags, language))
            written.append(label.written)
            remarks.append(name.remark)
            kinds.append(label.kind)
            tags.append(label.language)
    columns = np.array(mentions, dtype=np.int64).reshape(-1, 6).T.copy()
    owner, numbers, names, preferred, hints, languages = columns
    count = np.bincount(owner, minlength=len(entities))

    def matrix(links: Iterable[Iterable[str]]) -> sparse.csr_array:
        size = len(entities)
        cells = {
            row * size + position[iri] for row, iris in enumerate(links) for iri in iris if iri in position
        }
        rows, columns = np.divmod(np.sort(np.fromiter(cells, np.int64)), max(size, 1))
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=(size, size))

    named = {e.iri: e.label for e in ontology.entities if e.kind is not EntityKind.CLASS}
    linking = {link for entity in entities for link, _ in entity.related}
    partitive = {iri for iri in linking if is_part_of(named.get(iri, "")) or is_part_of(words_of(iri))}
    return OntologyArrays(
        wholes=matrix((filler for link, filler in e.related if link in partitive) for e in entities),
        entities=entities,
        position=position,
        owner=owner,
        text=numbers,
        is_name=names > 0,
        is_preferred=preferred > 0,
        written=[spelt.lower() if spelt.isalpha() else spelt for spelt in written]
        if _is_in_capitals(entities)
        else written,
        remarks=remarks,
        kinds=kinds,
        tags=tags,
        paths=paths,
        is_hint=hints > 0,
        language=languages,
        first=np.cumsum(count) - count,
        count=count,
        parents=matrix(e.parents + e.broader for e in entities),
        above=matrix((*e.parents, *e.broader, *(filler for _, filler in e.related)) for e in entities),
    )


def _row(links: sparse.csr_array, row: int) -> list[int]:
    return links.indices[links.indptr[row] : links.indptr[row + 1]].tolist()  # type: ignore[no-any-return]


def _labels(
    entity: Entity, shared: Sequence[str], label_format: LabelFormat, rewrite: Callable[[str], str]
) -> dict[str, tuple[Label, int, Name]]:
    """Give the names in a class's labels with the numbers of their languages, by their normalised texts."""
    # An IRI without a label is often a mere number, which is worse than any synonym.
    labels = [
        given for given in entity.labels if given.kind is not LabelKind.IRI or not _is_code(given.written)
    ]
    tagged = [(given, language_of(given)) for given in labels or entity.labels]
    understood = [(given, tag) for given, tag in tagged if not (tag and shared) or tag in shared]
    # A class that lacks its own name in a shared language may bear it in another, as loanwords do.
    is_named = any(given.kind is LabelKind.PREFERRED for given, _ in understood)
    distinct: dict[str, tuple[Label, int, Name]] = {}
    for label, tag in understood if is_named else dict.fromkeys([*understood, *tagged]):
        language = shared.index(tag) + 1 if tag in shared else 0
        # A rule that spells MS out does not speak of a class that has MS for other words.
        as_it_is = label is not entity.labels[0] and is_symbol(label.written)
        name = label_format.name(label.written, label.kind is LabelKind.PREFERRED)
        read = Label(name.text if as_it_is else rewrite(name.text), label.kind, tag)
        first = distinct.setdefault(text := normalise(read.written), (read, language, name))
        if first[1] != language:
            distinct[text] = first[0], 0, first[2]
    return dict(islice(distinct.items(), MAX_LABELS))


def _is_hint(label: Label, is_preferred: bool, texts: Collection[str]) -> bool:
    """A symbol is a hint if the class has a real name too. A preferred one has to be that name's initials."""
    if not is_symbol(label.written):
        return label.kind in (LabelKind.BROAD, LabelKind.NARROW)
    if not is_preferred:
        return True
    spelt_out = (text.replace("-", " ").split() for text in texts if " " in text)
    return any("".join(word[0] for word in parts) == label.written.lower() for parts in spelt_out)


def _is_in_capitals(entities: Sequence[Entity]) -> bool:
    """Say whether an ontology writes its words in capitals, so that its case tells nothing."""
    long = [entity.label.isupper() for entity in entities if not is_symbol(entity.label)]
    return 2 * sum(long) > len(long)


def _is_code(words: str) -> bool:
    return sum(map(str.isdigit, words)) >= 3

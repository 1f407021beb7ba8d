"""Finds the name in a label such as "10.71 Bread", "Food > Bread" or "Bread (product)".

A single label cannot tell a code from a quantity, or a tag from a qualifier. So a part is taken off only
where it is a convention, which many labels of the same ontology follow. Markup is always taken off.
"""

import html
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import regex

from ontolace.core.ontology import Entity

_TAG = regex.compile(r"</?[a-zA-Z][a-zA-Z\d]*(?:\s[^<>]*)?/?>")
_IS_HTML = regex.compile(r"</[a-zA-Z][a-zA-Z\d]*>|<br ?/?>")
_BLOCK = regex.compile(r"</?(?:br|p|div|li)\b")
# Without its markup, 10<sup>3</sup> must not become 103.
_POWER = regex.compile(r"(?<=\d)<sup>(?=-?\d)")
_ENTITY = regex.compile(r"&(?:#\d+|#x[\da-fA-F]+|[a-zA-Z]{2,8}\d?);")
_EMPHASIS = regex.compile(
    r"(?<![\w*])(\*{1,2})(\p{L}[^*]*\w)\1(?![\w*])|\\(?:text\w\w|emph|mathrm)\{([^{}]*)\}"
)
_SCRIPT = regex.compile(r"(?<!\d)\$?[_^]\{([^{}]*)\}\$?|(?<!\d)\$[_^](\w)\$")
_CODE = regex.compile(
    r"""(?:[\[(]?(?P<code>\p{Lu}{0,4}[-.]?\d[\w.\-/]*?)[\])]?
        (?:[.:)]\s+ | \s+[-\u2013\u2014:]\s+ | \s+(?=\p{Lu}\P{Lu}))
    | (?P<code>\d+(?:\.\d+){2,}|0\d[\d.]*|\p{Lu}\d\d[\d.]*)\s+
    | (?P<code>\p{Lu}{1,3})(?:[.:)]|\ [-\u2013\u2014])\s+(?=\p{Lu}))
    (?=\p{L})""",
    regex.VERBOSE,
)
_STEP = regex.compile(r"\s+(?:>+|/|\||\u00bb|\u203a|->|\u2192|--)\s+(?=\P{N})|\s*(?:::|\\)\s*")
_BRACKETS = regex.compile(r"\s+(?:\((?=[^()]*\p{L})[^()\d]+\)|\[(?=[^\[\]]*\p{L})[^\[\]\d]+\])$")
# An author follows a species' name. After a single word it must be one word too, unlike "Air Lines Inc.".
_AUTHOR = regex.compile(
    r"""(?<=^\p{Lu}\p{Ll}+\ \p{Ll}[\p{Ll}-]{3,}(?:\ \p{Ll}[\p{Ll}.-]+){0,2})
        \ (?=\(?\p{Lu})(?=.*(?:\p{L}\.|,\ ?\d{4})).*$
    | (?<=^\p{Lu}\p{Ll}+)\ \(?\p{Lu}[\p{L}.]*(?:\.|,\ ?\d{4})\)?$""",
    regex.VERBOSE,
)
#: A convention takes this many labels, and this share of them.
LEAST_LABELS, SHARE, CODE_SHARE = 3, 0.25, 0.5


class Name(NamedTuple):
    """``text`` is what is compared. The pair model reads it with its ``remark``, under its ``path``."""

    text: str
    remark: str = ""
    #: The steps above the name, the nearest first.
    path: tuple[str, ...] = ()


@dataclass(frozen=True)
class LabelFormat:
    """Says what the labels of one ontology have besides their names."""

    codes: bool = False
    #: What parts the steps of a path, if labels are paths.
    separator: str = ""
    authors: bool = False
    tags: bool = False
    #: Names that several siblings would have without their remarks, as in "milk (dried)", "milk (fresh)".
    qualified: frozenset[str] = frozenset()
    #: Labels that stay as they are, in lower case.
    whole: frozenset[str] = frozenset()

    @classmethod
    def of(cls, labels: Sequence[str], parents: Sequence[Hashable]) -> Self:
        """Look at each class's preferred label. ``parents`` is equal for siblings."""
        labels = list(map(without_markup, labels))

        def is_common(count: int, share: float = SHARE) -> bool:
            return count >= max(LEAST_LABELS, share * len(labels))

        coded = [(found["code"], label[found.end() :]) for label in labels if (found := _CODE.match(label))]
        # A code names one class. Quantities recur, and so does what they measure.
        codes = is_common(len(coded), CODE_SHARE) and all(
            len(set(part)) > least * len(coded)
            for part, least in zip(zip(*coded, strict=True), (0.9, 0.6), strict=True)
        )
        steps = [(label[: step.start()], step[0]) for label in labels if (step := _STEP.search(label))]
        starts = Counter(start for start, _ in steps)
        separators = Counter(mark for start, mark in steps if starts[start] > 1)
        separator = next((mark for mark, count in separators.most_common(1) if is_common(count)), "")
        tags = Counter(found[0] for label in labels if (found := _BRACKETS.search(label)))
        found = cls(
            codes,
            separator,
            is_common(sum(bool(_AUTHOR.search(label)) for label in labels)),
            is_common(tags.total()) and max(tags.values()) > 1,
        )
        if not (found.tags or found.authors):
            return found
        names = Counter((found.name(label)[::2], above) for label, above in zip(labels, parents, strict=True))
        qualified = frozenset(text.lower() for ((text, _), _), count in names.items() if count > 1)
        return cls(codes, separator, found.authors, found.tags, qualified)

    def name(self, label: str, is_preferred: bool = True) -> Name:
        """Only a preferred label has a code. In a synonym, "B12" is a part of the name."""
        text, path = without_markup(label), list[str]()
        if self.whole and label.lower() in self.whole:
            return Name(text)
        if self.separator and all(steps := text.split(self.separator)):
            *path, text = steps
        if self.codes and is_preferred and (code := _CODE.match(text)):
            text = text[code.end() :]
        remark = (self.authors and _AUTHOR.search(text)) or (self.tags and _BRACKETS.search(text))
        if remark and text[: remark.start()].lower() not in self.qualified:
            return Name(text[: remark.start()], remark[0], tuple(path[::-1]))
        return Name(text, "", tuple(path[::-1]))


def label_format_of(classes: Sequence[Entity]) -> LabelFormat:
    return LabelFormat.of([e.label for e in classes], [e.parents + e.broader for e in classes])


def in_agreement(
    formats: Sequence[LabelFormat], labels: Sequence[Sequence[str]]
) -> tuple[LabelFormat, LabelFormat]:
    """Keep a label whole if both ontologies have it, and only one would shorten it. It must equal itself."""
    (one, other), theirs = formats, {label.lower(): label for label in labels[1]}
    shared = ((label, theirs[label.lower()]) for label in labels[0] if label.lower() in theirs)
    whole = frozenset(a.lower() for a, b in shared if one.name(a).text.lower() != other.name(b).text.lower())
    return replace(one, whole=whole), replace(other, whole=whole)


def without_markup(label: str) -> str:
    """Take out HTML, Markdown's emphasis and LaTeX's subscripts. A lone "<T>" or "R&D" is no markup."""
    text = label
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "<" in text and _IS_HTML.search(text):
        text = _TAG.sub(lambda tag: " " * bool(_BLOCK.match(tag[0])), _POWER.sub("^", text)).strip()
    if "*" in text or "{" in text or "$" in text:
        text = _SCRIPT.sub(r"\1\2", _EMPHASIS.sub(r"\2\3", text))
    return text if any(map(str.isalnum, text)) else label

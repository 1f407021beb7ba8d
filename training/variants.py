"""Rewrites names: harmlessly, or so that they mean something else."""

import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase
from typing import TypeVar

from ontolace.matcher.descriptions import Answer, Description, Example
from training import word_lists as lists

T = TypeVar("T")


class Variants:
    """Each method takes a class's description, and gives an example or, if it does not apply, None.

    ``labels`` are real ones, from which words are borrowed. ``opposites`` and ``nouns`` are WordNet's.
    """

    def __init__(
        self,
        labels: Sequence[str],
        opposites: dict[str, list[str]],
        nouns: dict[str, list[str]],
        generator: random.Random,
    ) -> None:
        self._random, self._pick = generator, generator.choice
        self._opposites, self._nouns = opposites, nouns
        known, rows = set(labels), [label.split() for label in labels if re.fullmatch(r"[a-z ]+", label)]
        self._known = {word for label in labels for word in label.lower().split()}
        self._modifiers = _common([row[0] for row in rows if " ".join(row[1:]) in known], 1500)
        self._heads = _common([row[-1] for row in rows if " ".join(row[:-1]) in known], 800)
        self._things = _common([row[-1] for row in rows], 3000)
        self._surnames = sorted(
            {eponym[1] for label in labels if (eponym := re.match(r"([A-Z][a-z]+)'s ", label))}
        )
        self._beside: dict[tuple[str, str], list[str]] = defaultdict(list)
        for row in rows:
            for before, after in pairwise(row):
                self._beside[before, ""].append(after)
                self._beside["", after].append(before)

    def example(self, described: Description) -> Example | None:
        """Make one example of any kind from an English name."""
        kinds: dict[Callable[[Description], Example | None], float] = {
            self.same: 7,
            self.marked: 5,
            self.linked: 2,
            self.swapped_word: 3,
            self.opposed: 4,
            self.added_word: 2,
            self.denied: 1.2,
            self.leftover: 0.7,
            self.remarked: 2,
            self.relative: 2.5,
            self.abbreviated: 1.5,
            self.reordered: 0.8,
        }
        return self._random.choices(list(kinds), list(kinds.values()))[0](described)

    def same(self, described: Description) -> Example | None:
        other = self.harmless(self.harmless(described.name) if self._chance(0.3) else described.name)
        return _pair(described, described.name, other, Answer.SAME) if other != described.name else None

    def harmless(self, name: str) -> str:
        """Write an English name in another way."""
        words = name.split()
        if len(words) > 1 and " of " not in name and not re.search(r"[^A-Za-z ]", name):
            front, last, rest = " ".join(words[:-1]), words[-1], " ".join(words[1:])
            nouns = self._nouns.get(words[0], ())
            forms = [f"{last}, {front}", f"{rest}, {words[0]}", f"{rest} ({words[0]})", "-".join(words)]
            forms += [f"{words[0]}{rest}", f"{words[0]}-{rest}", f"{rest} - {words[0]}"]
            forms += [f"{noun} {rest}" for noun in nouns] + [f"{rest} of the {noun}" for noun in nouns]
            if words[-2] in self._things and not nouns:
                forms += [f"{last} of {front}", f"{last} of the {front}"] * 2
            if self._chance(0.55):
                return self._pick(forms)
        if (parts := re.fullmatch(r"(.+) of (?:the )?(.+)", name)) and self._chance(0.5):
            return f"{parts[2]} {parts[1]}"
        if " and " in name and self._chance(0.7):
            one, _, other = name.partition(" and ")
            return self._pick([f"{one} & {other}", f"{other} and {one}" if len(words) == 3 else name])
        respelt = [
            new for old, plain in lists.SPELLINGS if (new := re.sub(old, plain, name, count=1)) != name
        ]
        forms = [_plural(name)] * 4 + respelt[:1] * 2 + [self._mistyped(name), name.replace("'s ", " ")]
        other = self._pick([*forms, name.replace("-", " "), f"{name}, NOS" if self._chance(0.3) else name])
        # A slip that gives another word is no longer harmless.
        is_other_word = (
            other != _plural(name) and other != name and other in self._known and other not in respelt
        )
        return name if is_other_word else other

    def head(self) -> str:
        """Give a word that often ends a compound."""
        return self._pick(self._heads[:200])

    def near_spelt(self, name: str) -> str:
        """Replace a word by another real one that differs in a letter, or give "" if there is none."""
        others = [
            name.replace(word, new, 1)
            for word in name.split()
            for at in range(1, len(word) - 1)
            for letter in ascii_lowercase * (len(word) > 4)
            if (new := word[:at] + letter + word[at + 1 :]) != word and new in self._known
        ]
        return self._pick(others or [""])

    def in_phrase(self, example: Example) -> Example:
        """Add the same word to both English names of an example, which keeps its answer."""
        form = self._pick([f"{self._pick(self._modifiers)} {{}}", f"{{}} {self._pick(self._heads)}"])
        one, other = (
            Description(form.replace("{}", described.name), described.ancestors) for described in example[:2]
        )
        is_clear = example.answer is Answer.SAME or not form.startswith("{")
        return Example(one, other, example.answer if is_clear else Answer.DIFFERENT)

    def generic(self, described: Description) -> Example:
        """Add a word that says nothing new: a generic one, or the parent's last, as in "collie dog"."""
        kinds = [
            f"{{}} {word}"
            for above in described.ancestors[:1]
            if (word := above.split()[-1]) not in described.name
        ]
        name = self._pick(kinds if kinds and self._chance(0.65) else lists.GENERIC).replace(
            "{}", described.name
        )
        return _pair(described if self._chance(0.4) else Description(""), name, described.name, Answer.SAME)

    def contrary(self, language: str, one: tuple[str, str], other: tuple[str, str]) -> Example | None:
        """Qualify a foreign name and its translation in the same way, or in opposite ways."""
        if language not in lists.CONTRARIES:
            return None
        row, ends = self._random.randrange(len(lists.CONTRARIES["en"])), self._two((0, 1), self._chance(0.5))
        names = []
        for place, (tag, end) in enumerate(zip((language, "en"), ends, strict=True)):
            word = lists.CONTRARIES[tag][row][end]
            form = "{0} {1} {2}" if row < 2 else "{0} {1}" if tag in ("fr", "es", "it") else "{1} {0}"
            names.append(Description(form.format(one[place], word, other[place])))
        return Example(names[0], names[1], Answer.SAME if ends[0] == ends[1] else Answer.DIFFERENT)

    def compounded(self, described: Description) -> Example:
        """Write a compound out with a preposition, or turn the roles of its two things round."""
        thing, head, link = (
            self._pick(self._things),
            self._pick(self._heads),
            self._pick(["on", "for", "in", "of"]),
        )
        if self._chance(0.5):
            return _pair(
                described,
                f"{described.name} {head}",
                f"{head} {link} {self._pick(['', 'the '])}{described.name}",
                Answer.SAME,
            )
        forms = [
            "{2} of {0} to {1}",
            "{0} to {1} {2}",
            "{2} from {0} to {1}",
            "{2} to {1} from {0}",
            "{0}-to-{1} {2}",
        ]
        forms = self._pick([forms, forms, ["{0}/{1} {2}", "{0} per {1} {2}", "{2} ({0}/{1})"]])
        is_same = self._chance(0.45)
        one, other = self._two(forms, not is_same and self._chance(0.6))
        turned = (described.name, thing) if is_same else (thing, described.name)
        answer = Answer.SAME if is_same else Answer.DIFFERENT
        return _pair(described, one.format(described.name, thing, head), other.format(*turned, head), answer)

    def transliterated(self, name: str) -> str:
        """Write a name of any language without its accents."""
        if self._chance(0.6):
            name = name.translate(
                str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "å": "aa", "ø": "oe"})
            )
        return "".join(c for c in unicodedata.normalize("NFD", name) if not "\u0300" <= c <= "\u036f")

    def marked(self, described: Description, other: Description | None = None) -> Example:
        """Add a number, a letter, a quantity or a sign to two names of one thing, in any language."""
        is_same, is_english = self._chance(0.45), other is None
        marks = [self._letters, self._digits, self._signs] + [self._counted, self._quantities] * is_english
        first, second = self._pick(marks)(is_same)
        other, answer = other or described, Answer.SAME if is_same else Answer.DIFFERENT
        if not is_same and self._chance(0.22):
            second, answer = "{}", Answer.NARROWER
        ends = (
            d._replace(name=form.replace("{}", d.name)) for d, form in ((described, first), (other, second))
        )
        return Example(next(ends), next(ends), answer)

    def linked(self, described: Description) -> Example:
        """Join two things by a preposition, and change it, or their roles, or nothing that matters."""
        (link, another), thing = self._random.sample(lists.LINKS, 2), self._pick(self._things)
        head = f" {self._pick(self._heads)}" * self._chance(0.3)
        name = f"{described.name} {link} {thing}{head}"
        others = {
            f"{described.name} {another} {thing}{head}": Answer.DIFFERENT,
            f"{thing} {link} {described.name}{head}": Answer.DIFFERENT,
            f"{described.name} {link} {self._pick(['the ', 'a ', ''])}{_plural(thing)}{head}": Answer.SAME,
            f"{self.harmless(described.name)} {link} {thing}{head}": Answer.SAME,
        }
        return _pair(described, name, *self._pick(list(others.items())))

    def swapped_word(self, described: Description) -> Example | None:
        """Replace a word by one that stands in the same place in another label."""
        if len(words := described.name.split()) < 2:
            return None
        place = self._random.randrange(len(words))
        others = self._beside.get((words[place - 1], "") if place else ("", words[1]), [words[place]])
        if (new := self._pick(others))[:4] == words[place][:4] or len(new) < 4 or len(words[place]) < 4:
            return None
        return _pair(
            described, described.name, " ".join([*words[:place], new, *words[place + 1 :]]), Answer.DIFFERENT
        )

    def opposed(self, described: Description) -> Example | None:
        words = described.name.split()
        changes = [(word, new) for word in words for new in self._opposites.get(word, ())]
        changes += [
            (word, new + word[len(old) :])
            for word in words
            for row in lists.PREFIXES
            for old in row
            for new in row
            if old != new and word.startswith(old) and new + word[len(old) :] in self._known
        ]
        if changes:
            old, new = self._pick(changes)
            return _pair(
                described, described.name, " ".join(new if w == old else w for w in words), Answer.DIFFERENT
            )
        if (word := self._pick(self._modifiers)) in self._opposites:
            return _pair(
                described,
                f"{word} {described.name}",
                f"{self._opposites[word][0]} {described.name}",
                Answer.DIFFERENT,
            )
        return None

    def added_word(self, described: Description) -> Example | None:
        modifier, head = self._pick(self._modifiers), self._pick(self._heads)
        if {modifier, head} & set(" ".join([described.name, *described.ancestors]).split()):
            return None
        forms = {
            self._pick(
                [f"{modifier} {described.name}"] * 3 + [f"{described.name}, {modifier}"]
            ): Answer.NARROWER,
            self._pick([f"{described.name} {head}"] * 2 + [f"{head} of {described.name}"]): Answer.RELATED,
        }
        name, answer = self._pick(list(forms.items()))
        return Example(Description(name, described.ancestors if self._chance(0.5) else ()), described, answer)

    def denied(self, described: Description) -> Example:
        form = self._pick(lists.DENIALS)
        if self._chance(0.25):
            return _pair(
                described,
                form.format(described.name),
                form.format(self.harmless(described.name)),
                Answer.SAME,
            )
        return _pair(described, form.format(described.name), described.name, Answer.DIFFERENT)

    def leftover(self, described: Description) -> Example:
        thing, name = self._pick(self._things), self._pick([described.name, _plural(described.name)])
        if self._chance(0.3):
            one, other = self._random.sample(
                lists.LEFTOVERS[: 8 if self._chance(0.7) else 0] or lists.LEFTOVERS[8:], 2
            )
            return _pair(described, one.format(name, thing), other.format(name, thing), Answer.SAME)
        return _pair(described, self._pick(lists.LEFTOVERS).format(name, thing), name, Answer.NARROWER)

    def remarked(self, described: Description) -> Example:
        """Put something before or after a name that either belongs to its meaning, or does not."""
        form = self._pick(["{} ({})"] * 4 + ["{} [{}]", "{}, {}", "{}: {}", "{} - {}"])
        above, surname = self._pick(described.ancestors or lists.TAGS), self._pick(self._surnames)
        author = self._pick(["L.", f"{surname[:4]}.", f"(L.) {surname}", f"{surname}, 18{self._number(9)}7"])
        code = self._pick(
            [f"{self._number(99):02}.{self._number(99)}", f"{self._letter()}{self._number(99):02}"]
        )
        harmless = [
            *(
                f"{described.name} ({tag})"
                for tag in (above, above.split()[-1], self._pick(lists.TAGS), self._pick(lists.TAGS))
            ),
            f"{described.name} [{self._pick(lists.UNITS)[0]}]",
            f"{code}{self._pick([' ', ' - ', ': '])}{described.name.capitalize()}",
            f"{described.name.capitalize()} {author}",
            f"{above} > {described.name}",
        ]
        kind = self._random.random()
        if kind < 0.5:
            return _pair(described, self._pick(harmless), described.name, Answer.SAME)
        if kind < 0.75:
            return _pair(
                described,
                form.format(described.name, self._pick(lists.REMARKS)),
                described.name,
                Answer.DIFFERENT,
            )
        one, other = (form.format(described.name, word) for word in self._random.sample(self._modifiers, 2))
        return (
            _pair(described, one, described.name, Answer.NARROWER)
            if kind < 0.9
            else _pair(described, one, other, Answer.DIFFERENT)
        )

    def relative(self, described: Description) -> Example:
        """Name a class relative to its parent, as "Lids" under "Jars"."""
        part, thing = _plural(self._pick(self._heads[:300])), self._pick(self._things)
        if self._chance(0.3):
            part = self._pick(
                ["other", "others", "general", "miscellaneous", "accessories", "parts", "services"]
            )
        above, elsewhere = (
            (described.name.lower(), *described.ancestors[:1]),
            (_plural(thing), *described.ancestors[1:2]),
        )
        one, whole = (
            Description(part, above),
            f"{part} {described.name}" if "other" in part else f"{described.name} {part}",
        )
        return self._pick(
            [
                Example(one, Description(part, (self.harmless(described.name).lower(),)), Answer.SAME),
                Example(one, Description(whole, self._pick([above, described.ancestors, ()])), Answer.SAME),
                Example(one, Description(part, elsewhere), Answer.DIFFERENT),
                Example(
                    Description(part, elsewhere), Description(whole, described.ancestors), Answer.DIFFERENT
                ),
            ]
        )

    def abbreviated(self, described: Description) -> Example | None:
        words = described.name.replace("-", " ").split()
        initials = "".join(word[0] for word in words if word != "of").upper()
        if len(initials) < 2 or not initials.isalpha():
            return None
        wrong = initials[:-1] + self._pick([c for c in ascii_uppercase if c != initials[-1]])
        short = " ".join([f"{words[0][: self._pick([3, 4, 5])]}.", *words[1:]])
        forms = [(f"{described.name} ({initials})", Answer.SAME), (wrong, Answer.DIFFERENT)]
        forms += [(initials, Answer.SAME)] * (len(initials) > 2) + [(short, Answer.SAME)] * (
            len(words[0]) > 6
        )
        if len(initials) == len(words) > 3:
            forms.append((f"{initials[:-1]} {words[-1]}", Answer.SAME))
        return _pair(described, described.name, *self._pick(forms))

    def reordered(self, described: Description) -> Example | None:
        """A compound of two nouns means something else the other way round."""
        if (
            len(words := described.name.split()) != 2
            or not set(words) <= set(self._things)
            or words[0] == words[1]
        ):
            return None
        return _pair(described, described.name, f"{words[1]} {words[0]}", Answer.RELATED)

    def _digits(self, is_same: bool) -> tuple[str, str]:
        one, other = self._two(range(self._pick([4, 12, 40, 2030])), is_same)
        if self._chance(0.25):
            second = self._number(9)
            form = self._pick(["{{}} {}.{}", "{},{}-{{}}", "{{}} {}:{}", "{{}} X{}Y{}"])
            is_turned = not is_same and one != second and self._chance(0.5)
            return form.format(one, second), form.format(*((second, one) if is_turned else (other, second)))
        forms = ["{{}} {}", "{{}}-{}", "{{}} {}", "{{}} #{}"]
        roman = one < 12 and other < 12 and self._chance(0.4)
        return self._pick(forms).format(one + 1), self._pick(forms).format(
            lists.ROMAN[other] if roman else other + 1
        )

    def _counted(self, is_same: bool) -> tuple[str, str]:
        word = self._pick(lists.COUNTED)

        def written(n: int) -> str:
            number = self._pick([n + 1, n + 1, lists.ROMAN[n], lists.NUMBERS[n]])
            if word == "no.":
                return self._pick([f"{lists.ORDINALS[n]} {{}}", f"{{}} {number}", f"{{}} no. {n + 1}"])
            return self._pick([f"{{}} {word} {number}", f"{word} {number} {{}}", f"{{}}, {word} {number}"])

        one, other = self._two(range(self._pick([4, 12])), is_same)
        return written(one), written(other)

    def _letters(self, is_same: bool) -> tuple[str, str]:
        if self._chance(0.25):
            one, other = self._two(list(lists.GREEK), is_same)
            return f"{one} {{}}", self._pick([f"{other}-{{}}", f"{lists.GREEK[other]}-{{}}", f"{{}} {other}"])
        one, other = self._two(ascii_uppercase[: self._pick([4, 26])], is_same)
        digit, form = (
            f"{self._number(12)}" * self._chance(0.25),
            self._pick(["{{}} {}"] * 3 + ["{}-{{}}", "{} {{}}"]),
        )
        return form.format(one + digit), form.format(self._pick([other, other, other.lower()]) + digit)

    def _quantities(self, is_same: bool) -> tuple[str, str]:
        in_unit = self._chance(0.5)
        units, amounts = (
            self._two(lists.UNITS, is_same or not in_unit),
            self._two(range(1, 60), is_same or in_unit),
        )
        one, other = (
            self._pick(["{} {} {{}}", "{}-{} {{}}", "{{}} {} {}", "{{}}, {}{}"]).format(
                amount, self._pick(unit)
            )
            for amount, unit in zip(amounts, units, strict=True)
        )
        return one, other

    def _signs(self, is_same: bool) -> tuple[str, str]:
        if self._chance(0.3):
            (one, other), number = self._two(["", "'", "''"], is_same), self._number(5)
            return f"{number}{one}-{{}}", f"{number}{other.replace(chr(39), chr(0x2032))}-{{}}"
        signs, symbol = self._two(lists.SIGNS, is_same), f"{self._letter()}{self._letter()}{self._number(9)}"
        form = self._pick(["{{}}{}", symbol + "{} {{}}", "{{}} " + symbol[0] + "{}"])
        return form.format(self._pick(signs[0])), form.format(self._pick(signs[1]))

    def _mistyped(self, name: str) -> str:
        if len(name) < 7 or not name[(at := self._random.randrange(2, len(name) - 2)) - 1 : at + 2].isalpha():
            return name
        slips = ["", name[at] * 2, self._pick(ascii_lowercase)]
        new = self._pick(
            [name[:at] + slip + name[at + 1 :] for slip in slips]
            + [name[:at] + name[at + 1] + name[at] + name[at + 2 :]]
        )
        return name if self._known & (set(new.lower().split()) - set(name.lower().split())) else new

    def _two(self, values: Sequence[T], is_same: bool) -> tuple[T, T]:
        one, other = self._random.sample(values, 2)
        return one, one if is_same else other

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def _number(self, most: int) -> int:
        return self._random.randint(1, most)

    def _letter(self) -> str:
        return self._pick(ascii_uppercase)


def _pair(described: Description, one: str, other: str, answer: Answer) -> Example:
    return Example(described._replace(name=one), described._replace(name=other), answer)


def _common(words: list[str], count: int) -> list[str]:
    return [word for word, _ in Counter(word for word in words if len(word) > 2).most_common(count)]


def _plural(name: str) -> str:
    if not re.search(r"[a-z]{2}[a-rt-z]$", name) or " of " in name:
        return name
    if re.search(r"[^aeiou]y$", name):
        return name[:-1] + "ies"
    return name + ("es" if name.endswith(("ch", "sh", "x")) else "s")

"""Looks strings up in several ontologies, in order of preference, with the user's corrections first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from ontolace.core.errors import InputError
from ontolace.core.files import scratch_folder
from ontolace.core.ontology import LabelChoice, Version
from ontolace.core.rules import Rule
from ontolace.core.text import MAX_TEXT, collapse
from ontolace.core.trained import ModelSpecs
from ontolace.lookup.corrections import NO_CLASS, Answers, Corrections
from ontolace.lookup.index_files import search_for
from ontolace.lookup.results import CORRECTED, Fit, Lookup, Match
from ontolace.lookup.search import Branch, Search
from ontolace.storage.context import Context
from ontolace.storage.names import find_version
from ontolace.storage.ontology_inputs import (
    IncomingOntology,
    LoadedOntology,
    OntologyInput,
    fingerprint_of,
    is_name,
)

MAX_TOP = 100
#: Each later ontology's scores are lowered by this factor, so that it wins only with a clearly better class.
PREFERENCE, LEAST_PREFERENCE = 0.94, 0.75
_CHUNK = 2000
_NO_CLASS = (NO_CLASS, "no match", "nomatch", "-")


def open_search(
    given: OntologyInput | Version, rules: Sequence[Rule], models: ModelSpecs | None, context: Context
) -> Search:
    """Open the index of a stored version, or of a file, which is not stored and needs no database."""
    if is_name(given):
        given = find_version(context.store().ontologies.versions(), str(given))
    if isinstance(given, Version):
        recipe = fingerprint_of(given.sha256, given.label_choice), given.label_choice.first_file
        return search_for(
            recipe, partial(_stored, str(given), context), given.ontology, rules, models, context
        )
    with scratch_folder() as folder:
        incoming = IncomingOntology(
            given, folder / "0", context.home, context.tracker(), LabelChoice(), is_lazy=True
        )
        return search_for(incoming.recipe, incoming.loaded, "", rules, models, context)


class Finder:
    """Threads may share it."""

    def __init__(self, searches: Sequence[Search], context: Context) -> None:
        if not searches:
            raise InputError("Name an ontology to look in")
        self.searches, self._context = searches, context
        self.corrections = [Corrections(context.home, search.index.about["identity"]) for search in searches]

    def find(self, texts: Sequence[str], top: int, under: str | None = None) -> tuple[Lookup, ...]:
        """Give each string its best classes. A string that comes twice is searched once."""
        if not 1 <= top <= MAX_TOP:
            raise InputError(f"The number of matches for a string lies between 1 and {MAX_TOP}")
        branches, corrected = self._branches(under), Answers(self.corrections)
        plain = [collapse(text)[:MAX_TEXT] for text in texts]
        distinct, found = list(dict.fromkeys(plain)), dict[str, Lookup]()
        with self._context.tracker().stage("lookup", "Looking the strings up", len(distinct)) as advance:
            for start in range(0, len(distinct), _CHUNK):
                chunk = distinct[start : start + _CHUNK]
                lists = [
                    self.searches[number].matches(chunk, top, branch) for number, branch in branches.items()
                ]
                for text, *per_ontology in zip(chunk, *lists, strict=True):
                    answers, by_number = corrected.of(text), dict(zip(branches, per_ontology, strict=True))
                    matches = self._merged(text, by_number, branches, answers)[:top]
                    is_chosen = matches[0].note == CORRECTED if matches else NO_CLASS in answers
                    found[text] = Lookup(text, matches, is_chosen)
                advance(len(chunk))
        return tuple(replace(found[key], text=text) for text, key in zip(texts, plain, strict=True))

    def correct(self, answers: Mapping[str, str], under: str | None = None) -> None:
        """Remember the class of each string, by its id or label. "none" is no class, and "" forgets."""
        changes: list[dict[str, str]] = [{} for _ in self.searches]
        branches, forgotten = self._branches(under), []
        for text, answer in answers.items():
            if not (text := collapse(text)[:MAX_TEXT]):
                raise InputError(f"The correction {answer!r} is for an empty string")
            chosen, iri = -1, NO_CLASS if answer.strip().lower() in _NO_CLASS else ""
            if not answer.strip():
                forgotten.append(text)
            elif not iri:
                named = (
                    (n, place)
                    for n, search in enumerate(self.searches)
                    if (place := search.named(answer)) is not None
                )
                if not (first := next(named, None)):
                    raise InputError(
                        f"The correction of {text!r} is {answer!r}, which is no id or label "
                        f"in {self._names}. Nothing was remembered"
                    )
                chosen, iri = first[0], self.searches[first[0]].index.iris[first[1]]
                if chosen not in branches or (
                    (branch := branches[chosen]) is not None and not branch[first[1]]
                ):
                    raise InputError(
                        f"{answer} is not in the branch {under}, so it was not remembered for {text!r}"
                    )
            for number, change in enumerate(changes):
                # A correction in a later ontology must not lose to an older one in an earlier ontology.
                change[text] = iri if chosen in (-1, number) else ""
        for corrections, change in zip(self.corrections, changes, strict=True):
            if change:
                corrections.change(change, forgotten)

    @property
    def _names(self) -> str:
        return " or ".join(search.name for search in self.searches)

    def _branches(self, under: str | None) -> dict[int, Branch]:
        """Only the ontologies that have the class ``under`` are searched."""
        if under is None:
            return dict.fromkeys(range(len(self.searches)))
        roots = {number: search.named(under) for number, search in enumerate(self.searches)}
        found: dict[int, Branch] = {
            n: self.searches[n].index.below(root) for n, root in roots.items() if root is not None
        }
        if not found:
            raise InputError(f"No class of {self._names} has the IRI, CURIE or label {under!r}")
        return found

    def _merged(
        self,
        text: str,
        lists: dict[int, list[Match]],
        branches: dict[int, Branch],
        corrected: list[str],
    ) -> tuple[Match, ...]:
        chosen, others = list[Match](), list[Match]()
        for rank, (number, matches) in enumerate(lists.items()):
            search, branch = self.searches[number], branches[number]
            if (iri := corrected[number]) == NO_CLASS:
                continue
            if iri and (place := search.identifiers.place(iri)) is not None:
                living = search.living(place, 1.0, text, Fit.SAME, CORRECTED)
                chosen += [match for heir, match in living if branch is None or branch[heir]]
            factor = max(PREFERENCE**rank, LEAST_PREFERENCE)
            others += [
                replace(match, score=round(match.score * factor, 4)) if rank else match for match in matches
            ]
        distinct: dict[str, Match] = {}
        for match in sorted((*chosen, *others), key=lambda match: -match.score):
            distinct.setdefault(match.iri, match)
        return tuple(distinct.values())


def _stored(name: str, context: Context) -> LoadedOntology:
    with context.loaded([name], context.tracker()) as (loaded,):
        return loaded

"""Puts together what a method is given: the ontologies, the user's resources and the reviewers' decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ontolace.alignment.carry_over import still_there
from ontolace.alignment.inputs import RunInputs
from ontolace.alignment.mapping_inputs import as_taken_in
from ontolace.alignment.resources import Resources
from ontolace.core.crosswalk import CROSSWALK, without_false_equivalences
from ontolace.core.decision import Verdict
from ontolace.core.mapping import Mapping, Origin, Relation, Status
from ontolace.core.review_state import ReviewState
from ontolace.core.settings import Settings
from ontolace.matcher.base import Matcher, Task
from ontolace.matcher.crosswalk.method import Crosswalk
from ontolace.matcher.languages import MULTILINGUAL
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import LoadedPair, version_pair


def task_of(sides: LoadedPair, resources: Resources, kind: type[Matcher]) -> tuple[Task, list[str]]:
    known, validation, warnings = resources.placed(sides)
    if resources.known and issubclass(kind, Crosswalk):
        known = without_false_equivalences(known)
        # A part of a concordance cannot show that a link is one to one.
        open_pairs = resources.known.within(sides).open_pairs
        known = tuple(
            replace(m, relation=Relation.CLOSE)
            if m.relation is Relation.EQUIVALENT and m.pair in open_pairs
            else m
            for m in known
        )
    background = tuple((extra.name, extra.ontology) for extra in resources.background)
    rules = resources.rules if "--rules" in kind.USES else ()
    warnings += ["Only the method lace uses --rules"] * (rules != resources.rules)
    task = Task(sides[0].ontology, sides[1].ontology, known, validation, background, rules)
    return replace(task, finds_names=kind.FINDS_NAMES), warnings


def for_languages(settings: Settings, tasks: Sequence[Task]) -> tuple[Settings, list[str]]:
    """Give Lace a multilingual model for labels that are not English, unless the user named a model."""
    other = next((task.pair.languages for task in tasks if not task.pair.languages.is_english), None)
    if (
        settings.method not in ("lace", CROSSWALK)
        or settings.model
        or not other
        or not (other.source and other.target)
    ):
        return settings, []
    cause = "are not in English" if other.shared else "share no language"
    return settings.overridden(model=MULTILINGUAL), [
        f"The labels {cause} ({other}), so the multilingual model {MULTILINGUAL} reads them"
    ]


def with_decisions(task: Task, review_state: ReviewState) -> Task:
    """Give a task the pairs on which the reviewers agree, for the method to train on."""
    claims = {d.claim: d.mapping for d in review_state.current() if d.object}
    accepted, rejected = (
        tuple(claims[claim] for claim in sorted(claims) if review_state.review(claim) == review)
        for review in (Status.ACCEPTED, Status.REJECTED)
    )
    by_pair = [d for d in review_state.current() if d.any_relation]
    denied = {d.claim for d in by_pair if d.verdict is Verdict.REJECT}
    unplaced = (d.mapping for d in by_pair if not d.object and review_state.has_no_target(d.subject))
    # That a pair is no subsumption leaves open whether it is an equivalence.
    rejected = tuple(m for m in rejected if m.relation is Relation.EQUIVALENT or m.claim in denied)
    return replace(task, accepted=accepted, rejected=(*rejected, *unplaced))


@dataclass(frozen=True)
class MatchTask:
    """A match's ``task``, with the decisions in it, and what it was put together from."""

    task: Task
    #: All known mappings, also those that a reviewer has rejected since.
    known: tuple[Mapping, ...]
    resources: Resources
    review_state: ReviewState
    #: Names what was kept from the alignment's last match.
    kept: tuple[str, ...]
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, inputs: RunInputs, given: Resources, kind: type[Matcher], context: Context) -> "MatchTask":
        """Keep what the alignment's last match was given, unless this one is given another, or is fresh."""
        name, store = inputs.alignment, context.store().alignments
        matches = [run for run in store.runs() if run.alignment == name and not run.record.file]
        continues = bool(matches) and not given.is_fresh
        resources = given.after(matches[-1].record, context.home) if continues else given
        task, warnings = task_of(inputs.sides, resources, kind)
        known = task.known
        if continues and not given.known:
            pairs = still_there(store.proposed(name), version_pair(inputs.sides))
            known = tuple(c.mapping for c in pairs if c.mapping.origin == Origin.KNOWN)
        kept = {
            "known mappings": known and not given.known,
            "background": resources.background and not given.background,
            "rules": resources.rules and not given.rules,
        }
        review_state = ReviewState([*store.decisions(name), *given.intake.decisions])
        return cls(
            with_decisions(replace(task, known=review_state.unrejected(known)), review_state),
            known,
            resources,
            review_state,
            tuple(filter(kept.get, kept)),
            tuple(as_taken_in(warnings, given.intake)),
        )

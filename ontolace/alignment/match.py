"""The main job, from two stored versions to a published run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ontolace.alignment.carry_over import change_flags, with_replacements
from ontolace.alignment.finish import DraftRun, FinishedRun
from ontolace.alignment.inputs import RunInputs
from ontolace.alignment.matchers import traversing
from ontolace.alignment.resources import Resources
from ontolace.alignment.results import MatchResult
from ontolace.alignment.tasks import MatchTask, for_languages
from ontolace.core.decision import Verdict
from ontolace.core.mapping import Candidate, Claim, Flag, Outcome, Relation, Status, mapped
from ontolace.core.ontology import Version
from ontolace.core.progress import Tracker
from ontolace.core.rules import LearntRule
from ontolace.core.run import Run, RunRecord
from ontolace.core.settings import Settings
from ontolace.core.trained import GIVEN, NOT_TRAINED, ModelSpecs, TrainedMethod, Training
from ontolace.cypher.traversal import Traversal
from ontolace.matcher.base import Matcher, Task, hardware_for
from ontolace.matcher.class_arrays import OntologyPair
from ontolace.matcher.neural.models import ModelStore
from ontolace.matcher.registry import matcher_named
from ontolace.review.feedback.curated_set import with_word_weights, word_weights_from
from ontolace.storage.context import Context
from ontolace.storage.database import Store
from ontolace.storage.ontology_inputs import LoadedPair, version_pair


@dataclass(frozen=True)
class _Scored:
    """What a method made of a task. Where one side has no live class, no method ran."""

    pairs: Sequence[Candidate] = ()
    #: What the method decided for itself, and what it fitted.
    chosen: dict[str, Any] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)
    #: The name of the file in which that is kept.
    learnt: str = ""
    training: Training = NOT_TRAINED
    warnings: Sequence[str] = ()


def run_match(
    inputs: RunInputs,
    resources: Resources,
    specs: ModelSpecs | None,
    settings: Settings,
    context: Context,
    tracker: Tracker,
    suggests: bool = False,
) -> MatchResult:
    """Match two stored versions, and publish the result as the alignment's next run.

    Args:
        inputs: The alignment's name and its two versions.
        resources: The user's known mappings, background ontologies and rules.
        specs: Models that were trained elsewhere. With None, the method trains its own.
        settings: The settings as the user gave them.
        context: The workspace.
        tracker: Times the stages.
        suggests: Whether the run proposes rows for a curated set, and so learns from the set's rejections.
    """
    name, versions, asked = inputs.alignment, inputs.versions, settings.model_dump(mode="json")
    kind = matcher_named(settings.method, context.methods.get((name, settings.method)))
    with tracker.stage("graph", "Reading the decisions"):
        last = next(
            (run for run in context.store().alignments.runs() if run.alignment == name and run.current), None
        )
        job = MatchTask.of(inputs, resources, kind, context)
        hardware = hardware_for([job.task], settings)
    settings, about_languages = for_languages(settings, [job.task]) if specs is None else (settings, [])
    models = ModelStore(context.home.path, hardware, tracker, loaded=context.loaded_models)
    scored = _score(kind, job.task, specs, settings, models, versions, context)

    background, rules = (
        [extra.record for extra in job.resources.background],
        list(map(list, job.resources.rules)),
    )
    pairs, record = (
        scored.pairs,
        RunRecord(settings, asked, str(hardware), scored.chosen, background, rules or None),
    )
    if record.is_crosswalk:
        record = replace(record, learnt_from=len(job.review_state.made_here) or None)
    if suggests:
        pairs, record = _with_curated_set(pairs, record, job)
    with tracker.stage("graph", "Reading what waits for review"):
        keeps_known = not (resources.known or resources.is_fresh)
        pairs, flags = _with_open_questions(pairs, last, inputs.sides, context.store(), keeps_known)
    draft = DraftRun(
        name,
        inputs.sides,
        pairs,
        record,
        scored.learnt,
        job.known,
        flags,
        intake=resources.intake,
        examples=models.examples,
    )
    finish = FinishedRun(draft, context, tracker)

    candidates = [c for c in finish.proposed if c.outcome not in (Outcome.MAPPED, Outcome.REMOVED)]
    warnings = [*job.warnings, *about_languages, *scored.warnings, *finish.repair.warnings]
    warnings = [*_about_files(versions), *warnings, *_about_going_back(last, versions, context)]
    if not (mapped(finish.proposed) or mapped(pairs)):
        warnings.append(f"No mappings were found: {_why_empty(job.task.pair, versions, candidates)}")
    return MatchResult(
        alignment=name,
        run=finish.publish(versions),
        source=str(versions[0]),
        target=str(versions[1]),
        source_classes=len(job.task.pair.source),
        target_classes=len(job.task.pair.target),
        mappings=finish.repair.kept,
        candidates=len(candidates),
        repair=finish.repair,
        method=settings.method,
        chosen=scored.chosen,
        kept=job.kept,
        releases=tuple(version.release * bool(version.address) for version in versions),
        training=scored.training,
        learnt=LearntRule.all_in(scored.state),
        seconds=tracker.seconds,
        warnings=tuple(warnings),
    )


def _score(
    kind: type[Matcher],
    task: Task,
    given: ModelSpecs | None,
    settings: Settings,
    models: ModelStore,
    versions: Sequence[Version],
    context: Context,
) -> _Scored:
    """Train a method unless its models are ``given``, run it, and keep what it learnt."""
    if not all(map(len, task.pair.sides)):
        return _Scored()
    if given is None:
        specs = kind.train([task], settings, models)
    else:
        specs = {part: replace(spec, training=GIVEN) for part, spec in given.items()}
    matcher = kind(task, specs, settings, models)
    pairs = matcher.match(traversing(Traversal(context.store().connection, versions), settings, context))
    learnt = context.home.keep_learnt(TrainedMethod.of(matcher.specs, settings, matcher.state))
    return _Scored(
        pairs, matcher.summary(), matcher.state, learnt, Training.of(matcher.specs), matcher.unused()
    )


def _with_curated_set(
    pairs: Sequence[Candidate], record: RunRecord, job: MatchTask
) -> tuple[Sequence[Candidate], RunRecord]:
    """Correct the scores by the words that a curated set accepts and rejects, and record their weights."""
    if not record.threshold:
        return pairs, record
    rejections = (d for d in job.review_state.current() if d.verdict is Verdict.REJECT)
    answers = {d.claim[:2]: False for d in rejections if d.predicate is Relation.EQUIVALENT}
    answers |= {m.pair: m.relation is Relation.EQUIVALENT for m in job.task.known}
    word_weights = word_weights_from(pairs, answers)
    return with_word_weights(job.review_state.apply(pairs), word_weights, record.threshold), replace(
        record, word_weights=word_weights
    )


def _about_files(versions: Sequence[Version]) -> list[str]:
    return list(dict.fromkeys(f"{version}: {text}" for version in versions for text in version.warnings))


def _about_going_back(last: Run | None, versions: Sequence[Version], context: Context) -> Iterator[str]:
    if last:
        for old, new in zip(context.versions(last), versions, strict=True):
            if new.number < old.number:
                yield (
                    f"{last.alignment} used {old}, and has gone back to {new}. "
                    f"`ontolace restore {last.alignment} {last.number}` undoes that"
                )


def _with_open_questions(
    pairs: Sequence[Candidate], last: Run | None, sides: LoadedPair, store: Store, keeps_known: bool
) -> tuple[Sequence[Candidate], dict[Claim, Flag]]:
    """Keep what updates left for review, and move an accepted or known mapping to its class's replacement.

    No other pair of the ``last`` run counts in a new match.
    """
    if not last:
        return pairs, {}
    earlier, present = store.alignments.proposed(last.alignment), version_pair(sides)
    before = [
        mapping
        for mapping in store.alignments.current(last.alignment)
        if present.is_live(mapping.pair)
        or mapping.review in (Status.ACCEPTED, Status.REOPENED)
        or (keeps_known and mapping.status == Status.GIVEN)
    ]
    return with_replacements(pairs, earlier, before, present), change_flags(earlier)


def _why_empty(pair: OntologyPair, versions: Sequence[Version], candidates: Sequence[Candidate]) -> str:
    for side, version in zip(pair.sides, versions, strict=True):
        if not len(side):
            return f"every class of {version} is deprecated"
    if not candidates and not pair.languages.shared:
        return f"the labels share no language ({pair.languages}), and the model found none alike"
    if not candidates:
        return "no two classes have labels that are alike; `ontolace show` prints the labels that were read"
    best = max((candidate.mapping.as_equivalence() for candidate in candidates), key=lambda m: m.weight)
    return (
        f"the best pair, {best.subject_label!r} and {best.object_label!r}, scores {best.score:.2f}, "
        "which is below the threshold"
    )

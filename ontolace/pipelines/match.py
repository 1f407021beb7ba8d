"""The main job, from two stored versions to a published run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ontolace.cypher.traversal import Traversal
from ontolace.matcher.base import Matcher, Task, hardware_for
from ontolace.matcher.class_arrays import Pair
from ontolace.matcher.extension import Expand, IriPair
from ontolace.matcher.lessons import lessons_from, with_lessons
from ontolace.matcher.neural.hardware import Hardware
from ontolace.matcher.neural.models import Models
from ontolace.matcher.registry import matcher_named
from ontolace.model.curated import Intake
from ontolace.model.decision import Verdict
from ontolace.model.learnt import GIVEN, NOT_TRAINED, Learnt, Networks, Training
from ontolace.model.mapping import Candidate, Claim, Flag, Origin, Outcome, Relation, Status, mapped
from ontolace.model.progress import Tracker
from ontolace.model.results import MatchResult
from ontolace.model.rules import LearntRule, Rule
from ontolace.model.run import Run, RunRecord
from ontolace.model.settings import Settings
from ontolace.model.standing import Standing
from ontolace.pipelines.curated import as_taken_in, take_in
from ontolace.pipelines.finish import Draft, Finish
from ontolace.pipelines.train import for_languages, task_of
from ontolace.versions.carry_over import change_flags, still_there, with_replacements
from ontolace.workspace.context import Context
from ontolace.workspace.database import Store
from ontolace.workspace.guidance import Background, Guidance
from ontolace.workspace.ontology_inputs import Sides, present_in, unpack
from ontolace.workspace.run_inputs import RunInputs


def run_match(
    inputs: RunInputs,
    guidance: Guidance,
    networks: Networks | None,
    settings: Settings,
    context: Context,
    tracker: Tracker,
    suggests: bool = False,
) -> MatchResult:
    """Match two versions and publish the run. Given trained ``networks``, nothing is trained.

    A run that ``suggests`` rows for a curated set also learns from the set's rejections.
    """
    name, store, asked = inputs.alignment, context.store(), settings.model_dump(mode="json")
    kind = matcher_named(settings.method, context.methods.get((name, settings.method)))
    sides, versions = inputs.sides, inputs.versions
    with tracker.stage("graph", "Reading the decisions"):
        runs = [run for run in store.alignments.runs() if run.alignment == name]
        given, guidance, kept, notes = _continued(guidance, runs, sides, kind, context)
        taken = take_in(name, guidance.known, given.known, sides, context) if guidance.known else Intake()
        standing = Standing([*store.alignments.decisions(name), *taken.decisions])
        task = with_decisions(replace(given, known=standing.unrejected(given.known)), standing)
        pair, hardware = task.pair, hardware_for([task], settings)
    warnings = as_taken_in(notes, taken)
    if networks is None:
        settings, notes = for_languages(settings, [task])
        warnings += notes
    else:
        networks = {part: replace(own, training=GIVEN) for part, own in networks.items()}
    barren = [number for number, side in enumerate(pair.sides) if not len(side)]
    pairs: list[Candidate] = []
    models = Models(context.home.path, hardware, tracker, loaded=context.networks)
    learnt, chosen, state, training = "", {}, {}, NOT_TRAINED
    if not barren:
        matcher = kind(
            task, kind.train([task], settings, models) if networks is None else networks, settings, models
        )
        pairs = matcher.match(traversing(Traversal(store.connection, versions), settings, context))
        chosen, state = matcher.summary(), matcher.state
        learnt = context.home.keep_learnt(Learnt.of(matcher.networks, settings, state))
        training = Training.of(matcher.networks)
        warnings += matcher.unused()
    background, rules = [extra.record for extra in guidance.background], list(map(list, guidance.rules))
    record = RunRecord(settings, asked, str(hardware), chosen, background, rules or None)
    if suggests and record.threshold:
        answers = {
            d.claim[:2]: False
            for d in standing.current()
            if d.verdict is Verdict.REJECT and d.predicate is Relation.EQUIVALENT
        }
        answers |= {m.pair: m.relation is Relation.EQUIVALENT for m in task.known}
        lessons = lessons_from(pairs, answers)
        pairs, record = (
            with_lessons(standing.apply(pairs), lessons, record.threshold),
            replace(record, lessons=lessons),
        )
    last = next((run for run in runs if run.current), None)
    with tracker.stage("graph", "Reading what waits for review"):
        pairs, flags = _with_open_questions(
            pairs, last, sides, store, not (guidance.known or guidance.is_fresh)
        )
    draft = Draft(
        name, sides, pairs, record, learnt, given.known, flags, intake=taken, examples=models.examples
    )
    finish = Finish(draft, context, tracker)
    misses = [c for c in finish.proposed if c.outcome not in (Outcome.MAPPED, Outcome.REMOVED)]
    warnings = [
        *dict.fromkeys(f"{v}: {own}" for v in versions for own in v.warnings),
        *warnings,
        *finish.repair.warnings,
        *(
            f"{name} stood on {old}, and has gone back to {new}. "
            f"`ontolace restore {name} {last.number}` undoes that"
            for old, new in zip(context.versions(last) if last else versions, versions, strict=True)
            if last and new.number < old.number
        ),
    ]
    if not (mapped(finish.proposed) or mapped(pairs)):
        reason = f"every class of {versions[barren[0]]} is deprecated" if barren else _why_empty(pair, misses)
        warnings.append(f"No mappings were found: {reason}")
    return MatchResult(
        alignment=name,
        run=finish.publish(versions),
        source=str(versions[0]),
        target=str(versions[1]),
        source_classes=len(pair.source),
        target_classes=len(pair.target),
        mappings=finish.repair.kept,
        candidates=len(misses),
        repair=finish.repair,
        method=settings.method,
        chosen=chosen,
        kept=kept,
        training=training,
        learnt=LearntRule.all_in(state),
        seconds=tracker.seconds,
        warnings=tuple(warnings),
    )


def with_decisions(task: Task, standing: Standing) -> Task:
    """Give a task the pairs on which the reviewers agree, for the method to train on."""
    claims = {d.claim: d.mapping for d in standing.current() if d.object}
    accepted, rejected = (
        tuple(claims[claim] for claim in sorted(claims) if standing.review(claim) == review)
        for review in (Status.ACCEPTED, Status.REJECTED)
    )
    # That a pair is no subsumption leaves open whether it is an equivalence.
    return replace(
        task, accepted=accepted, rejected=tuple(m for m in rejected if m.relation is Relation.EQUIVALENT)
    )


def _continued(
    guidance: Guidance, runs: Sequence[Run], sides: Sides, kind: type[Matcher], context: Context
) -> tuple[Task, Guidance, tuple[str, ...], list[str]]:
    """Make the task, with what was given to the last match unless this one is given another.

    Return also all that it is given, the names of what was kept, and warnings.
    """
    last = next((run for run in reversed(runs) if not run.record.file), None)
    if not last or guidance.is_fresh:
        task, notes = task_of(sides, guidance, kind)
        return task, guidance, (), notes
    whole = guidance.after(last.record, context.home)
    task, notes = task_of(sides, whole, kind)
    if not guidance.known:
        pairs = still_there(context.store().alignments.proposed(last.alignment), present_in(sides))
        task = replace(task, known=tuple(c.mapping for c in pairs if c.mapping.origin == Origin.KNOWN))
    kept = {
        "known mappings": task.known and not guidance.known,
        "background": whole.background and not guidance.background,
        "rules": whole.rules and not guidance.rules,
    }
    return task, whole, tuple(filter(kept.get, kept)), notes


def _with_open_questions(
    pairs: list[Candidate], last: Run | None, sides: Sides, store: Store, keeps_known: bool
) -> tuple[list[Candidate], dict[Claim, Flag]]:
    """Keep what updates left for review, and move an accepted or known mapping to its class's replacement.

    No other pair of the ``last`` run counts in a new match.
    """
    if not last:
        return pairs, {}
    earlier, present = store.alignments.proposed(last.alignment), present_in(sides)
    before = [
        mapping
        for mapping in store.alignments.current(last.alignment)
        if present.is_live(mapping.pair)
        or mapping.review in (Status.ACCEPTED, Status.REOPENED)
        or (keeps_known and mapping.status == Status.GIVEN)
    ]
    return with_replacements(pairs, earlier, before, present), change_flags(earlier)


def traversing(graph: Traversal, settings: Settings, context: Context) -> Expand:
    """Extend mappings by Cypher traversal."""

    def expand(frontier: Sequence[IriPair], mapped: Sequence[IriPair]) -> Iterable[IriPair]:
        found, store = graph.expand(frontier, mapped, settings.extension_limit), context.store()
        if not any(version.base and version in graph.versions for version in store.ontologies.versions()):
            return found
        # Another command's update has taken the nodes over meanwhile.
        unpack(graph.versions, store, context.home, Tracker())
        return expand(frontier, mapped)

    return expand


def resumed(
    run: Run, context: Context, tracker: Tracker, task: Task | None = None, cache: Path | None = None
) -> Matcher:
    """Rebuild a run's method with all that it learnt, for a new ``task`` or on the run's own versions.

    If an earlier release trained the run, the method is trained again.
    """
    learnt, record, home = context.home.whole_learnt(run), run.record, context.home
    kind = matcher_named(learnt.method, context.methods.get((run.alignment, learnt.method)))
    if task is None:
        with tracker.stage("graph", "Reading labels and neighbourhoods"):
            source, target = context.sides(context.versions(run))
            known = (m for m in context.store().alignments.mappings(run) if m.origin == Origin.KNOWN)
            task = Task(source.ontology, target.ontology, tuple(known))
    with tracker.stage("read", "Recalling what the run learnt"):
        extras = [Background.recall(stored, home) for stored in record.background or ()]
    background = tuple((extra.name, extra.ontology) for extra in extras)
    task = replace(task, background=background, finds_names=kind.FINDS_NAMES)
    if "--rules" in kind.USES:
        task = replace(task, rules=tuple(Rule(*row) for row in record.rules or ()))
    # New outputs join the cached ones, and so are computed as those were.
    hardware = Hardware.like(record.hardware or "", record.settings.device)
    models = Models(home.path, hardware, tracker, cache, context.networks)
    if kind.is_outdated(learnt.state):
        task = with_decisions(task, Standing(context.store().alignments.decisions(run.alignment)))
        # Before the pair model, the setting `reader` named another kind of model.
        is_other = "calibrator" in learnt.state and record.settings.reader != "none"
        settings = record.settings.model_copy(update={"reader": None} if is_other else {})
        return kind(task, kind.train([task], settings, models), settings, models)
    return kind(task, learnt.networks, record.settings, models, learnt.state)


def _why_empty(pair: Pair, candidates: Sequence[Candidate]) -> str:
    if not candidates and not pair.languages.shared:
        return f"the labels share no language ({pair.languages}), and the model found none alike"
    if not candidates:
        return "no two classes have labels that are alike; `ontolace show` prints the labels that were read"
    best = max((candidate.mapping.as_equivalence() for candidate in candidates), key=lambda m: m.weight)
    return (
        f"the best pair, {best.subject_label!r} and {best.object_label!r}, scores {best.score:.2f}, "
        "which is below the threshold"
    )

"""A workspace's verbs that run a method: to match, to train, to rank and to explain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ontolace.api.settings import Settings, chosen_settings
from ontolace.exchange.candidate_lists import read_candidate_lists
from ontolace.matcher.registry import name_of
from ontolace.model.errors import InputError
from ontolace.model.mapping import Candidate
from ontolace.model.method import MethodObject
from ontolace.model.results import MatchResult, PairResult, RankResult, TrainResult
from ontolace.model.settings import Settings as BaseSettings
from ontolace.pipelines.explain import explain
from ontolace.pipelines.match_all import match_all
from ontolace.workspace.context import Context
from ontolace.workspace.ontology_inputs import OntologyInput
from ontolace.workspace.outputs import File, output_file, output_folder, path_of, shared_folder
from ontolace.workspace.overwriting import check_overwriting, overwriting
from ontolace.workspace.preloading import matching_modules
from ontolace.workspace.run_inputs import store_inputs
from ontolace.workspace.trained import adopt, find_trained, for_trained


class Matching:
    _context: Context

    def match(
        self,
        source: OntologyInput,
        target: OntologyInput,
        *,
        output: File | None = None,
        name: str | None = None,
        known: File | None = None,
        validation: File | None = None,
        background: Sequence[OntologyInput] = (),
        rules: File | None = None,
        trained: File | None = None,
        fresh: bool = False,
        yes: bool = False,
        method: str | MethodObject | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> MatchResult:
        """Align two ontologies as a new run of the alignment ``name``. ``overrides`` are single settings.

        ``method`` is a registered method's name, or the method itself. ``trained`` is a folder from
        ``train``, or an alignment, whose networks are used as they are.

        The alignment keeps its ``known`` mappings, ``background`` and ``rules`` until others are given, or a
        run is ``fresh``. A version that would cost over a fifth of the classes, or of the accepted mappings,
        raises ``ConfirmationError`` without a ``yes``.
        """
        (chosen, given), context = _with_method(method, settings, overrides), self._context
        tracker = context.tracker()
        extras = background if isinstance(background, list | tuple) else [background]
        path = (
            output_file(output, source, target, known, validation, rules, *extras)
            if output is not None
            else None
        )
        check_overwriting(path, context)
        learnt, folder = find_trained(trained, context) if trained is not None else (None, None)
        chosen = for_trained(chosen, learnt) if learnt else chosen
        if learnt and given is None:
            given = context.methods.get((str(trained), learnt.method))
        guidance = replace(context.guidance(known, validation, background, rules, tracker), is_fresh=fresh)
        inputs = store_inputs(name, source, target, context, tracker, *matching_modules(chosen), yes=yes)
        from ontolace.pipelines.export import export
        from ontolace.pipelines.match import run_match

        if learnt and folder:
            adopt(learnt, folder, context.home)
        if given is not None:
            context.methods[inputs.alignment, chosen.method] = given
        result = run_match(inputs, guidance, learnt.networks if learnt else None, chosen, context, tracker)
        if path:
            with tracker.stage("write", f"Writing {path.name}"), overwriting(path, context):
                export(context, context.run(result.alignment), path)
        return replace(result, output=path)

    def match_all(
        self,
        ontologies: Sequence[OntologyInput],
        *,
        output: File | None = None,
        ray: str | None = None,
        yes: bool = False,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> tuple[PairResult, ...]:
        """Align every pair, as ``output/<stem>-<stem>.rdf``, here or on the Ray cluster at an address."""
        chosen, folder = (
            chosen_settings(settings, overrides),
            shared_folder(output) if output is not None else None,
        )
        return tuple(match_all(self._context, ontologies, folder, ray, chosen, yes))

    def train(
        self,
        pairs: Sequence[tuple[OntologyInput, OntologyInput]],
        output: File,
        *,
        bundle: bool = False,
        known: File | None = None,
        validation: File | None = None,
        background: Sequence[OntologyInput] = (),
        rules: File | None = None,
        method: str | MethodObject | None = None,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> TrainResult:
        """Train on pairs of ontologies together, into a folder. A ``bundle`` is to be trained elsewhere."""
        (chosen, given), context = _with_method(method, settings, overrides), self._context
        tracker = context.tracker()
        if not pairs:
            raise InputError("Training needs a pair of ontologies")
        folder, guidance = (
            output_folder(output),
            context.guidance(known, validation, background, rules, tracker),
        )
        distinct = list(dict.fromkeys(ontology for pair in pairs for ontology in pair))
        with context.loaded(distinct, tracker) as loaded:
            from ontolace.pipelines.train import train_pairs

            sides = [(loaded[distinct.index(one)], loaded[distinct.index(other)]) for one, other in pairs]
            return train_pairs(sides, guidance, folder, bundle, chosen, context.home, tracker, given)

    def rank(
        self, alignment: str, candidates: File, *, output: File | None = None, subsumption: bool = False
    ) -> RankResult:
        """Order Bio-ML candidate lists by an alignment's method, for equivalence or for subsumption."""
        path = output_file(output, candidates, endings=(".tsv",)) if output is not None else None
        lists, context = read_candidate_lists(path_of(candidates)), self._context
        run = context.run(alignment)
        from ontolace.pipelines.rank import rank_lists

        with overwriting(path, context):
            return rank_lists(run, lists, subsumption, path, context)

    def explain(self, alignment: str, subject: str, object: str | None = None) -> tuple[Candidate, ...]:
        """Tell what became of one entity's pairs, or of one pair. Name each by IRI, CURIE or label."""
        return tuple(explain(self._context.run(alignment), subject, object, self._context))


def _with_method(
    method: object, settings: Settings | None, overrides: dict[str, Any]
) -> tuple[BaseSettings, object]:
    """Choose the settings, and return them with the method if that is given as an object."""
    if method is None or isinstance(method, str):
        return chosen_settings(settings, overrides | {"method": method}), None
    return chosen_settings(settings, overrides).overridden(method=name_of(method)), method

"""A workspace's verbs that run a method: to match, to train, to rank and to explain."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ontolace.alignment.explain import explain
from ontolace.alignment.inputs import store_inputs
from ontolace.alignment.match_all import match_all
from ontolace.alignment.preloading import matching_modules
from ontolace.alignment.resources import Resources
from ontolace.alignment.results import MatchResult, PairResult, RankResult, TrainResult
from ontolace.alignment.trained import adopt, find_trained, for_trained
from ontolace.api.settings import chosen_settings
from ontolace.core.crosswalk import CROSSWALK
from ontolace.core.errors import InputError
from ontolace.core.files import path_of
from ontolace.core.mapping import Candidate
from ontolace.core.method import MethodObject
from ontolace.core.settings import Settings
from ontolace.exchange.candidate_lists import read_candidate_lists
from ontolace.matcher.registry import name_of
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import OntologyInput
from ontolace.storage.outputs import File, output_file, output_folder, shared_folder
from ontolace.storage.overwriting import check_overwriting, overwriting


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
        """Align two ontologies, and store the result as the next run of an alignment.

        The alignment keeps its ``known`` mappings, ``background`` and ``rules`` for its later matches.

        Args:
            source: The first ontology: a file, a stored ontology's name, or an owlready2 ontology.
            target: The second ontology, given in the same way.
            output: A file to write the mappings to. Its name picks the format.
            name: The alignment's name. By default it is made from those of the two ontologies.
            known: A file of mappings that are right.
            validation: A file of mappings on which `bertmap` and the baselines choose a threshold.
            background: Other ontologies of the field, whose synonyms can join two classes.
            rules: A table of your own synonyms, abbreviations and stop words.
            trained: An alignment, or a folder from ``train``, whose trained model is used as it is.
            fresh: Drops the known mappings, background and rules that the alignment keeps from its last
                match.
            yes: Accepts a version that lacks much of the one before it.
            method: A registered method's name, a scoring function or a ``Method``.
            settings: The settings, as one value.
            **overrides: Single settings, such as ``effort="fast"``. They hold over ``settings``.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
            ConfirmationError: If a version would cost over a fifth of the classes or of the accepted
                mappings, without ``yes``.

        Example:
            >>> result = workspace.match("examples/kitchen.ttl", "examples/shop.obo")
            >>> result.alignment
            'kitchen-shop'
            >>> ("Lemon", "lemons") in {(m.subject_label, m.object_label) for m in result.mappings}
            True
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
        resources = replace(
            Resources.read(known, validation, background, rules, context, tracker), is_fresh=fresh
        )
        modules, is_crosswalk = matching_modules(chosen), chosen.method == CROSSWALK
        inputs = store_inputs(
            name, source, target, context, tracker, *modules, yes=yes, is_crosswalk=is_crosswalk
        )
        from ontolace.alignment.match import run_match
        from ontolace.curation.export import export
        from ontolace.curation.intake import with_intake

        if learnt and folder:
            adopt(learnt, folder, context.home)
        if given is not None:
            context.methods[inputs.alignment, chosen.method] = given
        resources = with_intake(resources, inputs, context)
        result = run_match(inputs, resources, learnt.specs if learnt else None, chosen, context, tracker)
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
        """Align every pair of some ontologies. A pair that is done with these versions and settings is
        skipped.

        Args:
            ontologies: Files, or the names of stored ontologies.
            output: A folder, which gets a file ``STEM-STEM.rdf`` for each pair.
            ray: The address of a Ray cluster to run the pairs on.
            yes: Accepts a version that lacks much of the one before it.
            settings: The settings, as one value.
            **overrides: Single settings, such as ``effort="fast"``. They hold over ``settings``.

        Raises:
            InputError: If there are fewer than two ontologies, or two have one name.
        """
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
        """Train one model on one or more pairs of ontologies, for ``match(trained=...)``. Nothing is stored.

        Args:
            pairs: Each pair is a source and a target.
            output: A new or empty folder for the model.
            bundle: Only packs the folder, so that it can be trained on another machine.
            known: A file of mappings that are right.
            validation: A file of mappings on which `bertmap` and the baselines choose a threshold.
            background: Other ontologies of the field, whose synonyms can join two classes.
            rules: A table of your own synonyms, abbreviations and stop words.
            method: A registered method's name, a scoring function or a ``Method``.
            settings: The settings, as one value.
            **overrides: Single settings, such as ``effort="fast"``. They hold over ``settings``.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
        """
        (chosen, given), context = _with_method(method, settings, overrides), self._context
        tracker = context.tracker()
        if not pairs:
            raise InputError("Training needs a pair of ontologies")
        folder, resources = (
            output_folder(output),
            Resources.read(known, validation, background, rules, context, tracker),
        )
        distinct = list(dict.fromkeys(ontology for pair in pairs for ontology in pair))
        with context.loaded(distinct, tracker) as loaded:
            from ontolace.alignment.train import train_pairs

            sides = [(loaded[distinct.index(one)], loaded[distinct.index(other)]) for one, other in pairs]
            return train_pairs(sides, resources, folder, bundle, chosen, context.home, tracker, given)

    def rank(
        self, alignment: str, candidates: File, *, output: File | None = None, subsumption: bool = False
    ) -> RankResult:
        """Order Bio-ML candidate lists by an alignment's method, and score the order where the answer is
        given.

        Args:
            alignment: The alignment's name.
            candidates: A table with the columns SrcEntity and TgtCandidates.
            output: A TSV file for the ordered lists.
            subsumption: Ranks the candidates as parents, and not as equivalents.

        Raises:
            InputError: If the alignment has no model, or no listed pair is of its ontologies.
        """
        path = output_file(output, candidates, endings=(".tsv",)) if output is not None else None
        lists, context = read_candidate_lists(path_of(candidates)), self._context
        run = context.run(alignment)
        from ontolace.alignment.rank import rank_lists

        with overwriting(path, context):
            return rank_lists(run, lists, subsumption, path, context)

    def explain(self, alignment: str, subject: str, object: str | None = None) -> tuple[Candidate, ...]:
        """Tell what became of a class's pairs, or of one pair, and why. Mappings come first.

        Args:
            alignment: The alignment's name.
            subject: A class of either ontology, by its IRI, CURIE or label.
            object: A class of the other ontology. A pair that was never a candidate is scored now.

        Raises:
            InputError: If neither ontology has such a class.

        Example:
            >>> workspace.explain("kitchen-shop", "Mandolin", "mandolins")[0].outcome.value
            'removed'
        """
        return tuple(explain(self._context.run(alignment), subject, object, self._context))


def _with_method(
    method: object, settings: Settings | None, overrides: dict[str, Any]
) -> tuple[Settings, object]:
    """Choose the settings, and return them with the method if that is given as an object."""
    if method is None or isinstance(method, str):
        return chosen_settings(settings, overrides | {"method": method}), None
    return chosen_settings(settings, overrides).overridden(method=name_of(method)), method

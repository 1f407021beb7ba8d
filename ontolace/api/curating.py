"""A workspace's verbs for a curator's own SSSOM file."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, get_args

from ontolace.alignment.inputs import store_inputs
from ontolace.alignment.preloading import matching_modules
from ontolace.alignment.resources import Resources
from ontolace.api.settings import chosen_settings
from ontolace.core.curated import IfMissing
from ontolace.core.errors import InputError
from ontolace.core.files import path_of
from ontolace.core.settings import Settings
from ontolace.curation.results import IntoResult, LintResult, Suggestions
from ontolace.exchange.filters import check_filters
from ontolace.exchange.formats import read_early, read_mappings
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import OntologyInput
from ontolace.storage.outputs import File, file_to_edit, output_file
from ontolace.storage.overwriting import check_overwriting
from ontolace.storage.preferences import Preferences


class Curating:
    _context: Context

    def suggest(
        self,
        source: OntologyInput,
        target: OntologyInput,
        curated: File,
        *,
        under: str | None = None,
        unmapped: bool = False,
        output: File | None = None,
        name: str | None = None,
        background: Sequence[OntologyInput] = (),
        rules: File | None = None,
        fresh: bool = False,
        yes: bool = False,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> Suggestions:
        """Propose the mappings that a curated set has no row for, and keep them as a run of an alignment.

        Args:
            source: The first ontology: a file, a stored ontology's name, or an owlready2 ontology.
            target: The second ontology, given in the same way.
            curated: The curated SSSOM file.
            under: Keeps only this class, its kinds and its parts. Give an IRI, a CURIE or a label.
            unmapped: Keeps only the classes that the set does not map.
            output: A file to write the mappings to. Its name picks the format.
            name: The alignment's name. By default it is made from those of the two ontologies.
            background: Other ontologies of the field, whose synonyms can join two classes.
            rules: A table of your own synonyms, abbreviations and stop words.
            fresh: Drops the known mappings, background and rules that the alignment keeps from its last
                match.
            yes: Accepts a version that lacks much of the one before it.
            settings: The settings, as one value.
            **overrides: Single settings, such as ``effort="fast"``. They hold over ``settings``.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
            ConfirmationError: If a version would cost over a fifth of the classes or of the accepted
                mappings, without ``yes``.
        """
        chosen, context, tracker = (
            chosen_settings(settings, overrides),
            self._context,
            self._context.tracker(),
        )
        path = output_file(output, source, target, curated, rules) if output is not None else None
        check_overwriting(path, context)
        resources = Resources.read(curated, None, background, rules, context, tracker)
        if read_early(path_of(curated)).has_plain_codes:
            raise InputError(
                f"{curated}: this is no SSSOM file, which has the columns subject_id and object_id"
            )
        known = resources.known and replace(resources.known, may_be_empty=True)
        resources = replace(resources, known=known, is_fresh=fresh)
        inputs = store_inputs(name, source, target, context, tracker, *matching_modules(chosen), yes=yes)
        from ontolace.curation.suggest import suggest

        return suggest(inputs, resources, under, unmapped, path, chosen, context, tracker)

    def export_into(
        self,
        alignment: str,
        curated: File,
        *,
        statuses: Collection[str] = (),
        min_score: float = 0,
        under: str | None = None,
        unmapped: bool = False,
        missing: IfMissing | None = None,
    ) -> IntoResult:
        """Write the decisions into a curated SSSOM file, and leave every other byte of it as it is.

        If rows that were written before are gone, nothing is written, and the result lists them.

        Args:
            alignment: The alignment's name.
            curated: The curated SSSOM file.
            statuses: Also writes the unreviewed mappings that have one of these statuses.
            min_score: Keeps only the mappings with this score or more, and the accepted ones.
            under: Keeps only this class, its kinds and its parts. Give an IRI, a CURIE or a label.
            unmapped: Keeps only the classes that have no mapping.
            missing: What to do if rows that were written before are gone: ``"write"`` them again, or
                ``"withdraw"`` their decisions.

        Raises:
            InputError: If the file is no SSSOM table, or a new row in it contradicts a decision.
        """
        if missing not in (None, *get_args(IfMissing)):
            raise InputError(f"Missing rows are to write or to withdraw, not to {missing!r}")
        path = file_to_edit(curated)
        check_filters(statuses, min_score)
        from ontolace.curation.write_back import write_into
        from ontolace.review.state import RunState

        state = RunState(self._context, self._context.run(alignment))
        return write_into(state, path, statuses, min_score, state.scope(under, unmapped), missing)

    def lint(
        self,
        source: OntologyInput,
        target: OntologyInput,
        curated: File,
        *,
        fix: bool = False,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> LintResult:
        """Check a mapping file against two ontologies. This needs no database.

        Args:
            source: The first ontology: a file, a stored ontology's name, or an owlready2 ontology.
            target: The second ontology, given in the same way.
            curated: The mapping file.
            fix: Makes the safe corrections in place, and keeps a copy of the file as it was.
            settings: The settings, as one value.
            **overrides: Single settings, such as ``effort="fast"``. They hold over ``settings``.

        Raises:
            InputError: If a file cannot be read, or no row joins the two ontologies.

        Example:
            >>> ontologies = "examples/kitchen.ttl", "examples/shop.obo"
            >>> workspace.lint(*ontologies, "examples/kitchen-shop.sssom.tsv").problems
            ()
        """
        chosen, tracker = chosen_settings(settings, overrides), self._context.tracker()
        path = file_to_edit(curated) if fix else path_of(curated)
        # A file that cannot be read is refused before the ontologies are.
        read_mappings(path, lenient=True)
        from ontolace.curation.lint import Lint

        with self._context.loaded((source, target), tracker) as (one, other):
            return Lint((one, other), path, chosen, tracker).run(fix, self._context.home)

    def settings(self, alignment: str | None = None, /, **values: str) -> dict[str, str]:
        """Keep who reviews and how a set is published, and return all the values that now hold.

        Args:
            alignment: The alignment that the values are for. Without one, they hold for the workspace.
            **values: Such as ``license="CC-BY-4.0"``. An empty value takes a setting away.

        Raises:
            InputError: For an unknown name, or a value that SSSOM does not allow.
        """
        preferences = Preferences(self._context.home)
        if values:
            preferences.change(values, alignment or "")
        return preferences.of(alignment or "") | {"reviewer": preferences.reviewer().name}

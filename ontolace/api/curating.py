"""A workspace's verbs for a curator's own SSSOM file."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, get_args

from ontolace.api.settings import Settings, chosen_settings
from ontolace.exchange.filters import check_filters
from ontolace.exchange.formats import read_mappings
from ontolace.model.curated import IfMissing
from ontolace.model.errors import InputError
from ontolace.model.problem import LintResult
from ontolace.model.results import IntoResult, Suggestions
from ontolace.workspace.context import Context
from ontolace.workspace.ontology_inputs import OntologyInput
from ontolace.workspace.outputs import File, file_to_edit, output_file, path_of
from ontolace.workspace.overwriting import check_overwriting
from ontolace.workspace.preferences import Preferences
from ontolace.workspace.preloading import matching_modules
from ontolace.workspace.run_inputs import store_inputs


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
        """Propose what a curated set has not judged, and keep that as a run of the alignment ``name``.

        ``under`` names a class, whose kinds and parts are meant too. ``fresh`` and ``yes`` are as for
        ``match``.
        """
        chosen, context, tracker = (
            chosen_settings(settings, overrides),
            self._context,
            self._context.tracker(),
        )
        path = output_file(output, source, target, curated, rules) if output is not None else None
        check_overwriting(path, context)
        guidance = context.guidance(curated, None, background, rules, tracker)
        known = guidance.known and replace(guidance.known, may_be_empty=True)
        guidance = replace(guidance, known=known, is_fresh=fresh)
        inputs = store_inputs(name, source, target, context, tracker, *matching_modules(chosen), yes=yes)
        from ontolace.pipelines.suggest import suggest

        return suggest(inputs, guidance, under, unmapped, path, chosen, context, tracker)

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
        """Write what was decided into a curated SSSOM file, and leave every other byte of it as it is.

        Mappings that nobody has reviewed are only written if ``statuses`` asks for them. If rows that
        were written before are gone, nothing is written, and the result lists them. Then say whether to
        "write" the ``missing`` rows again, or to "withdraw" their decisions.
        """
        if missing not in (None, *get_args(IfMissing)):
            raise InputError(f"Missing rows are to write or to withdraw, not to {missing!r}")
        path = file_to_edit(curated)
        check_filters(statuses, min_score)
        from ontolace.pipelines.curated import write_into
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
        """Check a mapping file against two ontologies. With ``fix``, make the safe corrections in place."""
        chosen, tracker = chosen_settings(settings, overrides), self._context.tracker()
        path = file_to_edit(curated) if fix else path_of(curated)
        # A file that cannot be read is refused before the ontologies are.
        read_mappings(path, lenient=True)
        from ontolace.pipelines.lint import Lint

        with self._context.loaded((source, target), tracker) as (one, other):
            return Lint((one, other), path, chosen, tracker).run(fix, self._context.home)

    def settings(self, alignment: str | None = None, /, **values: str) -> dict[str, str]:
        """Keep settings for the workspace or for one alignment, and return all that now hold for it.

        They say who reviews, and under which id, title and licence a set is published.
        """
        preferences = Preferences(self._context.home)
        if values:
            preferences.change(values, alignment or "")
        return preferences.of(alignment or "") | {"reviewer": preferences.reviewer().name}

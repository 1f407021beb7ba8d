"""A workspace's verb for classifications."""

from dataclasses import replace
from typing import Any

from ontolace.alignment.inputs import store_inputs
from ontolace.alignment.preloading import matching_modules
from ontolace.alignment.resources import Resources
from ontolace.api.settings import chosen_settings
from ontolace.core.crosswalk import CROSSWALK
from ontolace.core.settings import Settings
from ontolace.crosswalk.results import CrosswalkResult
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import OntologyInput
from ontolace.storage.outputs import File, output_file
from ontolace.storage.overwriting import check_overwriting, overwriting


class Crosswalking:
    _context: Context

    def crosswalk(
        self,
        source: OntologyInput,
        target: OntologyInput,
        *,
        level: int | str | None = None,
        top: int | None = None,
        known: File | None = None,
        name: str | None = None,
        output: File | None = None,
        rules: File | None = None,
        fresh: bool = False,
        yes: bool = False,
        settings: Settings | None = None,
        **overrides: Any,
    ) -> CrosswalkResult:
        """Place every code of one classification in another, and store that as the next run of an alignment.

        Args:
            source: The classification whose codes are placed: a file, or a stored ontology's name.
            target: The classification that they are placed in.
            level: The target's level, where 1 is the top. By default the targets are its leaves.
            top: How many targets each code keeps. By default that is 5.
            known: A concordance or a mapping file with all the links of some codes, to learn from.
            name: The alignment's name. By default it is ``SOURCE-to-TARGET``.
            output: A file to write. ``.xlsx`` and ``.csv`` give the table, and others the links alone.
            rules: A table of your own synonyms, abbreviations and stop words.
            fresh: Drops the known links and the rules that the alignment keeps from its last run.
            yes: Accepts a version that lacks much of the one before it.
            settings: The settings, as one value.
            **overrides: Single settings, such as ``effort="fast"``. They hold over ``settings``.

        Raises:
            InputError: If a file cannot be read, or the target has no such level.

        Example:
            >>> result = workspace.crosswalk("examples/trades.csv", "examples/activities.csv")
            >>> result.rows[0].label, result.rows[0].targets[0].label
            ('Rice farms', 'Growing of cereals')
        """
        context, tracker = self._context, self._context.tracker()
        chosen = chosen_settings(settings, overrides | {"method": CROSSWALK, "level": level, "top": top})
        path = output_file(output, source, target, known, rules) if output is not None else None
        check_overwriting(path, context)
        resources = replace(Resources.read(known, None, (), rules, context, tracker), is_fresh=fresh)
        modules = matching_modules(chosen)
        inputs = store_inputs(name, source, target, context, tracker, *modules, yes=yes, is_crosswalk=True)
        from ontolace.crosswalk.place import run_crosswalk
        from ontolace.curation.export import export
        from ontolace.curation.intake import with_intake

        result = run_crosswalk(inputs, with_intake(resources, inputs, context), chosen, context, tracker)
        if path:
            with tracker.stage("write", f"Writing {path.name}"), overwriting(path, context):
                export(context, context.run(result.alignment), path)
        return replace(result, output=path)

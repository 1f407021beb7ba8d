"""A workspace's verbs that find the classes which strings name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ontolace.api.columns import column_of
from ontolace.exchange import string_table
from ontolace.exchange.rules import read_rules
from ontolace.model.errors import InputError
from ontolace.model.learnt import Networks
from ontolace.model.lookup import Lookups
from ontolace.workspace.context import Context
from ontolace.workspace.ontology_inputs import OntologyInput
from ontolace.workspace.outputs import File, output_file, path_of
from ontolace.workspace.overwriting import overwriting
from ontolace.workspace.trained import pair_model_of

if TYPE_CHECKING:
    from ontolace.pipelines.lookup import Finder

Ontologies = OntologyInput | Sequence[OntologyInput]


class LookingUp:
    _context: Context

    def lookup(
        self,
        texts: str | Iterable[Any],
        ontologies: Ontologies,
        *,
        top: int = 5,
        under: str | None = None,
        rules: File | None = None,
        effort: str = "balanced",
        trained: File | None = None,
        output: File | None = None,
    ) -> Lookups:
        """Find the ``top`` classes for a string, or for each of a list or a pandas Series.

        The ``ontologies`` are in order of preference. With the ``effort`` fast, no language model is used.
        ``trained`` is an alignment, or a folder from ``train``, whose fine-tuned pair model is to be used.
        """
        table, strings, labels = column_of(texts, "text")
        found = self._look_up(
            table, strings, ontologies, top, under, rules, self._models(effort, trained), output
        )
        return Lookups(found.items, found.warnings, _labels=labels)

    def lookup_table(
        self,
        table: File,
        ontologies: Ontologies,
        *,
        column: str | None = None,
        sheet: str | None = None,
        top: int = 5,
        under: str | None = None,
        rules: File | None = None,
        effort: str = "balanced",
        trained: File | None = None,
        output: File | None = None,
        remember: bool = True,
    ) -> Lookups:
        """Look up a column of a CSV, TSV or XLSX file, and write the same table with the answers added.

        If it is such a table that comes back, the corrections in it are taken in first, if asked to
        ``remember``.
        """
        read = string_table.read_strings(path_of(table), column, sheet)
        return self._look_up(
            read, read.texts, ontologies, top, under, rules, self._models(effort, trained), output, remember
        )

    def correct(self, answers: Mapping[str, str | None], ontologies: Ontologies) -> None:
        """Remember which class each string names, by id or label. "none" says no class, and None forgets."""
        finder, _ = self._finder(ontologies, None, None)
        finder.correct({text: answer or "" for text, answer in answers.items()})

    def _look_up(
        self,
        table: string_table.StringTable,
        texts: Sequence[str],
        ontologies: Ontologies,
        top: int,
        under: str | None,
        rules: File | None,
        models: Networks | None,
        output: File | None,
        remember: bool = False,
    ) -> Lookups:
        inputs = table.path, rules, *_listed(ontologies)
        path = output_file(output, *inputs, endings=string_table.ENDINGS) if output is not None else None
        from ontolace.pipelines.lookup_table import corrections_in, write_found

        finder, notes = self._finder(ontologies, rules, models)
        if remember and (answers := corrections_in(table, finder)):
            finder.correct(answers)
            notes.append(f"Remembered {len(answers):,} correction(s) from {table.path}")
        found = finder.find(texts, top, under)
        if path:
            with overwriting(path, self._context):
                write_found(table, found, finder, path, self._context)
        return Lookups(found, (*table.warnings, *notes), table.place)

    def _models(self, effort: str, trained: File | None = None) -> Networks | None:
        if effort not in ("fast", "balanced"):
            raise InputError(f"The effort of a lookup is fast or balanced, not {effort!r}")
        if effort == "fast" and trained is not None:
            raise InputError("--effort fast uses no model: leave it out, or leave out --trained")
        return None if effort == "fast" else {} if trained is None else pair_model_of(trained, self._context)

    def _finder(
        self, ontologies: Ontologies, rules: File | None, models: Networks | None
    ) -> tuple["Finder", list[str]]:
        from ontolace.pipelines.lookup import Finder, open_search

        given, warnings = read_rules(path_of(rules)) if rules is not None else ((), [])
        searches = [open_search(own, given, models, self._context) for own in _listed(ontologies)]
        return Finder(searches, self._context), warnings


def _listed(ontologies: Any) -> list[Any]:
    return list(ontologies) if isinstance(ontologies, list | tuple) else [ontologies]

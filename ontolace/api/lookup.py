"""A workspace's verbs that find the classes which strings name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ontolace.alignment.trained import pair_model_of
from ontolace.api.columns import column_of
from ontolace.core.errors import InputError
from ontolace.core.files import path_of
from ontolace.core.trained import ModelSpecs
from ontolace.exchange import string_table
from ontolace.exchange.rules import read_rules
from ontolace.lookup.results import Lookups
from ontolace.storage.context import Context
from ontolace.storage.ontology_inputs import OntologyInput
from ontolace.storage.outputs import File, output_file
from ontolace.storage.overwriting import overwriting

if TYPE_CHECKING:
    from ontolace.lookup.finder import Finder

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
        """Find the classes that some strings name. With files as ``ontologies``, this needs no database.

        Args:
            texts: A string, a list or a pandas Series.
            ontologies: Files or stored ontologies to search, the preferred one first.
            top: The most classes to give for a string.
            under: Keeps only this class, its kinds and its parts. Give an IRI, a CURIE or a label.
            rules: A table of your own synonyms, abbreviations and stop words.
            effort: ``"fast"`` compares words alone, and loads no model.
            trained: An alignment, or a folder from ``train``, whose trained model is used as it is.
            output: A table to write, with the answers beside the strings.

        Raises:
            InputError: If an ontology or a model cannot be loaded.

        Example:
            >>> workspace.lookup("strawbery", "examples/shop.obo")[0].best.label
            'strawberries'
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
        """Find the classes for one column of a table.

        Args:
            table: A CSV, TSV or XLSX file.
            ontologies: Files or stored ontologies to search, the preferred one first.
            column: The column's heading. A table with one column needs none.
            sheet: The sheet, if several of a workbook have the column.
            top: The most classes to give for a string.
            under: Keeps only this class, its kinds and its parts. Give an IRI, a CURIE or a label.
            rules: A table of your own synonyms, abbreviations and stop words.
            effort: ``"fast"`` compares words alone, and loads no model.
            trained: An alignment, or a folder from ``train``, whose trained model is used as it is.
            output: A table to write, with the answers beside the strings.
            remember: Keeps the corrections that someone has typed into an earlier output.

        Raises:
            InputError: If it is not clear which column or sheet is meant.
        """
        read = string_table.read_strings(path_of(table), column, sheet)
        return self._look_up(
            read, read.texts, ontologies, top, under, rules, self._models(effort, trained), output, remember
        )

    def correct(self, answers: Mapping[str, str | None], ontologies: Ontologies) -> None:
        """Remember which class each string names, for every later lookup in these ontologies.

        Args:
            answers: By string: an id or a label, ``"none"`` for no class, or None to forget the string.
            ontologies: Files or stored ontologies to search, the preferred one first.

        Raises:
            InputError: If an answer is no id or label of theirs. Nothing is remembered then.
        """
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
        models: ModelSpecs | None,
        output: File | None,
        remember: bool = False,
    ) -> Lookups:
        inputs = table.path, rules, *_listed(ontologies)
        path = output_file(output, *inputs, endings=string_table.ENDINGS) if output is not None else None
        from ontolace.lookup.tables import corrections_in, write_found

        finder, notes = self._finder(ontologies, rules, models)
        if remember and (answers := corrections_in(table, finder)):
            finder.correct(answers)
            notes.append(f"Remembered {len(answers):,} correction(s) from {table.path}")
        found = finder.find(texts, top, under)
        if path:
            with overwriting(path, self._context):
                write_found(table, found, finder, path, self._context)
        return Lookups(found, (*table.warnings, *notes), table.place)

    def _models(self, effort: str, trained: File | None = None) -> ModelSpecs | None:
        if effort not in ("fast", "balanced"):
            raise InputError(f"The effort of a lookup is fast or balanced, not {effort!r}")
        if effort == "fast" and trained is not None:
            raise InputError("--effort fast uses no model: leave it out, or leave out --trained")
        return None if effort == "fast" else {} if trained is None else pair_model_of(trained, self._context)

    def _finder(
        self, ontologies: Ontologies, rules: File | None, models: ModelSpecs | None
    ) -> tuple["Finder", list[str]]:
        from ontolace.lookup.finder import Finder, open_search

        given, warnings = read_rules(path_of(rules)) if rules is not None else ((), [])
        searches = [open_search(ontology, given, models, self._context) for ontology in _listed(ontologies)]
        return Finder(searches, self._context), warnings


def _listed(ontologies: Any) -> list[Any]:
    return list(ontologies) if isinstance(ontologies, list | tuple) else [ontologies]

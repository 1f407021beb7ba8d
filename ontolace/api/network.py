"""A workspace's verbs that use many alignments as one network."""

from collections.abc import Iterable, Sequence
from typing import Any

from ontolace.api.columns import column_of
from ontolace.clusters.results import ClusterResult, Translations
from ontolace.clusters.translate import Translator, write_translations
from ontolace.core.files import path_of
from ontolace.core.network import DEFAULT_NETWORK
from ontolace.exchange import string_table
from ontolace.storage.context import Context
from ontolace.storage.names import check_name
from ontolace.storage.outputs import File, output_file
from ontolace.storage.overwriting import check_overwriting, overwriting


class Networking:
    _context: Context

    def cluster(
        self,
        alignments: Sequence[str] = (),
        *,
        prefer: Sequence[str] = (),
        name: str = DEFAULT_NETWORK,
        output: File | None = None,
    ) -> ClusterResult:
        """Group the classes that are the same across several alignments, and keep those clusters current.

        Args:
            alignments: The alignments to join. With none, an existing network keeps its own, and a new one
                takes all.
            prefer: The ontologies from which a cluster is to take its canonical id, the first one foremost.
            name: The name of the network, under which these alignments are kept together.
            output: A table or an SSSOM file for the clusters.

        Raises:
            InputError: If there is no such alignment.
        """
        check_name(name)
        path = output_file(output, endings=(".tsv", ".csv", ".json")) if output is not None else None
        check_overwriting(path, self._context)
        from ontolace.clusters.cluster import cluster

        return cluster(name, _names(alignments), _names(prefer), path, self._context)

    def translate(
        self,
        ids: str | Iterable[Any],
        to: str,
        *,
        source: str | None = None,
        ancestors: bool = False,
        reviewed: bool = False,
        hops: int = 3,
        via: Sequence[str] = (),
        output: File | None = None,
    ) -> Translations:
        """Carry ids through the mappings to another ontology.

        Args:
            ids: An id, a list or a pandas Series.
            to: The name of the ontology to translate to.
            source: The name of the ontology that the ids are of, if that is not plain from them.
            ancestors: Lets a class that has no mapping take that of its nearest mapped ancestor.
            reviewed: Follows only accepted mappings.
            hops: The most alignments that a route may cross.
            via: Follows only these alignments.
            output: A table to write, with the answers beside the ids.

        Raises:
            InputError: If there is no such ontology, or no route leads to it.

        Example:
            >>> workspace.translate("kitchen:Lemon", "shop")[0].label
            'lemons'
        """
        table, texts, labels = column_of(ids, "id")
        found = self._translate(table, texts, to, source, ancestors, reviewed, hops, via, output)
        return Translations(found.items, found.warnings, _labels=labels)

    def translate_table(
        self,
        table: File,
        to: str,
        *,
        column: str | None = None,
        sheet: str | None = None,
        source: str | None = None,
        ancestors: bool = False,
        reviewed: bool = False,
        hops: int = 3,
        via: Sequence[str] = (),
        output: File | None = None,
    ) -> Translations:
        """Carry one column of a table through the mappings to another ontology.

        Args:
            table: A CSV, TSV or XLSX file.
            to: The name of the ontology to translate to.
            column: The column's heading. A table with one column needs none.
            sheet: The sheet, if several of a workbook have the column.
            source: The name of the ontology that the ids are of, if that is not plain from them.
            ancestors: Lets a class that has no mapping take that of its nearest mapped ancestor.
            reviewed: Follows only accepted mappings.
            hops: The most alignments that a route may cross.
            via: Follows only these alignments.
            output: A table to write, with the answers beside the ids.

        Raises:
            InputError: If there is no such ontology, or no route leads to it.
        """
        read = string_table.read_strings(path_of(table), column, sheet)
        return self._translate(read, read.texts, to, source, ancestors, reviewed, hops, via, output)

    def _translate(
        self,
        table: string_table.StringTable,
        texts: Sequence[str],
        to: str,
        source: str | None,
        ancestors: bool,
        reviewed: bool,
        hops: int,
        via: Sequence[str],
        output: File | None,
    ) -> Translations:
        context, tracker = self._context, self._context.tracker()
        path = output_file(output, table.path, endings=string_table.ENDINGS) if output is not None else None
        check_overwriting(path, context)
        translator = Translator(to, source, _names(via), hops, reviewed, context)
        with tracker.stage("translate", "Following the mappings"):
            found = translator.translate(texts, ancestors)
        if path:
            with tracker.stage("write", f"Writing {path.name}"), overwriting(path, context):
                write_translations(table, found, to, path)
        return Translations(tuple(found), table.warnings, table.place)


def _names(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)

"""A workspace's verbs that use many alignments as one network."""

from collections.abc import Iterable, Sequence
from typing import Any

from ontolace.api.columns import column_of
from ontolace.exchange import string_table
from ontolace.model.network import DEFAULT_NETWORK, ClusterResult
from ontolace.model.translation import Translations
from ontolace.pipelines.translate import Translator, write_translations
from ontolace.workspace.context import Context
from ontolace.workspace.names import check_name
from ontolace.workspace.outputs import File, output_file, path_of
from ontolace.workspace.overwriting import check_overwriting, overwriting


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
        """Group the entities that are the same across alignments, and keep that current as network ``name``.

        With no ``alignments``, the network keeps those that it has, and a new one takes all.
        ``prefer`` lists the ontologies from which a cluster is to take its canonical id.
        """
        check_name(name)
        path = output_file(output, endings=(".tsv", ".csv", ".json")) if output is not None else None
        check_overwriting(path, self._context)
        from ontolace.pipelines.cluster import cluster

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
        """Carry an id, or each of a list or a pandas Series, to the ontology named ``to``.

        ``source`` names the ontology of the ids. With ``ancestors``, a class that has no mapping takes that
        of its nearest mapped ancestor. ``reviewed`` follows only accepted mappings, and ``via`` only these
        alignments.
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
        """Translate a column of a CSV, TSV or XLSX file, and write the same table with the answers added."""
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

"""A workspace's verbs for new releases and for history."""

from ontolace.core.entity_index import VersionPair
from ontolace.core.errors import InputError
from ontolace.core.files import replacing, scratch_folder
from ontolace.core.mapping import as_mapped
from ontolace.core.method import MethodObject
from ontolace.core.ontology import Version
from ontolace.core.review_state import ReviewState
from ontolace.core.run import Run
from ontolace.ingest.changes import diff
from ontolace.ingest.downloads import may_fetch
from ontolace.matcher.registry import name_of
from ontolace.storage import removal
from ontolace.storage.context import Context
from ontolace.storage.names import find_version, find_versions
from ontolace.storage.ontology_inputs import IncomingOntology, OntologyInput, is_name, read_again, receiving
from ontolace.storage.outputs import File, output_file
from ontolace.storage.overwriting import check_overwriting, overwriting
from ontolace.updates.causes import Causes
from ontolace.updates.markdown import as_markdown
from ontolace.updates.results import Difference, RestorePreview, UpdateResult
from ontolace.updates.update import Update


class Versioning:
    _context: Context

    def update(
        self,
        alignment: str,
        *,
        source: OntologyInput | None = None,
        target: OntologyInput | None = None,
        full: bool = False,
        dry_run: bool = False,
        yes: bool = False,
        output: File | None = None,
        report: File | None = None,
        method: MethodObject | None = None,
    ) -> UpdateResult:
        """Take an alignment to a new release of its ontologies. Only the pairs that the release touches are
        scored.

        With neither ``source`` nor ``target``, each side goes to its latest version. If that was
        fetched, its address is asked for a newer one.

        Args:
            alignment: The alignment's name.
            source: The source's new release.
            target: The target's new release.
            full: Scores every pair again, and uses no cache.
            dry_run: Only tells what would change.
            yes: Accepts a version that lacks much of the one before it.
            output: A file to write the mappings to. Its name picks the format.
            report: A Markdown file for the changes and their causes. A dry run writes it too.
            method: The run's method, if another ``Workspace`` was given that as an object.

        Raises:
            InputError: If the file is another ontology, or this workspace lacks the run's model.
            ConfirmationError: If a version would cost over a fifth of the classes or of the accepted
                mappings, without ``yes``.

        Example:
            >>> result = workspace.update("kitchen-shop", target="examples/shop-2027.obo")
            >>> [change.object_label for change in result.retargeted]
            ['chopping boards']
        """
        context, tracker = self._context, self._context.tracker()
        if dry_run and output is not None:
            raise InputError("A dry run writes no mappings: leave out -o, or --dry-run")
        path = output_file(output, source, target) if output is not None else None
        page = output_file(report, source, target, endings=(".md",)) if report is not None else None
        check_overwriting(path, context)
        run, stored = context.run(alignment), context.store().ontologies.versions()
        if method is not None:
            if (name := name_of(method)) != run.record.settings.method or not run.learnt:
                raise InputError(f"{alignment} was not made by {name}: for another method, use match")
            context.methods[alignment, name] = method
        versions, neither = context.versions(run), source is None and target is None
        latest = [find_version(stored, version.ontology) for version in versions]
        newest = [(last.address if may_fetch() else "") or last.ontology for last in latest]
        if versions[0].ontology == versions[1].ontology and versions[0] != versions[1]:
            # Between two editions of one ontology, the older one is meant to stay.
            older = int(versions[1].number < versions[0].number)
            newest[older], latest[older] = str(versions[older]), versions[older]
        named = [
            given if given is not None else new if neither else str(version)
            for given, version, new in zip((source, target), versions, newest, strict=True)
        ]
        choices = [version.label_choice for version in (latest if neither else versions)]
        with receiving(named, context.home, tracker, choices) as inputs, scratch_folder() as folder:
            sides = [
                one if isinstance(one, IncomingOntology) else find_version(stored, one) for one in inputs
            ]
            for side, version in zip(sides, versions, strict=True):
                if isinstance(side, Version) and side.ontology != version.ontology:
                    raise InputError(f"{side} is no version of {version.ontology}: give its file")
            for number, side in enumerate(sides):
                if isinstance(side, Version) and side == find_version(stored, side.ontology):
                    sides[number] = read_again(side, folder / str(number), context.home, tracker) or side
            result = Update(context, run, full, dry_run, yes, tracker).to(sides)
            for side, version in (
                () if dry_run else zip(sides, context.versions(context.run(alignment)), strict=True)
            ):
                if isinstance(side, IncomingOntology):
                    context.store().ontologies.note_address(version, side.address)
        if path:
            from ontolace.curation.export import export

            with overwriting(path, context):
                export(context, context.run(alignment), path)
        # Run again after the review, a pipeline still needs the report of its first run.
        if page and (result.new_run or dry_run or not page.exists()):
            with overwriting(page, context), replacing(page) as scratch:
                scratch.write_text(as_markdown(result), encoding="utf-8")
        return result

    def diff(self, old: OntologyInput, new: OntologyInput) -> Difference:
        """Compare two versions of an ontology, or two runs of an alignment.

        Args:
            old: A file, ``ONTOLOGY@VERSION`` or ``ALIGNMENT@RUN``. The changes of ontologies are in
                ``source_changes``.
            new: The same, for the later one.

        Raises:
            InputError: If a file cannot be read, or a name or a setting is wrong.
        """
        context = self._context
        first, second = self._run_named(old), self._run_named(new)
        if not (first and second):
            tracker = context.tracker()
            with (
                context.loaded([old], tracker) as (one,),
                context.loaded([new], tracker, one.label_choice) as (other,),
            ):
                return Difference(tuple(diff(one.ontology, other.ontology)))
        store, versions = context.store(), [*context.versions(first), *context.versions(second)]
        loaded = {
            version.id: store.ontologies.load(version) for version in {v.id: v for v in versions}.values()
        }
        ontologies = [loaded[version.id] for version in versions]
        before, after = (
            context.mapping_set(run.alignment, None if run.current else run.number).mappings
            for run in (first, second)
        )
        changes = [diff(ontologies[side], ontologies[side + 2]) for side in (0, 1)]
        pairs = [*store.alignments.removed(second), *as_mapped((*after, *before))]
        is_one = first.alignment == second.alignment
        history = (
            d for d in store.alignments.decisions(second.alignment) if second.current or d.run < second.number
        )
        relearnt = first.record.learnt_from != second.record.learnt_from
        causes = Causes(
            changes, VersionPair(*ontologies[2:]), pairs, ReviewState(history if is_one else ()), relearnt
        )
        return causes.difference(before, after, second.record.is_crosswalk)

    def restore(self, alignment: str, run: int) -> Run:
        """Make an earlier run's mappings and versions current again, as a new run.

        Later decisions apply to it, unless their class was a different one in the version that the reviewer
        saw.

        Args:
            alignment: The alignment's name.
            run: The earlier run's number.

        Raises:
            InputError: If there is no such run.
        """
        from ontolace.updates.restore import Restore

        if not (old := self._context.run(alignment, run)).current:
            Restore(old, self._context).publish()
        return self._context.run(alignment)

    def preview_restore(self, alignment: str, run: int) -> RestorePreview:
        """Tell what ``restore`` would change, and change nothing.

        Args:
            alignment: The alignment's name.
            run: The earlier run's number.
        """
        from ontolace.updates.restore import Restore

        return Restore(self._context.run(alignment, run), self._context).preview()

    def prune(self, alignment: str, *, keep: int = 1) -> dict[str, list[str]]:
        """Delete older runs and the versions that only they used, and name both. Decisions stay.

        Args:
            alignment: The alignment's name.
            keep: How many of the latest runs stay.

        Raises:
            InputError: If there is no such alignment.
        """
        if keep < 1:
            raise InputError("At least the current run has to be kept")
        context = self._context
        runs, versions = removal.prune(context.run(alignment).alignment, keep, context.store(), context.home)
        return {"runs": [f"{alignment}@{run.number}" for run in runs], "versions": list(map(str, versions))}

    def _run_named(self, given: OntologyInput) -> Run | None:
        if not is_name(given):
            return None
        store, (name, _, number) = self._context.store(), str(given).partition("@")
        is_alignment = any(run.alignment == name for run in store.alignments.runs())
        if not is_alignment or find_versions(store.ontologies.versions(), str(given)):
            return None
        if number and not number.isdecimal():
            raise InputError(f"{given}: a run is named by its number, as in {name}@1")
        return self._context.run(name, int(number) if number else None)

"""A workspace's verbs for new releases and for history."""

from ontolace.ingest.changes import diff
from ontolace.matcher.registry import name_of
from ontolace.model.change import Difference
from ontolace.model.errors import InputError
from ontolace.model.mapping import as_mapped
from ontolace.model.meaning import Present
from ontolace.model.method import MethodObject
from ontolace.model.ontology import Version
from ontolace.model.results import RestorePreview, UpdateResult
from ontolace.model.run import Run
from ontolace.model.standing import Standing
from ontolace.pipelines.update import Update
from ontolace.system.files import replacing, scratch_folder
from ontolace.versions.causes import Causes
from ontolace.versions.markdown import as_markdown
from ontolace.workspace import removal
from ontolace.workspace.context import Context
from ontolace.workspace.names import find_version, find_versions
from ontolace.workspace.ontology_inputs import Incoming, OntologyInput, is_name, read_again, receiving
from ontolace.workspace.outputs import File, output_file
from ontolace.workspace.overwriting import check_overwriting, overwriting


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
        """Re-match for a new release. With neither side given, both go to their latest stored version.

        ``full`` uses no cache. ``report`` is a Markdown file, which a dry run writes too.
        ``method`` is needed if another ``Workspace`` was given the run's method as an object.
        A release that would cost over a fifth of the classes, or of the accepted mappings, needs a ``yes``.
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
        named = [
            given if given is not None else version.ontology if neither else str(version)
            for given, version in zip((source, target), versions, strict=True)
        ]
        choices = [version.label_choice for version in versions]
        with receiving(named, context.home, tracker, choices) as inputs, scratch_folder() as folder:
            sides = [one if isinstance(one, Incoming) else find_version(stored, one) for one in inputs]
            for side, version in zip(sides, versions, strict=True):
                if isinstance(side, Version) and side.ontology != version.ontology:
                    raise InputError(f"{side} is no version of {version.ontology}: give its file")
            for number, side in enumerate(sides):
                if isinstance(side, Version) and side == find_version(stored, side.ontology):
                    sides[number] = read_again(side, folder / str(number), context.home, tracker) or side
            result = Update(context, run, full, dry_run, yes, tracker).to(sides)
        if path:
            from ontolace.pipelines.export import export

            with overwriting(path, context):
                export(context, context.run(alignment), path)
        # Run again after the review, a pipeline still needs the report of its first run.
        if page and (result.new_run or dry_run or not page.exists()):
            with overwriting(page, context), replacing(page) as scratch:
                scratch.write_text(as_markdown(result), encoding="utf-8")
        return result

    def diff(self, old: OntologyInput, new: OntologyInput) -> Difference:
        """Compare two runs, given as ``ALIGNMENT@RUN``, or two ontologies, which fill ``source_changes``."""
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
            changes, Present(*ontologies[2:]), pairs, Standing(history if is_one else ()), relearnt
        )
        return causes.difference(before, after)

    def restore(self, alignment: str, run: int) -> Run:
        """Make an earlier run's mappings and versions current, as a new run.

        Decisions apply to it, but for those on a class that was another one in the versions they were made
        on.
        """
        from ontolace.pipelines.restore import Restore

        if not (old := self._context.run(alignment, run)).current:
            Restore(old, self._context).publish()
        return self._context.run(alignment)

    def preview_restore(self, alignment: str, run: int) -> RestorePreview:
        """Tell what ``restore`` would change, and change nothing."""
        from ontolace.pipelines.restore import Restore

        return Restore(self._context.run(alignment, run), self._context).preview()

    def prune(self, alignment: str, *, keep: int = 1) -> dict[str, list[str]]:
        """Delete all but the last ``keep`` runs and the versions that only they used, and name both."""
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

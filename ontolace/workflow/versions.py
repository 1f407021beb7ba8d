"""A workspace's verbs for new releases and for history."""

from dataclasses import replace

from ontolace.exchange.formats import write_mappings
from ontolace.ingest.changes import diff
from ontolace.model.errors import InputError
from ontolace.model.mapping import Candidate
from ontolace.model.meaning import Present
from ontolace.model.ontology import Version
from ontolace.model.run import Run
from ontolace.system.files import replacing
from ontolace.workflow import removal
from ontolace.workflow.inputs import Incoming, OntologyInput, is_name, receiving
from ontolace.workflow.markdown import as_markdown
from ontolace.workflow.names import find_version, find_versions
from ontolace.workflow.outputs import File, output_file
from ontolace.workflow.report import Causes, Difference
from ontolace.workflow.results import UpdateResult
from ontolace.workflow.session import Session
from ontolace.workflow.update import Update


class Versioning:
    _session: Session

    def update(
        self,
        alignment: str,
        *,
        source: OntologyInput | None = None,
        target: OntologyInput | None = None,
        full: bool = False,
        dry_run: bool = False,
        output: File | None = None,
        report: File | None = None,
    ) -> UpdateResult:
        """Re-match for a new release. With neither side given, both go to their latest stored version.

        ``full`` uses no cache. ``report`` is a Markdown file, which a dry run writes too.
        """
        session, tracker = self._session, self._session.tracker()
        if dry_run and output is not None:
            raise InputError("A dry run writes no mappings: leave out -o, or --dry-run")
        path = output_file(output, source, target) if output is not None else None
        page = output_file(report, source, target, endings=(".md",)) if report is not None else None
        run, stored = session.run(alignment), session.store().ontologies.versions()
        versions, neither = session.versions(run), source is None and target is None
        named = [
            given if given is not None else version.ontology if neither else str(version)
            for given, version in zip((source, target), versions, strict=True)
        ]
        with receiving(
            named, session.home, tracker, [version.label_choice for version in versions]
        ) as inputs:
            sides = [one if isinstance(one, Incoming) else find_version(stored, one) for one in inputs]
            for side, version in zip(sides, versions, strict=True):
                if isinstance(side, Version) and side.ontology != version.ontology:
                    raise InputError(f"{side} is no version of {version.ontology}: give its file")
            result = Update(session, run, full, dry_run, tracker).to(sides)
        if path:
            write_mappings(session.mapping_set(alignment), path)
        # Run again after the review, a pipeline still needs the report of its first run.
        if page and (result.new_run or dry_run or not page.exists()):
            with replacing(page) as scratch:
                scratch.write_text(as_markdown(result), encoding="utf-8")
        return result

    def diff(self, old: OntologyInput, new: OntologyInput) -> Difference:
        """Between two runs, given as ``ALIGNMENT@RUN``, or two ontologies, as ``source_changes``."""
        session = self._session
        first, second = self._run_named(old), self._run_named(new)
        if not (first and second):
            tracker = session.tracker()
            with (
                session.loaded([old], tracker) as (one,),
                session.loaded([new], tracker, one.label_choice) as (other,),
            ):
                return Difference(tuple(diff(one.ontology, other.ontology)))
        store, versions = session.store(), [*session.versions(first), *session.versions(second)]
        loaded = {
            version.id: store.ontologies.load(version) for version in {v.id: v for v in versions}.values()
        }
        ontologies = [loaded[version.id] for version in versions]
        before, after = (
            session.mapping_set(run.alignment, None if run.current else run.number).mappings
            for run in (first, second)
        )
        changes = [diff(ontologies[side], ontologies[side + 2]) for side in (0, 1)]
        pairs = (Candidate(mapping, "mapped") for mapping in (*after, *before))
        return Causes(changes, Present(*ontologies[2:]), pairs).difference(before, after)

    def restore(self, alignment: str, run: int) -> Run:
        """Make an earlier run's mappings and versions current, as a new run. All decisions apply to it."""
        session = self._session
        old, current, store = session.run(alignment, run), session.run(alignment), session.store()
        if old.current:
            return old
        versions = session.versions(old)
        mappings = [m for m in store.alignments.mappings(old) if m.origin != "review"]
        store.alignments.publish(
            alignment,
            versions,
            [Candidate(replace(mapping, review=""), "mapped") for mapping in mappings],
            present=Present(*map(store.ontologies.load, versions)),
            settings=old.settings | {"restored": run},
            timings={},
            learnt=old.learnt,
            replaces=current.number,
        )
        return session.run(alignment)

    def prune(self, alignment: str, *, keep: int = 1) -> dict[str, list[str]]:
        """Delete all but the last ``keep`` runs and the versions that only they used, and name both."""
        if keep < 1:
            raise InputError("At least the current run has to be kept")
        session = self._session
        runs, versions = removal.prune(session.run(alignment).alignment, keep, session.store(), session.home)
        return {"runs": [f"{alignment}@{run.number}" for run in runs], "versions": list(map(str, versions))}

    def _run_named(self, given: OntologyInput) -> Run | None:
        if not is_name(given):
            return None
        store, (name, _, number) = self._session.store(), str(given).partition("@")
        is_alignment = any(run.alignment == name for run in store.alignments.runs())
        if not is_alignment or find_versions(store.ontologies.versions(), str(given)):
            return None
        if number and not number.isdecimal():
            raise InputError(f"{given}: a run is named by its number, as in {name}@1")
        return self._session.run(name, int(number) if number else None)

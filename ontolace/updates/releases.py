"""Compares a release with the version that a run uses, and stores it together with the next run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ontolace.core.change import Change
from ontolace.core.errors import InputError
from ontolace.core.ontology import Version
from ontolace.core.progress import Tracker
from ontolace.cypher.comparisons import VersionDiff
from ontolace.cypher.connection import TransactionTooLarge
from ontolace.cypher.patches import Patch, PatchRefused
from ontolace.ingest.changes import diff
from ontolace.storage.context import Context
from ontolace.storage.database import Store
from ontolace.storage.lineage import LEAST_SHARED
from ontolace.storage.ontology_inputs import IncomingOntology, LoadedOntology, unpack

if TYPE_CHECKING:
    from ontolace.alignment.finish import FinishedRun


@dataclass(frozen=True)
class Release:
    """One side of an update. If nothing has changed, ``given`` is the ``version``, with no ``comparison``."""

    version: Version
    given: IncomingOntology | Version
    old: LoadedOntology
    new: LoadedOntology
    changes: Sequence[Change] = ()
    comparison: VersionDiff | None = None

    @classmethod
    def of(
        cls, version: Version, given: IncomingOntology | Version, context: Context, tracker: Tracker
    ) -> "Release":
        """Compare what is ``given`` with a stored ``version``. Raise ``InputError`` for another ontology."""
        with tracker.stage("graph", f"Reading {version}"):
            new = given.loaded() if isinstance(given, IncomingOntology) else context.side(given)
        if given == version:
            return cls(version, version, new, new)
        with tracker.stage("diff", "Comparing the versions"):
            comparison = VersionDiff.of(version, new.ontology, context.store().ontologies)
            old = LoadedOntology.of(version, comparison.old, context.home)
            changes = diff(old.ontology, new.ontology)
        iris = {entity.iri for entity in old.ontology.classes}
        if (shared := sum(entity.iri in iris for entity in new.ontology.classes)) < LEAST_SHARED * len(iris):
            raise InputError(
                f"{new.file_name} has only {shared:,} of the {len(iris):,} classes of {version}. "
                "Check --source and --target; for another ontology, use match"
            )
        return (
            cls(version, given, old, new, changes, comparison) if changes else cls(version, version, old, old)
        )

    def stored(self, context: Context, tracker: Tracker) -> Version:
        """Store the release whole."""
        store, given = context.store(), self.given
        version = (
            given if isinstance(given, Version) else given.store(store, self.version.ontology, yes=True)[0]
        )
        unpack([version], store, context.home, tracker)
        return version

    def patch(self, store: Store) -> Patch | None:
        """Prepare to store only the difference, unless another run needs the old version's nodes."""
        users = [used for run in store.alignments.runs() if run.current for used in (run.source, run.target)]
        if isinstance(self.given, Version) or not self.comparison or users.count(str(self.version)) > 1:
            return None
        return self.given.patch(self.comparison, store)


def publish_with(
    releases: Sequence[Release], finish: "FinishedRun", context: Context, tracker: Tracker
) -> int:
    """Store each release as its difference, together with the run, or else whole. Give the run's number."""
    store = context.store()
    with tracker.stage("ingest", "Working out what to store"):
        # Between two versions of one ontology, one side's old version may be the other's new one.
        is_one = releases[0].version.ontology == releases[1].version.ontology
        versions = [
            (None if is_one else release.patch(store)) or release.stored(context, tracker)
            for release in releases
        ]
    try:
        number = finish.publish(versions)
    except (PatchRefused, TransactionTooLarge):
        return finish.publish([release.stored(context, tracker) for release in releases])
    for patch in (version for version in versions if isinstance(version, Patch)):
        store.ontologies.drop_copy(patch.comparison.base.id)
    return number

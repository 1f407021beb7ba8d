"""Compares a release with the version that a run stands on, and stores it together with the next run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ontolace.cypher.comparisons import Comparison
from ontolace.cypher.connection import TransactionTooLarge
from ontolace.cypher.patches import Patch, PatchRefused
from ontolace.ingest.changes import diff
from ontolace.model.change import Change
from ontolace.model.errors import InputError
from ontolace.model.ontology import Version
from ontolace.model.progress import Tracker
from ontolace.workspace.context import Context
from ontolace.workspace.database import Store
from ontolace.workspace.lineage import LEAST_SHARED
from ontolace.workspace.ontology_inputs import Incoming, Loaded, unpack

if TYPE_CHECKING:
    from ontolace.pipelines.finish import Finish


@dataclass(frozen=True)
class Release:
    """One side of an update. If nothing has changed, ``given`` is the ``version``, with no ``comparison``."""

    version: Version
    given: Incoming | Version
    old: Loaded
    new: Loaded
    changes: Sequence[Change] = ()
    comparison: Comparison | None = None

    @classmethod
    def of(cls, version: Version, given: Incoming | Version, context: Context, tracker: Tracker) -> "Release":
        """Compare what is ``given`` with a stored ``version``. Raise ``InputError`` for another ontology."""
        with tracker.stage("graph", f"Reading {version}"):
            new = given.loaded() if isinstance(given, Incoming) else context.side(given)
        if given == version:
            return cls(version, version, new, new)
        with tracker.stage("diff", "Comparing the versions"):
            comparison = Comparison.of(version, new.ontology, context.store().ontologies)
            old = Loaded.of(version, comparison.old, context.home)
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
        users = [own for run in store.alignments.runs() if run.current for own in (run.source, run.target)]
        if isinstance(self.given, Version) or not self.comparison or users.count(str(self.version)) > 1:
            return None
        return self.given.patch(self.comparison, store)


def publish_with(releases: Sequence[Release], finish: "Finish", context: Context, tracker: Tracker) -> int:
    """Store each release as its difference, together with the run, or else whole. Give the run's number."""
    store = context.store()
    with tracker.stage("ingest", "Working out what to store"):
        # Between two versions of one ontology, one side's old version may be the other's new one.
        is_one = releases[0].version.ontology == releases[1].version.ontology
        versions = [
            (None if is_one else own.patch(store)) or own.stored(context, tracker) for own in releases
        ]
    try:
        number = finish.publish(versions)
    except (PatchRefused, TransactionTooLarge):
        return finish.publish([release.stored(context, tracker) for release in releases])
    for patch in (own for own in versions if isinstance(own, Patch)):
        store.ontologies.drop_copy(patch.comparison.base.id)
    return number

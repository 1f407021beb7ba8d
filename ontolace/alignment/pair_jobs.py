"""Runs one pair of `match-all`, here or on a Ray worker, which shares the Neo4j but no disk."""

import atexit
import functools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from ontolace.alignment.inputs import RunInputs
from ontolace.alignment.resources import Resources
from ontolace.core.errors import InputError, OntolaceError, one_line
from ontolace.core.files import replacing, scratch_folder
from ontolace.core.ontology import Version
from ontolace.core.progress import Tracker
from ontolace.core.settings import Settings
from ontolace.cypher.address import Address
from ontolace.storage.context import Context

RETRIES = 3
#: An alignment's name, and its two versions.
PairJob = tuple[str, tuple[Version, Version]]


def match_pair(job: PairJob, settings: Settings, context: Context) -> tuple[str, ...]:
    """Match one pair in this process, and return the warnings."""
    from ontolace.alignment.match import run_match

    result = run_match(
        RunInputs.of(*job, context, Tracker()), Resources(), None, settings, context, Tracker()
    )
    kept = f"{job[0]} keeps its last match's {', '.join(result.kept)}; `match --fresh` drops that"
    return (*result.warnings, *[kept] * bool(result.kept))


def on_cluster(
    address: str, jobs: Sequence[PairJob], settings: Settings, context: Context
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Match the pairs on a cluster, and yield each alignment's name and warnings as it is finished."""
    if not jobs:
        return
    try:
        import ray
    except ImportError as error:
        raise InputError("--ray needs the extra: pip install 'ontolace[ray]'") from error
    try:
        ray.init(address, log_to_driver=False, logging_level="ERROR")
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise OntolaceError(f"The Ray cluster at {address} cannot be reached: {one_line(error)}") from error
    try:
        paths = {v.sha256: context.home.ontology_file(v.sha256) for _, versions in jobs for v in versions}
        files = {
            sha256: ray.put(path.read_bytes() if path.exists() else b"") for sha256, path in paths.items()
        }
        share = min(1, ray.cluster_resources().get("GPU", 0)) if settings.device != "cpu" else 0
        task, database = (
            ray.remote(max_retries=RETRIES, num_gpus=share, max_calls=0)(_work),
            context.store().connection.address,
        )
        names = {
            task.remote(job, settings.model_dump(), database, *(files[v.sha256] for v in job[1])): job[0]
            for job in jobs
        }
        while names:
            (ready,), _ = ray.wait(list(names))
            name = names.pop(ready)
            try:
                warnings, learnt = ray.get(ready)
            except ray.exceptions.RayError as error:
                raise OntolaceError(
                    f"{name} failed on the cluster: {one_line(getattr(error, 'cause', error))}"
                ) from error
            for file, content in learnt.items():
                with replacing(context.home.learnt_file(file)) as scratch:
                    scratch.write_bytes(content)
            yield name, warnings
    finally:
        ray.shutdown()


def _work(
    job: PairJob, settings: dict[str, Any], database: Address, *files: bytes
) -> tuple[tuple[str, ...], dict[str, bytes]]:
    """Match one pair on a worker, and return the warnings and the files of what the run learnt."""
    context = _worker_context(database)
    context.home.prepare()
    for version, content in zip(job[1], files, strict=True):
        if content:
            context.home.ontology_file(version.sha256).write_bytes(content)
    warnings, run = match_pair(job, Settings(**settings), context), context.run(job[0])
    if not run.learnt:
        return warnings, {}
    trained = [t.weights_file(context.home.path) for t in context.home.learnt(run).specs.values() if t.steps]
    return warnings, {
        path.name: path.read_bytes() for path in (*trained, context.home.learnt_file(run.learnt))
    }


@functools.cache
def _worker_context(database: Address) -> Context:
    """A worker keeps its model and its embeddings from one task to the next."""
    stack = ExitStack()
    atexit.register(stack.close)
    return Context(stack.enter_context(scratch_folder()), None, database)

"""The one rule for an output whose file exists already.

An input and a sheet with unrecorded verdicts are refused. What Ontolace wrote, and nobody has changed
since, is replaced. Of anything else a copy is kept.
"""

import hashlib
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from warnings import warn

from ontolace.core.errors import InputError, OntolaceWarning
from ontolace.core.files import opening_of, reading, replacing
from ontolace.exchange.formats import read_early
from ontolace.storage.context import Context

#: The file in the workspace that lists the SHA-256 sum of each output.
_LEDGER = "written"
_SHEET = re.compile(r'(?:^|[\t,;])"? ?(?:verdict|decision) ?"?(?:[\t,;]|$)', re.MULTILINE)


@contextmanager
def overwriting(path: Path | None, context: Context) -> Iterator[None]:
    """Guard a block that may write ``path``."""
    if path is None:
        yield
        return
    before, copy, ledger = _sum_of(path), None, context.home.path / _LEDGER
    if check_overwriting(path, context):
        names = (path.with_name(f"{path.name}{f'.{n}' * (n > 1)}.bak") for n in count(1))
        with replacing(copy := next(name for name in names if not name.exists())) as scratch:
            shutil.copy(path, scratch)
    try:
        yield
    finally:
        after = _sum_of(path)
        if copy and after == before:
            copy.unlink()
        elif copy:
            warn(
                f"{path} was not as Ontolace had written it, so it is kept as {copy.name}",
                OntolaceWarning,
                stacklevel=1,
            )
        if after != before:
            # Without its line here, the file only gets a needless copy next time.
            with suppress(OSError):
                ledger.parent.mkdir(parents=True, exist_ok=True)
                with ledger.open("a") as file:
                    file.write(f"{after}\n")


def check_overwriting(path: Path | None, context: Context) -> bool:
    """Refuse a file that must not be replaced, and say whether any other one needs a copy."""
    if not (path and (sha256 := _sum_of(path))):
        return False
    if (ledger := context.home.path / _LEDGER).is_file() and sha256 in ledger.read_text(errors="replace"):
        return False
    if context.home.ontology_file(sha256).exists() or context.home.background_file(sha256).exists():
        raise InputError(f"{path}: this is an ontology that the workspace has read; name another output")
    try:
        with reading(path):
            header = opening_of(path).lower()
    except InputError:
        header = ""
    if (
        path.suffix.lower() in (".csv", ".tsv")
        and _SHEET.search(header[:4000])
        and (answers := _answers_in(path))
    ):
        store = context.store()
        names = {run.alignment for run in store.alignments.runs()}
        kept = (
            d for name in names for d in (*store.alignments.decisions(name), *store.judgements.history(name))
        )
        if answers - {(d.claim, d.verdict) for d in kept}:
            raise InputError(f"{path} has verdicts that are not recorded: give it to `review`, or delete it")
    return True


def _answers_in(sheet: Path) -> set[object]:
    """A verdict that cannot be read counts too, and is never a recorded one."""
    try:
        return {(d.claim, d.verdict) for d in read_early(sheet, for_review=True).decisions}
    except InputError as error:
        return {str(error)} if "has the verdict" in str(error) else set()


def _sum_of(path: Path) -> str:
    """An empty or missing file has nothing to lose, and no sum."""
    if not (path.is_file() and path.stat().st_size):
        return ""
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

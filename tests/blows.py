"""Strikes real commands, or the server, the disk or the caches under them, and checks what is left."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path

from support import A, B, classes, turtle, workshop

from ontolace import InputError
from ontolace.exchange.formats import read_mappings
from ontolace.storage.journal import read_journal

VERBS = ("ingest", "match", "update", "review", "train", "restore")
BLOWS = ("kill", "interrupt", "server", "caches", "disk")
#: Until then Python is starting, and none of our code has run.
_START_SECONDS = 0.4
_PARTS = [f"Part{n}" for n in range(40)]


class Drill:
    """``spare`` is a second workspace, to restore into. The blow `disk` needs both on a small file system."""

    def __init__(self, workspace, folder, spare=None):
        self.workspace, self.folder, self.spare, self.numbers = workspace, folder, spare, count()
        self.exported = []
        self.source, self.output = turtle(folder, "a", classes(*_PARTS)), folder / "out.sssom.tsv"
        self.acknowledged, self.unjournalled, self.pauses = set(), set(), {}
        workspace.match(self.source, self._release(next(self.numbers)), repair="horn", effort="fast")
        if spare:
            self._rehearse("review")
            workspace.db_backup(backup := folder / "backup.zip")
            self.backup, self.backed_up = (
                backup,
                (workspace.list(), workspace.decisions("a-b"), workspace.mappings("a-b")),
            )

    def strike(self, verb, blow, generator):
        """Whether the blow came before the command's end. Each stage is as likely to get it as any other."""
        if verb not in self.pauses:
            self._rehearse(verb)
        struck = self.spare if verb == "restore" else self.workspace
        stage, status = generator.randrange(len(self.pauses[verb])), struck.db_status()
        server, filler = status.pid, Path(status.home).with_name("filler")
        if blow == "caches":
            self._damage(Path(status.home), generator)
        number, child = self._launch(verb)
        said = "".join(child.stderr.readline() for _ in range(stage))
        time.sleep(max(generator.uniform(0, self.pauses[verb][stage]), _START_SECONDS * (not stage)))
        landed = child.poll() is None
        if blow == "server":
            os.kill(server, signal.SIGKILL)
        elif blow == "disk":
            with suppress(OSError), filler.open("wb") as file:
                free = shutil.disk_usage(status.home).free
                os.posix_fallocate(file.fileno(), 0, free - generator.choice((0, 1 << 19, 9 << 20)))
        elif blow != "caches":
            child.send_signal(signal.SIGKILL if blow == "kill" else signal.SIGINT)
        child.wait(timeout=30 if blow in ("kill", "interrupt") else 240)
        # Not `communicate`, which skips what the lines above have left in the buffer.
        with child.stderr:
            said += child.stderr.read()
        filler.unlink(missing_ok=True)
        ending = f"{blow} in {verb}, exit {child.returncode}: {said}"
        assert "ONTOLACE_DEBUG" not in said, ending
        assert blow != "caches" or child.returncode == 0, ending
        assert blow != "disk" or child.returncode == 0 or "space" in said or "full" in said, ending
        assert "Traceback" not in said, ending
        if verb == "review" and child.returncode == 0:
            self.acknowledged.add(f"reviewer{number}")
            if "The decisions are in the database" in said:
                self.unjournalled.add(f"reviewer{number}")
        while blow == "server" and struck.db_status().pid == server:
            time.sleep(0.1)
        self._finish_restore() if verb == "restore" else self.check()
        # What has passed its check need not be checked again and again, nor fill the disk.
        with suppress(InputError):
            if verb == "ingest":
                self.workspace.remove("c")
            elif verb != "restore":
                self.workspace.prune("trained" if verb == "train" else "a-b", keep=2)
        return landed or blow == "caches"

    def check(self):
        workspace, stored = self.workspace, self.workspace.list()
        for version in stored.versions:
            assert len(workspace.show(str(version))[1].classes) == version.classes
        shown = (
            "MATCH (c:Class)-[:IN_VERSION]->(v) WITH v, count(c) AS n WHERE NOT v:Version OR n <> v.classes"
        )
        assert not workspace.query(f"{shown} RETURN v.id").rows
        runs = [run for run in stored.runs if run.alignment == "a-b"]
        records = [{m.claim for m in workspace.mappings("a-b", run=run.number)} for run in runs]
        assert [len(record) for record in records] == [run.mappings for run in runs]
        for run in stored.runs:
            workspace._context.home.whole_learnt(run)
        assert {mapping.claim for mapping in workspace.mappings("a-b")} == records[-1]
        reviewers = [decision.reviewer for decision in workspace.decisions("a-b")]
        assert self.acknowledged <= set(reviewers)
        assert len(reviewers) == len(_PARTS) * len(set(reviewers))
        if self.acknowledged - self.unjournalled:
            journal, _ = read_journal(Path(workspace.db_status().home, "decisions", "a-b.jsonl"))
            assert self.acknowledged - self.unjournalled <= {decision.reviewer for decision in journal}
        self.exported += records
        if self.output.exists():
            assert {mapping.claim for mapping in read_mappings(self.output).mappings} in self.exported

    def recover(self):
        """Each verb works again, and leaves no debris."""
        for verb in list(self.pauses):
            self._rehearse(verb)
        self.workspace.ingest(self._release(next(self.numbers)))
        self.check()
        assert not self.workspace.query("MATCH (v:OntolaceVersion) WHERE NOT v:Version RETURN v.id").rows
        assert not list(self.folder.glob(".ontolace-*"))

    def _rehearse(self, verb):
        number, child = self._launch(verb)
        moments = [time.monotonic(), *(time.monotonic() for _ in child.stderr), time.monotonic()]
        assert child.wait() == 0
        self.pauses[verb] = [end - start for start, end in pairwise(moments)]
        if verb == "review":
            self.acknowledged.add(f"reviewer{number}")
        elif verb == "restore":
            self._finish_restore()

    def _damage(self, home, generator):
        """Cut each cache short, or write over a part of its header."""
        for file in (*home.glob("outputs/*.sqlite"), *home.glob("models/*.checkpoint")):
            content, at = file.read_bytes(), generator.randrange(file.stat().st_size or 1)
            file.write_bytes(generator.choice((content[:at], generator.randbytes(200) + content[200:])))

    def _finish_restore(self):
        """A restore that was struck is done again, and then holds all. Afterwards the spare is emptied."""
        try:
            self.spare.db_restore(self.backup)
        except InputError as error:
            assert "not empty" in str(error)
        assert (self.spare.list(), self.spare.decisions("a-b"), self.spare.mappings("a-b")) == self.backed_up
        for name in dict.fromkeys(run.alignment for run in self.backed_up[0].runs):
            self.spare.remove(name, kind="alignment", force=True)
        for name in dict.fromkeys(version.ontology for version in self.backed_up[0].versions):
            self.spare.remove(name, kind="ontology")

    def _release(self, number, name="b", size=0):
        return turtle(
            self.folder, name, classes(*_PARTS, *(f"New{number}x{n} < Part0" for n in range(size + 1)))
        )

    def _launch(self, verb):
        number, command, workspace = next(self.numbers), [verb], self.workspace
        if verb == "restore":
            command, arguments, workspace = ["db", verb], [self.backup], self.spare
        elif verb == "train":
            (own := self.folder / "workshop").mkdir(exist_ok=True)
            names = [workspace.ingest(file, name=f"shop-{file.stem}").ontology for file in workshop(own)[:2]]
            command, arguments = (
                ["match"],
                [
                    *names,
                    "--name=trained",
                    "--repair=horn",
                    "--steps=8",
                    "--set=layers=1",
                    f"--seed={number}",
                ],
            )
        elif verb == "ingest":
            # More than one transaction's worth, and nearly all of it new each time.
            arguments = [self._release(number, "c", 5500), "--name=c", "--yes"]
        elif verb == "match":
            arguments = [
                self.source,
                self._release(number),
                "--repair=horn",
                "--effort=fast",
                "-o",
                self.output,
            ]
        elif verb == "update":
            arguments = ["a-b", "--target", self._release(number), "-o", self.output]
        else:
            rows = "".join(f"{A}{part}\tskos:exactMatch\t{B}{part}\n" for part in _PARTS)
            (file := self.folder / "review.tsv").write_text(f"subject_id\tpredicate_id\tobject_id\n{rows}")
            arguments = ["a-b", "--from", file, "--reviewer", f"reviewer{number}"]
        return number, subprocess.Popen(
            [sys.executable, "-m", "ontolace", *command, *arguments],
            env=os.environ | {"ONTOLACE_HOME": workspace.db_status().home},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            # A shell's background job ignores interrupts, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

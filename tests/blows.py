"""Kills real commands, or the server under them, at random moments, and checks what is left."""

import os
import signal
import subprocess
import sys
import time
from itertools import count, pairwise

from support import A, B, classes, turtle

from ontolace.exchange.formats import read_mappings

VERBS = ("ingest", "match", "update", "review")
BLOWS = ("kill", "interrupt", "server")
#: Until then Python is starting, and none of our code has run.
_START_SECONDS = 0.4
_PARTS = [f"Part{n}" for n in range(40)]


class Drill:
    def __init__(self, workspace, folder):
        self.workspace, self.folder, self.numbers = workspace, folder, count()
        self.source, self.output = turtle(folder, "a", classes(*_PARTS)), folder / "out.sssom.tsv"
        self.acknowledged, self.pauses = set(), {}
        workspace.match(self.source, self._release(next(self.numbers)), repair="horn", effort="fast")

    def strike(self, verb, blow, generator):
        """Whether the blow came before the command's end. Each stage is as likely to get it as any other."""
        if verb not in self.pauses:
            self._rehearse(verb)
        stage, server = generator.randrange(len(self.pauses[verb])), self.workspace.db_status().pid
        number, child = self._launch(verb)
        for _ in range(stage):
            child.stderr.readline()
        time.sleep(max(generator.uniform(0, self.pauses[verb][stage]), _START_SECONDS * (not stage)))
        landed = child.poll() is None
        if blow == "server":
            os.kill(server, signal.SIGKILL)
        else:
            child.send_signal(signal.SIGKILL if blow == "kill" else signal.SIGINT)
        said = child.communicate(timeout=120 if blow == "server" else 15)[1]
        assert "Traceback" not in said, f"{blow} in {verb}: {said}"
        if verb == "review" and child.returncode == 0:
            self.acknowledged.add(f"reviewer{number}")
        while blow == "server" and self.workspace.db_status().pid == server:
            time.sleep(0.1)
        self.check()
        return landed

    def check(self):
        workspace, stored = self.workspace, self.workspace.list()
        for version in stored.versions:
            assert len(workspace.show(str(version))[1].classes) == version.classes
        shown = (
            "MATCH (c:Class)-[:IN_VERSION]->(v) WITH v, count(c) AS n WHERE NOT v:Version OR n <> v.classes"
        )
        assert not workspace.query(f"{shown} RETURN v.id").rows
        records = [{m.claim for m in workspace.mappings("a-b", run=run.number)} for run in stored.runs]
        assert [len(record) for record in records] == [run.mappings for run in stored.runs]
        assert {mapping.claim for mapping in workspace.mappings("a-b")} == records[-1]
        reviewers = [decision.reviewer for decision in workspace.decisions("a-b")]
        assert self.acknowledged <= set(reviewers)
        assert len(reviewers) == len(_PARTS) * len(set(reviewers))
        if self.output.exists():
            assert {mapping.claim for mapping in read_mappings(self.output).mappings} in records

    def recover(self):
        """Each verb works again, and leaves no debris."""
        for verb in VERBS:
            self._rehearse(verb)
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

    def _release(self, number, name="b", size=0):
        return turtle(
            self.folder, name, classes(*_PARTS, *(f"New{number}x{n} < Part0" for n in range(size + 1)))
        )

    def _launch(self, verb):
        number = next(self.numbers)
        if verb == "ingest":
            # More than one transaction's worth.
            arguments = [self._release(number, "c", 5500)]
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
            [sys.executable, "-m", "ontolace", verb, *arguments],
            env=os.environ | {"ONTOLACE_HOME": self.workspace.db_status().home},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            # A shell's background job ignores interrupts, and so would its children.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

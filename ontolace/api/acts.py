"""What a person has done in the dashboard, as acts that can be taken back and done again. None is public."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from ontolace.api.network_view import networks_of
from ontolace.api.review_session import ReviewSession
from ontolace.api.workspace import Workspace
from ontolace.core.decision import Decision, Verdict
from ontolace.core.errors import InputError
from ontolace.core.mapping import RELATION_WORDS, Candidate
from ontolace.core.network import Network
from ontolace.core.run import Run
from ontolace.lookup.corrections import Corrections

#: Gives a session on an alignment's current run.
Opener = Callable[[str], ReviewSession]
_DOING = {Verdict.ACCEPT: "accepting", Verdict.REJECT: "rejecting", Verdict.UNSURE: "being unsure of"}


@dataclass(frozen=True)
class Act:
    """Something that was done, or taken back. ``reverse`` does the opposite, and gives that as an act.

    ``words`` name what was first done. ``decisions`` are the reviewer's own, if that is what the act is.
    """

    words: str
    reverse: Callable[[Workspace, Opener], "Act"]
    decisions: tuple[Decision, ...] = ()
    #: The batch that it has recorded, whoever has signed that.
    batch: str = ""

    def __deepcopy__(self, _: object) -> "Act":
        return self


@dataclass
class Acts:
    """One person's acts on one thing, and those that they have taken back, each with the latest last."""

    done: list[Act] = field(default_factory=list)
    undone: list[Act] = field(default_factory=list)
    _batches: set[str] = field(default_factory=set)

    def add(self, act: Act) -> None:
        self.done.append(act)
        self.undone.clear()

    def clear(self) -> None:
        self.done, self.undone = [], []

    def follow(self, alignment: str, decisions: Iterable[Decision]) -> None:
        """Take in the person's decisions as they are stored, wherever they were made or taken back."""
        batches = defaultdict(list)
        for decision in decisions:
            batches[decision.batch].append(decision)
        self.done = [act for act in self.done if not act.decisions or act.decisions[0].batch in batches]
        listed = {act.batch for act in self.done}
        for batch in (batch for batch in batches if batch not in listed):
            # One that a restore had held back is no new act.
            (self.done.append if batch in self._batches else self.add)(decided(alignment, batches[batch]))
        self._batches.update(batches)

    def reverse(self, is_redo: bool, workspace: Workspace, opener: Opener) -> Act:
        """Take the latest act back, or do the latest undone one again. One that fails is dropped."""
        source, target = (self.undone, self.done) if is_redo else (self.done, self.undone)
        act = source[-1]
        try:
            target.append(replace(act.reverse(workspace, opener), words=act.words))
        except InputError:
            source.pop()
            raise
        self._batches.add(target[-1].batch)
        return source.pop()


def decided(alignment: str, decisions: Sequence[Decision], are_own: bool = True) -> Act:
    def undo(_: Workspace, opener: Opener) -> Act:
        session = opener(alignment)
        was_learnt = session.has_learnt_from(decisions)
        return withdrawn(alignment, session.withdraw(decisions), was_learnt, are_own)

    first, more = decisions[0], len(decisions) - 1
    pair = f"{first.subject_label} {RELATION_WORDS[first.predicate]} {first.object_label}"
    doing = "settling" if first.settles else _DOING.get(first.verdict)
    words = f"{doing} {pair}" if first.object else f"“no match” for {first.subject_label}"
    return Act(
        words + f" and {more:,} more decision(s)" * bool(more), undo, tuple(decisions) * are_own, first.batch
    )


def withdrawn(
    alignment: str, decisions: Sequence[Decision], was_learnt: bool = False, are_own: bool = False
) -> Act:
    def redo(_: Workspace, opener: Opener) -> Act:
        session = opener(alignment)
        # A settlement that comes back must not overrule what was said since it was taken back.
        again = [replace(d, at="", settles=d.settles and session.is_disputed([d])) for d in decisions]
        if not (recorded := session.decide(again).recorded):
            raise InputError("That has been decided again meanwhile")
        if was_learnt:
            session.learn()
        return decided(alignment, recorded, are_own)

    return Act(f"withdrawing {len(decisions):,} decision(s)", redo, tuple(decisions) * are_own)


def judged(alignment: str, verdicts: Sequence[Decision]) -> Act:
    def undo(workspace: Workspace, _: Opener) -> Act:
        from ontolace.llm.passes import take_back

        take_back(alignment, None, workspace._context, verdicts[0].batch)
        return Act("", redo)

    def redo(workspace: Workspace, _: Opener) -> Act:
        if not (recorded := workspace.review(alignment, verdicts, machine=verdicts[0].reviewer).recorded):
            raise InputError("The language model has given these verdicts again meanwhile")
        return judged(alignment, recorded)

    return Act(f"the {len(verdicts):,} verdict(s) of {verdicts[0].reviewer}", undo)


class KeptRun(NamedTuple):
    """A run with its candidates, which the graph forgets once another run follows."""

    run: Run
    proposed: list[Candidate]

    @classmethod
    def of(cls, workspace: Workspace, alignment: str) -> "KeptRun":
        return cls(
            workspace._context.run(alignment), workspace._context.store().alignments.proposed(alignment)
        )

    def __deepcopy__(self, _: object) -> "KeptRun":
        return self


def replaced_run(words: str, before: KeptRun, after: Run) -> Act:
    """A match, an update or a restore is taken back by restoring the run before it."""

    def undo(workspace: Workspace, _: Opener) -> Act:
        from ontolace.updates.restore import Restore

        now, context = KeptRun.of(workspace, after.alignment), workspace._context
        if _made_from(now.run) != _made_from(after):
            raise InputError(
                f"{after.alignment} has changed since. To go back, restore a run on the Versions page"
            )
        Restore(context.run(after.alignment, before.run.number), context, before.proposed).publish()
        return replaced_run("", now, context.run(after.alignment))

    return Act(words, undo)


def _made_from(run: Run) -> tuple[object, ...]:
    return run.source, run.target, run.learnt, run.record.settings, run.record.file, run.record.learnt_from


def correct(
    workspace: Workspace, text: str, answer: str | None, ontologies: Sequence[str], under: str | None
) -> Act:
    """Remember a string's class as ``Workspace.correct`` does, if that is in the branch ``under``."""
    finder, _ = workspace._finder(ontologies, None, None)
    stored = [(corrections, corrections.spellings(text)) for corrections in finder.corrections]
    finder.correct({text: answer or ""}, under)
    return Act(f"your choice for “{text}”", partial(_put_back, text, stored))


def _put_back(text: str, stored: list[tuple[Corrections, dict[str, str]]], *_: object) -> Act:
    now = [(corrections, corrections.spellings(text)) for corrections, _ in stored]
    for corrections, spellings in stored:
        corrections.change(dict.fromkeys(corrections.spellings(text).keys() - spellings, "") | spellings)
    return Act("", partial(_put_back, text, now))


def clustered(name: str, before: Network | None) -> Act:
    return Act("finding the clusters", partial(_define, name, before))


def _define(name: str, network: Network | None, workspace: Workspace, _: Opener) -> Act:
    now = next((stored for stored in networks_of(workspace) if stored.name == name), None)
    if network:
        workspace.cluster(network.alignments, prefer=network.ontologies, name=name)
    else:
        workspace.remove(name, kind="network")
    return clustered(name, now)

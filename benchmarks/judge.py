"""What a language model's pass through the queue gains.

    python benchmarks/judge.py anatomy --wrong 0 0.1 0.2 [--seeds 3]     # a simulation
    python benchmarks/judge.py anatomy --model NAME [--endpoint URL] --limit 50

The simulated judge answers from the reference, and is wrong by chance in the given share of its answers.
A real model errs on the hard pairs, and not by chance, so this is no forecast for any model.
"""

import random
import sys
from collections import Counter
from pathlib import Path

from harness import class_reference, class_scores, parser_for, temporary_workspace
from tasks import tracks

from ontolace import Relation, Verdict
from ontolace.core.review_state import ReviewState

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from chat_endpoint import chat_endpoint, says


def judged(task, alignment, workspace, right, model, **options):
    """Run a pass, score it, and take it back."""
    before, result = workspace.mappings(alignment), workspace.judge(alignment, model, **options)
    f1, verdicts = (
        class_scores(task, alignment, workspace).f1,
        ReviewState(workspace._context.store().judgements.history(alignment)).live,
    )
    is_same = {
        given.claim[:2]: given.verdict is Verdict.ACCEPT and given.predicate is Relation.EQUIVALENT
        for given in verdicts
        if given.verdict is not Verdict.UNSURE
    }
    hits = Counter(same == (pair in right) for pair, same in is_same.items())
    workspace.undo_judge(alignment)
    differ = len(
        {(m.claim, m.score) for m in before} ^ {(m.claim, m.score) for m in workspace.mappings(alignment)}
    )
    print(
        f"{model}: F1 {f1:.4f}. {result.summary} {result.unreadable} "
        f"unreadable; {hits[True]} of {hits.total()} "
        f"verdicts are right. After --undo, {differ} mappings differ from before",
        flush=True,
    )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("task", choices=tracks(), metavar="TASK")
    parser.add_argument("--wrong", type=float, nargs="*", default=[])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--model")
    parser.add_argument("--endpoint")
    parser.add_argument("--limit", type=int, default=300)
    parser.add_argument("--home", help="a workspace to keep, so that a later run embeds nothing")
    arguments = parser.parse_args()
    task = tracks()[arguments.task][0]
    with temporary_workspace(arguments.home) as (workspace, _):
        name = workspace.match(task.source, task.target, name="judged", xrefs=False).alignment
        right = {mapping.pair for mapping in class_reference(task, workspace)}
        print(f"before: F1 {class_scores(task, name, workspace).f1:.4f}", flush=True)
        ones, others = (side.entities for side in workspace.review_session(name).hierarchies)
        labels = {(ones[a].label, others[b].label) for a, b in right if a in ones and b in others}
        for wrong, seed in ((w, s) for w in arguments.wrong for s in range(arguments.seeds if w else 1)):

            def answer(one, other, _, wrong=wrong, seed=seed):
                errs = random.Random(f"{seed} {one} {other}").random() < wrong
                return says("accept" if ((one, other) in labels) != errs else "reject")

            with chat_endpoint(answer) as server:
                model = f"simulation, {wrong:.0%} wrong, seed {seed}"
                judged(task, name, workspace, right, model, endpoint=server.url, limit=arguments.limit)
        if arguments.model:
            judged(
                task,
                name,
                workspace,
                right,
                arguments.model,
                endpoint=arguments.endpoint,
                limit=arguments.limit,
            )
        workspace.remove(name)


if __name__ == "__main__":
    main()

"""What an afternoon of review gains, and how long the dashboard makes a reviewer wait.

    python benchmarks/review.py gain anatomy [--seed N]
    python benchmarks/review.py latency fma-snomed
    python benchmarks/review.py cost anatomy

For the gain, the reference gives 200 answers in rounds of 50, with `learn` after each: in the queue's order
with groups, in that order pair by pair, and drawn at random from the mappings and candidates.
"""

import random
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat

from harness import class_reference, class_scores, parser_for, temporary_workspace
from tasks import tracks

from ontolace import Decision, Verdict

ROUNDS, ANSWERS = 4, 50
PAGES = ("overview", "review", "table", "explore", "evaluate", "export")


def gain(task, workspace, seed):
    for order in ("groups", "queue", "random"):
        workspace.match(task.source, task.target, name=order, xrefs=False, seed=seed)
        right = {mapping.pair for mapping in class_reference(task, workspace)}
        steps, seconds = [class_scores(task, order, workspace).f1], []
        for number in range(ROUNDS):
            session = workspace.review_session(order)
            queue = [question.candidate.mapping for question in session.queue()]
            if order == "random":
                random.Random(number).shuffle(queue)
            group_of = session.group if order == "groups" else lambda _: None
            session.decide(answers(queue, group_of, right), reviewer="reference")
            seconds.append(sum(session.learn().seconds.values()))
            steps.append(class_scores(task, order, workspace).f1)
        print(
            f"{order}: F1 {' '.join(f'{f1:.4f}' for f1 in steps)}; "
            f"{len(workspace.decisions(order))} pairs decided; learn {median(seconds):.1f} s",
            flush=True,
        )
        workspace.remove(order, force=True)


def answers(queue, group_of, right):
    """One round's decisions.

    A group is one answer, and a rule, only if the reference says the same of all.
    """
    decided, given = {}, 0
    for mapping in queue:
        if given < ANSWERS and mapping.pair not in decided:
            group = group_of(mapping)
            is_whole = group and len({member.pair in right for member in group.mappings}) == 1
            verdict = Verdict.ACCEPT if mapping.pair in right else Verdict.REJECT
            for member in group.mappings if is_whole else [mapping]:
                decided[member.pair] = Decision(*member.pair, verdict, rule=group.wording if is_whole else "")
            given += 1
    return list(decided.values())


def cost(task, workspace, seed):
    """Time one more decision with none stored, and with 10,000."""
    name = workspace.match(task.source, task.target, name="cost", effort="fast", seed=seed).alignment
    session, generator = workspace.review_session(name), random.Random(seed)
    ones, others = ([entity.iri for entity in side.classes] for side in session.hierarchies)

    def rejections(count):
        return [
            Decision(generator.choice(ones), generator.choice(others), Verdict.REJECT) for _ in range(count)
        ]

    def decide_and_go_on(decisions, reviewer):
        session.decide(decisions, reviewer=reviewer)
        session.queue()

    for stored in (0, 10_000):
        session.decide(rejections(stored), reviewer="benchmark")
        works = {
            "in a session": session.decide,
            "by `review`": partial(workspace.review, name),
            "with the next queue": decide_and_go_on,
        }
        for title, work in works.items():
            seconds = median(
                repeat(lambda work=work: work(rejections(1), reviewer="benchmark"), number=1, repeat=15)
            )
            print(f"{stored:,} stored, {title}: {seconds:.2f} s", flush=True)
    workspace.remove(name, force=True)


def latency(task, workspace, seed):
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from dashboard import dashboard, settled

    name = workspace.match(task.source, task.target, xrefs=False, seed=seed, effort="fast").alignment
    with dashboard(workspace.db_status().home) as page:
        page.goto("/")
        page.get_by_role("button", name="Match", exact=True).wait_for()
        # The time in which a person reads the start page.
        time.sleep(5)
        for path in PAGES:
            started = time.perf_counter()
            page.goto(f"/{path}?alignment={name}&reviewer=benchmark")
            page.get_by_role("textbox", name="Reviewer").wait_for()
            settled(page)
            print(f"{path}: {time.perf_counter() - started:.2f} s")
        page.goto(f"/overview?alignment={name}&reviewer=benchmark")
        for side in (0, 1):
            (branch := page.locator(f"button[data-act=down][data-side='{side}']").first).wait_for()
            settled(page)
            started = time.perf_counter()
            branch.click()
            page.locator(f".st-key-trail-{side + 1}").wait_for()
            settled(page)
            print(f"a click into a branch of side {side}: {time.perf_counter() - started:.2f} s")
        page.goto(f"/review?alignment={name}&reviewer=benchmark")
        waits = []
        for done in range(21):
            page.get_by_role("button", name="Accept").first.wait_for()
            settled(page)
            started = time.perf_counter()
            page.keyboard.press("a")
            page.wait_for_function(
                "text => document.body.innerText.includes(text)", arg=f" {done + 1} decided"
            )
            waits.append(time.perf_counter() - started)
        print(f"decision to next pair: median {median(waits):.2f} s")
    workspace.remove(name, kind="alignment", force=True)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("measure", choices=("gain", "latency", "cost"))
    parser.add_argument("task", choices=tracks(), metavar="TASK")
    parser.add_argument("--home", help="a workspace to keep, so that a later run embeds nothing")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with temporary_workspace(arguments.home) as (workspace, _):
        {"gain": gain, "latency": latency, "cost": cost}[arguments.measure](
            tracks()[arguments.task][0], workspace, arguments.seed
        )


if __name__ == "__main__":
    main()

"""The default method with the inputs' xrefs, as users get it, and without them, as the other benchmarks run.

    python benchmarks/xrefs.py ma-emapa ncit-doid [--home FOLDER]

The references were made with the help of these xrefs, so a gain shows only that the xrefs are followed.
"""

from dataclasses import replace

from harness import class_scores, figures, parser_for, temporary_workspace
from tasks import FOLDER, tracks


def main():
    # The rebuilt DOID of the usual task has no xrefs, so a real release takes its place.
    release = FOLDER / "releases" / "doid-2024-09-27.obo.gz"
    tasks = {
        "ma-emapa": tracks()["ma-emapa"][0],
        "ncit-doid": replace(tracks()["ncit-doid"][0], target=release),
    }
    parser = parser_for(__doc__)
    parser.add_argument("tasks", nargs="+", choices=tasks)
    parser.add_argument("--home", help="a workspace to keep, so that a later run embeds nothing")
    arguments = parser.parse_args()
    with temporary_workspace(arguments.home) as (workspace, _):
        for name in arguments.tasks:
            for xrefs in (True, False):
                task = tasks[name]
                alignment = workspace.match(task.source, task.target, xrefs=xrefs).alignment
                scores = class_scores(task, alignment, workspace)
                print(f"{name}, xrefs {'on' if xrefs else 'off'}: {figures(scores)}", flush=True)


if __name__ == "__main__":
    main()

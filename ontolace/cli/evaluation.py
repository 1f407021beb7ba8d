"""The commands that score, compare and rank."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import count, print_table, say
from ontolace.cli.frame import Steps

if TYPE_CHECKING:
    from ontolace.api.workspace import Workspace
    from ontolace.evaluate.metrics import Evaluation

Mappings = Annotated[str, Argument(help="A mapping file, or an alignment's name.")]

_SHOWN = 10


def evaluate(
    workspace: "Workspace",
    mappings: Annotated[str, Argument(help="A mapping file, an alignment's name, or a track's folder.")],
    reference: Annotated[str, Argument(help="A mapping file with the right answers, or a folder of them.")],
    known: Annotated[Path | None, Option(help="Mappings that count neither for nor against.")] = None,
    ontology: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="For labels and recall+, when a file is scored. Repeatable."),
    ] = None,
    errors: Annotated[Path | None, Option(help="List false positives and misses, in a .csv or .tsv.")] = None,
    curve: Annotated[Path | None, Option(help="Draw the threshold curve, in a .png, .svg or .pdf.")] = None,
) -> Steps:
    """Score mappings against a reference."""
    scores = workspace.evaluate(
        mappings, reference, known=known, ontologies=ontology or (), errors=errors, curve=curve
    )
    yield scores
    if scores.pairs:
        _table("Pair", scores.pairs)
        say("", "All counts summed:")
    say(
        f"Precision  {scores.precision:.3f}  ({scores.correct:,} of {scores.predicted:,} are right)",
        f"Recall     {scores.recall:.3f}  ({scores.correct:,} of {scores.expected:,} were found)",
        f"F1         {scores.f1:.3f}",
    )
    if scores.hits_at_1 is not None:
        say(
            f"Hits@1     {scores.hits_at_1:.3f}  (the share of the codes whose best target is right)",
            f"Hits@5     {scores.hits_at_5:.3f}",
        )
    elif scores.recall_plus is not None:
        say(f"Recall+    {scores.recall_plus:.3f}  (among the pairs that share no label)")
    if scores.ignored:
        say(f"{count(scores.ignored, 'mapping')} counted neither for nor against")
    for path in filter(None, (errors, curve)):
        say(f"Wrote {path}")


def compare(
    workspace: "Workspace",
    first: Mappings,
    second: Mappings,
    reference: Annotated[Path | None, Option(help="Score both, and say which differences are right.")] = None,
) -> Steps:
    """Show where two alignments agree and differ."""
    found = workspace.compare(first, second, reference=reference)
    yield found
    result = found.to_json()
    say(f"{count(len(found.shared), 'mapping')} in both")
    for name, rows in ((first, result["only_first"]), (second, result["only_second"])):
        right = f", {sum(row['right'] is True for row in rows):,} of them right" * bool(reference)
        say("", f"{len(rows):,} only in {name}{right}")
        for row in rows[:_SHOWN]:
            ends = [row[f"{end}_label"] or row[end] for end in ("subject", "object")]
            say(
                f"  {ends[0]} {row['relation']} {ends[1]}"
                + {True: "  (right)", False: "  (wrong)"}.get(row["right"], "")
            )
        if rows[_SHOWN:]:
            say("  … --json lists all")
    if found.first and found.second:
        say("")
        _table("Alignment", {first: found.first, second: found.second})


def split(
    workspace: "Workspace",
    reference: Annotated[Path, Argument(help="A mapping file.")],
    output: Annotated[Path, Option("--output", "-o", help="A new folder.")],
    semi_supervised: Annotated[
        bool, Option("--semi-supervised", help="20% to train on, 10% validation and 70% test.")
    ] = False,
    seed: Annotated[int, Option(help="The same seed gives the same split.")] = 0,
) -> Steps:
    """Split a reference as the BERTMap report does: 10% validation and 90% test."""
    sizes = workspace.split(reference, output, semi_supervised=semi_supervised, seed=seed)
    yield {path.stem: {"file": path, "mappings": size} for path, size in sizes.items()}
    say(*(f"Wrote {count(size, 'mapping')} to {path}" for path, size in sizes.items()))


def rank(
    workspace: "Workspace",
    alignment: options.Alignment,
    candidates: Annotated[Path, Argument(help="Bio-ML's table: SrcEntity, TgtEntity and TgtCandidates.")],
    output: Annotated[Path | None, Option("--output", "-o", help="A .tsv for the lists, best first.")] = None,
    subsumption: Annotated[
        bool, Option("--subsumption", help="Rank broader classes, not equivalent ones.")
    ] = False,
) -> Steps:
    """Order lists of candidates with an alignment's method."""
    yield (result := workspace.rank(alignment, candidates, output=output, subsumption=subsumption))
    say(f"Ranked {count(result.lists, 'list')}, {result.answered:,} with an answer")
    if result.answered:
        say(
            f"  MRR      {result.mrr:.3f}",
            *(f"  Hits@{k:<3} {getattr(result, f'hits_at_{k}'):.3f}" for k in (1, 5, 10)),
        )
    say(f"Wrote {output}" if output else "Nothing was written: give -o FILE")


def _table(title: str, parts: dict[str, "Evaluation"]) -> None:
    rows = [(name, *(f"{value:.3f}" for value in (s.precision, s.recall, s.f1))) for name, s in parts.items()]
    print_table((title, "Precision", "Recall", "F1"), rows)

"""The commands that score, compare and rank."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ontolace.cli import options
from ontolace.cli.console import AsJson, count, open_workspace, print_json, print_table, say, warn

if TYPE_CHECKING:
    from ontolace.evaluate.metrics import Evaluation

Mappings = Annotated[str, Argument(help="A mapping file, or an alignment's name.")]

_SHOWN = 10
_FIGURES = ("precision", "recall", "f1", "recall_plus", "correct", "predicted", "expected", "ignored")


def evaluate(
    mappings: Annotated[str, Argument(help="A mapping file, an alignment's name, or a track's folder.")],
    reference: Annotated[str, Argument(help="A mapping file with the right answers, or a folder of them.")],
    known: Annotated[Path | None, Option(help="Mappings that count neither for nor against.")] = None,
    ontology: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="For labels and recall+, when a file is scored. Repeatable."),
    ] = None,
    errors: Annotated[Path | None, Option(help="List false positives and misses, in a .csv or .tsv.")] = None,
    curve: Annotated[Path | None, Option(help="Draw the threshold curve, in a .png, .svg or .pdf.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score mappings against a reference."""
    with open_workspace() as workspace:
        scores = workspace.evaluate(
            mappings, reference, known=known, ontologies=ontology or (), errors=errors, curve=curve
        )
    warn(scores.warnings)
    if as_json:
        pairs = {name: _figures(part) for name, part in scores.pairs.items()}
        print_json(_figures(scores) | {"pairs": pairs, "warnings": scores.warnings})
        return
    if scores.pairs:
        _table("Pair", scores.pairs)
        say("", "All counts summed:")
    say(
        f"Precision  {scores.precision:.3f}  ({scores.correct:,} of {scores.predicted:,} are right)",
        f"Recall     {scores.recall:.3f}  ({scores.correct:,} of {scores.expected:,} were found)",
        f"F1         {scores.f1:.3f}",
    )
    if scores.recall_plus is not None:
        say(f"Recall+    {scores.recall_plus:.3f}  (among the pairs that share no label)")
    if scores.ignored:
        say(f"{count(scores.ignored, 'mapping')} counted neither for nor against")
    for path in filter(None, (errors, curve)):
        say(f"Wrote {path}")


def compare(
    first: Mappings,
    second: Mappings,
    reference: Annotated[Path | None, Option(help="Score both, and say which differences are right.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show where two alignments agree and differ."""
    with open_workspace() as workspace:
        found = workspace.compare(first, second, reference=reference)
    warn(found.warnings)
    result: dict[str, Any] = {"shared": len(found.shared)}
    for key, own, scores in (
        ("first", found.only_first, found.first),
        ("second", found.only_second, found.second),
    ):
        lists = {True: scores.hits, False: scores.false_positives} if scores else {}
        verdicts = {mapping.claim: right for right, mappings in lists.items() for mapping in mappings}
        fields = ("subject", "subject_label", "relation", "object", "object_label", "score")
        rows = [{f: getattr(m, f) for f in fields} | {"right": verdicts.get(m.claim)} for m in own]
        result |= {key: scores and _figures(scores), f"only_{key}": rows}
    if as_json:
        print_json(result)
        return
    say(f"{count(len(found.shared), 'mapping')} in both")
    for name, rows in ((first, result["only_first"]), (second, result["only_second"])):
        judged = f", {sum(row['right'] is True for row in rows):,} of them right" * bool(reference)
        say("", f"{len(rows):,} only in {name}{judged}")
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
    reference: Annotated[Path, Argument(help="A mapping file.")],
    output: Annotated[Path, Option("--output", "-o", help="A new folder.")],
    semi_supervised: Annotated[
        bool, Option("--semi-supervised", help="20% to train on, 10% validation and 70% test.")
    ] = False,
    seed: Annotated[int, Option(help="The same seed gives the same split.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Split a reference as the BERTMap report does: 10% validation and 90% test."""
    with open_workspace() as workspace:
        sizes = workspace.split(reference, output, semi_supervised=semi_supervised, seed=seed)
    if as_json:
        print_json({path.stem: {"file": path, "mappings": size} for path, size in sizes.items()})
    else:
        say(*(f"Wrote {count(size, 'mapping')} to {path}" for path, size in sizes.items()))


def rank(
    alignment: options.Alignment,
    candidates: Annotated[Path, Argument(help="Bio-ML's table: SrcEntity, TgtEntity and TgtCandidates.")],
    output: Annotated[Path | None, Option("--output", "-o", help="A .tsv for the lists, best first.")] = None,
    subsumption: Annotated[
        bool, Option("--subsumption", help="Rank broader classes, not equivalent ones.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Order lists of candidates with an alignment's method."""
    with open_workspace() as workspace:
        result = workspace.rank(alignment, candidates, output=output, subsumption=subsumption)
    warn(result.warnings)
    if as_json:
        print_json(asdict(result))
        return
    say(f"Ranked {count(result.lists, 'list')}, {result.answered:,} with an answer")
    if result.answered:
        say(
            f"  MRR      {result.mrr:.3f}",
            *(f"  Hits@{k:<3} {getattr(result, f'hits_at_{k}'):.3f}" for k in (1, 5, 10)),
        )
    say(f"Wrote {output}" if output else "Nothing was written: give -o FILE")


def _figures(scores: "Evaluation") -> dict[str, Any]:
    return {name: getattr(scores, name) for name in _FIGURES}


def _table(title: str, parts: dict[str, "Evaluation"]) -> None:
    rows = [(name, *(f"{value:.3f}" for value in (s.precision, s.recall, s.f1))) for name, s in parts.items()]
    print_table((title, "Precision", "Recall", "F1"), rows)

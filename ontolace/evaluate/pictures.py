"""The threshold curve as a picture."""

from pathlib import Path

from ontolace.core.files import replacing
from ontolace.evaluate.metrics import Evaluation

ENDINGS = (".png", ".svg", ".pdf")


def draw_curve(scores: Evaluation, path: Path) -> None:
    from matplotlib.figure import Figure

    figure, points = Figure(figsize=(7, 4.2), dpi=150, layout="constrained"), scores.curve()
    axes = figure.subplots()
    for name, title in (("precision", "Precision"), ("recall", "Recall"), ("f1", "F1")):
        values = [getattr(point, name) for point in points]
        axes.plot([p.threshold for p in points], values, label=title, marker="o" if len(points) < 20 else "")
    if points:
        best = max(points, key=lambda point: point.f1)
        axes.axvline(best.threshold, color="grey", linestyle=":")
        axes.set_title(f"The best F1 is {best.f1:.3f}, at a threshold of {best.threshold:.4g}")
    axes.set(xlabel="Threshold", ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left")
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower())

"""Draws the main rows of some reports: python -m bench.chart OUT.svg REPORT.json..."""

import sys
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .report import Report

FASTER = "#8c1d40"
SLOWER = "#9a9a9a"


def draw_panel(axes: Axes, report: Report) -> None:
    rows = [r for r in report.results if r.group in ("fused", "other") and r.ratio]
    rows = rows or [r for r in report.results if r.ratio]
    ratios = [row.ratio or 1 for row in rows]
    colours = [FASTER if ratio >= 1 else SLOWER for ratio in ratios]
    axes.barh([row.name for row in rows], [ratio - 1 for ratio in ratios], left=1, color=colours)
    for place, (row, ratio) in enumerate(zip(rows, ratios, strict=True)):
        label = (
            f" {ratio:.2f}\N{MULTIPLICATION SIGN} {min(row.peers_ms, key=row.peers_ms.__getitem__)}"
        )
        axes.text(max(ratio, 1), place, label, va="center", fontsize=9)
    axes.set_xscale("log", base=2)
    axes.set_xlim(min(0.5, *ratios, 1) / 1.1, 3 * max(*ratios, 1, 1))
    axes.xaxis.set_major_formatter("{x:g}\N{MULTIPLICATION SIGN}")
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_title(report.device, loc="left", fontsize=10)
    axes.set_xlabel("Claret's speed over the fastest peer's")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)


def draw(reports: list[Report], path: Path) -> None:
    figure = Figure(figsize=(5.2 * len(reports), 4.6), layout="constrained")
    for axes, report in zip(
        figure.subplots(1, len(reports), squeeze=False)[0], reports, strict=True
    ):
        draw_panel(axes, report)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "claret"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    draw([Report.load(Path(name)) for name in sys.argv[2:]], Path(sys.argv[1]))

"""Draws docs/results.png from the summary table of docs/results.md: `python -m benchmarks.plot`."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"


def read_table(heading: str) -> list[list[str]]:
    section = (DOCS / "results.md").read_text("utf-8").partition(f"\n## {heading}\n")[2]
    table = re.search(r"(?m)(^\|.*\n)+", section)[0].replace("`", "")
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def parse_number(cell: str) -> float:
    return float(re.search(r"\d*\.?\d+", cell)[0])


figure = Figure((11, 3.8), layout="constrained")
speed, quality = figure.subplots(1, 2)
rows = read_table("Speed")[2:]
bars = speed.barh(
    [f"{row[0]}\n({row[2]})" for row in rows], [parse_number(row[-1]) for row in rows]
)
speed.bar_label(bars, fmt="%gx", padding=3)
speed.set_title("Times as fast as the peer")

header, _, *rows = read_table("Quality")
rows = [row for row in rows if row[header.index("Numberbatch")]]
for name, marker in (("init", "x"), ("MiniLM", "+"), ("Numberbatch", "s"), ("wide", "o")):
    known = [row for row in rows if row[header.index(name)]]
    scores = [parse_number(row[header.index(name)]) for row in known]
    quality.scatter(scores, [rows.index(row) for row in known], marker=marker, label=name)
quality.set_yticks(range(len(rows)), [row[0] for row in rows])
quality.set_title("Word similarity")
quality.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
for axes in (speed, quality):
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
figure.savefig(DOCS / "results.png", dpi=110)

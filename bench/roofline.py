"""Draws what `run.py --save` measured, on any machines, under each device's two limits."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INTENSITIES = np.geomspace(0.5, 200, 400)
MARKERS = "osD^vP*Xh"


def draw_device(axes: Axes, rows: list[dict[str, Any]], cases: list[str]) -> None:
    copy_rate, peak = rows[0]["copy_bytes_per_s"] / 1e9, rows[0]["operations_per_s"] / 1e9
    axes.loglog(INTENSITIES, np.minimum(copy_rate * INTENSITIES, peak), color="black")
    for row in rows:
        work, index = row["work"], cases.index(row["case"])
        point = work["operations"] / work["bytes"], work["operations"] / row["seconds"] / 1e9
        axes.plot(*point, MARKERS[index % len(MARKERS)], color=f"C{index}", label=row["case"])
    axes.set_title(f"{rows[0]['title']}\n{copy_rate:,.0f} GB/s, {peak:,.0f} G operations/s")
    axes.set_xlabel("operations for each byte of memory traffic")
    axes.set_ylabel("G operations a second")
    axes.grid(alpha=0.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("saved", type=Path, nargs="+")
    arguments = parser.parse_args()
    rows = [row for path in arguments.saved for row in json.loads(path.read_bytes()) if row["work"]]
    titles, cases = (list(dict.fromkeys(row[key] for row in rows)) for key in ("title", "case"))
    figure = Figure(figsize=(3 + 4 * len(titles), 4), layout="constrained")
    legend: dict[str, Artist] = {}
    for place, title in enumerate(titles, 1):
        axes = figure.add_subplot(1, len(titles), place)
        draw_device(axes, [row for row in rows if row["title"] == title], cases)
        legend |= {str(line.get_label()): line for line in axes.lines[1:]}
    figure.legend(handles=list(legend.values()), loc="outside right center", frameon=False)
    figure.savefig(arguments.picture, dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()

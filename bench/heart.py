"""Times the heart model on tissue in motion, and for cases.py Myokit on a strand of the same cells.

Other work only ever slows a CPU, so the quickest of several runs is given there.
"""

import csv
import json
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

from measure import (
    ENVIRONMENT,
    ROOT,
    Device,
    example_file,
    launch,
    print_row,
    print_table,
    report_on_chosen,
    time_label,
)

CELL_FILE = ROOT / "src" / "models" / "heart" / "cells" / "ten_tusscher_2006.mmt"
VOLTAGE_RATE = "dot(V) = -("
DT_MS, SPACING_MM, DIFFUSIVITY_MM2_PER_MS = 0.02, 0.25, 0.154
PEER_CELLS, PEER_MS = 530, 400
TURNS = 5


@dataclass(frozen=True)
class Protocol:
    """Sets a sheet in motion: at rest all cells read one row of a table, which is quicker."""

    side: int
    scale: dict[str, float]
    stimuli: list[dict[str, Any]]
    untimed_ms: int
    timed_ms: int


def pulse(start_ms: float, **place: Any) -> dict[str, Any]:
    return {"start": f"{start_ms} ms", "duration": "2 ms", **place}


def point(x: float, y: float) -> list[str]:
    return [f"{x} mm", f"{y} mm"]


# Strong potassium currents cut a beat to some 25 ms, with the same arithmetic in each step. Rings
# from sixteen sites then soon hold every phase of it.
SITES = [point(16 + 32 * (n % 4), 16 + 32 * (n // 4)) for n in range(16)]
RINGS = Protocol(
    side=512,
    scale={"g_Kr": 100, "g_Ks": 100},
    stimuli=[pulse(n / 2, sphere={"centre": at, "radius": "3 mm"}) for n, at in enumerate(SITES)],
    untimed_ms=26,
    timed_ms=6,
)
SPIRAL = Protocol(
    side=1024,
    scale={},
    stimuli=[
        pulse(0, box={"from": point(0, 0), "to": point(1, 256)}),
        pulse(370, box={"from": point(0, 0), "to": point(64, 128)}),
    ],
    untimed_ms=1000,
    timed_ms=250,
)


def cell_with(current: str, components: str) -> str:
    text = CELL_FILE.read_text(encoding="utf-8")
    if text.count(VOLTAGE_RATE) != 1:
        raise ValueError(f'{CELL_FILE} should have "{VOLTAGE_RATE}" once')
    return text.replace(VOLTAGE_RATE, f"{VOLTAGE_RATE}{current} + ") + components


def scenario_of(protocol: Protocol, precision: str, cell: str) -> dict[str, Any]:
    length, diffusivity = protocol.side * SPACING_MM, f"{DIFFUSIVITY_MM2_PER_MS} mm^2/ms"
    return {
        "model": "heart",
        "duration": f"{protocol.untimed_ms} ms",
        "tissue": {
            "shape": "box",
            "size": point(length, length),
            "spacing": f"{SPACING_MM} mm",
            "conductivity": {"along": diffusivity, "across": diffusivity},
        },
        "cell": {"model": cell, "scale": protocol.scale},
        "stimuli": protocol.stimuli,
        "solver": {"method": "rush_larsen", "dt": f"{DT_MS} ms", "precision": precision},
        "output": {"fields": "never", "checkpoint": f"{protocol.untimed_ms} ms"},
    }


class Sheet:
    """Runs the untimed part once. Each timing is a branch from its checkpoint."""

    def __init__(self, scratch: str, kind: str, precision: str, from_file: bool = False) -> None:
        self.kind, self.protocol = kind, RINGS if kind == "cpu" else SPIRAL
        folder = Path(tempfile.mkdtemp(dir=scratch))
        # Tela knows a built-in cell by its equations, so the file has a faint leak as well.
        (folder / "leaky.mmt").write_text(cell_with("1e-9 * V", ""), encoding="utf-8")
        cell = "leaky.mmt" if from_file else "ten_tusscher_2006"
        (folder / "sheet.yaml").write_text(json.dumps(scenario_of(self.protocol, precision, cell)))
        self.start = folder / "start"
        launch("run", folder / "sheet.yaml", f"--device={kind}", f"--out={self.start}")

    def excited_share(self) -> float:
        with (self.start / "series.csv").open(encoding="utf-8") as series:
            return float(list(csv.DictReader(series))[-1]["excited_fraction"])

    def time(self, *flags: str) -> Any:
        end = f"--set=duration={self.protocol.untimed_ms + self.protocol.timed_ms}ms"
        flags += (f"--device={self.kind}", end, "--set=output.checkpoint=never")
        return launch("resume", self.start, *flags)[0]


def speed_of(summary: Any) -> float:
    steps = summary["steps"] - (summary.get("resumed_at_step") or 0)
    return float(summary["results"]["cells"] * steps / summary["step_s"])


def quickest(kind: str, run: Callable[[], Any]) -> Any:
    return max((run() for _ in range(TURNS if kind == "cpu" else 1)), key=speed_of)


def print_case(name: str, summary: Any, excited: str = "") -> None:
    results = summary["results"]
    print_row(
        f"{name}, {results['precision']}",
        results["cells"],
        excited,
        f"{speed_of(summary):.3g}",
        time_label(summary["step_s"]),
        time_label(summary["setup_s"]),
    )


def print_sheet(name: str, sheet: Sheet) -> None:
    side, summary = sheet.protocol.side, quickest(sheet.kind, sheet.time)
    print_case(f"{side} x {side}, {name}", summary, f"{100 * sheet.excited_share():.0f} %")


def time_example(name: str, kind: str, *flags: str) -> Any:
    flags += (f"--device={kind}", "--set=output.fields=never")
    return quickest(kind, lambda: launch("run", example_file(f"heart/{name}"), *flags)[0])


def myokit_timer() -> Callable[[], float]:
    """Compiles the strand. What it returns times one beat, in cell-steps a second."""
    import myokit

    bindings = "\n[drive]\npace = 0 bind pace\ni_diff = 0 bind diffusion_current\n"
    model = myokit.parse_model(cell_with("drive.i_diff - 50 * drive.pace", bindings))
    strand = myokit.Simulation1d(model, myokit.pacing.blocktrain(1000, 2), PEER_CELLS, rl=True)
    strand.set_step_size(DT_MS)
    strand.set_conductance(DIFFUSIVITY_MM2_PER_MS / SPACING_MM**2)

    def time_beat() -> float:
        strand.reset()
        start = time.perf_counter()
        strand.run(PEER_MS, log=myokit.LOG_NONE)
        return PEER_CELLS * PEER_MS / DT_MS / (time.perf_counter() - start)

    return time_beat


def in_turns_with_myokit(sheet: Sheet) -> tuple[float, float]:
    """Tela's speed and Myokit's. They take turns, so that both meet the same drift."""
    time_myokit = myokit_timer()
    ours, theirs = zip(
        *[(speed_of(sheet.time()), time_myokit()) for _ in range(TURNS)], strict=True
    )
    return max(ours), max(theirs)


def report(device: Device) -> None:
    kind = device.kind
    print_table("heart", "cells", "excited", "cell-steps a second", "timed steps", "set-up")
    with tempfile.TemporaryDirectory() as scratch:
        print_sheet("built in", Sheet(scratch, kind, "single"))
        print_sheet("built in", Sheet(scratch, kind, "double"))
        if kind == "cuda":
            print_case("Niederer's slab", time_example("niederer", kind))
            print_case("the fibre", time_example("fibre", kind))
            return
        from_file = Sheet(scratch, kind, "single", from_file=True)
        print_sheet("a compiled file", from_file)
        with mock.patch.dict(ENVIRONMENT, TELA_CC="none", TELA_CACHE="none"):
            print_sheet("the evaluator", from_file)
        print_case("the fibre, one thread", time_example("fibre", kind, "--threads=1"))


if __name__ == "__main__":
    report_on_chosen(report, __doc__)

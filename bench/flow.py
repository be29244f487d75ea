"""Times the flow model on a vessel with its real walls and openings.

For cases.py it also times lbmpy on a full box, if the Python that LBMPY_PYTHON names, or else this
one, has version 1.3 of it.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from measure import (
    ROOT,
    Device,
    example_file,
    launch,
    print_row,
    print_table,
    report_on_chosen,
    time_label,
)

ILIAC = ROOT.parent / "shared" / "scenarios" / "flow" / "iliac.yaml"
SCENARIO = ILIAC if ILIAC.is_file() else example_file("flow/fork")
# The spacing in mm, and a duration that is long enough to hold several samples of the wall.
SIZES = {"cpu": [(0.5, "0.06s")], "cuda": [(0.25, "0.2s"), (0.5, "0.2s")]}
OPTIONS = ("storage=fp32", "storage=fp16", "collision=bgk")
PEER_CASES = ("160 aa", "160 esotwist", "256 aa")
TURNS = 3


def spacing_mm(in_aorta: float) -> float:
    """The fork has about as many nodes at a seventh of the aorta's spacing."""
    return in_aorta if SCENARIO == ILIAC else in_aorta / 7


def time_tela(
    device: str,
    spacing: float,
    duration: str,
    option: str = OPTIONS[0],
    flags: tuple[str, ...] = (),
) -> Any:
    changes = [f"duration={duration}", f"lattice.{option}", "convergence=0", "output.fields=never"]
    changes += [f"lattice.spacing={spacing_mm(spacing)}mm"]
    return launch(
        "run", SCENARIO, f"--device={device}", *flags, *(f"--set={each}" for each in changes)
    )[0]


def speed_of(summary: Any) -> float:
    return 1e-6 * float(summary["results"]["fluid_nodes"] * summary["steps"] / summary["step_s"])


def time_lbmpy(threads: int) -> float | None:
    python = os.environ.get("LBMPY_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import lbmpy"], capture_output=True, check=False).returncode:
        return None
    orders = "".join(f"{case} {threads}\n" * 2 for case in PEER_CASES)
    command = [python, str(Path(__file__).with_name("lbmpy_box.py"))]
    return max(map(float, subprocess.check_output(command, input=orders, text=True).split()))


def in_turns_with_lbmpy(device: Device) -> tuple[float, float] | None:
    """Tela's MFLUPS and lbmpy's. They take turns, so that both meet the same drift."""
    ours, theirs = [], []
    for _ in range(TURNS):
        if (speed := time_lbmpy(device.threads)) is None:
            return None
        theirs.append(speed)
        ours.append(speed_of(time_tela("cpu", *SIZES["cpu"][0])))
    return statistics.median(ours), statistics.median(theirs)


def report(device: Device) -> None:
    headings = ("nodes", "MFLUPS", "for each GB/s of copy", "bytes a node", "set-up")
    print_table(SCENARIO.stem, *headings)
    for spacing, duration in SIZES[device.kind]:
        for option in OPTIONS:
            summary = time_tela(device.kind, spacing, duration, option)
            nodes = summary["results"]["fluid_nodes"]
            print_row(
                f"{summary['derived']['spacing_mm']:.3g} mm, {option.split('=')[1]}",
                f"{nodes / 1e6:.2f} M",
                f"{speed_of(summary):.0f}",
                f"{speed_of(summary) / (device.copy_bytes_per_s / 1e9):.1f}",
                f"{summary['peak_bytes'] / nodes:.0f}",
                time_label(summary["setup_s"]),
            )


if __name__ == "__main__":
    report_on_chosen(report, __doc__)

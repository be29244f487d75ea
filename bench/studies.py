"""Times a sweep of replicates of the rat's wound, against the stepping in its runs."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from measure import (
    PROGRAM,
    Device,
    example_file,
    print_row,
    print_table,
    report_on_chosen,
    time_label,
)

REPLICATES = {"cuda": 1000, "cpu": 200}
MOST_ON_A_CARD = 16


def stepping_s(folder: Path) -> float:
    total = 0.0
    for path in folder.glob("finished/*.run"):
        with path.open("rb") as file:
            total += json.loads(file.readline())["step_s"]
    return total


def jobs_for(device: Device) -> int:
    return device.threads if device.kind == "cpu" else MOST_ON_A_CARD


def time_sweep(device: Device) -> tuple[float, float]:
    """The whole command, and each job's stepping."""
    count, jobs = REPLICATES[device.kind], jobs_for(device)
    with tempfile.TemporaryDirectory() as scratch:
        study, folder = Path(scratch) / "rats.yaml", Path(scratch) / "rats"
        scenario = json.dumps(str(example_file("wound/rat")))
        study.write_text(f"scenario: {scenario}\nreplicates: {count}\n")
        flags = (f"--out={folder}", f"--device={device.kind}", f"--jobs={jobs}", "--quiet")
        start = time.perf_counter()
        subprocess.check_call([str(PROGRAM), "sweep", str(study), *flags])
        whole_s = time.perf_counter() - start
        return whole_s, stepping_s(folder) / jobs


def report(device: Device) -> None:
    count, jobs = REPLICATES[device.kind], jobs_for(device)
    whole_s, share_s = time_sweep(device)
    print_table("sweep", "at a time", "whole", "each job's stepping", "more than that")
    more = f"{100 * (whole_s / share_s - 1):.1f} %"
    print_row(f"{count} of wound/rat", jobs, time_label(whole_s), time_label(share_s), more)


if __name__ == "__main__":
    report_on_chosen(report, __doc__, say_copy_rate=False)

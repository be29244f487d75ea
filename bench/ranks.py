"""Times two ranks beside two threads, and a checkpoint beside a copy of its file."""

import os
import shutil
import tempfile
import time
from pathlib import Path

from measure import (
    cost_of,
    example_file,
    has_ranks,
    launch,
    memory_label,
    print_row,
    print_table,
    time_label,
)

# Each with a time at which it is about at its largest.
EXAMPLES = {"wound/human": "4d", "lung/paper": "12d"}


def compare_with_threads(examples: list[str]) -> None:
    print_table("case", "2 threads", "memory", "2 ranks", "each", "speed ratio", "memory ratio")
    for example in examples:
        threads = cost_of(example, "cpu", "--threads=2")
        shared = cost_of(example, "cpu", "--threads=1", ranks=2)
        print_row(
            example,
            time_label(threads.stepping_s),
            memory_label(threads),
            time_label(shared.stepping_s),
            memory_label(shared),
            f"{threads.stepping_s / shared.stepping_s:.2f}",
            f"{shared.memory_bytes / threads.memory_bytes:.2f}",
        )


def time_to_copy(file: Path) -> float:
    """In pieces, since a child's peak memory is never counted as less than its parent's."""
    start = time.perf_counter()
    with file.open("rb") as original, file.with_suffix(".copy").open("wb") as copy:
        shutil.copyfileobj(original, copy, 1 << 20)
        copy.flush()
        os.fsync(copy.fileno())
    return time.perf_counter() - start


def time_checkpoints(examples: list[str], device: str) -> None:
    print_table("case", "at", "checkpoint", "size", "copying it", "resuming")
    for example in examples:
        moment = EXAMPLES[example]
        options = [f"--device={device}", "--set=output.fields=never"]
        with tempfile.TemporaryDirectory() as folder:
            plan = [f"--set=duration={moment}", f"--set=output.checkpoint={moment}"]
            written, _ = launch("run", example_file(example), f"--out={folder}", *options, *plan)
            (file,) = Path(folder).glob("checkpoints/*.h5")
            resumed, _ = launch("resume", folder, *options)
            print_row(
                example,
                moment,
                time_label(written["checkpoint_s"]),
                f"{file.stat().st_size / 1e6:.0f} MB",
                time_label(time_to_copy(file)),
                time_label(resumed["setup_s"]),
            )


def report(device: str, match: str) -> None:
    examples = [example for example in EXAMPLES if match in example]
    if not examples:
        return
    time_checkpoints(examples, device)
    if device != "cpu":
        return
    if has_ranks():
        compare_with_threads(examples)
    else:
        print("\nRanks are left out: this build has no MPI, or there is no mpirun.")

"""Times two ranks beside two threads, and a checkpoint beside a copy of its file."""

import os
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from measure import (
    example_file,
    has_ranks,
    launch,
    memory_label,
    print_row,
    print_table,
    time_label,
)

# Each with the day of its timed checkpoint, and its last day.
EXAMPLES = {"wound/human": (4, 14), "lung/paper": (12, 23)}


@dataclass
class Contender:
    """A run that goes on a day at a time."""

    example: str
    folder: Path
    ranks: int
    stepping_s: float = 0
    memory_bytes: float = 0

    def run_to(self, day: int) -> None:
        start = ["run", example_file(self.example), "--set=output.fields=never"]
        task = ["resume", self.folder] if self.folder.exists() else start
        plan = [f"--out={self.folder}", f"--set=duration={day}d", "--set=output.checkpoint=1d"]
        options = ["--device=cpu", f"--threads={2 // self.ranks}"]
        summary, resident = launch(*task, *plan, *options, ranks=self.ranks)
        self.stepping_s += summary["step_s"]
        self.memory_bytes = max(self.memory_bytes, resident)


def compare_with_threads(examples: list[str]) -> None:
    """The two take turns, since shared cores change speed by more than they differ."""
    print_table("case", "2 threads", "memory", "2 ranks", "each", "speed ratio", "memory ratio")
    for example in examples:
        with tempfile.TemporaryDirectory() as scratch:
            alone, shared = both = [Contender(example, Path(scratch, f"{n}"), n) for n in (1, 2)]
            for day in range(1, EXAMPLES[example][1] + 1):
                for contender in both if day % 2 else reversed(both):
                    contender.run_to(day)
        print_row(
            example,
            time_label(alone.stepping_s),
            memory_label(alone.memory_bytes),
            time_label(shared.stepping_s),
            memory_label(shared.memory_bytes),
            f"{alone.stepping_s / shared.stepping_s:.2f}",
            f"{shared.memory_bytes / alone.memory_bytes:.2f}",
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
        moment = f"{EXAMPLES[example][0]}d"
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

"""Runs the program as a user would, and reads what that cost."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("TELA_PROGRAM", ROOT / "build" / "tela"))

# Open MPI 4 and 5 need leave to run as root and on more ranks than cores.
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    **os.environ,
}


@dataclass(frozen=True)
class Device:
    kind: str
    name: str
    threads: int
    copy_bytes_per_s: float
    operations_per_s: float

    @property
    def title(self) -> str:
        return f"{self.name}, {self.threads} threads" if self.kind == "cpu" else self.name


@dataclass(frozen=True)
class Cost:
    steps: int
    stepping_s: float
    setup_s: float
    memory_bytes: float
    """The whole process on a CPU, and the state on a GPU."""

    @property
    def step_s(self) -> float:
        return self.stepping_s / self.steps

    def since(self, earlier: "Cost") -> "Cost":
        """Of the steps that this run took after those of a shorter one."""
        steps, stepping_s = self.steps - earlier.steps, self.stepping_s - earlier.stepping_s
        return Cost(steps, stepping_s, self.setup_s, self.memory_bytes)


def devices() -> list[Device]:
    listing = subprocess.check_output([PROGRAM.parent / "bench_limits"], text=True)
    rows = [line.split("\t") for line in listing.splitlines()]
    return [
        Device(kind, name, int(threads), *map(float, rates)) for kind, name, threads, *rates in rows
    ]


def device_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("device", choices=("cpu", "cuda"))
    return parser


def report_on_chosen(
    report: Callable[[Device], None], description: str | None, say_copy_rate: bool = True
) -> None:
    """Reports on each device of the kind that the command line names."""
    kind = device_parser(description).parse_args().device
    for device in devices():
        if device.kind == kind:
            if say_copy_rate:
                print(f"{device.name}: copies {device.copy_bytes_per_s / 1e9:.0f} GB/s")
            report(device)


def launch(*arguments: object, ranks: int = 1) -> tuple[dict[str, Any], float]:
    """Runs `tela run` or `tela resume`, and gives the summary and the fullest process's memory."""
    command = [str(PROGRAM), *map(str, arguments), "--quiet"]
    if ranks > 1:
        command = ["mpirun", "-n", str(ranks), *command]
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as said:
        named = [word.removeprefix("--out=") for word in command if word.startswith("--out=")]
        folder = Path(named[0] if named else scratch)
        command += [] if named else [f"--out={folder}"]
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stderr=said, env=ENVIRONMENT
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            said.seek(0)
            sys.exit(f"{said.read()}failed: {' '.join(command)}")
        summary = json.loads((folder / "summary.json").read_text())
    return summary, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def example_file(example: str) -> Path:
    return ROOT / "examples" / f"{example}.yaml"


def has_ranks() -> bool:
    version = subprocess.check_output([PROGRAM, "--version"], text=True)
    return "with MPI" in version and shutil.which("mpirun") is not None


def run_once(example: str, device: str, flags: tuple[str, ...]) -> Cost:
    options = (f"--device={device}", "--set=output.fields=never", *flags)
    summary, resident = launch("run", example_file(example), *options)
    memory = resident if device == "cpu" else summary["peak_bytes"]
    return Cost(summary["steps"], summary["step_s"], summary["setup_s"], memory)


@cache
def cost_of(example: str, device: str, *flags: str) -> Cost:
    """Of the median run, out of as many as fit in a few seconds."""
    costs: list[Cost] = []
    start = os.times().elapsed
    while len(costs) < 5 and os.times().elapsed < start + 5:
        costs.append(run_once(example, device, flags))
    return sorted(costs, key=lambda cost: cost.step_s)[len(costs) // 2]


def time_label(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def memory_label(size: float) -> str:
    return f"{size / 1e6:.0f} MB"


def print_table(*headings: str) -> None:
    print()
    print_row(*headings)
    print_row(*["---"] * len(headings))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

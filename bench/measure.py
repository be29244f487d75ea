"""Runs the program as a user would, and reads what that cost."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("TELA_PROGRAM", ROOT / "build" / "tela"))


@dataclass(frozen=True)
class Device:
    kind: str
    name: str
    threads: int
    copy_bytes_per_s: float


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
    listing = subprocess.check_output([PROGRAM.parent / "bench_copy"], text=True)
    rows = [line.split("\t") for line in listing.splitlines()]
    return [Device(kind, name, int(threads), float(rate)) for kind, name, threads, rate in rows]


def run_once(example: str, device: str, flags: tuple[str, ...]) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        command = [str(PROGRAM), "run", str(ROOT / "examples" / f"{example}.yaml"), "--quiet"]
        command += [f"--out={folder}", f"--device={device}", "--set=output.fields=never", *flags]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"failed: {' '.join(command)}")
        summary = json.loads((Path(folder) / "summary.json").read_text())
    resident = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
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

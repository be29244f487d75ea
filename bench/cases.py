"""The headline cases. Each is timed beside a peer, or a stated baseline if none is installed."""

import importlib.util
import statistics
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

import flow
import heart
import studies
import tumour
from measure import ROOT, Device, cost_of, example_file, launch, time_label


@dataclass(frozen=True)
class Work:
    """The least that a case must do, by count: docs/performance.md gives the reasons."""

    bytes: float
    operations: float

    def times(self, count: float) -> "Work":
        return Work(count * self.bytes, count * self.operations)

    def floor_s(self, device: Device) -> float:
        return max(self.bytes / device.copy_bytes_per_s, self.operations / device.operations_per_s)


@dataclass(frozen=True)
class Result:
    figure: str
    seconds: float
    work: Work | None
    """Of those seconds."""
    beside: str
    speed_ratio: float


WOUND_STEP = Work(2 * (0.5 * 154e6 + 16 * 2.7e6), 100 * 14.9e6)
LUNG_VOXEL_STEP = Work(16, 26)
LUNG_VOXEL_STEPS = {"paper": 1.6e11, "one-focus": 1e10}  # of awake tiles, roughly
FLOW_NODE_STEP = Work(80, 215)
# A GPU keeps the states for ten steps, fuses sums and has its own exp and log.
HEART_CELL_STEP = {"cpu": Work(152, 520), "cuda": Work(15, 330)}
TUMOUR_CELL_STEP = Work(4000, 8000)
CONTACTS_CELL = Work(400, 800)

UNTUNED = "one CPU thread, no AVX"
UNTUNED_FLAGS = "--threads=1", "--simd=baseline"


def over_untuned(example: str, device: Device, *flags: str) -> float:
    """The flags cut the case short for both, since the baseline would take too long."""
    theirs = cost_of(example, "cpu", *flags, *UNTUNED_FLAGS)
    return theirs.step_s / cost_of(example, device.kind, *flags).step_s


def time_wound(device: Device) -> Result:
    step_s = cost_of("wound/human", device.kind).step_s
    ratio = over_untuned("wound/human", device, "--set=duration=2h")
    return Result(
        f"{time_label(step_s)} a step", step_s, WOUND_STEP, f"{UNTUNED}, over the first 2 h", ratio
    )


def time_lung(device: Device, name: str, days: int) -> Result:
    seconds = cost_of(f"lung/{name}", device.kind).stepping_s
    ratio = over_untuned(f"lung/{name}", device, f"--set=duration={days}d")
    work = LUNG_VOXEL_STEP.times(LUNG_VOXEL_STEPS[name])
    if device.kind == "cpu" or name == "one-focus":
        work = Work(work.bytes / 64, work.operations)  # if a lesion stays in the cache for an epoch
    return Result(time_label(seconds), seconds, work, f"{UNTUNED}, over the first {days} d", ratio)


def time_flow(device: Device) -> Result:
    size = flow.SIZES[device.kind][0]
    in_turns = flow.in_turns_with_lbmpy(device) if device.kind == "cpu" else None
    speed, theirs = in_turns or (flow.speed_of(flow.time_tela(device.kind, *size)), 0)
    beside = f"lbmpy on an empty box: {theirs:.0f} MFLUPS"
    if not in_turns:
        brief = flow.time_tela("cpu", 0.5, "0.2ms", flags=UNTUNED_FLAGS)
        beside, theirs = f"{UNTUNED}, at {flow.spacing_mm(0.5):.2g} mm", flow.speed_of(brief)
    figure = f"{speed:,.0f} MFLUPS at {flow.spacing_mm(size[0]):.2g} mm"
    return Result(figure, 1e-6 / speed, FLOW_NODE_STEP, beside, speed / theirs)


def time_heart(device: Device) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        sheet = heart.Sheet(scratch, device.kind, "single")
        if importlib.util.find_spec("myokit"):
            speed, theirs = heart.in_turns_with_myokit(sheet)
            beside = f"Myokit, one thread, double: {theirs:.3g} a second"
        else:
            speed = heart.speed_of(heart.quickest(device.kind, sheet.time))
            flags = "--device=cpu", "--set=duration=2ms", "--set=output.fields=never"
            brief = launch("run", example_file("heart/niederer"), *flags, *UNTUNED_FLAGS)[0]
            beside, theirs = f"{UNTUNED}, on a slab", heart.speed_of(brief)
    figure = f"{speed:.3g} cell-steps a second"
    return Result(figure, 1 / speed, HEART_CELL_STEP[device.kind], beside, speed / theirs)


def time_tumour(device: Device) -> Result:
    summary = launch("run", example_file("tumour/spheroid"), f"--device={device.kind}")[0]
    seconds, work = summary["step_s"], TUMOUR_CELL_STEP.times(summary["results"]["cell_steps"])
    figure = f"{time_label(seconds)}; {time_label(summary['wall_s'])} with its files"
    ratio = over_untuned("tumour/spheroid", device, "--set=duration=13d")
    return Result(figure, seconds, work, f"{UNTUNED}, over the first 13 d", ratio)


def time_contacts(device: Device) -> Result:
    ours, trees = tumour.in_turns_with_scipy(device.kind)
    seconds = statistics.median(ours)
    theirs = statistics.median(trees) if trees else 0
    beside = (
        f"SciPy's cKDTree, one thread: {time_label(theirs)}" if trees else "SciPy is not installed"
    )
    work = CONTACTS_CELL.times(tumour.CELLS)
    return Result(time_label(seconds), seconds, work, beside, theirs / seconds)


def time_rules(device: Device) -> Result:
    flags = f"--device={device.kind}", "--set=output.fields=never"
    summary = launch("run", ROOT / "bench" / "five-rules.yaml", *flags)[0]
    step_s = summary["step_s"] / summary["steps"]
    plain_s = cost_of("wound/human", device.kind).step_s
    return Result(f"{time_label(step_s)} a step", step_s, WOUND_STEP, "no rules", plain_s / step_s)


def time_sweep(device: Device) -> Result:
    count, seconds = studies.REPLICATES[device.kind], studies.time_sweep(device)[0]
    alone = cost_of("wound/rat", device.kind, "--threads=1").stepping_s
    figure = f"{time_label(seconds)} for {count:,}"
    return Result(figure, seconds, None, "their steps, one at a time", count * alone / seconds)


CASES: dict[str, Callable[[Device], Result]] = {
    "wound/human": time_wound,
    "wound/human with rules": time_rules,
    "wound/rat, a sweep": time_sweep,
    "lung/paper": lambda device: time_lung(device, "paper", 2),
    "lung/one-focus": lambda device: time_lung(device, "one-focus", 5),
    f"flow/{flow.SCENARIO.stem}": time_flow,
    "heart, a sheet": time_heart,
    "tumour/spheroid": time_tumour,
    "tumour, sort and contacts": time_contacts,
}

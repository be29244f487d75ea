"""Prints the figures behind those of run.py: smaller cases, other options, ranks and the viewer."""

import argparse
from dataclasses import dataclass

import flow
import heart
import input_shapes
import inputs
import ranks
import studies
import tumour
from measure import Device, cost_of, devices, memory_label, time_label

import plan
import view


@dataclass(frozen=True)
class Baseline:
    title: str
    flags: tuple[str, ...]
    on_cpu: bool = False


@dataclass(frozen=True)
class Case:
    title: str
    example: str
    baseline: Baseline
    flags: tuple[str, ...] = ()
    long: bool = False
    gpu_only: bool = False
    after: str = ""
    """Only the steps after this time count."""


UNTUNED = Baseline("1 CPU thread, no AVX", ("--threads=1", "--simd=baseline"), on_cpu=True)
EXACT = Baseline("exact diffusion", ("--set=diffusion.method=exact",))
SMALLER = Baseline(
    "a tenth of the fold",
    (
        "--set=tissue.size=[1.65 mm, 6.59 mm, 4.77 mm]",
        "--set=wound.size=[1 mm, 1.58 mm, 0.79 mm]",
    ),
)
SPARSER = Baseline("a tenth of the cells", ("--set=cells.per_agent=10",))
ONE_FOCUS = Baseline("one focus", ("--set=infection.foci=1",))
SMALL_BLOCK = Baseline("a 2 mm block", ("--set=tissue.size=[2 mm, 2 mm, 2 mm]",))

CASES = [
    Case("rat", "wound/rat", UNTUNED),
    Case("biopsy", "wound/biopsy", UNTUNED),
    Case("biopsy, 1 d", "wound/biopsy", EXACT, ("--set=duration=1d",)),
    Case("human-2d", "wound/human-2d", UNTUNED),
    Case("human, 6 h", "wound/human", UNTUNED, ("--set=duration=6h",)),
    Case("human", "wound/human", SMALLER, long=True),
    Case("human", "wound/human", SPARSER, long=True),
    Case("quick", "lung/quick", UNTUNED),
    Case("one-focus", "lung/one-focus", UNTUNED),
    Case("whole-lung", "lung/whole-lung", SMALL_BLOCK),
    Case("with T cells", "lung/whole-lung", SMALL_BLOCK, ("--set=t_cells.delay=6h",)),
    Case("paper", "lung/paper", ONE_FOCUS, long=True),
    Case(
        "full sheet", "lung/many-foci", ONE_FOCUS, ("--set=duration=6d",), gpu_only=True, after="5d"
    ),
]

ROW = "| {:<12} | {:>9} | {:>9} | {:>7} | {:>8} | {:<21} | {:>9} | {:>8} | {:>10} |"


def row_of(case: Case, device: Device) -> str:
    ours = cost_of(case.example, device.kind, *case.flags)
    if case.after:
        ours = ours.since(cost_of(case.example, device.kind, f"--set=duration={case.after}"))
    where = "cpu" if case.baseline.on_cpu else device.kind
    theirs = cost_of(case.example, where, *case.flags, *case.baseline.flags)
    return ROW.format(
        case.title,
        time_label(ours.stepping_s),
        time_label(ours.step_s),
        time_label(ours.setup_s),
        memory_label(ours.memory_bytes),
        case.baseline.title,
        time_label(theirs.step_s),
        memory_label(theirs.memory_bytes),
        f"{ours.step_s / theirs.step_s:.3g}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], help="only this one")
    parser.add_argument("--short", action="store_true", help="leave out what takes minutes")
    parser.add_argument(
        "match", nargs="?", default="", help="only examples with this in their name"
    )
    arguments = parser.parse_args()
    cases = [
        case
        for case in CASES
        if arguments.match in case.example and not (arguments.short and case.long)
    ]

    chosen = [device for device in devices() if arguments.device in (None, device.kind)]
    if not chosen:
        parser.error("there is no GPU here that this build can use")
    for device in chosen:
        print(f"\n{device.title}: copies {device.copy_bytes_per_s / 1e9:.0f} GB/s\n")
        print(
            ROW.format(
                "case",
                "all steps",
                "step",
                "set-up",
                "memory",
                "baseline",
                "its step",
                "memory",
                "time ratio",
            )
        )
        print(ROW.format(*["---"] * 9))
        for case in cases:
            if device.kind == "cuda" or not case.gpu_only:
                print(row_of(case, device), flush=True)
        if not arguments.short:
            ranks.report(device.kind, arguments.match)
        if not arguments.short and arguments.match in "wound/human":
            view.report(device.kind)
        if not arguments.short and arguments.match in "tumour":
            tumour.report(device)
        if not arguments.short and arguments.match in "flow":
            flow.report(device)
        if not arguments.short and arguments.match in "heart":
            heart.report(device)
        if not arguments.short and arguments.match in "plan":
            plan.report(device.kind)
        if not arguments.short and arguments.match in "studies":
            studies.report(device)
        if not arguments.short and arguments.match in "inputs" and device.kind == "cpu":
            inputs.report(inputs.INPUTS + input_shapes.INPUTS)


if __name__ == "__main__":
    main()

"""Counts what 1 to 64 ranks send each other, and how evenly they share the work.

Nothing here is timed, so it gives the same figures on a laptop as on a cluster.
"""

import argparse
import math
import tempfile
from collections.abc import Callable
from functools import cache

from measure import example_file, has_ranks, launch, print_row, print_table

RANKS = (1, 2, 4, 8, 16, 32, 64)
OPTIONS = ("--device=cpu", "--threads=1", "--set=output.fields=never")


def wound_strong(ranks: int) -> list[object]:
    """The human fold's first day."""
    return ["run", example_file("wound/human"), "--set=duration=1d"]


def wound_weak(ranks: int) -> list[object]:
    """The same, with a 64th of the fold and of its wound for each rank."""
    scale = math.sqrt(ranks / 64)
    return [
        *wound_strong(ranks),
        f"--set=tissue.size=[1.65 mm, {20.85 * scale} mm, {15.09 * scale} mm]",
        f"--set=wound.size=[1 mm, {5 * scale} mm, {2.5 * scale} mm]",
    ]


@cache
def lung_on_day_10() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory()
    plan = ("--set=duration=10d", "--set=output.checkpoint=10d")
    launch("run", example_file("lung/paper"), f"--out={folder.name}", *plan)
    return folder


def lung_strong(ranks: int) -> list[object]:
    """The eleventh day of the paper's 16 lesions."""
    return ["resume", lung_on_day_10().name, "--set=duration=11d", "--set=output.checkpoint=never"]


def lung_weak(ranks: int) -> list[object]:
    """The first four days of one lesion for each rank, with T cells from the third."""
    across = 2 ** math.ceil(math.log2(ranks) / 2)
    places = [(10 * (i % across) + 5, 10 * (i // across) + 5) for i in range(ranks)]
    sites = ", ".join(f"{{position: [{x} mm, {y} mm]}}" for x, y in places)
    return [
        "run",
        example_file("lung/paper"),
        f"--set=tissue.size=[{10 * across} mm, {10 * ranks // across} mm]",
        "--set=infection.foci=0",
        f"--set=infection.sites=[{sites}]",
        "--set=t_cells.delay=2d",
        "--set=duration=4d",
    ]


def lung_whole(ranks: int) -> list[object]:
    """All 23 days of the paper's case."""
    return ["run", example_file("lung/paper")]


STUDIES: list[tuple[Callable[[int], list[object]], tuple[int, ...]]] = [
    (wound_strong, RANKS),
    (wound_weak, RANKS),
    (lung_strong, RANKS),
    (lung_weak, RANKS),
    (lung_whole, (16,)),
]


def count(arguments: list[object], ranks: int) -> None:
    summary, _ = launch(*arguments, *OPTIONS, ranks=ranks)
    balance = summary["balance"]
    print_row(
        ranks,
        f"{balance['bytes_per_step'] / 1e3:,.0f}",
        f"{balance['messages_per_step']:.1f}",
        f"{balance['rounds_per_step']:.2f}",
        f"{balance['fullest_share'] * ranks:.3f}",
        f"{balance['fullest_peak_bytes'] / 1e6:.0f}",
        balance["rebalances"],
        summary["state_hash"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("match", nargs="?", default="", help="only studies with this in their name")
    arguments = parser.parse_args()
    if not has_ranks():
        parser.error("this build has no MPI, or there is no mpirun")
    for study, counts in STUDIES:
        if arguments.match not in study.__name__:
            continue
        print(f"\n{study.__name__}: {study.__doc__}")
        print_table(
            "ranks",
            "kB a step",
            "messages",
            "rounds",
            "fullest / even",
            "its MB",
            "rebalances",
            "state_hash",
        )
        for ranks in counts:
            count(study(ranks), ranks)


if __name__ == "__main__":
    main()

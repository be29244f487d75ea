"""Times the tumour model to 1.5 million cells and its contact search, and for cases.py SciPy's."""

import subprocess
import time

import numpy as np
from measure import (
    PROGRAM,
    Device,
    example_file,
    launch,
    memory_label,
    print_row,
    print_table,
    report_on_chosen,
    time_label,
)
from numpy.typing import NDArray

CELLS = 1_000_000
NEWBORN_UM3, REST_DISTANCE, CONTACT_RANGE = 1250, 0.9047, 1.1
TURNS = 3


def close_packed_ball() -> NDArray[np.float32]:
    """Centres and radii as initial.cells gives them, from the middle outwards."""
    half = int((1.5 * CELLS / np.pi) ** (1 / 3)) + 2
    sites = np.mgrid[(slice(-half, half + 1),) * 3].reshape(3, -1).T
    sites = sites[sites.sum(axis=1) % 2 == 0]
    sites = sites[np.argsort((sites**2).sum(axis=1), kind="stable")[:CELLS]]
    ages = -np.log2(1 - np.random.default_rng(1).random(CELLS) / 2)
    radii = np.cbrt(3 * NEWBORN_UM3 * (1 + ages) / (4 * np.pi))
    scale = np.sqrt(2) * REST_DISTANCE * np.cbrt(3 * NEWBORN_UM3 / (4 * np.pi * np.log(2)))
    return np.column_stack([sites * scale, radii]).astype(np.float32)


def time_tela(spheres: NDArray[np.float32], device: str) -> tuple[float, int]:
    command = [str(PROGRAM.parent / "bench_contacts"), device, str(CONTACT_RANGE)]
    seconds, pairs = subprocess.check_output(command, input=spheres.tobytes()).split()
    return float(seconds), int(pairs)


def time_tree(spheres: NDArray[np.float32]) -> tuple[float, int] | None:
    try:
        from scipy.spatial import cKDTree  # type: ignore[import-untyped]
    except ImportError:
        return None
    centres, radii = spheres[:, :3].astype(float), spheres[:, 3].astype(float)
    start = time.perf_counter()
    tree = cKDTree(centres)
    one, other = tree.query_pairs(2 * CONTACT_RANGE * radii.max(), output_type="ndarray").T
    apart = centres[one] - centres[other]
    touch = np.einsum("ij,ij->i", apart, apart) < (CONTACT_RANGE * (radii[one] + radii[other])) ** 2
    return time.perf_counter() - start, int(touch.sum())


def in_turns_with_scipy(device: str) -> tuple[list[float], list[float]]:
    """Tela's times and SciPy's, if it is installed. Both meet the same drift."""
    spheres = close_packed_ball()
    turns = [(time_tela(spheres, device), time_tree(spheres)) for _ in range(TURNS)]
    for (_, pairs), tree in turns:
        # Rounding decides a pair that only just touches.
        if tree and abs(tree[1] - pairs) > 1e-5 * pairs:
            raise ValueError(f"Tela found {pairs} pairs, and SciPy {tree[1]}")
    return [ours[0] for ours, _ in turns], [tree[0] for _, tree in turns if tree]


def report(device: Device) -> None:
    summary, resident = launch("run", example_file("tumour/spheroid"), f"--device={device.kind}")
    results = summary["results"]
    print_table("cells", "day", "cell-steps", "stepping", "whole run", "each cell-step", "memory")
    print_row(
        results["cells"],
        f"{results['time_d']:.1f}",
        f"{results['cell_steps']:.3g}",
        time_label(summary["step_s"]),
        time_label(summary["wall_s"]),
        f"{1e9 * summary['step_s'] / results['cell_steps']:.3g} ns",
        memory_label(resident if device.kind == "cpu" else summary["peak_bytes"]),
    )


if __name__ == "__main__":
    report_on_chosen(report, __doc__)

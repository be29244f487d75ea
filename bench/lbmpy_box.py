"""Times lbmpy 1.3 on a full box with no walls: D3Q19, BGK, FP32, in place.

Each line of input names a variant, and gets back its millions of node updates a second.
"""

import sys
import time
from collections.abc import Callable

import lbmpy
import numpy as np
import pystencils
from lbmpy.advanced_streaming import Timestep
from pystencils.backends.simd_instruction_sets import get_supported_instruction_sets

TURN_S = 1


def box(side: int, pattern: str, threads: int) -> Callable[[], float]:
    data = pystencils.create_data_handling((side,) * 3, default_layout="fzyx")
    field = data.add_array("f", values_per_cell=19, dtype=np.float32, alignment=True)
    data.cpu_arrays["f"][...] = np.random.default_rng(1).uniform(-1e-3, 1e-3, (side + 2,) * 3 + (19,))
    vectors = {
        "instruction_set": get_supported_instruction_sets()[-1],
        "assume_inner_stride_one": True,
        "assume_aligned": True,
        "assume_sufficient_line_padding": True,
    }
    config = pystencils.CreateKernelConfig(
        data_type="float32", default_number_float="float32", cpu_openmp=threads, cpu_vectorize_info=vectors
    )
    kernels = [
        lbmpy.create_lb_function(
            lbm_config=lbmpy.LBMConfig(
                stencil=lbmpy.LBStencil(lbmpy.Stencil.D3Q19), relaxation_rate=1.8, streaming_pattern=pattern, timestep=parity
            ),
            lbm_optimisation=lbmpy.LBMOptimisation(symbolic_field=field, cse_global=True),
            config=config,
        )
        for parity in (Timestep.EVEN, Timestep.ODD)
    ]

    def turn() -> float:
        start, steps = time.perf_counter(), 0
        while time.perf_counter() < start + TURN_S:
            for kernel in kernels:
                data.run_kernel(kernel)
            steps += len(kernels)
        return 1e-6 * side**3 * steps / (time.perf_counter() - start)

    return turn


if __name__ == "__main__":
    boxes = {}
    for line in sys.stdin:
        if line not in boxes:
            side, pattern, threads = line.split()
            boxes[line] = box(int(side), pattern, int(threads))
        print(boxes[line](), flush=True)

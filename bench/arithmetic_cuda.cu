#include "device/loop.h"

extern "C" {
#include "arithmetic.h"
}

BENCH_LOOPS(bench_kernels_cuda)

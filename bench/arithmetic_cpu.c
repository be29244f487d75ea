#include "arithmetic.h"
#include "device/loop.h"

BENCH_LOOPS(TELA_CPU_KERNELS(bench_kernels))

#include "device/loop.h"
#include "space/halo_kernels.h"

TELA_HALO_LOOPS(TELA_CPU_KERNELS(tela_halo_kernels))

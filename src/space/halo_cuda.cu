#include "device/loop.h"

extern "C" {
#include "space/halo_kernels.h"
}

TELA_HALO_LOOPS(tela_halo_kernels_cuda)

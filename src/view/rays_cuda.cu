#include "device/loop.h"

extern "C" {
#include "view/kernels.h"
}

TELA_VIEW_LOOPS(tela_view_kernels_cuda)

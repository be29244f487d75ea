#include "device/loop.h"
#include "view/kernels.h"

TELA_VIEW_LOOPS(TELA_CPU_KERNELS(tela_view_kernels))

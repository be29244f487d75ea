#include "device/loop.h"
#include "models/tumour/kernels.h"

TUMOUR_LOOPS(TELA_LOOP, TELA_REDUCTION)

const tumour_kernels TELA_CPU_KERNELS(tumour_kernels) = {
    TUMOUR_LOOPS(TELA_LOOP_NAME, TELA_LOOP_NAME)};

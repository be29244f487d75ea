/* For tests that run on every device. */
#ifndef TELA_TESTS_DEVICES_H
#define TELA_TESTS_DEVICES_H

#include "check.h"
#include "device/device.h"

/* Skips the test, aloud, if it asks for a GPU and there is none. */
static inline tela_device *open_or_skip(const tela_options *options)
{
    tela_device *device = NULL;
    tela_error why = {""};
    if (tela_device_open(options, &device, &why) != TELA_OK &&
        options->device == TELA_DEVICE_CUDA) {
        print_message("%s\n", why.message);
        skip();
    }
    require(device, "%s", why.message);
    return device;
}

static const tela_options on_cpu = {.device = TELA_DEVICE_CPU, .threads = 2};
static const tela_options on_gpu = {.device = TELA_DEVICE_CUDA};

/* Two entries for a table of tests. Each gets its tela_options in *state. */
#define ON_EACH_DEVICE(test)                                 \
    {#test " on a CPU", test, NULL, NULL, (void *)&on_cpu},  \
    {                                                        \
#test " on a GPU", test, NULL, NULL, (void *)&on_gpu \
    }

#endif

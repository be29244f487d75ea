/* A diffusion with its device and boxes, for the tests of diffusion. */
#ifndef TELA_TESTS_DIFFUSION_RIG_H
#define TELA_TESTS_DIFFUSION_RIG_H

#include "devices.h"
#include "space/diffusion.h"

typedef struct {
    tela_device *device;
    tela_partition partition;
    tela_diffusion *diffusion;
} rig;

static inline tela_span lattice_of(const tela_diffusion_layout *layout)
{
    return (tela_span){.to = {layout->size[0], layout->size[1], layout->size[2]}};
}

static inline tela_span span_at(tela_point at)
{
    return (tela_span){{at.x, at.y, at.z}, {at.x + 1, at.y + 1, at.z + 1}};
}

static inline bool everywhere(const void *context, tela_point point)
{
    (void)context, (void)point;
    return true;
}

/* On one rank, watching every point. */
static inline rig open_rig(const tela_options *options, const tela_diffusion_layout *layout,
                           const tela_chemical_rates *rates)
{
    rig made = {open_or_skip(options)};
    assert_ok(tela_partition_create(made.device->comm, lattice_of(layout), (tela_sharing){0},
                                    &made.partition, &error));
    assert_ok(
        tela_diffusion_create(made.device, &made.partition, layout, 0, &made.diffusion, &error));
    assert_ok(tela_diffusion_set_rates(made.diffusion, rates, &error));
    assert_ok(tela_diffusion_watch(made.diffusion, lattice_of(layout), everywhere, NULL, &error));
    return made;
}

static inline void close_rig(rig *used)
{
    tela_diffusion_destroy(used->diffusion);
    tela_partition_free(&used->partition);
    tela_device_close(used->device);
}

typedef TELA_LIST(tela_coefficient_run) run_list;

enum { RUN_TABLE = 3 };

static inline tela_status keep_runs(void *context, int table, const void *records, int64_t count,
                                    tela_error *error)
{
    assert_int_equal(table, RUN_TABLE);
    const tela_coefficient_run *runs = records;
    for (int64_t i = 0; i < count; i++)
        TELA_TRY(TELA_APPEND((run_list *)context, runs[i], "runs", error));
    return TELA_OK;
}

/* The caller frees `at`. */
static inline run_list saved_runs(tela_diffusion *diffusion)
{
    run_list runs = {0};
    assert_ok(tela_diffusion_save(diffusion, (tela_sink){keep_runs, &runs}, RUN_TABLE, &error));
    return runs;
}

#endif

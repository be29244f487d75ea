/* Which rank owns which coefficients, and the letters that carry them. Each grid has a topic. */
#include <stdlib.h>

#include "space/diffusion_state.h"
#include "space/halo.h"

_Static_assert(TELA_TOPIC_CHEMICALS + TELA_LANES <= TELA_TOPIC_MODEL, "a topic for each grid");

/* Of the first `count` coefficients, how many are centred before a point. */
static int centred_before(const tela_axis *axis, int count, int point)
{
    int low = 0;
    while (low < count) {
        const int middle = (low + count) / 2;
        if (tela_axis_centre(axis, middle) < point)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static tela_grid_part part_of(const tela_diffusion *diffusion, int g, int rank)
{
    const tela_grid *grid = &diffusion->chemicals.grids[g];
    const tela_axis *axes = diffusion->plans[g].axes;
    const tela_span box = diffusion->partition.boxes[rank];
    tela_span own;
    for (int a = 0; a < 3; a++) {
        own.from[a] = centred_before(&axes[a], grid->size[a], box.from[a]);
        own.to[a] = centred_before(&axes[a], grid->size[a], box.to[a]);
    }
    if (tela_span_points(&own) == 0) own = (tela_span){0};
    tela_span weighed = own;
    for (int a = 0; a < 3; a++) weighed = tela_grid_widen(grid, weighed, a, axes[a].mass.half);
    const tela_span around = tela_partition_around(&diffusion->partition, rank, diffusion->reach);
    return (tela_grid_part){own,
                            tela_span_hull(weighed, tela_diffusion_support(diffusion, g, around))};
}

/* A run ends wherever a cut could fall, so every partition of one grain has the same runs. */
static tela_status find_runs(tela_grid_plan *plan, int grain, tela_error *error)
{
    const tela_axis *axis = &plan->axes[0];
    const tela_span *own = &plan->part.own;
    for (int start = own->from[0], x = start + 1; x <= own->to[0]; x++) {
        if (x < own->to[0] && x - start < TELA_LONGEST_RUN &&
            (grain == 0 ||
             tela_axis_centre(axis, x) / grain == tela_axis_centre(axis, start) / grain))
            continue;
        TELA_TRY(TELA_APPEND(&plan->run_ends, x, "diffusion", error));
        start = x;
    }
    return TELA_OK;
}

tela_status tela_diffusion_share_out(tela_diffusion *diffusion, int g, tela_error *error)
{
    const tela_partition *partition = &diffusion->partition;
    tela_grid_plan *plan = &diffusion->plans[g];
    plan->parts = calloc((size_t)partition->ranks, sizeof *plan->parts);
    if (!plan->parts) return tela_out_of_memory(error, "diffusion");
    for (int rank = 0; rank < partition->ranks; rank++)
        plan->parts[rank] = part_of(diffusion, g, rank);
    plan->part = plan->parts[partition->rank];
    return find_runs(plan, partition->sharing.grain[0], error);
}

/* ---- Letters ---- */

static tela_slab slab_of(const tela_diffusion *diffusion, int g, void *array, int lane_bytes)
{
    const tela_grid *grid = &diffusion->chemicals.grids[g];
    return (tela_slab){array, grid->held, grid->lanes * lane_bytes};
}

tela_status tela_diffusion_write(tela_diffusion *diffusion, int g, float *array, int to,
                                 tela_span piece, tela_error *error)
{
    if (to == diffusion->partition.rank) return TELA_OK;
    const tela_slab slab = slab_of(diffusion, g, array, sizeof *array);
    return tela_halo_write(diffusion->device, to, TELA_TOPIC_CHEMICALS + g, &slab,
                           tela_span_overlap(piece, diffusion->plans[g].part.own), error);
}

tela_status tela_diffusion_read(tela_diffusion *diffusion, int g, float *array, tela_error *error)
{
    const tela_slab slab = slab_of(diffusion, g, array, sizeof *array);
    return tela_halo_take(diffusion->device, TELA_TOPIC_CHEMICALS + g, &slab, TELA_HALO_COPY,
                          error);
}

tela_status tela_diffusion_write_sources(tela_diffusion *diffusion, int g, tela_span support,
                                         tela_error *error)
{
    const tela_slab slab =
        slab_of(diffusion, g, diffusion->chemicals.grids[g].sources, sizeof(int64_t));
    for (int rank = 0; rank < diffusion->partition.ranks; rank++)
        if (rank != diffusion->partition.rank)
            TELA_TRY(tela_halo_write(
                diffusion->device, rank, TELA_TOPIC_CHEMICALS + g, &slab,
                tela_span_overlap(support, diffusion->plans[g].parts[rank].own), error));
    return TELA_OK;
}

tela_status tela_diffusion_read_sources(tela_diffusion *diffusion, int g, tela_error *error)
{
    const tela_slab slab =
        slab_of(diffusion, g, diffusion->chemicals.grids[g].sources, sizeof(int64_t));
    return tela_halo_take(diffusion->device, TELA_TOPIC_CHEMICALS + g, &slab, TELA_HALO_ADD, error);
}

tela_status tela_diffusion_publish(tela_diffusion *diffusion, tela_error *error)
{
    if (diffusion->partition.ranks == 1) return TELA_OK;
    tela_grid *grids = diffusion->chemicals.grids;
    const int count = diffusion->chemicals.grid_count;
    tela_span live[TELA_LANES];
    for (int g = 0; g < count; g++) {
        live[g] = grids[g].live;
        for (int rank = 0; rank < diffusion->partition.ranks; rank++)
            TELA_TRY(tela_diffusion_write(
                diffusion, g, grids[g].coefficients, rank,
                tela_span_overlap(live[g], diffusion->plans[g].parts[rank].sensed), error));
    }
    TELA_TRY(tela_mail_post(diffusion->device, error));
    TELA_TRY(tela_hull_over_ranks(diffusion->device->comm, live, count, error));
    for (int g = 0; g < count; g++) {
        grids[g].live = live[g];
        TELA_TRY(tela_diffusion_read(diffusion, g, grids[g].coefficients, error));
    }
    return TELA_OK;
}

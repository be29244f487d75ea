/* The coefficients as records, out and in. */
#include <stdlib.h>

#include "space/diffusion_state.h"

enum { FETCH_BYTES = 1 << 20 };

const tela_member tela_coefficient_run_members[] = {
    {TELA_MEMBER(tela_coefficient_run, at, INT32)},
    {TELA_MEMBER(tela_coefficient_run, first, INT32)},
    {TELA_MEMBER(tela_coefficient_run, spacing, INT32)},
    {TELA_MEMBER(tela_coefficient_run, chemical, UINT16)},
    {TELA_MEMBER(tela_coefficient_run, count, UINT16)},
    {TELA_MEMBER(tela_coefficient_run, values, FLOAT32)},
    {0}};

_Static_assert(sizeof(tela_coefficient_run) == sizeof(float) * (8 + TELA_LONGEST_RUN),
               "no padding");

/* ---- Saving ---- */

tela_status tela_diffusion_visit(tela_diffusion *diffusion, int g, tela_span span,
                                 tela_patch_visitor *visit, void *context, tela_error *error)
{
    if (tela_span_points(&span) == 0) return TELA_OK;
    const tela_grid *grid = &diffusion->chemicals.grids[g];
    const size_t row_bytes = (size_t)(grid->lanes * tela_grid_stride(grid, 1)) * sizeof(float);
    const int rows = tela_min(1 + (int)(FETCH_BYTES / row_bytes), tela_span_length(&span, 1));
    tela_grid_patch patch = {malloc((size_t)rows * row_bytes), .stride = grid->lanes};
    if (!patch.values) return tela_out_of_memory(error, "the chemicals");
    tela_status status = TELA_OK;
    for (int z = span.from[2]; z < span.to[2]; z++)
        for (int y = span.from[1]; y < span.to[1] && status == TELA_OK; y += rows) {
            const int x = grid->held.from[0], end = tela_min(y + rows, span.to[1]);
            patch.held = (tela_span){{x, y, z}, {grid->held.to[0], end, z + 1}};
            status =
                tela_device_fetch(diffusion->device, patch.values,
                                  grid->coefficients + grid->lanes * tela_grid_index(grid, x, y, z),
                                  (size_t)(end - y) * row_bytes, error);
            if (status == TELA_OK) status = visit(context, &patch, error);
        }
    free(patch.values);
    return status;
}

/* Runs on their way to a sink. */
typedef struct {
    const tela_diffusion *diffusion;
    tela_outbox box;
    int table;
    uint32_t chemicals; /* a bit for each that is wanted of the patch at hand */
} batch;

/* `values` is the chemical's first in a row of the patch. What the patch lacks is zero. */
static tela_status put_row(batch *out, int chemical, const tela_grid_patch *patch, tela_point first,
                           const float *values, tela_error *error)
{
    const tela_grid_plan *plan = &out->diffusion->plans[out->diffusion->grid_of[chemical]];
    const int y = tela_axis_centre(&plan->axes[1], first.y);
    const int z = tela_axis_centre(&plan->axes[2], first.z);
    for (int r = 0, start = plan->part.own.from[0]; r < plan->run_ends.count;
         start = plan->run_ends.at[r++]) {
        const int end = tela_min(plan->run_ends.at[r], patch->held.to[0]);
        tela_coefficient_run run = {{tela_axis_centre(&plan->axes[0], start), y, z},
                                    {start, first.y, first.z},
                                    plan->spacing,
                                    (uint16_t)chemical,
                                    (uint16_t)(plan->run_ends.at[r] - start)};
        bool any = false;
        for (int x = tela_max(start, first.x); x < end; x++) {
            run.values[x - start] = values[(int64_t)(x - first.x) * patch->stride];
            any |= run.values[x - start] != 0;
        }
        if (any) TELA_TRY(tela_outbox_post(&out->box, out->table, &run, sizeof run, error));
    }
    return TELA_OK;
}

static tela_status put_patch(void *context, const tela_grid_patch *patch, tela_error *error)
{
    batch *out = context;
    const int width = tela_span_length(&patch->held, 0);
    for (int64_t i = 0; i < tela_span_points(&patch->held); i += width) {
        const tela_point first = tela_span_point(&patch->held, i);
        const float *row = patch->values + i * patch->stride;
        for (int c = 0; c < TELA_LANES; c++)
            if (out->chemicals >> c & 1)
                TELA_TRY(put_row(out, c, patch, first, row + (patch->stride > 1 ? c : 0), error));
    }
    return TELA_OK;
}

tela_status tela_diffusion_save_patch(const tela_diffusion *diffusion, int chemical,
                                      const tela_grid_patch *patch, tela_sink sink,
                                      tela_error *error)
{
    batch out = {diffusion, {sink}, .chemicals = 1U << chemical};
    return tela_outbox_close(&out.box, put_patch(&out, patch, error), error);
}

tela_status tela_diffusion_save_some(tela_diffusion *diffusion, uint32_t chemicals, tela_sink sink,
                                     int table, tela_error *error)
{
    batch out = {diffusion, {sink}, table};
    tela_status status = TELA_OK;
    for (int g = 0; g < diffusion->chemicals.grid_count && status == TELA_OK; g++) {
        out.chemicals = 0;
        for (int c = 0; c < diffusion->layout.chemical_count; c++)
            if (diffusion->grid_of[c] == g) out.chemicals |= chemicals & 1U << c;
        const tela_span span =
            tela_span_overlap(diffusion->chemicals.grids[g].live, diffusion->plans[g].part.own);
        if (out.chemicals != 0)
            status = tela_diffusion_visit(diffusion, g, span, put_patch, &out, error);
    }
    return tela_outbox_close(&out.box, status, error);
}

tela_status tela_diffusion_save(tela_diffusion *diffusion, tela_sink sink, int table,
                                tela_error *error)
{
    return tela_diffusion_save_some(diffusion, ~0U, sink, table, error);
}

/* ---- Loading ---- */

static bool is_own(const tela_grid_plan *plan, const tela_coefficient_run *run)
{
    const tela_span *own = &plan->part.own;
    for (int a = 0; a < 3; a++)
        if (run->first[a] < own->from[a] || run->first[a] >= own->to[a] ||
            run->at[a] != tela_axis_centre(&plan->axes[a], run->first[a]))
            return false;
    return run->count > 0 && run->count <= tela_min(TELA_LONGEST_RUN, own->to[0] - run->first[0]);
}

/* Checks a run, and widens its grid's live box to hold it. */
static tela_status admit(tela_diffusion *diffusion, const tela_coefficient_run *run,
                         tela_error *error)
{
    const int32_t *first = run->first;
    if (run->chemical >= diffusion->layout.chemical_count)
        return tela_fail(error, TELA_BAD_INPUT, "a record is of chemical %d, and there are only %d",
                         run->chemical + 1, diffusion->layout.chemical_count);
    const int g = diffusion->grid_of[run->chemical];
    const tela_grid_plan *plan = &diffusion->plans[g];
    if (run->spacing != plan->spacing)
        return tela_fail(error, TELA_BAD_INPUT,
                         "chemical %d was saved at a spacing of %d points, and this run's is %d",
                         run->chemical + 1, run->spacing, plan->spacing);
    if (!is_own(plan, run))
        return tela_fail(error, TELA_BAD_INPUT,
                         "chemical %d has no run of %d coefficients from (%d, %d, %d) at the point "
                         "(%d, %d, %d)",
                         run->chemical + 1, run->count, first[0], first[1], first[2], run->at[0],
                         run->at[1], run->at[2]);
    bool finite = true;
    for (int i = 0; i < run->count; i++) finite &= isfinite(run->values[i]) != 0;
    if (!finite)
        return tela_fail(error, TELA_BAD_INPUT, "chemical %d is not finite near (%d, %d, %d)",
                         run->chemical + 1, run->at[0], run->at[1], run->at[2]);

    int from = 0, to = run->count;
    while (from < to && run->values[from] == 0) from++;
    while (from < to && run->values[to - 1] == 0) to--;
    const tela_span filled = {{first[0] + from, first[1], first[2]},
                              {first[0] + to, first[1] + 1, first[2] + 1}};
    tela_grid *grid = &diffusion->chemicals.grids[g];
    if (from < to) grid->live = tela_span_hull(grid->live, filled);
    return TELA_OK;
}

tela_status tela_diffusion_take(tela_diffusion *diffusion, const tela_coefficient_run *runs,
                                int64_t count, tela_error *error)
{
    for (int64_t i = 0; i < count; i++) TELA_TRY(admit(diffusion, &runs[i], error));
    TELA_TRY(tela_device_store(diffusion->device, &diffusion->arrivals, runs,
                               (size_t)count * sizeof *runs, "the chemicals' records", error));
    for (int g = 0; g < diffusion->chemicals.grid_count; g++) {
        const tela_placing job = {diffusion->chemicals.grids[g], diffusion->plans[g].spacing,
                                  diffusion->arrivals};
        TELA_TRY(diffusion->kernels->place(diffusion->device, &job, count, error));
    }
    return TELA_OK;
}

tela_status tela_diffusion_finish_loading(tela_diffusion *diffusion, tela_error *error)
{
    tela_device_release(diffusion->device, &diffusion->arrivals);
    return tela_diffusion_publish(diffusion, error);
}

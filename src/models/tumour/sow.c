/* The cells of time zero. A close packing is made as it is poured, so no rank holds all of it. */
#include <math.h>
#include <stdlib.h>

#include "models/tumour/case.h"

typedef struct {
    const tela_config *config;
    tela_outbox box;
} sower;

/* Completes a cell that has its place, size and age. */
static tela_status sow_cell(sower *to, tumour_cell cell, int64_t number, tela_error *error)
{
    const tumour_medium_params *medium = &((const tumour_params *)to->config->params)->medium;
    const tela_point at = tela_frame_point(&tumour_case_of(to->config)->frame, cell.place);
    cell.at[0] = at.x;
    cell.at[1] = at.y;
    cell.at[2] = at.z;
    cell.id = tumour_founder_id(number);
    cell.levels = (tela_quad){{(float)medium->oxygen, (float)medium->glucose,
                               (float)medium->glutamine, (float)medium->lactate}};
    return tela_outbox_post(&to->box, 0, &cell, sizeof cell, error);
}

int tumour_founder_clone(const tela_config *config, int64_t number)
{
    const tumour_params *params = config->params;
    if (params->clones.count == 0) return 0;
    const tela_rng rng = {(uint64_t)config->seed, 0};
    double luck = tela_fine_unit(tela_random(rng, tumour_founder_id(number), DRAW_FOUNDER));
    for (int clone = 1; clone < tumour_clone_count(params); clone++) {
        luck -= tumour_given_clone(params, clone)->share;
        if (luck < 0) return clone;
    }
    return 0;
}

/* ---- The close packing: the points whose coordinates have an even sum, nearest first ---- */

/* A growing culture has twice as many cells just born as about to divide. */
static tumour_cell packed_cell(const tela_config *config, tela_point site, int64_t number,
                               double scale)
{
    const int clone = tumour_founder_clone(config, number);
    const tumour_params *params = tumour_as_clone(config->params, clone);
    const tela_rng rng = {(uint64_t)config->seed, 0};
    const double draw = tela_fine_unit(tela_random(rng, tumour_founder_id(number), DRAW_AGE));
    const double age = params->initial.cells == 1 ? 0 : tela_log(1 - draw / 2) / tela_log(0.5);
    const float volume = (float)(params->cell.volume * (1 + age));
    return (tumour_cell){.flags = tumour_cloned(0, clone),
                         .place = {{(float)(site.x * scale), (float)(site.y * scale),
                                    (float)(site.z * scale), tumour_radius_of(volume)}},
                         .clock = (float)(age * tumour_cycle_s(&params->cycle)),
                         .motion = {{0, 0, 0, volume}}};
}

/* The largest x of a site in row (y, z) that is within `reach` of the origin; below 0 for none. */
static int row_end(int y, int z, int reach)
{
    const int room = reach * reach - y * y - z * z;
    if (room < 0) return -1;
    const int x = (int)sqrt(room);
    return x - ((x + y + z) & 1);
}

/* Fills in, for each squared distance, the number of sites that are nearer. */
static void count_nearer(int reach, int64_t *nearer)
{
    for (int z = -reach; z <= reach; z++)
        for (int y = -reach; y <= reach; y++)
            for (int end = row_end(y, z, reach), x = -end; x <= end; x += 2)
                nearer[x * x + y * y + z * z + 1]++;
    for (int square = 1; square <= reach * reach; square++) nearer[square] += nearer[square - 1];
}

/* Sites at one distance are numbered in the order of these loops. */
static tela_status sow_sites(sower *to, int reach, int64_t *next, tela_error *error)
{
    const tumour_params *params = to->config->params;
    const double scale = tumour_packing_scale(params);
    for (int z = -reach; z <= reach; z++) {
        for (int y = -reach; y <= reach; y++) {
            for (int end = row_end(y, z, reach), x = -end; x <= end; x += 2) {
                const int64_t number = next[x * x + y * y + z * z]++;
                if (number >= params->initial.cells) continue;
                const tela_point site = {x, y, z};
                TELA_TRY(sow_cell(to, packed_cell(to->config, site, number, scale), number, error));
            }
        }
    }
    return TELA_OK;
}

static tela_status sow_packing(sower *to, int64_t count, tela_error *error)
{
    /* No point of space is further than 1 from a site, so this ball has enough. */
    const int reach = (int)cbrt(2 * (double)count / TUMOUR_UNIT_BALL) + 2;
    int64_t *nearer = calloc((size_t)reach * (size_t)reach + 2, sizeof *nearer);
    if (!nearer) return tela_out_of_memory(error, "the first cells");
    count_nearer(reach, nearer);
    const tela_status status = sow_sites(to, reach, nearer, error);
    free(nearer);
    return status;
}

static tela_status sow_all(sower *to, const tumour_case *given, tela_error *error)
{
    if (!given->listed) TELA_TRY(sow_packing(to, given->cell_count, error));
    for (int64_t row = 0; given->listed && row < given->cell_count; row++)
        TELA_TRY(sow_cell(to, given->listed[row], row, error));
    return TELA_OK;
}

tela_status tumour_sow(const tela_config *config, tela_sink sink, tela_error *error)
{
    sower to = {config, {sink}};
    return tela_outbox_close(&to.box, sow_all(&to, tumour_case_of(config), error), error);
}

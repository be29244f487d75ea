/* What is measured: stress at the wall, probes, and how much has changed since the last test. */
#ifndef TELA_FLOW_GAUGES_H
#define TELA_FLOW_GAUGES_H

#include "core/exact_sum.h"
#include "models/flow/sweep.h"

/* ---- Wall shear stress ---- */

TELA_RULE void flow_find_stress(const flow_world *world, int64_t index)
{
    const flow_item item = flow_item_of(index);
    flow_seen seen;
    flow_look(world, item, &seen);
    float *stresses =
        flow_stresses_at(world, world->packs[item.pack].rows[FLOW_OWN_ROW]) + item.lane;
    for (int64_t k = 0; k < FLOW_STRESSES; k++)
        flow_store_floats(stresses + k * FLOW_PLANE, k < 2 ? seen.stretch[k] : seen.shear[k - 2]);
}

TELA_RULE flow_sample flow_turned_sample(int axis, const flow_sample *sample)
{
    flow_sample turned = *sample;
    turned.node = flow_turned(axis, sample->node);
    turned.direction = (sample->direction - 1 + 6 - 2 * axis) % 6 + 1;
    TELA_UNROLL
    for (int c = 0; c < 3; c++) {
        turned.normal[c] = sample->normal[(axis + c) % 3];
        turned.fit[1 + c] = sample->fit[1 + (axis + c) % 3];
    }
    return turned;
}

/* The sample is turned. Nodes with no blood have no stress, and were left out of the fit. */
TELA_RULE void flow_fit_row(const flow_world *world, const flow_sample *sample, int y, int z,
                            float stress[FLOW_STRESSES])
{
    const float across = (float)(y - sample->node.y) - flow_offset_of(sample, 1),
                above = (float)(z - sample->node.z) - flow_offset_of(sample, 2);
    const float square = across * across + above * above, offset = flow_offset_of(sample, 0),
                base = sample->fit[0] + sample->fit[2] * across + sample->fit[3] * above,
                height = sample->normal[1] * across + sample->normal[2] * above;
    if (flow_nearness(square) == 0) return;
    const tela_bucket strips = flow_strips_of(&world->directory, y, z);
    for (int i = strips.start; i < strips.start + strips.count; i++) {
        const flow_strip strip = world->directory.strips[i];
        const float *stresses = flow_stresses_at(world, strip.first);
        const int end = tela_min(sample->node.x + 3 + (offset > 0), strip.to * FLOW_PACK);
        for (int x = tela_max(sample->node.x - 2 - (offset < 0), strip.from * FLOW_PACK); x < end;
             x++) {
            const float along = (float)(x - sample->node.x) - offset,
                        weight = flow_nearness(square + along * along) *
                                 (base + sample->fit[1] * along) *
                                 flow_on_this_side(height + sample->normal[0] * along);
            const float *node = stresses + (x - strip.from * FLOW_PACK);
            TELA_UNROLL
            for (int k = 0; k < FLOW_STRESSES; k++)
                stress[k] += weight * node[(int64_t)k * FLOW_PLANE];
        }
    }
}

TELA_RULE float flow_length(const float vector[3])
{
    return sqrtf(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
}

typedef struct {
    flow_world world;
    float pascals;
    float steps;     /* of the period that this sample stands for */
    bool has_period; /* a whole one has gone by */
} flow_sampling;

TELA_RULE void flow_sample_wall(const flow_sampling *job, int64_t index)
{
    const flow_sample sample =
        flow_turned_sample(job->world.directory.axis, &job->world.samples[index]);
    float stress[FLOW_STRESSES] = {0};
    for (int z = sample.node.z - 3; z <= sample.node.z + 3; z++)
        for (int y = sample.node.y - 3; y <= sample.node.y + 3; y++)
            flow_fit_row(&job->world, &sample, y, z, stress);
    const float stretch[3] = {stress[0], stress[1], -stress[0] - stress[1]},
                *n = job->world.samples[index].normal;
    float traction[3], pressing = 0;
    TELA_UNROLL
    for (int c = 0; c < 3; c++) {
        const int a = (c + 1) % 3, b = (c + 2) % 3;
        traction[c] =
            -job->pascals * (stretch[c] * n[c] + stress[2 + b] * n[a] + stress[2 + a] * n[b]);
        pressing += traction[c] * n[c];
    }
    flow_shear *shear = &job->world.shears[index];
    TELA_UNROLL
    for (int c = 0; c < 3; c++) {
        shear->now[c] = traction[c] - pressing * n[c];
        shear->sum[c] += job->steps * shear->now[c];
    }
    shear->size_sum += job->steps * flow_length(shear->now);
    if (!job->has_period) shear->tawss = flow_length(shear->now);
}

/* ---- Patches ---- */

enum { FLOW_PATCH_AREA, FLOW_PATCH_WSS, FLOW_PATCH_TAWSS, FLOW_PATCH_OSI, FLOW_PATCH_SUMS };
#define FLOW_PATCH_UNITS 268435456.0

typedef struct {
    int64_t at[FLOW_PATCH_SUMS];
} flow_patch_sums;

typedef struct {
    flow_world world;
    double centre[3], radius; /* counted in nodes */
    flow_patch_sums *sums;
} flow_patching;

TELA_RULE void flow_add_to_patch(const flow_patching *job, int64_t index, flow_patch_sums *part)
{
    const flow_sample *sample = &job->world.samples[index];
    const int node[3] = {sample->node.x, sample->node.y, sample->node.z};
    double square = 0;
    TELA_UNROLL
    for (int c = 0; c < 3; c++) {
        const double away = (double)node[c] + flow_offset_of(sample, c) - job->centre[c];
        square += away * away;
    }
    if (square > job->radius * job->radius) return;
    const flow_shear *shear = &job->world.shears[index];
    const float values[FLOW_PATCH_SUMS] = {1, flow_length(shear->now), shear->tawss, shear->osi};
    TELA_UNROLL
    for (int k = 0; k < FLOW_PATCH_SUMS; k++)
        part->at[k] += tela_nearest(FLOW_PATCH_UNITS * flow_area_of(sample) * values[k]);
}

TELA_RULE void flow_merge_patch(const flow_patching *job, const flow_patch_sums *part)
{
    TELA_UNROLL
    for (int k = 0; k < FLOW_PATCH_SUMS; k++) tela_contribute(&job->sums->at[k], part->at[k]);
}

/* ---- Probes ---- */

enum { FLOW_PROBE_VALUES = 4 }; /* density and velocity */

/* A pack's part in the fit at a probe. */
typedef struct {
    int32_t probe, pack;
    float weights[FLOW_PACK];
} flow_tap;

typedef struct {
    flow_world world;
    const flow_tap *taps;
    int64_t *sums;
} flow_probing;

TELA_RULE void flow_read_tap(const flow_probing *job, int64_t index)
{
    flow_item item = flow_item_of(index);
    const flow_tap *tap = &job->taps[item.pack];
    item.pack = tap->pack;
    flow_seen seen;
    flow_look(&job->world, item, &seen);
    for (int k = 0; k < FLOW_PROBE_VALUES; k++) {
        const flow_real values = k == 0 ? seen.density : seen.velocity[k - 1];
        for (int n = 0; n < FLOW_WIDTH; n++)
            tela_add(
                &job->sums[FLOW_PROBE_VALUES * tap->probe + k],
                tela_nearest(FLOW_GATE_UNITS * tap->weights[item.lane + n] * FLOW_LANE(values, n)),
                TELA_SHARED);
    }
}

/* ---- Convergence ---- */

/* Squares of a field's change, and of the field. */
typedef struct {
    tela_exact_sum change, size;
} flow_norms;

typedef struct {
    flow_world world;
    float steps; /* in a period */
    flow_norms *norms;
} flow_testing;

TELA_RULE void flow_compare_velocity(const flow_testing *job, int64_t index, flow_norms *part)
{
    const flow_item item = flow_item_of(index);
    flow_seen seen;
    flow_look(&job->world, item, &seen);
    flow_real change[3];
    for (int c = 0; c < 3; c++) {
        float *earlier = job->world.earlier + (3 * item.pack + c) * FLOW_PACK + item.lane;
        change[c] = seen.velocity[c] - flow_load_floats(earlier);
        flow_store_floats(earlier, seen.velocity[c]);
    }
    const flow_real changes = flow_square(change), sizes = flow_square(seen.velocity);
    for (int n = 0; n < FLOW_WIDTH; n++) {
        tela_sum_add(&part->change, FLOW_LANE(changes, n));
        tela_sum_add(&part->size, FLOW_LANE(sizes, n));
    }
}

TELA_RULE void flow_close_period(const flow_testing *job, int64_t index, flow_norms *part)
{
    flow_shear *shear = &job->world.shears[index];
    const float tawss = shear->size_sum / job->steps, change = tawss - shear->tawss;
    tela_sum_add(&part->change, tela_minf(change * change, 1e9F));
    tela_sum_add(&part->size, tela_minf(tawss * tawss, 1e9F));
    shear->tawss = tawss;
    shear->osi =
        tawss > 0 ? tela_maxf(0.5F * (1 - flow_length(shear->sum) / shear->size_sum), 0) : 0;
    shear->sum[0] = shear->sum[1] = shear->sum[2] = shear->size_sum = 0;
}

TELA_RULE void flow_merge_norms(const flow_testing *job, const flow_norms *part)
{
    TELA_UNROLL
    for (int i = 0; i < TELA_SUM_WORDS; i++) {
        tela_contribute(&job->norms->change.word[i], part->change.word[i]);
        tela_contribute(&job->norms->size.word[i], part->size.word[i]);
    }
}

#endif

/* A step of tissue, in the precision of equations/real.h. Each cell first reacts, by the equations
 * of its own file (cells/), which src/equations turns into code. The rest follows here in order,
 * and docs/heart.md gives the same as formulas. */
#ifndef TELA_HEART_RULES_H
#define TELA_HEART_RULES_H

#include "equations/batch.h"
#include "equations/real.h"
#include "models/heart/world.h"

/* ---- Stimuli, which change the voltage and no ion's balance ---- */

TELA_RULE void heart_push(const heart_pushing *job, int64_t index)
{
    ((tela_real *)job->voltages)[job->places[index]] += (tela_real)job->push;
}

/* ---- Diffusion ---- */

/* One explicit sub-step. The fluxes through a voxel's faces come to a weight for each neighbour. */
TELA_RULE tela_real heart_diffused(const tela_real *voltage, const tela_real *weights,
                                   const int *offsets, int reach)
{
    tela_real change = 0;
    TELA_UNROLL
    for (int k = 0; k < reach; k++) change += weights[k] * (voltage[offsets[k]] - *voltage);
    return *voltage + change;
}

/* Runs `statement` with `reach` as a constant. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HEART_AT_REACH(length, statement) \
    case length: {                        \
        const int reach = length;         \
        statement;                        \
        break;                            \
    }
#define HEART_WITH_REACH(given, statement)     \
    switch (given) {                           \
        HEART_AT_REACH(2, statement)           \
        HEART_AT_REACH(4, statement)           \
        HEART_AT_REACH(6, statement)           \
        HEART_AT_REACH(8, statement)           \
        HEART_AT_REACH(HEART_REACH, statement) \
    default: break;                            \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* The fibre's change comes from its currents, by rounds in which a cell takes in the equations of
 * two others, each time twice as far off. `pair` is the two factors of a cell, `apart` apart. */
TELA_RULE tela_real heart_current(const tela_real *voltage, const tela_real *pair, int apart)
{
    return pair[0] * (voltage[-1] - *voltage) + pair[apart] * (voltage[1] - *voltage);
}

TELA_RULE tela_real heart_reduced(const tela_real *side, int distance, const tela_real *pair,
                                  int apart)
{
    return *side + (pair[0] * side[-distance] + pair[apart] * side[distance]);
}

/* ---- Activation. The rest of a beat is in tracker.h. ---- */

/* Most steps of most cells cross neither level, and nothing need be read or written. */
TELA_RULE bool heart_crosses(tela_real before, tela_real after, tela_real threshold)
{
    const tela_real low = threshold - HEART_REARMING;
    return ((before < threshold) & (after >= threshold)) | ((before >= low) & (after < low));
}

TELA_RULE void heart_note_firing(heart_firings *firings, bool rises, double time)
{
    if (rises && !firings->is_disarmed) firings->times[firings->count++ % HEART_FIRINGS] = time;
    firings->is_disarmed = rises;
}

TELA_RULE void heart_observe(const heart_world *world, int place, int row, tela_real before,
                             tela_real after)
{
    const tela_real threshold = (tela_real)world->threshold;
    const bool crosses = heart_crosses(before, after, threshold);
    if (!crosses && !world->trackers) return;
    const heart_stride stride = {(double)(*world->clock + row) * world->dt, world->dt, before,
                                 after};
    if (world->trackers) (void)heart_track(&world->trackers[place], stride, threshold);
    if (!crosses) return;
    const double time = heart_time_at(stride, threshold);
    if (after > before && world->activations[place] == 0) world->activations[place] = (float)time;
    if (world->firings) heart_note_firing(&world->firings[place], after > before, time);
}

TELA_RULE void heart_trace(const heart_world *world, int place, int row, tela_real voltage)
{
    for (int probe = 0; probe < world->probe_count; probe++)
        if (world->probe_places[probe] == place)
            world->trace[(int64_t)row * world->probe_count + probe] = voltage;
}

/* Ends a voxel's step. */
TELA_RULE void heart_settle(const heart_spreading *job, int place, bool is_probed, tela_real after)
{
    tela_real *voltage = (tela_real *)job->world.voltages + place;
    heart_observe(&job->world, place, job->row, *voltage, after);
    if (is_probed) heart_trace(&job->world, place, job->row, after);
    *voltage = after;
}

#endif

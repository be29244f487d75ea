/* The tissue as others see it: samples, counts and fields. Each is a loop's item. */
#ifndef TELA_HEART_READOUT_H
#define TELA_HEART_READOUT_H

#include "models/heart/rules.h"

TELA_RULE void heart_sample(const heart_sampling *job, int64_t index)
{
    const int place = job->places[index];
    job->readings[index] = place < 0 ? 0 : ((const tela_real *)job->voltages)[place];
}

TELA_RULE void heart_count(const heart_counting *job, int64_t place, heart_census *census)
{
    const heart_world *world = &job->world;
    const tela_real voltage = ((const tela_real *)world->voltages)[place];
    const bool is_own = world->kinds[place] != UINT8_MAX;
    const float activation = is_own ? world->activations[place] : 0;
    census->excited += is_own & (voltage > (tela_real)world->threshold);
    census->wild += is_own & (voltage * voltage > (tela_real)(TELA_TABLE_START * TELA_TABLE_START));
    census->activated += activation > 0;
    census->latest = tela_max(census->latest, (int32_t)tela_float_bits(activation));
}

TELA_RULE void heart_merge_census(const heart_counting *job, const heart_census *census)
{
    tela_contribute(&job->total->excited, census->excited);
    tela_contribute(&job->total->activated, census->activated);
    tela_contribute(&job->total->wild, census->wild);
    tela_contribute_max(&job->total->latest, census->latest);
}

/* NaN where there is no cell, or nothing yet to say of it. */
TELA_RULE void heart_view(const heart_viewing *job, int64_t index)
{
    const heart_world *world = &job->world;
    const int64_t place = tela_span_index(&world->held, tela_view_point(&job->view, index));
    float value = tela_bits_float(0x7fc00000U);
    if (world->kinds[place] == UINT8_MAX)
        ;
    else if (job->what == HEART_VIEW_VOLTAGE)
        value = (float)((const tela_real *)world->voltages)[place];
    else if (job->what == HEART_VIEW_ACTIVATION && world->activations[place] > 0)
        value = world->activations[place];
    else if (job->what == HEART_VIEW_APD && world->trackers[place].finished > 0)
        value = (float)world->trackers[place].apd90;
    job->view.values[index] = value;
}

#endif

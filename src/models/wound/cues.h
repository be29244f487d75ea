/* What a scenario's formulas can read of a cell. book.c names it all. */
#ifndef TELA_WOUND_CUES_H
#define TELA_WOUND_CUES_H

#include "models/wound/world.h"

TELA_RULE float wound_hours_gone(const wound_world *world)
{
    return (float)(world->rng.step * world->rules.step_h);
}

TELA_RULE void wound_cue_ground(const wound_world *world, tela_point here, float *cues)
{
    const int64_t stored = tela_stored_at(&world->tiles, here);
    const bool injured = wound_is_injured(world, stored);
    const wound_row healthy = {0, 0, 0, 0, 0, 0},
                    row = injured ? *wound_row_at(world, stored) : healthy;
    const uint32_t bit = wound_row_bit(stored);
    for (int protein = 0; protein < PROTEINS; protein++)
        cues[CUE_PROTEINS + protein] = injured ? *wound_amount_at(world, stored, protein) : 1;
    cues[CUE_DAMAGE] = (row.damaged & bit) != 0;
    cues[CUE_FRAGMENTS] = (row.fragments & bit) != 0;
    cues[CUE_PLATELETS] = (row.clots & bit) != 0;
}

/* For a cell that tela_meet_cell has found to have rules. */
TELA_CALLED_RULE void wound_cue_cell(const wound_world *world, wound_cell cell, tela_lanes excess,
                                     tela_ruled_cell *ruled)
{
    const wound_rules *rules = &world->rules;
    const tela_point here = wound_place_of(cell);
    const int kind = wound_kind_of(cell);
    const tela_lanes sensed = wound_sensed(rules, excess), h = wound_effect(sensed);
    const tela_lanes levels =
        tela_lanes_load(rules->baseline.at) + tela_lanes_max(excess, tela_lanes_of(0));
    float *cues = ruled->cues;
    cues[TELA_CUE_TIME] = wound_hours_gone(world);
    cues[TELA_CUE_PLACE] = ((float)here.x + 0.5F) * rules->patch_um;
    cues[TELA_CUE_PLACE + 1] = ((float)here.y + 0.5F) * rules->patch_um;
    cues[TELA_CUE_PLACE + 2] = ((float)here.z + 0.5F) * rules->patch_um;
    TELA_EACH_LANE(c) cues[CUE_EFFECTS + c] = h[c];
    TELA_EACH_LANE(c) cues[CUE_LEVELS + c] = levels[c];
    cues[CUE_ACTIVE] = wound_is_active(cell);
    cues[CUE_AGE] = (float)(cell.age * rules->step_h);
    cues[CUE_LIFE] = kind < FIBROBLAST ? (float)(cell.timer * rules->step_h) : 0;
    if (tela_reads(ruled, tela_bit(CUE_ATTRACTION)))
        cues[CUE_ATTRACTION] = kind == PLATELET ? 0 : wound_attraction(rules, kind, sensed);
    if (tela_reads(ruled, tela_bit_run(CUE_PROTEINS, CUE_ACTIVE - CUE_PROTEINS)))
        wound_cue_ground(world, here, cues);
    tela_sense_signals(world->signals, ruled, here);
}

/* `ruled` is TELA_UNRULED in a run with no additions. */
TELA_RULE void wound_meet_cell(const wound_world *world, wound_cell cell, tela_lanes excess,
                               uint64_t hooks, tela_ruled_cell *ruled)
{
    if (ruled && tela_meet_cell(ruled, world->ruling, wound_breed_of(cell), hooks))
        wound_cue_cell(world, cell, excess, ruled);
}

/* The highest chance of a recruit, of any breed, in a tile whose chemicals are at most `excess`. */
TELA_CALLED_RULE float wound_ruled_recruitment(const wound_world *world, const tela_span *tile,
                                               tela_lanes excess)
{
    const wound_rules *rules = &world->rules;
    const tela_lanes h = wound_effect(wound_sensed(rules, excess));
    const tela_rule_code *code = world->ruling.code;
    tela_ruled_range range;
    bool is_open = false;
    float chance = 0;
    WOUND_EACH_LEUKOCYTE(breed, rules) {
        float call = wound_call(rules->kinds[breed].like, h);
        if (code->hooks[breed] >> HOOK_RECRUITMENT & 1) {
            if (!is_open) {
                tela_open_range(&range, code);
                range.cues[TELA_CUE_TIME] =
                    tela_between(wound_hours_gone(world), wound_hours_gone(world));
                TELA_EACH_LANE(c) range.cues[CUE_EFFECTS + c].high = h[c];
                TELA_EACH_LANE(c)
                    range.cues[CUE_LEVELS + c] =
                        tela_between(rules->baseline.at[c], rules->baseline.at[c] + excess[c]);
                is_open = true;
            }
            tela_bound_signals(world->signals, code->cues[breed], tile, &range);
            call = tela_factor_within(code, breed, HOOK_RECRUITMENT, &range, call);
        }
        chance += wound_recruitment(&rules->kinds[breed], call);
    }
    return chance;
}

#endif

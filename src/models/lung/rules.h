/* The biology of the lung model: values in, values out. Lengths are in voxels and times in steps.
 * They come in the order of a step, and docs/lung.md gives the same as equations. */
#ifndef TELA_LUNG_RULES_H
#define TELA_LUNG_RULES_H

#include "core/floats.h"
#include "core/lanes.h"
#include "core/poisson.h"
#include "models/lung/names.h"
#include "space/span.h"

/* One purpose for each use of chance. A draw's id is a voxel's. */
enum {
    DRAW_BLOOD,
    DRAW_ARRIVAL,
    DRAW_T_CELL_LIFE,
    DRAW_BINDING,
    DRAW_MOVE,
    DRAW_TICKET,
    DRAW_CELL_LIFE, /* with the state that it is a life of added */
    DRAW_EXPOSURE = DRAW_CELL_LIFE + CELL_STATES,
    DRAW_RARE_EXPOSURE,
    DRAW_NEXT_INFECTION
};

typedef struct {
    float kept;           /* by decay */
    float stays, spreads; /* 1 - D and D */
    float floor, cap;
} lung_substance;

/* The scenario's parameters, as they stand in this step. A guarded voxel has some chemokine. */
typedef struct {
    lung_substance substances[SUBSTANCES];
    float infectivity, guarded_infectivity;
    float virions_shed, guarded_virions_shed, chemokine_shed;
    double lives[CELL_STATES]; /* the means for the three infected states */

    double arrival; /* the chance that T cells try a voxel */
    float arrival_level;
    double tissue_life;
    int32_t binding;
    float binding_probability;
    bool follow_gradient;
} lung_rules;

#define LUNG_NEVER 0x7fffffff

/* A time in whole steps. */
TELA_RULE double lung_steps_in(double minutes)
{
    return fmin(floor(minutes + 0.5 + 1e-6), (double)LUNG_NEVER);
}

/* The step at which a life that starts now ends. */
TELA_RULE int32_t lung_end_of_life(double mean, tela_rng rng, uint64_t id, uint32_t purpose)
{
    const int64_t life = tela_poisson(mean, rng, id, purpose),
                  end = rng.step + (life > 1 ? life : 1);
    return end < LUNG_NEVER ? (int32_t)end : LUNG_NEVER;
}

/* ---- Blood. Whole T cells come and go, so each count is rounded up or down by chance. ---- */

TELA_RULE double lung_t_cells_made(double generation, tela_draw draw)
{
    return floor(generation + tela_unit(draw.word[2]));
}

TELA_RULE double lung_t_cells_lost(double blood, double life, tela_draw draw)
{
    return floor(blood / life + tela_fine_unit(draw));
}

/* ---- Arrival ---- */

/* Tries fall on each voxel of the whole lung as a Poisson process, and several make one T cell. */
TELA_RULE double lung_arrival_chance(double blood, double lung_voxels)
{
    return 1 - tela_exp(-blood / lung_voxels);
}

/* A try also fails where there is a T cell already. */
TELA_RULE bool lung_calls_t_cells(const lung_rules *rules, float chemokine)
{
    return chemokine >= rules->arrival_level;
}

/* ---- Binding. A T cell tests each infected cell around it, and binds one that passes. ---- */

/* An incubating cell shows more as its time draws near. */
TELA_RULE float lung_shown(bool incubating, int32_t steps_left, float incubation)
{
    return incubating ? tela_maxf(0, 1 - ((float)steps_left + 1) / incubation) : 1;
}

TELA_RULE float lung_detection_chance(const lung_rules *rules, bool incubating, int32_t steps_left)
{
    return rules->binding_probability *
           lung_shown(incubating, steps_left, (float)rules->lives[INCUBATING]);
}

/* ---- Moves. One that is not bound picks a neighbour, and bids for it if it is free. ---- */

/* With `follow_gradient` the first pick has the most chemokine, and the rest are uniform. */
enum { LUNG_GRADIENT_PICKS = 5 };

/* A uniform choice among `count`. */
TELA_RULE int lung_pick(int count, uint32_t word)
{
    return (int)((uint64_t)word * (uint32_t)count >> 32);
}

/* Direction (x, y, z), each from -1 to 1, is 13 + x + 3 y + 9 z. */
TELA_RULE tela_point lung_offset_of(int direction)
{
    const tela_point offset = {direction % 3 - 1, direction / 3 % 3 - 1, direction / 9 - 1};
    return offset;
}

/* One of the directions that are set. */
TELA_RULE tela_point lung_pick_direction(uint32_t directions, uint32_t word)
{
    for (int skip = lung_pick(tela_count_bits(directions), word); skip > 0; skip--)
        directions &= directions - 1;
    return lung_offset_of(tela_lowest_bit(directions));
}

/* ---- Epithelial cells ---- */

/* A bit for each cell of a row. */
typedef struct {
    uint32_t apoptotic, expressing, dead;
} lung_fates;

/* What infected cells become. One that is `bound` turns apoptotic first, and so may be `due`. */
TELA_RULE lung_fates lung_fates_of(uint32_t incubating, uint32_t apoptotic, uint32_t bound,
                                   uint32_t due)
{
    const lung_fates fates = {(apoptotic | bound) & ~due, due & incubating & ~bound,
                              due & ~(incubating & ~bound)};
    return fates;
}

/* When a cell that enters `state` in this step next changes. An apoptotic one may die at once. */
TELA_RULE int32_t lung_due(double mean, int state, tela_rng rng, uint64_t id)
{
    return lung_end_of_life(mean, rng, id, DRAW_CELL_LIFE + state) - (state == APOPTOTIC);
}

TELA_RULE double lung_chance_from(float infectivity, float virions)
{
    const double chance = (double)infectivity * virions;
    return chance < 1 ? chance : 1;
}

TELA_RULE double lung_infection_chance(const lung_rules *rules, float virions, float chemokine)
{
    return lung_chance_from(chemokine > 0 ? rules->guarded_infectivity : rules->infectivity,
                            virions);
}

/* ---- Shedding, decay and diffusion ---- */

/* The masks have a bit for each voxel of `level`: those that shed, and those of them that are
 * guarded. */
TELA_RULE tela_floats lung_after_shedding(const lung_rules *rules, int substance, tela_floats level,
                                          uint32_t sheds, uint32_t guarded)
{
    if (substance == CHEMOKINE)
        return tela_at_most(level + tela_where_bits(sheds, rules->chemokine_shed), 1);
    return level + (tela_where_bits(sheds & ~guarded, rules->virions_shed) +
                    tela_where_bits(guarded, rules->guarded_virions_shed));
}

TELA_RULE tela_floats lung_decayed(lung_substance rule, int substance, tela_floats level)
{
    return substance == CHEMOKINE ? tela_zero_below(rule.kept * level, rule.floor)
                                  : rule.kept * level;
}

/* `share` is `spreads` over the voxels in the block, and `block` the sum over them. */
TELA_RULE tela_floats lung_diffused(lung_substance rule, tela_floats level, tela_floats share,
                                    tela_floats block)
{
    return tela_zero_below(tela_at_most(rule.stays * level + share * block, rule.cap), rule.floor);
}

#endif

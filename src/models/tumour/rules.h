/* The biology and the mechanics of a tumour cell. docs/tumour.md has the same as equations. Rules
 * on tela_floats serve several cells at once.
 *
 * Each factor that a scenario's rules may change goes through tela_factor. `ruled` is the cell as
 * those see it, or TELA_UNRULED. */
#ifndef TELA_TUMOUR_RULES_H
#define TELA_TUMOUR_RULES_H

#include "models/tumour/cell.h"
#include "rules/factors.h"

#define TUMOUR_SOLUBILITY 0.0014F /* mM of oxygen for each mmHg */

enum { CONTENT_G1, CONTENT_S, CONTENT_G2M, CONTENTS }; /* of DNA */

/* Where a scenario's rules act, and what they read. book.c names them. */
enum {
    HOOK_METABOLISM = TELA_HOOK_MODEL,
    HOOK_UPTAKE = HOOK_METABOLISM + FACTORS,
    HOOK_SPEED,
    HOOK_NECROSIS,
    HOOK_BASELINE,
    HOOK_SHRINK,
    HOOK_KILL,
    HOOK_ALPHA,
    HOOK_BETA = HOOK_ALPHA + CONTENTS,
    HOOKS = HOOK_BETA + CONTENTS
};

enum {
    CUE_LEVELS = TELA_CUE_MODEL,
    CUE_PH = CUE_LEVELS + SPECIES,
    CUE_ATP,
    CUE_STARVING,
    CUE_DRIVE,
    CUE_PACE,
    CUE_PHASE,
    CUE_DOOMED,
    CUE_VOLUME,
    CUE_BOUNDARY,
    CUE_CONTACTS,
    CUE_EC50,
    CUE_TARGETS_ALL,
    CUES
};

#define TUMOUR_METABOLIC_HOOKS tela_bit_run(HOOK_METABOLISM, FACTORS)
#define TUMOUR_UPTAKE_HOOKS (tela_bit_run(0, TELA_HOOK_ARISES) | tela_bit(HOOK_UPTAKE))
#define TUMOUR_MOST_APPETITE 1e4F /* of a factor on what the solver sees */

/* A rise from 0 to 1. */
typedef struct {
    float from, slope;
} tumour_ramp;

/* The parameters of one clone, as rules use them. */
typedef struct {
    float step; /* s */

    float respiration, crabtree, glycolysis, pasteur, glutamine_use, drug_uptake;
    float half[LACTATE]; /* saturation, by species */
    float ph, ph_per_lactate;

    float ends[PHASE_DEAD]; /* of each phase, on the clock */
    float newborn_volume, asymmetry, clock_spread, speed, arrest_below;
    tumour_ramp atp_drive, ph_drive, oxygen_drive, glutamine_drive;

    float baseline, necrosis, shrink_factor;
    double shrinkage; /* the factor is exp of minus this */
    float max_kill, ec50;
    bool kills_resting;
    float alpha[CONTENTS], beta[CONTENTS], oer, oer_half;

    float contact_range, rest_distance, adhesion_slope, compaction, momentum, longest_move;
} tumour_rates;

/* ---- Mechanics ---- */

TELA_RULE tela_floats tumour_stiffness(tela_floats radius, tela_floats other)
{
    return radius * other / (radius + other);
}

/* The force that parts two cells, over their distance: a spring, which fades to nothing as it is
 * stretched to the range of contact. One division serves for both. */
TELA_RULE tela_floats tumour_repulsion(const tumour_rates *p, tela_floats radius, tela_floats other,
                                       tela_floats distance)
{
    const tela_floats sum = radius + other, rest = p->rest_distance * sum;
    const tela_floats inverse = 1 / (sum * distance);
    const tela_floats spring = radius * other * (rest - distance) * inverse;
    const tela_floats grip =
        p->adhesion_slope * tela_at_least(p->contact_range - distance * distance * inverse, 0);
    return tela_if_less(distance, rest, spring, spring * grip);
}

/* `stiffness` is summed over a cell's contacts. */
TELA_RULE tela_floats tumour_mobility(tela_floats radius, tela_floats stiffness)
{
    return 1 / (radius / 2 + stiffness);
}

/* The pull to the ball's centroid along one axis, which stands for the tissue's surface tension. */
TELA_RULE tela_floats tumour_compaction(float strength, tela_floats volume, tela_floats off_centre)
{
    return strength * volume * off_centre;
}

/* A sweep's move is what momentum keeps of the last, and what the force adds, up to a limit. */
TELA_RULE void tumour_move(const tumour_rates *p, tela_floats radius, tela_floats mobility,
                           const tela_floats kept[3], const tela_floats force[3],
                           tela_floats move[3])
{
    tela_floats square = tela_floats_of(0);
    TELA_EACH_OF(axis, 3) {
        move[axis] = kept[axis] + mobility * force[axis];
        square += move[axis] * move[axis];
    }
    const tela_floats longest = p->longest_move * radius;
    const tela_floats share = longest / tela_floats_max(tela_floats_root(square), longest);
    TELA_EACH_OF(axis, 3) move[axis] *= share;
}

/* ---- Metabolism ---- */

/* By species and for each volume of live cell. */
typedef struct {
    tela_quads use;
    tela_quads slope; /* of each use, against its own species */
    tela_floats atp;
} tumour_turnover;

/* A cell's numbers for that, in two quads. The first has its rates, as their factors are ordered,
 * and the second its half-saturations, by species. These two come last. */
enum { APPETITE_CRABTREE = FACTORS, APPETITE_PASTEUR = LACTATE };

typedef struct {
    tela_quad rates, halves;
} tumour_appetite;

TELA_RULE tumour_appetite tumour_appetite_of(const tumour_rates *p, tela_quad factors)
{
    const tumour_appetite appetite = {
        {{p->respiration * factors.at[FACTOR_RESPIRATION],
          p->glycolysis * factors.at[FACTOR_GLYCOLYSIS],
          p->glutamine_use * factors.at[FACTOR_GLUTAMINE_USE], p->crabtree}},
        {{p->half[OXYGEN], p->half[GLUCOSE], p->half[GLUTAMINE], p->pasteur}}};
    return appetite;
}

/* With o, g and a the saturations of oxygen, glucose and glutamine:
 *
 *     fermented             glycolysis g (1 + pasteur (1 - o))
 *     oxygen on glucose     respiration o g
 *     oxygen on glutamine   respiration o crabtree (1 - g) a
 *
 * Each use is found as the most that it could be, times its own species' saturation, which also
 * gives its slope. */
TELA_RULE tumour_turnover tumour_metabolisms(tela_quads rates, tela_quads halves, tela_quads levels)
{
    const tela_floats respiration = rates.at[FACTOR_RESPIRATION];
    tela_floats full[LACTATE], rise[LACTATE];
    TELA_EACH_OF(species, LACTATE) {
        const tela_floats inverse = 1 / (levels.at[species] + halves.at[species]);
        full[species] = levels.at[species] * inverse;
        rise[species] = halves.at[species] * inverse * inverse;
    }
    const tela_floats o = full[OXYGEN], g = full[GLUCOSE], a = full[GLUTAMINE];
    const tela_floats most_fermented =
        rates.at[FACTOR_GLYCOLYSIS] * (1 + halves.at[APPETITE_PASTEUR] * (1 - o));
    const tela_floats crabtree = rates.at[APPETITE_CRABTREE] * (1 - g);
    const tela_floats most_breathed = respiration * (g + crabtree * a);
    const tela_floats most_glucose = most_fermented + TUMOUR_SOLUBILITY / 6 * respiration * o;
    const tela_floats most_glutamine =
        rates.at[FACTOR_GLUTAMINE_USE] + TUMOUR_SOLUBILITY / 5 * respiration * o * crabtree;
    const tela_floats lactate = 2 * most_fermented * g, oxygen = most_breathed * o;
    const tumour_turnover turnover = {{{oxygen, most_glucose * g, most_glutamine * a, -lactate}},
                                      {{most_breathed * rise[OXYGEN], most_glucose * rise[GLUCOSE],
                                        most_glutamine * rise[GLUTAMINE], tela_floats_of(0)}},
                                      lactate + 5 * TUMOUR_SOLUBILITY * oxygen};
    return turnover;
}

/* Of cells that are all alike. */
TELA_RULE tumour_turnover tumour_metabolism(const tumour_rates *p, tela_quad factors,
                                            tela_quads levels)
{
    const tumour_appetite appetite = tumour_appetite_of(p, factors);
    return tumour_metabolisms(tela_quads_of(appetite.rates), tela_quads_of(appetite.halves),
                              levels);
}

/* The same where the first of `levels` is the drug's, and the rest are unused. */
TELA_RULE tumour_turnover tumour_drug_uptake(const tumour_rates *p, tela_quads levels)
{
    const tela_floats none = tela_floats_of(0);
    const tumour_turnover turnover = {{{p->drug_uptake * levels.at[0], none, none, none}},
                                      {{tela_floats_of(p->drug_uptake), none, none, none}},
                                      none};
    return turnover;
}

/* And where the rest are signals. A cell clears each at a rate, and has a source of it. */
TELA_RULE tumour_turnover tumour_uptakes(tela_quads rates, tela_quads sources, tela_quads levels)
{
    tumour_turnover turnover = {rates, rates, tela_floats_of(0)};
    TELA_EACH_OF(k, 4) turnover.use.at[k] = rates.at[k] * levels.at[k] - sources.at[k];
    return turnover;
}

/* ---- The cycle ---- */

/* What a live cell makes of its levels. */
typedef struct {
    float atp, ph, drive;
} tumour_vigour;

TELA_RULE float tumour_ramped(tumour_ramp ramp, float x)
{
    return tela_minf(tela_maxf((x - ramp.from) * ramp.slope, 0), 1);
}

TELA_RULE float tumour_ph(const tumour_rates *p, float lactate)
{
    return p->ph - lactate * p->ph_per_lactate;
}

TELA_RULE tumour_vigour tumour_vigour_of(const tumour_rates *p, tela_quad factors, tela_quad levels)
{
    const float atp = tela_floats_first(tumour_metabolism(p, factors, tela_quads_of(levels)).atp);
    const float ph = tumour_ph(p, levels.at[LACTATE]);
    const tumour_vigour vigour = {atp, ph,
                                  tumour_ramped(p->atp_drive, atp) *
                                      tumour_ramped(p->ph_drive, ph) *
                                      tumour_ramped(p->oxygen_drive, levels.at[OXYGEN]) *
                                      tumour_ramped(p->glutamine_drive, levels.at[GLUTAMINE])};
    return vigour;
}

TELA_RULE int tumour_phase(const tumour_rates *p, uint32_t flags, float clock)
{
    int phase = PHASE_G1M;
    TELA_EACH_OF(n, PHASE_M - PHASE_G1M) phase += clock >= p->ends[PHASE_G1M + n];
    return flags & CELL_DEAD ? PHASE_DEAD : phase;
}

TELA_RULE int tumour_content(int phase)
{
    return phase < PHASE_S ? CONTENT_G1 : phase == PHASE_S ? CONTENT_S : CONTENT_G2M;
}

TELA_RULE bool tumour_is_arrested(const tumour_rates *p, int phase, float drive)
{
    return phase < PHASE_M && drive < p->arrest_below;
}

/* How fast the clock runs. Mitosis goes on regardless, and G1m is before the restriction point. */
TELA_RULE float tumour_pace(const tumour_rates *p, int phase, float drive, tela_ruled_cell *ruled)
{
    if (phase == PHASE_M) return 1;
    if (phase == PHASE_G1M && drive < p->arrest_below) return 0;
    return p->speed * tela_factor(ruled, HOOK_SPEED, drive);
}

/* ---- Death ---- */

/* The mean number of lethal injuries from a dose, which counts for less where oxygen is short. */
TELA_RULE float tumour_injuries(const tumour_rates *p, int phase, float oxygen, float dose,
                                tela_ruled_cell *ruled)
{
    const float felt = dose * (p->oer * oxygen + p->oer_half) / (p->oer * (oxygen + p->oer_half));
    const int content = tumour_content(phase);
    const float alpha = p->alpha[content] * tela_factor(ruled, HOOK_ALPHA + content, 1),
                beta = p->beta[content] * tela_factor(ruled, HOOK_BETA + content, 1);
    return (alpha + beta * felt) * felt;
}

TELA_RULE bool tumour_starves(const tumour_rates *p, tumour_vigour vigour)
{
    return vigour.atp < p->atp_drive.from || vigour.ph < p->ph_drive.from;
}

TELA_RULE float tumour_hazard(const tumour_rates *p, tumour_vigour vigour, float pace, float drug,
                              tela_ruled_cell *ruled)
{
    const float killing = drug / (drug + p->ec50) * (p->kills_resting ? 1 : pace);
    return p->baseline * tela_factor(ruled, HOOK_BASELINE, 1) +
           p->necrosis * tela_factor(ruled, HOOK_NECROSIS, tumour_starves(p, vigour) ? 1 : 0) +
           p->max_kill * tela_factor(ruled, HOOK_KILL, killing);
}

/* Of a dead cell's volume, in a step. */
TELA_RULE float tumour_share_kept(const tumour_rates *p, tela_ruled_cell *ruled)
{
    if (!tela_has_rule(ruled, HOOK_SHRINK)) return p->shrink_factor;
    return (float)tela_exp(-p->shrinkage * tela_factor(ruled, HOOK_SHRINK, 1));
}

/* ---- A step of one cell ---- */

TELA_RULE void tumour_resize(tumour_cell *cell, float volume)
{
    cell->motion.at[VOLUME] = volume;
    cell->place.at[TELA_RADIUS] = tumour_radius_of(volume);
}

/* Returns whether it is to divide. */
TELA_RULE bool tumour_live(const tumour_rates *p, tela_rng rng, float dose, tela_quad factors,
                           tumour_cell *cell, tela_ruled_cell *ruled)
{
    const float volume = cell->motion.at[VOLUME], cycle = p->ends[PHASE_M];
    if (cell->flags & CELL_DEAD) {
        const float kept = tumour_share_kept(p, ruled);
        if (volume * kept < p->newborn_volume / 4)
            cell->flags |= TELA_GONE;
        else if (kept < 1)
            tumour_resize(cell, volume * kept);
        return false;
    }
    const int phase = tumour_phase(p, cell->flags, cell->clock);
    const tumour_vigour vigour = tumour_vigour_of(p, factors, cell->levels);
    const float pace = tumour_pace(p, phase, vigour.drive, ruled);
    if (ruled) ruled->cues[CUE_PACE] = pace;
    const tela_draw fate = tela_random(rng, cell->id, DRAW_FATE);
    if (dose > 0 &&
        tela_happens(tumour_injuries(p, phase, cell->levels.at[OXYGEN], dose, ruled), fate.word[0]))
        cell->flags |= CELL_DOOMED;
    if (tela_happens(tumour_hazard(p, vigour, pace, cell->drug, ruled) * p->step, fate.word[1])) {
        cell->flags |= CELL_DEAD;
        return false;
    }
    cell->clock += pace * p->step;
    if (pace > 0) tumour_resize(cell, volume + p->newborn_volume * (pace * p->step / cycle));
    if (cell->clock >= cycle && cell->flags & CELL_DOOMED) cell->flags |= CELL_DEAD;
    return cell->clock >= cycle && !(cell->flags & CELL_DEAD);
}

/* Uniform in [-1, 1). */
TELA_RULE float tumour_either_way(uint32_t word)
{
    return 2 * tela_unit(word) - 1;
}

/* Marsaglia's (1972), which needs no sine. */
TELA_RULE tela_quad tumour_direction(tela_rng rng, uint64_t id)
{
    for (int attempt = 0;; attempt++) {
        const tela_draw draw = tela_random(rng, id, tela_nth(DRAW_DIRECTION, attempt));
        const float u = tumour_either_way(draw.word[0]), v = tumour_either_way(draw.word[1]);
        const float square = u * u + v * v;
        if (square >= 1) continue;
        const float scale = 2 * sqrtf(1 - square);
        const tela_quad direction = {{u * scale, v * scale, 1 - 2 * square, 0}};
        return direction;
    }
}

/* Daughter 0 or 1. The two have their mother's volume and centre of mass. */
TELA_RULE tumour_cell tumour_daughter(const tumour_rates *p, tela_rng rng, tumour_cell cell,
                                      int which)
{
    const tela_draw draw = tela_random(rng, cell.id, DRAW_DIVISION);
    const tela_quad direction = tumour_direction(rng, cell.id);
    const float first = 0.5F + p->asymmetry * tumour_either_way(draw.word[2]);
    const float shift = (which == 0 ? 1 - first : -first) * cell.place.at[TELA_RADIUS];
    TELA_EACH_OF(axis, 3) cell.place.at[axis] += shift * direction.at[axis];
    tumour_resize(&cell, (which == 0 ? first : 1 - first) * cell.motion.at[VOLUME]);
    cell.clock += p->clock_spread * tumour_either_way(which == 0 ? draw.word[0] : draw.word[1]) -
                  p->ends[PHASE_M];
    cell.id = tumour_daughter_id(cell.id, which);
    return cell;
}

/* ---- Contacts ---- */

/* The disc where two cells' extended spheres meet. */
typedef struct {
    tela_floats area_per_distance, square_distance;
} tumour_face;

TELA_RULE tumour_face tumour_face_of(const tumour_rates *p, tela_floats radius, tela_floats other,
                                     tela_floats square_distance)
{
    const tela_floats sum = p->contact_range * (radius + other);
    const tela_floats excess = p->contact_range * tela_floats_max(radius - other, other - radius);
    /* An engulfed or coincident cell counts as further out, which keeps its disc finite. */
    const tela_floats square =
        tela_floats_max(square_distance, tela_floats_max(sum * excess, sum * sum * (1.0F / 16)));
    const tela_floats spread = (square - excess * excess) * (sum * sum - square);
    const tumour_face face = {
        0.785398163F * tela_at_least(spread, 0) / (square * tela_floats_root(square)), square};
    return face;
}

/* A cell's tiling is 1 if its contacts tile it. Dividing by that gives the tissue its stated
 * diffusivity, however it is squeezed. */
TELA_RULE tela_floats tumour_conductance(tela_floats area_per_distance, tela_floats tiling,
                                         tela_floats other)
{
    return 2 * area_per_distance / tela_at_least(tiling + other, 1e-20F);
}

#endif

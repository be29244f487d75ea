/* The biology of the wound model: values in, values out, and no thread, tile or list. Lengths are
 * in patches and times in steps. docs/wound.md gives the same rules as equations.
 *
 * Each factor that a scenario's rules may change goes through tela_factor. `ruled` is the cell as
 * those see it, or TELA_UNRULED. */
#ifndef TELA_WOUND_RULES_H
#define TELA_WOUND_RULES_H

#include "core/lanes.h"
#include "core/random.h"
#include "models/wound/names.h"
#include "rules/factors.h"
#include "space/chemicals.h"

/* One purpose for each use of chance. A draw's id is the patch where the thing starts the step. */
enum {
    DRAW_PLACE,
    DRAW_CELL, /* words 0 to 2 move it, and word 3 changes its state */
    DRAW_TIMER,
    DRAW_WORK,
    DRAW_VISIT,
    DRAW_TICKET,
    DRAW_RECRUIT,
    DRAW_FRAGMENTS,
    DRAW_LYSIS,
    DRAW_IMPACT,
    DRAW_SEVERITY,
    DRAW_CLOT,
    DRAW_BREED
};

/* Where a scenario's rules act, and what they read. book.c names them. */
enum {
    HOOK_ACTIVATION = TELA_HOOK_MODEL,
    HOOK_TIMER,
    HOOK_STAND_DOWN,
    HOOK_DIVISION,
    HOOK_SPEED,
    HOOK_MOTILITY,
    HOOK_RECRUITMENT,
    HOOK_WORK,
    HOOK_DEPOSIT,
    HOOK_SECRETES = HOOK_DEPOSIT + PROTEINS,
    HOOKS = HOOK_SECRETES + CHEMICALS
};

enum {
    CUE_EFFECTS = TELA_CUE_MODEL,
    CUE_LEVELS = CUE_EFFECTS + CHEMICALS,
    CUE_ATTRACTION = CUE_LEVELS + CHEMICALS,
    CUE_PROTEINS,
    CUE_DAMAGE = CUE_PROTEINS + PROTEINS,
    CUE_FRAGMENTS,
    CUE_PLATELETS,
    CUE_ACTIVE,
    CUE_AGE,
    CUE_LIFE,
    CUES
};

typedef struct {
    float low, width;
} wound_interval;

typedef struct {
    tela_stored_lanes secretes; /* pg/mL on its patch, at a factor of 1 */
    float activation, stand_down, visits, speed;
    float jump;      /* half the width of its random step */
    double variance; /* of that step */
    float division, divides_after;
    float upkeep, recruitment; /* chances for one capillary patch */
    wound_interval life;
    wound_interval timer; /* set on activation: a leukocyte's life, or a fibroblast's `ripe` */
    int like;             /* its kind */
    float share,
        arises; /* of an added breed: of that kind's first cells, and from its active ones */
} wound_kind;

typedef struct {
    float dose, settles_at;
    float remodelled; /* the share of the surplus that a step takes */
} wound_protein;

/* The scenario's parameters, as they stand in this step. */
typedef struct {
    wound_kind kinds[BREEDS];
    int breeds;
    uint32_t restless;                    /* a bit for each breed whose random walk has a rule */
    bool ruled_recruits, ruled_clots;     /* whether additions have any bearing on them */
    tela_stored_lanes attractants[KINDS]; /* 1 for each, else 0 */
    tela_stored_lanes baseline, per_half_effect;
    float reach;
    float patch_um;
    double step_h;
    /* Whatever a cell senses, and whatever rules make of it. */
    float longest_move;
    double most_recruitment;

    wound_interval clot_life;
    float burst;

    wound_protein proteins[PROTEINS];
    float capacity, repair_at;
    double fragments_clear;      /* a chance */
    double lysis, impact;        /* chances too */
    float lysis_tnf, lysis_mmp8; /* as sensed */
} wound_rules;

enum {
    CELL_KIND = 3, /* a mask */
    CELL_ACTIVE = 4,
    CELL_RESIDENT = 8, /* only of a fibroblast */
    CELL_BREED_SHIFT = 8,
    CELL_ADDED = 7 << CELL_BREED_SHIFT, /* a mask: how far its breed is past its kind */
    CELL_LASTING = 15 | CELL_ADDED, /* a mask of those; the rest say what became of it in a step */
    CELL_DEAD = 16,
    CELL_DIVIDES = 32,
    CELL_NEWBORN = 64,
    CELL_GUEST = 128 /* it came from another rank's box */
};

/* A life so long that a float does not notice a step. */
#define WOUND_ENDLESS 1e30F

typedef struct __attribute__((aligned(16))) {
    uint32_t xy; /* y above x */
    uint16_t z, state;
    float timer; /* a leukocyte's life left; the age at which an active fibroblast is ripe */
    float age;   /* of an active fibroblast */
} wound_cell;

/* The patch under a cell. */
typedef struct {
    bool injured, damaged, fragments;
    float hyaluronan;
} wound_ground;

TELA_RULE int wound_kind_of(wound_cell cell)
{
    return cell.state & CELL_KIND;
}

TELA_RULE int wound_breed_of(wound_cell cell)
{
    return wound_kind_of(cell) + (cell.state >> CELL_BREED_SHIFT);
}

/* For a cell of the kind that the breed is like. */
TELA_RULE wound_cell wound_bred(wound_cell cell, int breed)
{
    cell.state |= (uint16_t)((breed - wound_kind_of(cell)) << CELL_BREED_SHIFT);
    return cell;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WOUND_EACH_LEUKOCYTE(breed, rules)                \
    for (int breed = 0; breed < (rules)->breeds; breed++) \
        if ((rules)->kinds[breed].like < FIBROBLAST)
/* NOLINTEND(bugprone-macro-parentheses) */

TELA_RULE bool wound_is_active(wound_cell cell)
{
    return (cell.state & CELL_ACTIVE) != 0;
}

TELA_RULE bool wound_is_resting_fibroblast(wound_cell cell)
{
    return (cell.state & (CELL_KIND | CELL_ACTIVE)) == FIBROBLAST;
}

/* It has no state but its place. */
TELA_RULE bool wound_could_be_plain(wound_cell cell)
{
    return (cell.state & (CELL_KIND | CELL_ACTIVE | CELL_ADDED)) == FIBROBLAST;
}

TELA_RULE bool wound_is_active_fibroblast(wound_cell cell)
{
    return (cell.state & (CELL_KIND | CELL_ACTIVE)) == (FIBROBLAST | CELL_ACTIVE);
}

TELA_RULE float wound_within(wound_interval interval, uint32_t word)
{
    return interval.low + interval.width * tela_unit(word);
}

/* ---- Sensing ---- */

/* The excess of each chemical, in half effects. The floor makes it exactly 0 far from a wound. */
TELA_RULE tela_lanes wound_sensed(const wound_rules *rules, tela_lanes excess)
{
    return tela_lanes_max(-0.01F + excess * tela_lanes_load(rules->per_half_effect.at),
                          tela_lanes_of(0));
}

/* From 0 to 1. The rules below call it `h`. */
TELA_RULE tela_lanes wound_effect(tela_lanes sensed)
{
    return sensed / (1.0F + sensed);
}

TELA_RULE float wound_inflammation(tela_lanes h)
{
    return 1 + h[TNF] + h[IL1B];
}

/* ---- What an active cell does ---- */

enum { WOUND_LARGEST_FACTOR = 4 };

TELA_RULE tela_lanes wound_ruled_secretion(tela_lanes factor, tela_ruled_cell *ruled)
{
    if (ruled && ruled->hooks & tela_bit_run(HOOK_SECRETES, CHEMICALS))
        TELA_EACH_LANE(c) factor[c] = tela_factor(ruled, HOOK_SECRETES + c, factor[c]);
    return factor;
}

/* `brake` is what TGF and IL-10 leave, and `bare` is how little hyaluronan is under the cell. */
TELA_RULE tela_lanes wound_secretion(const wound_kind *own, tela_lanes h, wound_ground ground,
                                     tela_ruled_cell *ruled)
{
    const int kind = own->like;
    const float calm = 1 - h[IL10], brake = (1 - h[TGF]) * calm;
    const float alarm = wound_inflammation(h) + (float)ground.fragments;
    const float bare = 1 / (1 + ground.hyaluronan);
    tela_lanes factor = tela_lanes_of(1);
    if (kind == NEUTROPHIL) {
        factor[TNF] = brake;
        factor[MMP8] = (1 + h[TNF]) * (1 - h[TGF]);
        factor[IL1B] = (1 + h[TNF] + h[IL8]) * brake;
    } else if (kind == MACROPHAGE) {
        factor[TNF] = alarm * brake;
        factor[TGF] = 1 + h[TNF] + h[IL10];
        factor[IL1B] = alarm * brake;
        factor[IL6] = wound_inflammation(h) * calm;
        factor[IL8] = alarm * calm;
        factor[IL10] = 1 + h[IL6] + h[IL10];
    } else {
        factor[TNF] = brake * bare;
        factor[TGF] = 1 + h[TNF] + h[IL10];
        factor[IL6] = (1 + h[TNF]) * calm;
        factor[IL8] = calm * bare;
    }
    return wound_ruled_secretion(factor, ruled) * tela_lanes_load(own->secretes.at);
}

TELA_RULE bool wound_works(wound_cell cell)
{
    return wound_kind_of(cell) != FIBROBLAST || cell.age >= cell.timer;
}

TELA_RULE int wound_visits(float mean, uint32_t word)
{
    const int whole = (int)mean;
    return whole + tela_chance(mean - (float)whole, word);
}

/* What one visit of a fibroblast adds. */
TELA_RULE float wound_deposit(const wound_rules *rules, int protein, tela_lanes h,
                              tela_ruled_cell *ruled)
{
    const float factor = protein == COLLAGEN  ? (1 + h[TGF] + h[IL6]) * (1 - h[IL1B])
                         : protein == ELASTIN ? (1 + h[TGF]) * (1 - h[IL1B]) * (1 - h[TNF])
                                              : 1 + h[TGF] + h[FGF] + h[TNF] + h[IL1B];
    return rules->proteins[protein].dose * tela_factor(ruled, HOOK_DEPOSIT + protein, factor);
}

/* ---- Changes of state ---- */

TELA_RULE float wound_activation_rate(const wound_kind *own, tela_lanes h, wound_ground ground,
                                      tela_ruled_cell *ruled)
{
    const bool builds = own->like == FIBROBLAST;
    if (!(builds ? ground.damaged : ground.fragments)) return 0;
    const float factor = builds ? 1 + h[TGF] : wound_inflammation(h) * (1 - h[IL10]);
    return own->activation * tela_factor(ruled, HOOK_ACTIVATION, factor);
}

TELA_RULE float wound_stand_down_rate(const wound_kind *own, wound_cell cell, wound_ground ground,
                                      tela_ruled_cell *ruled)
{
    const bool needed =
        own->like == NEUTROPHIL ? ground.fragments : ground.damaged || !wound_works(cell);
    return needed ? 0 : own->stand_down * tela_factor(ruled, HOOK_STAND_DOWN, 1);
}

TELA_RULE float wound_division_rate(const wound_kind *own, wound_cell cell, tela_lanes h,
                                    wound_ground ground, tela_ruled_cell *ruled)
{
    if (own->like != FIBROBLAST || !ground.damaged || cell.age < own->divides_after) return 0;
    return own->division * tela_factor(ruled, HOOK_DIVISION, wound_inflammation(h) + h[FGF]);
}

/* An active cell may turn into a breed that is like it, and keeps its timers. */
TELA_RULE wound_cell wound_after_arising(const wound_rules *rules, wound_cell cell, tela_rng rng,
                                         uint64_t id, tela_ruled_cell *ruled)
{
    for (int breed = FIRST_ADDED; breed < rules->breeds; breed++) {
        const wound_kind *other = &rules->kinds[breed];
        if (other->like != wound_breed_of(cell) || other->arises == 0) continue;
        const float rate = other->arises * tela_factor(ruled, TELA_HOOK_ARISES + breed, 1);
        if (tela_happens(rate, tela_random(rng, id, tela_nth(DRAW_BREED, breed)).word[0]))
            return wound_bred(cell, breed);
    }
    return cell;
}

TELA_RULE float wound_ageing_rate(int kind, tela_lanes h)
{
    return kind == NEUTROPHIL ? 1 + h[IL10] : 1;
}

TELA_RULE wound_cell wound_aged(wound_cell cell, tela_lanes h)
{
    if (wound_kind_of(cell) == FIBROBLAST) return cell;
    cell.timer -= wound_ageing_rate(wound_kind_of(cell), h);
    if (cell.timer <= 0) cell.state |= CELL_DEAD;
    return cell;
}

TELA_RULE wound_cell wound_stood_down(wound_cell cell)
{
    const bool rests = wound_kind_of(cell) == MACROPHAGE || cell.state & CELL_RESIDENT;
    cell.state ^= rests ? CELL_ACTIVE : CELL_DEAD;
    if (wound_kind_of(cell) == FIBROBLAST) cell.timer = cell.age = 0;
    return cell;
}

/* One `word` decides it all, since no cell can both divide and stand down. */
TELA_RULE wound_cell wound_after_change(const wound_rules *rules, wound_cell cell, tela_lanes h,
                                        wound_ground ground, uint32_t word, tela_rng rng,
                                        uint64_t id, tela_ruled_cell *ruled)
{
    const wound_kind *own = &rules->kinds[wound_breed_of(cell)];
    cell.state &= CELL_LASTING;
    if (!wound_is_active(cell)) {
        if (tela_happens(wound_activation_rate(own, h, ground, ruled), word)) {
            const float drawn = wound_within(own->timer, tela_random(rng, id, DRAW_TIMER).word[0]);
            cell.state |= CELL_ACTIVE;
            cell.timer = tela_minf(drawn * tela_factor(ruled, HOOK_TIMER, 1), WOUND_ENDLESS);
        }
    } else if (tela_happens(wound_stand_down_rate(own, cell, ground, ruled), word)) {
        cell = wound_stood_down(cell);
    } else {
        if (tela_happens(wound_division_rate(own, cell, h, ground, ruled), word))
            cell.state |= CELL_DIVIDES;
        if (own->like == FIBROBLAST) cell.age += 1;
        if (ruled) cell = wound_after_arising(rules, cell, rng, id, ruled);
    }
    return wound_aged(cell, h);
}

/* ---- Moving ---- */

typedef struct {
    float x, y, z;
} wound_drift;

TELA_RULE bool wound_follows_signals(wound_cell cell, wound_ground ground)
{
    return !ground.damaged && !wound_is_resting_fibroblast(cell);
}

/* From 0 to 1. */
TELA_RULE float wound_attraction(const wound_rules *rules, int kind, tela_lanes sensed)
{
    const float signal = tela_lanes_sum(tela_lanes_load(rules->attractants[kind].at) * sensed);
    return signal / (1 + signal);
}

/* Up the gradient of its attractants, at a speed that grows with how much of them it senses. */
TELA_RULE wound_drift wound_chemotaxis(const wound_rules *rules, const wound_kind *own,
                                       tela_lanes sensed, const tela_reading *reading,
                                       tela_ruled_cell *ruled)
{
    const tela_lanes weights = tela_lanes_load(rules->attractants[own->like].at) *
                               tela_lanes_load(rules->per_half_effect.at);
    const float x = tela_lanes_sum(weights * reading->slope[0]);
    const float y = tela_lanes_sum(weights * reading->slope[1]);
    const float z = tela_lanes_sum(weights * reading->slope[2]);
    const float attraction = wound_attraction(rules, own->like, sensed),
                steepness = sqrtf(x * x + y * y + z * z);
    const float scale = steepness > 0 && attraction > 0
                            ? own->speed * tela_factor(ruled, HOOK_SPEED, attraction) / steepness
                            : 0;
    const wound_drift drift = {scale * x, scale * y, scale * z};
    return drift;
}

/* Rounding by chance adds a variance of its own, which this allows for. */
TELA_RULE float wound_jump_for(double variance)
{
    return (float)(variance <= 0.5 ? 2 * variance : sqrt(3 * variance - 0.5));
}

TELA_RULE float wound_jump(const wound_kind *own, tela_ruled_cell *ruled)
{
    if (!tela_has_rule(ruled, HOOK_MOTILITY)) return own->jump;
    return wound_jump_for(own->variance * tela_factor(ruled, HOOK_MOTILITY, 1));
}

/* Uniform within `spread` of `mean`, then rounded up or down by chance so as to keep that mean.
 * Each half of the word is one uniform number. */
TELA_RULE int wound_scatter(float mean, float spread, uint32_t word)
{
    const float across = (float)(int32_t)(word >> 16), rounding = (float)(int32_t)(word & 0xffff);
    const float least = mean + (spread * (-32767.5F / 32768) + 0.5F / 65536);
    return tela_floor(least + spread * (1.0F / 32768) * across + (1.0F / 65536) * rounding);
}

/* A step, with a kind's `jump`; or a patch in reach, with no drift. */
TELA_RULE tela_point wound_offset(wound_drift drift, float spread, int dimensions, tela_draw draw)
{
    const tela_point offset = {wound_scatter(drift.x, spread, draw.word[0]),
                               wound_scatter(drift.y, spread, draw.word[1]),
                               wound_scatter(drift.z, spread, draw.word[2]) * (dimensions == 3)};
    return offset;
}

TELA_RULE tela_point wound_random_offset(float spread, int dimensions, tela_draw draw)
{
    const wound_drift none = {0, 0, 0};
    return wound_offset(none, spread, dimensions, draw);
}

/* ---- Capillaries ---- */

/* How strongly the blood is called on for a kind of leukocyte. It rises with every effect. */
TELA_RULE float wound_call(int kind, tela_lanes h)
{
    const float signal =
        kind == NEUTROPHIL ? (h[TNF] + h[IL1B] + h[IL8]) / 3 : (h[TGF] + h[FGF]) / 2;
    return signal * signal;
}

/* The chance that an empty capillary patch gives one. */
TELA_RULE float wound_recruitment(const wound_kind *own, float call)
{
    return own->upkeep + own->recruitment * call;
}

/* ---- Injured patches ---- */

TELA_RULE tela_lanes wound_clot_secretion(const wound_rules *rules, bool bursting,
                                          tela_ruled_cell *ruled)
{
    tela_lanes amounts = wound_ruled_secretion(tela_lanes_of(1), ruled) *
                         tela_lanes_load(rules->kinds[PLATELET].secretes.at);
    if (!bursting) amounts[TGF] = 0;
    return amounts;
}

/* `added` is this step's deposits, in capacities. */
TELA_RULE float wound_built_up(const wound_rules *rules, float amount, double added)
{
    return (float)(rules->capacity - (double)(rules->capacity - amount) * tela_exp(-added));
}

/* For eight patches at once. */
TELA_RULE tela_lanes wound_remodelled(wound_protein protein, tela_lanes amounts)
{
    const tela_lanes surplus = tela_lanes_max(-protein.settles_at + amounts, tela_lanes_of(0));
    return amounts + -protein.remodelled * surplus;
}

/* A damaged patch that is clear of fragments then heals. */
TELA_RULE bool wound_is_repaired(const wound_rules *rules, float collagen)
{
    return collagen >= rules->repair_at;
}

typedef enum { LYSIS_NONE, LYSIS_OF_COLLAGEN, LYSIS_OF_ALL } wound_lysis;

TELA_RULE wound_lysis wound_lysis_at(const wound_rules *rules, tela_lanes sensed)
{
    if (sensed[TNF] > rules->lysis_tnf) return LYSIS_OF_ALL;
    return sensed[MMP8] > rules->lysis_mmp8 ? LYSIS_OF_COLLAGEN : LYSIS_NONE;
}

#endif

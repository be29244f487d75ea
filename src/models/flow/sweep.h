/* One step of a pack: its populations are pulled from the state before, walls and openings fill in
 * for cut links, and they collide. Nothing is read that the same step writes. */
#ifndef TELA_FLOW_SWEEP_H
#define TELA_FLOW_SWEEP_H

#include "models/flow/world.h"

/* A GPU needs each direction as a constant, to keep the populations in registers. A CPU does better
 * without 18 branches that it cannot predict. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#ifdef __CUDACC__
#define FLOW_EACH_CUT(i, cuts)                \
    TELA_UNROLL                               \
    for (int i = 1; i < FLOW_DIRECTIONS; i++) \
        if ((cuts) >> i & 1)
#else
#define FLOW_EACH_CUT(i, cuts) TELA_EACH_BIT(i, cuts)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

TELA_RULE uint32_t flow_cut_directions(const flow_pack *pack)
{
    return pack->cuts & ((1U << FLOW_DIRECTIONS) - 1);
}

TELA_RULE flow_real flow_leaving(const void *state, flow_form form, int64_t node, int i)
{
#define FLOW_STORED(k) flow_load_plane(state, form, k, node)
    return form.populations ? FLOW_STORED(i) : FLOW_REBUILD(i, FLOW_STORED);
#undef FLOW_STORED
}

/* Over a node's wall links: what they lose, and the sizes of their losses. */
typedef struct {
    flow_real lost, shifted;
} flow_leak;

TELA_RULE flow_leak flow_bounce(const flow_world *world, flow_form form, const flow_pack *pack,
                                int lane, flow_real f[FLOW_DIRECTIONS])
{
    flow_real own[FLOW_DIRECTIONS];
    TELA_UNROLL
    for (int i = 1; i < FLOW_DIRECTIONS; i++)
        own[i] = flow_leaving(world->now, form, flow_node_in(pack, FLOW_OWN_ROW, lane), i);
    const float seal = world->circuit->seal;
    const int8_t *codes = world->codes + (int64_t)pack->first_cut * FLOW_PACK + lane;
    flow_leak leak = {flow_all(0), flow_all(0)};
    FLOW_EACH_CUT(i, flow_cut_directions(pack))
    {
        const int back = flow_opposite((int)i);
        const flow_real code = flow_load_bytes(codes);
        const flow_real loss = flow_wall_loss(code, own[i], f[i], own[back]),
                        size = flow_size(loss);
        f[back] = flow_choose(code != 0, own[i] - loss + seal * size, f[back]);
        leak.lost += loss;
        leak.shifted += size;
        codes += FLOW_PACK;
    }
    return leak;
}

TELA_RULE void flow_let_in(const flow_world *world, const flow_pack *pack, int lane,
                           flow_real f[FLOW_DIRECTIONS])
{
    const flow_return *next = world->returns + pack->first_return;
    FLOW_EACH_CUT(i, flow_cut_directions(pack))
    {
        for (int n = 0; n < FLOW_WIDTH; n++) {
            const int opening = next->openings[lane + n] - 1;
            if (opening < 0) continue;
            FLOW_LANE(f[flow_opposite((int)i)], n) =
                next->values[lane + n] +
                flow_weight_of((int)i) * (float)world->accounts[opening].lift;
        }
        next++;
    }
}

TELA_RULE flow_leak flow_stream(const flow_world *world, flow_form form, const flow_pack *pack,
                                int lane, bool may_be_cut, flow_real f[FLOW_DIRECTIONS])
{
    TELA_UNROLL
    for (int i = 0; i < FLOW_DIRECTIONS; i++) {
        const tela_point step = flow_step_of(i);
        const int64_t row = flow_node_in(pack, FLOW_OWN_ROW - step.y - 3 * step.z, lane);
        f[i] = flow_leaving(world->now, form, row - step.x, i);
    }
    flow_leak leak = {flow_all(0), flow_all(0)};
    if (!may_be_cut || flow_cut_directions(pack) == 0) return leak;
    leak = flow_bounce(world, form, pack, lane, f);
    if (pack->first_return >= 0) flow_let_in(world, pack, lane, f);
    return leak;
}

TELA_RULE flow_real flow_rate_of(const flow_world *world, const flow_moments *m)
{
    return world->rates ? flow_thinned_rate(world->rates, m) : flow_all(world->rate);
}

/* At a low viscosity TRT hardly damps its odd modes, and a ghost, which copies them, makes one
 * grow. So the packs near an opening are calm, and keep none of them. */
TELA_RULE flow_real flow_odd_rate_of(const flow_world *world, const flow_pack *pack, flow_real rate)
{
    if (world->magic == 0) return rate;
    if (pack->cuts & FLOW_CALM) return flow_all(1);
    if (!world->rates) return flow_all(world->odd_rate);
    return 1 / (0.5F + world->magic / (1 / rate - 0.5F));
}

/* Lanes with no blood get 0. */
TELA_RULE flow_real flow_in_blood(const flow_pack *pack, int lane, flow_real value)
{
    return flow_choose(flow_lanes_in(pack->cuts >> FLOW_BLOOD_SHIFT, lane), value, flow_all(0));
}

/* Random bits for rounding, from the node's own state, so that they know nothing of its rank. */
TELA_RULE flow_bits flow_draw_lots(const flow_moments *m, uint32_t step)
{
    flow_bits lot = flow_bits_of(m->density) + flow_bits_of(m->velocity[0]) +
                    (flow_bits_of(m->velocity[1]) << 3) + (flow_bits_of(m->velocity[2]) << 6) +
                    step * 0x9e3779b1U;
    lot = (lot ^ lot >> 15) * 0x2c1b3c6dU;
    return lot ^ lot >> 13;
}

TELA_RULE void flow_store_node(void *next, flow_form form, const flow_pack *pack, int lane,
                               const flow_real *values, flow_bits lot)
{
    const int64_t node = flow_node_in(pack, FLOW_OWN_ROW, lane);
    TELA_UNROLL
    for (int plane = 0; plane < flow_plane_count(form); plane++) {
        lot = lot * 1664525U + 1013904223U;
        flow_store_plane(next, form, plane, node, flow_in_blood(pack, lane, values[plane]), lot);
    }
}

typedef struct {
    flow_world world;
    void *next;
    int32_t first; /* pack */
    uint32_t step;
    float nudge; /* added to every density */
} flow_sweeping;

/* Returns the square of the speed. `f` is used only if populations are stored. */
TELA_RULE flow_real flow_collide(const flow_sweeping *job, flow_form form, const flow_pack *pack,
                                 int lane, flow_moments sums, flow_real f[FLOW_DIRECTIONS])
{
    const flow_world *world = &job->world;
    sums.density += job->nudge;
    const flow_moments m = flow_moments_from(sums);
    const flow_real rate = flow_rate_of(world, &m);
    const flow_bits lot = flow_draw_lots(&m, job->step);
    if (form.populations) {
        flow_relax(f, &m, rate, flow_odd_rate_of(world, pack, rate));
        flow_store_node(job->next, form, pack, lane, f, lot);
    } else {
        const flow_parts parts = flow_regularise(&m, 1 - rate);
        flow_store_node(job->next, form, pack, lane, parts.at, lot);
    }
    return flow_in_blood(pack, lane, flow_size(flow_square(m.velocity)));
}

/* So that 32 of them fit in 32 bits. Only a run that is about to fail comes near it. */
TELA_RULE flow_real flow_wall_units(flow_real amount)
{
    const float most = 0.06F;
    return FLOW_WALL_UNITS * flow_choose(flow_size(amount) < most, amount, flow_all(most));
}

TELA_RULE void flow_note_speed(const flow_world *world, int32_t fastest)
{
    tela_raise(&world->circuit->fastest, fastest);
    if (fastest > world->limit) tela_add(&world->sums[FLOW_TOO_FAST], 1, TELA_SHARED);
}

/* ---- Looking ---- */

/* Density and velocity are the mean of this step and the next, which cancels the lattice's odd-even
 * mode. The stress is the next step's, since a collision may leave nothing of it. */
typedef struct {
    flow_real density, velocity[3];
    flow_real stretch[3], shear[3], viscosity;
} flow_seen;

TELA_RULE flow_seen flow_look_in(const flow_world *world, flow_form form, const flow_pack *pack,
                                 int lane)
{
    flow_real f[FLOW_DIRECTIONS];
    TELA_UNROLL
    for (int i = 0; i < FLOW_DIRECTIONS; i++)
        f[i] = flow_leaving(world->now, form, flow_node_in(pack, FLOW_OWN_ROW, lane), i);
    const flow_moments now = flow_moments_of(f);
    (void)flow_stream(world, form, pack, lane, true, f);
    const flow_moments next = flow_moments_of(f);
    const flow_real rate = flow_rate_of(world, &next);
    flow_seen seen;
    seen.density = flow_in_blood(pack, lane, 0.5F * (now.density + next.density));
    seen.viscosity = flow_in_blood(pack, lane, (1.0F / 3) * (1 / rate - 0.5F));
    for (int c = 0; c < 3; c++) {
        const int axis = (c + world->directory.axis) % 3;
        seen.velocity[axis] =
            flow_in_blood(pack, lane, 0.5F * (now.velocity[c] + next.velocity[c]));
        seen.stretch[axis] = flow_in_blood(pack, lane, (0.5F * rate - 1) * next.stretch[c]);
        seen.shear[axis] = flow_in_blood(pack, lane, (0.5F * rate - 1) * next.shear[c]);
    }
    return seen;
}

TELA_RARE_RULE void flow_look(const flow_world *world, flow_item item, flow_seen *seen)
{
    const flow_pack pack = world->packs[item.pack];
    FLOW_IN_FORM(world->form, *seen = flow_look_in(world, form, &pack, item.lane));
}

#endif

/* The lattice Boltzmann equations, in lattice units. Populations are stored less their weights, so
 * fluid at rest is all zeros. Inlets, outlets and their circuits are in openings.h. */
#ifndef TELA_FLOW_RULES_H
#define TELA_FLOW_RULES_H

#include "models/flow/lattice.h"
#include "models/flow/real.h"

/* ---- Moments ---- */

typedef struct {
    flow_real density, velocity[3];
    /* N, the traceless flux of momentum out of equilibrium: along each axis, and between the two
     * axes across it. */
    flow_real stretch[3], shear[3];
} flow_moments;

/* The sums alone, with the whole flux in place of N. */
TELA_RULE flow_moments flow_sums_of(const flow_real f[FLOW_DIRECTIONS])
{
    flow_real along[3], across[3], forwards[3], first[3], second[3];
    flow_moments m;
    TELA_UNROLL
    for (int c = 0; c < 3; c++) {
        const flow_real *axis = f + 1 + 2 * c, *plane = f + FLOW_FIRST_DIAGONAL + 4 * c;
        along[c] = axis[0] + axis[1];
        forwards[c] = axis[0] - axis[1];
        across[c] = (plane[0] + plane[1]) + (plane[2] + plane[3]);
        m.shear[c] = (plane[0] + plane[1]) - (plane[2] + plane[3]);
        first[c] = (plane[0] - plane[1]) + (plane[2] - plane[3]);
        second[c] = (plane[0] - plane[1]) - (plane[2] - plane[3]);
    }
    m.density = f[0] + (along[0] + along[1] + along[2]) + (across[0] + across[1] + across[2]);
    TELA_UNROLL
    for (int c = 0; c < 3; c++) {
        m.velocity[c] = forwards[c] + (first[(c + 2) % 3] + second[(c + 1) % 3]);
        /* This lacks the sum of all three `across`, which goes with the trace. */
        m.stretch[c] = along[c] - across[c];
    }
    return m;
}

TELA_RULE flow_moments flow_moments_from(flow_moments m)
{
    TELA_UNROLL
    for (int c = 0; c < 3; c++) m.stretch[c] -= m.velocity[c] * m.velocity[c];
    const flow_real mean = (1.0F / 3) * (m.stretch[0] + m.stretch[1] + m.stretch[2]);
    TELA_UNROLL
    for (int c = 0; c < 3; c++) {
        m.stretch[c] -= mean;
        m.shear[c] -= m.velocity[(c + 1) % 3] * m.velocity[(c + 2) % 3];
    }
    return m;
}

TELA_RULE flow_moments flow_moments_of(const flow_real f[FLOW_DIRECTIONS])
{
    return flow_moments_from(flow_sums_of(f));
}

TELA_RULE flow_real flow_square(const flow_real vector[3])
{
    return vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2];
}

/* ---- Regularised collision ---- */

/* A population becomes its equilibrium, and (1 - 1/tau) 4.5 w c.N.c more. With density d:
 *
 *     rest       w (d - u.u)
 *     axis       w (d + 3 c.u + 6 (c.u)^2 - 3 u.u)
 *     diagonal   w (d + 3 c.u + 4.5 (c.u)^2 - 1.5 u.u), where u.u is over its own plane
 *
 * So a node is ten numbers, and no population need be stored. They are chosen so that each
 * population is rebuilt from three or four of them, mostly by adding. */
enum {
    FLOW_MASS,
    FLOW_DRIFT,
    FLOW_EVEN = FLOW_DRIFT + 3,
    FLOW_SKEW = FLOW_EVEN + 3,
    FLOW_PARTS = FLOW_SKEW + 3
};

typedef struct {
    flow_real at[FLOW_PARTS];
} flow_parts;

/* `kept` is the share of N that the collision leaves, 1 - 1/tau. With none it is equilibrium. */
TELA_RULE flow_parts flow_regularise(const flow_moments *m, flow_real kept)
{
    flow_parts parts;
    parts.at[FLOW_MASS] = (1.0F / 18) * m->density;
    TELA_UNROLL
    for (int c = 0; c < 3; c++) {
        const flow_real a = m->velocity[(c + 1) % 3], b = m->velocity[(c + 2) % 3];
        parts.at[FLOW_DRIFT + c] = (1.0F / 12) * m->velocity[c];
        parts.at[FLOW_EVEN + c] = (1.0F / 36) * m->density + (1.0F / 12) * (a * a + b * b) -
                                  (0.125F * kept) * m->stretch[c];
        parts.at[FLOW_SKEW + c] = 0.25F * (a * b + kept * m->shear[c]);
    }
    return parts;
}

/* `part` is a macro or function that gives one of the ten. Only those needed are asked for. */
#define FLOW_REBUILD(i, part)                                                                     \
    ((i) == 0 ? flow_resting(part(FLOW_MASS), part(FLOW_DRIFT), part(FLOW_DRIFT + 1),             \
                             part(FLOW_DRIFT + 2))                                                \
     : (i) < FLOW_FIRST_DIAGONAL                                                                  \
         ? flow_axial(i, part(FLOW_MASS), part(FLOW_EVEN + flow_axis_of(i)),                      \
                      part(FLOW_DRIFT + flow_axis_of(i)))                                         \
         : flow_diagonal(i, part(FLOW_EVEN + flow_axis_of(i)), part(FLOW_SKEW + flow_axis_of(i)), \
                         part(FLOW_DRIFT + (flow_axis_of(i) + 1) % 3),                            \
                         part(FLOW_DRIFT + (flow_axis_of(i) + 2) % 3)))

TELA_RULE flow_real flow_resting(flow_real mass, flow_real x, flow_real y, flow_real z)
{
    return 6 * mass - 48 * (x * x + y * y + z * z);
}

TELA_RULE flow_real flow_axial(int i, flow_real mass, flow_real even, flow_real drift)
{
    const flow_real both = (mass - even) + 12 * (drift * drift);
    return 2 * (i % 2 == 1 ? both + drift : both - drift);
}

TELA_RULE flow_real flow_diagonal(int i, flow_real even, flow_real skew, flow_real a, flow_real b)
{
    const flow_real both = flow_is_skew(i) ? even - skew : even + skew,
                    drift = flow_is_skew(i) ? a - b : a + b;
    return i % 2 == 1 ? both + drift : both - drift;
}

TELA_RULE flow_real flow_population(const flow_real parts[FLOW_PARTS], int i)
{
#define FLOW_HELD(k) parts[k]
    return FLOW_REBUILD(i, FLOW_HELD);
#undef FLOW_HELD
}

/* ---- Two relaxation times, which is BGK if they are equal ---- */

TELA_RULE void flow_relax(flow_real f[FLOW_DIRECTIONS], const flow_moments *m, flow_real rate,
                          flow_real odd_rate)
{
    const flow_parts balance = flow_regularise(m, flow_all(0));
    f[0] -= rate * (f[0] - flow_population(balance.at, 0));
    TELA_UNROLL
    for (int i = 1; i < FLOW_DIRECTIONS; i += 2) {
        const flow_real out = f[i] - flow_population(balance.at, i),
                        back = f[i + 1] - flow_population(balance.at, i + 1);
        const flow_real even = (0.5F * rate) * (out + back), odd = (0.5F * odd_rate) * (out - back);
        f[i] -= even + odd;
        f[i + 1] -= even - odd;
    }
}

/* ---- Viscosity that depends on shear ---- */

/* A table gives 1/tau by N:N, from 2^-FLOW_OCTAVES to 1, with the leading bits as its index. */
enum {
    FLOW_OCTAVES = 64,
    FLOW_FINE_BITS = 17,
    FLOW_RATES = (FLOW_OCTAVES << (23 - FLOW_FINE_BITS)) + 2
};

TELA_RULE float flow_tabled_square(int index)
{
    return tela_bits_float((uint32_t)(((127 - FLOW_OCTAVES) << 23) + (index << FLOW_FINE_BITS)));
}

TELA_RULE flow_real flow_thinned_rate(const float rates[FLOW_RATES], const flow_moments *m)
{
    const flow_bits square = flow_bits_of(flow_square(m->stretch) + 2 * flow_square(m->shear));
    flow_real rate;
    for (int n = 0; n < FLOW_WIDTH; n++) {
        const int place =
            tela_clamp((int)(FLOW_LANE(square, n) & 0x7fffffff) - ((127 - FLOW_OCTAVES) << 23), 0,
                       FLOW_OCTAVES << 23);
        const float *pair = rates + (place >> FLOW_FINE_BITS);
        const float beyond =
            (float)(place & ((1 << FLOW_FINE_BITS) - 1)) * (1.0F / (1 << FLOW_FINE_BITS));
        FLOW_LANE(rate, n) = pair[0] + beyond * (pair[1] - pair[0]);
    }
    return rate;
}

/* ---- Walls, after Bouzidi, Firdaouss and Lallemand (2001) ---- */

/* What comes back along a cut link is what left, blended with a second population. With the
 * wall a fraction q of the way along:
 *
 *     near, q < 1/2   2q leaving + (1 - 2q) following
 *     far             leaving / 2q + (1 - 1 / 2q) parting
 *
 * A link's code is 1 more than the second's share in 126ths, or 0 if it is not cut. It is positive
 * for a near wall, where the second is arriving behind the first, and negative for a far one, where
 * it is leaving the other way. */
enum { FLOW_BLEND_STEPS = 126, FLOW_HALF_WAY = -1 };

TELA_RULE int8_t flow_wall_code(float fraction, bool is_open_behind)
{
    if (fraction >= 0.5F)
        return (int8_t)(-1 - (int)((1 - 0.5F / fraction) * FLOW_BLEND_STEPS + 0.5F));
    return (int8_t)(is_open_behind ? 1 + (int)((1 - 2 * fraction) * FLOW_BLEND_STEPS + 0.5F)
                                   : FLOW_HALF_WAY);
}

/* How much less comes back than left. */
TELA_RULE flow_real flow_wall_loss(flow_real code, flow_real leaving, flow_real following,
                                   flow_real parting)
{
    const flow_real share =
        (1.0F / FLOW_BLEND_STEPS) * flow_larger(flow_size(code) - 1, flow_all(0));
    return share * (leaving - flow_choose(flow_is_negative(code), parting, following));
}

#endif

/* The flow model's state as its loops see it. Every pointer is to the device's memory.
 *
 * Only packs with blood in them are stored, row after row, with a plane for each of a node's
 * numbers. Neighbours along a row are then neighbours in memory, and one slot for each of the eight
 * rows around finds all the others. What lies past the end of a row is never used, since the link
 * to it is cut.
 *
 * Rows run along whichever axis suits the vessel. The lattice's directions and the state are in a
 * frame that is turned so that this axis is x. Places, and all that is measured, are not. */
#ifndef TELA_FLOW_WORLD_H
#define TELA_FLOW_WORLD_H

#include "models/flow/rules.h"

/* What is stored of a node. The sweep is compiled for each of the four. */
typedef struct {
    bool populations; /* or else the parts of a regularised node */
    bool half;
} flow_form;

TELA_RULE int flow_plane_count(flow_form form)
{
    return form.populations ? (int)FLOW_DIRECTIONS : (int)FLOW_PARTS;
}

/* Runs `statement` with `form` as a constant. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FLOW_IN_FORM(given, statement)             \
    do {                                           \
        if ((given).populations && (given).half) { \
            const flow_form form = {true, true};   \
            statement;                             \
        } else if ((given).populations) {          \
            const flow_form form = {true, false};  \
            statement;                             \
        } else if ((given).half) {                 \
            const flow_form form = {false, true};  \
            statement;                             \
        } else {                                   \
            const flow_form form = {false, false}; \
            statement;                             \
        }                                          \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Planes are cut into pages of so many packs, so that the way from one plane to the next is a
 * constant. It is no power of two, or they would all want the same sets of a cache. A pack's slot
 * is where it lies in the first plane. */
enum { FLOW_PAGE = 4108, FLOW_PLANE = FLOW_PAGE * FLOW_PACK };

/* The same pack's slot among another number of planes. */
TELA_RULE int64_t flow_repaged(int64_t slot, int planes, int new_planes)
{
    return slot + (int64_t)((uint32_t)slot / (uint32_t)(FLOW_PAGE * planes)) * FLOW_PAGE *
                      (new_planes - planes);
}

TELA_RULE tela_point flow_turned(int axis, tela_point point)
{
    const tela_point once = {point.y, point.z, point.x}, twice = {point.z, point.x, point.y};
    return axis == 0 ? point : axis == 1 ? once : twice;
}

TELA_RULE tela_point flow_unturned(int axis, tela_point point)
{
    return flow_turned((3 - axis) % 3, point);
}

TELA_RULE int flow_lane_of(int axis, tela_point node)
{
    return flow_turned(axis, node).x % FLOW_PACK;
}

/* Halves are stored times this, which keeps them clear of the subnormal range. */
#define FLOW_HALF_SCALE 32768.0F

enum { FLOW_OWN_ROW = 4, FLOW_CALM = 1 << 23, FLOW_BLOOD_SHIFT = 24 };

typedef struct __attribute__((aligned(16))) {
    int32_t rows[9]; /* slots, in the rows at y - 1 to y + 1, z slowest */
    /* A bit for each direction with a cut link, FLOW_CALM, and one for each lane of blood. */
    uint32_t cuts;
    int32_t first_cut;    /* it has FLOW_PACK codes for each of those directions */
    int32_t first_return; /* and a return for each if any link crosses an opening, or else -1 */
} flow_pack;

/* What comes in along links that cross openings, but for the opening's lift. */
typedef struct {
    float values[FLOW_PACK];
    uint16_t openings[FLOW_PACK]; /* 1 more than the number, or 0 */
} flow_return;

/* Packs that follow one another in a row. `first` is a slot, and the others count packs. */
typedef struct {
    int32_t from, to, first;
} flow_strip;

typedef struct {
    int axis;
    tela_span window; /* this rank's box and its halo, turned */
    int32_t *rows;    /* the first strip of each row, and then of the next */
    flow_strip *strips;
} flow_directory;

/* ---- Openings ---- */

enum { FLOW_HARMONICS = 20, FLOW_TERMS = 1 + 2 * FLOW_HARMONICS };

typedef struct {
    double area, weight; /* the second is that of all its links, on every rank */
    float normal[3];     /* turned */
    float backflow;      /* 0 at an inlet */
    int32_t terms;       /* of its profile; 0 if it has a pressure */
} flow_gate;

/* A place just beyond an opening, where some of its links end. */
typedef struct {
    int32_t opening;
    int32_t first_link, link_count;
    int32_t first_term; /* among the `shapes` */
    int64_t donors[8];
    int32_t donor_count;
    float shares[8];
} flow_ghost;

typedef struct {
    int64_t node;
    int32_t direction;
    int32_t lane; /* of the returns */
} flow_ghost_link;

/* What drives an opening at one step. */
typedef struct {
    double flow, pressure;
    double proximal, charging, keeping; /* R_p, R_d (1 - E) and E */
    double withheld; /* the capacitor's share of the flow that the ramp holds back */
    float terms[FLOW_TERMS];
} flow_push;

/* An opening's state. Flow counts outwards, and pairs are of this step and the one before. */
typedef struct {
    int32_t at[3], opening;
    double lift; /* the density that its returns are raised by */
    double capacitor;
    double flows[2], pressures[2];
    double flow_sum, pressure_sum, lowest, highest; /* in this period */
    double mean_flow, mean_pressure, least_pressure,
        most_pressure; /* in the last; if steady, at the last test */
} flow_account;

/* What all nodes share. */
typedef struct {
    double debt;          /* what the walls have lost and not yet given back */
    double references[2]; /* the pressure that a density of zero stands for */
    int64_t steps;        /* that have been settled */
    int64_t sampled_at;   /* the last step that went into the period's means */
    int64_t axis;         /* of the rows, which records depend on */
    int64_t tests;        /* of convergence so far */
    double change;        /* that the last of them found */
    float seal;           /* each wall link gives back this share of the size of its loss */
    int32_t fastest;      /* the bits of the highest square of a speed so far */
    int32_t halted;       /* by a speed beyond the limit */
} flow_circuit;

/* Sums over nodes and links are in fixed point, so that their order is nothing. */
enum { FLOW_LOST, FLOW_SHIFTED, FLOW_TOO_FAST, FLOW_GATE_SUMS }; /* then flow and density of each */
#define FLOW_WALL_UNITS 1073741824.0F
#define FLOW_GATE_UNITS 1099511627776.0

/* Only a run that is diverging has a share beyond 1, and its sums must not overflow meanwhile. */
TELA_RULE int64_t flow_in_gate_units(double share)
{
    return tela_nearest(FLOW_GATE_UNITS * (share > -1 ? share < 1 ? share : 1 : -1));
}

/* ---- Walls ---- */

enum { FLOW_STRESSES = 5 }; /* two of the stretches, and the shears */
#define FLOW_FIT_REACH 2.5F

/* Where the wall cuts a link along an axis. They are in order of z, y and x. */
typedef struct {
    tela_point node;
    int32_t direction;
    float fraction;
    float normal[3];
    float fit[4]; /* a node at r from it counts (fit[0] + fit[1..3] . r) times its nearness */
} flow_sample;

/* In Pa. */
typedef struct {
    float now[3];
    float sum[3], size_sum; /* over the steps of this period */
    float tawss, osi;
} flow_shear;

typedef struct {
    flow_form form;
    void *now;          /* the state, after collision */
    int32_t pack_count; /* this rank's own, in the order that they are swept */
    flow_pack *packs;
    tela_point *places;
    int8_t *codes;
    flow_directory directory;

    float rate, odd_rate, magic; /* the last is 0 unless the odd rate follows from it */
    float *rates;                /* NULL unless viscosity depends on shear */
    int32_t limit;               /* as the circuit's `fastest` */

    int32_t opening_count, ghost_count;
    flow_gate *gates;
    flow_account *accounts;
    flow_ghost *ghosts;
    flow_ghost_link *ghost_links;
    float *shapes;
    flow_return *returns;
    flow_circuit *circuit;
    int64_t *sums;

    int32_t sample_count;
    flow_sample *samples;
    flow_shear *shears;
    float *stresses; /* in pages, as the state is */
    float *earlier;  /* in a steady run, each pack's velocities at the last test */
} flow_world;

/* ---- Reading and writing ---- */

/* `node` is a slot times FLOW_PACK, plus a lane. */
TELA_RULE flow_real flow_load_plane(const void *state, flow_form form, int plane, int64_t node)
{
    const int64_t at = node + (int64_t)plane * FLOW_PLANE;
    return form.half ? (1 / FLOW_HALF_SCALE) * flow_load_halves((const uint16_t *)state + at)
                     : flow_load_floats((const float *)state + at);
}

/* A half is rounded up or down by `lot`, in proportion. To the nearest, it would lose every change
 * under a part in 4,000, which is most of what viscosity does in a step. */
TELA_RULE void flow_store_plane(void *state, flow_form form, int plane, int64_t node,
                                flow_real value, flow_bits lot)
{
    const int64_t at = node + (int64_t)plane * FLOW_PLANE;
    if (form.half)
        flow_store_halves((uint16_t *)state + at,
                          flow_real_of(flow_bits_of(FLOW_HALF_SCALE * value) + (lot >> 19)));
    else
        flow_store_floats((float *)state + at, value);
}

/* Of one node. */
TELA_RULE float flow_load_value(const void *state, flow_form form, int plane, int64_t node)
{
    const int64_t at = node + (int64_t)plane * FLOW_PLANE;
    return form.half ? (1 / FLOW_HALF_SCALE) * tela_half_value(((const uint16_t *)state)[at])
                     : ((const float *)state)[at];
}

TELA_RULE int64_t flow_node_in(const flow_pack *pack, int row, int lane)
{
    return (int64_t)pack->rows[row] * FLOW_PACK + lane;
}

/* The first of a pack's. */
TELA_RULE float *flow_stresses_at(const flow_world *world, int32_t slot)
{
    return world->stresses +
           flow_repaged(slot, flow_plane_count(world->form), FLOW_STRESSES) * FLOW_PACK;
}

TELA_RULE float flow_stored(const flow_world *world, int plane, int64_t node)
{
    return flow_load_value(world->now, world->form, plane, node);
}

/* The strips of a turned row, which may be outside the window. */
TELA_RULE tela_bucket flow_strips_of(const flow_directory *directory, int y, int z)
{
    const tela_span *window = &directory->window;
    tela_bucket strips = {0, 0};
    if (y < window->from[1] || y >= window->to[1] || z < window->from[2] || z >= window->to[2])
        return strips;
    const int32_t *row = directory->rows +
                         (int64_t)(z - window->from[2]) * tela_span_length(window, 1) +
                         (y - window->from[1]);
    strips.start = row[0], strips.count = row[1] - row[0];
    return strips;
}

/* Of the pack that holds a node, or would if its strip went on for `beyond` more packs; or -1. */
TELA_RULE int32_t flow_slot_at(const flow_directory *directory, tela_point node, int beyond)
{
    const tela_point at = flow_turned(directory->axis, node);
    const tela_bucket strips = flow_strips_of(directory, at.y, at.z);
    for (int i = strips.start; at.x >= 0 && i < strips.start + strips.count; i++) {
        const flow_strip strip = directory->strips[i];
        const int x = at.x / FLOW_PACK;
        if (x >= strip.from - beyond && x < strip.to + beyond) return strip.first + x - strip.from;
    }
    return -1;
}

/* For one that is stored. */
TELA_RULE int64_t flow_node_at(const flow_directory *directory, tela_point node)
{
    return (int64_t)flow_slot_at(directory, node, 0) * FLOW_PACK +
           flow_lane_of(directory->axis, node);
}

TELA_RULE float flow_area_of(const flow_sample *sample)
{
    return 1 / (fabsf(sample->normal[0]) + fabsf(sample->normal[1]) + fabsf(sample->normal[2]));
}

/* From its node. */
TELA_RULE float flow_offset_of(const flow_sample *sample, int axis)
{
    return sample->fraction * (float)flow_step_along(sample->direction, axis);
}

/* Blood behind a sample's wall is another vessel's, as at the crotch of a fork, and its stress has
 * the other sign. It fades out of the fit by its height in nodes, so that rounding never decides.
 */
TELA_RULE float flow_on_this_side(float height)
{
    return tela_minf(tela_maxf(1.5F - 10 * height, 0), 1);
}

/* A node's weight in the fit at a wall sample, by the square of its distance. */
TELA_RULE float flow_nearness(float square)
{
    return tela_maxf(1 - square * (1 / (FLOW_FIT_REACH * FLOW_FIT_REACH)), 0);
}

#endif

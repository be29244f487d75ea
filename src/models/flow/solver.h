/* The solver, as the rest of the flow model sees it. Most of these are members of tela_model. */
#ifndef TELA_FLOW_SOLVER_H
#define TELA_FLOW_SOLVER_H

#include "models/flow/case.h"
#include "models/model.h"

/* The first is at fluid nodes, and those from FLOW_WSS on at the nodes next to the wall. */
enum {
    FLOW_SPEED,
    FLOW_VELOCITY,
    FLOW_PRESSURE = FLOW_VELOCITY + 3,
    FLOW_VISCOSITY,
    FLOW_LUMEN,
    FLOW_WSS,
    FLOW_TAWSS,
    FLOW_OSI,
    FLOW_FIELDS
};

enum { FLOW_OUTSIDE, FLOW_IN_BLOOD, FLOW_AT_WALL }; /* the codes of FLOW_LUMEN */

extern const tela_field flow_fields[FLOW_FIELDS];
extern const tela_table flow_tables[];

/* Fills in all but the lattice and the size's key and advice. */
void flow_outline_solver(const tela_config *config, const tela_device *device,
                         tela_outline *outline);

tela_status flow_create(const tela_context *context, void **state, tela_error *error);
tela_status flow_start(void *state, tela_error *error);
tela_status flow_advance(void *state, int64_t steps, int64_t *done, tela_error *error);
tela_status flow_act(void *state, const tela_event *event, tela_error *error);
tela_status flow_read_field(void *state, int field, tela_box box, int64_t stride, float *values,
                            tela_error *error);
tela_status flow_show_field(void *state, int field, tela_box box, int64_t stride, float *values,
                            tela_error *error);
tela_status flow_extent(void *state, tela_box *box, tela_error *error);
tela_status flow_hash(void *state, uint64_t *hash, tela_error *error);
tela_status flow_save(void *state, tela_sink sink, tela_error *error);
tela_status flow_load(void *state, tela_moment moment, tela_source source, tela_error *error);
tela_status flow_weigh(void *state, tela_loads *loads, tela_error *error);
tela_status flow_results(void *state, json_t *results, tela_error *error);
void flow_destroy(void *state);

/* ---- What a snapshot shows ---- */

typedef struct {
    int32_t at[3];
    float velocity[3], pressure, viscosity; /* m/s, Pa and Pa s */
} flow_shown_node;

typedef struct {
    int32_t at[3];     /* the node whose link the wall cuts */
    float position[3]; /* where, counted in nodes from the lattice's origin */
    float area;        /* in squares of the spacing */
    float shear[3];    /* Pa, as it is now */
    float tawss, osi;  /* over the last whole period; until there is one, as it is now */
} flow_shown_sample;

enum { FLOW_SHOWN_NODES, FLOW_SHOWN_SAMPLES };

/* Gives this rank's, in no set order, as `save` gives its records. */
tela_status flow_exhibit(void *state, tela_sink sink, tela_error *error);

#endif

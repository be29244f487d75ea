/* Ready-made hooks for the plainest kind of model: its whole state is a float for each field at
 * each point of a 3-D lattice, on the CPU of one rank. docs/add-a-model.md has an example. */
#ifndef TELA_MODELS_DENSE_H
#define TELA_MODELS_DENSE_H

#include "models/model.h"

typedef struct {
    tela_context run;
    const void *params; /* as of the last event */
    int64_t steps;      /* done */
    tela_span span;     /* the lattice */
    int64_t points;
    int fields;
    float *now,
        *next; /* field after field, x fastest; a step reads the first and writes the second */
} tela_dense;

/* For `check`. Each refuses a shape that holds no point: that of `key`, or that of any act. The
 * second also refuses probes. */
tela_status tela_dense_check_shape(const tela_config *config, const tela_lattice *lattice,
                                   const char *key, const tela_shape *shape, tela_error *error);
tela_status tela_dense_check_places(const tela_config *config, const tela_lattice *lattice,
                                    tela_error *error);

/* For `create`. *state is a tela_dense of zeros, which the device frees. */
tela_status tela_dense_create(const tela_context *context, int fields, void **state,
                              tela_error *error);

/* Gives a field one value throughout a shape. `spacing` is in metres, as the shape is. */
void tela_dense_fill(tela_dense *dense, int field, const tela_shape *shape, double spacing,
                     float value);

/* Ends a step, which must have written all of `next`. */
static inline void tela_dense_end_step(tela_dense *dense)
{
    float *old = dense->now;
    dense->now = dense->next;
    dense->next = old;
    dense->steps++;
}

/* Each is the member of tela_model that has its name. */
extern const tela_table tela_dense_tables[];
tela_status tela_dense_read_field(void *state, int field, tela_box box, int64_t stride,
                                  float *values, tela_error *error);
tela_status tela_dense_save(void *state, tela_sink sink, tela_error *error);
tela_status tela_dense_load(void *state, tela_moment moment, tela_source source, tela_error *error);

#endif

/* A running lung model, and the parts of its table (models/model.h). */
#ifndef TELA_LUNG_STATE_H
#define TELA_LUNG_STATE_H

#include "models/lung/lesions.h"
#include "models/model.h"
#include "space/shape.h"

typedef struct {
    lung_world world;
    lung_tiling tiling;
    lung_lesions lesions;
    lung_field_sums sums; /* of the last step */
    int64_t steps, t_cells;
    lung_blood blood;
    int64_t cells[CELL_STATES];
    int64_t next_focus;

    const tela_config *config;
    const lung_params *params; /* as they stand */
    lung_anatomy anatomy;
    tela_device *device;
    const tela_partition *partition;
    const lung_kernels *kernels;
    tela_series *series;

    TELA_LIST(lung_request) requests;
    TELA_LIST(tela_region) infections; /* by events, for the next step */
    TELA_LIST(int64_t) sites;          /* of its foci */
    float *probe_readings;

    /* On the device. */
    int64_t *device_sites, *probe_sites;
    float *probe_values;
    lung_t_cell *sorted;
    int32_t *keys, *sort_scratch;
    tela_bucket *buckets;
} lung_state;

/* rates.c. `arrival` is left at 0. */
lung_rules lung_rules_of(const lung_params *params, int64_t step);
/* A time in whole steps. */
double lung_steps_in(double minutes);

/* The blood in `step`, from that of the step before. */
lung_blood lung_turn_over(const lung_state *lung, lung_blood blood, int64_t step);
/* Whether the tissue is so small a part of the lung that its arrivals are taken only once an epoch.
 */
bool lung_blood_lags(const lung_anatomy *anatomy);

/* check.c */
tela_status lung_check(const tela_config *config, const tela_device *device, tela_outline *outline,
                       json_t *derived, tela_error *error);
tela_region lung_event_region(const lung_anatomy *anatomy, const tela_event *event);
bool lung_probe_voxel(const tela_config *config, const lung_anatomy *anatomy, int probe,
                      tela_point *voxel);

/* start.c */
tela_status lung_create(const tela_context *context, void **state, tela_error *error);
tela_status lung_start(void *state, tela_error *error);
void lung_destroy(void *state);

/* step.c */
tela_status lung_advance(void *state, int64_t steps, int64_t *done, tela_error *error);
tela_status lung_act(void *state, const tela_event *event, tela_error *error);
/* Puts in the foci of the next step, and returns how many voxels they are on. */
tela_status lung_start_foci(lung_state *lung, int64_t *voxels, tela_error *error);

/* columns.c */
tela_status lung_start_series(lung_state *lung, tela_error *error);
tela_status lung_add_row(lung_state *lung, tela_error *error);

/* fields.c */
extern const tela_field lung_fields[FIELDS];
tela_status lung_read_field(void *state, int field, tela_box box, int64_t stride, float *values,
                            tela_error *error);
tela_status lung_extent(void *state, tela_box *box, tela_error *error);
tela_status lung_hash(void *state, uint64_t *hash, tela_error *error);

#endif

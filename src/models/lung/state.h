/* A running lung model, and the parts of its table (models/model.h). */
#ifndef TELA_LUNG_STATE_H
#define TELA_LUNG_STATE_H

#include "models/lung/lesions.h"
#include "models/model.h"
#include "rules/signals.h"
#include "space/probes.h"
#include "space/shape.h"

/* What a rank tells the others of a step. All of it is summed. */
typedef struct {
    lung_field_sums fields;
    lung_cell_changes cells;
    int64_t arrivals, t_cells;
    int64_t near_others; /* ranks */
} lung_account;

typedef struct {
    lung_world world;
    lung_tiling tiling;
    lung_lesions lesions;
    int64_t steps;
    lung_blood blood;
    int64_t next_focus;
    bool has_looked_ahead;            /* in the last step */
    int64_t living;                   /* T cells in the world's list */
    int64_t tile_steps, t_cell_steps; /* this rank's awake tiles and T cells, summed over steps */
    double coefficient_steps;         /* likewise, its share of the signals' */

    lung_additions added; /* the host's copy of the world's */
    tela_signals *signals;

    /* Of the steps since the ranks last met. */
    int unsettled;
    lung_account accounts[LUNG_EPOCH];
    int64_t blood_counts[LUNG_EPOCH];

    /* Of the whole lung, when they did. */
    lung_field_sums sums;
    int64_t cells[CELL_STATES], t_cells;
    bool ranks_touch;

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
    TELA_LIST(lung_strip) strips;      /* of one letter */
    TELA_LIST(lung_traveller) coming;
    TELA_LIST(lung_t_cell) admitted;
    tela_probes probes;

    /* On the device. */
    int64_t *device_sites, *probe_sites;
    lung_t_cell *sorted;
    int32_t *keys, *sort_scratch;
    tela_bucket *buckets;
    lung_traveller *travellers;
} lung_state;

/* rates.c. `arrival` is left at 0. */
lung_rules lung_rules_of(const lung_params *params, int64_t step);

/* The blood in `step`, from that of the step before. */
lung_blood lung_turn_over(const lung_state *lung, lung_blood blood, int64_t step);
/* Whether the tissue is so small a part of the lung that its arrivals are taken only once an epoch.
 */
bool lung_blood_lags(const lung_anatomy *anatomy);

/* check.c */
tela_status lung_check(const tela_config *config, const tela_device *device, tela_outline *outline,
                       json_t *derived, tela_error *error);
double lung_tiles_over(const lung_anatomy *anatomy, tela_span span);
tela_region lung_event_region(const lung_anatomy *anatomy, const tela_event *event);
bool lung_probe_voxel(const tela_config *config, const lung_anatomy *anatomy, int probe,
                      tela_point *voxel);

/* start.c */
tela_status lung_create(const tela_context *context, void **state, tela_error *error);
tela_status lung_start(void *state, tela_error *error);
/* Leaves no tile and no T cell, for the box that the rank now has. */
tela_status lung_start_afresh(lung_state *lung, tela_error *error);
tela_status lung_weigh(void *state, tela_loads *loads, tela_error *error);
void lung_destroy(void *state);

/* step.c */
enum {
    /* Of room for one, in all the arrays that lung_make_room grows. */
    LUNG_T_CELL_BYTES =
        sizeof(lung_t_cell) + sizeof(int64_t) + sizeof(tela_contestant) + sizeof(lung_request)
};
tela_status lung_advance(void *state, int64_t steps, int64_t *done, tela_error *error);
void lung_set_rules(const lung_state *lung, lung_world *world, int64_t step, lung_blood blood);
/* For `steps` steps in which the awake tiles stay the same, and the blood holds at most `blood`. */
double lung_most_arrivals(const lung_state *lung, const lung_world *world, int64_t steps,
                          double blood);
tela_status lung_make_room(const lung_state *lung, lung_world *world, double arrivals,
                           tela_error *error);
tela_status lung_run_phases(const lung_kernels *kernels, const tela_device *device,
                            const lung_world *world, tela_error *error);
tela_status lung_admit_arrivals(lung_world *world, const lung_tally *tally, tela_error *error);
tela_status lung_fetch_requests(lung_state *lung, const lung_tally *tally, tela_error *error);

/* additions.c. With no additions these do nothing. */
tela_terrain lung_terrain(const tela_config *config, const lung_anatomy *anatomy);
/* For each awake tile. */
size_t lung_yield_bytes(const lung_params *params);
/* Collective. Leaves the signals empty, for the box that the rank now has. */
tela_status lung_start_additions(lung_state *lung, tela_error *error);
/* After the parameters have changed. */
tela_status lung_adopt_rules(lung_state *lung, tela_error *error);
tela_status lung_check_rules(lung_state *lung, tela_error *error);
/* Collective, once the accounts are settled and no letter waits. If the signals were due in the
 * last step, moves them and adds its row. */
tela_status lung_step_signals(lung_state *lung, tela_error *error);

/* epoch.c */
tela_status lung_lesions_pay(lung_state *lung, bool *pays, tela_error *error);
tela_status lung_step_apart(lung_state *lung, int64_t steps, tela_error *error);

/* ahead.c. It is for one rank on a GPU. */
bool lung_can_look_ahead(const tela_config *config, const lung_anatomy *anatomy);
/* Up to `most` steps of one epoch, with no foci, after one that looked ahead. */
tela_status lung_step_ahead(lung_state *lung, int64_t most, tela_error *error);

/* infect.c */
tela_status lung_act(void *state, const tela_event *event, tela_error *error);
bool lung_amend(void *state, int applied);
/* Wakes the tiles of this step's foci, and lists their sites. */
tela_status lung_gather_foci(lung_state *lung, tela_error *error);
tela_status lung_inoculate_foci(lung_state *lung, tela_error *error);

/* halos.c. A round must come between the second and the third. */
tela_span lung_in_sight(const lung_state *lung); /* this rank's voxels, and its guests' */
tela_status lung_post_halos(lung_state *lung, tela_error *error);
tela_status lung_take_halos(lung_state *lung, tela_error *error);
tela_status lung_add_t_cells(lung_state *lung, const lung_traveller *cells, int64_t count,
                             tela_error *error);

/* accounts.c */
void lung_pass_step(lung_state *lung, const lung_tally *tally);
/* Sums the steps passed over the ranks, in one round, and adds their rows, but for one that must
 * wait for the signals. */
tela_status lung_settle_accounts(lung_state *lung, tela_error *error);
/* The same for a state that no step led to, with its cells as changes from a healthy lung. */
tela_status lung_open_accounts(lung_state *lung, const lung_tally *stock, tela_error *error);

/* save.c and load.c */
extern const tela_table lung_tables[TABLES + 1];
tela_status lung_save(void *state, tela_sink sink, tela_error *error);
tela_status lung_load(void *state, tela_moment moment, tela_source source, tela_error *error);

/* columns.c */
tela_status lung_name_columns(const tela_config *config, tela_series *series, tela_error *error);
tela_status lung_place_probes(lung_state *lung, tela_error *error);
tela_status lung_add_row(lung_state *lung, int64_t step, int64_t blood, tela_error *error);

/* fields.c */
extern const tela_field lung_fields[FIELDS];
tela_status lung_prepare(tela_config *config, const tela_device *device, tela_error *error);
tela_status lung_read_field(void *state, int field, tela_box box, int64_t stride, float *values,
                            tela_error *error);
tela_status lung_extent(void *state, tela_box *box, tela_error *error);
tela_status lung_hash(void *state, uint64_t *hash, tela_error *error);

#endif

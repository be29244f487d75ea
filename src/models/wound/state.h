/* A running wound model, and the parts of its table (models/model.h). */
#ifndef TELA_WOUND_STATE_H
#define TELA_WOUND_STATE_H

#include "models/fields.h"
#include "models/wound/effort.h"
#include "models/wound/kernels.h"
#include "rules/ruling.h"
#include "space/probes.h"

typedef struct {
    /* These five are of this rank's box. */
    wound_world world;
    wound_tally tally; /* as last fetched */
    int64_t plain;     /* cells */
    double capillary_patches;
    int64_t injured_told; /* how many patches were, when other ranks last heard; or -1 */

    int64_t steps, divisions;
    double point_steps;  /* for the planner */
    wound_sweeps sweeps; /* as they stand */

    const tela_config *config;
    const wound_params *params; /* as they stand */
    wound_anatomy anatomy;
    tela_device *device;
    const tela_partition *partition;
    const wound_kernels *kernels;
    tela_diffusion *diffusion;
    tela_signals *signals; /* or NULL */
    tela_series *series;
    tela_series history; /* the same with a row for every step, from which results are read */
    tela_probes readings;

    /* On the device. */
    wound_bid_run *runs;
    int32_t *sort_scratch;
    tela_point *probes;
    wound_outbox outbox;
} wound_state;

/* check.c */
tela_status wound_check(const tela_config *config, const tela_device *device, tela_outline *outline,
                        json_t *derived, tela_error *error);
tela_region wound_event_region(const wound_params *params, const wound_plan *plan,
                               const tela_event *event);

/* start.c */
tela_status wound_create(const tela_context *context, void **state, tela_error *error);
tela_status wound_start(void *state, tela_error *error);
/* Drops any state, and builds a box with no cell, zone or chemical, as it stands at `moment`. */
tela_status wound_start_empty(wound_state *wound, tela_moment moment, tela_error *error);
bool wound_amend(void *state, int applied);
void wound_destroy(void *state);

/* step.c */
tela_status wound_advance(void *state, int64_t steps, int64_t *done, tela_error *error);
tela_status wound_act(void *state, const tela_event *event, tela_error *error);
/* Also gives the rates that the chemicals should be set to. */
tela_status wound_set_params(wound_state *wound, const wound_params *params,
                             tela_chemical_rates rates[CHEMICALS], tela_error *error);
/* The cells must be in `moved`. */
tela_status wound_cut_region(wound_state *wound, const tela_region *region, double severity,
                             bool is_zone, tela_error *error);

/* border.c. With one rank these do nothing. */
/* After a change of the box or the rules. */
void wound_draw_border(wound_state *wound);
/* The border bids, and other ranks are told. */
tela_status wound_send_bids(wound_state *wound, wound_auction auction, tela_error *error);
/* One round, after all of this rank's cells have bid. */
tela_status wound_admit_guests(wound_state *wound, tela_error *error);
/* Once the bids are settled. */
tela_status wound_drop_leavers(wound_state *wound, tela_error *error);
/* One round, which each step needs before it. The ranks learn what is held and injured around their
 * boxes, and add up `sums`. */
tela_status wound_share_borders(wound_state *wound, int64_t *sums, int count, tela_error *error);

/* save.c and load.c */
enum {
    TABLE_TOTALS,
    TABLE_FIBROBLASTS,
    TABLE_CELLS,
    TABLE_INJURIES,
    TABLE_CHEMICALS,
    TABLE_SIGNALS,
    TABLES
};
extern const tela_table wound_tables[TABLES + 1];
tela_status wound_save(void *state, tela_sink sink, tela_error *error);
tela_status wound_load(void *state, tela_moment moment, tela_source source, tela_error *error);

/* work.c */
tela_sharing wound_sharing(const tela_device *device);
tela_status wound_weigh(void *state, tela_loads *loads, tela_error *error);

/* effort.c */
wound_activity wound_activity_of(const wound_state *wound);
void wound_count_step(wound_state *wound);

/* storage.c */
double wound_memory_estimate(const tela_config *config, const wound_anatomy *anatomy);
enum {
    HELD_CELLS,
    HELD_MOVED,
    HELD_KEYS,
    HELD_PLAIN_BIDS,
    HELD_CONTESTANTS,
    HELD_SORTING,
    HELD_ROWS,
    HELD_MATRIX,
    HELD_LEDGERS,
    HELD_ARRAYS
};
/* What a run on one rank would have taken so far. Start from {0}, with no events. */
typedef struct {
    double fixed, bytes[HELD_ARRAYS], peak;
    double recruits; /* that a step makes room for */
} wound_holdings;
void wound_hold_for_events(wound_holdings *held, const tela_config *config,
                           const wound_anatomy *anatomy, int events);
void wound_hold(wound_holdings *held, const wound_anatomy *anatomy, const wound_activity *now,
                bool on_gpu);
tela_status wound_reserve_world(wound_state *wound, tela_error *error);
void wound_release_world(wound_state *wound);
tela_status wound_reserve_cells(wound_state *wound, double count, tela_error *error);
tela_status wound_reserve_contest(wound_state *wound, tela_error *error);
tela_status wound_clear_tally(wound_state *wound, tela_error *error);
/* Also makes room for any tiles that have woken. */
tela_status wound_fetch_tally(wound_state *wound, tela_error *error);

/* columns.c */
tela_status wound_name_columns(const tela_config *config, tela_series *series, tela_error *error);
tela_status wound_start_series(wound_state *wound, tela_error *error);
/* At time zero and after each step. It holds the round of wound_share_borders. */
tela_status wound_add_row(wound_state *wound, tela_error *error);

/* fields.c */
extern const tela_field wound_fields[FIELDS];
/* With those that the scenario adds. `prepare` makes it the config's `prepared`. */
typedef struct {
    tela_field_list fields;
    const char *cell_codes[2 * BREEDS];
    char added_codes[2 * MOST_ADDED][48];
} wound_field_list;
tela_status wound_prepare(tela_config *config, const tela_device *device, tela_error *error);
/* From the surface down, so that pictures show it. */
tela_box wound_box_of(tela_span span);
tela_status wound_show_field(void *state, int field, tela_box box, int64_t stride, float *values,
                             tela_error *error);
tela_status wound_read_field(void *state, int field, tela_box box, int64_t stride, float *values,
                             tela_error *error);
tela_status wound_extent(void *state, tela_box *box, tela_error *error);
tela_status wound_hash(void *state, uint64_t *hash, tela_error *error);

#endif

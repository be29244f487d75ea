/* What follows from a heart scenario and no event changes: its kinds of cell, where they are, and
 * how they are stepped. It is the config's `prepared`. Times are in ms and voltages in mV. */
#ifndef TELA_HEART_CASE_H
#define TELA_HEART_CASE_H

#include "equations/cell.h"
#include "models/heart/params.h"
#include "models/model.h"

/* ---- Kinds of cell ---- */

enum { HEART_MOST_KINDS = 255, HEART_NO_CELL = 255 };

/* Cells with the same equations and constants, at every time. The fibre has the node and then, if
 * there is one, the atrium. */
typedef struct {
    char name[96]; /* for people: "ten_tusscher_2006 (epi)", or the file's name */
    char key[48];  /* to blame: "cell.model", "regions.2.cell" or "node" */
    const tela_system *system;
    tela_roles roles;
    double traits[2]; /* the least and the most among its cells, if it has one */
    int64_t cells;    /* at least 1 */
    int source;       /* where its keys are in the parameters */
} heart_kind;

/* ---- The scheme ---- */

typedef struct {
    int method;        /* never HEART_ANY_METHOD */
    int precision;     /* nor HEART_ANY_PRECISION */
    double dt;         /* if adaptive, the time between looks at the cell */
    int substeps;      /* of diffusion */
    char verdict[400]; /* of the trial against the adaptive solver, as a sentence; or "" */
} heart_scheme;

typedef struct {
    int shape;
    int size[3], dimensions;
    double spacing; /* m */
    int64_t cells;
    int kind_count;
    heart_kind *kinds;
    double fastest_coupling; /* r of the specification, in 1/ms */

    /* The scenario's, after the fibre's own. One cell has one, whose name is "". */
    int probe_count;
    const char **probe_names;
    tela_point *probe_places; /* each has a cell */

    heart_scheme scheme;
    struct heart_anatomy *anatomy;
    struct heart_systems *systems;
} heart_case;

static inline const heart_case *heart_case_of(const tela_config *config)
{
    return config->prepared;
}

tela_status heart_prepare(tela_config *config, const tela_device *device, tela_error *error);

/* A kind's equations under some parameters: the config's, or an event's. Its states, and their
 * initial values, are the same under all. *cell is for tela_cell_free even after a failure. */
tela_status heart_cell_of(const tela_config *config, const heart_case *heart, int kind,
                          const heart_params *params, tela_cell *cell, tela_error *error);

/* Fills in the scheme, last of all. `device` is for warnings, and may be NULL. */
tela_status heart_choose_scheme(const tela_config *config, const tela_device *device,
                                heart_case *heart, tela_error *error);

/* ---- Anatomy ---- */

/* The voxels that share a face or an edge with one, x fastest. */
enum { HEART_NEIGHBOURS = 18 };
extern const tela_point heart_neighbours[HEART_NEIGHBOURS];

/* Diffusion at a voxel is the sum of rates[k] (V_k - V), in 1/ms. A rate is 0 where there is no
 * cell at either end. */
typedef struct {
    double rates[HEART_NEIGHBOURS];
} heart_coupling;

/* Part of the tissue, x fastest. A voxel's coupling has the same bits in any span that holds it. */
typedef struct {
    uint8_t *kinds;                     /* or HEART_NO_CELL */
    int32_t *couplings;                 /* into the next */
    TELA_LIST(heart_coupling) distinct; /* the first is all zeros */
} heart_survey;

/* *survey is for heart_survey_free even after a failure. */
tela_status heart_survey_span(const heart_case *heart, const tela_device *device, tela_span span,
                              heart_survey *survey, tela_error *error);
void heart_survey_free(heart_survey *survey);

int heart_kind_at(const heart_case *heart, tela_point voxel);
double heart_trait_at(const heart_case *heart, tela_point voxel);

/* Of its centre along an axis, in mm. The fibre's cells are not evenly spaced. */
double heart_place_of(const heart_case *heart, tela_point voxel, int axis);

/* ---- Stimuli ---- */

/* They are numbered: the scenario's `stimuli`, and then its events in the order that they apply. */
typedef struct {
    double start, duration, period; /* the last is 0 if it comes once */
    int64_t count; /* of pulses; INT64_MAX for no limit, and 0 for an event that is no stimulus */
    double amplitude; /* mV/ms */
    tela_span span;   /* holds all its voxels */
} heart_stimulus;

/* `applied` counts events. */
int heart_stimulus_count(const tela_config *config, int applied);

/* An event's starts with the step before which it applies. */
heart_stimulus heart_stimulus_of(const tela_config *config, int stimulus);

/* Whether a voxel of its span is in its place. */
bool heart_stimulus_reaches(const tela_config *config, int stimulus, tela_point voxel);

/* ---- What a run gives ---- */

/* Any that follow are those that `output.include` asks for: APD90, and variables of the cells. */
enum { HEART_FIELD_VOLTAGE, HEART_FIELD_ACTIVATION, HEART_FIELD_TISSUE, HEART_FIELDS };
#define HEART_APD_FIELD "apd90"

/* All of them. They last as long as the case. */
const tela_field *heart_fields_of(const heart_case *heart, int *count);

/* For HEART_FIELD_TISSUE: 0 where there is no cell, and else what the field's codes name. */
int heart_tissue_at(const heart_case *heart, tela_point voxel);

tela_status heart_check(const tela_config *config, const tela_device *device, tela_outline *outline,
                        json_t *derived, tela_error *error);
void heart_brief(const tela_config *config, tela_text *text);

/* About what the solver holds on the device. The first leaves out the cells' states and tables. */
double heart_lattice_bytes(const heart_case *heart);
double heart_memory_bytes(const heart_case *heart);

/* Whether a GPU that has all of it keeps its states on the chip (relay_cuda.h). That pays less as
 * the cells in reach of one step, over the most that there may be, come near 1. */
bool heart_suits_relay(const heart_case *heart);
double heart_relay_reach(const heart_case *heart);

#endif

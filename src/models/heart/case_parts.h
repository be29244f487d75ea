/* The stages of heart_prepare and heart_check, and what they keep. */
#ifndef TELA_HEART_CASE_PARTS_H
#define TELA_HEART_CASE_PARTS_H

#include "formats/npy.h"
#include "models/heart/case.h"
#include "scenario/message.h"
#include "scenario/warn.h"
#include "space/region.h"

/* In voxels. A length that is a whole number of them in one unit may fall just short in another. */
#define HEART_SLACK 1e-6

/* The voxels of `region`, or only those of them that have `label` if that is not 0. */
typedef struct {
    tela_region region;
    int64_t label;
} heart_place;

/* Voxels that have the same keys. A box's first zone is what no region holds, and the regions'
 * follow. The fibre's are these two. A kind's `source` is the first zone that has it. */
enum { HEART_NODE, HEART_ATRIUM, HEART_NO_ZONE = -1 };

typedef struct {
    heart_place place;
    bool empty;
    int64_t voxels;
    double along, across;     /* D, in mm^2/ms */
    double fibre[3];          /* of any length */
    const tela_array *fibres; /* in its place, one for each voxel; or NULL */
    tela_array own_fibres;
    int code; /* of HEART_FIELD_TISSUE */

    int reading; /* its cells' equations, among the case's `systems` */
    tela_roles roles;
    double position;
    int kind; /* or HEART_NO_CELL */
} heart_zone;

struct heart_anatomy {
    tela_arena arena; /* for all the case's small arrays and text */
    heart_zone *zones;
    int zone_count;
    tela_array labels;          /* with a `count` of 0 if there are none */
    bool has_fibre_files;       /* in any zone */
    tela_range diffusivities;   /* of a box's cells, in mm^2/ms, but for zeros; or NaN */
    heart_node_params node;     /* without its map, which is the config's */
    heart_atrium_params atrium; /* the same */
    heart_place *stimuli;
    TELA_LIST(tela_field) fields;
};

typedef struct {
    tela_system system;
    tela_roles roles;
    int model, type;  /* of a built-in cell */
    const char *file; /* or NULL */
} heart_reading;

typedef struct {
    tela_cell cell; /* at time zero */
    bool *is_read;  /* by variable: whether any rate or initial value depends on it */
} heart_specimen;

struct heart_systems {
    heart_reading *readings;
    int reading_count;
    heart_specimen specimens[HEART_MOST_KINDS]; /* by kind */
};

/* ---- case.c ---- */

/* Zeros that last as long as the case, or NULL. */
void *heart_take(const heart_case *heart, int64_t count, size_t item_bytes);

/* "list.N.member"; `member` may be NULL. */
tela_phrase heart_item_key(const char *list, int item, const char *member);

static inline tela_span heart_whole_span(const heart_case *heart)
{
    return (tela_span){{0, 0, 0}, {heart->size[0], heart->size[1], heart->size[2]}};
}

/* How many coordinates a place needs: none for last axes that are one voxel thick. */
static inline int heart_spanned_axes(const heart_case *heart)
{
    return heart->size[2] > 1 ? 3 : heart->size[1] > 1 ? 2 : 1;
}

/* ---- anatomy.c and the shapes ---- */

/* Each fills in the lattice, the zones up to their `code`, and the fastest coupling. */
tela_status heart_build_cell(heart_case *heart, tela_error *error);
tela_status heart_build_box(const tela_config *config, heart_case *heart, tela_error *error);
tela_status heart_build_fibre(const heart_params *params, heart_case *heart, tela_error *error);

tela_status heart_make_zones(heart_case *heart, int count, tela_error *error);

/* The zones of `count` voxels along x, which are in the lattice. A hole has its region's. */
void heart_paint_zones(const heart_case *heart, tela_point first, int count, int *zones);

/* HEART_NO_ZONE where there is no cell. */
int heart_zone_at(const heart_case *heart, tela_point voxel);

int64_t heart_label_at(const heart_case *heart, tela_point voxel);

/* D over h^2 at a voxel of a box, in 1/ms. It is not finite if the voxel's fibre is no direction.
 */
typedef struct {
    double at[3][3];
} heart_tensor;

heart_tensor heart_tensor_at(const heart_case *heart, int zone, tela_point voxel);

/* The harmonic mean: two halves, one after the other. */
static inline double heart_in_series(double one, double other)
{
    return one == other ? one : 2 * one * other / (one + other);
}

/* The rate at which a cell of the fibre follows the one at `cell + side`, in 1/ms. */
double heart_fibre_rate(const heart_case *heart, int cell, int side);

/* Of a point that is `cells` cells from the fibre's start, in mm; and the inverse. */
double heart_fibre_place(const heart_case *heart, double cells);
double heart_fibre_cells(const heart_case *heart, double place);

/* ---- places.c and stimuli.c ---- */

tela_region heart_shape_region(const heart_case *heart, const tela_shape *shape);
void heart_warn_of_coordinates(const tela_config *config, const tela_device *device,
                               const char *key, int count);
tela_status heart_check_shape(const tela_config *config, const char *key, const tela_shape *shape,
                              tela_error *error);

/* `key` is that of the item that has the place. */
tela_status heart_find_place(const tela_config *config, const char *key,
                             const heart_place_params *given, heart_place *place,
                             tela_error *error);

bool heart_place_holds(const heart_case *heart, const heart_place *place, tela_point voxel);
bool heart_place_has_cell(const heart_case *heart, const heart_place *place);

/* "the tissue is [20 mm, 7 mm], in voxels of 0.1 mm" */
tela_phrase heart_extent_phrase(const heart_case *heart);

tela_status heart_place_probes(const tela_config *config, const tela_device *device,
                               heart_case *heart, tela_error *error);
tela_status heart_place_stimuli(const tela_config *config, heart_case *heart, tela_error *error);
tela_status heart_check_stimuli(const tela_config *config, const tela_device *device,
                                tela_error *error);

/* ---- kinds.c and changes.c ---- */

tela_status heart_find_kinds(tela_config *config, const tela_device *device, heart_case *heart,
                             tela_error *error);

/* Whether a zone has the model of `cell`, if perhaps of another type. */
bool heart_has_main_model(const heart_case *heart, int zone);

/* The parameters and scales that a zone does not inherit. */
heart_edits heart_own_edits(const heart_params *params, int zone);
bool heart_same_edits(heart_edits one, heart_edits other);

/* Builds a kind's specimen, and warns of changes that do nothing. */
tela_status heart_examine_kind(const tela_config *config, const tela_device *device, int kind,
                               tela_error *error);

tela_status heart_check_edits(const tela_config *config, const tela_device *device,
                              tela_error *error);

/* ---- file_units.c ---- */

/* A failure gives the cause alone. */
tela_status heart_in_file_unit(tela_amount quantity, const tela_variable *variable, double *value,
                               tela_error *error);

/* What people call it, or "". */
const char *heart_unit_name(tela_file_unit unit);

/* ---- case_fields.c and idle_keys.c ---- */

tela_status heart_list_fields(const tela_config *config, heart_case *heart, tela_error *error);
void heart_warn_of_idle_keys(const tela_config *config, const tela_device *device);

#endif

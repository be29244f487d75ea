/* When a run takes snapshots, and of what. */
#ifndef TELA_RUN_SNAPSHOT_PLAN_H
#define TELA_RUN_SNAPSHOT_PLAN_H

#include "models/model.h"

/* Every `stride`th point of a box. */
typedef struct {
    tela_box box;
    int64_t stride;
} tela_window;

typedef struct {
    bool wanted;
    int64_t every; /* steps; 0 for only the end */
    int *fields;   /* indices into the outline's */
    int field_count;
    double point_bytes;  /* of those fields together, uncompressed */
    double vertex_bytes; /* the same on a body's wall */
    bool has_region;
    tela_box region;
    int64_t stride; /* 0 to choose one */

    /* A world of spheres always has a region and a stride, as a tela_choice does. */
    bool of_spheres;
    double spheres; /* about how many a snapshot has, on average */

    /* A body has no `fields`, and always a region and a stride. */
    uint32_t arrays, parts;  /* a bit for each of its own that is written */
    double nodes, triangles; /* that are; the second is an estimate */
} tela_snapshot_plan;

/* Checks the scenario's `output` against the model's outline. *plan is for
 * tela_snapshot_plan_free even after a failure. */
tela_status tela_snapshot_plan_create(const tela_config *config, const tela_outline *outline,
                                      int64_t every, tela_snapshot_plan *plan, tela_error *error);

int64_t tela_snapshot_count(const tela_snapshot_plan *plan, int64_t steps);

/* What a snapshot holds when something has happened in the box `extent`. */
tela_window tela_snapshot_window(const tela_snapshot_plan *plan, tela_box extent);

/* How many points such a snapshot has, and about how many bytes before compression. */
double tela_snapshot_points(const tela_snapshot_plan *plan, tela_window window);
double tela_snapshot_bytes(const tela_snapshot_plan *plan, tela_window window);

void tela_snapshot_plan_free(tela_snapshot_plan *plan);

/* How many points it has along one axis. */
int64_t tela_window_size(tela_window window, int axis);

/* The index of the field `name`. */
tela_status tela_find_field(const tela_outline *outline, const char *name, int *field,
                            tela_error *error);

#endif

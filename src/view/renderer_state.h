/* A renderer, as its parts see it: reduce.c keeps the copy, paint.c draws it, and composite.c joins
 * the ranks' pictures. */
#ifndef TELA_VIEW_RENDERER_STATE_H
#define TELA_VIEW_RENDERER_STATE_H

#include <pthread.h>

#include "view/kernels.h"
#include "view/meshes.h"
#include "view/renderer.h"

/* A plate on the host, with a few exact values from between its own to test it by. */
typedef struct {
    tela_plate plate, exact;
    float low, high;
    int64_t serial; /* which reading it was */
} tela_kept_plate;

/* What the keeper has published. The meshes are those of all ranks together. */
typedef struct {
    tela_mesh tiers[TIERS];
    tela_span own;
    double ranges[TELA_MOST_LAYERS][2], errors[TELA_MOST_LAYERS];
    uint32_t fields; /* a bit for each that has all its plates, all from `moment` */
    int64_t moment;
    bool torn; /* but some are from before that, or from another subject */
} tela_edition;

/* reduce.c. Whether a new edition would have no finer plates for this look's camera. */
bool tela_is_close_enough(const tela_edition *edition, const tela_look *look);

/* One reading of all that is wanted, which may take several refreshes. */
typedef struct {
    bool under_way, torn; /* the fields changed while it was */
    int next;             /* tier * TELA_MOST_LAYERS + field */
    tela_edition edition;
    tela_span rough;
    tela_look cameras[TIERS - TIER_CLOSE];
    int camera_count;
} tela_pass;

typedef struct {
    tela_volume volume;
    uint64_t stamp; /* of all that it was stained from */
} tela_stained;

struct tela_renderer {
    tela_span lattice;

    /* The keeper's own. */
    tela_pass pass;
    int64_t readings;

    pthread_mutex_t copy_lock; /* for these three */
    tela_kept_plate kept[TELA_MOST_LAYERS][TIERS];
    tela_edition edition;
    int64_t version;

    pthread_mutex_t paint_lock; /* for the rest */
    tela_device *device;
    const tela_view_kernels *kernels;
    tela_plate plates[TELA_MOST_LAYERS][TIERS]; /* on the device */
    int64_t painted_version, serials[TELA_MOST_LAYERS][TIERS];
    tela_stain stains[TELA_MOST_LAYERS], *device_stains;
    tela_stained stained[TIERS];
    int32_t *balls;
    uint32_t *pixels;
    float *depths;
};

/* A part of a picture. Its corner is `left` and `top` pixels into the whole. */
typedef struct {
    tela_look look;
    int whole_width, whole_height, width, height;
    double left, top;
} tela_framing;

/* paint.c. Casts this rank's rays, and leaves the pixels and depths on the device. */
tela_status tela_paint(tela_renderer *renderer, const tela_framing *framing, tela_casting *casting,
                       tela_frame_notes *notes, tela_error *error);

/* composite.c. One round. Rank 0 gets the pixels as 0xAARRGGBB over the background, and the depth
 * of the first. */
tela_status tela_composite(tela_device *device, const tela_casting *casting, uint32_t *pixels,
                           float *first_depth, tela_error *error);

#endif

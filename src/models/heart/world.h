/* Tissue as its loops see it. Every pointer is to the device's memory, and those to void are to
 * reals of the scheme's precision.
 *
 * Arrays have an item for each voxel of this rank's box and its halo, x fastest, and a voxel's
 * place is its index there. Those of voltages have a margin at each end, so every voxel has all its
 * neighbours. Where there is no cell the voltage is 0, and counts for nothing. */
#ifndef TELA_HEART_WORLD_H
#define TELA_HEART_WORLD_H

#include "models/heart/tracker.h"
#include "space/window.h"

enum { HEART_REACH = 18 };

/* A loop may read the voltages of so many places past its last. */
enum { HEART_OVERSHOOT = 1024 };

/* Of a coupling, at a voxel that has a probe. */
enum { HEART_PROBED = 1 << 30 };

/* The most of each with which one block of a GPU takes the fibre through a whole stretch. */
enum { HEART_FIBRE_THREADS = 576, HEART_FIBRE_ROUNDS = 8 };

/* The last activations of a cell of the fibre, from which its waves are traced. */
enum { HEART_FIRINGS = 8 };

typedef struct {
    int32_t count, is_disarmed;
    double times[HEART_FIRINGS]; /* in a ring */
} heart_firings;

/* A voxel's voltage as its neighbours read it during a relay (relay_cuda.h). */
typedef struct __attribute__((aligned(8))) {
    float voltage;
    int32_t turn;
} heart_baton;

typedef struct {
    tela_span held;
    void *voltages; /* after a step */
    void *stepped;  /* after its reaction */
    void *spares[2];
    heart_baton *batons[2]; /* NULL unless the tissue suits a relay */
    uint8_t *kinds;         /* of this rank's own cells */

    /* A sub-step of diffusion adds weights[k] (V_k - V), with V_k at offsets[k] from V. */
    int32_t *couplings; /* each voxel's row of the next */
    void *weights;
    int reach; /* the length of a row: 2, 4, 6, 8 or HEART_REACH */
    int offsets[HEART_REACH];

    /* Or the fibre takes one backward Euler step. See fibre.c. */
    void *factors;
    int rounds;

    double dt, threshold;
    float *activations;      /* the first; 0 until then */
    heart_tracker *trackers; /* NULL unless APD90 is mapped */
    heart_firings *firings;  /* NULL but in the fibre */
    uint64_t *fault;
    int64_t *clock; /* the steps before this stretch */

    int probe_count;
    int32_t *probe_places; /* and then those of the history; -1 for another rank's */
    double *trace;         /* their voltages after each step of a stretch */
} heart_world;

typedef struct {
    heart_world world;
    const void *from;
    void *to;      /* the world's `voltages` in a step's last sub-step */
    int32_t first; /* place */
    int32_t row;   /* the steps of the stretch before this one */
} heart_spreading;

typedef struct {
    void *voltages;
    const int32_t *places;
    double push; /* mV */
} heart_pushing;

/* Over this rank's cells. */
typedef struct {
    uint64_t fault; /* as tela_batch_job has it; the rest are counted afresh each time */
    int64_t excited, activated, wild; /* the last are beyond the tables */
    int32_t latest;                   /* the bits of the last first activation */
} heart_census;

typedef struct {
    heart_world world;
    heart_census *total;
} heart_counting;

typedef struct {
    const void *voltages;
    const int32_t *places; /* -1 reads as 0 */
    double *readings;
} heart_sampling;

typedef enum { HEART_VIEW_VOLTAGE, HEART_VIEW_ACTIVATION, HEART_VIEW_APD } heart_viewed;

typedef struct {
    heart_world world;
    tela_window_view view;
    heart_viewed what;
} heart_viewing;

#endif

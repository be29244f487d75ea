/* What a simulation runs on: its threads or its GPU stream, and the memory that it holds there. */
#ifndef TELA_DEVICE_DEVICE_H
#define TELA_DEVICE_DEVICE_H

#include "comm/comm.h"

typedef struct {
    void *data;
    size_t bytes;
    const char *label;
} tela_allocation;

/* The threads in use now (team.c). */
typedef struct {
    int size;
    bool fixed;
    double busy_s, wall_s; /* in loops, since the last review */
    double rest_s, grow_at;
} tela_team;

typedef struct tela_device {
    tela_device_kind kind;     /* never TELA_DEVICE_AUTO */
    char name[128];            /* of the processor or the card */
    int threads;               /* at most */
    tela_team *team, own_team; /* through a pointer, since loops take the device as const */
    tela_simd simd;            /* never TELA_SIMD_AUTO */
    size_t memory_limit, used_bytes, peak_bytes;
    void (*warn)(void *user, const char *message);
    void *user;
    tela_comm *comm, own_comm; /* as `team` */
    struct tela_mail *mail;

    const struct tela_memory_ops *ops;
    void *stream; /* a cudaStream_t */
    int card;
    bool is_one_of_many;    /* see tela_options */
    bool reads_host_memory; /* through the host's page tables, as Grace Hopper does */
    bool launches_early;    /* see tela_await_turn */
    void *pigeonhole;       /* pinned, for short copies from a GPU */
    tela_allocation *allocations;
    int allocation_count;
} tela_device;

/* `options` may be NULL. Every rank calls it, and then only rank 0 gives warnings. */
tela_status tela_device_open(const tela_options *options, tela_device **device, tela_error *error);

/* Frees all that is still allocated on it. Accepts NULL. */
void tela_device_close(tela_device *device);

/* Puts its work on a GPU ahead of other devices'. Only before any has been launched. */
tela_status tela_device_favour(tela_device *device, tela_error *error);

/* Before another thread than the one that opened it uses it. */
tela_status tela_device_enter(tela_device *device, tela_error *error);

void tela_warn(const tela_device *device, const char *format, ...) TELA_PRINTF(2, 3);

/* `array` is the address of a pointer, which is NULL or from an earlier call. Afterwards it holds
 * at least `bytes`: what it held before, then zeros. A growing array gets room to spare. `label`
 * names it in messages and must outlive it. */
tela_status tela_device_reserve(tela_device *device, void *array, size_t bytes, const char *label,
                                tela_error *error);

/* The same, and copies `bytes` from the host into it. */
tela_status tela_device_store(tela_device *device, void *array, const void *host, size_t bytes,
                              const char *label, tela_error *error);

/* Frees the array early and sets its pointer to NULL. */
void tela_device_release(tela_device *device, void *array);

/* These take their turn after all work launched so far. Fetching waits for that work. */
tela_status tela_device_zero(tela_device *device, void *data, size_t bytes, tela_error *error);
tela_status tela_device_send(tela_device *device, void *data, const void *host, size_t bytes,
                             tela_error *error);
tela_status tela_device_fetch(tela_device *device, void *host, const void *data, size_t bytes,
                              tela_error *error);

/* An array of the device's where the host can reach it: a copy, or on a CPU the array itself. */
typedef struct {
    void *host, *data;
    size_t bytes;
} tela_mirror;

/* *mirror is for tela_mirror_close even after a failure. */
tela_status tela_mirror_open(tela_device *device, void *data, size_t bytes, tela_mirror *mirror,
                             tela_error *error);

/* Makes the array what the host has made of it. */
tela_status tela_mirror_send(tela_device *device, const tela_mirror *mirror, tela_error *error);
void tela_mirror_close(tela_mirror *mirror);

/* On a GPU, launches that are kept and can be played again for the price of one. Between the first
 * two calls they are only noted, and nothing else may be asked of the device. The second takes the
 * status so far. */
typedef struct tela_recording tela_recording;
tela_status tela_device_record(tela_device *device, tela_error *error);
tela_status tela_device_keep(tela_device *device, tela_status status, tela_recording **recording,
                             tela_error *error);
tela_status tela_device_play(tela_device *device, tela_recording *recording, tela_error *error);
void tela_device_forget(tela_device *device, tela_recording *recording); /* accepts NULL */

/* Until all work launched so far is done. */
tela_status tela_device_wait(tela_device *device, tela_error *error);

/* From now on its loops take just this many of its CPU threads; or with 0, those that pay. */
void tela_device_hold_threads(tela_device *device, int threads);

/* Calls `body` on the device's CPU threads for pieces of [0, count), each `grain` long or less, and
 * returns when all are done. */
typedef void tela_range_body(const void *job, int64_t begin, int64_t end);
void tela_parallel(const tela_device *device, tela_range_body *body, const void *job, int64_t count,
                   int64_t grain);

#endif

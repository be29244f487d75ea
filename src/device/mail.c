#include "device/mail.h"

#include <stdlib.h>

#include "core/list.h"
#include "device/backend.h"

static const char *const label = "the letters between ranks";

typedef enum { FREE, WRITTEN, POSTED, COME, TAKEN } stage;

typedef struct {
    tela_letter letter;
    stage stage;
    int64_t round; /* that it was posted for */
    bool on_host;
    size_t capacity;
    void *data;
    void *pinned; /* its copy on the host, if MPI cannot reach the GPU */
} envelope;

struct tela_mail {
    TELA_LIST(envelope *) envelopes;
};

static bool is_staged(const tela_device *device, const envelope *held)
{
    return !held->on_host && device->kind == TELA_DEVICE_CUDA && !device->comm->reaches_gpu;
}

static void empty(tela_device *device, envelope *held)
{
    if (held->on_host)
        free(held->data);
    else
        tela_device_release(device, (void *)&held->data);
    if (held->pinned) device->ops->unpin(device, held->pinned);
    held->data = held->pinned = NULL;
    held->capacity = 0;
}

/* Leaves its buffers to MPI for good. */
static void abandon(tela_device *device, envelope *held)
{
    for (int i = 0; i < device->allocation_count; i++)
        if (device->allocations[i].data == held->data)
            device->allocations[i] = device->allocations[--device->allocation_count];
    held->data = held->pinned = NULL;
}

static tela_status enlarge(tela_device *device, envelope *held, size_t bytes, tela_error *error)
{
    empty(device, held);
    const size_t capacity = bytes + bytes / 4 + 256;
    if (held->on_host) {
        held->data = malloc(capacity);
        if (!held->data) return tela_out_of_memory(error, label);
    } else {
        TELA_TRY(tela_device_reserve(device, (void *)&held->data, capacity, label, error));
        TELA_TRY(tela_device_wait(device, error)); /* for its zeros, which must not come later */
    }
    if (is_staged(device, held)) TELA_TRY(device->ops->pin(device, &held->pinned, capacity, error));
    held->capacity = capacity;
    return TELA_OK;
}

/* The smallest that is large enough, or else the largest. */
static bool suits_better(const envelope *one, const envelope *other, size_t bytes)
{
    if (other->capacity < bytes) return one->capacity > other->capacity;
    return one->capacity >= bytes && one->capacity < other->capacity;
}

static tela_status add_envelope(struct tela_mail *mail, bool on_host, envelope **made,
                                tela_error *error)
{
    TELA_TRY(TELA_APPEND(&mail->envelopes, NULL, label, error));
    *made = mail->envelopes.at[mail->envelopes.count - 1] = calloc(1, sizeof **made);
    if (*made) {
        (*made)->on_host = on_host;
        return TELA_OK;
    }
    mail->envelopes.count--;
    return tela_out_of_memory(error, label);
}

static tela_status address(tela_device *device, tela_letter letter, stage next, envelope **chosen,
                           tela_error *error)
{
    struct tela_mail *mail = device->mail;
    const bool on_host = letter.topic >= TELA_ON_HOST;
    envelope *best = NULL;
    for (int64_t i = 0; i < mail->envelopes.count; i++) {
        envelope *held = mail->envelopes.at[i];
        if (held->stage == POSTED && held->round < device->comm->traffic.rounds) held->stage = FREE;
        if (held->stage != FREE || held->on_host != on_host) continue;
        if (!best || suits_better(held, best, letter.bytes)) best = held;
    }
    if (!best) TELA_TRY(add_envelope(mail, on_host, &best, error));
    if (!best->data || best->capacity < letter.bytes)
        TELA_TRY(enlarge(device, best, letter.bytes, error));
    best->letter = letter;
    best->letter.data = best->data;
    best->stage = next;
    *chosen = best;
    return TELA_OK;
}

static tela_status make_room(void *context, int from, int topic, size_t bytes, void **room,
                             tela_error *error)
{
    envelope *held = NULL;
    TELA_TRY(address(context, (tela_letter){from, topic, bytes}, COME, &held, error));
    *room = held->pinned ? held->pinned : held->data;
    return TELA_OK;
}

tela_status tela_mail_open(tela_device *device, tela_error *error)
{
    device->mail = calloc(1, sizeof *device->mail);
    if (!device->mail) return tela_out_of_memory(error, label);
    device->comm->mailbox = make_room;
    device->comm->context = device;
    return TELA_OK;
}

tela_status tela_mail_write(tela_device *device, int to, int topic, size_t bytes,
                            tela_letter **letter, tela_error *error)
{
    envelope *held = NULL;
    TELA_TRY(address(device, (tela_letter){to, topic, bytes}, WRITTEN, &held, error));
    *letter = &held->letter;
    return TELA_OK;
}

static tela_status send_off(tela_device *device, envelope *held, tela_error *error)
{
    tela_comm *comm = device->comm;
    const tela_letter *letter = &held->letter;
    held->stage = letter->bytes == 0 ? FREE : letter->rank == comm->rank ? COME : POSTED;
    held->round = comm->traffic.rounds;
    if (held->pinned)
        TELA_TRY(tela_device_fetch(device, held->pinned, held->data, letter->bytes, error));
    if (held->stage != POSTED) return TELA_OK;
    return tela_comm_post(comm, letter->rank, letter->topic,
                          held->pinned ? held->pinned : held->data, letter->bytes, error);
}

tela_status tela_mail_post(tela_device *device, tela_error *error)
{
    const struct tela_mail *mail = device->mail;
    TELA_TRY(tela_device_wait(device, error));
    for (int64_t i = 0; i < mail->envelopes.count; i++) {
        envelope *held = mail->envelopes.at[i];
        if (held->stage == TAKEN) held->stage = FREE;
        if (held->stage == WRITTEN) TELA_TRY(send_off(device, held, error));
    }
    return TELA_OK;
}

tela_status tela_mail_exchange(tela_device *device, tela_error *error)
{
    TELA_TRY(tela_mail_post(device, error));
    return tela_comm_sum(device->comm, NULL, 0, error);
}

tela_status tela_mail_take(tela_device *device, int topic, const tela_letter **letter,
                           tela_error *error)
{
    const struct tela_mail *mail = device->mail;
    *letter = NULL;
    for (int64_t i = 0; i < mail->envelopes.count; i++) {
        envelope *held = mail->envelopes.at[i];
        if (held->stage != COME || held->letter.topic != topic) continue;
        held->stage = TAKEN;
        *letter = &held->letter;
        if (!held->pinned) return TELA_OK;
        return tela_device_send(device, held->data, held->pinned, held->letter.bytes, error);
    }
    return TELA_OK;
}

void tela_mail_clear(tela_device *device)
{
    struct tela_mail *mail = device->mail;
    for (; mail->envelopes.count > 0; mail->envelopes.count--) {
        envelope *held = mail->envelopes.at[mail->envelopes.count - 1];
        if (device->comm->broken && (held->stage == POSTED || held->stage == COME))
            abandon(device, held);
        empty(device, held);
        free(held);
    }
}

void tela_mail_close(tela_device *device)
{
    if (!device->mail) return;
    tela_mail_clear(device);
    free((void *)device->mail->envelopes.at);
    free(device->mail);
}

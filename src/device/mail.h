/* Letters between ranks, in buffers that are kept and used again.
 *
 * A rank writes its letters, posts them, and works on while they travel. Any round of comm/comm.h
 * delivers them, and they wait until they are taken. On a GPU they go from card to card if MPI can
 * do that, and else through pinned memory. */
#ifndef TELA_DEVICE_MAIL_H
#define TELA_DEVICE_MAIL_H

#include "device/device.h"

/* A topic is a number below 128. With this added, its letters are in the host's memory. */
enum { TELA_ON_HOST = 128 };

/* The engine's topics. A model numbers its own from TELA_TOPIC_MODEL. */
enum {
    TELA_TOPIC_FIELD = TELA_ON_HOST,
    TELA_TOPIC_RECORDS,
    TELA_TOPIC_CHEMICALS = 2, /* up to 9, one for each grid */
    TELA_TOPIC_SPHERES = 10,
    TELA_TOPIC_MODEL = 16
};

typedef struct {
    int rank; /* that it goes to or came from */
    int topic;
    size_t bytes;
    void *data; /* aligned to 16 bytes */
} tela_letter;

/* Gives room to fill in. A rank may write to itself. Until it is posted its `bytes` may be lowered,
 * and at 0 it is not sent. */
tela_status tela_mail_write(tela_device *device, int to, int topic, size_t bytes,
                            tela_letter **letter, tela_error *error);

/* Waits for the device, and starts to send all that has been written. Call it before a round that
 * may bring letters, even with none to send: it also frees those that have been taken. */
tela_status tela_mail_post(tela_device *device, tela_error *error);

/* Posts, and holds a round that does nothing else. */
tela_status tela_mail_exchange(tela_device *device, tela_error *error);

/* One that has come on this topic, in no set order; or NULL. It lasts until the next posting. */
tela_status tela_mail_take(tela_device *device, int topic, const tela_letter **letter,
                           tela_error *error);

/* Forgets every letter, and frees the buffers. Only when none is on its way, or MPI has failed. */
void tela_mail_clear(tela_device *device);

#endif

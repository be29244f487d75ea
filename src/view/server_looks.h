/* The looks that clients have lately asked to see. Requests do not say which tab they come from, so
 * the looks themselves must tell a camera that moves from a second tab. Any thread may call. */
#ifndef TELA_VIEW_SERVER_LOOKS_H
#define TELA_VIEW_SERVER_LOOKS_H

#include <pthread.h>

#include "view/viewer.h"

enum { TELA_LOOK_LASTS_S = 4 };

/* Start from {PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pthread_mutex_t lock;
    double heard_s; /* from any client */
    int count;
    struct tela_recent_look {
        tela_look look;
        bool draft;
        double asked_s;
    } recent[TELA_MOST_LOOKS]; /* the latest first */
} tela_recent_looks;

void tela_recent_looks_add(tela_recent_looks *looks, const tela_look *look, bool draft,
                           double now_s);

/* For a client that is there but needs no frame. Says whether that revived looks that had expired.
 */
bool tela_recent_looks_keep(tela_recent_looks *looks, double now_s);

int tela_recent_looks_list(tela_recent_looks *looks, double now_s, tela_look list[TELA_MOST_LOOKS]);

#endif

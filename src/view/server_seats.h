/* The server's open connections. When all seats are taken, a newcomer gets that of whoever has
 * least claim to it, so that no number of stalled clients can lock the user out. */
#ifndef TELA_VIEW_SERVER_SEATS_H
#define TELA_VIEW_SERVER_SEATS_H

#include <pthread.h>

enum { TELA_SEATS = 64 };

/* From the weakest. */
typedef enum {
    TELA_CLAIM_NONE,
    TELA_CLAIM_STRANGER,
    TELA_CLAIM_TOKEN,
    TELA_CLAIM_BEING_ANSWERED
} tela_claim;

/* Start from {PTHREAD_MUTEX_INITIALIZER}. */
typedef struct {
    pthread_mutex_t lock;
    struct tela_seat {
        int socket;
        tela_claim claim;
        double since_s;
    } seats[TELA_SEATS];
} tela_seats;

/* It shuts down the socket that it unseats. So a socket must leave before it is closed. */
void tela_seats_take(tela_seats *seats, int socket);

/* TELA_CLAIM_NONE leaves. A socket that has lost its seat changes nothing. */
void tela_seats_claim(tela_seats *seats, int socket, tela_claim claim);

#endif

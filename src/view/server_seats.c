#include "view/server_seats.h"

#include <sys/socket.h>

#include "core/clock.h"

/* Strangers always keep this many seats, or a browser's new connections would unseat each other
 * before they could show the token. */
enum { STRANGERS_SEATS = 16 };

static struct tela_seat *weakest(tela_seats *seats)
{
    int open = 0;
    for (int i = 0; i < TELA_SEATS; i++) {
        if (seats->seats[i].claim == TELA_CLAIM_NONE) return &seats->seats[i];
        open += seats->seats[i].claim == TELA_CLAIM_STRANGER;
    }
    struct tela_seat *found = NULL;
    for (struct tela_seat *seat = seats->seats; seat < seats->seats + TELA_SEATS; seat++) {
        if (seat->claim == TELA_CLAIM_STRANGER && open < STRANGERS_SEATS) continue;
        if (!found || seat->claim < found->claim ||
            (seat->claim == found->claim && seat->since_s < found->since_s))
            found = seat;
    }
    return found ? found : seats->seats;
}

void tela_seats_take(tela_seats *seats, int socket)
{
    (void)pthread_mutex_lock(&seats->lock);
    struct tela_seat *seat = weakest(seats);
    if (seat->claim != TELA_CLAIM_NONE) (void)shutdown(seat->socket, SHUT_RDWR);
    *seat = (struct tela_seat){socket, TELA_CLAIM_STRANGER, tela_clock_s()};
    (void)pthread_mutex_unlock(&seats->lock);
}

void tela_seats_claim(tela_seats *seats, int socket, tela_claim claim)
{
    (void)pthread_mutex_lock(&seats->lock);
    for (struct tela_seat *seat = seats->seats; seat < seats->seats + TELA_SEATS; seat++)
        if (seat->claim != TELA_CLAIM_NONE && seat->socket == socket)
            *seat = (struct tela_seat){socket, claim, tela_clock_s()};
    (void)pthread_mutex_unlock(&seats->lock);
}

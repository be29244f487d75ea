/* HTTP, through libmicrohttpd. Each connection has a thread, so none waits for another. */
#ifndef TELA_VIEW_SERVER_H
#define TELA_VIEW_SERVER_H

#include "view/guard.h"
#include "view/routes.h"
#include "view/server_seats.h"

typedef struct {
    const tela_guard *guard;
    tela_site *site;
    tela_seats seats;
    struct MHD_Daemon *daemon;
} tela_server;

/* It takes over the listening `socket`. */
tela_status tela_server_start(tela_server *server, int socket, const tela_guard *guard,
                              tela_site *site, tela_error *error);

/* Drops every connection, and waits for the routes to return. Accepts one that never started. */
void tela_server_stop(tela_server *server);

#endif

/* The socket that the viewer listens on. */
#ifndef TELA_VIEW_SERVER_SOCKET_H
#define TELA_VIEW_SERVER_SOCKET_H

#include "core/status.h"

typedef struct {
    int socket, port;
    char host[272]; /* as a URL has it */
} tela_listener;

/* Port 0 is any that is free. The caller closes the socket. */
tela_status tela_listen(const char *address, int port, tela_listener *listener, tela_error *error);

#endif

#include "view/server_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

/* Gives 0 or an errno. Connections inherit TCP_NODELAY, without which the end of each frame could
 * wait 40 ms for an acknowledgement. */
static int listen_at(const struct addrinfo *place, int *listening, endpoint *bound)
{
    const int own = socket(place->ai_family, SOCK_STREAM, 0);
    if (own < 0) return errno;
    const int on = 1;
    socklen_t size = sizeof *bound;
    if (fcntl(own, F_SETFD, FD_CLOEXEC) == 0 && fcntl(own, F_SETFL, O_NONBLOCK) == 0 &&
        setsockopt(own, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        setsockopt(own, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
        bind(own, place->ai_addr, place->ai_addrlen) == 0 && listen(own, SOMAXCONN) == 0 &&
        getsockname(own, &bound->any, &size) == 0) {
        *listening = own;
        return 0;
    }
    const int failure = errno;
    (void)close(own);
    return failure;
}

static void describe(const endpoint *bound, const char *address, tela_listener *listener)
{
    const bool v6 = bound->any.sa_family == AF_INET6;
    listener->port = ntohs(v6 ? bound->v6.sin6_port : bound->v4.sin_port);
    const bool everywhere = v6 ? IN6_IS_ADDR_UNSPECIFIED(&bound->v6.sin6_addr)
                               : bound->v4.sin_addr.s_addr == INADDR_ANY;
    if (everywhere && gethostname(listener->host, sizeof listener->host - 1) == 0) return;
    const bool bracketed = strchr(address, ':') != NULL;
    (void)snprintf(listener->host, sizeof listener->host, "%s%s%s", bracketed ? "[" : "", address,
                   bracketed ? "]" : "");
}

tela_status tela_listen(const char *address, int port, tela_listener *listener, tela_error *error)
{
    *listener = (tela_listener){.socket = -1};
    if (port < 0 || port > UINT16_MAX)
        return tela_fail(error, TELA_BAD_INPUT,
                         "the viewer cannot listen on port %d; give 1 to 65535, or 0 for any",
                         port);
    char service[8];
    (void)snprintf(service, sizeof service, "%d", port);
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *places = NULL;
    const int unknown = getaddrinfo(address, service, &hints, &places);
    if (unknown)
        return tela_fail(error, TELA_BAD_INPUT, "the viewer cannot listen on \"%s\": %s", address,
                         gai_strerror(unknown));

    /* A busy port ends the search, or the URL could lead to the program that has it. */
    endpoint bound = {0};
    int failure = EADDRNOTAVAIL;
    for (const struct addrinfo *at = places; at && failure && failure != EADDRINUSE;
         at = at->ai_next)
        failure = listen_at(at, &listener->socket, &bound);
    freeaddrinfo(places);
    if (failure == EADDRINUSE)
        return tela_fail(error, TELA_IO,
                         "the viewer's port %d is in use; give another, or 0 for any that is free",
                         port);
    if (failure)
        return tela_fail(error, TELA_IO, "the viewer cannot listen on port %d of %s: %s", port,
                         address, strerror(failure));
    describe(&bound, address, listener);
    return TELA_OK;
}

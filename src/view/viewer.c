#include "view/viewer.h"

#include <stdlib.h>

#include "core/clock.h"
#include "view/server.h"
#include "view/server_socket.h"

struct tela_viewer {
    tela_guard guard;
    tela_site site;
    tela_server server;
    int port;
    tela_text url;
};

static tela_status start(tela_viewer *viewer, const tela_viewer_options *options, tela_error *error)
{
    TELA_TRY(tela_guard_start(&viewer->guard, error));
    if (options->address) TELA_TRY(tela_guard_widen(&viewer->guard, options->address, error));
    TELA_TRY(tela_painter_create(&viewer->site.painter, error));
    tela_listener listener;
    TELA_TRY(tela_listen(options->address ? options->address : "127.0.0.1", options->port,
                         &listener, error));
    TELA_TRY(
        tela_server_start(&viewer->server, listener.socket, &viewer->guard, &viewer->site, error));
    viewer->port = listener.port;
    tela_text_format(&viewer->url, "http://%s:%d/?token=%s", listener.host, listener.port,
                     viewer->guard.token);
    return viewer->url.failed ? tela_out_of_memory(error, "the viewer") : TELA_OK;
}

tela_status tela_viewer_open(const tela_viewer_options *options, tela_viewer **viewer,
                             tela_error *error)
{
    *viewer = NULL;
    tela_viewer *made = calloc(1, sizeof *made);
    if (!made) return tela_out_of_memory(error, "the viewer");
    made->site = (tela_site){
        .options = *options, .token = made->guard.token, .looks = {PTHREAD_MUTEX_INITIALIZER}};
    const tela_status status = start(made, options, error);
    if (status == TELA_OK)
        *viewer = made;
    else
        tela_viewer_close(made);
    return status;
}

const char *tela_viewer_url(const tela_viewer *viewer)
{
    return viewer->url.data;
}

int tela_viewer_port(const tela_viewer *viewer)
{
    return viewer->port;
}

int tela_viewer_looks(tela_viewer *viewer, tela_look looks[TELA_MOST_LOOKS])
{
    return tela_recent_looks_list(&viewer->site.looks, tela_clock_s(), looks);
}

void tela_viewer_close(tela_viewer *viewer)
{
    if (!viewer) return;
    tela_painter_stop(viewer->site.painter);
    tela_server_stop(&viewer->server);
    tela_painter_destroy(viewer->site.painter);
    tela_guard_free(&viewer->guard);
    tela_text_free(&viewer->url);
    free(viewer);
}

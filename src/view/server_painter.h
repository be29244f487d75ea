/* The one thread that draws for every connection, in the order asked. OpenMP keeps a team for each
 * thread that has used it, so connections that drew for themselves would each start one. */
#ifndef TELA_VIEW_SERVER_PAINTER_H
#define TELA_VIEW_SERVER_PAINTER_H

#include "core/status.h"

typedef struct tela_painter tela_painter;
typedef tela_status tela_painting(void *context, tela_error *error);

tela_status tela_painter_create(tela_painter **painter, tela_error *error);

/* Waits until the painter has made the call, and gives its status. */
tela_status tela_painter_call(tela_painter *painter, tela_painting *painting, void *context,
                              tela_error *error);

/* Calls that have not begun, and all later ones, give TELA_STOPPED. Both accept NULL. */
void tela_painter_stop(tela_painter *painter);
void tela_painter_destroy(tela_painter *painter);

#endif

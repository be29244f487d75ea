/* A desk and a renderer that the server's tests can watch and hold up. */
#ifndef TELA_TESTS_VIEW_STAND_INS_H
#define TELA_TESTS_VIEW_STAND_INS_H

#include <stdatomic.h>

#include "view/viewer.h"

enum { VERSION = 7, MOMENT = 12, PAINT = 0xc04020 };

struct tela_renderer {
    atomic_bool held, unsettled; /* a held draw does not return */
    atomic_int pixel_ns;         /* the least time that a draw takes */
    atomic_int draws, wakes, commands;
};

/* Of a 40 x 30 x 20 lattice with the fields "virus" and "cell", of which the first is shown. */
tela_viewer_options stand_in_options(tela_renderer *renderer);

#endif

/* What a picture needs to stand alone: colour bars, keys, a scale bar and the time. */
#ifndef TELA_VIEW_LEGEND_H
#define TELA_VIEW_LEGEND_H

#include "view/renderer.h"

/* Over the picture. `caption` may be NULL. */
void tela_draw_legend(tela_image *image, const tela_outline *outline, const tela_look *look,
                      const tela_frame_notes *notes, const char *caption);

#endif

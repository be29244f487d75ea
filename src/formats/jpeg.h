/* Images as JPEG, which is quick enough to make for each frame of a live view. */
#ifndef TELA_FORMATS_JPEG_H
#define TELA_FORMATS_JPEG_H

#include "formats/png.h"

/* Appends the bytes of a JPEG file. A `rough` one takes about half the time and bytes, and keeps
 * colour at half the resolution. */
tela_status tela_jpeg_encode(const tela_image *image, bool rough, tela_text *bytes,
                             tela_error *error);

#endif

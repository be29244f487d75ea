/* A movie, written a frame at a time. It appears whole or not at all. */
#ifndef TELA_FORMATS_MOVIE_H
#define TELA_FORMATS_MOVIE_H

#include "formats/png.h"

typedef enum {
    TELA_MOVIE_AVI, /* Motion JPEG */
    TELA_MOVIE_PNG  /* animated and looping, or a plain PNG for one frame */
} tela_movie_kind;

typedef struct {
    tela_movie_kind kind;
    int width, height, frames;
    int fps; /* below 65536 */
} tela_movie_plan;

typedef struct tela_movie tela_movie;

/* Refuses a path that another movie is being written to. *movie is for tela_movie_close even after
 * a failure. */
tela_status tela_movie_open(const char *path, tela_movie_plan plan, tela_movie **movie,
                            tela_error *error);

/* Once for each frame of the plan, with an image of its size. */
tela_status tela_movie_add(tela_movie *movie, const tela_image *image, tela_error *error);

/* Takes the status so far, and after a failure leaves `path` as it was. Accepts NULL. */
tela_status tela_movie_close(tela_movie *movie, tela_status status, tela_error *error);

#endif

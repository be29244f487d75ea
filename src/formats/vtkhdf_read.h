/* Reads Tela's own snapshots, in points of the lattice that they were taken from. */
#ifndef TELA_FORMATS_VTKHDF_READ_H
#define TELA_FORMATS_VTKHDF_READ_H

#include "core/status.h"

typedef struct tela_vtkhdf tela_vtkhdf;

/* It keeps the chunks that it has decoded, up to about `cache_bytes`. A file that is no snapshot,
 * or is of a format after `format_version`, is TELA_BAD_INPUT. On failure *file is NULL. */
tela_status tela_vtkhdf_open(const char *path, int format_version, size_t cache_bytes,
                             tela_vtkhdf **file, tela_error *error);

tela_box tela_vtkhdf_box(const tela_vtkhdf *file); /* that it covers */
bool tela_vtkhdf_has(const tela_vtkhdf *file, const char *array);

/* Gives every `stride`th point of a box the value of the nearest stored point, x fastest. An array
 * that the file lacks is all zeros. */
tela_status tela_vtkhdf_read(tela_vtkhdf *file, const char *array, tela_box box, int64_t stride,
                             float *values, tela_error *error);

void tela_vtkhdf_close(tela_vtkhdf *file); /* accepts NULL */

#endif

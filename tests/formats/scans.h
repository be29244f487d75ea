/* Writes small scans for tests to read. */
#ifndef TELA_TESTS_SCANS_H
#define TELA_TESTS_SCANS_H

#include "formats/scratch.h"

typedef struct {
    int16_t size[4], datatype, bits;
    float pixel[3], slope, intercept;
    unsigned char units;
    bool swapped; /* in the other byte order than this machine's */
} nifti_header;

typedef struct {
    unsigned char bytes[8192];
    size_t length;
} file_bytes;

static inline void put_number(file_bytes *file, size_t at, const void *value, size_t width,
                              bool swapped)
{
    require(at + width <= sizeof file->bytes, "the file is too long");
    for (size_t n = 0; n < width; n++)
        file->bytes[at + n] = ((const unsigned char *)value)[swapped ? width - 1 - n : n];
    if (at + width > file->length) file->length = at + width;
}

static inline file_bytes nifti_bytes(nifti_header h, const void *samples)
{
    file_bytes file = {{0}, 352};
    put_number(&file, 0, &(int32_t){348}, 4, h.swapped);
    size_t axes = 0, count = 1;
    for (; axes < 4 && h.size[axes] > 0; axes++) {
        put_number(&file, 42 + 2 * axes, &h.size[axes], 2, h.swapped);
        count *= (size_t)h.size[axes];
    }
    put_number(&file, 40, &(int16_t){(int16_t)axes}, 2, h.swapped);
    put_number(&file, 70, &h.datatype, 2, h.swapped);
    put_number(&file, 72, &h.bits, 2, h.swapped);
    for (size_t axis = 0; axis < 3; axis++)
        put_number(&file, 80 + 4 * axis, &h.pixel[axis], 4, h.swapped);
    put_number(&file, 108, &(float){352}, 4, h.swapped);
    put_number(&file, 112, &h.slope, 4, h.swapped);
    put_number(&file, 116, &h.intercept, 4, h.swapped);
    file.bytes[123] = h.units;
    memcpy(file.bytes + 344, "n+1", 4);
    const size_t width = (size_t)h.bits / 8;
    for (size_t n = 0; samples && n < count; n++)
        put_number(&file, 352 + n * width, (const char *)samples + n * width, width, h.swapped);
    return file;
}

static inline void save(const char *path, file_bytes file)
{
    assert_ok(tela_file_write(path, file.bytes, file.length, &error));
}

#endif

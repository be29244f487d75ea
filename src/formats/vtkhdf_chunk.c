#include "formats/vtkhdf_chunk.h"

#include <stdlib.h>
#include <zlib.h>

tela_status tela_chunk_create(size_t points, tela_chunk *chunk, tela_error *error)
{
    const size_t bytes = points * sizeof(float);
    *chunk = (tela_chunk){points, malloc(bytes), malloc(bytes), malloc(bytes)};
    if (!chunk->values || !chunk->planes || !chunk->packed)
        return tela_out_of_memory(error, "a snapshot");
    return TELA_OK;
}

/* Runs of one value shrink a hundredfold, and fast. A smooth field would only halve, slowly. */
static bool is_mostly_runs(const float *values, size_t count)
{
    size_t changes = 0;
    for (size_t i = 1; i < count; i++) changes += values[i] != values[i - 1];
    return changes <= count / 3;
}

static void narrow(const float *restrict values, size_t count, uint8_t *restrict bytes)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(values[i] > 0 && values[i] <= UINT8_MAX ? values[i] : 0);
}

/* The first byte of every value, then the second of each, and so on. */
static void shuffle(const uint8_t *restrict bytes, size_t count, uint8_t *restrict planes)
{
    for (size_t i = 0; i < count; i++)
        for (size_t plane = 0; plane < sizeof(float); plane++)
            planes[plane * count + i] = bytes[i * sizeof(float) + plane];
}

/* The size of the planes once deflated, or 0 if that fails or saves nothing. */
static size_t pack(tela_chunk *chunk, size_t count)
{
    z_stream stream = {.next_in = chunk->planes,
                       .avail_in = (uInt)count,
                       .next_out = chunk->packed,
                       .avail_out = (uInt)count};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK) return 0;
    const size_t packed = deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;
    (void)deflateEnd(&stream); /* only repeats that the stream did not end */
    return packed;
}

tela_chunk_bytes tela_chunk_encode(tela_chunk *chunk, bool as_bytes)
{
    tela_chunk_bytes raw = {chunk->values, chunk->points * sizeof(float), false};
    if (as_bytes) {
        narrow(chunk->values, chunk->points, chunk->planes);
        raw = (tela_chunk_bytes){chunk->planes, chunk->points, false};
    }
    if (!is_mostly_runs(chunk->values, chunk->points)) return raw;
    if (!as_bytes) shuffle(raw.bytes, chunk->points, chunk->planes);
    const size_t packed = pack(chunk, raw.count);
    return packed > 0 ? (tela_chunk_bytes){chunk->packed, packed, true} : raw;
}

void tela_chunk_free(tela_chunk *chunk)
{
    free(chunk->values);
    free(chunk->planes);
    free(chunk->packed);
    *chunk = (tela_chunk){0};
}

#include "formats/movie.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/file.h"
#include "formats/jpeg.h"
#include "formats/lock.h"

struct tela_movie {
    tela_movie_plan plan;
    tela_new_file file;
    int lock;   /* on the partial file, and held until that has its name; or below 0 */
    int frames; /* so far */

    tela_text index; /* of an AVI */
    size_t frame_bytes, largest_frame;

    uint32_t sequence; /* of a PNG's next chunk of animation */
};

/* Writes the bytes, and frees them. */
static tela_status put(const tela_movie *movie, tela_text *bytes, tela_error *error)
{
    const tela_status status = bytes->failed
                                   ? tela_out_of_memory(error, "the movie")
                                   : tela_file_add(&movie->file, bytes->data, bytes->length, error);
    tela_text_free(bytes);
    return status;
}

/* ---- AVI: nested chunks of little-endian words ---- */

enum { AVI_HEADER_BYTES = 224, AVI_HAS_INDEX = 0x10, AVI_KEY_FRAME = 0x10 };

/* Many readers take its sizes for signed. */
static const size_t most_avi_bytes = INT32_MAX;

static void add_words(tela_text *bytes, const char *tags, int count, const size_t *words)
{
    tela_text_add(bytes, tags);
    for (int i = 0; i < count; i++) {
        const size_t word = words[i];
        const uint8_t parts[4] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                                  (uint8_t)(word >> 24)};
        tela_text_add_bytes(bytes, parts, sizeof parts);
    }
}

#define ADD_WORDS(bytes, tags, ...) \
    add_words((bytes), (tags), TELA_COUNT(((size_t[]){__VA_ARGS__})), (size_t[]){__VA_ARGS__})

static size_t avi_bytes(const tela_movie *movie)
{
    return AVI_HEADER_BYTES + movie->frame_bytes + 8 + movie->index.length;
}

static tela_status put_avi_header(const tela_movie *movie, tela_error *error)
{
    const size_t width = (size_t)movie->plan.width, height = (size_t)movie->plan.height;
    const size_t frames = (size_t)movie->frames, fps = (size_t)movie->plan.fps;
    const size_t largest = movie->largest_frame;
    tela_text bytes = {0};
    ADD_WORDS(&bytes, "RIFF", avi_bytes(movie) - 8);
    ADD_WORDS(&bytes, "AVI LIST", 192);
    /* MainAVIHeader, then for the one stream AVIStreamHeader and BITMAPINFOHEADER. */
    ADD_WORDS(&bytes, "hdrlavih", 56, 1000000 / fps, 0, 0, AVI_HAS_INDEX, frames, 0, 1, largest,
              width, height, 0, 0, 0, 0);
    ADD_WORDS(&bytes, "LIST", 116);
    ADD_WORDS(&bytes, "strlstrh", 56);
    ADD_WORDS(&bytes, "vidsMJPG", 0, 0, 0, 1, fps, 0, frames, largest, UINT32_MAX, 0, 0,
              width | height << 16);
    ADD_WORDS(&bytes, "strf", 40, 40, width, height, 1 | 24 << 16);
    ADD_WORDS(&bytes, "MJPG", 3 * width * height, 0, 0, 0, 0);
    ADD_WORDS(&bytes, "LIST", 4 + movie->frame_bytes);
    tela_text_add(&bytes, "movi");
    return put(movie, &bytes, error);
}

static tela_status put_avi_frame(tela_movie *movie, const tela_text *jpeg, tela_error *error)
{
    const size_t padded = jpeg->length + jpeg->length % 2;
    ADD_WORDS(&movie->index, "00dc", AVI_KEY_FRAME, 4 + movie->frame_bytes, jpeg->length);
    movie->frame_bytes += 8 + padded;
    if (padded > movie->largest_frame) movie->largest_frame = padded;
    if (avi_bytes(movie) > most_avi_bytes)
        return tela_fail(error, TELA_BAD_INPUT,
                         "\"%.350s\" would pass the 2 GB that an AVI can hold; try a smaller size, "
                         "or a folder of frames",
                         movie->file.path.text);
    tela_text bytes = {0};
    ADD_WORDS(&bytes, "00dc", jpeg->length);
    tela_text_add_bytes(&bytes, jpeg->data, padded); /* a text ends in a zero */
    return put(movie, &bytes, error);
}

static tela_status finish_avi(tela_movie *movie, tela_error *error)
{
    tela_text bytes = {.failed = movie->index.failed};
    ADD_WORDS(&bytes, "idx1", movie->index.length);
    tela_text_add_bytes(&bytes, movie->index.data, movie->index.length);
    TELA_TRY(put(movie, &bytes, error));
    if (lseek(movie->file.descriptor, 0, SEEK_SET) != 0)
        return tela_file_fail(error, "write", movie->file.path.text);
    return put_avi_header(movie, error);
}

/* ---- Animated PNG: the chunks of each frame's own PNG, numbered ---- */

enum { PNG_SIGNATURE_BYTES = 8, PNG_CHUNK_OVERHEAD = 12 };

static void add_big(tela_text *bytes, uint32_t word)
{
    const uint8_t parts[4] = {(uint8_t)(word >> 24), (uint8_t)(word >> 16), (uint8_t)(word >> 8),
                              (uint8_t)word};
    tela_text_add_bytes(bytes, parts, sizeof parts);
}

static void add_chunk(tela_text *bytes, const char *type, int count, const uint32_t *words,
                      const char *rest, size_t rest_bytes)
{
    add_big(bytes, (uint32_t)(4 * (size_t)count + rest_bytes));
    const size_t start = bytes->length;
    tela_text_add(bytes, type);
    for (int i = 0; i < count; i++) add_big(bytes, words[i]);
    tela_text_add_bytes(bytes, rest, rest_bytes);
    if (bytes->failed) return;
    add_big(bytes,
            (uint32_t)crc32(0, (const Bytef *)bytes->data + start, (uInt)(bytes->length - start)));
}

static void add_frame_control(tela_movie *movie, tela_text *bytes)
{
    const tela_movie_plan plan = movie->plan;
    if (plan.frames == 1) return;
    if (movie->frames == 0)
        add_chunk(bytes, "acTL", 2, (uint32_t[]){(uint32_t)plan.frames, 0}, "", 0);
    const uint32_t delay = 1U << 16 | (uint32_t)plan.fps; /* a fraction */
    const uint32_t words[] = {
        movie->sequence++, (uint32_t)plan.width, (uint32_t)plan.height, 0, 0, delay};
    add_chunk(bytes, "fcTL", TELA_COUNT(words), words, "\0", 2); /* it replaces the one before */
}

static tela_status put_png_frame(tela_movie *movie, const tela_text *png, tela_error *error)
{
    const bool first = movie->frames == 0;
    tela_text bytes = {0};
    if (first) tela_text_add_bytes(&bytes, png->data, PNG_SIGNATURE_BYTES);
    bool started = false;
    for (const char *at = png->data + PNG_SIGNATURE_BYTES; memcmp(at + 4, "IEND", 4) != 0;) {
        size_t length = 0;
        for (int i = 0; i < 4; i++) length = length << 8 | (uint8_t)at[i];
        const bool has_pixels = memcmp(at + 4, "IDAT", 4) == 0;
        if (has_pixels && !started) add_frame_control(movie, &bytes);
        started = started || has_pixels;
        if (first)
            tela_text_add_bytes(&bytes, at, length + PNG_CHUNK_OVERHEAD);
        else if (has_pixels)
            add_chunk(&bytes, "fdAT", 1, (uint32_t[]){movie->sequence++}, at + 8, length);
        at += length + PNG_CHUNK_OVERHEAD;
    }
    if (movie->frames + 1 == movie->plan.frames) add_chunk(&bytes, "IEND", 0, NULL, "", 0);
    return put(movie, &bytes, error);
}

/* ---- Either ---- */

/* As tela_file_start, but it empties the partial file only once it holds it. Under SMB nothing but
 * a copy of the lock's descriptor may write to it. */
static tela_status start_file(tela_movie *movie, const char *path, tela_error *error)
{
    tela_new_file *file = &movie->file;
    TELA_TRY(tela_path_format(&file->path, error, "%s", path));
    TELA_TRY(tela_path_format(&file->partial, error, "%s" TELA_PARTIAL, path));
    movie->lock = tela_lock_file(AT_FDCWD, file->partial.text, false);
    if (movie->lock == TELA_LOCK_TAKEN)
        return tela_fail(error, TELA_BAD_INPUT,
                         "another command is writing \"%.350s\"; wait for it, or choose another "
                         "name with --out",
                         path);
    if (movie->lock < 0) return tela_file_fail(error, "write", path);
    if (ftruncate(movie->lock, 0) == 0) file->descriptor = fcntl(movie->lock, F_DUPFD_CLOEXEC, 0);
    if (file->descriptor >= 0) return TELA_OK;
    return tela_file_publish(file->partial.text, path, tela_file_fail(error, "write", path), error);
}

tela_status tela_movie_open(const char *path, tela_movie_plan plan, tela_movie **movie,
                            tela_error *error)
{
    tela_movie *made = *movie = malloc(sizeof **movie);
    if (!made) return tela_out_of_memory(error, "the movie");
    *made = (tela_movie){plan, .file.descriptor = -1, .lock = -1};
    TELA_TRY(start_file(made, path, error));
    return plan.kind == TELA_MOVIE_AVI ? put_avi_header(made, error) : TELA_OK;
}

tela_status tela_movie_add(tela_movie *movie, const tela_image *image, tela_error *error)
{
    const bool avi = movie->plan.kind == TELA_MOVIE_AVI;
    tela_text encoded = {0};
    tela_status status = avi ? tela_jpeg_encode(image, false, &encoded, error)
                             : tela_png_encode(image, &encoded, error);
    if (status == TELA_OK)
        status =
            avi ? put_avi_frame(movie, &encoded, error) : put_png_frame(movie, &encoded, error);
    tela_text_free(&encoded);
    movie->frames++;
    return status;
}

tela_status tela_movie_close(tela_movie *movie, tela_status status, tela_error *error)
{
    if (!movie) return status;
    if (status == TELA_OK && movie->plan.kind == TELA_MOVIE_AVI) status = finish_avi(movie, error);
    status = tela_file_finish(&movie->file, status, error);
    if (movie->lock >= 0) tela_lock_release(movie->lock);
    tela_text_free(&movie->index);
    free(movie);
    return status;
}

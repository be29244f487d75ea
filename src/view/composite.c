/* Joins the ranks' pictures. Their boxes do not overlap, so along each ray they lie in the order of
 * any depth within them. Each rank sends only the pixels that it covers. */
#include <stdlib.h>

#include "device/mail.h"
#include "view/renderer_state.h"

static const char *const label = "the ranks' pictures";

enum { TOPIC_FRAGMENTS = TELA_ON_HOST + TELA_TOPIC_MODEL };

typedef struct {
    int32_t index;
    uint32_t pixel;
    float depth;
} fragment;

/* A letter's fragments that are yet to be used. They are in order of index. */
typedef struct {
    const fragment *next, *end;
} queue;

static tela_status write_fragments(tela_device *device, const tela_casting *casting, int32_t count,
                                   tela_error *error)
{
    tela_letter *letter = NULL;
    TELA_TRY(tela_mail_write(device, 0, TOPIC_FRAGMENTS, (size_t)count * sizeof(fragment), &letter,
                             error));
    uint32_t *pixels = malloc((size_t)count * sizeof *pixels);
    float *depths = malloc((size_t)count * sizeof *depths);
    tela_status status = pixels && depths ? TELA_OK : tela_out_of_memory(error, label);
    if (status == TELA_OK)
        status = tela_device_fetch(device, pixels, casting->pixels, (size_t)count * sizeof *pixels,
                                   error);
    if (status == TELA_OK)
        status = tela_device_fetch(device, depths, casting->depths, (size_t)count * sizeof *depths,
                                   error);
    size_t covered = 0;
    for (int32_t i = 0; status == TELA_OK && i < count; i++)
        if (pixels[i] != 0)
            ((fragment *)letter->data)[covered++] = (fragment){i, pixels[i], depths[i]};
    letter->bytes = covered * sizeof(fragment);
    free(pixels);
    free(depths);
    return status;
}

/* Takes the pixel's fragments from the queues, the nearest first. */
static uint32_t blend_pixel(const tela_casting *casting, queue *queues, int queue_count,
                            int32_t index, float *depth)
{
    tela_ray ray = {0};
    for (;;) {
        queue *nearest = NULL;
        for (queue *one = queues; one < queues + queue_count; one++)
            if (one->next < one->end && one->next->index == index &&
                (!nearest || one->next->depth < nearest->next->depth))
                nearest = one;
        if (!nearest) break;
        const fragment part = *nearest->next++;
        const float cover = (float)(part.pixel >> 24) / 255;
        float colour[3];
        for (int i = 0; i < 3; i++) colour[i] = (float)tela_colour_channel(part.pixel, i);
        if (cover > 0) tela_gather(&ray, colour, cover, cover, part.depth);
    }
    *depth = ray.depth;
    return tela_pixel_of(&ray, casting->background);
}

static tela_status blend_letters(tela_device *device, const tela_casting *casting, queue *queues,
                                 uint32_t *pixels, float *first_depth, tela_error *error)
{
    int count = 0;
    for (const tela_letter *letter = NULL;; count++) {
        TELA_TRY(tela_mail_take(device, TOPIC_FRAGMENTS, &letter, error));
        if (!letter) break;
        const fragment *first = letter->data;
        queues[count] = (queue){first, first + letter->bytes / sizeof *first};
    }
    for (int32_t i = 0; i < casting->width * casting->height; i++) {
        float depth = 0;
        pixels[i] = blend_pixel(casting, queues, count, i, i == 0 ? first_depth : &depth);
    }
    return TELA_OK;
}

tela_status tela_composite(tela_device *device, const tela_casting *casting, uint32_t *pixels,
                           float *first_depth, tela_error *error)
{
    const int32_t count = casting->width * casting->height;
    if (casting->alone) {
        TELA_TRY(
            tela_device_fetch(device, first_depth, casting->depths, sizeof *first_depth, error));
        return tela_device_fetch(device, pixels, casting->pixels, (size_t)count * sizeof *pixels,
                                 error);
    }
    TELA_TRY(write_fragments(device, casting, count, error));
    TELA_TRY(tela_mail_exchange(device, error));
    if (device->comm->rank > 0) return TELA_OK;
    queue *queues = calloc((size_t)device->comm->ranks, sizeof *queues);
    if (!queues) return tela_out_of_memory(error, label);
    const tela_status status = blend_letters(device, casting, queues, pixels, first_depth, error);
    free(queues);
    return status;
}

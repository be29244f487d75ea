/* The loops of exposure.c. A probe is one bit, and every rank has them all. */
#ifndef TELA_SPACE_EXPOSURE_KERNELS_H
#define TELA_SPACE_EXPOSURE_KERNELS_H

#include "core/lanes.h"
#include "device/kernels.h"
#include "space/exposure.h"

/* Threads that share a word of the shore. */
#ifdef __CUDACC__
enum { TELA_SHORE_LANES = 32 };
#else
enum { TELA_SHORE_LANES = 1 };
#endif

/* Layers of probes beyond the last that can be near a sphere, so that no loop checks for an edge.
 */
enum { TELA_PROBE_MARGIN = 3 };

typedef struct {
    tela_boxes boxes;
    int from[3]; /* the first probe, in spacings from the origin, after folding */
    int size[3]; /* along x in words, the last of which is spare */
    uint32_t *blocked, *medium;
    uint32_t *shore; /* the probes of the medium that may be near a sphere */
    int32_t *wetted, *changed;
    int pass;
} tela_probing;

TELA_RULE int64_t tela_probe_row(const tela_probing *job, int y, int z)
{
    return ((int64_t)z * job->size[1] + y) * job->size[0];
}

/* ---- Blocked probes ---- */

TELA_RULE void tela_block_round(const tela_probing *job, int64_t sphere, tela_access access)
{
    const tela_quad place = job->boxes.place[sphere];
    const float spacing = job->boxes.folds.quantum, reach = place.at[TELA_RADIUS] + spacing;
    const float ample = 1.0001F * reach, density = 1 / spacing;
    int from[3], to[3], shift[3];
    TELA_EACH_OF(axis, 3) {
        from[axis] = -tela_floor((ample - place.at[axis]) * density);
        to[axis] = tela_floor((place.at[axis] + ample) * density) + 1;
        shift[axis] = job->from[axis] + tela_skipped_below(&job->boxes.folds, axis, place.at[axis]);
    }
    for (int x = from[0]; x < to[0]; x += TELA_LANES) {
        tela_lanes along = tela_lanes_of(0);
        TELA_EACH_LANE(lane) along[lane] = (float)(x + lane) * spacing - place.at[0];
        along = along * along;
        const int bit = x - shift[0];
        for (int z = from[2]; z < to[2]; z++) {
            const float dz = (float)z * spacing - place.at[2], disc = reach * reach - dz * dz;
            uint32_t *word =
                job->blocked + tela_probe_row(job, from[1] - shift[1], z - shift[2]) + (bit >> 5);
            for (int y = from[1]; y < to[1]; y++, word += job->size[0]) {
                const float dy = (float)y * spacing - place.at[1];
                const uint64_t bits = (uint64_t)tela_lanes_within(along, disc - dy * dy)
                                      << (bit & 31);
                tela_set_pair(word, bits, access);
            }
        }
    }
}

/* ---- The flood ---- */

/* Carries `wet` bits through the runs of `open` bits that they lie in. */
TELA_RULE uint32_t tela_flood_word(uint32_t wet, uint32_t open)
{
    uint32_t up = open, down = open;
    wet &= open;
    TELA_EACH_OF(n, 5) {
        wet |= (wet << (1 << n) & up) | (wet >> (1 << n) & down);
        up &= up << (1 << n);
        down &= down >> (1 << n);
    }
    return wet;
}

/* Returns the word as it then is. The outermost rows are all open, and need no neighbours. */
TELA_RULE uint32_t tela_flood_at(const tela_probing *job, int64_t index, uint32_t from_beside)
{
    uint32_t *word = job->medium + index;
    const uint32_t open = ~job->blocked[index], had = tela_peek(word, TELA_SHARED);
    if (had == open) return had;
    uint32_t wet = tela_flood_word(had | from_beside, open);
    if (wet != open) {
        const int64_t row = tela_probe_row(job, 1, 0), layer = tela_probe_row(job, 0, 1);
        wet = tela_flood_word(
            wet | tela_peek(word - row, TELA_SHARED) | tela_peek(word + row, TELA_SHARED) |
                tela_peek(word - layer, TELA_SHARED) | tela_peek(word + layer, TELA_SHARED),
            open);
    }
    if (wet == had) return had;
    tela_set(word, wet, TELA_SHARED);
    tela_raise(job->changed, job->pass);
    return wet;
}

/* Rows take what their neighbours have so far, in any order, until a pass changes nothing. */
TELA_RULE void tela_flood_row(const tela_probing *job, int64_t item)
{
    const int64_t rows = (int64_t)job->size[1] * job->size[2];
    const int64_t first = (job->pass % 2 ? item : rows - 1 - item) * job->size[0];
    uint32_t carry = 1;
    for (int x = 0; x < job->size[0]; x++) carry = tela_flood_at(job, first + x, carry) >> 31;
    carry = 1U << 31;
    for (int x = job->size[0] - 1; x >= 0; x--) carry = tela_flood_at(job, first + x, carry) << 31;
}

/* ---- The shore ---- */

/* A probe within two spacings of a sphere has one that it blocks among the 26 around it, or two
 * steps along an axis. */
TELA_RULE void tela_find_shore(const tela_probing *job, int64_t row)
{
    const int y = (int)(row % job->size[1]), z = (int)(row / job->size[1]), width = job->size[0];
    const int64_t first = row * width, layer = tela_probe_row(job, 0, 1);
    const bool inner = y >= 2 && y < job->size[1] - 2 && z >= 2 && z < job->size[2] - 2;
    uint32_t carried = 0; /* from the word before */
    for (int64_t word = first; word < first + width; word++) {
        uint32_t beside = 0, own = 0, near = carried;
        if (inner) {
            const uint32_t *blocked = job->blocked + word;
            TELA_EACH_OF(n, 9) beside |= blocked[(n % 3 - 1) * width + (n / 3 - 1) * layer];
            own = blocked[0];
            near |=
                blocked[-2 * width] | blocked[2 * width] | blocked[-2 * layer] | blocked[2 * layer];
        }
        near |= beside | beside << 1 | beside >> 1 | own << 2 | own >> 2;
        job->shore[word] = job->medium[word] & near;
        if (word > first)
            job->shore[word - 1] |= job->medium[word - 1] & (beside << 31 | own << 30);
        carried = beside >> 31 | own >> 30;
    }
}

typedef struct {
    float gap;
    int32_t sphere;
} tela_nearest_sphere;

TELA_RULE void tela_try_wetting(const tela_probing *job, tela_quad probe, int32_t sphere,
                                tela_nearest_sphere *nearest)
{
    const tela_quad place = job->boxes.place[sphere];
    const float reach = place.at[TELA_RADIUS] + 2 * job->boxes.folds.quantum;
    const float square = tela_square_distance(probe, place);
    if (square > reach * reach) return;
    uint32_t *wetted = (uint32_t *)job->wetted + sphere;
    if (!(tela_peek(wetted, TELA_SHARED) & 1)) tela_set(wetted, 1, TELA_SHARED);
    const float gap = sqrtf(square) - place.at[TELA_RADIUS];
    if (nearest->sphere < 0 || gap < nearest->gap ||
        (gap == nearest->gap && job->boxes.ids[sphere] < job->boxes.ids[nearest->sphere]))
        nearest->gap = gap, nearest->sphere = sphere;
}

/* Few of a run of spheres are near enough, so a CPU sifts them a vector at a time. */
TELA_RULE void tela_try_wetting_run(const tela_probing *job, tela_quad probe, int32_t from,
                                    int32_t to, tela_nearest_sphere *nearest)
{
    const tela_boxes *boxes = &job->boxes;
    for (int32_t n = from; n < to; n += TELA_FLOATS) {
        const int32_t first = tela_min(n, tela_max(boxes->count - TELA_FLOATS, 0));
        const tela_quads places = tela_quads_load(boxes->place + first);
        const tela_floats reach = places.at[TELA_RADIUS] + 2 * boxes->folds.quantum;
        const uint32_t far = tela_positive_bits(
            tela_square_distances(tela_quads_of(probe), places) - 1.0001F * (reach * reach));
        TELA_EACH_BIT(lane, ~far >> (n - first) & ((1U << tela_min(to - n, TELA_FLOATS)) - 1))
            tela_try_wetting(job, probe, n + (int32_t)lane, nearest);
    }
}

TELA_RULE float tela_probe_coordinate(const tela_probing *job, int axis, int index)
{
    const tela_folds *folds = &job->boxes.folds;
    int skipped = 0;
    index += job->from[axis];
    /* Half of what a fold skips was on either side of its middle. */
    for (int n = 0; n < folds->count[axis]; n++) {
        const float halfway = (float)(2 * index + skipped + folds->fold[axis][n].skipped) / 2;
        if (halfway * folds->quantum > folds->fold[axis][n].at)
            skipped = folds->fold[axis][n].skipped;
    }
    return (float)(index + skipped) * folds->quantum;
}

TELA_RULE void tela_wet_from(const tela_probing *job, int64_t item)
{
    const tela_boxes *boxes = &job->boxes;
    const int64_t word = item / TELA_SHORE_LANES;
    const uint32_t share = TELA_SHORE_LANES == 1 ? ~0U : 1U << item % TELA_SHORE_LANES;
    TELA_EACH_BIT(bit, job->shore[word] & share) {
        const int64_t row = word / job->size[0];
        const tela_quad probe = {
            {tela_probe_coordinate(job, 0, (int)(word % job->size[0]) * 32 + (int)bit),
             tela_probe_coordinate(job, 1, (int)(row % job->size[1])),
             tela_probe_coordinate(job, 2, (int)(row / job->size[1])), 0}};
        const tela_span span =
            tela_boxes_near(boxes, probe, boxes->usual + 2 * boxes->folds.quantum);
        tela_nearest_sphere nearest = {0, -1};
        for (int z = span.from[2]; z < span.to[2]; z++)
            for (int y = span.from[1]; y < span.to[1]; y++) {
                const int32_t *starts = boxes->starts + tela_box_index(boxes, 0, y, z);
                tela_try_wetting_run(job, probe, starts[span.from[0]], starts[span.to[0]],
                                     &nearest);
            }
        for (int32_t n = 0; n < boxes->giant_count; n++)
            tela_try_wetting(job, probe, boxes->giants[n], &nearest);
        if (nearest.sphere >= 0) tela_count(&job->wetted[nearest.sphere], 2);
    }
}

#define TELA_EXPOSURE_LOOPS(LOOP)                         \
    LOOP(flood, tela_probing, 1024, tela_flood_row)       \
    LOOP(find_shore, tela_probing, 1024, tela_find_shore) \
    LOOP(wet, tela_probing, 2048, tela_wet_from)

typedef struct {
    int lanes;
    TELA_KERNEL(block, tela_probing); /* goes over the spheres */
    TELA_EXPOSURE_LOOPS(TELA_LOOP_MEMBER)
} tela_exposure_kernels;

TELA_DECLARE_KERNELS(tela_exposure_kernels, tela_exposure_kernels);

#endif

/* From samples of a wall to its vertices. Sums are in fixed point, so the order in which ranks hand
 * in their samples changes no bit. */
#include <stdlib.h>

#include "space/skin.h"

static const char *const label = "the wall's values";

static const float reach = 1.5F;
static const double units = 4294967296.0, largest_term = 1e5;

/* Cubes are two reaches wide, so a sample reaches into eight. */
static int cube_of(float at)
{
    return tela_floor(at / (2 * reach));
}

static uint32_t hash_of(const tela_skin *skin, int x, int y, int z)
{
    /* The lowest bits keep those eight apart, so that no vertex is met twice. */
    const uint32_t mixed = (uint32_t)(x >> 1) * 0x9e3779b1U + (uint32_t)(y >> 1) * 0x85ebca77U +
                           (uint32_t)(z >> 1) * 0xc2b2ae3dU;
    return ((mixed ^ mixed >> 15) << 3 | (uint32_t)((x & 1) | (y & 1) << 1 | (z & 1) << 2)) &
           skin->hash_mask;
}

static tela_skin_vertex vertex_of(const tela_skin *skin, int32_t number)
{
    const double *at = skin->surface.vertices.at[number].at;
    return (tela_skin_vertex){{(float)at[0], (float)at[1], (float)at[2]}, number};
}

static int32_t *start_of(const tela_skin *skin, tela_skin_vertex vertex)
{
    const float *at = vertex.at;
    return &skin->starts[hash_of(skin, cube_of(at[0]), cube_of(at[1]), cube_of(at[2]))];
}

tela_status tela_skin_sort(tela_skin *skin, tela_error *error)
{
    const int32_t count = (int32_t)skin->surface.vertices.count;
    skin->hash_mask = (2U << tela_highest_bit((uint32_t)count | 7)) - 1;
    skin->starts = calloc((size_t)skin->hash_mask + 2, sizeof *skin->starts);
    skin->sorted = calloc((size_t)count, sizeof *skin->sorted);
    if (!skin->starts || !skin->sorted) return tela_out_of_memory(error, label);
    for (int32_t i = 0; i < count; i++) ++*start_of(skin, vertex_of(skin, i));
    for (uint32_t hash = 0; hash <= skin->hash_mask; hash++)
        skin->starts[hash + 1] += skin->starts[hash];
    for (int32_t i = 0; i < count; i++)
        skin->sorted[--*start_of(skin, vertex_of(skin, i))] = vertex_of(skin, i);
    return TELA_OK;
}

tela_status tela_skin_sums_create(const tela_skin *skin, int width, tela_skin_sums *sums,
                                  tela_error *error)
{
    const size_t count = (size_t)skin->surface.vertices.count * (width + 1);
    *sums = (tela_skin_sums){skin, width, calloc(count, sizeof(int64_t))};
    return sums->at ? TELA_OK : tela_out_of_memory(error, label);
}

/* The last snapshot of a run that has blown up may have any value. */
static int64_t term_of(double value)
{
    return fabs(value) < largest_term ? tela_nearest(units * value)
           : isnan(value)             ? 0
                                      : (int64_t)copysign(units * largest_term, value);
}

void tela_skin_add(const tela_skin_sums *sums, const tela_wall_record *sample)
{
    const tela_skin *skin = sums->skin;
    const float *at = sample->position;
    const int x = cube_of(at[0] - reach), y = cube_of(at[1] - reach), z = cube_of(at[2] - reach);
    for (int n = 0; n < 8; n++) {
        const int32_t *start =
            &skin->starts[hash_of(skin, x + (n & 1), y + (n >> 1 & 1), z + (n >> 2))];
        for (const tela_skin_vertex *vertex = skin->sorted + start[0];
             vertex < skin->sorted + start[1]; vertex++) {
            float square = 0;
            for (int axis = 0; axis < 3; axis++)
                square += (vertex->at[axis] - at[axis]) * (vertex->at[axis] - at[axis]);
            if (square > reach * reach) continue;
            int64_t *sum = sums->at + (int64_t)vertex->number * (sums->width + 1);
            *sum++ += term_of(sample->area);
            for (int i = 0; i < sums->width; i++)
                sum[i] += term_of((double)sample->area * sample->values[i]);
        }
    }
}

/* ---- Vertices with no sample near ---- */

enum { KNOWN = -1 };

typedef struct {
    const tela_surface *surface;
    int width;
    float *means;
    int32_t *shares; /* by vertex: KNOWN, or how many values it has been given in this round */
    TELA_LIST(int32_t) open; /* the triangles that may still have a corner that is not known */
} spreading;

static void give(const spreading *job, int32_t from, int32_t to)
{
    if (job->shares[from] != KNOWN || job->shares[to] == KNOWN) return;
    float *mean = job->means + (int64_t)to * job->width;
    const float *given = job->means + (int64_t)from * job->width;
    const float share = 1 / (float)++job->shares[to];
    for (int i = 0; i < job->width; i++) mean[i] += share * (given[i] - mean[i]);
}

/* Takes the values one edge further, and returns whether any went. */
static bool spread(spreading *job)
{
    for (int64_t i = 0; i < job->open.count; i++) {
        const int32_t *corners = job->surface->triangles.at[job->open.at[i]].corners;
        for (int n = 0; n < 9; n++) give(job, corners[n / 3], corners[n % 3]);
    }
    bool went = false;
    int64_t kept = 0;
    for (int64_t i = 0; i < job->open.count; i++) {
        const int32_t *corners = job->surface->triangles.at[job->open.at[i]].corners;
        bool known = true;
        for (int n = 0; n < 3; n++) {
            int32_t *shares = &job->shares[corners[n]];
            if (*shares > 0) *shares = KNOWN, went = true;
            known &= *shares == KNOWN;
        }
        if (!known) job->open.at[kept++] = job->open.at[i];
    }
    job->open.count = kept;
    return went;
}

static tela_status fill_gaps(spreading *job, tela_error *error)
{
    for (int32_t i = 0; i < job->surface->triangles.count; i++) {
        const tela_triangle *triangle = &job->surface->triangles.at[i];
        bool known = true;
        for (int n = 0; n < 3; n++) known &= job->shares[triangle->corners[n]] == KNOWN;
        if (!known && triangle->face == TELA_WALL)
            TELA_TRY(TELA_APPEND(&job->open, i, label, error));
    }
    while (spread(job)) continue;
    return TELA_OK;
}

tela_status tela_skin_means(const tela_skin_sums *sums, float *means, tela_error *error)
{
    const tela_surface *surface = &sums->skin->surface;
    const int width = sums->width;
    spreading job = {surface, width, means,
                     calloc((size_t)surface->vertices.count, sizeof(int32_t))};
    if (!job.shares) return tela_out_of_memory(error, label);
    for (int64_t vertex = 0; vertex < surface->vertices.count; vertex++) {
        const int64_t *sum = sums->at + vertex * (width + 1);
        const double per_area = sum[0] > 0 ? 1 / (double)sum[0] : 0;
        if (sum[0] > 0) job.shares[vertex] = KNOWN;
        for (int i = 0; i < width; i++)
            means[vertex * width + i] = (float)((double)sum[1 + i] * per_area);
    }
    const tela_status status = fill_gaps(&job, error);
    free(job.shares);
    free(job.open.at);
    return status;
}

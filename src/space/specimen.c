#include "space/specimen.h"

#include <stdlib.h>

static const char *const label = "a copy of the fields";

/* ---- The index ---- */

/* How many of the points from `from` on, `stride` apart, come before `end`. */
static int points_before(int64_t from, int64_t end, int64_t stride)
{
    return end > from ? (int)((end - from - 1) / stride + 1) : 0;
}

/* Counts the runs and the nodes, and lists them if the index has room for that. */
static int64_t walk_rows(const tela_voxels *voxels, tela_node_index *index)
{
    const int64_t rows = (int64_t)index->size[1] * index->size[2], stride = index->stride;
    int64_t nodes = 0;
    index->run_count = 0;
    for (int64_t row = 0; row < rows; row++) {
        const int64_t y = index->corner[1] + row % index->size[1] * stride,
                      z = index->corner[2] + row / index->size[1] * stride;
        const int32_t *segments = voxels->rows + y + voxels->size[1] * z;
        for (int32_t i = segments[0]; i < segments[1]; i++) {
            const tela_segment segment = voxels->segments.at[i];
            const int from = points_before(index->corner[0], segment.from, stride),
                      to = tela_min(points_before(index->corner[0], segment.to, stride),
                                    index->size[0]);
            if (from >= to) continue;
            if (index->runs) index->runs[index->run_count] = (tela_node_run){from, to, (int)nodes};
            index->run_count++;
            nodes += to - from;
        }
        if (index->rows) index->rows[row + 1] = index->run_count;
    }
    return nodes;
}

static tela_node_index index_over(tela_box box, int64_t stride)
{
    tela_node_index index = {.stride = (int)(stride < TELA_FAR ? stride : TELA_FAR)};
    for (int axis = 0; axis < 3; axis++) {
        index.corner[axis] = (int)box.from[axis];
        index.size[axis] = points_before(box.from[axis], box.to[axis], stride);
    }
    return index;
}

int64_t tela_count_nodes(const tela_voxels *voxels, tela_box box, int64_t stride)
{
    tela_node_index index = index_over(box, stride);
    return walk_rows(voxels, &index);
}

int64_t tela_stride_for(const tela_voxels *voxels, tela_box box, int64_t most)
{
    int64_t stride = 1;
    while (voxels->nodes > most && tela_count_nodes(voxels, box, stride) > most) stride++;
    return stride;
}

static tela_status list_nodes(const tela_voxels *voxels, tela_node_index *index, tela_error *error)
{
    const int64_t nodes = walk_rows(voxels, index);
    if (nodes > INT32_MAX)
        return tela_fail(error, TELA_BAD_INPUT,
                         "a snapshot holds at most %d nodes; give a larger output.stride",
                         INT32_MAX);
    index->count = (int32_t)nodes;
    index->rows = calloc((size_t)index->size[1] * index->size[2] + 1, sizeof *index->rows);
    index->runs = calloc((size_t)index->run_count + 1, sizeof *index->runs);
    if (!index->rows || !index->runs) return tela_out_of_memory(error, label);
    (void)walk_rows(voxels, index); /* the count is known */
    return TELA_OK;
}

/* ---- Room ---- */

static tela_status make_room(tela_specimen *specimen, const tela_body *body, int64_t vertices,
                             tela_error *error)
{
    TELA_TRY(list_nodes(body->voxels, &specimen->index, error));
    specimen->counts[TELA_NODES] = specimen->index.count;
    specimen->counts[TELA_SKIN] = vertices;
    for (tela_part part = 0; part < TELA_PARTS; part++) {
        specimen->values[part] =
            malloc(((size_t)specimen->counts[part] * body->widths[part] + 1) * sizeof(float));
        if (!specimen->values[part]) return tela_out_of_memory(error, label);
    }
    return TELA_OK;
}

tela_status tela_specimen_lay_out(tela_specimen *specimen, const tela_body *body,
                                  const tela_skin *skin, tela_box box, int64_t stride,
                                  tela_error *error)
{
    const int64_t vertices = skin ? skin->surface.vertices.count : 0;
    if (specimen->index.stride != stride || specimen->counts[TELA_SKIN] != vertices ||
        memcmp(&specimen->box, &box, sizeof box) != 0) {
        tela_specimen_free(specimen);
        tela_specimen made = {box};
        made.index = index_over(box, stride);
        const tela_status status = make_room(&made, body, vertices, error);
        if (status != TELA_OK) tela_specimen_free(&made);
        *specimen = made;
        TELA_TRY(status);
    }
    for (tela_part part = 0; part < TELA_PARTS; part++)
        for (int64_t i = 0; i < specimen->counts[part] * body->widths[part]; i++)
            specimen->values[part][i] = NAN;
    return TELA_OK;
}

void tela_specimen_free(tela_specimen *specimen)
{
    free(specimen->index.rows);
    free(specimen->index.runs);
    for (tela_part part = 0; part < TELA_PARTS; part++) free(specimen->values[part]);
    memset(specimen, 0, sizeof *specimen);
}

/* ---- Records ---- */

typedef struct {
    tela_specimen *specimen;
    const tela_body *body;
    tela_skin_sums sums;
} filling;

static void keep_node(tela_specimen *specimen, const tela_node_record *node, int width)
{
    const tela_node_index *index = &specimen->index;
    int at[3];
    for (int axis = 0; axis < 3; axis++) {
        at[axis] = node->at[axis] - index->corner[axis];
        if (index->stride == 1) continue;
        if (at[axis] % index->stride != 0) return;
        at[axis] /= index->stride;
    }
    const int64_t number = tela_node_number(index, at[0], at[1], at[2]);
    if (number < 0) return;
    float *values = specimen->values[TELA_NODES] + number * width;
    for (int i = 0; i < width; i++) values[i] = node->values[i];
}

static tela_status keep(void *context, int part, const void *records, int64_t count,
                        tela_error *error)
{
    (void)error;
    const filling *job = context;
    const size_t bytes = tela_record_bytes(job->body, (tela_part)part);
    for (const char *record = records; count-- > 0; record += bytes)
        if (part == TELA_NODES)
            keep_node(job->specimen, (const void *)record, job->body->widths[part]);
        else if (job->sums.at)
            tela_skin_add(&job->sums, (const void *)record);
    return TELA_OK;
}

tela_status tela_specimen_fill(tela_specimen *specimen, const tela_body *body,
                               const tela_skin *skin, tela_source records, tela_error *error)
{
    filling job = {specimen, body};
    const int width = body->widths[TELA_SKIN];
    float *means = specimen->values[TELA_SKIN];
    if (skin) TELA_TRY(tela_skin_sums_create(skin, width, &job.sums, error));
    tela_status status = records.pour(records.context, (tela_sink){keep, &job}, error);
    if (status == TELA_OK && skin) status = tela_skin_means(&job.sums, means, error);
    free(job.sums.at);
    TELA_TRY(status);
    for (int64_t i = 0; body->derive && i < specimen->counts[TELA_SKIN]; i++)
        body->derive(means + i * width);
    return TELA_OK;
}

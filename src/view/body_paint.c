/* The painter of a body: brings its copy to the device, traces its streamlines, and draws it. */
#include "space/shape.h"
#include "view/renderer_state.h"

static const char *const label = "the viewer's pictures";

/* Samples in a band of the picture. A CPU's stay in its cache. */
enum { CPU_BAND = 1 << 17, GPU_BAND = 1 << 22 };
enum { LONGEST_LINE = 4096 };

/* ---- The copy ---- */

/* A CPU draws from the host's own memory. `array` is the address of a pointer. */
static tela_status send(tela_device *device, void *array, const void *host, int64_t count,
                        size_t item_bytes, tela_error *error)
{
    if (device->kind != TELA_DEVICE_CPU)
        return tela_device_store(device, array, host, (size_t)count * item_bytes, label, error);
    memcpy(array, (const void *)&host, sizeof host);
    return TELA_OK;
}

static tela_status send_shape(tela_device *device, tela_body_state *body, tela_error *error)
{
    const tela_body_shape *shape = &body->shape;
    const tela_surface *surface = &shape->skin.surface;
    const int64_t vertices = surface->vertices.count;
    tela_figure *figure = &body->figure;
    figure->node_width = shape->widths[TELA_NODES], figure->wall_width = shape->widths[TELA_SKIN];
    TELA_TRY(send(device, &figure->vertices, shape->vertices, vertices, sizeof(tela_place), error));
    TELA_TRY(send(device, &figure->normals, shape->normals, vertices, sizeof(tela_place), error));
    TELA_TRY(send(device, &figure->facets, shape->facets, surface->triangles.count,
                  sizeof(tela_facet), error));
    TELA_TRY(send(device, &body->seeds, shape->seeds, TELA_MOST_LINES, sizeof(tela_seed), error));
    TELA_TRY(tela_device_reserve(device, &body->first, sizeof *body->first, label, error));
    return tela_device_reserve(device, &body->screen, (size_t)vertices * sizeof(tela_place), label,
                               error);
}

static tela_status send_specimen(tela_device *device, const tela_specimen *specimen,
                                 tela_figure *figure, tela_error *error)
{
    const tela_node_index *index = &specimen->index, earlier = figure->index;
    figure->index = *index;
    figure->index.rows = earlier.rows, figure->index.runs = earlier.runs;
    TELA_TRY(send(device, &figure->index.rows, index->rows,
                  (int64_t)index->size[1] * index->size[2] + 1, sizeof *index->rows, error));
    TELA_TRY(send(device, &figure->index.runs, index->runs, index->run_count, sizeof *index->runs,
                  error));
    TELA_TRY(send(device, &figure->nodes, specimen->values[TELA_NODES],
                  specimen->counts[TELA_NODES] * figure->node_width, sizeof(float), error));
    return send(device, &figure->wall, specimen->values[TELA_SKIN],
                specimen->counts[TELA_SKIN] * figure->wall_width, sizeof(float), error);
}

static tela_status take_copy(tela_renderer *renderer, tela_error *error)
{
    tela_body_state *body = &renderer->body;
    (void)pthread_mutex_lock(&renderer->copy_lock);
    if (body->published.version > body->painted.version) {
        const tela_body_copy spare = body->painted;
        body->painted = body->published;
        body->published = spare;
    }
    (void)pthread_mutex_unlock(&renderer->copy_lock);
    if (body->sent_version == body->painted.version) return TELA_OK;
    if (body->sent_version == 0) TELA_TRY(send_shape(renderer->device, body, error));
    TELA_TRY(send_specimen(renderer->device, &body->painted.specimen, &body->figure, error));
    body->sent_version = body->painted.version;
    body->traced = 0;
    return TELA_OK;
}

/* A line has room to cross the box three times. */
static tela_status trace(tela_renderer *renderer, int count, tela_error *error)
{
    tela_body_state *body = &renderer->body;
    if (count <= body->traced) return TELA_OK;
    const int *size = body->figure.index.size;
    tela_lines *lines = &body->lines;
    lines->room = tela_min(3 * tela_max(tela_max(size[0], size[1]), size[2]), LONGEST_LINE);
    TELA_TRY(tela_device_reserve(renderer->device, &lines->places,
                                 (size_t)count * lines->room * sizeof(tela_place), label, error));
    TELA_TRY(tela_device_reserve(renderer->device, &lines->lengths, count * sizeof(int32_t), label,
                                 error));
    const tela_tracing job = {body->figure, body->shape.velocity, body->seeds, *lines};
    TELA_TRY(renderer->kernels->trace(renderer->device, &job, count, error));
    body->traced = count;
    return TELA_OK;
}

/* ---- The look ---- */

static tela_status mix_coats(tela_renderer *renderer, const tela_look *look, tela_sketching *job,
                             tela_frame_notes *notes, tela_error *error)
{
    const tela_body_state *body = &renderer->body;
    tela_coat *const coats[] = {&job->wall, &job->streaks, &job->section};
    const size_t bytes = TELA_COUNT(coats) * sizeof(tela_stain);
    TELA_TRY(tela_device_reserve(renderer->device, &renderer->device_stains, bytes, label, error));
    for (int i = 0; i < TELA_COUNT(coats); i++) {
        const int field = tela_layer_drawn_as(look, (tela_drawing)(TELA_DRAW_WALL + i));
        if (field < 0) continue;
        const tela_layer *layer = &look->layers[field];
        tela_mix_stain(layer, notes->ranges[field], &renderer->stains[i]);
        *coats[i] = (tela_coat){body->shape.quantities[field], renderer->device_stains + i,
                                look->slice_axis >= 0 ? 1 : (float)layer->opacity};
        notes->reduction_error = fmax(notes->reduction_error, body->painted.errors[field]);
    }
    return tela_device_send(renderer->device, renderer->device_stains, renderer->stains, bytes,
                            error);
}

/* Its `all_shown` is the slice, and its `shown` the cut. */
static tela_sketching sketching_for(const tela_renderer *renderer, tela_framing framing)
{
    const tela_look *look = &framing.look;
    const bool on_gpu = renderer->device->kind == TELA_DEVICE_CUDA;
    const int fineness = (look->smooth || on_gpu) && framing.width > 1 ? 2 : 1;
    framing.whole_width *= fineness, framing.whole_height *= fineness;
    const tela_body_state *body = &renderer->body;
    tela_sketching job = {{fineness * framing.width, fineness * framing.height,
                           .all_shown = renderer->lattice, .flat_axis = look->slice_axis},
                          .fineness = fineness,
                          .figure = body->figure,
                          .screen = body->screen,
                          .first = body->first};
    tela_casting *camera = &job.camera;
    tela_aim(&framing, camera);
    camera->shown = tela_box_span(look->cut);
    if (look->slice_axis >= 0) camera->all_shown.from[look->slice_axis] = (int)look->slice_at;
    camera->pixels = renderer->pixels;
    job.is_cut = look->slice_axis >= 0 || !tela_span_covers(camera->shown, renderer->lattice);
    job.shares = on_gpu ? (int)fmin(fmax(0.5 / camera->pixel, 1), 64) : 1;
    job.line_radius = (float)fmin(
        fmax(0.016 * body->shape.inlet_radius / camera->pixel, 0.8 * fineness), 5.0 * fineness);
    return job;
}

/* From far away they would hide the wall, so there are fewer once an inlet is under a quarter of
 * the picture's height. */
static int count_lines(const tela_body_shape *shape, const tela_look *look, double density)
{
    const double room = fmin(8 * shape->inlet_radius / look->camera.span, 1);
    return (int)ceil(shape->seed_count * density * density * room);
}

/* ---- Pictures ---- */

static tela_status draw_bands(tela_renderer *renderer, tela_sketching *job, int lines,
                              tela_error *error)
{
    tela_device *device = renderer->device;
    const tela_view_kernels *kernels = renderer->kernels;
    const tela_surface *surface = &renderer->body.shape.skin.surface;
    const int width = job->camera.width, height = job->camera.height,
              band = (device->kind == TELA_DEVICE_CUDA ? GPU_BAND : CPU_BAND * device->threads),
              rows = tela_min(2 + band / width / 2 * 2, height);
    const size_t bytes = (size_t)rows * width * TELA_HITS * sizeof *job->hits;
    TELA_TRY(tela_device_reserve(device, &renderer->body.hits, bytes, label, error));
    job->hits = renderer->body.hits;
    job->lines = renderer->body.lines;
    TELA_TRY(kernels->project(device, job, surface->vertices.count, error));
    for (job->top = 0; job->top < height; job->top = job->bottom) {
        job->bottom = tela_min(job->top + rows, height);
        TELA_TRY(tela_device_zero(device, job->hits, bytes, error));
        TELA_TRY(
            kernels->sketch_facets(device, job, surface->triangles.count * job->shares, error));
        TELA_TRY(kernels->sketch_lines(device, job, (int64_t)lines * job->lines.room, error));
        TELA_TRY(kernels->shade(
            device, job, (int64_t)(job->bottom - job->top) * width / job->fineness / job->fineness,
            error));
    }
    return TELA_OK;
}

tela_status tela_paint_body(tela_renderer *renderer, const tela_framing *framing, uint32_t *pixels,
                            tela_frame_notes *notes, tela_error *error)
{
    /* Pressure differs along a vessel by a small share of itself. */
    const double flat = 1e-5;
    const tela_look *look = &framing->look;
    const tela_body_state *body = &renderer->body;
    const size_t count = (size_t)framing->width * (size_t)framing->height;
    TELA_TRY(take_copy(renderer, error));
    *notes = (tela_frame_notes){body->painted.version, body->painted.moment,
                                body->painted.version > 0, NAN, 1};
    for (int field = 0; field < look->layer_count; field++)
        tela_fit_range(&look->layers[field], body->painted.ranges[field], flat,
                       notes->ranges[field]);
    if (!notes->settled) {
        for (size_t i = 0; i < count; i++) pixels[i] = tela_background_of(look);
        return TELA_OK;
    }
    TELA_TRY(tela_device_reserve(renderer->device, &renderer->pixels, count * sizeof *pixels, label,
                                 error));
    tela_sketching job = sketching_for(renderer, *framing);
    TELA_TRY(mix_coats(renderer, look, &job, notes, error));
    const int lines = count_lines(&body->shape, look, job.streaks.opacity);
    TELA_TRY(trace(renderer, lines, error));
    TELA_TRY(draw_bands(renderer, &job, lines, error));
    return tela_device_fetch(renderer->device, pixels, renderer->pixels, count * sizeof *pixels,
                             error);
}

tela_status tela_gauge_body(tela_renderer *renderer, tela_pick *pick, tela_error *error)
{
    tela_device *device = renderer->device;
    tela_body_state *body = &renderer->body;
    TELA_TRY(tela_device_reserve(device, &body->readings, sizeof pick->values, label, error));
    tela_gauging job = {body->figure, .values = body->readings};
    memcpy(job.quantities, body->shape.quantities, sizeof job.quantities);
    TELA_TRY(tela_device_fetch(device, &job.spot, body->first, sizeof job.spot, error));
    TELA_TRY(renderer->kernels->gauge(device, &job, TELA_MOST_LAYERS, error));
    for (int axis = 0; axis < 3; axis++) pick->place[axis] = job.spot.place.at[axis];
    pick->moment = body->painted.moment;
    return tela_device_fetch(device, pick->values, job.values, sizeof pick->values, error);
}

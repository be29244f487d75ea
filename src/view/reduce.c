/* The keeper: reads the fields into plates, each as coarse as it can bear to be. */
#include <stdlib.h>

#include "core/clock.h"
#include "space/partition.h"
#include "space/shape.h"
#include "view/renderer_state.h"

static const char *const label = "the viewer's copy of the fields";

/* Both are shares of a plate's range: the error at which a coarser mesh will do, and the kink that
 * makes a place rough. */
static const double good_enough = 0.004, rough_kink = 0.25;

enum { MOST_COARSENING = 4, EXACT_POINTS = 8192 };

/* ---- One plate ---- */

static tela_status read_plate(const tela_subject *subject, int field, tela_mesh mesh,
                              tela_plate *plate, tela_error *error)
{
    free(plate->values);
    *plate = (tela_plate){mesh, malloc((size_t)tela_mesh_points(&mesh) * sizeof(float))};
    if (!plate->values) return tela_out_of_memory(error, label);
    tela_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.from[axis] = mesh.first[axis];
        box.to[axis] = mesh.first[axis] + (int64_t)(mesh.count[axis] - 1) * mesh.stride + 1;
    }
    return subject->reader.read(subject->reader.from, field, box, mesh.stride, plate->values,
                                error);
}

static void widen_range(const tela_plate *plate, float *low, float *high)
{
    tela_lanes most = tela_lanes_of(*high), least = tela_lanes_of(-*low);
    const int64_t count = tela_mesh_points(&plate->mesh);
    for (int64_t i = 0; i < count; i += TELA_LANES) {
        tela_lanes some = tela_lanes_of(plate->values[i]);
        memcpy(&some, plate->values + i,
               i + TELA_LANES <= count ? sizeof some : (size_t)(count - i) * sizeof(float));
        most = tela_lanes_max(some, most);
        least = tela_lanes_max(-some, least);
    }
    TELA_EACH_LANE(lane) {
        *high = fmaxf(*high, most[lane]);
        *low = fminf(*low, -least[lane]);
    }
}

/* Its stride shares no factor with the tier's, so its points fall evenly between those. */
static tela_mesh exact_mesh(const tela_mesh *tier)
{
    for (int stride = 1;; stride += MOST_COARSENING * tier->stride) {
        const tela_mesh mesh = tela_mesh_over(tier->span, stride);
        if (tela_mesh_points(&mesh) <= EXACT_POINTS) return mesh;
    }
}

/* Of `plates` at the exact points for which number `tier` speaks, as a mean over all of them. */
static double square_error(const tela_plate plates[TIERS], int tier, const tela_plate *exact)
{
    if (!plates[tier].values) return 0;
    const tela_mesh *mesh = &exact->mesh;
    const tela_span indices = {.to = {mesh->count[0], mesh->count[1], mesh->count[2]}};
    double sum = 0;
    for (int64_t i = 0; i < tela_mesh_points(mesh); i++) {
        const tela_point at = tela_span_point(&indices, i),
                         point = tela_mesh_point(mesh, at.x, at.y, at.z);
        if (tela_best_plate(plates, point) != tier) continue;
        const double miss =
            tela_plate_at(&plates[tier], tela_middle_of(point), true) - exact->values[i];
        if (isfinite(miss)) sum += miss * miss;
    }
    return sum > 0 ? sum / (double)tela_mesh_points(mesh) : 0;
}

static tela_status reduce(const tela_subject *subject, int field, const tela_mesh *tier,
                          tela_kept_plate *kept, tela_error *error)
{
    if (subject->outline->fields[field].codes)
        return read_plate(subject, field, *tier, &kept->plate, error);
    TELA_TRY(read_plate(subject, field, exact_mesh(tier), &kept->exact, error));
    widen_range(&kept->exact, &kept->low, &kept->high);
    for (int coarsening = MOST_COARSENING;; coarsening /= 2) {
        const tela_mesh mesh = tela_mesh_over(tier->span, coarsening * tier->stride);
        TELA_TRY(read_plate(subject, field, mesh, &kept->plate, error));
        widen_range(&kept->plate, &kept->low, &kept->high);
        const tela_plate alone[TIERS] = {kept->plate};
        /* A flat one may have missed something small. */
        const double bearable = good_enough * ((double)kept->high - kept->low);
        if (coarsening == 1 || sqrt(square_error(alone, 0, &kept->exact)) < bearable)
            return TELA_OK;
    }
}

/* Where a plate bends so sharply that it must be missing something. */
static tela_span rough_part(const tela_kept_plate *kept)
{
    const tela_mesh *mesh = &kept->plate.mesh;
    const float kink = (float)rough_kink * (kept->high - kept->low);
    tela_bounds bounds = {0};
    for (int z = 0; z < mesh->count[2]; z++)
        for (int y = 1; y + 1 < mesh->count[1]; y++) {
            const float *row = kept->plate.values + tela_mesh_index(mesh, 0, y, z);
            for (int x = 0; x < mesh->count[0]; x++)
                if (fabsf(row[x - mesh->count[0]] - 2 * row[x] + row[x + mesh->count[0]]) > kink)
                    tela_bounds_include(&bounds, tela_mesh_point(mesh, x, y, z));
        }
    tela_span span = tela_bounds_span(&bounds);
    for (int axis = 0; axis < 3 && bounds.to[0] > 0; axis++) {
        span.from[axis] = tela_max(span.from[axis] - mesh->stride, 0);
        span.to[axis] += mesh->stride;
    }
    return span;
}

static void free_plate(tela_kept_plate *kept)
{
    free(kept->plate.values);
    free(kept->exact.values);
    *kept = (tela_kept_plate){0};
}

/* Leaves the old one in *kept. */
static void swap_in(tela_renderer *renderer, int field, int tier, tela_kept_plate *kept)
{
    kept->serial = ++renderer->readings;
    (void)pthread_mutex_lock(&renderer->copy_lock);
    const tela_kept_plate old = renderer->kept[field][tier];
    renderer->kept[field][tier] = *kept;
    (void)pthread_mutex_unlock(&renderer->copy_lock);
    *kept = old;
}

static tela_status renew_plate(tela_renderer *renderer, const tela_subject *subject, int field,
                               int tier, tela_error *error)
{
    tela_pass *pass = &renderer->pass;
    const tela_mesh *all = &pass->edition.tiers[tier];
    const bool wanted = pass->edition.fields >> field & 1;
    const tela_mesh own =
        tela_mesh_over(tela_span_overlap(all->span, pass->edition.own), wanted * all->stride);
    const tela_mesh *before = &renderer->kept[field][tier].plate.mesh;
    const bool same_span = memcmp(&before->span, &own.span, sizeof own.span) == 0;
    /* No amount changes outside the active tier. Cells move everywhere. */
    const bool still =
        tier == TIER_WHOLE && subject->model && !subject->outline->fields[field].codes;
    if (same_span && (still || own.stride == 0)) return TELA_OK;

    tela_kept_plate kept = {.low = INFINITY, .high = -INFINITY};
    const tela_status status =
        own.stride > 0 ? reduce(subject, field, &own, &kept, error) : TELA_OK;
    if (status == TELA_OK && tier == TIER_ACTIVE && kept.exact.values)
        pass->rough = tela_span_hull(pass->rough, rough_part(&kept));
    if (status == TELA_OK) swap_in(renderer, field, tier, &kept);
    free_plate(&kept);
    return status;
}

/* ---- A pass ---- */

/* The whole plate's range is stale wherever there is an active one. */
static void find_range(const tela_kept_plate kept[TIERS], double range[2])
{
    range[0] = INFINITY, range[1] = -INFINITY;
    const int first = kept[TIER_ACTIVE].exact.values ? TIER_ACTIVE : TIER_WHOLE;
    for (int tier = first; tier < TIERS; tier++) {
        if (!kept[tier].exact.values) continue;
        range[0] = fmin(range[0], kept[tier].low);
        range[1] = fmax(range[1], kept[tier].high);
    }
}

/* Whole numbers in the same order as the floats, and back. */
static int64_t ordinal_of(double value)
{
    const int64_t bits = tela_double_bits(value);
    return bits < 0 ? -(bits & INT64_MAX) : bits;
}

static double value_of(int64_t ordinal)
{
    return ordinal < 0 ? -tela_bits_double(-ordinal) : tela_bits_double(ordinal);
}

static tela_status measure(const tela_renderer *renderer, tela_comm *comm, tela_edition *edition,
                           tela_error *error)
{
    int64_t ends[TELA_MOST_LAYERS][2], errors[TELA_MOST_LAYERS] = {0};
    for (int field = 0; field < TELA_MOST_LAYERS; field++) {
        find_range(renderer->kept[field], edition->ranges[field]);
        ends[field][0] = -ordinal_of(edition->ranges[field][0]);
        ends[field][1] = ordinal_of(edition->ranges[field][1]);
    }
    TELA_TRY(tela_comm_max(comm, ends[0], 2 * TELA_MOST_LAYERS, error));

    const double fixed = 1e15, points = (double)tela_span_points(&edition->tiers[TIER_WHOLE].span);
    for (int field = 0; field < TELA_MOST_LAYERS; field++) {
        double *range = edition->ranges[field], sum = 0;
        range[0] = value_of(-ends[field][0]), range[1] = value_of(ends[field][1]);
        const tela_kept_plate *kept = renderer->kept[field];
        tela_plate plates[TIERS];
        for (int tier = 0; tier < TIERS; tier++) plates[tier] = kept[tier].plate;
        for (int tier = 0; tier < TIERS && range[1] > range[0]; tier++)
            sum += square_error(plates, tier, &kept[tier].exact) / pow(range[1] - range[0], 2) *
                   (double)tela_span_points(&plates[tier].mesh.span) / points;
        errors[field] = (int64_t)(fixed * fmin(sum, 1));
    }
    TELA_TRY(tela_comm_sum(comm, errors, TELA_MOST_LAYERS, error));
    for (int field = 0; field < TELA_MOST_LAYERS; field++)
        edition->errors[field] = sqrt((double)errors[field] / fixed);
    return TELA_OK;
}

static tela_status begin_pass(tela_pass *pass, const tela_subject *subject, tela_comm *comm,
                              tela_error *error)
{
    tela_edition *edition = &pass->edition;
    tela_box extent = subject->box;
    if (subject->model) TELA_TRY(subject->model->extent(subject->state, &extent, error));
    edition->own = tela_box_span(subject->box);
    tela_span spans[] = {edition->own, tela_box_span(extent)};
    TELA_TRY(tela_hull_over_ranks(comm, spans, TELA_COUNT(spans), error));
    memset(edition->tiers, 0, sizeof edition->tiers);
    for (int tier = TIER_WHOLE; tier <= TIER_ACTIVE; tier++)
        edition->tiers[tier] = tela_tier_over(edition->tiers, tier, spans[tier]);
    pass->under_way = true;
    pass->torn = false;
    pass->next = 0;
    pass->rough = (tela_span){0};
    return TELA_OK;
}

/* Once the active tier has shown where it is rough. */
static tela_status plan_finer_tiers(tela_pass *pass, tela_comm *comm, tela_error *error)
{
    tela_mesh *tiers = pass->edition.tiers;
    TELA_TRY(tela_hull_over_ranks(comm, &pass->rough, 1, error));
    tiers[TIER_ROUGH] =
        tela_tier_over(tiers, TIER_ROUGH, tela_span_overlap(pass->rough, tiers[TIER_ACTIVE].span));
    for (int i = 0; i < pass->camera_count; i++) {
        const tela_mesh close = tela_close_tier(tiers, &pass->cameras[i]);
        if (i == 0 || !tela_same_mesh(&close, &tiers[TIER_CLOSE])) tiers[TIER_CLOSE + i] = close;
    }
    return TELA_OK;
}

/* What rank 0 wants. */
typedef struct {
    uint32_t fields;
    int camera_count;
    tela_look cameras[TIERS - TIER_CLOSE];
} wish;

bool tela_is_close_enough(const tela_edition *edition, const tela_look *look)
{
    const tela_mesh *tiers = edition->tiers, close = tela_close_tier(tiers, look);
    bool found = close.stride == 0;
    for (int tier = TIER_CLOSE; tier < TIERS; tier++) found |= tela_same_mesh(&close, &tiers[tier]);
    return found && !edition->torn && tiers[TIER_WHOLE].stride > 0;
}

static bool is_granted(const tela_edition *edition, const wish *wanted, int64_t moment)
{
    bool granted = edition->moment == moment && (wanted->fields & ~edition->fields) == 0;
    for (int i = 0; granted && i < wanted->camera_count; i++)
        granted = tela_is_close_enough(edition, &wanted->cameras[i]);
    return granted;
}

static tela_status publish(tela_renderer *renderer, tela_comm *comm, tela_error *error)
{
    tela_pass *pass = &renderer->pass;
    tela_edition edition = pass->edition;
    TELA_TRY(measure(renderer, comm, &edition, error));
    pass->under_way = false;
    edition.torn = pass->torn;
    (void)pthread_mutex_lock(&renderer->copy_lock);
    renderer->edition = edition;
    __atomic_add_fetch(&renderer->version, 1, __ATOMIC_RELAXED);
    (void)pthread_mutex_unlock(&renderer->copy_lock);
    return TELA_OK;
}

static tela_status go_on(tela_renderer *renderer, const tela_subject *subject, tela_comm *comm,
                         double until_s, tela_error *error)
{
    tela_pass *pass = &renderer->pass;
    for (int64_t late = 0; pass->next < TIERS * TELA_MOST_LAYERS; pass->next++) {
        const int tier = pass->next / TELA_MOST_LAYERS, field = pass->next % TELA_MOST_LAYERS;
        if (late) return TELA_OK;
        if (tier == TIER_ROUGH && field == 0) TELA_TRY(plan_finer_tiers(pass, comm, error));
        if (field >= subject->outline->field_count) continue;
        TELA_TRY(renew_plate(renderer, subject, field, tier, error));
        if (!(pass->edition.fields >> field & 1) || pass->edition.tiers[tier].stride == 0) continue;
        late = comm->rank == 0 && tela_clock_s() > until_s;
        TELA_TRY(tela_comm_sum(comm, &late, 1, error));
    }
    return publish(renderer, comm, error);
}

tela_status tela_renderer_refresh(tela_renderer *renderer, const tela_subject *subject,
                                  int64_t moment, const tela_look *looks, int look_count,
                                  double budget_s, bool *complete, tela_error *error)
{
    const double until_s = tela_clock_s() + budget_s;
    tela_comm alone = {.ranks = 1, .node_ranks = 1},
              *comm = subject->device ? subject->device->comm : &alone;
    wish wanted = {0};
    for (int i = 0; comm->rank == 0 && i < look_count; i++) {
        for (int field = 0; field < looks[i].layer_count; field++)
            wanted.fields |= (uint32_t)looks[i].layers[field].shown << field;
        if (i < TELA_COUNT(wanted.cameras)) wanted.cameras[wanted.camera_count++] = looks[i];
    }
    TELA_TRY(tela_comm_broadcast(comm, &wanted, sizeof wanted, error));

    tela_pass *pass = &renderer->pass;
    do {
        *complete = !pass->under_way && is_granted(&renderer->edition, &wanted, moment);
        if (*complete) return TELA_OK;
        /* Boxes that have moved may leave a plate outside this rank's. */
        const tela_span own = tela_box_span(subject->box);
        int64_t moved = memcmp(&own, &pass->edition.own, sizeof own) != 0;
        TELA_TRY(tela_comm_sum(comm, &moved, 1, error));
        if (!pass->under_way || moved) {
            pass->edition.fields = wanted.fields;
            pass->edition.moment = moment;
            TELA_TRY(begin_pass(pass, subject, comm, error));
        }
        pass->torn |= pass->edition.moment != moment;
        pass->edition.moment = moment;
        pass->camera_count = wanted.camera_count;
        memcpy(pass->cameras, wanted.cameras, sizeof pass->cameras);
        TELA_TRY(go_on(renderer, subject, comm, until_s, error));
    } while (!pass->under_way && budget_s == INFINITY);
    *complete = !pass->under_way && is_granted(&renderer->edition, &wanted, moment);
    return TELA_OK;
}

void tela_renderer_forget(tela_renderer *renderer)
{
    renderer->pass = (tela_pass){0};
    (void)pthread_mutex_lock(&renderer->copy_lock);
    renderer->edition.torn = true;
    for (int field = 0; field < TELA_MOST_LAYERS; field++)
        for (int tier = 0; tier < TIERS; tier++) free_plate(&renderer->kept[field][tier]);
    (void)pthread_mutex_unlock(&renderer->copy_lock);
}

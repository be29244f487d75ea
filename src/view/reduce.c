/* The keeper: decides which plates the copy needs, has them read, and publishes them together. */
#include "core/clock.h"
#include "space/partition.h"
#include "space/shape.h"
#include "view/renderer_state.h"

static tela_status renew_plate(tela_renderer *renderer, const tela_subject *subject, int field,
                               int tier, tela_error *error)
{
    tela_pass *pass = &renderer->pass;
    const tela_mesh *all = &pass->edition.tiers[tier];
    const bool wanted = pass->edition.fields >> field & 1;
    const tela_mesh own =
        tela_mesh_over(tela_span_overlap(all->span, pass->edition.own), wanted * all->stride);
    if (own.stride == 0) {
        tela_drop_plate(renderer, field, tier);
        return TELA_OK;
    }
    const tela_kept_plate *kept = &renderer->kept[field][tier];
    const tela_field *about = &subject->outline->fields[field];
    if (about->unchanging && tela_same_mesh(&kept->plate.mesh, &own)) return TELA_OK;

    TELA_TRY(tela_read_plate(renderer, subject, field, tier, &own, error));
    if (tier != TIER_ACTIVE || about->codes) return TELA_OK;
    tela_span rough;
    TELA_TRY(tela_rough_part(renderer, kept, &rough, error));
    pass->rough = tela_span_hull(pass->rough, rough);
    return TELA_OK;
}

static void find_range(const tela_kept_plate kept[TIERS], double range[2])
{
    range[0] = INFINITY, range[1] = -INFINITY;
    for (int tier = 0; tier < TIERS; tier++) {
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

static tela_status measure(tela_renderer *renderer, tela_comm *comm, tela_edition *edition,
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
        const tela_plate *plates = edition->plates[field];
        for (int tier = 0; tier < TIERS && range[1] > range[0]; tier++) {
            double square = 0;
            TELA_TRY(tela_square_error(renderer, plates, tier, &renderer->kept[field][tier].exact,
                                       range[1] - range[0], &square, error));
            sum += square / pow(range[1] - range[0], 2) *
                   (double)tela_span_points(&plates[tier].mesh.span) / points;
        }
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
    if (subject->model && subject->model->extent)
        TELA_TRY(subject->model->extent(subject->state, &extent, error));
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
    for (int field = 0; field < TELA_MOST_LAYERS; field++)
        for (int tier = 0; tier < TIERS; tier++) {
            const tela_kept_plate *kept = &renderer->kept[field][tier];
            edition.plates[field][tier] = kept->plate;
            edition.serials[field][tier] = kept->serial;
        }
    TELA_TRY(measure(renderer, comm, &edition, error));
    TELA_TRY(tela_device_wait(renderer->keeper, error));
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
    TELA_TRY(tela_device_enter(renderer->keeper, error));
    if (subject->outline->body.voxels) {
        *complete = true;
        return tela_refresh_body(renderer, subject, comm, moment, error);
    }
    if (subject->outline->of_spheres) {
        *complete = true;
        return tela_refresh_crowd(renderer, subject, comm, moment, looks, look_count, error);
    }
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
    renderer->body.is_current = false;
    (void)pthread_mutex_lock(&renderer->copy_lock);
    renderer->edition.torn = renderer->crowd.published.torn = true;
    (void)pthread_mutex_unlock(&renderer->copy_lock);
    for (int field = 0; field < TELA_MOST_LAYERS; field++)
        for (int tier = 0; tier < TIERS; tier++) tela_drop_plate(renderer, field, tier);
}

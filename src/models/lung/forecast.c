/* A run's work and memory: the course of a lone lesion (course.h), laid over the ground that each
 * one gets (ground.h). */
#include <stdlib.h>

#include "models/lung/cost.h"
#include "models/lung/course.h"
#include "models/lung/ground.h"
#include "models/lung/state.h"

static const char *const label = "the forecast";

/* Fitted with the constants of course.c. The second is a share of the fields' reach in tissue. */
static const double walk_share = 1.46, reach_in_air = 0.45;

enum { MOST_WAVES = 8, BINS = 2048 };

/* Origins that start at about the same time. The tiles that are theirs are counted by distance:
 * those with a voxel within each bin's, and those with all. */
typedef struct {
    int first;
    double begun[BINS], whole[BINS];
    lung_stage course[LUNG_MOMENTS];
} wave;

typedef struct {
    const tela_config *config;
    lung_anatomy anatomy;
    double steps, horizon, all_tiles;
    double most_sites; /* voxels that are given virions in one step */
    lung_climate climate;
    lung_origins origins;
    lung_ground ground;
    wave waves[MOST_WAVES];
} outlook;

typedef struct {
    double points[LUNG_MOMENTS], mean_points;
    /* The most at any time. */
    double awake, present; /* tiles */
    double t_cells, tries; /* the last by T cells to enter awake tiles, in a step */
} outcome;

/* ---- Origins ---- */

/* Of the voxels next to the foci, since a front keeps to the kind of tissue that it starts in. */
static double cell_share(const lung_anatomy *anatomy)
{
    double cells = 0, voxels = 0;
    for (int64_t i = 0; i < anatomy->focus_count; i += 1 + anatomy->focus_count / 64) {
        const tela_point at = anatomy->foci[i].voxel;
        const tela_span near = tela_span_around(
            (tela_span){{at.x, at.y, at.z}, {at.x + 1, at.y + 1, at.z + 1}}, 4, anatomy->size);
        const int width = tela_span_length(&near, 0);
        for (int64_t n = 0; n < tela_span_points(&near); n += width)
            cells += tela_count_bits(lung_cells_along(anatomy, tela_span_point(&near, n), width));
        voxels += (double)tela_span_points(&near);
    }
    return voxels > 0 ? cells / voxels : 1;
}

static tela_status add_origin(outlook *look, lung_origin origin, double step, tela_error *error)
{
    if (step >= look->steps) return TELA_OK;
    const int moment = (int)(step / look->climate.stretch);
    origin.wave = moment * MOST_WAVES / LUNG_MOMENTS;
    wave *own = &look->waves[origin.wave];
    own->first = tela_min(own->first, moment);
    return TELA_APPEND(&look->origins, origin, label, error);
}

static lung_origin origin_of(const tela_region *region)
{
    if (!region->round) return (lung_origin){region->span};
    lung_origin origin = {.radius = (float)region->radius[0]};
    for (int axis = 0; axis < 3; axis++) {
        const int low = region->span.from[axis], high = region->span.to[axis] - 1;
        origin.span.from[axis] = (int)fmin(fmax(region->centre[axis], low), high);
        origin.span.to[axis] = origin.span.from[axis] + 1;
    }
    return origin;
}

static tela_status list_origins(outlook *look, tela_error *error)
{
    const lung_anatomy *anatomy = &look->anatomy;
    look->most_sites = (double)anatomy->focus_count;
    for (int w = 0; w < MOST_WAVES; w++) look->waves[w].first = LUNG_MOMENTS;
    for (int64_t i = 0; i < anatomy->focus_count; i++) {
        const tela_point at = anatomy->foci[i].voxel;
        const lung_origin origin = {{{at.x, at.y, at.z}, {at.x + 1, at.y + 1, at.z + 1}}};
        TELA_TRY(add_origin(look, origin, anatomy->foci[i].step, error));
    }
    for (int i = 0; i < look->config->event_count; i++) {
        const tela_event *event = &look->config->events[i];
        if (!tela_event_is_act(event) || event->at >= 60 * look->steps) continue;
        const tela_region region = lung_event_region(anatomy, event);
        const double filled = region.round ? M_PI / (2 * anatomy->dimensions) : 1;
        look->most_sites = fmax(look->most_sites, filled * (double)tela_span_points(&region.span));
        TELA_TRY(add_origin(look, origin_of(&region), event->at / 60, error));
    }
    return TELA_OK;
}

/* Returns how far any field gets. */
static double foresee_courses(outlook *look, lung_luck luck)
{
    double farthest = 0;
    for (wave *own = look->waves; own < look->waves + MOST_WAVES; own++) {
        lung_foresee_course(&look->climate, own->first, luck, own->course);
        for (int m = 0; m < LUNG_MOMENTS; m++)
            farthest = fmax(farthest, own->course[m].fields.outer);
    }
    return farthest;
}

/* ---- Tiles by distance ---- */

/* How far the boldest T cells wander from where they came in. */
static double walk_of(const lung_weather *weather, double steps)
{
    return walk_share * sqrt(fmin(weather->params->t_cells.tissue_life, steps));
}

static double tiles_within(const outlook *look, const double *tiles, double distance)
{
    return distance < 0 ? 0 : tiles[(int)fmin(distance / look->horizon * (BINS - 1), BINS - 1)];
}

static double tiles_of(const outlook *look, const lung_plot *plot)
{
    return lung_tiles_over(&look->anatomy, lung_plot_span(&look->anatomy, &look->ground, plot->at));
}

static void count_by_distance(outlook *look)
{
    const double bins = (BINS - 1) / look->horizon;
    for (int64_t i = 0; i < look->ground.plots.count; i++) {
        const lung_plot *plot = &look->ground.plots.at[i];
        if (plot->barren || plot->near > look->horizon) continue;
        wave *own = &look->waves[look->origins.at[plot->origin].wave];
        const double tiles = tiles_of(look, plot);
        own->begun[(int)(bins * plot->near)] += tiles;
        own->whole[(int)fmin(bins * plot->far, BINS - 1)] += tiles;
    }
    for (wave *own = look->waves; own < look->waves + MOST_WAVES; own++)
        for (int bin = 1; bin < BINS; bin++) {
            own->begun[bin] += own->begun[bin - 1];
            own->whole[bin] += own->whole[bin - 1];
        }
}

static tela_status survey(outlook *look, lung_luck likely, lung_luck heavy, tela_error *error)
{
    const int *size = look->anatomy.size;
    double walk = 0;
    for (int m = 0; m < LUNG_MOMENTS; m++)
        if (look->climate.at[m].arrival > 0)
            walk = fmax(walk, walk_of(&look->climate.at[m], look->steps));
    look->horizon =
        fmin(foresee_courses(look, heavy) + walk, hypot(hypot(size[0], size[1]), size[2])) +
        look->climate.fringe;

    foresee_courses(look, likely);
    const wave *earliest = look->waves;
    while (earliest->first == LUNG_MOMENTS && earliest < look->waves + MOST_WAVES - 1) earliest++;
    for (int64_t i = 0; i < look->origins.count; i++) {
        lung_origin *origin = &look->origins.at[i];
        origin->lag = (float)earliest->course[look->waves[origin->wave].first].front;
    }
    double reach = 0;
    for (int m = 0; m < LUNG_MOMENTS; m++)
        reach = fmax(reach, earliest->course[m].fields.outer - earliest->course[m].front);
    TELA_TRY(lung_survey_ground(&look->anatomy, &look->origins, look->horizon,
                                (int)fmin(reach_in_air * reach, look->horizon), &look->ground,
                                error));
    count_by_distance(look);
    return TELA_OK;
}

/* ---- Work ---- */

typedef struct {
    double awake, present, signalled; /* tiles */
} census;

static double tiles_in_ring(const outlook *look, const double *by_outer, const double *by_inner,
                            lung_ring ring)
{
    if (ring.outer < 0) return 0;
    return fmax(tiles_within(look, by_outer, ring.outer) - tiles_within(look, by_inner, ring.inner),
                0);
}

static census census_at(const outlook *look, int moment, double walk)
{
    if (look->climate.at[moment].params->chemokine.floor == 0)
        return (census){look->all_tiles, look->all_tiles, look->all_tiles};
    census tiles = {0};
    for (const wave *own = look->waves; own < look->waves + MOST_WAVES; own++) {
        const lung_stage *stage = &own->course[moment];
        if (stage->fields.outer < 0) continue;
        const double beyond = fmax(stage->fields.outer, stage->chemokine.outer + walk);
        tiles.awake += tiles_in_ring(look, own->begun, own->whole, stage->fields);
        tiles.present += tiles_within(look, own->begun, beyond + look->climate.fringe);
        tiles.signalled += (tiles_in_ring(look, own->begun, own->begun, stage->chemokine) +
                            tiles_in_ring(look, own->whole, own->whole, stage->chemokine)) /
                           2;
    }
    return tiles;
}

/* Returns the mean points. */
static double foresee(outlook *look, lung_luck luck, outcome *run)
{
    const int *size = look->anatomy.size;
    const double tile_voxels = (double)size[0] * size[1] * size[2] / look->all_tiles,
                 stretch = look->climate.stretch;
    foresee_courses(look, luck);
    *run = (outcome){0};
    double t_cells = 0, hunted_steps = 0;
    for (int m = 0; m < LUNG_MOMENTS; m++) {
        const lung_weather *weather = &look->climate.at[m];
        hunted_steps += t_cells > 1 ? stretch : 0;
        const census tiles = census_at(look, m, walk_of(weather, hunted_steps / 4));
        const double life = weather->params->t_cells.tissue_life;
        /* One that finds its voxel taken stays out. */
        const double settled =
            tile_voxels * tiles.signalled * weather->arrival * life / (1 + weather->arrival * life);
        t_cells -= (settled - t_cells) * expm1(-2 * stretch / life);
        run->points[m] = lung_points(look->anatomy.dimensions, tiles.awake, t_cells);
        run->mean_points += run->points[m] / LUNG_MOMENTS;
        run->awake = fmax(run->awake, tiles.awake);
        run->present = fmax(run->present, tiles.present);
        run->t_cells = fmax(run->t_cells, t_cells);
        run->tries = fmax(run->tries, weather->arrival * LUNG_VOXELS * tiles.awake);
    }
    return run->mean_points;
}

/* The tiles that are awake when half of the work is done. */
static tela_status list_patches(const outlook *look, const outcome *run, tela_patches *patches,
                                tela_error *error)
{
    int moment = 0;
    for (double done = run->points[0];
         done < run->mean_points * LUNG_MOMENTS / 2 && moment < LUNG_MOMENTS - 1;)
        done += run->points[++moment];
    if (look->climate.at[moment].params->chemokine.floor == 0) return TELA_OK;
    for (int64_t i = 0; i < look->ground.plots.count; i++) {
        const lung_plot *plot = &look->ground.plots.at[i];
        const lung_ring ring =
            look->waves[look->origins.at[plot->origin].wave].course[moment].fields;
        if (plot->barren || plot->near > ring.outer || plot->far < ring.inner) continue;
        const tela_patch patch = {lung_plot_span(&look->anatomy, &look->ground, plot->at),
                                  tiles_of(look, plot)};
        TELA_TRY(TELA_APPEND(patches, patch, label, error));
    }
    return TELA_OK;
}

/* Whether lesions are so many and so far apart that ranks, or threads, can each take whole ones for
 * an epoch. */
static bool are_apart(const outlook *look, const outcome *run)
{
    return lung_blood_lags(&look->anatomy) && look->config->probes.count == 0 &&
           look->origins.count > 3 && run->present < look->all_tiles / 4;
}

/* ---- Memory ---- */

/* Tiles that are made in one step, whose edits go to the device in one list. */
static double tiles_at_once(const outlook *look, const outcome *run)
{
    for (int m = 0; m < LUNG_MOMENTS; m++)
        if (look->climate.at[m].params->chemokine.floor == 0) return look->all_tiles;
    const double tiles = (look->anatomy.dimensions == 2 ? 12 : 50) * (double)look->origins.count;
    return fmin(tiles + look->most_sites / LUNG_VOXELS, run->present);
}

static void foresee_memory(const outlook *look, const outcome *run, tela_forecast *forecast)
{
    const double spare = 1.12; /* on average, in an array that grows by a quarter */
    const int dimensions = look->anatomy.dimensions, chunk = 1 << LUNG_CHUNK_BITS;
    const double berths = chunk * ceil((run->awake + 1) / chunk),
                 at_once = tiles_at_once(look, run);
    const double tiles =
        berths * (double)(lung_berth_bytes(dimensions) + sizeof(lung_digest) +
                          lung_yield_bytes(look->config->params)) +
        spare * run->awake * (sizeof(lung_awake_tile) + SUBSTANCES * sizeof(lung_request)) +
        spare * run->present * lung_slot_bytes() + at_once * sizeof(lung_edit);
    const double sorting_bytes = sizeof(lung_t_cell) + sizeof(int32_t);
    const double t_cells = spare * ((run->t_cells + tela_ample(run->tries)) * LUNG_T_CELL_BYTES +
                                    run->t_cells * sorting_bytes);
    const tela_terrain terrain = lung_terrain(look->config, &look->anatomy);
    const double held = tela_signals_bytes(look->config, &terrain) + tiles + t_cells +
                        look->most_sites * sizeof(int64_t);
    /* The largest array is there twice while it grows, but that is seldom at the very end. */
    const double copy = 0.4 * (run->present - at_once) * sizeof(lung_epithelium);
    const double lesions =
        dimensions == 2 && are_apart(look, run)
            ? spare * LUNG_T_CELL_BYTES * (run->t_cells + tela_ample(LUNG_EPOCH * run->tries))
            : 0;
    forecast->memory_bytes[TELA_ON_CPU] = held + copy + lesions;
    /* Steps that are taken ahead leave gaps in the list, which last until it is sorted. */
    const double gaps = lung_can_look_ahead(look->config, &look->anatomy) && run->tries > 0
                            ? LUNG_EPOCH * (tela_ample(run->tries) - run->tries)
                            : 0;
    forecast->memory_bytes[TELA_ON_GPU] =
        held + copy + spare * gaps * (LUNG_T_CELL_BYTES + sorting_bytes);
    /* A rank with few tiles still has a chunk of berths. */
    forecast->replicated_bytes = chunk * (double)lung_berth_bytes(dimensions);
}

/* ---- Additions ---- */

/* In voxels: how far from its sources a signal is swept, by the middle of the run. */
static double signal_reach(const outlook *look, const tela_signal *signal)
{
    const double e_folds = 12, run_h = look->steps / 60;
    const double life_h = signal->half_life.word < 0 ? signal->half_life.value / TELA_LN2 : run_h;
    return sqrt(signal->diffusivity * fmin(2 * e_folds * run_h, e_folds * e_folds * life_h)) /
           LUNG_VOXEL_UM;
}

/* The share of the grid in one box around all the sources. A dose may lie anywhere. */
static double swept_share(const outlook *look)
{
    const tela_additions *added = tela_additions_of(look->config->params);
    const int *size = look->anatomy.size;
    for (int i = 0; i < look->config->event_count; i++)
        if (look->config->events[i].act == TELA_EVENT_ADD) return 1;
    double reach = 0;
    for (int s = 0; s < added->signals.count; s++)
        reach = fmax(reach, signal_reach(look, tela_signal_of(added, s)));
    tela_span swept = {0};
    for (int64_t i = 0; i < look->origins.count; i++)
        swept = tela_span_hull(swept, look->origins.at[i].span);
    if (tela_span_points(&swept) == 0) return 0;
    swept = tela_span_around(swept, (int)fmin(look->horizon / 2 + reach, 1e8), size);
    return (double)tela_span_points(&swept) / ((double)size[0] * size[1] * size[2]);
}

/* The course knows nothing of rules, which may stop a lesion or speed it. `least` is the points of
 * a run whose foci fail. */
static void allow_for_additions(const outlook *look, double least, tela_forecast *forecast)
{
    const tela_additions *added = tela_additions_of(look->config->params);
    if (added->rules.count > 0) {
        forecast->low = fmin(forecast->low, least);
        forecast->high *= 3;
    }
    if (added->signals.count == 0) return;
    const tela_terrain terrain = lung_terrain(look->config, &look->anatomy);
    const double coefficient_bytes = 2 * sizeof(float) + sizeof(int64_t);
    const double all =
        lung_signal_points(tela_signals_bytes(look->config, &terrain) / coefficient_bytes) /
        terrain.every;
    const double share = swept_share(look);
    forecast->points += share * all;
    forecast->high += fmin(2 * share, 1) * all;
    forecast->rounds += 4.0 / terrain.every;
}

/* ---- The whole ---- */

/* That an origin's virions infect any cell. */
static double chance_to_take(const outlook *look)
{
    const lung_params *params = look->config->params;
    const double sites = fmax(look->most_sites / fmax((double)look->origins.count, 1), 1);
    double most = 0;
    for (int m = 0; m < LUNG_MOMENTS; m++)
        most = fmax(most, lung_infections_by(look->climate.at[m].params,
                                             sites * params->infection.virions, look->steps));
    return -expm1(-most);
}

static tela_status forecast_with(outlook *look, tela_forecast *forecast, tela_error *error)
{
    const lung_anatomy *anatomy = &look->anatomy;
    const int *size = anatomy->size;
    look->all_tiles = lung_tiles_over(anatomy, (tela_span){.to = {size[0], size[1], size[2]}});
    lung_foresee_climate(look->config, anatomy, look->steps, cell_share(anatomy), &look->climate);
    TELA_TRY(list_origins(look, error));

    /* A front's speed is less sure where it must go round air. */
    const lung_luck likely = {1, 1}, failed = {0, 1}, light = {anatomy->map ? 0.5 : 0.92, 1.2},
                    heavy = {anatomy->map ? 1.4 : 1.08, 0.8};
    const double margin = anatomy->map || anatomy->dimensions == 3 ? 1.25 : 1.1,
                 takes = chance_to_take(look);
    TELA_TRY(survey(look, likely, heavy, error));
    outcome run;
    const double least = foresee(look, failed, &run);
    /* The floor eats into a cloud that nothing feeds, by more than its ring allows for. */
    forecast->low = (takes < 0.99 ? 0.75 * least : foresee(look, light, &run)) / margin;
    forecast->high = (takes < 0.01 ? least : foresee(look, heavy, &run)) * margin;
    forecast->points =
        least + takes * (foresee(look, takes < 0.01 ? failed : likely, &run) - least);
    forecast->reach = LUNG_HALO;
    if (are_apart(look, &run)) forecast->rounds = 1.0 / LUNG_EPOCH;
    allow_for_additions(look, least, forecast);
    foresee_memory(look, &run, forecast);
    return list_patches(look, &run, &forecast->patches, error);
}

tela_status lung_forecast(const tela_config *config, const tela_outline *outline, tela_pilot pilot,
                          tela_forecast *forecast, tela_error *error)
{
    (void)outline,
        (void)pilot; /* one that a plan can afford would end long before the T cells decide a run */
    outlook *look = calloc(1, sizeof *look);
    if (!look) return tela_out_of_memory(error, label);
    look->config = config;
    look->steps = fmax(forecast->steps, 1);
    tela_status status = lung_anatomy_create(config, NULL, &look->anatomy, error);
    if (status == TELA_OK) status = forecast_with(look, forecast, error);
    lung_anatomy_free(&look->anatomy);
    free(look->origins.at);
    free(look->ground.plots.at);
    free(look);
    return status;
}

/* Lays out this rank's part of the tissue on its device. */
#include <stdlib.h>

#include "models/heart/state.h"

static const char *const label = "the tissue";

static size_t voxels_of(const heart_state *state)
{
    return (size_t)tela_span_points(&state->world.held);
}

tela_status heart_mirror(const heart_state *state, void *array, size_t item_bytes,
                         tela_mirror *mirror, tela_error *error)
{
    return tela_mirror_open(state->device, array, voxels_of(state) * item_bytes, mirror, error);
}

int64_t heart_cell_at(const heart_population *population, int32_t place)
{
    const heart_places *places = &population->places;
    int64_t low = 0;
    for (int64_t high = places->count; low < high;) {
        const int64_t middle = (low + high) / 2;
        if (places->at[middle] < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low < places->count && places->at[low] == place ? low : -1;
}

/* ---- Diffusion ---- */

bool heart_is_coupled(const heart_survey *survey, int neighbour)
{
    for (int64_t i = 0; i < survey->distinct.count; i++)
        if (survey->distinct.at[i].rates[neighbour] != 0) return true;
    return false;
}

int heart_reach_for(int neighbours)
{
    return neighbours > 8 ? HEART_REACH : tela_max(2, neighbours + neighbours % 2);
}

/* Only the neighbours that some voxel has are visited, and rows are made up with zeros. */
static tela_status send_weights(heart_state *state, const heart_survey *survey, tela_error *error)
{
    heart_world *world = &state->world;
    const int width = tela_span_length(&world->held, 0), length = tela_span_length(&world->held, 1);
    int used[HEART_NEIGHBOURS], count = 0;
    for (int k = 0; k < HEART_NEIGHBOURS; k++) {
        const tela_point step = heart_neighbours[k];
        if (heart_is_coupled(survey, k))
            world->offsets[count] = (step.z * length + step.y) * width + step.x, used[count++] = k;
    }
    world->reach = heart_reach_for(count);
    const size_t bytes =
        (size_t)(survey->distinct.count * world->reach) * tela_real_bytes(state->is_double);
    void *weights = calloc(bytes + 1, 1);
    if (!weights) return tela_out_of_memory(error, label);
    for (int64_t i = 0; i < survey->distinct.count; i++)
        for (int n = 0; n < count; n++)
            tela_put_real(weights, state->is_double, i * world->reach + n,
                          survey->distinct.at[i].rates[used[n]] *
                              (world->dt / state->heart->scheme.substeps));
    const tela_status status =
        tela_device_store(state->device, &world->weights, weights, bytes, label, error);
    free(weights);
    return status;
}

/* Of an array of voltages, at each end. Batches then lie in whole lines of a cache. */
static size_t margin_of(const heart_world *world)
{
    int margin = 1 << world->rounds;
    for (int k = 0; k < world->reach; k++) margin = tela_max(margin, abs(world->offsets[k]));
    return (size_t)(margin + TELA_BATCH - margin % TELA_BATCH);
}

static tela_status make_buffers(heart_state *state, tela_error *error)
{
    heart_world *world = &state->world;
    const size_t real = tela_real_bytes(state->is_double);
    const size_t margin = margin_of(world);
    void **const arrays[] = {&world->voltages, &world->stepped, &world->spares[0],
                             &world->spares[1]};
    const int count = world->factors ? 4 : tela_min(4, 1 + state->heart->scheme.substeps);
    for (int i = 0; i < count; i++) {
        TELA_TRY(tela_device_reserve(state->device, (void *)&state->buffers[i],
                                     (voxels_of(state) + 2 * margin + HEART_OVERSHOOT) * real,
                                     label, error));
        *arrays[i] = (char *)state->buffers[i] + margin * real;
    }
    return TELA_OK;
}

/* In a relay, whoever is read must read back. */
static bool is_mutual(const heart_world *world)
{
    for (int k = 0; k < world->reach; k++) {
        int back = 0;
        while (back < world->reach && world->offsets[back] != -world->offsets[k]) back++;
        if (back == world->reach) return false;
    }
    return true;
}

/* They only save time, so they come last, and only if as much again is left for the stimuli. */
static tela_status make_batons(heart_state *state, tela_error *error)
{
    heart_world *world = &state->world;
    tela_device *device = state->device;
    const size_t margin = margin_of(world), length = voxels_of(state) + 2 * margin,
                 bytes = 2 * length * sizeof(heart_baton);
    if (device->kind != TELA_DEVICE_CUDA || device->is_one_of_many || device->comm->ranks > 1 ||
        !heart_suits_relay(state->heart) || !is_mutual(world) ||
        device->used_bytes + 2 * bytes > device->memory_limit)
        return TELA_OK;
    TELA_TRY(tela_device_reserve(device, &state->batons, bytes, label, error));
    world->batons[0] = state->batons + margin;
    world->batons[1] = world->batons[0] + length;
    return TELA_OK;
}

static tela_status find_borders(heart_state *state, tela_error *error)
{
    const tela_partition *partition = state->partition;
    for (int rank = 0; rank < partition->ranks; rank++) {
        const heart_border border = {
            rank,
            tela_span_overlap(tela_own_box(partition), tela_partition_around(partition, rank, 1))};
        if (rank != partition->rank && tela_span_points(&border.piece) > 0)
            TELA_TRY(TELA_APPEND(&state->borders, border, label, error));
    }
    return TELA_OK;
}

/* ---- Cells ---- */

tela_status heart_define_cells(heart_state *state, int kind, tela_error *error)
{
    const heart_case *heart = state->heart;
    heart_population *population = &state->populations[kind];
    double *traits = NULL;
    heart_forget_stretch(state);
    if (heart->kinds[kind].roles.trait >= 0) {
        traits = calloc((size_t)population->places.count + 1, sizeof *traits);
        if (!traits) return tela_out_of_memory(error, label);
        for (int64_t i = 0; i < population->places.count; i++)
            traits[i] = heart_trait_at(
                heart, tela_span_point(&state->world.held, population->places.at[i]));
    }
    const tela_method method = {heart->scheme.dt, heart->scheme.method == HEART_IMPLICIT,
                                state->is_double, population->bases};
    const tela_status status = tela_cells_define(&population->cells, &population->equations, method,
                                                 traits, state->kernels->built, error);
    free(traits);
    if (status == TELA_OK && *population->cells.excuse.message && !state->has_warned_of_evaluator) {
        tela_warn(state->device, "%s runs by the evaluator, which is slower than compiled code: %s",
                  heart->kinds[kind].name, population->cells.excuse.message);
        state->has_warned_of_evaluator = true;
    }
    return status;
}

/* Leaves in the survey only this rank's own cells. */
static tela_status list_cells(heart_state *state, heart_survey *survey, tela_error *error)
{
    const tela_span own = tela_own_box(state->partition), *held = &state->world.held;
    int32_t place = 0;
    for (int z = held->from[2]; z < held->to[2]; z++)
        for (int y = held->from[1]; y < held->to[1]; y++)
            for (int x = held->from[0]; x < held->to[0]; x++, place++) {
                if (!tela_span_holds(&own, (tela_point){x, y, z}))
                    survey->kinds[place] = HEART_NO_CELL, survey->couplings[place] = 0;
                if (survey->kinds[place] == HEART_NO_CELL) continue;
                if (state->length == 0) state->first = place;
                state->length = place + 1 - state->first;
                TELA_TRY(TELA_APPEND(&state->populations[survey->kinds[place]].places, place, label,
                                     error));
            }
    return TELA_OK;
}

static tela_status start_cells(heart_state *state, const tela_mirror *voltages,
                               const tela_mirror *trackers, tela_error *error)
{
    for (int kind = 0; kind < state->heart->kind_count; kind++) {
        heart_population *population = &state->populations[kind];
        const heart_places *places = &population->places;
        TELA_TRY(tela_cells_create(state->device, places->at, (int)places->count,
                                   &population->cells, error));
        TELA_TRY(heart_define_cells(state, kind, error));
        const double initial = population->equations.states.at[0].initial;
        for (int64_t i = 0; i < places->count; i++) {
            tela_put_real(voltages->host, state->is_double, places->at[i], initial);
            if (trackers->host)
                ((heart_tracker *)trackers->host)[places->at[i]] = heart_tracker_at(initial);
        }
    }
    TELA_TRY(tela_mirror_send(state->device, voltages, error));
    return tela_mirror_send(state->device, trackers, error);
}

/* ---- What is watched ---- */

static int32_t own_place(const heart_state *state, tela_point voxel)
{
    const tela_span own = tela_own_box(state->partition);
    return tela_span_holds(&own, voxel) ? heart_place_at(state, voxel) : -1;
}

static tela_status place_probes(heart_state *state, heart_survey *survey, tela_error *error)
{
    const heart_case *heart = state->heart;
    heart_world *world = &state->world;
    const size_t probes = (size_t)heart->probe_count, columns = (size_t)state->history.columns - 1;
    world->probe_count = heart->probe_count;
    state->trace = calloc(probes * HEART_STRETCH + 1, sizeof *state->trace);
    int32_t *places = calloc(probes + columns + 1, sizeof *places);
    tela_status status = places && state->trace ? TELA_OK : tela_out_of_memory(error, label);
    for (size_t i = 0; status == TELA_OK && i < probes + columns; i++) {
        places[i] = own_place(state, i < probes ? heart->probe_places[i]
                                                : heart_history_voxel(heart, (int)(i - probes)));
        if (i < probes && places[i] >= 0) survey->couplings[places[i]] |= HEART_PROBED;
    }
    if (status == TELA_OK)
        status = tela_device_store(state->device, &world->probe_places, places,
                                   (probes + columns) * sizeof *places, label, error);
    free(places);
    TELA_TRY(status);
    TELA_TRY(tela_probes_create(state->device, (int)columns, &state->history_readings, error));
    return tela_device_reserve(state->device, &world->trace,
                               probes * HEART_STRETCH * sizeof(double), label, error);
}

bool heart_maps_apd(const heart_case *heart)
{
    int count = 0;
    const tela_field *fields = heart_fields_of(heart, &count);
    for (int i = HEART_FIELDS; i < count; i++)
        if (strcmp(fields[i].name, HEART_APD_FIELD) == 0) return true;
    return false;
}

static tela_status make_records(heart_state *state, tela_error *error)
{
    heart_world *world = &state->world;
    const size_t voxels = voxels_of(state);
    const struct {
        void *array;
        size_t bytes;
    } arrays[] = {
        {&world->activations, voxels * sizeof(float)},
        {&world->trackers, heart_maps_apd(state->heart) ? voxels * sizeof(heart_tracker) : 0},
        {&world->firings, world->factors ? voxels * sizeof(heart_firings) : 0},
        {&world->clock, sizeof(int64_t)},
        {&state->counts, sizeof(heart_census)}};
    for (int i = 0; i < TELA_COUNT(arrays); i++)
        if (arrays[i].bytes > 0)
            TELA_TRY(
                tela_device_reserve(state->device, arrays[i].array, arrays[i].bytes, label, error));
    world->fault = &state->counts->fault;
    return TELA_OK;
}

static tela_status lay_out(heart_state *state, heart_survey *survey, tela_error *error)
{
    heart_world *world = &state->world;
    const size_t voxels = voxels_of(state);
    TELA_TRY(heart_survey_span(state->heart, state->device, world->held, survey, error));
    TELA_TRY(list_cells(state, survey, error));
    if (state->heart->shape == HEART_SINOATRIAL && state->length > 0)
        TELA_TRY(heart_factorise_fibre(state, survey, error));
    else
        TELA_TRY(send_weights(state, survey, error));
    TELA_TRY(place_probes(state, survey, error));
    TELA_TRY(tela_device_store(state->device, &world->kinds, survey->kinds, voxels, label, error));
    return tela_device_store(state->device, &world->couplings, survey->couplings,
                             voxels * sizeof *survey->couplings, label, error);
}

tela_status heart_build_tissue(heart_state *state, tela_error *error)
{
    heart_world *world = &state->world;
    world->held = tela_partition_around(state->partition, state->partition->rank, 1);
    world->dt = state->heart->scheme.dt;
    world->threshold = heart_params_now(state)->activation_threshold;
    if (voxels_of(state) >= HEART_PROBED)
        return tela_fail(
            error, TELA_NO_MEMORY,
            "a rank holds at most %d million voxels; use more ranks, or a wider tissue.spacing",
            HEART_PROBED / 1000000);
    heart_survey survey = {0};
    tela_status status = lay_out(state, &survey, error);
    heart_survey_free(&survey);
    TELA_TRY(status);
    TELA_TRY(make_buffers(state, error));
    TELA_TRY(make_records(state, error));
    TELA_TRY(find_borders(state, error));

    tela_mirror voltages = {0}, trackers = {0};
    status =
        heart_mirror(state, world->voltages, tela_real_bytes(state->is_double), &voltages, error);
    if (status == TELA_OK)
        status = heart_mirror(state, world->trackers, sizeof(heart_tracker), &trackers, error);
    if (status == TELA_OK) status = start_cells(state, &voltages, &trackers, error);
    tela_mirror_close(&voltages);
    tela_mirror_close(&trackers);
    TELA_TRY(status);
    return make_batons(state, error);
}

void heart_drop_tissue(heart_state *state)
{
    heart_world *world = &state->world;
    void *const arrays[] = {&world->kinds,    &world->clock,   &world->couplings,
                            &world->weights,  &world->factors, &world->activations,
                            &world->trackers, &world->firings, &world->probe_places,
                            &world->trace,    &state->counts,  &state->history_readings.on_device,
                            &state->batons};
    for (int i = 0; i < TELA_COUNT(arrays); i++) tela_device_release(state->device, arrays[i]);
    for (int i = 0; i < TELA_COUNT(state->buffers); i++)
        tela_device_release(state->device, (void *)&state->buffers[i]);
    for (int64_t i = 0; i < state->electrodes.count; i++)
        tela_device_release(state->device, &state->electrodes.at[i].places);
    heart_forget_stretch(state);
    tela_probes_free(&state->history_readings);
    free(state->trace);
    free(state->electrodes.at);
    free(state->borders.at);
    memset(&state->electrodes, 0, sizeof state->electrodes);
    memset(&state->borders, 0, sizeof state->borders);
    state->history_readings = (tela_probes){0};
    state->trace = NULL;
    state->first = state->length = 0;
    *world = (heart_world){0};
}

/* A diffusion that the ranks share, bit for bit against one that each of them runs alone. */
#include "core/hash.h"
#include "diffusion_rig.h"
#include "ranks.h"

/* Every rank makes the same draws. */
typedef struct {
    uint64_t draws;
    tela_diffusion_layout layout;
    tela_chemical_rates rates[TELA_LANES];
    int reach;
    tela_span watched;
    rig lone, shared;
} trial;

static int below(trial *test, int end)
{
    require(end > 0, "nothing to draw from");
    test->draws = tela_hash(test->draws, 1);
    return (int)(test->draws % (uint64_t)end);
}

static tela_point point_in(trial *test, tela_span span)
{
    return tela_span_point(&span, below(test, (int)tela_span_points(&span)));
}

static tela_span span_in(trial *test, tela_span span)
{
    const tela_point corner = point_in(test, span);
    return tela_span_hull(span_at(corner), span_at(point_in(test, span)));
}

/* ---- Rules on any device ---- */

static size_t held_lanes(const tela_grid *grid)
{
    return (size_t)grid->lanes * (size_t)tela_span_points(&grid->held);
}

static void *fetched(tela_device *device, const void *array, size_t bytes)
{
    void *copy = malloc(bytes + 1);
    require(copy, "out of memory");
    assert_ok(tela_device_fetch(device, copy, array, bytes, &error));
    return copy;
}

/* The shared chemicals in the host's memory. */
static tela_chemicals borrow(const trial *test)
{
    tela_device *device = test->shared.device;
    tela_chemicals copy = *tela_diffusion_chemicals(test->shared.diffusion);
    for (tela_grid *grid = copy.grids; grid < copy.grids + copy.grid_count; grid++) {
        for (int axis = 0; axis < 3; axis++)
            grid->splines[axis] = fetched(device, grid->splines[axis],
                                          (size_t)test->layout.size[axis] * sizeof(tela_spline));
        grid->coefficients = fetched(device, grid->coefficients, held_lanes(grid) * sizeof(float));
        grid->sources = fetched(device, grid->sources, held_lanes(grid) * sizeof(int64_t));
    }
    return copy;
}

/* With whatever has been secreted into them. */
static void hand_back(const trial *test, const tela_chemicals *copy)
{
    for (int g = 0; g < copy->grid_count; g++) {
        const tela_grid *grid = &copy->grids[g];
        assert_ok(tela_device_send(
            test->shared.device, tela_diffusion_chemicals(test->shared.diffusion)->grids[g].sources,
            grid->sources, held_lanes(grid) * sizeof(int64_t), &error));
        for (int axis = 0; axis < 3; axis++) free(grid->splines[axis]);
        free(grid->coefficients);
        free(grid->sources);
    }
}

/* ---- Comparing ---- */

static void assert_same_over_ranks(const trial *test, uint64_t part, uint64_t whole)
{
    int64_t sum = (int64_t)part;
    assert_ok(tela_comm_sum(test->shared.device->comm, &sum, 1, &error));
    assert_int_equal((uint64_t)sum, whole);
}

static void assert_same_coefficients(const tela_grid *grid, const tela_grid *lone, tela_span points)
{
    const tela_span span = tela_grid_support(lone, lone->splines, &points);
    const int width = tela_span_length(&span, 0);
    for (int64_t i = 0; i < tela_span_points(&span); i += width) {
        const tela_point at = tela_span_point(&span, i);
        assert_memory_equal(
            grid->coefficients + grid->lanes * tela_grid_index(grid, at.x, at.y, at.z),
            lone->coefficients + lone->lanes * tela_grid_index(lone, at.x, at.y, at.z),
            (size_t)(width * grid->lanes) * sizeof(float));
    }
}

static void assert_same_to_rules(const trial *test)
{
    const tela_span around =
        tela_partition_around(&test->shared.partition, launch.rank, test->reach);
    const tela_chemicals shared = borrow(test),
                         *lone = tela_diffusion_chemicals(test->lone.diffusion);
    const int64_t points = tela_span_points(&around);
    assert_int_equal(shared.grid_count, lone->grid_count);
    for (int g = 0; g < shared.grid_count; g++) {
        assert_memory_equal(&shared.grids[g].live, &lone->grids[g].live, sizeof(tela_span));
        if (points > 0) assert_same_coefficients(&shared.grids[g], &lone->grids[g], around);
    }
    for (int i = 0; points > 0 && i <= 16; i++) {
        const tela_point at = tela_span_point(&around, (points - 1) * i / 16);
        const tela_reading readings[] = {tela_sense(&shared, at, true), tela_sense(lone, at, true)};
        assert_memory_equal(&readings[0], &readings[1], sizeof *readings);
    }
    if (points > 0) {
        const tela_lanes most[] = {tela_ceiling(&shared, &around), tela_ceiling(lone, &around)};
        assert_memory_equal(&most[0], &most[1], sizeof *most);
    }
    hand_back(test, &shared);
}

static void assert_same(const trial *test)
{
    assert_same_to_rules(test);
    tela_diffusion *both[] = {test->shared.diffusion, test->lone.diffusion};
    uint64_t hashes[2];
    double means[2][TELA_LANES];
    for (int i = 0; i < 2; i++) {
        assert_ok(tela_diffusion_hash(both[i], &hashes[i], &error));
        assert_ok(tela_diffusion_means(both[i], means[i], &error));
    }
    assert_same_over_ranks(test, hashes[0], hashes[1]);
    assert_memory_equal(means[0], means[1], sizeof *means);
}

static uint64_t hash_of_runs(const run_list *runs)
{
    uint64_t sum = 0;
    for (int64_t i = 0; i < runs->count; i++) {
        uint64_t words[sizeof *runs->at / sizeof(uint64_t)], hash = 0;
        memcpy(words, &runs->at[i], sizeof words);
        for (int n = 0; n < TELA_COUNT(words); n++) hash = tela_hash(hash, words[n]);
        sum += hash;
    }
    return sum;
}

/* ---- What may happen to a diffusion ---- */

static bool is_speckled(const void *context, tela_point point)
{
    const int *from = ((const tela_span *)context)->from;
    return (point.x - from[0] + point.y - from[1] + 2 * (point.z - from[2])) % 3 != 1;
}

static void create(trial *test, rig *holder)
{
    assert_ok(tela_diffusion_create(holder->device, &holder->partition, &test->layout, test->reach,
                                    &holder->diffusion, &error));
}

static void prepare(trial *test, const rig *holder)
{
    assert_ok(tela_diffusion_set_rates(holder->diffusion, test->rates, &error));
    assert_ok(tela_diffusion_watch(holder->diffusion, test->watched, is_speckled, &test->watched,
                                   &error));
}

/* A few loads give boxes of all sizes, down to a point or nothing. */
static void move_boxes(trial *test)
{
    tela_partition *partition = &test->shared.partition;
    const tela_span busy = span_in(test, partition->lattice);
    tela_load some[12];
    for (int i = 0; i < TELA_COUNT(some); i++) some[i] = (tela_load){point_in(test, busy), 1};
    const int count = below(test, TELA_COUNT(some));
    tela_loads loads = {some, launch.rank == 0 ? count : 0};
    assert_ok(tela_partition_fit(partition, test->shared.device->comm, &loads, &error));
}

/* The quickest decays empty the live box, or shrink it. */
static void draw_rates(trial *test)
{
    const double decays[] = {0, 0.5, 0.5, 6, 12, 40};
    const double decay = decays[below(test, TELA_COUNT(decays))];
    for (int c = 0; c < test->layout.chemical_count; c++) {
        const double spread = test->layout.spacing[c] * (0.4 + 0.3 * below(test, 12));
        test->rates[c] = (tela_chemical_rates){spread, decay, 1000, pow(10, -2 - below(test, 4))};
    }
}

/* A point is left to the last rank that reaches it, which need not own it. */
static void secrete_and_step(trial *test)
{
    const tela_partition *partition = &test->shared.partition;
    const tela_chemicals shared = borrow(test);
    const tela_span busy = span_in(test, partition->lattice);
    tela_span all = {0}, mine = {0};
    for (int left = 10 * below(test, 3); left > 0; left--) {
        const tela_point at = point_in(test, busy);
        tela_lanes amounts = tela_lanes_of(0);
        for (int c = 0; c < test->layout.chemical_count; c++) amounts[c] = (float)below(test, 50);
        tela_secrete(tela_diffusion_chemicals(test->lone.diffusion), at, 1, amounts);
        all = tela_span_hull(all, span_at(at));
        int secreter = 0;
        for (int rank = 0; rank < launch.ranks; rank++) {
            const tela_span around = tela_partition_around(partition, rank, test->reach);
            if (tela_span_holds(&around, at)) secreter = rank;
        }
        if (secreter != launch.rank) continue;
        tela_secrete(&shared, at, 1, amounts);
        mine = tela_span_hull(mine, span_at(at));
    }
    hand_back(test, &shared);
    assert_ok(tela_diffusion_step(test->lone.diffusion, all, &error));
    assert_ok(tela_diffusion_step(test->shared.diffusion, mine, &error));
}

static void change_rates(trial *test)
{
    draw_rates(test);
    assert_ok(tela_diffusion_set_rates(test->lone.diffusion, test->rates, &error));
    assert_ok(tela_diffusion_set_rates(test->shared.diffusion, test->rates, &error));
}

static void refine(trial *test)
{
    for (int c = 0; c < test->layout.chemical_count; c++)
        test->layout.spacing[c] = tela_max(1, test->layout.spacing[c] >> below(test, 5) / 2);
    draw_rates(test);
    assert_ok(tela_diffusion_refine(test->lone.diffusion, &test->layout, test->rates, &error));
    assert_ok(tela_diffusion_refine(test->shared.diffusion, &test->layout, test->rates, &error));
}

/* The ranks save the lone one's records between them, so each can load from those. The lone one
 * runs on unbroken. */
static void reload_in_new_boxes(trial *test)
{
    rig *shared = &test->shared;
    move_boxes(test);
    const run_list part = saved_runs(shared->diffusion), whole = saved_runs(test->lone.diffusion);
    assert_same_over_ranks(test, hash_of_runs(&part), hash_of_runs(&whole));
    run_list mine = {0};
    for (int64_t i = whole.count - 1; i >= 0; i--) {
        const int32_t *at = whole.at[i].at;
        if (tela_partition_owner(&shared->partition, (tela_point){at[0], at[1], at[2]}) ==
            launch.rank)
            assert_ok(TELA_APPEND(&mine, whole.at[i], "runs", &error));
    }
    tela_diffusion_destroy(shared->diffusion);
    create(test, shared);
    const bool prepares_first = below(test, 2);
    if (prepares_first) prepare(test, shared);
    assert_ok(tela_diffusion_take(shared->diffusion, mine.at, mine.count, &error));
    assert_ok(tela_diffusion_finish_loading(shared->diffusion, &error));
    if (!prepares_first) prepare(test, shared);
    free(part.at);
    free(whole.at);
    free(mine.at);
}

/* ---- Trials ---- */

static void open_devices(trial *test, const tela_options *options)
{
    const tela_options shared = shared_among_ranks(*options);
    const tela_options lone = {.device = TELA_DEVICE_CPU, .threads = 1};
    test->shared.device = open_or_skip(&shared);
    test->lone.device = open_or_skip(&lone);
}

static void cut_evenly(trial *test, tela_sharing sharing)
{
    rig *both[] = {&test->lone, &test->shared};
    for (int i = 0; i < 2; i++) {
        tela_partition_free(&both[i]->partition);
        assert_ok(tela_partition_create(both[i]->device->comm, lattice_of(&test->layout), sharing,
                                        &both[i]->partition, &error));
    }
}

static void start(trial *test)
{
    rig *both[] = {&test->lone, &test->shared};
    for (int i = 0; i < 2; i++) {
        tela_diffusion_destroy(both[i]->diffusion);
        create(test, both[i]);
        prepare(test, both[i]);
    }
}

static void start_at_random(trial *test)
{
    tela_diffusion_layout *layout = &test->layout;
    *layout = (tela_diffusion_layout){{1, 1, 1}, 2 + below(test, 2)};
    layout->chemical_count = 1 + below(test, TELA_LANES);
    for (int c = 0; c < layout->chemical_count; c++) layout->spacing[c] = 1 << below(test, 4);
    const int grains[] = {0, 1, 1, 3, 16}, longest = layout->dimensions == 2 ? 120 : 36;
    tela_sharing sharing = {0};
    for (int axis = 0; axis < layout->dimensions; axis++) {
        layout->size[axis] = 1 + below(test, below(test, 6) == 0 ? 4 : longest);
        sharing.grain[axis] = grains[below(test, TELA_COUNT(grains))];
        for (int end = 0; end < 2; end++)
            layout->faces[axis][end] = below(test, 2) ? TELA_FACE_WALL : TELA_FACE_HELD;
    }
    test->reach = below(test, 10);
    test->watched = span_in(test, lattice_of(layout));
    draw_rates(test);
    cut_evenly(test, sharing);
    move_boxes(test);
    start(test);
}

static void any_boxes_give_the_bits_of_one_rank(void **state)
{
    void (*const changes[])(trial *) = {change_rates, refine, reload_in_new_boxes};
    trial test = {0};
    open_devices(&test, *state);
    for (uint64_t seed = 0; seed < 30; seed++) {
        test.draws = seed;
        start_at_random(&test);
        for (int step = 0; step < 6; step++) {
            secrete_and_step(&test);
            assert_same(&test);
            if (step % 2 == 0) continue;
            changes[below(&test, TELA_COUNT(changes))](&test);
            assert_same(&test);
        }
    }
    close_rig(&test.lone);
    close_rig(&test.shared);
}

/* Two grids on a strip, which is cut along its length. */
static void start_strip(trial *test, const tela_options *options)
{
    *test = (trial){.layout = {{40, 4000, 1}, 2, {{TELA_FACE_WALL}}, 4, {4, 4, 4, 1}}, .reach = 8};
    for (int c = 0; c < 4; c++) test->rates[c] = (tela_chemical_rates){c < 3 ? 15 : 2, 1, 1, 1e-9};
    test->watched = lattice_of(&test->layout);
    open_devices(test, options);
    cut_evenly(test, (tela_sharing){.grain = {0, 16, 0}});
    start(test);
}

static void a_rank_holds_little_more_than_its_share(void **unused)
{
    (void)unused;
    trial test;
    start_strip(&test, &on_cpu);
    /* The splines and the matrices are as long as an axis, and every rank has them whole. */
    const tela_chemicals *shared = tela_diffusion_chemicals(test.shared.diffusion);
    const tela_chemicals *lone = tela_diffusion_chemicals(test.lone.diffusion);
    for (int g = 0; g < shared->grid_count; g++)
        assert_near((double)held_lanes(&shared->grids[g]) / (double)held_lanes(&lone->grids[g]),
                    1.0 / launch.ranks, 0.06);
    close_rig(&test.lone);
    close_rig(&test.shared);
}

/* Rank 0 secretes, if there is a `y`. Gives what all ranks sent, and in how many rounds. */
static tela_traffic traffic_of_a_step(const trial *test, int y)
{
    tela_comm *comm = test->shared.device->comm;
    const tela_point at = {20, y, 0};
    const bool secretes = y >= 0 && launch.rank == 0;
    if (secretes)
        tela_secrete(tela_diffusion_chemicals(test->shared.diffusion), at, 1, tela_lanes_of(1));
    const tela_traffic before = comm->traffic;
    assert_ok(tela_diffusion_step(test->shared.diffusion, secretes ? span_at(at) : (tela_span){0},
                                  &error));
    tela_traffic step = {.messages = comm->traffic.messages - before.messages,
                         .rounds = comm->traffic.rounds - before.rounds};
    assert_ok(tela_comm_sum(comm, &step.messages, 1, &error));
    return step;
}

static void only_chemicals_near_a_cut_cost_letters(void **unused)
{
    (void)unused;
    if (launch.ranks == 1) skip();
    trial test;
    start_strip(&test, &on_cpu);
    const tela_traffic empty = traffic_of_a_step(&test, -1), far = traffic_of_a_step(&test, 10);
    const tela_traffic near = traffic_of_a_step(&test, test.shared.partition.boxes[0].to[1] - 1);
    assert_int_equal(empty.messages, 0);
    assert_int_equal(empty.rounds, 1);
    assert_int_equal(far.messages, 0);
    assert_int_equal(far.rounds, 2);
    assert_true(near.messages > 0);
    assert_int_equal(near.rounds, 3);
    close_rig(&test.lone);
    close_rig(&test.shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(any_boxes_give_the_bits_of_one_rank),
        cmocka_unit_test(a_rank_holds_little_more_than_its_share),
        cmocka_unit_test(only_chemicals_near_a_cut_cost_letters),
    };
    return run_on_ranks(tests);
}

/* Pictures against what optics says, the reduced copy against the full data, and every device and
 * number of ranks against one CPU. */
#include "models/worlds.h"
#include "models/wound/names.h"
#include "ranks.h"
#include "run/still.h"
#include "space/shape.h"
#include "view/renderer_state.h"

enum { WIDTH = 320, HEIGHT = 180, PIXELS = WIDTH * HEIGHT };

typedef struct {
    tela_sim *sim;
    tela_renderer *renderer;
    tela_look look;
    tela_frame_notes notes;
    tela_colour pixels[PIXELS];
} studio;

static const char *const small_wound = "{model: wound, tissue.size: [0.6 mm, 1.3 mm, 0.9 mm], "
                                       "wound.size: [0.3 mm, 0.7 mm, 0.5 mm]}";
static const char *const small_lung =
    "{model: lung, tissue.size: [0.8 mm, 0.6 mm], infection.foci: 4, epithelium.incubation: 3 min,"
    " virus.infectivity: 0.02, t_cells: {generation: 3e9, delay: 5 min}}";

static studio *open_studio(const char *yaml, int steps, tela_options options)
{
    studio *made = calloc(1, sizeof *made);
    require(made, "out of memory");
    made->sim = create_from(yaml, options);
    const tela_setup *setup = &made->sim->setup;
    assert_ok(tela_sim_step(made->sim, steps, &error));
    assert_ok(tela_renderer_create(&setup->outline.lattice, &options, &made->renderer, &error));
    made->look = tela_opening_look(setup->model, setup->config, &setup->outline);
    return made;
}

static void close_studio(studio *at)
{
    tela_renderer_destroy(at->renderer);
    tela_sim_destroy(at->sim);
    free(at);
}

static bool refresh(studio *at, double budget_s)
{
    tela_sim *sim = at->sim;
    const tela_subject subject = tela_sim_subject(sim);
    bool complete = false;
    assert_ok(tela_renderer_refresh(at->renderer, &subject, sim->done, &at->look, 1, budget_s,
                                    &complete, &error));
    return complete;
}

static void draw(studio *at)
{
    tela_image image = {WIDTH, HEIGHT, at->sim->partition.rank == 0 ? at->pixels : NULL};
    assert_ok(tela_renderer_draw(at->renderer, &at->look, &image, &at->notes, &error));
}

static void photograph(studio *at)
{
    assert_true(refresh(at, INFINITY));
    draw(at);
    assert_true(at->notes.settled);
}

/* ---- Optics ---- */

/* Healthy collagen is 1 everywhere, so a block of it follows the law of Beer and Lambert. */
static void a_block_hides_light_as_optics_says(void **options)
{
    tela_device_close(open_or_skip(*options));
    studio *at = open_studio(small_wound, 0, *(const tela_options *)*options);
    tela_look *look = &at->look;
    for (int field = 0; field < look->layer_count; field++) look->layers[field].shown = false;
    look->layers[FIELD_PROTEINS] =
        (tela_layer){.shown = true, .opacity = 0.4, .colour = 0xff0000, .high = 1};
    tela_look_along(look, (double[]){0, 1, 0}, (double[]){0, 0, 1});
    for (int depth = 2; depth <= 60; depth += 29) {
        look->cut = (tela_box){{30, 0, 0}, {40, depth, 60}};
        tela_look_at(look, look->cut);
        photograph(at);
        const double through = exp(-TELA_THICKEST * pow(0.4, 4) * depth);
        assert_near(tela_colour_channel(at->pixels[PIXELS / 2 + WIDTH / 2], 2) * 255,
                    through * (tela_background_of(look) & 0xff), 0.6);
        look->light = !look->light;
        assert_int_equal(at->pixels[0], tela_background_of(&(tela_look){.light = !look->light}));
    }
    close_studio(at);
}

static void a_pick_finds_the_cell_that_is_drawn(void **options)
{
    tela_device_close(open_or_skip(*options));
    studio *at = open_studio(small_wound, 6, *(const tela_options *)*options);
    for (int field = 0; field < FIELDS; field++)
        at->look.layers[field].shown = field == FIELD_CELLS;
    at->look.camera.span /= 3;
    photograph(at);
    int hits = 0, cells = 0;
    for (int i = 0; i < PIXELS; i += 293) {
        tela_pick pick;
        const int column = i % WIDTH, row = i / WIDTH;
        assert_ok(tela_renderer_pick(at->renderer, &at->look, WIDTH, HEIGHT, column + 0.5,
                                     row + 0.5, &pick, &error));
        const bool hit = pick.hit;
        const int64_t *point = pick.point;
        assert_int_equal(hit, at->pixels[i] != tela_background_of(&at->look));
        const tela_box box = {{point[0], point[1], point[2]},
                              {point[0] + 1, point[1] + 1, point[2] + 1}};
        float code = 0;
        assert_ok(tela_sim_read_field(at->sim, "cells", box, 1, &code, &error));
        hits += hit;
        cells += hit && at->look.layers[FIELD_CELLS].shown_codes >> (int)code & 1;
    }
    assert_true(hits > 20);
    assert_int_equal(cells, hits);
    close_studio(at);
}

/* ---- The copy ---- */

/* Against every point of a span, over the range that the field has there. */
static double true_error(const studio *at, int field, tela_span span)
{
    const int64_t count = tela_span_points(&span);
    float *full = calloc((size_t)count + 1, sizeof *full);
    require(full, "out of memory");
    assert_ok(tela_sim_read_field(at->sim, tela_sim_field_name(at->sim, field), tela_span_box(span),
                                  1, full, &error));
    const tela_plate *plates = at->renderer->edition.plates[field];
    double sum = 0, low = INFINITY, high = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        const tela_point point = tela_span_point(&span, i);
        const double miss =
            tela_plate_at(&plates[tela_best_plate(plates, point)], tela_middle_of(point)) - full[i];
        sum += miss * miss;
        low = fmin(low, full[i]), high = fmax(high, full[i]);
    }
    free(full);
    return sum == 0 ? 0 : sqrt(sum / (double)count) / (high - low);
}

/* The quiet tissue round a wound flatters the error, so the wound is also judged alone. */
static void check_the_copy(studio *at)
{
    photograph(at);
    const tela_edition *edition = &at->renderer->edition;
    assert_true(edition->tiers[TIER_WHOLE].stride > 1);
    for (int field = 0; field < FIELD_DAMAGE; field++) {
        if (!at->look.layers[field].shown) continue;
        const double all = true_error(at, field, at->renderer->lattice),
                     wound = true_error(at, field, tela_box_span(at->sim->setup.outline.focus));
        print_message("step %d, %s: %.3f %% (said %.3f %%), and %.3f %% round the wound\n",
                      (int)at->sim->done, tela_sim_field_name(at->sim, field), 100 * all,
                      100 * edition->errors[field], 100 * wound);
        assert_near(all, 0, 0.02);
        assert_near(wound, 0, 0.02);
        assert_near(edition->errors[field], all, 0.002 + all / 2);
    }
}

static void the_copy_is_within_two_percent_and_says_so(void **unused)
{
    (void)unused;
    if (launch.ranks > 1) return;
    studio *at = open_studio(
        "{model: wound, tissue.size: [1.2 mm, 4 mm, 3 mm], wound.size: [0.6 mm, 2 mm, 1 mm]}", 30,
        on_cpu);
    check_the_copy(at);
    close_studio(at);
}

/* A chemical also changes where it is too faint for cells to sense, which is outside the extent. */
static void the_copy_forgets_what_it_saw_before(void **unused)
{
    (void)unused;
    studio *watched = open_studio(small_wound, 2, on_cpu),
           *fresh = open_studio(small_wound, 8, on_cpu);
    photograph(watched);
    assert_ok(tela_sim_step(watched->sim, 6, &error));
    photograph(watched);
    photograph(fresh);
    for (int tier = 0; tier < TIERS; tier++) {
        const tela_plate *one = &watched->renderer->edition.plates[IL1B][tier],
                         *other = &fresh->renderer->edition.plates[IL1B][tier];
        assert_true(tela_same_mesh(&one->mesh, &other->mesh));
        if (one->values)
            assert_memory_equal(one->values, other->values,
                                (size_t)tela_mesh_points(&one->mesh) * sizeof(float));
    }
    close_studio(watched);
    close_studio(fresh);
}

static void the_human_fold_is_copied_as_well(void **unused)
{
    (void)unused;
    if (!getenv("TELA_FULL_SIZE")) {
        print_message("it takes minutes; set TELA_FULL_SIZE=1 to run it\n");
        skip();
    }
    studio *at = open_studio("{model: wound}", 2, on_cpu);
    for (int chemical = 0; chemical < CHEMICALS; chemical++) at->look.layers[chemical].shown = true;
    for (int steps = 46; steps < 500; steps *= 3) {
        check_the_copy(at);
        assert_ok(tela_sim_step(at->sim, steps, &error));
    }
    check_the_copy(at);
    close_studio(at);
}

static int count_balls(studio *at, double opacity)
{
    at->look.layers[FIELD_CELLS].opacity = opacity;
    photograph(at);
    return (int)at->renderer->cell_count;
}

static void far_cells_are_a_fair_sample_and_say_so(void **options)
{
    tela_device_close(open_or_skip(*options));
    studio *at = open_studio(small_wound, 6, *(const tela_options *)*options);
    size_t count = 0;
    float *codes = read_all(at->sim, "cells", 1, &count);
    int cells = 0;
    for (size_t i = 0; i < count; i++)
        cells += at->look.layers[FIELD_CELLS].shown_codes >> (int)codes[i] & 1 ? 1 : 0;
    free(codes);
    at->look.camera.span = 300;
    assert_int_equal(count_balls(at, 1), cells);
    assert_near(at->notes.cells_a_ball, 1, 0);
    assert_near(count_balls(at, 0.75), cells / 27.0, 4 * sqrt(cells / 27.0));
    assert_near(at->notes.cells_a_ball, 27, 0);
    close_studio(at);
}

static void a_copy_made_in_pieces_is_the_same(void **unused)
{
    (void)unused;
    studio *whole = open_studio(small_wound, 8, on_cpu),
           *pieces = open_studio(small_wound, 0, on_cpu);
    photograph(whole);
    draw(pieces);
    assert_false(pieces->notes.settled);
    for (int step = 0; step < 8; step++) {
        assert_false(refresh(pieces, 0));
        assert_ok(tela_sim_step(pieces->sim, 1, &error));
    }
    while (!refresh(pieces, 0)) draw(pieces);
    draw(pieces);
    assert_memory_equal(whole->pixels, pieces->pixels, sizeof whole->pixels);
    assert_same_state(whole->sim, pieces->sim);
    close_studio(whole);
    close_studio(pieces);
}

/* ---- Devices and ranks ---- */

/* In levels of 255, over the three channels. */
static double root_mean_square(const studio *one, const studio *other)
{
    double sum = 0;
    for (int i = 0; i < 3 * PIXELS; i++)
        sum += pow(tela_colour_channel(one->pixels[i / 3], i % 3) -
                       tela_colour_channel(other->pixels[i / 3], i % 3),
                   2);
    return 255 * sqrt(sum / (3 * PIXELS));
}

static void vary(tela_look *look, int way, bool sheet)
{
    if (way == 1) tela_look_along(look, (double[]){0.5, 0.6, -0.4}, look->zenith);
    if (way == 2 && sheet) look->relief = 0.15;
    if (way == 2 && !sheet) look->slice_axis = 1, look->slice_at = 40;
}

/* Rounding alone parts a GPU from a CPU. Ranks also differ along their seams. */
static void devices_and_ranks_agree(void **state)
{
    const tela_options options = *(const tela_options *)*state;
    tela_device_close(open_or_skip(&options));
    const double tolerance = launch.ranks > 1 ? 3 : 0.5;
    for (int sheet = 0; sheet < 2; sheet++) {
        const char *yaml = sheet ? small_lung : small_wound;
        studio *alone = open_studio(yaml, sheet ? 60 : 20, one_thread),
               *shared = open_studio(yaml, sheet ? 60 : 20, shared_among_ranks(options));
        for (int way = 0; way < 3; way++) {
            vary(&alone->look, way, sheet);
            shared->look = alone->look;
            photograph(alone);
            photograph(shared);
            if (launch.rank > 0) continue;
            print_message("%.3f levels apart\n", root_mean_square(alone, shared));
            assert_near(root_mean_square(alone, shared), 0, tolerance);
            memset(shared->pixels, 0, sizeof shared->pixels);
            assert_true(root_mean_square(alone, shared) > 30);
        }
        close_studio(alone);
        close_studio(shared);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(a_block_hides_light_as_optics_says),
        ON_EACH_DEVICE(a_pick_finds_the_cell_that_is_drawn),
        cmocka_unit_test(the_copy_is_within_two_percent_and_says_so),
        cmocka_unit_test(the_copy_forgets_what_it_saw_before),
        cmocka_unit_test(the_human_fold_is_copied_as_well),
        ON_EACH_DEVICE(far_cells_are_a_fair_sample_and_say_so),
        cmocka_unit_test(a_copy_made_in_pieces_is_the_same),
        ON_EACH_DEVICE(devices_and_ranks_agree),
    };
    return run_on_ranks(tests);
}

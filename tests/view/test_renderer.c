/* Pictures against what optics says, the reduced copy against the full data, and every device and
 * number of ranks against one CPU. */
#include "models/worlds.h"
#include "models/wound/names.h"
#include "ranks.h"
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
    const tela_subject subject = {&sim->setup.outline,
                                  {sim->setup.model->read_field, sim->state},
                                  tela_span_box(tela_own_box(&sim->partition)),
                                  sim->setup.model,
                                  sim->state,
                                  sim->setup.device};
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
        bool hit = false;
        int64_t point[3];
        const int column = i % WIDTH, row = i / WIDTH;
        assert_ok(tela_renderer_pick(at->renderer, &at->look, WIDTH, HEIGHT, column + 0.5,
                                     row + 0.5, &hit, point, &error));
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

static double true_error(const studio *at, int field)
{
    size_t count = 0;
    float *full = read_all(at->sim, tela_sim_field_name(at->sim, field), 1, &count);
    tela_plate plates[TIERS];
    for (int tier = 0; tier < TIERS; tier++) plates[tier] = at->renderer->kept[field][tier].plate;
    double sum = 0, low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const tela_point point = tela_span_point(&at->renderer->lattice, (int64_t)i);
        const double miss =
            tela_plate_at(&plates[tela_best_plate(plates, point)], tela_middle_of(point), true) -
            full[i];
        sum += miss * miss;
        low = fmin(low, full[i]), high = fmax(high, full[i]);
    }
    free(full);
    return sqrt(sum / (double)count) / (high - low);
}

static void the_copy_is_within_two_percent_and_says_so(void **unused)
{
    (void)unused;
    if (launch.ranks > 1) return;
    studio *at = open_studio(
        "{model: wound, tissue.size: [1.2 mm, 4 mm, 3 mm], wound.size: [0.6 mm, 2 mm, 1 mm]}", 30,
        on_cpu);
    photograph(at);
    assert_true(at->renderer->edition.tiers[TIER_WHOLE].stride > 1);
    static const int fields[] = {IL1B, FIELD_PROTEINS + COLLAGEN};
    for (int i = 0; i < TELA_COUNT(fields); i++) {
        const double found = true_error(at, fields[i]);
        assert_near(found, 0, 0.02);
        assert_near(at->renderer->edition.errors[fields[i]], found, 0.002 + found / 2);
    }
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
        cmocka_unit_test(a_copy_made_in_pieces_is_the_same),
        ON_EACH_DEVICE(devices_and_ranks_agree),
    };
    return run_on_ranks(tests);
}

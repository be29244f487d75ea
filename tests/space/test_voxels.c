#include "space/surfaces.h"

enum { DIRECTIONS = 27 };

typedef struct {
    const tela_lumen *lumen;
    tela_voxels voxels;
    tela_span box;
    tela_point directions[DIRECTIONS]; /* opposites are as far from either end */
    tela_cut_links links;
    int32_t *link_at; /* from 1, for each node of the box and direction */
} lattice;

static tela_vertex place_of(const lattice *l, tela_point node)
{
    return tela_vertex_add(tela_vertex_from(l->voxels.origin), l->voxels.spacing,
                           xyz(node.x + 0.5, node.y + 0.5, node.z + 0.5));
}

static int64_t key_of(const lattice *l, tela_point node, int direction)
{
    return tela_span_index(&l->box, node) * DIRECTIONS + direction;
}

static const tela_cut_link *link_from(const lattice *l, tela_point node, int direction)
{
    const int32_t number = l->link_at[key_of(l, node, direction)];
    return number ? &l->links.at[number - 1] : NULL;
}

static void assert_watertight(const lattice *l)
{
    int64_t nodes = 0;
    for (int64_t i = 0; i < tela_span_points(&l->box); i++) {
        const tela_point node = tela_span_point(&l->box, i);
        if (!tela_voxels_hold(&l->voxels, node)) continue;
        nodes++;
        for (int d = 0; d < DIRECTIONS; d++) {
            const tela_point end = tela_point_plus(node, l->directions[d]);
            assert_true(tela_span_holds(&l->box, end));
            const bool is_due =
                !tela_voxels_hold(&l->voxels, end) || link_from(l, end, DIRECTIONS - 1 - d);
            assert_true(is_due == (link_from(l, node, d) != NULL));
        }
    }
    assert_int_equal(nodes, l->voxels.nodes);
}

/* Also checks what holds of any lattice. */
static lattice make_lattice(rig *r, double spacing_mm)
{
    lattice l = {&r->lumen};
    assert_ok(tela_voxelise(l.lumen, spacing_mm * MM, &r->device, &l.voxels, &error));
    memcpy(l.box.to, l.voxels.size, sizeof l.box.to);
    for (int d = 0; d < DIRECTIONS; d++)
        l.directions[d] = (tela_point){d % 3 - 1, d / 3 % 3 - 1, d / 9 - 1};
    assert_ok(tela_find_cut_links(l.lumen, &l.voxels, l.box, l.directions, DIRECTIONS, NULL,
                                  &l.links, &error));
    l.link_at = calloc((size_t)tela_span_points(&l.box) * DIRECTIONS + 1, sizeof *l.link_at);
    require(l.link_at, "no memory");
    for (int64_t i = 0, last = -1; i < l.links.count; i++) {
        const tela_cut_link link = l.links.at[i];
        assert_true(tela_voxels_hold(&l.voxels, link.node) && link.fraction >= 0 &&
                    link.fraction <= 1);
        assert_true(key_of(&l, link.node, link.direction) > last);
        last = key_of(&l, link.node, link.direction);
        l.link_at[last] = (int32_t)i + 1;
    }
    assert_watertight(&l);
    return l;
}

static void free_lattice(lattice *l)
{
    tela_voxels_free(&l->voxels);
    free(l->links.at);
    free(l->link_at);
}

static tela_vertex cut_point(const lattice *l, tela_cut_link link)
{
    const tela_point d = l->directions[link.direction];
    return tela_vertex_add(place_of(l, link.node), link.fraction * l->voxels.spacing,
                           xyz(d.x, d.y, d.z));
}

/* How far along the line from `from` by `step` it meets a triangle, or infinity. */
static double meet(const tela_surface *surface, int32_t triangle, tela_vertex from,
                   tela_vertex step)
{
    tela_vertex p[3];
    for (int i = 0; i < 3; i++)
        p[i] = tela_vertex_minus(surface->vertices.at[surface->triangles.at[triangle].corners[i]],
                                 from);
    int positive = 0;
    for (int i = 0; i < 3; i++)
        positive += tela_vertex_dot(step, tela_vertex_cross(p[i], p[(i + 1) % 3])) > 0;
    const tela_vertex normal = tela_area_vector(p[0], p[1], p[2]);
    const double along = tela_vertex_dot(normal, p[0]) / tela_vertex_dot(normal, step);
    return positive % 3 == 0 && along > 0 ? along : INFINITY;
}

static void compare_node(const lattice *l, tela_point node)
{
    const tela_surface *surface = &l->lumen->surface;
    const tela_vertex from = place_of(l, node);
    bool inside = false;
    for (int32_t t = 0; t < surface->triangles.count; t++)
        inside ^= meet(surface, t, from, xyz(0.3, 0.5, 0.7)) < INFINITY;
    assert_true(inside == tela_voxels_hold(&l->voxels, node));
    for (int d = 0; inside && d < DIRECTIONS; d++) {
        const tela_point c = l->directions[d];
        const tela_vertex step = tela_vertex_times(l->voxels.spacing, xyz(c.x, c.y, c.z));
        double first = INFINITY;
        for (int32_t t = 0; t < surface->triangles.count; t++)
            first = fmin(first, meet(surface, t, from, step));
        const tela_cut_link *link = link_from(l, node, d);
        assert_true((first < 1) == (link != NULL));
        if (!link) continue;
        assert_near(link->fraction, first, 1e-3);
        assert_near(meet(surface, link->triangle, from, step), first, 0);
    }
}

static void lumpy_pipes_agree_with_brute_force(void **state)
{
    (void)state;
    for (uint64_t i = 0, seed = 7; i < 4; i++) {
        rig r = {0};
        /* With a fold, whose wall is thinner than a link. */
        tela_station stations[] = {{0, 2}, {2, 2}, {2, 1}, {2.2, 1}, {2.2, 2}, {4, 2}};
        for (int k = 0; k < TELA_COUNT(stations); k++) stations[k].radius += draw(&seed);
        tela_vertex base, axis;
        for (int k = 0; k < 3; k++)
            base.at[k] = 99 * draw(&seed) - 50, axis.at[k] = draw(&seed) - 0.5;
        add_revolved(&r, base, axis, stations, TELA_COUNT(stations));
        assert_ok(read_lumen(&r, &error));
        lattice l = make_lattice(&r, 0.7);
        for (int64_t n = 0; n < tela_span_points(&l.box); n++)
            compare_node(&l, tela_span_point(&l.box, n));
        free_lattice(&l);
        free_rig(&r);
    }
}

/* Corners on nodes, so that every kind of tie arises. */
static void shapes_on_the_lattice_are_watertight(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int shear = 0; shear < 40; shear++) {
        rig r = {0};
        const double a = shear ? floor(3 * draw(&seed)) - 1 : 0,
                     b = shear ? floor(3 * draw(&seed)) - 1 : 0;
        tela_vertex p[8];
        for (int i = 0; i < 8; i++) {
            const double x = 3 * (i % 4 == 1 || i % 4 == 2), y = 4 * (i % 4 >= 2), z = 5 * (i >= 4);
            const double at[3] = {x + a * y, y + b * z, z};
            for (int k = 0; k < 3; k++) p[i].at[(k + shear) % 3] = at[k] + 0.5;
        }
        for (int i = 0; i < 4; i++)
            add_quad(&r, p[i], p[(i + 1) % 4], p[4 + (i + 1) % 4], p[4 + i]);
        assert_ok(read_lumen(&r, &error));
        lattice l = make_lattice(&r, 1);
        assert_int_equal(l.voxels.nodes, 3 * 4 * 5); /* such cells tile space */
        free_lattice(&l);
        free_rig(&r);
    }
}

static void links_end_on_a_tube(void **state)
{
    (void)state;
    rig r = {0};
    /* Nodes lie on both ends and on the step. */
    const tela_station stations[] = {
        {0.1 * MM, 2 * MM}, {1.1 * MM, 2 * MM}, {1.1 * MM, MM}, {2.1 * MM, MM}};
    assert_ok(tela_lumen_tube(stations, 4, &r.lumen, &error));
    lattice l = make_lattice(&r, 0.2);
    assert_near((double)l.voxels.nodes * 0.008, 5 * M_PI, 0.2);
    for (int64_t i = 0; i < l.links.count; i++) {
        const tela_vertex at = tela_vertex_times(1 / MM, cut_point(&l, l.links.at[i]));
        const int32_t triangle = l.links.at[i].triangle,
                      face = r.lumen.surface.triangles.at[triangle].face;
        double normal[3];
        tela_lumen_normal(&r.lumen, triangle, normal);
        const double radius = hypot(at.at[0], at.at[1]);
        if (fabs(normal[2]) > 0.5) {
            assert_near(at.at[2], face == TELA_WALL ? 1.1 : 0.1 + 2 * face, 1e-6);
            assert_near(normal[2], face == 0 ? -1 : 1, 1e-9);
        } else {
            assert_near(radius / round(radius), 1, 2e-4);
            assert_near((normal[0] * at.at[0] + normal[1] * at.at[1]) / radius, 1, 1e-3);
        }
    }
    free_lattice(&l);
    free_rig(&r);
}

static void links_of_a_ball_are_the_same_for_any_box_and_threads(void **state)
{
    (void)state;
    rig r = {.source = {.cuts = &(tela_disc){{0, 0, 3.2 * MM}, {0, 0, 1}, 9 * MM}, .cut_count = 1}};
    add_ball(&r, xyz(0, 0, 0), 4);
    assert_ok(read_lumen(&r, &error));
    lattice l = make_lattice(&r, 0.4);
    /* Its facets lose 1.6% of a ball's volume. */
    assert_near(r.lumen.volume / pow(MM, 3) / (M_PI / 3 * (256 - 0.64 * 11.2)), 0.984, 0.002);
    assert_near((double)l.voxels.nodes * pow(0.4 * MM, 3) / r.lumen.volume, 1, 0.02);
    for (int64_t i = 0; i < l.links.count; i++)
        if (r.lumen.surface.triangles.at[l.links.at[i].triangle].face == TELA_WALL)
            assert_near(tela_vertex_length(cut_point(&l, l.links.at[i])) / MM, 3.98, 0.021);

    tela_device *device = NULL;
    assert_ok(tela_device_open(&(tela_options){.device = TELA_DEVICE_CPU, .threads = 3}, &device,
                               &error));
    tela_cut_links links = {0};
    for (int part = 0; part < 8; part++) {
        tela_span box;
        for (int axis = 0; axis < 3; axis++) {
            box.from[axis] = part >> axis & 1 ? 5 + 3 * axis : -9;
            box.to[axis] = part >> axis & 1 ? 999 : 5 + 3 * axis;
        }
        assert_ok(tela_find_cut_links(l.lumen, &l.voxels, box, l.directions, DIRECTIONS, device,
                                      &links, &error));
    }
    assert_int_equal(links.count, l.links.count);
    for (int64_t i = 0; i < links.count; i++)
        assert_memory_equal(&links.at[i], link_from(&l, links.at[i].node, links.at[i].direction),
                            sizeof *links.at);
    free(links.at);
    tela_device_close(device);
    free_lattice(&l);
    free_rig(&r);
}

static void a_pocket_beyond_a_neck_is_left_out(void **state)
{
    (void)state;
    rig r = {0};
    const tela_station stations[] = {{0, 2}, {3, 2}, {4, 0.1}, {6, 0.1}, {7, 2}, {9, 0}};
    add_revolved(&r, xyz(0, 0, 0), xyz(0, 0, 1), stations, TELA_COUNT(stations));
    assert_ok(read_lumen(&r, &error));
    lattice l = make_lattice(&r, 0.5);
    assert_warned(&r, "fluid nodes joined to no opening");
    for (int64_t i = 0; i < l.links.count; i++)
        assert_true(place_of(&l, l.links.at[i].node).at[2] < 4 * MM);
    free_lattice(&l);
    free_rig(&r);
}

static void absurd_lattices_and_tangles_are_refused(void **state)
{
    (void)state;
    rig r = {0};
    const tela_station stations[] = {{0, 2}, {6, 2}, {6, 3}, {3, 3}, {3, 1}, {9, 1}};
    add_revolved(&r, xyz(0, 0, 0), xyz(0, 0, 1), stations, TELA_COUNT(stations));
    assert_ok(read_lumen(&r, &error));
    const double spacings[] = {0.2 * MM, 0, NAN, 1e-300, 1e-6, 1};
    for (int i = 0; i < TELA_COUNT(spacings); i++) {
        tela_voxels voxels;
        assert_fails(tela_voxelise(&r.lumen, spacings[i], NULL, &voxels, &error), TELA_BAD_INPUT,
                     i == 0 ? "passes through itself" : "check geometry.unit and lattice.spacing");
        tela_voxels_free(&voxels);
    }
    free_rig(&r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(lumpy_pipes_agree_with_brute_force),
        scratch_test(shapes_on_the_lattice_are_watertight),
        scratch_test(links_end_on_a_tube),
        scratch_test(links_of_a_ball_are_the_same_for_any_box_and_threads),
        scratch_test(a_pocket_beyond_a_neck_is_left_out),
        scratch_test(absurd_lattices_and_tangles_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

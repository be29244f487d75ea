/* Three legs leave a junction in the plane y = 0, and the wall is where a smooth union of their
 * distances is zero. Its mesh is sewn like trousers: a seam runs from pole to pole between each two
 * legs, and a leg's rings go from its two seams to its open end. */
#include "models/flow/fork.h"

#include "formats/vertex.h"

enum { LEGS = 3, SEAM_SIDES = 48, RING_SIDES = 2 * SEAM_SIDES, RINGS = 96 };

typedef struct {
    double heading; /* from z towards x */
    double radius, length;
} leg;

typedef struct {
    tela_vertex junction;
    leg legs[LEGS]; /* by rising heading */
    double fillet;
} fork_shape;

static tela_vertex towards(double heading)
{
    return (tela_vertex){{sin(heading), 0, cos(heading)}};
}

/* From +y, by way of a heading, to -y at an angle of pi. */
static tela_vertex round_from_pole(double heading, double angle)
{
    return tela_vertex_add((tela_vertex){{0, cos(angle), 0}}, sin(angle), towards(heading));
}

/* Negative inside. */
static double distance_to_wall(const fork_shape *shape, tela_vertex point)
{
    const tela_vertex offset = tela_vertex_minus(point, shape->junction);
    double least = INFINITY;
    for (const leg *each = shape->legs; each < shape->legs + LEGS; each++) {
        const tela_vertex axis = towards(each->heading);
        const double along = fmax(tela_vertex_dot(offset, axis), 0);
        const double own = tela_vertex_length(tela_vertex_add(offset, -along, axis)) - each->radius;
        const double overlap = fmax(shape->fillet - fabs(own - least), 0);
        least = fmin(least, own) - overlap * overlap / (4 * shape->fillet);
    }
    return least;
}

/* By bisection, along a ray that starts inside and leaves within `reach`. */
static tela_vertex wall_along(const fork_shape *shape, tela_vertex start, tela_vertex direction,
                              double reach)
{
    double inside = 0, outside = reach;
    for (int i = 0; i < 40; i++) {
        const double middle = (inside + outside) / 2;
        const tela_vertex point = tela_vertex_add(start, middle, direction);
        *(distance_to_wall(shape, point) < 0 ? &inside : &outside) = middle;
    }
    return tela_vertex_add(start, inside, direction);
}

/* By Newton's method, from a point that is near it. */
static tela_vertex wall_near(const fork_shape *shape, tela_vertex point)
{
    const double nudge = 1e-6 * shape->fillet;
    for (int i = 0; i < 6; i++) {
        const double distance = distance_to_wall(shape, point);
        tela_vertex slope;
        for (int axis = 0; axis < 3; axis++) {
            tela_vertex nudged = point;
            nudged.at[axis] += nudge;
            slope.at[axis] = distance_to_wall(shape, nudged) - distance;
        }
        point = tela_vertex_add(point, -distance, tela_vertex_unit(slope));
    }
    return point;
}

/* ---- The mesh ---- */

/* Seam i follows leg i. All share the poles, which are the first seam's. */
static int32_t seam_vertex(int seam, int place)
{
    const bool is_pole = place == 0 || place == SEAM_SIDES;
    return (is_pole ? 0 : seam * (SEAM_SIDES + 1)) + place;
}

/* Ring 0 of a leg goes down the seam after it, and up the one before. */
static int32_t ring_vertex(int index, int ring, int place)
{
    place %= RING_SIDES;
    if (ring > 0) return LEGS * (SEAM_SIDES + 1) + (index * RINGS + ring - 1) * RING_SIDES + place;
    return place <= SEAM_SIDES ? seam_vertex(index, place)
                               : seam_vertex((index + LEGS - 1) % LEGS, RING_SIDES - place);
}

static tela_status add_seam(const fork_shape *shape, int seam, tela_surface *surface,
                            tela_error *error)
{
    const leg *before = &shape->legs[seam], *after = &shape->legs[(seam + 1) % LEGS];
    const double gap = after->heading - before->heading + (seam == LEGS - 1 ? 2 * M_PI : 0);
    /* Two legs part nearer to the narrower. */
    const double heading =
        before->heading + gap * before->radius / (before->radius + after->radius);
    for (int place = 0; place <= SEAM_SIDES; place++) {
        const tela_vertex direction = round_from_pole(heading, M_PI * place / SEAM_SIDES);
        const tela_vertex point =
            wall_along(shape, shape->junction, direction, fmin(before->length, after->length));
        TELA_TRY(TELA_APPEND(&surface->vertices, point, "the vessel", error));
    }
    return TELA_OK;
}

static tela_vertex ring_point(const fork_shape *shape, const leg *own, tela_vertex on_seam,
                              int ring, int place)
{
    const tela_vertex end = tela_vertex_add(shape->junction, own->length, towards(own->heading));
    const tela_vertex on_rim = tela_vertex_add(
        end, own->radius, round_from_pole(own->heading + M_PI / 2, M_PI * place / SEAM_SIDES));
    if (ring == RINGS) return on_rim;
    const double share = pow((double)ring / RINGS, 1.5); /* closer where the wall bends */
    return wall_near(shape, tela_vertex_add(on_seam, share, tela_vertex_minus(on_rim, on_seam)));
}

static tela_status add_leg(const fork_shape *shape, int index, tela_surface *surface,
                           tela_error *error)
{
    for (int ring = 1; ring <= RINGS; ring++) {
        for (int place = 0; place < RING_SIDES; place++) {
            const tela_vertex on_seam = surface->vertices.at[ring_vertex(index, 0, place)];
            const tela_vertex point = ring_point(shape, &shape->legs[index], on_seam, ring, place);
            TELA_TRY(TELA_APPEND(&surface->vertices, point, "the vessel", error));
            const int32_t a = ring_vertex(index, ring - 1, place),
                          b = ring_vertex(index, ring, place);
            const int32_t c = ring_vertex(index, ring, place + 1);
            const int32_t d = ring_vertex(index, ring - 1, place + 1);
            const tela_triangle first = {{a, b, c}}, second = {{a, c, d}};
            TELA_TRY(TELA_APPEND(&surface->triangles, first, "the vessel", error));
            TELA_TRY(TELA_APPEND(&surface->triangles, second, "the vessel", error));
        }
    }
    return TELA_OK;
}

static tela_status check_fork(const flow_fork_params *fork, tela_error *error)
{
    const double *radii = fork->branch_radii.at;
    if (fmin(radii[0], radii[1]) < fork->radius / 2 || fmax(radii[0], radii[1]) >= fork->radius)
        return tela_fail(error, TELA_BAD_INPUT,
                         "make each of branch_radii less than the trunk's radius of %g mm, and at "
                         "least half of it",
                         1e3 * fork->radius);
    if (fork->length < 3 * fork->radius)
        return tela_fail(error, TELA_BAD_INPUT, "make the length at least three radii, %g mm",
                         3e3 * fork->radius);
    const double clear = fork->radius * (2 + 1 / tan(fork->angle * M_PI / 360));
    if (fork->branch_length >= clear) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "the branches have not parted where they end; make branch_length at least "
                     "%.3g mm, or widen the angle",
                     1.01e3 * clear);
}

tela_status flow_fork_surface(const flow_fork_params *fork, tela_surface *surface,
                              tela_error *error)
{
    TELA_TRY(check_fork(fork, error));
    const double *radii = fork->branch_radii.at, turn = fork->angle * M_PI / 360;
    const fork_shape shape = {.junction = {{0, 0, fork->length}},
                              .legs = {{-turn, radii[1], fork->branch_length},
                                       {turn, radii[0], fork->branch_length},
                                       {M_PI, fork->radius, fork->length}},
                              .fillet = fork->radius / 3};
    for (int seam = 0; seam < LEGS; seam++) TELA_TRY(add_seam(&shape, seam, surface, error));
    for (int index = 0; index < LEGS; index++) TELA_TRY(add_leg(&shape, index, surface, error));
    return TELA_OK;
}

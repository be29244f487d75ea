/* A surface of revolution. */
#include "core/number.h"
#include "space/shell.h"

/* A polygon with the circle's area strays from it by (pi / SIDES)^2 / 3 of the radius: 0.005%. */
enum { SIDES = 256, MOST_STATIONS = 100000 };

static tela_status check_stations(const tela_station *stations, int count, tela_error *error)
{
    if (count < 2 || count > MOST_STATIONS || !(stations[count - 1].z > stations[0].z))
        return tela_fail(
            error, TELA_BAD_INPUT,
            "a tube needs from 2 to %d stations, the last at a higher z than the first",
            MOST_STATIONS);
    for (int i = 0; i < count; i++) {
        const tela_station s = stations[i];
        const tela_label z = tela_number_label(s.z * 1e3, 6);
        if (!(s.radius > 0 && isfinite(s.radius) && isfinite(s.z)))
            return tela_fail(error, TELA_BAD_INPUT, "the tube needs a radius over 0 at z = %s mm",
                             z.text);
        if (i > 0 && s.z < stations[i - 1].z)
            return tela_fail(error, TELA_BAD_INPUT,
                             "the tube's z falls to %s mm; list its stations by rising z", z.text);
    }
    return TELA_OK;
}

/* With the band of wall from the ring before. */
static tela_status add_ring(tela_surface *surface, tela_station station, tela_error *error)
{
    const double step = 2 * M_PI / SIDES, radius = station.radius * sqrt(step / sin(step));
    const int32_t first = (int32_t)surface->vertices.count;
    for (int32_t i = 0; i < SIDES; i++) {
        const tela_vertex vertex = {{radius * cos(i * step), radius * sin(i * step), station.z}};
        TELA_TRY(TELA_APPEND(&surface->vertices, vertex, "the tube", error));
        const int32_t here = first + i, next = first + (i + 1) % SIDES;
        const tela_triangle halves[] = {{{here - SIDES, next - SIDES, next}, TELA_WALL},
                                        {{here - SIDES, next, here}, TELA_WALL}};
        for (int half = 0; half < 2 && first > 0; half++)
            TELA_TRY(TELA_APPEND(&surface->triangles, halves[half], "the tube", error));
    }
    return TELA_OK;
}

/* A step at an end is wall round an orifice, or nothing if it leads to a wider mouth. */
static bool adds_nothing(tela_station end, tela_station next)
{
    return end.z == next.z && end.radius >= next.radius;
}

static tela_status make_tube(tela_shell *shell, const tela_station *stations, int count,
                             tela_error *error)
{
    int first = 0, last = count - 1;
    while (adds_nothing(stations[first], stations[first + 1])) first++;
    while (adds_nothing(stations[last], stations[last - 1])) last--;
    for (int i = first; i <= last; i++) {
        const bool repeats = i > first && stations[i].z == stations[i - 1].z &&
                             stations[i].radius == stations[i - 1].radius;
        if (!repeats) TELA_TRY(add_ring(shell->surface, stations[i], error));
    }
    TELA_TRY(tela_shell_link(shell, error));
    TELA_TRY(tela_shell_cap_holes(shell, error)); /* which meets the low end first */
    tela_shell_measure_openings(shell);
    return tela_shell_finish(shell, error);
}

tela_status tela_lumen_tube(const tela_station *stations, int count, tela_lumen *lumen,
                            tela_error *error)
{
    *lumen = (tela_lumen){0};
    TELA_TRY(check_stations(stations, count, error));
    tela_shell shell = {lumen, &lumen->surface};
    const tela_status status = make_tube(&shell, stations, count, error);
    tela_shell_free(&shell);
    return status;
}

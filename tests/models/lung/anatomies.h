/* Anatomies from a few keys of YAML, and what must hold of any of them. */
#ifndef TELA_TESTS_LUNG_ANATOMIES_H
#define TELA_TESTS_LUNG_ANATOMIES_H

#include "formats/scans.h"

#include "models/lung/cell_map.h"
#include "models/model.h"
#include "scenario/scenario.h"

extern const tela_model lung_model;

/* Of the last anatomy that was made. */
static tela_error last_warning;

static inline void keep_warning(void *user, const char *message)
{
    tela_error_format(user, "%s", message);
}

static inline tela_status try_anatomy(const char *keys, lung_anatomy *anatomy, tela_error *error)
{
    char yaml[1024];
    (void)snprintf(yaml, sizeof yaml, "{model: lung, %s}", keys);
    tela_scenario *scenario = NULL;
    tela_config *config = NULL;
    require(tela_scenario_parse(yaml, "test.yaml", &scenario, error) == TELA_OK &&
                tela_config_create(scenario, &lung_model.schema, &config, error) == TELA_OK,
            "%s", error->message);
    last_warning.message[0] = '\0';
    const tela_device device = {.warn = keep_warning, .user = &last_warning};
    const tela_status status = lung_anatomy_create(config, &device, anatomy, error);
    tela_config_destroy(config);
    tela_scenario_destroy(scenario);
    return status;
}

static inline lung_anatomy anatomy_of(const char *keys)
{
    lung_anatomy anatomy;
    assert_ok(try_anatomy(keys, &anatomy, &error));
    return anatomy;
}

static inline void refused(const char *keys, const char *cause)
{
    lung_anatomy anatomy;
    assert_fails(try_anatomy(keys, &anatomy, &error), TELA_BAD_INPUT, cause);
    lung_anatomy_free(&anatomy);
}

static inline void assert_warned(const char *words)
{
    require(strstr(last_warning.message, words), "no \"%s\" in: %s", words, last_warning.message);
}

static inline void assert_point(tela_point point, int x, int y, int z)
{
    require(point.x == x && point.y == y && point.z == z, "(%d, %d, %d) is not (%d, %d, %d)",
            point.x, point.y, point.z, x, y, z);
}

static inline void assert_size(const lung_anatomy *anatomy, int x, int y, int z)
{
    assert_point((tela_point){anatomy->size[0], anatomy->size[1], anatomy->size[2]}, x, y, z);
    assert_int_equal(anatomy->dimensions, z > 1 ? 3 : 2);
}

/* Compares every voxel, the count and some nearest cells with a rule applied voxel by voxel. */
static inline void assert_cells(const lung_anatomy *anatomy, bool (*has_cell)(tela_point))
{
    enum { PROBES = 12 };
    const int *size = anatomy->size;
    tela_point probes[PROBES], nearest[PROBES] = {{0}};
    int64_t least[PROBES], cells = 0;
    for (int n = 0; n < PROBES; n++) {
        probes[n] = (tela_point){n * 7919 % size[0], n * 6007 % size[1], n * 4111 % size[2]};
        least[n] = INT64_MAX;
    }
    for (int row = 0; row < size[1] * size[2]; row++) {
        const int count = 32 - row % 3 * (row % 16);
        for (tela_point at = {-(row % 37), row % size[1], row / size[1]}; at.x < size[0] + 32;) {
            const uint32_t bits = lung_cells_along(anatomy, at, count);
            assert_int_equal(bits & ~lung_bits_between(0, count), 0);
            for (int bit = 0; bit < count; bit++, at.x++) {
                const bool cell = at.x >= 0 && at.x < size[0] && has_cell(at);
                require((bits >> bit & 1) == cell, "(%d, %d, %d) is wrong", at.x, at.y, at.z);
                cells += cell;
                for (int n = 0; cell && n < PROBES; n++) {
                    const int64_t x = at.x - probes[n].x, y = at.y - probes[n].y,
                                  z = at.z - probes[n].z, square = x * x + y * y + z * z;
                    if (square >= least[n]) continue;
                    least[n] = square;
                    nearest[n] = at;
                }
            }
        }
    }
    assert_int_equal(anatomy->cell_count, cells);
    for (int n = 0; n < PROBES; n++)
        assert_point(lung_nearest_cell(anatomy, probes[n]), nearest[n].x, nearest[n].y,
                     nearest[n].z);
    const tela_point beyond[] = {{0, -1, 0}, {0, size[1], 0}, {0, 0, -1}, {0, 0, size[2]}};
    for (int n = 0; n < 4; n++) assert_int_equal(lung_cells_along(anatomy, beyond[n], 32), 0);
}

#endif

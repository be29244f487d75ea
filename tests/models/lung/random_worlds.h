/* Seeded random lungs. */
#ifndef TELA_TESTS_LUNG_RANDOM_WORLDS_H
#define TELA_TESTS_LUNG_RANDOM_WORLDS_H

#include <stdio.h>

#include "models/worlds.h"

enum { WORLDS = 12, STEPS = 400 };

static const double virus_diffusion = 0.6, clearance = 0.1, virus_floor = 1e-6;

typedef struct {
    char text[2048];
} lung_yaml;

/* Hurried, with floors so high that tiles wake, sleep and wake again. */
static inline lung_yaml write_world(int world, double infectivity, const char *more)
{
    lung_yaml yaml;
    char height[32] = "";
    const bool block = world % 3 == 0;
    if (block) (void)snprintf(height, sizeof height, ", %d um", 5 * (int)pick(world, 0, 2, 19));
    const int length = snprintf(
        yaml.text, sizeof yaml.text,
        "model: lung\nseed: %d\nduration: %d min\noutput: {series: 1 min}\n"
        "tissue: {size: [%d um, %d um%s], lung_size: [1 mm, 1 mm, 1 mm]}\n"
        "infection: {foci: 3, placement: random, sites: [{position: [160 um, 155 um, 0 um]}, "
        "{position: [0 um, 0 um, 0 um], at: 250 min}]}\n"
        "epithelium: {incubation: %d min, expressing: 20 min, apoptosis: %d min}\n"
        "virus: {infectivity: %g, production: 2, clearance: %g, diffusion: %g, floor: %g}\n"
        "chemokine: {production: 0.4, decay: 0.2, floor: %g}\n"
        "interferon: {infectivity_factor: 0.7, production_factor: 0.8}\n"
        "t_cells: {generation: %d, delay: 30 min, blood_life: 40 min, tissue_life: 50 min, "
        "binding: 3 min,\n"
        "  binding_probability: 0.6, follow_gradient: %s}\n%s",
        world, STEPS, 5 * (int)pick(world, 1, 33, block ? 80 : 260),
        5 * (int)pick(world, 2, 33, block ? 50 : 260), height, (int)pick(world, 3, 1, 14),
        (int)pick(world, 4, 1, 9), infectivity, clearance, virus_diffusion, virus_floor,
        world % 7 == 5 ? 0 : 1e-3, (int)pick(world, 5, 500, 6000), world % 2 ? "true" : "false",
        more);
    assert_in_range(length, 1, sizeof yaml.text - 1);
    return yaml;
}

static inline tela_sim *create_world(int world, double infectivity, tela_options options)
{
    return create_from(write_world(world, infectivity, "").text, options);
}

/* More for a world. The floor of 0 wakes every tile for a while. */
#define PROBES "probes: {a: [155 um, 160 um, 0 um], b: [160 um, 160 um, 5 um]}\n"
#define EVENTS                                                                                     \
    "events:\n- {at: 70 min, infect: {sphere: {centre: [150 um, 150 um, 0 um], radius: 22 um}}}\n" \
    "- {at: 130 min, set: {chemokine.floor: 0}}\n"                                                 \
    "- {at: 140 min, set: {chemokine.floor: 0.01, virus.production: 1}}\n"

/* Enough separate lesions for two threads to take them apart, and two more foci that join the
 * first. */
#define LESIONS                                                               \
    "model: lung\nduration: 300 min\noutput: {series: 1 min}\n"               \
    "tissue: {size: [25 mm, 25 mm]}\n"                                        \
    "infection: {foci: 16, sites: [{position: [5.6 mm, 5 mm], at: 90 min},\n" \
    "  {position: [1.9 mm, 5 mm]}]}\n"                                        \
    "epithelium: {incubation: 5 min, expressing: 30 min}\n"                   \
    "virus: {infectivity: 0.05, clearance: 0.05, diffusion: 1}\n"             \
    "t_cells: {generation: 1e9, delay: 30 min, tissue_life: 2 h}\n"

static inline tela_sim *create_lesions(tela_options options)
{
    return create_from(LESIONS, options);
}

#endif

/* Seeded random wounds. */
#ifndef TELA_TESTS_WOUND_RANDOM_WORLDS_H
#define TELA_TESTS_WOUND_RANDOM_WORLDS_H

#include <stdio.h>

#include "models/worlds.h"

enum { WORLDS = 12, STEPS = 30 };

typedef struct {
    char text[2048];
} world_text;

/* Small, crowded and hurried, so that every rule has its turn within a few steps. `more` adds
 * events. */
static inline world_text write_world(int world, const char *more)
{
    char height[32] = "";
    world_text yaml;
    if (world % 3 != 0)
        (void)snprintf(height, sizeof height, ", %.0f um", pick(world, 0, 150, 600));
    const int length = snprintf(
        yaml.text, sizeof yaml.text,
        "model: wound\nseed: %d\nduration: %d h\nstep: 1 h\n"
        "tissue: {size: [%.0f um, %.0f um%s], capillaries: {spacing: %.0f um, radius: 20 um}}\n"
        "wound: {size: [0.2 mm, 0.4 mm, 0.3 mm], severity: %.2f}\n"
        "chemicals: {il8: {diffusivity: %.0f um^2/min}}\n"
        "treatment: {voice: speech}\nmatrix: {lysis: {rate: 0.1 /h, mmp8: %.0f pg/mL}}\n"
        "cells: {reach: %.0f um, neutrophils: {density: %.0f /mm^3, active_life: [2 h, 9 h]},\n"
        "  fibroblasts: {motility: %.0f um^2/h, division: 0.2 /h, divides_after: 2 h,\n"
        "    builds_after: [3 h, 6 h], stand_down: 0.5 /h}}\n"
        "probes: {near: [0.1 mm, 0.3 mm, 0.1 mm], far: [0.2 mm, 30 um, 30 um]}\n"
        "events:\n- {at: 9 h, injure: {sphere: {centre: [0.2 mm, 0.1 mm, 0.1 mm], radius: 90 "
        "um}}}\n"
        "- {at: 15 h, set: {treatment.voice: resonant, cells.neutrophils.speed: 300 um/h}}\n%s",
        world, STEPS, pick(world, 1, 250, 900), pick(world, 2, 400, 1500), height,
        pick(world, 3, 90, 200), pick(world, 4, 0.3, 1),
        world % 4 == 0 ? pick(world, 5, 0, 100) : 900, pick(world, 6, 20, 400),
        pick(world, 7, 10, 200), pick(world, 8, 3000, 60000), pick(world, 9, 10, 3000), more);
    assert_in_range(length, 1, sizeof yaml.text - 1);
    return yaml;
}

static inline tela_sim *create_world(int world, const char *more, tela_options options)
{
    return create_from(write_world(world, more).text, options);
}

/* Fibroblasts that may ever jump far are all listed, even if that time never comes. */
#define ALL_LISTED "- {at: 99 d, set: {cells.fibroblasts.motility: 1000 cm^2/h}}\n"

#define FINER_GRID "- {at: 18 h, set: {chemicals.tnf.diffusivity: 60 um^2/min}}\n"

#endif

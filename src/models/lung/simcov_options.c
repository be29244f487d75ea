#include "models/lung/simcov_options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/number.h"
#include "formats/file.h"
#include "models/lung/params.h"
#include "scenario/scenario.h"
#include "scenario/setting.h"
#include "scenario/spelling.h"

/* clang-format off */

#define STORED(kind, member) OPTION_##kind, #member, offsetof(lung_params, member)

const simcov_option simcov_options[] = {
    {{"dim"}, OPTION_GRID, "tissue.size"},
    {{NULL, "dimX"}, OPTION_AXIS, "tissue.size.0"},
    {{NULL, "dimY"}, OPTION_AXIS, "tissue.size.1"},
    {{NULL, "dimZ"}, OPTION_AXIS, "tissue.size.2"},
    {{"whole-lung-dim"}, OPTION_LUNG, "tissue.lung_size"},
    {{NULL, "wholeLungX"}, OPTION_AXIS, "tissue.lung_size.0"},
    {{NULL, "wholeLungY"}, OPTION_AXIS, "tissue.lung_size.1"},
    {{NULL, "wholeLungZ"}, OPTION_AXIS, "tissue.lung_size.2"},
    {{"lung-model", "lungModel"}, OPTION_LUNG_MODEL, "tissue.lung_model"},
    {{"timesteps", "timeSteps"}, OPTION_DURATION, "duration"},
    {{"infection-coords"}, OPTION_COORDINATES},
    {{NULL, "numInfections"}, OPTION_FOCI},
    {{"initial-infection", "initialInfections"}, STORED(NUMBER, infection.virions)},
    {{"incubation-period", "incubationPeriod"}, STORED(STEPS, epithelium.incubation)},
    {{"apoptosis-period", "apoptosisPeriod"}, STORED(STEPS, epithelium.apoptosis)},
    {{"expressing-period", "expressingPeriod"}, STORED(STEPS, epithelium.expressing)},
    {{"infectivity", "infectivity"}, STORED(NUMBER, virus.infectivity)},
    {{"infectivity-multiplier", "infectivityMultiplier"}, STORED(NUMBER, interferon.infectivity_factor)},
    {{"virion-production", "virionProduction"}, STORED(NUMBER, virus.production)},
    {{"virion-production-multiplier", "virionProductionMultiplier"}, STORED(NUMBER, interferon.production_factor)},
    {{"virion-clearance", "virionClearance"}, STORED(NUMBER, virus.clearance)},
    {{"virion-decay"}, OPTION_RENAMED, "virus.clearance"},
    {{"virion-diffusion", "virionDiffusion"}, STORED(NUMBER, virus.diffusion)},
    {{NULL, "minVirions"}, OPTION_FLOOR, "virus.floor"},
    {{"chemokine-production", "inflammationProduction"}, STORED(NUMBER, chemokine.production)},
    {{"chemokine-decay", "inflammationDecay"}, STORED(NUMBER, chemokine.decay)},
    {{"chemokine-diffusion", "inflammationDiffusion"}, STORED(NUMBER, chemokine.diffusion)},
    {{"min-chemokine", "minInflammation"}, STORED(NUMBER, chemokine.floor)},
    {{"antibody-factor", "antibodyFactor"}, STORED(NUMBER, antibodies.factor)},
    {{"antibody-period", "antibodyPeriod"}, STORED(STEPS, antibodies.delay)},
    {{"tcell-generation-rate", "tcellGenerationRate"}, STORED(NUMBER, t_cells.generation)},
    {{"tcell-initial-delay", "tcellInitialDelay"}, STORED(STEPS, t_cells.delay)},
    {{"tcell-vascular-period", "tcellVascularPeriod"}, STORED(STEPS, t_cells.blood_life)},
    {{"tcell-tissue-period", "tcellTissuePeriod"}, STORED(STEPS, t_cells.tissue_life)},
    {{"tcell-binding-period", "tcellBindingPeriod"}, STORED(STEPS, t_cells.binding)},
    {{"max-binding-prob", "maxBindingProb"}, STORED(NUMBER, t_cells.binding_probability)},
    {{"tcells-follow-gradient", "tcellsFollowGradient"}, STORED(FLAG, t_cells.follow_gradient)},
    {{"seed", "seed"}, OPTION_SEED, "seed"},
    {{"sample-period", "samplePeriod"}, OPTION_SAMPLE_PERIOD, "output.simcov_samples"},
    {{"sample-resolution", "sampleResolution"}, OPTION_SAMPLE_SIZE, "output.simcov_sample_size"},
    {{NULL, "reducePeriod"}, OPTION_SERIES_PERIOD, "output.series"},
    {{"output"}, OPTION_FOLDER},
    {{"max-block-dim", "maxBlockDim"}, OPTION_IDLE},
    {{"progress", "progress"}, OPTION_IDLE},
    {{"verbose", "verbose"}, OPTION_IDLE},
    {{NULL, "output"}, OPTION_IDLE},
    {{NULL, "blocks"}, OPTION_IDLE},
    {{NULL, "threadsPerBlock"}, OPTION_IDLE},
    {{NULL, "tile*"}, OPTION_IDLE},
    {{NULL, "rankDim*"}, OPTION_IDLE},
    {{NULL, "checkActivesRate"}, OPTION_IDLE},
    {{NULL, "commTest"}, OPTION_IDLE},
    {{NULL, "gpuconfig"}, OPTION_IDLE},
};

/* clang-format on */

const int simcov_option_count = TELA_COUNT(simcov_options);
_Static_assert(TELA_COUNT(simcov_options) <= SIMCOV_MOST_OPTIONS, "arrays have a place for each");

const simcov_option *simcov_find(simcov_program program, const char *name)
{
    for (int i = 0; i < simcov_option_count; i++) {
        const char *known = simcov_options[i].names[program];
        if (!known) continue;
        const size_t stem = strcspn(known, "*");
        if (strncmp(name, known, stem) == 0 && (known[stem] || !name[stem]))
            return &simcov_options[i];
    }
    return NULL;
}

const char *simcov_nearest(simcov_program program, const char *typed)
{
    const char *names[SIMCOV_MOST_OPTIONS + 1] = {NULL};
    int count = 0;
    for (int i = 0; i < simcov_option_count; i++)
        if (simcov_options[i].names[program] && simcov_options[i].kind != OPTION_RENAMED)
            names[count++] = simcov_options[i].names[program];
    return tela_nearest_word(typed, names);
}

/* ---- Numbers ---- */

/* Lists are often written with brackets, or with quotes around each item. */
#define BETWEEN_ITEMS " \t\n\"'[]"

static tela_status refuse(tela_import *import, const char *value, const char *expected)
{
    if (!value || !*value)
        return tela_import_fail(import, "the value is missing; expected %s", expected);
    return tela_import_fail(import, "cannot be %s; expected %s%s", tela_quote(value).text, expected,
                            strpbrk(value, ";#") ? ", and a comment needs a line of its own" : "");
}

/* Returns what follows a whole number that is zero or more, or NULL. */
static const char *read_count(const char *text, double *count)
{
    const char *end = text ? tela_number_read(text, count) : NULL;
    return end && *count >= 0 && *count < 1e15 && *count == floor(*count) ? end : NULL;
}

static tela_status read_whole(tela_import *import, const char *value, int least,
                              const char *expected, double *count)
{
    const char *end = read_count(value, count);
    return end && !*end && *count >= least ? TELA_OK : refuse(import, value, expected);
}

static tela_status read_steps(tela_import *import, const char *value, double *steps)
{
    return read_whole(import, value, 0, "a whole number of steps, without a unit", steps);
}

static tela_status read_number(tela_import *import, const char *value, double *number)
{
    const char *end = value ? tela_number_read(value, number) : NULL;
    return end && !*end ? TELA_OK : refuse(import, value, "a number, such as 0.15");
}

static tela_status translate_number(tela_import *import, const char *key, const char *value,
                                    double least)
{
    double number = 0;
    TELA_TRY(read_number(import, value, &number));
    if (number >= 0 && number < least)
        return tela_import_text(import, key, tela_number_label(least, 12).text);
    return tela_import_text(import, key, value);
}

/* `zero` is what a period of 0 means, or NULL if that is a time like any other. */
static tela_status translate_steps(tela_import *import, const char *key, const char *value,
                                   const char *zero)
{
    double steps = 0;
    TELA_TRY(read_steps(import, value, &steps));
    if (steps == 0 && zero) return tela_import_text(import, key, zero);
    return tela_import_yaml(import, key, "%.0f min", steps);
}

static tela_status translate_voxels(tela_import *import, const char *key, const char *value)
{
    double voxels = 0;
    TELA_TRY(read_whole(import, value, 1, "a whole number of voxels from 1 up, without a unit",
                        &voxels));
    /* A file starts from a sheet, which has two lengths. */
    if (voxels == 1 && import->origin.line > 0 && strcmp(key, "tissue.size.2") == 0) return TELA_OK;
    return tela_import_yaml(import, key, "%.0f um", voxels * LUNG_VOXEL_UM);
}

static tela_status translate_size(tela_import *import, const simcov_option *option,
                                  const char *value)
{
    double size[3] = {0};
    const char *at = value;
    for (int axis = 0; axis < 3 && at; axis++) {
        at = read_count(at + strspn(at, BETWEEN_ITEMS ","), &size[axis]);
        if (size[axis] < 1) at = NULL;
        size[axis] *= LUNG_VOXEL_UM;
    }
    if (!at || at[strspn(at, BETWEEN_ITEMS ",")])
        return refuse(import, value, "three whole numbers of voxels from 1 up, such as 300 300 1");
    if (option->kind == OPTION_GRID && size[2] == LUNG_VOXEL_UM)
        return tela_import_yaml(import, option->key, "[%.0f um, %.0f um]", size[0], size[1]);
    return tela_import_yaml(import, option->key, "[%.0f um, %.0f um, %.0f um]", size[0], size[1],
                            size[2]);
}

/* ---- Foci ---- */

static tela_status place_foci(tela_import *import, const char *placement, double count)
{
    TELA_TRY(tela_import_text(import, "infection.placement", placement));
    return tela_import_yaml(import, "infection.foci", "%.0f", count);
}

/* Reads "x,y,z,step" and moves past it. */
static tela_status translate_site(tela_import *import, const char **text, int index)
{
    double site[4] = {0};
    const char *at = read_count(*text, &site[0]);
    for (int i = 1; i < 4 && at; i++) at = *at == ',' ? read_count(at + 1, &site[i]) : NULL;
    if (!at || !strchr(BETWEEN_ITEMS, *at))
        return refuse(import, tela_excerpt(*text, strcspn(*text, " \t")).text,
                      "uniform:N, random:N, or foci as x,y,z,step with spaces between them");
    *text = at;
    char key[40];
    (void)snprintf(key, sizeof key, "infection.sites.%d", index);
    return tela_import_yaml(import, key, "{position: [%.0f um, %.0f um, %.0f um], at: %.0f min}",
                            site[0] * LUNG_VOXEL_UM, site[1] * LUNG_VOXEL_UM,
                            site[2] * LUNG_VOXEL_UM, site[3]);
}

static tela_status translate_coordinates(tela_import *import, const char *value)
{
    static const char *const placements[] = {"uniform", "random"};
    if (!value) return refuse(import, value, "uniform:N, random:N, or foci as x,y,z,step");
    TELA_TRY(tela_import_yaml(import, "infection.sites", "[]"));
    for (int i = 0; i < TELA_COUNT(placements); i++) {
        const size_t length = strlen(placements[i]);
        if (strncmp(value, placements[i], length) != 0) continue;
        double count = 0;
        const char *end = value[length] == ':' ? read_count(value + length + 1, &count) : NULL;
        if (!end || *end || count < 1)
            return refuse(import, value, "uniform:N or random:N, where N is 1 or more");
        return place_foci(import, placements[i], count);
    }
    TELA_TRY(place_foci(import, "uniform", 0));
    for (int index = 0; *(value += strspn(value, BETWEEN_ITEMS)); index++)
        TELA_TRY(translate_site(import, &value, index));
    return TELA_OK;
}

/* ---- Paths ---- */

/* A relative path in a file starts from the file, so one that is only here is made absolute. */
static tela_status translate_lung_model(tela_import *import, const char *key, const char *value)
{
    if (!value) return refuse(import, value, "a folder");
    if (!*value) return tela_import_text(import, key, "none");
    const char *beside = tela_path_beside(import->arena, import->origin.source, value);
    if (!beside) return tela_out_of_memory(import->error, "a scenario");
    tela_path here;
    if (import->origin.line > 0 && access(beside, F_OK) != 0 && realpath(value, here.text))
        value = here.text;
    return tela_import_text(import, key, value);
}

static tela_status translate_folder(tela_import *import, const char *value)
{
    if (!value) return refuse(import, value, "a folder");
    *import->folder = *value ? tela_arena_string(import->arena, value, strlen(value)) : NULL;
    return *import->folder || !*value ? TELA_OK : tela_out_of_memory(import->error, "a scenario");
}

tela_status simcov_translate(tela_import *import, const simcov_option *option, const char *value)
{
    const char *key = option->key;
    double count = 0;
    switch (option->kind) {
    case OPTION_RENAMED:
        TELA_TRY(tela_import_warn(import,
                                  "this is the old name of virion-clearance, and is read as that"));
        return translate_number(import, key, value, 0);
    case OPTION_NUMBER:
    case OPTION_SEED: return translate_number(import, key, value, 0);
    case OPTION_FLOOR: return translate_number(import, key, value, SIMCOV_FLOOR);
    case OPTION_STEPS:
    case OPTION_DURATION: return translate_steps(import, key, value, NULL);
    case OPTION_SAMPLE_PERIOD: return translate_steps(import, key, value, "never");
    case OPTION_SERIES_PERIOD: return translate_steps(import, key, value, "1 h");
    case OPTION_FLAG:
        if (value && tela_truth(value) < 0) return refuse(import, value, "true or false");
        return tela_import_text(import, key, !value || tela_truth(value) ? "true" : "false");
    case OPTION_GRID:
    case OPTION_LUNG: return translate_size(import, option, value);
    case OPTION_AXIS:
    case OPTION_SAMPLE_SIZE: return translate_voxels(import, key, value);
    case OPTION_COORDINATES: return translate_coordinates(import, value);
    case OPTION_FOCI:
        TELA_TRY(read_whole(import, value, 0, "a whole number", &count));
        return place_foci(import, "uniform", count);
    case OPTION_LUNG_MODEL: return translate_lung_model(import, key, value);
    case OPTION_FOLDER: return translate_folder(import, value);
    case OPTION_IDLE: break;
    }
    return TELA_OK;
}

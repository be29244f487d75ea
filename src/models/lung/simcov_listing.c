/* The options in force, as simcov.config and simcov.log. */
#include <inttypes.h>
#include <string.h>

#include "core/number.h"
#include "formats/file.h"
#include "models/lung/simcov_options.h"
#include "models/lung/simcov_output.h"
#include "scenario/units.h"

static double uniform_or_random_foci(const lung_params *params)
{
    const lung_infection_params *infection = &params->infection;
    if (infection->foci.word < 0) return infection->foci.value;
    return infection->sites.count == 0 && !params->scan.file;
}

static void add_foci(tela_text *value, const lung_params *params)
{
    const tela_list list = params->infection.sites;
    const lung_site_params *sites = list.items;
    const double foci = uniform_or_random_foci(params);
    if (list.count == 0 && foci > 0)
        tela_text_format(value, "%s:%.0f",
                         params->infection.placement == PLACEMENT_UNIFORM ? "uniform" : "random",
                         foci);
    for (int i = 0; i < list.count; i++) {
        if (i > 0) tela_text_add(value, " ");
        for (int axis = 0; axis < 3; axis++)
            tela_text_format(value, "%.0f,",
                             floor(sites[i].position.at[axis] / LUNG_VOXEL_UM + 1e-6));
        tela_text_format(value, "%.0f", round(sites[i].at));
    }
}

/* In quotes if reading it back would otherwise change it. */
static void add_path(tela_text *value, const char *path)
{
    if (!path || strpbrk(path, "\r\n")) return;
    const char *quote = strpbrk(path, " \t\"'") ? "\"" : "";
    tela_text_format(value, "%s%s%s", quote, path, quote);
}

/* Adds nothing for an option that is not in force. */
static void add_value(tela_text *value, const tela_writing *run, const simcov_option *option)
{
    const lung_params *params = run->config->params;
    const void *stored = (const char *)params + option->offset;
    const int64_t *size = run->lattice->size;
    const double *lung = params->tissue.lung_size.at;
    switch (option->kind) {
    case OPTION_NUMBER:
        tela_text_add(value, tela_number_label(*(const double *)stored, TELA_QUANTITY_DIGITS).text);
        break;
    case OPTION_STEPS: tela_text_format(value, "%.0f", round(*(const double *)stored)); break;
    case OPTION_FLAG: tela_text_add(value, *(const bool *)stored ? "true" : "false"); break;
    case OPTION_SEED: tela_text_format(value, "%" PRId64, run->config->seed); break;
    case OPTION_DURATION: tela_text_format(value, "%" PRId64, run->steps); break;
    case OPTION_GRID:
        tela_text_format(value, "%" PRId64 " %" PRId64 " %" PRId64, size[0], size[1], size[2]);
        break;
    case OPTION_LUNG:
        tela_text_format(value, "%.0f %.0f %.0f", round(lung[0] / LUNG_VOXEL_UM),
                         round(lung[1] / LUNG_VOXEL_UM), round(lung[2] / LUNG_VOXEL_UM));
        break;
    case OPTION_LUNG_MODEL:
        add_path(value, tela_config_written_path(run->config, option->key));
        break;
    case OPTION_COORDINATES: add_foci(value, params); break;
    case OPTION_SAMPLE_PERIOD:
        tela_text_format(value, "%" PRId64, simcov_sample_period(params));
        break;
    case OPTION_SAMPLE_SIZE: tela_text_format(value, "%" PRId64, simcov_sample_edge(params)); break;
    case OPTION_FOLDER: add_path(value, run->folder); break;
    default: break;
    }
}

static void add_options(tela_text *lines, const tela_writing *run)
{
    for (int i = 0; i < simcov_option_count; i++) {
        tela_text value = {0};
        add_value(&value, run, &simcov_options[i]);
        if (value.failed)
            lines->failed = true;
        else if (value.length > 0)
            tela_text_format(lines, "%s = %s\n", simcov_options[i].names[SIMCOV_CPU], value.data);
        tela_text_free(&value);
    }
}

/* Something in the run that a .config cannot say, or NULL. */
static const char *beyond_simcov(const tela_config *config)
{
    const lung_params *params = config->params;
    if (config->event_count > 0) return "events";
    if (params->scan.file) return "a scan";
    if (params->airways.generations > 0) return "airways";
    if (params->virus.floor != SIMCOV_FLOOR) return "virus.floor";
    if (params->infection.sites.count > 0 && uniform_or_random_foci(params) > 0)
        return "foci together with sites";
    return NULL;
}

static tela_status write_lines(const tela_writing *run, const char *name, tela_text *lines,
                               tela_error *error)
{
    add_options(lines, run);
    tela_path path;
    tela_status status = lines->failed ? tela_out_of_memory(error, name)
                                       : tela_path_format(&path, error, "%s/%s", run->folder, name);
    if (status == TELA_OK) status = tela_file_write(path.text, lines->data, lines->length, error);
    tela_text_free(lines);
    return status;
}

tela_status simcov_write_options(const tela_writing *run, tela_error *error)
{
    tela_text lines = {0};
    const char *missing = beyond_simcov(run->config);
    if (missing) {
        tela_warn(run->device,
                  "SIMCoV has no option for %s, so " SIMCOV_CONFIG_FILE
                  " will not repeat this run; scenario.yaml will",
                  missing);
        tela_text_format(
            &lines, SIMCOV_CONFIG_MARK ". It lacks %s, so only scenario.yaml repeats the run.\n",
            missing);
    } else {
        tela_text_add(&lines, SIMCOV_CONFIG_MARK ". Running it repeats the run.\n");
    }
    TELA_TRY(write_lines(run, SIMCOV_CONFIG_FILE, &lines, error));
    /* Scripts search the log for an option's name, so it has no other words. */
    return write_lines(run, SIMCOV_LOG_FILE, &lines, error);
}

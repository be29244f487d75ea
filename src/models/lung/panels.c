#include "models/lung/panels.h"

#include "models/lung/params.h"
#include "models/lung/pictures.h"

static const char *tissue_words(const lung_params *params)
{
    if (params->airways.generations > 0)
        return params->airways.cells == AIRWAY_LINING ? "lined airways" : "tissue around airways";
    if (params->scan.file && params->scan.file[0]) return "tissue from a scan";
    if (params->tissue.lung_model && params->tissue.lung_model[0]) return "a lung model";
    return "epithelium";
}

static void describe(const tela_config *config, const tela_outline *outline, tela_text *line)
{
    const lung_params *params = config->params;
    const tela_lattice *lattice = &outline->lattice;
    double size_um[3], voxels = 1;
    for (int axis = 0; axis < 3; axis++) {
        size_um[axis] = (double)lattice->size[axis] * LUNG_VOXEL_UM;
        voxels *= (double)lattice->size[axis];
    }
    tela_text_format(line, "A %s of %s, ", lattice->dimensions == 2 ? "sheet" : "block",
                     tissue_words(params));
    tela_describe_size(line, size_um, lattice->dimensions);
    tela_text_format(line, ", simulated as %s voxels of %g µm. ", tela_count_label(voxels).text,
                     LUNG_VOXEL_UM);
    const lung_t_cell_params *t_cells = &params->t_cells;
    if (!lung_makes_t_cells(config))
        tela_text_add(line, "No T cells are made during the run.");
    else if (t_cells->generation > 0)
        tela_text_format(line, "T cells are due from day %.3g, and %s.", t_cells->delay / (24 * 60),
                         t_cells->follow_gradient ? "follow the chemokine" : "move at random");
    else
        tela_text_add(line, "At first no T cells are made.");
}

static const tela_headline headlines[] = {
    {"peak_virions", "Peak viral load", "virions", 1, TELA_ANY_SIZE, "unknown"},
    {"peak_virions_time_d", "Time of that peak", "days", 1, 1, "unknown", "virions"},
    {"cleared_time_d", "Time to clear the virus", "days", 1, 1, "not reached"},
    {"peak_t_cells_tissue", "Most T cells in the tissue", "", 1, TELA_ANY_SIZE, "unknown"},
    {"foci", "Foci", "", 1, TELA_ANY_SIZE, "unknown"},
    {"epithelial_cells", "Epithelial cells", "", 1, TELA_ANY_SIZE, "unknown"},
    {"infected_cells", "Infected or dead at the end", "", 1, TELA_ANY_SIZE, "unknown"},
    {"infected_fraction", "Their share of the cells", "%", 100, TELA_ANY_SIZE, "unknown"},
    {0}};

#define DAYS 86400.0
static const double moments_s[] = {8 * DAYS,    4 * DAYS,     12 * DAYS,  16 * DAYS,  2 * DAYS,
                                   1 * DAYS,    6 * DAYS,     1.5 * DAYS, 0.5 * DAYS, 0.75 * DAYS,
                                   0.25 * DAYS, 0.375 * DAYS, 0};

static const tela_chart infection_charts[] = {
    {"Viral load", "virions", {{"virions", NULL, TELA_INK_RED}}, .logarithmic = true},
    {"Infected cells",
     "cells",
     {{"incubating", "incubating", TELA_INK_ORANGE},
      {"expressing", "expressing", TELA_INK_RED},
      {"apoptotic", "apoptotic", TELA_INK_VIOLET}}},
    {"Damage",
     "voxels",
     {{"dead", "dead", TELA_INK_GREY}, {"affected_voxels", "affected", TELA_INK_BLUE}}},
    {0}};

static const tela_chart response_charts[] = {
    {"Chemokine", "summed over the voxels", {{"chemokine", NULL, TELA_INK_BLUE}}},
    {"T cells in the tissue", "cells", {{"t_cells_tissue", NULL, TELA_INK_GREEN}}},
    {"T cells in the blood", "cells", {{"t_cells_blood", NULL, TELA_INK_GREEN}}},
    {0}};

static const tela_chart probe_charts[] = {{"Virions", "", {{"virions"}}, .logarithmic = true},
                                          {"Chemokine", "", {{"chemokine"}}, .logarithmic = true},
                                          {"Cell state", "1 healthy to 5 dead", {{"cell_state"}}},
                                          {"T cell", "1 if there is one", {{"t_cells"}}},
                                          {0}};

static const tela_chart_group groups[] = {{"The infection",
                                           "Totals over the tissue. A voxel is affected if it has "
                                           "chemokine, or a cell that is not healthy.",
                                           infection_charts},
                                          {"The immune response",
                                           "The blood is that of the whole lung. Its T cells try "
                                           "voxels at random, and enter those that have chemokine.",
                                           response_charts},
                                          {0}};

const tela_panels lung_panels = {
    .title = "Viral infection of the lung",
    .describe = describe,
    .caveat = "The rules and the COVID-19 defaults are SIMCoV's (Moses et al. 2021). The viral "
              "load is a total over the simulated tissue, not a concentration in a sample, and "
              "nothing here is fit to guide a patient's care.",
    .headlines = headlines,
    .slices = lung_slices,
    .views = lung_views,
    .moments_s = moments_s,
    .groups = groups,
    .probe_charts = probe_charts};

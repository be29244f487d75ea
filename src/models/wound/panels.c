#include "models/wound/panels.h"

#include "models/wound/params.h"
#include "models/wound/patterns.h"
#include "models/wound/pictures.h"

static void add_size(tela_text *line, const tela_vector *size_um, int dimensions)
{
    for (int axis = 0; axis < dimensions; axis++)
        tela_text_format(line, "%s%.4g", axis > 0 ? " × " : "", size_um->at[axis] / 1000);
    tela_text_add(line, " mm");
}

static void describe(const tela_config *config, const tela_outline *outline, tela_text *line)
{
    static const char *const treatments[] = {"voice rest", "resonant voice exercises",
                                             "spontaneous speech"};
    const wound_params *params = config->params;
    const tela_lattice *lattice = &outline->lattice;
    const double patch = params->tissue.patch, severity = params->wound.severity;
    const double patches =
        (double)lattice->size[0] * (double)lattice->size[1] * (double)lattice->size[2];
    double cells = 0;
    for (int kind = 0; kind < KINDS; kind++)
        cells += params->cells.kinds[kind].density * patches * patch * patch * patch;

    tela_text_add(line, severity > 0 ? "A " : "An uninjured zone of ");
    add_size(line, &params->wound.size, lattice->dimensions);
    if (severity > 0) tela_text_add(line, " wound");
    if (severity > 0 && severity < 1) tela_text_format(line, ", %.3g %% injured,", 100 * severity);
    tela_text_add(line, " in a ");
    add_size(line, &params->tissue.size, lattice->dimensions);
    tela_text_format(line, " %s of mucosa, under %s. %s patches of %.3g µm, and about %s ",
                     lattice->dimensions == 2 ? "sheet" : "block",
                     treatments[params->treatment.voice], tela_count_label(patches).text, patch,
                     tela_count_label(cells / params->cells.per_agent).text);
    if (params->cells.per_agent == 1)
        tela_text_add(line, "cells.");
    else
        tela_text_format(line, "agents of %.3g cells each.", params->cells.per_agent);
}

static const tela_headline headlines[] = {
    {"days_to_heal", "Time to 90 % healed", "days", 1, 1, "not reached"},
    {"neutrophil_peak_h", "Neutrophils peak at", "h", 1, 0, "no peak"},
    {"macrophage_peak_h", "Macrophages peak at", "h", 1, 0, "no peak"},
    {"fibroblast_peak_h", "Fibroblasts peak at", "h", 1, 0, "no peak"},
    {"healed", "Healed at the end", "%", 100, 1, "unknown"},
    {"collagen", "Collagen at the end", "× healthy", 1, 2, "unknown"},
    {"elastin", "Elastin at the end", "× healthy", 1, 2, "unknown"},
    {"hyaluronan", "Hyaluronan at the end", "× healthy", 1, 2, "unknown"},
    {0}};

#define HOURS 3600.0
static const double moments_s[] = {24 * HOURS, 72 * HOURS, 120 * HOURS, 168 * HOURS,
                                   48 * HOURS, 12 * HOURS, 6 * HOURS,   3 * HOURS,
                                   1 * HOURS,  2 * HOURS,  0.5 * HOURS, 0};

#define EACH_KIND(prefix)                                           \
    {                                                               \
        {prefix "neutrophils", "neutrophils", TELA_INK_BLUE},       \
            {prefix "macrophages", "macrophages", TELA_INK_ORANGE}, \
            {prefix "fibroblasts", "fibroblasts", TELA_INK_GREEN},  \
    }

/* Red marks what drives inflammation, blue what calms it and green what builds. */
#define CHEMICAL(title, name, ink)                  \
    {                                               \
        (title), "pg/mL",                           \
        {                                           \
            {                                       \
                name "_pg_ml", NULL, TELA_INK_##ink \
            }                                       \
        }                                           \
    }
#define EACH_CHEMICAL                                                                            \
    CHEMICAL("TNF-α", "tnf", RED), CHEMICAL("IL-1β", "il1b", RED), CHEMICAL("IL-8", "il8", RED), \
        CHEMICAL("MMP-8", "mmp8", RED), CHEMICAL("IL-6", "il6", BLUE),                           \
        CHEMICAL("IL-10", "il10", BLUE), CHEMICAL("TGF-β", "tgf", GREEN),                        \
        CHEMICAL("FGF", "fgf", GREEN)

static const tela_chart repair_charts[] = {
    {"Healing",
     "share",
     {{"healed", "healed", TELA_INK_VIOLET}, {"fragments", "zone with debris", TELA_INK_GREY}}},
    {"Damage", "mm³", {{"damaged_mm3", "damaged tissue", TELA_INK_VIOLET}}},
    {"Matrix",
     "× healthy",
     {{"collagen", "collagen", TELA_INK_RED},
      {"elastin", "elastin", TELA_INK_GREEN},
      {"hyaluronan", "hyaluronan", TELA_INK_BLUE}},
     "healthy",
     1},
    {0}};

static const tela_chart cell_charts[] = {
    {"In the wound", "agents", EACH_KIND("wound_")},
    {"Active, anywhere", "agents", EACH_KIND("active_")},
    {"Divisions so far", "agents", {{"divisions", "fibroblasts", TELA_INK_GREEN}}},
    {0}};

static const tela_chart chemical_charts[] = {EACH_CHEMICAL, {0}};

static const tela_chart probe_charts[] = {EACH_CHEMICAL,
                                          {"Collagen", "× healthy", {{"collagen"}}},
                                          {"Elastin", "× healthy", {{"elastin"}}},
                                          {"Hyaluronan", "× healthy", {{"hyaluronan"}}},
                                          {"Damage", "1 if damaged", {{"damage"}}},
                                          {0}};

static const tela_chart_group groups[] = {
    {"Repair",
     "Healing and damage count every injured patch. Debris and matrix are means over the zone of "
     "the first wound.",
     repair_charts},
    {"Cells",
     "Neutrophils and macrophages clear the debris. Fibroblasts multiply, then rebuild the matrix.",
     cell_charts},
    {"Cytokines",
     "Means over the wound zone, each starting at the patient's baseline. Red ones drive "
     "inflammation, blue ones calm it and green ones promote repair.",
     chemical_charts, .small = true},
    {0}};

const tela_panels wound_panels = {
    .title = "Healing of a vocal fold",
    .describe = describe,
    .caveat = "The model's defaults were fitted to the timings of healing only. The heights of the "
              "curves are not calibrated against any measurement, and nothing here is fit to guide "
              "a patient's care.",
    .headlines = headlines,
    .slices = wound_slices,
    .views = wound_views,
    .moments_s = moments_s,
    .groups = groups,
    .probe_charts = probe_charts,
    .checklist = {
        .title = "Patterns of healing",
        .note = "Twelve patterns that Seekhao (2019, Table 6.8) lists for healing folds, each read "
                "as a criterion. The defaults were fitted to these timings, so meeting them tests "
                "the program and does not validate the biology. A curve's rise is 0 at the start "
                "and 1 at its maximum, and its onset is when the rise reaches 0.1.",
        .unjudged = "This run is shorter than the 14 days that the patterns describe, so they are "
                    "not judged.",
        .judge = wound_judge_patterns}};

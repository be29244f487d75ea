#include "models/tumour/panels.h"

#include <math.h>

#include "models/tumour/case.h"
#include "models/tumour/scene.h"

static bool has_drug(const tela_config *config)
{
    for (int applied = 0; applied <= config->event_count; applied++)
        if (((const tumour_params *)tela_config_params(config, applied))->medium.drug > 0)
            return true;
    return false;
}

static void describe(const tela_config *config, const tela_outline *outline, tela_text *line)
{
    (void)outline;
    const tumour_params *params = config->params;
    const int64_t cells = tumour_case_of(config)->cell_count;
    const int doses = params->radiation.doses.count;
    if (cells == 1)
        tela_text_add(line, "One cell");
    else
        tela_text_format(line, "%s cells", tela_count_label((double)cells).text);
    tela_text_format(line,
                     " at the start, in a medium with %.3g mmHg of oxygen and %.3g mM of glucose.",
                     params->medium.oxygen, params->medium.glucose);
    if (has_drug(config)) tela_text_add(line, " A drug is given.");
    if (doses > 0)
        tela_text_format(line, " Radiation is given in %d dose%s.", doses, doses == 1 ? "" : "s");
}

static double most_in(const tela_series *series, int column)
{
    double most = 0;
    for (int64_t row = 0; row < series->rows; row++)
        most = fmax(most, tela_series_at(series, row, column));
    return most;
}

static void outcome(const tela_series *series, tela_text *words)
{
    int64_t row = 0;
    while (row < series->rows && tela_series_at(series, row, COLUMN_LIVE) > 0) row++;
    if (row == series->rows) return;
    if (row == 0) {
        tela_text_add(words, "No cell was alive at the start.");
        return;
    }
    const double day = tela_series_at(series, row, COLUMN_TIME);
    if (most_in(series, COLUMN_CELLS) > 1)
        tela_text_format(words, "Every cell had died by day %.3g.", day);
    else
        tela_text_format(words,
                         "The first cell had died by day %.3g, before it could divide. That can "
                         "happen by chance: try another seed, or more initial cells.",
                         day);
}

static const tela_headline headlines[] = {
    {"cells", "Cells at the end", "", 1, TELA_ANY_SIZE, "unknown"},
    {"live_cells", "Live cells at the end", "", 1, TELA_ANY_SIZE, "unknown"},
    {"diameter_um", "Diameter", "µm", 1, 0, "unknown"},
    {"viable_rim_um", "Viable rim", "µm", 1, 0, "unknown"},
    {"doubling_time_h", "Early doubling time", "h", 1, 1, "not defined"},
    {"necrosis_onset_d", "A dead core forms after", "days", 1, 1, "none formed"},
    {"necrosis_onset_diameter_um", "Diameter when a dead core forms", "µm", 1, 0, "none formed"},
    {"min_oxygen_mmHg", "Lowest oxygen at the end", "mmHg", 1, 1, "unknown"},
    {0}};

/* ---- The cut ---- */

enum { MEDIUM = 0x12151d };

static const tela_key cell_keys[] = {{"G1m", COLOUR_G1M},
                                     {"G1p", COLOUR_G1P},
                                     {"S", COLOUR_S},
                                     {"G2", COLOUR_G2},
                                     {"M", COLOUR_M},
                                     {"arrested", COLOUR_ARRESTED},
                                     {"doomed by radiation", COLOUR_DOOMED},
                                     {"dead", COLOUR_DEAD},
                                     {0}};

static tela_colour paint_cell(const float *values)
{
    switch ((int)values[0]) {
    case STATE_CYCLING: return cell_keys[(int)values[1] - PHASE_G1M].colour;
    case STATE_ARRESTED: return COLOUR_ARRESTED;
    case STATE_DOOMED: return COLOUR_DOOMED;
    case STATE_DEAD: return COLOUR_DEAD;
    default: return MEDIUM;
    }
}

/* The formatter takes a macro's braces for blocks. */
/* clang-format off */
#define VIEWS                                                                                      \
    {"Cells", "Those that cycle are coloured by phase. G1m and G1p are G1 before and after the "   \
     "restriction point.", {FIELD_STATE, FIELD_PHASE}, 2, paint_cell, cell_keys},                  \
    {"Oxygen", NULL, {OXYGEN}, 1, .from_zero = true, .empty = "no cell"},                          \
    {"Glucose", NULL, {GLUCOSE}, 1, .from_zero = true, .empty = "no cell"},                        \
    {"pH", NULL, {FIELD_PH}, 1, .empty = "no cell", .least_span = 0.1}

#define PROFILES                                                                                   \
    {"Cells", "% of their volume",                                                                 \
     {{FIELD_STATE, TELA_INK_VIOLET, "arrested", 1 << STATE_ARRESTED},                             \
      {FIELD_STATE, TELA_INK_GREY, "dead", 1 << STATE_DEAD}}, 2},                                  \
    {"Drive", "1 is full speed", {{FIELD_DRIVE, TELA_INK_GREEN}}, 1},                              \
    {"Oxygen", "mmHg", {{OXYGEN, TELA_INK_BLUE}}, 1},                                              \
    {"Glucose", "mM", {{GLUCOSE, TELA_INK_ORANGE}}, 1},                                            \
    {"Glutamine", "mM", {{GLUTAMINE, TELA_INK_ORANGE}}, 1},                                        \
    {"Lactate", "mM", {{LACTATE, TELA_INK_RED}}, 1},                                               \
    {"pH", "", {{FIELD_PH, TELA_INK_RED}}, 1, .omits_zero = true}
/* clang-format on */

static const tela_view views[] = {VIEWS, {0}};
static const tela_view treated_views[] = {
    VIEWS, {"Drug", NULL, {DRUG}, 1, .from_zero = true, .empty = "no cell"}, {0}};

static const tela_profile profiles[] = {PROFILES, {0}};
static const tela_profile treated_profiles[] = {
    PROFILES, {"Drug", "µM", {{DRUG, TELA_INK_VIOLET}}, 1, .least_top = 1e-4}, {0}};

/* ---- Curves ---- */

static const tela_chart growth_charts[] = {
    {"Cells",
     "",
     {{"cells", "all", TELA_INK_BLUE},
      {"live_cells", "alive", TELA_INK_GREEN},
      {"dead_cells", "dead", TELA_INK_GREY}},
     .logarithmic = true},
    {"Diameter", "µm", {{"diameter_um", NULL, TELA_INK_BLUE}}},
    {"Layers",
     "µm",
     {{"arrested_radius_um", "arrested radius", TELA_INK_VIOLET},
      {"necrotic_radius_um", "necrotic radius", TELA_INK_GREY},
      {"viable_rim_um", "viable rim", TELA_INK_GREEN}}},
    {0}};

static const tela_chart cycle_charts[] = {
    {"DNA content",
     "live cells",
     {{"g1_cells", "G1", TELA_INK_BLUE},
      {"s_cells", "S", TELA_INK_GREEN},
      {"g2m_cells", "G2 and M", TELA_INK_ORANGE}}},
    {"Fate",
     "cells",
     {{"live_cells", "alive", TELA_INK_GREEN},
      {"clonogenic_cells", "alive and not doomed", TELA_INK_BLUE},
      {"arrested_cells", "arrested", TELA_INK_VIOLET}}},
    {"Boundary cells", "", {{"boundary_cells", NULL, TELA_INK_BLUE}}},
    {0}};

/* clang-format off */
#define SUPPLY_CHARTS                                                                              \
    {"Oxygen", "mmHg", {{"mean_oxygen_mmHg", "mean", TELA_INK_BLUE},                               \
                        {"min_oxygen_mmHg", "lowest", TELA_INK_RED}}},                             \
    {"Glucose", "mM", {{"medium_glucose_mM", "in the medium", TELA_INK_BLUE},                      \
                       {"min_glucose_mM", "lowest", TELA_INK_RED}}},                               \
    {"Lowest pH", "", {{"min_ph", NULL, TELA_INK_RED}}, .omits_zero = true},                       \
    {"Lactate in the medium", "mM", {{"medium_lactate_mM", NULL, TELA_INK_ORANGE}}}

#define GROUPS(supply_charts)                                                                      \
    {{"Growth", "Dead cells count until they have shrunk away. The necrotic radius bounds the "    \
      "core that is mostly dead, and the arrested radius that which is mostly dead or arrested. "  \
      "A treatment that kills most cells makes both take in the whole ball.", growth_charts},      \
     {"The cell cycle", "A cell is arrested when it has too little drive to pass the restriction " \
      "point, and doomed when radiation will kill it at mitosis.", cycle_charts},                  \
     {"Supply", "Levels in the cells, and in the medium around them.", supply_charts,              \
      .small = true},                                                                              \
     {0}}
/* clang-format on */

static const tela_chart supply_charts[] = {SUPPLY_CHARTS, {0}};
static const tela_chart treated_charts[] = {
    SUPPLY_CHARTS, {"Drug in the medium", "µM", {{"medium_drug_uM", NULL, TELA_INK_VIOLET}}}, {0}};

static const tela_chart_group groups[] = GROUPS(supply_charts);
static const tela_chart_group treated_groups[] = GROUPS(treated_charts);

static const tela_chart probe_charts[] = {{"Oxygen", "mmHg", {{"oxygen_mmHg"}}},
                                          {"Glucose", "mM", {{"glucose_mM"}}},
                                          {"Glutamine", "mM", {{"glutamine_mM"}}},
                                          {"Lactate", "mM", {{"lactate_mM"}}},
                                          {"Drug", "µM", {{"drug_uM"}}},
                                          {"pH", "", {{"ph"}}, .omits_zero = true},
                                          {"Drive", "1 is full speed", {{"drive"}}},
                                          {"State", "0 no cell, 1 cycling to 4 dead", {{"state"}}},
                                          {0}};

/* ---- The page ---- */

/* clang-format off */
#define SHARED                                                                                     \
    .title = "Tumour spheroid", .describe = describe, .outcome = outcome, .early_end = "ended",    \
    .caveat = "A generic spheroid, after Stella, Chignola and Milotti (2014), with rates fitted "  \
              "to EMT6/Ro cells. For those, necrosis starts here at a diameter 42 to 52 % too "    \
              "large. The drug is a generic one, and nothing here is fit to guide a patient's "    \
              "care.",                                                                             \
    .headlines = headlines, .probe_charts = probe_charts,                                          \
    .profiles.title = "From the core to the rim",                                                  \
    .profiles.note = "Drive is how fast a cell can cycle on what reaches it, and a dead one has none."
/* clang-format on */

static const tela_panels treated_panels = {SHARED, .views = treated_views, .groups = treated_groups,
                                           .profiles.list = treated_profiles};

static const tela_panels *for_case(const tela_config *config)
{
    return has_drug(config) ? &treated_panels : &tumour_panels;
}

const tela_panels tumour_panels = {SHARED, .views = views, .groups = groups,
                                   .profiles.list = profiles, .for_case = for_case};

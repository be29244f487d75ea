/* The flow model's part of the report. */
#include "models/flow/case.h"
#include "models/flow/scene.h"

static void describe(const tela_config *config, const tela_outline *outline, tela_text *line)
{
    static const char *const kinds[] = {
        [FLOW_SURFACE] = "a vessel", [FLOW_TUBE] = "a tube", [FLOW_FORK] = "a fork"};
    const flow_case *vessel = flow_case_of(config);
    const double period_s = (double)vessel->period_steps * vessel->step_s;
    tela_text_format(line, "%s flow of %s blood through %s of %.3g mL with %d openings",
                     period_s > 0 ? "Pulsatile" : "Steady",
                     vessel->blood.most > vessel->blood.least ? "shear-thinning" : "Newtonian",
                     kinds[vessel->source], 1e6 * vessel->lumen.volume, vessel->opening_count);
    if (period_s > 0) tela_text_format(line, " and a period of %.4g s", period_s);
    tela_text_format(line, ", on %s nodes %.3g mm apart.",
                     tela_count_label((double)vessel->voxels.nodes).text,
                     1e3 * outline->lattice.spacing);
}

static const tela_headline headlines[] = {
    {"pressure_drop_mmHg", "Pressure drop", "mmHg", 1, TELA_ANY_SIZE, "no flow"},
    {"patches.wall.tawss_Pa", "Mean wall shear stress", "Pa", 1, TELA_ANY_SIZE, "no wall"},
    {"reynolds", "Reynolds number at the inlet", "", 1, TELA_ANY_SIZE, "driven by pressure"},
    {"converged", "Converged"},
    {"mass_error", "Error in the flow's balance", "%", 100, 2, "no flow"},
    {"mach_max", "Largest lattice Mach number", "", 1, 2},
    {"fluid_nodes", "Fluid nodes", "", 1, TELA_ANY_SIZE},
    {"mflups", "Node updates a second", "million", 1, TELA_ANY_SIZE, "no steps"},
    {0},
};

static const tela_roster rosters[] = {
    {"openings",
     "Openings",
     "Means over the last whole period, or the last sample of a run that has none. Flow counts "
     "into an inlet, and out of an outlet.",
     {{"role", "Role"},
      {"centre_mm", "Centre", "mm", 4},
      {"radius_mm", "Radius", "mm", 3},
      {"flow_mL_s", "Flow", "mL/s", 4},
      {"pressure_mmHg", "Pressure", "mmHg", 5},
      {"pressure_min_mmHg", "Least", "mmHg", 5},
      {"pressure_max_mmHg", "Most", "mmHg", 5}}},
    {"probes",
     "Probes and FFR",
     "FFR is the mean pressure over that of the first inlet. It means something only with "
     "physiological outlet pressures and a hyperaemic flow.",
     {{"pressure_mmHg", "Pressure", "mmHg", 5},
      {"velocity_m_s", "Velocity", "m/s", 3},
      {"ffr", "FFR", "", 3}}},
    {"patches",
     "Patches of wall",
     "Means by area. TAWSS is the mean size of the wall shear stress over the last whole period, "
     "and OSI runs from 0, where it keeps its direction, to 0.5.",
     {{"area_mm2", "Area", "mm²", 4}, {"tawss_Pa", "TAWSS", "Pa", 3}, {"osi", "OSI", "", 3}}},
    {0},
};

static const char *opening_name(const tela_config *config, int number)
{
    const flow_case *vessel = flow_case_of(config);
    return number < vessel->opening_count ? vessel->openings[number].name : NULL;
}

static const char *patch_name(const tela_config *config, int number)
{
    const flow_case *vessel = flow_case_of(config);
    return number < vessel->patch_count ? vessel->patches[number].name : NULL;
}

static const char *probe_name(const tela_config *config, int number)
{
    return number < config->probes.count ? config->probes.names[number] : NULL;
}

static const tela_chart charts[] = {
    {"Flow", "mL/s", {{"flow_mL_s"}}, .name_of = opening_name},
    {"Pressure", "mmHg", {{"pressure_mmHg"}}, .name_of = opening_name},
    {"Wall shear stress", "Pa", {{"wss_Pa"}}, .name_of = patch_name},
    {"Pressure at the probes", "mmHg", {{"pressure_mmHg"}}, .name_of = probe_name},
    {0},
};

static const tela_chart_group groups[] = {
    {"Over time", "The run starts from rest, and ramps its inflow up.", charts},
    {0},
};

static const tela_chart probe_charts[] = {
    {"Velocity along x", "m/s", {{"velocity_x_m_s"}}},
    {"Velocity along y", "m/s", {{"velocity_y_m_s"}}},
    {"Velocity along z", "m/s", {{"velocity_z_m_s"}}},
    {0},
};

const tela_panels flow_panels = {
    .title = "Blood flow",
    .describe = describe,
    .caveat = "The walls are rigid. Wall shear stress reads low on a coarse lattice, by about 3 % "
              "at 16 nodes across and by far more where the flow is fast; tela converge shows how "
              "much. This is a tool for research, and not for the care of a patient.",
    .early_end = "converged",
    .headlines = headlines,
    .rosters = rosters,
    .groups = groups,
    .probe_charts = probe_charts,
};

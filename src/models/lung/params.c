#include "models/lung/params.h"

/* One key a line reads better than what the formatter makes of these tables. */
/* clang-format off */

#define KEY(member, kind) TELA_KEY(OWNER, member, kind)
#define SECTION(member) KEY(member, RECORD), .children = (member)

#define LIFE .min = 1, .max = LUNG_LONGEST_LIFE
#define FRACTION_PER_STEP .flags = TELA_PER_STEP, .max = 1

static const char *const automatic[] = {"auto", NULL};
static const char *const all[] = {"all", NULL};
static const char *const never[] = {"never", NULL};
static const char *const cell_lists[] = {"alveolus.dat", "bronchiole.dat", NULL};

#define OWNER lung_tissue_params
static const tela_param tissue[] = {
    {KEY(size, VECTOR), "auto", "um", "two lengths for a sheet, three for a block; auto is the size of the lung model or the scan, or else [5 mm, 5 mm]", TELA_POSITIVE, .words = automatic, .least = 2, .most = 3, .implied = "[5 mm, 5 mm]"},
    {KEY(lung_size, VECTOR), "[240 mm, 200 mm, 100 mm]", "um", "the whole lung, which shares the blood", TELA_POSITIVE, .least = 3, .most = 3},
    {KEY(lung_model, PATH), "none", "", "a folder with SIMCoV's alveolus.dat and bronchiole.dat, which sets the size", .files = cell_lists},
    {0}};
#undef OWNER

#define OWNER lung_site_params
static const tela_param site[] = {
    {KEY(position, VECTOR), NULL, "um", "where the virions land; z may be left out", .least = 2, .most = 3},
    {KEY(at, NUMBER), "0 d", "min", "when they land"},
    {0}};
#undef OWNER

static const tela_param sites[] = {{"", TELA_PARAM_RECORD, .children = site}, {0}};
static const char *const placements[] = {"uniform", "random", NULL};

#define OWNER lung_infection_params
static const tela_param infection[] = {
    {KEY(foci, EITHER), "auto", "", "foci at time zero; auto is 1, or 0 given sites or a scan", TELA_WHOLE, 1e9, automatic},
    {KEY(placement, CHOICE), "uniform", "", "foci lie on a regular grid, or at random away from the edges", .words = placements},
    {KEY(sites, LIST), "[]", "", "more foci, each at its own place and time", .children = sites, .item_size = sizeof(lung_site_params)},
    {KEY(virions, NUMBER), "1000", "", "virions that a focus puts in its voxel", .max = 1e12},
    {0}};
#undef OWNER

#define OWNER lung_epithelium_params
static const tela_param epithelium[] = {
    {KEY(incubation, NUMBER), "8 h", "min", "mean time from infection to shedding", LIFE},
    {KEY(expressing, NUMBER), "15 h", "min", "mean time from the start of shedding to death", LIFE},
    {KEY(apoptosis, NUMBER), "3 h", "min", "mean time from a T cell's binding to death", LIFE},
    {0}};
#undef OWNER

#define OWNER lung_virus_params
static const tela_param virus[] = {
    {KEY(infectivity, NUMBER), "0.001", "", "chance a minute that one virion infects its cell", FRACTION_PER_STEP},
    {KEY(production, NUMBER), "1.1", "", "virions that a cell sheds a minute", TELA_PER_STEP, 1e12},
    {KEY(clearance, NUMBER), "0.004", "", "fraction lost a minute", FRACTION_PER_STEP},
    {KEY(diffusion, NUMBER), "0.15", "", "fraction shared a minute with the voxels around", FRACTION_PER_STEP},
    {KEY(floor, NUMBER), "1e-10", "", "fewer virions than this in a voxel are none", .max = 125000},
    {0}};
#undef OWNER

#define OWNER lung_chemokine_params
static const tela_param chemokine[] = {
    {KEY(production, NUMBER), "1", "", "what a shedding cell adds a minute; the level is at most 1", FRACTION_PER_STEP},
    {KEY(decay, NUMBER), "0.01", "", "fraction lost a minute", FRACTION_PER_STEP},
    {KEY(diffusion, NUMBER), "1", "", "fraction shared a minute with the voxels around", FRACTION_PER_STEP},
    {KEY(floor, NUMBER), "1e-6", "", "a lower level is none, and lets no T cell in", .max = 1},
    {0}};
#undef OWNER

#define OWNER lung_interferon_params
static const tela_param interferon[] = {
    {KEY(infectivity_factor, NUMBER), "1", "", "scales virus.infectivity", .max = 1},
    {KEY(production_factor, NUMBER), "1", "", "scales virus.production", .max = 1},
    {0}};
#undef OWNER

#define OWNER lung_antibody_params
static const tela_param antibodies[] = {
    {KEY(factor, NUMBER), "1", "", "scales virus.clearance; the product is at most 1"},
    {KEY(delay, NUMBER), "4 d", "min", "when they appear"},
    {0}};
#undef OWNER

#define OWNER lung_t_cell_params
static const tela_param t_cells[] = {
    {KEY(generation, NUMBER), "105000", "", "T cells made a minute, for the whole lung", TELA_PER_STEP | TELA_WHOLE, 1e11},
    {KEY(delay, NUMBER), "7 d", "min", "when the making starts"},
    {KEY(blood_life, NUMBER), "4 d", "min", "mean life in the blood", LIFE},
    {KEY(tissue_life, NUMBER), "1 d", "min", "mean life in the tissue", LIFE},
    {KEY(binding, NUMBER), "10 min", "min", "how long one stays on a cell that it has bound", LIFE},
    {KEY(binding_probability, NUMBER), "1", "", "chance a minute of binding an expressing cell within reach", FRACTION_PER_STEP},
    {KEY(follow_gradient, BOOLEAN), "false", "", "whether they climb the chemokine, or walk at random"},
    {0}};
#undef OWNER

static const char *const lobes[] = {"right_upper", "right_middle", "right_lower", "left_upper", "left_lower", NULL};
static const char *const airway_cells[] = {"lining", "around", NULL};

#define OWNER lung_airway_params
static const tela_param airways[] = {
    {KEY(generations, INTEGER), "0", "", "how many of the lobe's last generations to draw; 0 is none"},
    {KEY(lobe, CHOICE), "right_upper", "", "whose dimensions the tubes have", .words = lobes},
    {KEY(cells, CHOICE), "lining", "", "cells line the tubes, or fill all that is around them", .words = airway_cells},
    {0}};
#undef OWNER

#define OWNER lung_scan_params
static const tela_param scan[] = {
    {KEY(file, PATH), "none", "", "a .nii, .nii.gz or .png file"},
    {KEY(pixel, EITHER), "auto", "um", "edge of a pixel; auto is the file's, which a PNG lacks", TELA_POSITIVE, .words = automatic},
    {KEY(slice, EITHER), "all", "", "take one slice, counted from 0, as a sheet", TELA_WHOLE, 1e9, all},
    {KEY(tissue, VECTOR), "all", "", "[low, high], inclusive: pixel values that have cells", TELA_SIGNED, .words = all, .least = 2, .most = 2},
    {KEY(lesion, VECTOR), "auto", "", "[low, high], inclusive: pixel values that are infected; auto is 1 and above", TELA_SIGNED, .words = automatic, .least = 2, .most = 2},
    {KEY(focus_spacing, NUMBER), "250 um", "um", "distance between foci in a lesion; 5 um infects every cell", TELA_POSITIVE},
    {0}};
#undef OWNER

#define OWNER lung_params
const tela_param lung_param_table[] = {
    {SECTION(tissue), .help = "the sheet or block of 5 um voxels"},
    {SECTION(infection), .help = "where and when the virus arrives"},
    {SECTION(epithelium), .help = "the course of an infected cell", .flags = TELA_LIVE},
    {SECTION(virus), .help = "virions", .flags = TELA_LIVE},
    {SECTION(chemokine), .help = "the signal that calls T cells", .flags = TELA_LIVE},
    {SECTION(interferon), .help = "protection wherever there is chemokine", .flags = TELA_LIVE},
    {SECTION(antibodies), .help = "faster clearance after a delay", .flags = TELA_LIVE},
    {SECTION(t_cells), .help = "the cells that make infected ones kill themselves", .flags = TELA_LIVE},
    {SECTION(airways), .help = "branching tubes, in place of solid tissue"},
    {SECTION(scan), .help = "tissue and lesions from a segmented image"},
    TELA_ADDITIONS(tela_lattice_signal_row),
    {KEY(signal_step, NUMBER), "15 min", "min", "time between moves of the signals; a shorter one makes their grids finer", .min = 1, .max = 1440},
    {0}};
#undef OWNER

const tela_param lung_output_table[] = {
    {"simcov_samples", TELA_PARAM_EITHER, offsetof(lung_params, output.simcov_samples), "never", "min", "time between SIMCoV's snapshots in samples/", TELA_POSITIVE, .words = never},
    {"simcov_sample_size", TELA_PARAM_NUMBER, offsetof(lung_params, output.simcov_sample_size), "5 um", "um", "edge of their voxels, which must divide the grid", TELA_POSITIVE, 1e7},
    {0}};

/* clang-format on */

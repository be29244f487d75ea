/* The lung model's scenario keys, in micrometres and minutes. A step is a minute, so a plain number
 * is per step. */
#ifndef TELA_LUNG_PARAMS_H
#define TELA_LUNG_PARAMS_H

#include <stdbool.h>

#include "models/lung/book.h"
#include "models/lung/names.h"

typedef struct {
    tela_vector size, lung_size;
    const char *lung_model;
} lung_tissue_params;

enum { PLACEMENT_UNIFORM, PLACEMENT_RANDOM };

typedef struct {
    tela_vector position;
    double at;
} lung_site_params;

typedef struct {
    tela_either foci; /* or auto */
    int placement;
    tela_list sites; /* of lung_site_params */
    double virions;
} lung_infection_params;

typedef struct {
    double incubation, expressing, apoptosis;
} lung_epithelium_params;

typedef struct {
    double infectivity, production, clearance, diffusion, floor;
} lung_virus_params;

typedef struct {
    double production, decay, diffusion, floor;
} lung_chemokine_params;

typedef struct {
    double infectivity_factor, production_factor;
} lung_interferon_params;

typedef struct {
    double factor, delay;
} lung_antibody_params;

typedef struct {
    double generation, delay, blood_life, tissue_life, binding, binding_probability;
    bool follow_gradient;
} lung_t_cell_params;

enum { AIRWAY_LINING, AIRWAY_AROUND };

typedef struct {
    int64_t generations;
    int lobe; /* right_upper, right_middle, right_lower, left_upper, left_lower */
    int cells;
} lung_airway_params;

typedef struct {
    const char *file;
    tela_either pixel, slice;   /* or auto, and all */
    tela_vector tissue, lesion; /* [low, high]; a count of 0 for the default */
    double focus_spacing;
} lung_scan_params;

typedef struct {
    tela_either simcov_samples; /* or never */
    double simcov_sample_size;
} lung_output_params;

typedef struct {
    tela_additions added;
    double signal_step;
    lung_tissue_params tissue;
    lung_infection_params infection;
    lung_epithelium_params epithelium;
    lung_virus_params virus;
    lung_chemokine_params chemokine;
    lung_interferon_params interferon;
    lung_antibody_params antibodies;
    lung_t_cell_params t_cells;
    lung_airway_params airways;
    lung_scan_params scan;
    lung_output_params output;
} lung_params;

extern const tela_param lung_param_table[], lung_output_table[];
extern const struct tela_dialect lung_simcov_dialect;

#endif

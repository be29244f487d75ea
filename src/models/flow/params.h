/* The flow model's scenario keys, in SI units. */
#ifndef TELA_FLOW_PARAMS_H
#define TELA_FLOW_PARAMS_H

#include <stdbool.h>

#include "scenario/param.h"

/* The entry of `outlets` that stands for all those without one. */
#define FLOW_REST "rest"

/* Of the file in which SimVascular names a surface's faces. */
#define FLOW_NAMES_SUFFIX ".mdl"

typedef struct {
    tela_vector at, normal;
    double radius;
} flow_cut_params;

typedef struct {
    double radius, length;
    tela_list profile; /* of tela_vector: z and radius */
} flow_tube_params;

typedef struct {
    double radius, length; /* zeros if there is no fork */
    tela_vector branch_radii;
    double branch_length, angle;
} flow_fork_params;

typedef struct {
    const char *surface, *unit;
    tela_list cuts;  /* of flow_cut_params */
    tela_list close; /* of tela_vector */
    flow_tube_params tube;
    flow_fork_params fork;
} flow_geometry_params;

enum { FLOW_WALLS_INTERPOLATED, FLOW_WALLS_STAIRCASE };
enum { FLOW_STORAGE_FP32, FLOW_STORAGE_FP16 };

typedef struct {
    tela_either spacing, time_step, peak_velocity; /* or auto */
    int64_t halvings;
    int collision, walls, storage;
    double magic, smagorinsky, backflow;
} flow_lattice_params;

enum { FLOW_NEWTONIAN, FLOW_CARREAU_YASUDA };

typedef struct {
    double zero_shear_viscosity, time, transition, power;
} flow_thinning_params;

typedef struct {
    double density, viscosity;
    int rheology;
    flow_thinning_params carreau_yasuda;
} flow_blood_params;

typedef struct {
    tela_vector near; /* or none */
    tela_either flow; /* or auto */
    double amplitude, period;
    const char *waveform, *unit;
    int profile;
    tela_either pressure; /* or none */
} flow_inlet_params;

typedef struct {
    double proximal, distal, compliance;
} flow_windkessel_params;

typedef struct {
    tela_vector near; /* or none */
    double pressure, resistance;
    flow_windkessel_params windkessel;
    tela_either exponent; /* or a word, if it is not given */
} flow_outlet_params;

typedef struct {
    tela_vector at;
    double radius;
} flow_patch_params;

typedef struct {
    tela_either convergence; /* or auto */
    flow_geometry_params geometry;
    flow_lattice_params lattice;
    flow_blood_params blood;
    tela_list inlets, outlets, patches; /* by name */
} flow_params;

extern const tela_param flow_param_table[];

#define FLOW_SCHEMA                                                                              \
    {                                                                                            \
        .name = "flow", .summary = "blood in a vessel: its pressure, and the shear on the wall", \
        .params = flow_param_table, .params_size = sizeof(flow_params),                          \
        .preset = "{duration: 10 s}"                                                             \
    }

/* Each gives the entry with a name, or NULL. */
const flow_inlet_params *flow_inlet_entry(const flow_params *params, const char *name);
const flow_outlet_params *flow_outlet_entry(const flow_params *params, const char *name);

#endif

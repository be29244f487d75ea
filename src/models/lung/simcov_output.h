/* The parts of the writer of SIMCoV's files. */
#ifndef TELA_LUNG_SIMCOV_OUTPUT_H
#define TELA_LUNG_SIMCOV_OUTPUT_H

#include <math.h>

#include "models/lung/params.h"
#include "models/writer.h"

#define SIMCOV_CONFIG_FILE "simcov.config"
#define SIMCOV_CONFIG_MARK "; Written by Tela"
#define SIMCOV_LOG_FILE "simcov.log"
#define SIMCOV_SAMPLES_FOLDER "samples"

enum { SIMCOV_SAMPLE_KINDS = 4 };

/* In steps; 0 for never. */
static inline int64_t simcov_sample_period(const lung_params *params)
{
    const tela_either period = params->output.simcov_samples;
    return period.word < 0 ? (int64_t)fmin(fmax(round(period.value), 1), INT32_MAX) : 0;
}

/* In voxels. */
static inline int64_t simcov_sample_edge(const lung_params *params)
{
    return (int64_t)fmax(round(params->output.simcov_sample_size / LUNG_VOXEL_UM), 1);
}

/* Writes simcov.config and simcov.log. */
tela_status simcov_write_options(const tela_writing *run, tela_error *error);

/* Writes the four samples of the state, which is that after step `step`. */
tela_status simcov_write_samples(const tela_writing *run, int64_t step, tela_error *error);

#endif

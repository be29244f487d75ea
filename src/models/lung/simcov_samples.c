/* SIMCoV's snapshots: four legacy VTK files with a byte for each sample. They are written a strip
 * of rows at a time, so their memory does not grow with the grid. */
#include <errno.h>
#include <fcntl.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/file.h"
#include "models/lung/names.h"
#include "models/lung/simcov_output.h"
#include "scenario/scenario.h"

enum { STRIP_POINTS = 1 << 18, STATES = DEAD };

/* Each file is made from one field, and this is the order in which they must be. */
static const struct {
    int field;
    const char *kind, *name;
} kinds[SIMCOV_SAMPLE_KINDS] = {
    {FIELD_CELL_STATE, "epicell", "epicell"},
    {VIRIONS, "virus", "virus"},
    {FIELD_T_CELLS, "tcelltissue", "t-cell-tissue"},
    {CHEMOKINE, "chemokine", "chemokine"},
};

typedef struct {
    const tela_writing *run;
    int64_t edge[3], count[3]; /* voxels to a sample, and samples to the grid */
    int64_t read_rows;         /* of voxels that fit `values` */
    int64_t strip_rows;        /* of samples */
    double chemokine_floor;
    float *values;
    double *sums;     /* one for each sample of a strip, or STATES for the cells */
    uint8_t *bytes;   /* of a strip, for the kind at hand */
    uint8_t *t_cells; /* those of that kind, which hide the chemokine */
    tela_path paths[SIMCOV_SAMPLE_KINDS], partials[SIMCOV_SAMPLE_KINDS];
    int descriptors[SIMCOV_SAMPLE_KINDS];
    int opened;
} sampler;

/* ---- A sample's byte ---- */

/* 0 for none, else 1 to 255 by its logarithm's place between `low` and `high`. */
static uint8_t shade(double level, double low, double high)
{
    if (!(level > 0)) return 0;
    if (level >= high) return 255;
    if (level <= low) return 1;
    return (uint8_t)fmax(floor(255 * log(level / low) / log(high / low)), 1);
}

static uint8_t level_byte(const sampler *self, int field, double mean)
{
    if (field == VIRIONS) return shade(mean, 1, 125000);
    if (field == CHEMOKINE) return shade(mean, self->chemokine_floor, 1);
    return (uint8_t)((mean > 0) + (mean > 0.125) + (mean > 0.25) + (mean > 0.5));
}

static uint8_t commonest_state(const double *counts)
{
    int best = 0;
    for (int i = 1; i < STATES; i++)
        if (counts[i] > counts[best]) best = i;
    return (uint8_t)(counts[best] > 0 ? HEALTHY + best : AIR);
}

/* ---- A strip ---- */

static tela_status read_rows(const sampler *self, int field, int64_t y, int64_t rows, int64_t z,
                             tela_error *error)
{
    const tela_box box = {{0, y, z}, {self->run->lattice->size[0], y + rows, z + 1}};
    return self->run->state.read(self->run->state.from, field, box, 1, self->values, error);
}

/* Adds a row of voxels to the sums of their row of samples. */
static void add_row(const sampler *self, int field, const float *values, int64_t sample_row)
{
    const int64_t first = sample_row * self->count[0];
    for (int64_t sample = first; sample < first + self->count[0]; sample++) {
        for (int64_t i = 0; i < self->edge[0]; i++, values++) {
            if (field != FIELD_CELL_STATE)
                self->sums[sample] += *values;
            else if (*values >= HEALTHY && *values <= DEAD)
                self->sums[sample * STATES + (int)*values - HEALTHY]++;
        }
    }
}

static tela_status average_strip(const sampler *self, int field, int64_t y, int64_t rows, int64_t z,
                                 tela_error *error)
{
    const int64_t *edge = self->edge;
    const int64_t width = self->run->lattice->size[0], samples = rows * self->count[0];
    memset(self->sums, 0,
           (size_t)samples * (field == FIELD_CELL_STATE ? STATES : 1) * sizeof *self->sums);
    for (int64_t layer = z * edge[2]; layer < (z + 1) * edge[2]; layer++) {
        for (int64_t done = 0; done < rows * edge[1]; done += self->read_rows) {
            const int64_t left = rows * edge[1] - done;
            const int64_t count = left < self->read_rows ? left : self->read_rows;
            TELA_TRY(read_rows(self, field, y * edge[1] + done, count, layer, error));
            for (int64_t row = 0; row < count; row++)
                add_row(self, field, self->values + row * width, (done + row) / edge[1]);
        }
    }
    const double voxels = (double)(edge[0] * edge[1] * edge[2]);
    for (int64_t i = 0; i < samples; i++)
        self->bytes[i] = field == FIELD_CELL_STATE
                             ? commonest_state(self->sums + i * STATES)
                             : level_byte(self, field, self->sums[i] / voxels);
    return TELA_OK;
}

/* The same where a sample is a voxel, which is the usual case and the largest. */
static tela_status copy_strip(const sampler *self, int field, int64_t y, int64_t rows, int64_t z,
                              tela_error *error)
{
    TELA_TRY(read_rows(self, field, y, rows, z, error));
    const int64_t samples = rows * self->count[0];
    const float *values = self->values;
    uint8_t *bytes = self->bytes;
    if (field == FIELD_CELL_STATE) {
        for (int64_t i = 0; i < samples; i++) bytes[i] = (uint8_t)values[i];
        return TELA_OK;
    }
    memset(bytes, 0, (size_t)samples);
    for (int64_t i = 0; i < samples; i++)
        if (values[i] > 0) bytes[i] = level_byte(self, field, values[i]);
    return TELA_OK;
}

static tela_status write_strip(const sampler *self, int64_t y, int64_t rows, int64_t z,
                               tela_error *error)
{
    const size_t samples = (size_t)(rows * self->count[0]);
    uint8_t *bytes = self->bytes, *t_cells = self->t_cells;
    for (int kind = 0; kind < SIMCOV_SAMPLE_KINDS; kind++) {
        const int field = kinds[kind].field;
        TELA_TRY((self->edge[0] == 1 ? copy_strip : average_strip)(self, field, y, rows, z, error));
        if (field == FIELD_T_CELLS) memcpy(t_cells, bytes, samples);
        if (field == CHEMOKINE)
            for (size_t i = 0; i < samples; i++) bytes[i] = t_cells[i] ? 0 : bytes[i];
        if (!tela_file_put(self->descriptors[kind], bytes, samples))
            return tela_file_fail(error, "write", self->paths[kind].text);
    }
    return TELA_OK;
}

/* ---- The files ---- */

static tela_status start_file(sampler *self, int kind, int64_t step, tela_error *error)
{
    tela_path *path = &self->paths[kind];
    TELA_TRY(tela_path_format(path, error, "%s/" SIMCOV_SAMPLES_FOLDER "/sample_%s_%" PRId64 ".vtk",
                              self->run->folder, kinds[kind].kind, step));
    TELA_TRY(tela_path_format(&self->partials[kind], error, "%s" TELA_PARTIAL, path->text));
    self->descriptors[kind] =
        open(self->partials[kind].text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (self->descriptors[kind] < 0) return tela_file_fail(error, "write", path->text);
    self->opened++;

    const int64_t *count = self->count;
    const double spacing = (double)self->edge[0] * LUNG_VOXEL_UM;
    char header[512];
    (void)snprintf(header, sizeof header,
                   "# vtk DataFile Version 4.2\n"
                   "Tela's %s after step %" PRId64 "\n"
                   "BINARY\n"
                   "DATASET STRUCTURED_POINTS\n"
                   "DIMENSIONS %" PRId64 " %" PRId64 " %" PRId64 "\n"
                   "SPACING %.0f %.0f %.0f\n"
                   "ORIGIN 0 0 0\n"
                   "CELL_DATA %" PRId64 "\n"
                   "SCALARS %s unsigned_char\n"
                   "LOOKUP_TABLE default\n",
                   kinds[kind].name, step, count[0] + 1, count[1] + 1, count[2] + 1, spacing,
                   spacing, spacing, count[0] * count[1] * count[2], kinds[kind].name);
    if (!tela_file_put(self->descriptors[kind], header, strlen(header)))
        return tela_file_fail(error, "write", path->text);
    return TELA_OK;
}

static double chemokine_floor_at(const tela_config *config, int64_t step)
{
    const lung_params *params = config->params;
    for (int i = 0; i < config->event_count && tela_step_at(config->events[i].at, 60) <= step; i++)
        params = config->events[i].params;
    return fmax(params->chemokine.floor, FLT_MIN);
}

static tela_status prepare(sampler *self, const tela_writing *run, int64_t step, tela_error *error)
{
    const tela_lattice *lattice = run->lattice;
    self->run = run;
    self->chemokine_floor = chemokine_floor_at(run->config, step);
    for (int axis = 0; axis < 3; axis++) {
        self->edge[axis] = axis < lattice->dimensions ? simcov_sample_edge(run->config->params) : 1;
        self->count[axis] = lattice->size[axis] / self->edge[axis];
    }
    self->read_rows = 1 + STRIP_POINTS / lattice->size[0];
    self->strip_rows = (self->read_rows + self->edge[1] - 1) / self->edge[1];
    const size_t samples = (size_t)(self->strip_rows * self->count[0]);
    self->values = calloc((size_t)(self->read_rows * lattice->size[0]), sizeof *self->values);
    self->sums = calloc(self->edge[0] > 1 ? samples * STATES : 1, sizeof *self->sums);
    self->bytes = calloc(samples, 2);
    if (!self->values || !self->sums || !self->bytes)
        return tela_out_of_memory(error, "the samples");
    self->t_cells = self->bytes + samples;

    tela_path folder;
    TELA_TRY(tela_path_format(&folder, error, "%s/" SIMCOV_SAMPLES_FOLDER, run->folder));
    if (mkdir(folder.text, 0777) != 0 && errno != EEXIST)
        return tela_file_fail(error, "create the folder", folder.text);
    for (int kind = 0; kind < SIMCOV_SAMPLE_KINDS; kind++)
        TELA_TRY(start_file(self, kind, step, error));
    return TELA_OK;
}

static tela_status write_strips(const sampler *self, tela_error *error)
{
    for (int64_t z = 0; z < self->count[2]; z++) {
        for (int64_t y = 0; y < self->count[1]; y += self->strip_rows) {
            const int64_t left = self->count[1] - y;
            TELA_TRY(
                write_strip(self, y, left < self->strip_rows ? left : self->strip_rows, z, error));
        }
    }
    return TELA_OK;
}

tela_status simcov_write_samples(const tela_writing *run, int64_t step, tela_error *error)
{
    sampler *self = calloc(1, sizeof *self);
    if (!self) return tela_out_of_memory(error, "the samples");
    tela_status status = prepare(self, run, step, error);
    if (status == TELA_OK) status = write_strips(self, error);
    for (int kind = 0; kind < self->opened; kind++) {
        const char *path = self->paths[kind].text;
        if (close(self->descriptors[kind]) != 0 && status == TELA_OK)
            status = tela_file_fail(error, "write", path);
        status = tela_file_publish(self->partials[kind].text, path, status, error);
    }
    free(self->values);
    free(self->sums);
    free(self->bytes);
    free(self);
    return status;
}

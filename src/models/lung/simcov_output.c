/* When SIMCoV's files are written, and simcov.stats. */
#include "models/lung/simcov_output.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "formats/file.h"
#include "models/lung/names.h"
#include "models/lung/simcov.h"

#define STATS_FILE "simcov.stats"

enum { BLOCK_BYTES = 1 << 16, LONGEST_ROW = 256, USUAL_ROW = 70 };

typedef struct {
    tela_writing run;
    tela_path path;
    int descriptor;
    off_t bytes;
    int64_t rows;    /* of the series that are dealt with */
    int64_t sampled; /* the steps done at the last samples */
    char block[BLOCK_BYTES];
} simcov_writer;

static double voxel_count(const tela_lattice *lattice)
{
    return (double)lattice->size[0] * (double)lattice->size[1] * (double)lattice->size[2];
}

static tela_status check(const tela_writing *run, double *disk_bytes, tela_error *error)
{
    const lung_params *params = run->config->params;
    const int64_t edge = simcov_sample_edge(params);
    double samples = voxel_count(run->lattice);
    for (int axis = 0; axis < run->lattice->dimensions; axis++) {
        if (run->lattice->size[axis] % edge != 0)
            return tela_config_fail(run->config, "output.simcov_sample_size", error,
                                    "a sample of %" PRId64
                                    " voxels does not divide the grid's %" PRId64
                                    " along %c; choose one that divides every side",
                                    edge, run->lattice->size[axis], "xyz"[axis]);
        samples /= (double)edge;
    }
    const int64_t period = simcov_sample_period(params);
    const int64_t times = period > 0 && run->steps > 0 ? 1 + (run->steps + period - 2) / period : 0;
    *disk_bytes = (double)run->rows * USUAL_ROW + (double)times * SIMCOV_SAMPLE_KINDS * samples;
    return TELA_OK;
}

/* ---- simcov.stats ---- */

/* Appends all of the rows or none. */
static tela_status append(simcov_writer *writer, const char *rows, size_t length, tela_error *error)
{
    if (tela_file_put(writer->descriptor, rows, length)) {
        writer->bytes += (off_t)length;
        return TELA_OK;
    }
    const tela_status status = tela_file_fail(error, "write", writer->path.text);
    if (ftruncate(writer->descriptor, writer->bytes) != 0)
        tela_error_prefix(error, "the last row may be cut short: ");
    return status;
}

static size_t format_row(const double *row, double voxels, char *text)
{
    const double infected =
        row[COLUMN_INCUBATING] + row[COLUMN_EXPRESSING] + row[COLUMN_APOPTOTIC] + row[COLUMN_DEAD];
    const int length = snprintf(
        text, LONGEST_ROW, "%lld\t%lld\t%lld\t%lld\t%lld\t%lld\t%lld\t%.2e\t%.2e\t%.2e\t%.2f\n",
        llround(row[COLUMN_TIME]) - 1, llround(row[COLUMN_INCUBATING]),
        llround(row[COLUMN_EXPRESSING]), llround(row[COLUMN_APOPTOTIC]), llround(row[COLUMN_DEAD]),
        llround(row[COLUMN_T_CELLS_BLOOD]), llround(row[COLUMN_T_CELLS_TISSUE]),
        row[COLUMN_CHEMOKINE] / voxels, row[COLUMN_VIRIONS], row[COLUMN_AFFECTED],
        100 * infected / voxels);
    return length > 0 && length < LONGEST_ROW ? (size_t)length : 0;
}

static tela_status flush_stats(simcov_writer *writer, tela_error *error)
{
    const tela_series *series = writer->run.series;
    const double voxels = voxel_count(writer->run.lattice);
    while (writer->rows < series->rows) {
        size_t length = 0;
        int64_t row = writer->rows;
        for (; row < series->rows && length + LONGEST_ROW <= BLOCK_BYTES; row++)
            length +=
                format_row(series->values + row * series->columns, voxels, writer->block + length);
        TELA_TRY(append(writer, writer->block, length, error));
        writer->rows = row;
    }
    return TELA_OK;
}

/* ---- The hooks ---- */

static tela_status open_files(const tela_writing *run, void **opened, tela_error *error)
{
    static const char header[] =
        "# time\tincb\texpr\tapop\tdead\ttvas\tttis\tchem\tvirs\tchempts\t%infct\n";
    simcov_writer *writer = calloc(1, sizeof *writer);
    *opened = writer;
    if (!writer) return tela_out_of_memory(error, STATS_FILE);
    writer->run = *run;
    writer->descriptor = -1;
    writer->rows = 1; /* SIMCoV has none for time zero */
    TELA_TRY(tela_path_format(&writer->path, error, "%s/" STATS_FILE, run->folder));
    TELA_TRY(tela_file_write(writer->path.text, header, strlen(header), error));
    writer->bytes = (off_t)strlen(header);
    writer->descriptor = open(writer->path.text, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (writer->descriptor < 0) return tela_file_fail(error, "write", writer->path.text);
    return run->config->imported ? simcov_write_options(run, error) : TELA_OK;
}

/* Samples follow steps 0, period, 2 period and so on, each of which is one more step done. */
static int64_t steps_to_wait(const void *opened, int64_t done)
{
    const simcov_writer *writer = opened;
    const int64_t period = simcov_sample_period(writer->run.config->params);
    return period > 0 ? period - (done + period - 1) % period : INT64_MAX;
}

static tela_status record(void *opened, int64_t done, bool is_last, tela_error *error)
{
    simcov_writer *writer = opened;
    TELA_TRY(flush_stats(writer, error));
    const int64_t period = simcov_sample_period(writer->run.config->params);
    if (period == 0 || done == writer->sampled || !(is_last || (done - 1) % period == 0))
        return TELA_OK;
    writer->sampled = done;
    return simcov_write_samples(&writer->run, done - 1, error);
}

static tela_status close_files(void *opened, tela_error *error)
{
    simcov_writer *writer = opened;
    tela_status status = TELA_OK;
    if (writer && writer->descriptor >= 0) {
        status = flush_stats(writer, error);
        if (close(writer->descriptor) != 0 && status == TELA_OK)
            status = tela_file_fail(error, "write", writer->path.text);
    }
    free(writer);
    return status;
}

static const tela_own_files files[] = {
    {".", STATS_FILE},
    {".", STATS_FILE TELA_PARTIAL},
    {".", SIMCOV_LOG_FILE},
    {".", SIMCOV_CONFIG_FILE, SIMCOV_CONFIG_MARK},
    {SIMCOV_SAMPLES_FOLDER, "sample_epicell_*[0-9].vtk", NULL, true},
    {SIMCOV_SAMPLES_FOLDER, "sample_virus_*[0-9].vtk", NULL, true},
    {SIMCOV_SAMPLES_FOLDER, "sample_chemokine_*[0-9].vtk", NULL, true},
    {SIMCOV_SAMPLES_FOLDER, "sample_tcelltissue_*[0-9].vtk", NULL, true},
    {SIMCOV_SAMPLES_FOLDER, "sample_*.vtk" TELA_PARTIAL},
    {0}};

const tela_writer lung_simcov_writer = {files,         check,  open_files,
                                        steps_to_wait, record, close_files};

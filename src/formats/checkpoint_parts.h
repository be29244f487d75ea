/* What the writer and the reader of checkpoints share. */
#ifndef TELA_FORMATS_CHECKPOINT_PARTS_H
#define TELA_FORMATS_CHECKPOINT_PARTS_H

#include "formats/checkpoint.h"
#include "formats/hdf5_file.h"

enum { CHECKPOINT_SEAL_BYTES = 512 }; /* HDF5's user block */

/* A series is two datasets, whose names end like this. */
#define CHECKPOINT_ROWS "/rows"
#define CHECKPOINT_COLUMNS "/columns"

/* Writes the seal of a file that HDF5 has closed. */
tela_status checkpoint_seal(const tela_hdf5_file *file, tela_error *error);

/* As tela_checkpoint_open. */
tela_status checkpoint_verify(const char *path, bool *damaged, tela_error *error);

hid_t checkpoint_number_type(tela_number_type type);

/* Laid out as in memory. The caller closes it, unless it is negative for a failure. */
hid_t checkpoint_record_type(const tela_table *table);

/* How many records take about `bytes`. At least one. */
static inline size_t checkpoint_records_in(const tela_table *table, size_t bytes)
{
    return bytes > table->record_bytes ? bytes / table->record_bytes : 1;
}

#endif

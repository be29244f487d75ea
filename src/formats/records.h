/* State in its canonical form: tables of records, which say nothing of how a model lays them out.
 * Checkpoints hold these, and ranks hand them over when their boxes change. */
#ifndef TELA_FORMATS_RECORDS_H
#define TELA_FORMATS_RECORDS_H

#include "core/status.h"

typedef enum {
    TELA_UINT8,
    TELA_UINT16,
    TELA_UINT32,
    TELA_INT32,
    TELA_INT64,
    TELA_FLOAT32,
    TELA_FLOAT64
} tela_number_type;

typedef struct {
    const char *name;
    size_t offset, bytes; /* it is an array if that is more than one number */
    tela_number_type type;
} tela_member;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TELA_MEMBER(record, name, type) \
#name, offsetof(record, name), sizeof(((record *)0)->name), TELA_##type
/* NOLINTEND(bugprone-macro-parentheses) */

/* A record starts with `int32_t at[3]`, a point of the lattice, and belongs to the rank that owns
 * that point. Stored members are found by name, and one that a file lacks is read as zeros. */
typedef struct {
    const char *name;
    size_t record_bytes;
    const tela_member *members; /* ends with a NULL name */
    bool everywhere;            /* but this table has one record, with no place, for every rank */
} tela_table;

/* Whether its real numbers are all of a size that a run could reach. */
bool tela_record_is_finite(const tela_table *table, const void *record);

/* About the most that is put at once, which bounds the buffers on both sides. */
enum { TELA_BATCH_BYTES = 2 << 20 };

/* Takes records of table number `table`, in any order and any number at a time. They are in the
 * host's memory, and last only for the call. */
typedef struct {
    tela_status (*put)(void *context, int table, const void *records, int64_t count,
                       tela_error *error);
    void *context;
} tela_sink;

/* Gathers single records into batches for a sink. It starts as {sink}. */
typedef struct {
    tela_sink sink;
    int table;
    int64_t count;
    char *records;
} tela_outbox;

tela_status tela_outbox_post(tela_outbox *box, int table, const void *record, size_t bytes,
                             tela_error *error);

/* Takes the status so far, and if all is well puts what is left. Either way it frees the box. */
tela_status tela_outbox_close(tela_outbox *box, tela_status status, tela_error *error);

/* Puts all its records into a sink. It can do so only once. */
typedef struct {
    tela_status (*pour)(void *context, tela_sink sink, tela_error *error);
    void *context;
} tela_source;

#endif

#include "formats/series.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/hash.h"

/* The one that holds `name`, or else the free one where it belongs. */
static int *slot_of(const tela_series *series, const char *name)
{
    uint64_t hash = 0;
    for (const char *at = name; *at; at++) hash = tela_hash(hash, (unsigned char)*at);
    for (;; hash++) {
        int *slot = &series->slots[hash % (uint64_t)series->slot_count];
        if (*slot == 0 || strcmp(series->names[*slot - 1], name) == 0) return slot;
    }
}

void tela_series_reindex(tela_series *series)
{
    if (!series->slots) return;
    memset(series->slots, 0, (size_t)series->slot_count * sizeof *series->slots);
    for (int column = 0; column < series->columns; column++)
        *slot_of(series, series->names[column]) = 1 + column;
}

/* For one more name. At least half of the slots stay free. */
static tela_status make_room(tela_series *series, tela_error *error)
{
    if (2 * series->columns < series->slot_count) return TELA_OK;
    const int room = 2 * series->columns + 64;
    char **names = realloc(series->names, (size_t)room * sizeof *names);
    if (!names) return tela_out_of_memory(error, "the series");
    series->names = names;
    int *slots = realloc(series->slots, 2 * (size_t)room * sizeof *slots);
    if (!slots) return tela_out_of_memory(error, "the series");
    series->slots = slots;
    series->slot_count = 2 * room;
    tela_series_reindex(series);
    return TELA_OK;
}

tela_status tela_series_add_column(tela_series *series, tela_error *error, const char *format, ...)
{
    char name[256];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= (int)sizeof name)
        return tela_fail(error, TELA_BAD_INPUT, "the column name \"%.40s...\" is too long", name);
    if (tela_series_find(series, name) >= 0)
        return tela_fail(error, TELA_BAD_INPUT, "two columns would be named \"%s\"", name);

    TELA_TRY(make_room(series, error));
    series->names[series->columns] = strdup(name);
    if (!series->names[series->columns]) return tela_out_of_memory(error, "the series");
    *slot_of(series, name) = 1 + series->columns;
    series->columns++;
    return TELA_OK;
}

tela_status tela_series_add_row(tela_series *series, double **row, tela_error *error)
{
    const size_t row_bytes = (size_t)series->columns * sizeof(double);
    if (series->rows == series->capacity) {
        const int64_t capacity = 2 * series->capacity + 256;
        double *values = realloc(series->values, (size_t)capacity * row_bytes);
        if (!values) return tela_out_of_memory(error, "the series");
        series->values = values;
        series->capacity = capacity;
    }
    *row = memset(series->values + series->rows * series->columns, 0, row_bytes);
    series->rows++;
    return TELA_OK;
}

int tela_series_find(const tela_series *series, const char *name)
{
    if (series->slots) return *slot_of(series, name) - 1;
    for (int column = 0; column < series->columns; column++)
        if (strcmp(series->names[column], name) == 0) return column;
    return -1;
}

void tela_series_free(tela_series *series)
{
    for (int column = 0; column < series->columns; column++) free(series->names[column]);
    free(series->names);
    free(series->slots);
    free(series->values);
    *series = (tela_series){0};
}

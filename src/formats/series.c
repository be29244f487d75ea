#include "formats/series.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

    char **names = realloc(series->names, (size_t)(series->columns + 1) * sizeof *names);
    if (!names) return tela_out_of_memory(error, "the series");
    series->names = names;
    names[series->columns] = strdup(name);
    if (!names[series->columns]) return tela_out_of_memory(error, "the series");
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
    for (int column = 0; column < series->columns; column++)
        if (strcmp(series->names[column], name) == 0) return column;
    return -1;
}

void tela_series_free(tela_series *series)
{
    for (int column = 0; column < series->columns; column++) free(series->names[column]);
    free(series->names);
    free(series->values);
    *series = (tela_series){0};
}

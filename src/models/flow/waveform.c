#include "models/flow/waveform.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/number.h"
#include "formats/file.h"
#include "scenario/encoding.h"
#include "scenario/units.h"

#define BLANKS " \t"
#define SEPARATORS ",;\t"

typedef struct {
    flow_waveform *waveform;
    flow_knot units;
    bool has_header;
    int rows; /* of the file, with any header, but without comments or empty lines */
} waveform_reader;

/* ---- The header ---- */

/* One of the unit that a column's name ends with, in `wanted`; or NaN. The name may be
 * "flow_mL_s", "flow (mL/s)" or "flow [mL/s]". */
static double unit_of_column(tela_phrase name, const char *wanted)
{
    for (char *mark = strpbrk(name.text, "_([ "); mark; mark = strpbrk(mark + 1, "_([ ")) {
        tela_phrase unit = tela_excerpt(mark + 1, strcspn(mark + 1, ")]\""));
        for (char *bar = strchr(unit.text, '_'); bar; bar = strchr(bar, '_')) *bar = '/';
        const double size = tela_unit_convert(1, unit.text, wanted);
        if (!isnan(size)) return size;
    }
    return NAN;
}

static tela_status read_header(waveform_reader *reader, const char *line, tela_error *error)
{
    const size_t split = strcspn(line, strpbrk(line, SEPARATORS) ? SEPARATORS : BLANKS);
    const char *second = line + split + strspn(line + split, SEPARATORS BLANKS);
    const size_t length = strcspn(second, SEPARATORS);
    reader->units = (flow_knot){unit_of_column(tela_excerpt(line, split), "s"),
                                unit_of_column(tela_excerpt(second, length), "m^3/s")};
    reader->has_header = true;
    const bool has_more = second[length + strspn(second + length, SEPARATORS BLANKS)] != '\0';
    if (!isnan(reader->units.time) && !isnan(reader->units.flow) && !has_more) return TELA_OK;
    return tela_fail(error, TELA_BAD_INPUT,
                     "the header %s must name two columns, a time and a flow, each with its unit; "
                     "write it as time_s,flow_mL_s",
                     tela_quote(line).text);
}

/* ---- Rows ---- */

/* Returns what follows the number and its separator, or NULL. */
static const char *read_cell(const char *at, double *value)
{
    const bool quoted = *at == '"';
    const char *end = tela_number_read(at + quoted, value);
    if (!end || (quoted && *end++ != '"')) return NULL;
    at = end + strspn(end, BLANKS);
    if (*at == ',' || *at == ';') at += 1 + strspn(at + 1, BLANKS);
    return at > end || !*at ? at : NULL;
}

static tela_status read_line(waveform_reader *reader, const char *line, tela_error *error)
{
    flow_waveform *waveform = reader->waveform;
    const int64_t count = waveform->knots.count;
    flow_knot row = {0, 0};
    const char *rest = read_cell(line, &row.time);
    if (!rest && count == 0 && !reader->has_header) return read_header(reader, line, error);
    if (rest) rest = read_cell(rest, &row.flow);
    const flow_knot knot = {row.time * reader->units.time, row.flow * reader->units.flow};
    if (!rest || *rest || !isfinite(knot.time) || !isfinite(knot.flow))
        return tela_fail(error, TELA_BAD_INPUT,
                         "%s is not a time and a flow; give two numbers with decimal points, as in "
                         "0.25,4.5",
                         tela_quote(line).text);
    if (count == 0 || knot.time > waveform->knots.at[count - 1].time)
        return TELA_APPEND(&waveform->knots, knot, "a waveform", error);

    /* SimVascular's first line may count the others, and the harmonics to keep. */
    if (count == 1 && !reader->has_header && waveform->knots.at[0].time == reader->rows - 1) {
        reader->has_header = true;
        waveform->knots.at[0] = knot;
        return TELA_OK;
    }
    return tela_fail(
        error, TELA_BAD_INPUT, "the time %g is not after that of the row before; %s", row.time,
        count == 1 && !reader->has_header ? "if that row counts the others, mend it or take it out"
                                          : "give one period, in order");
}

/* Turns comments into blanks, and counts the lines that hold anything more. */
static int strip_comments(char *text)
{
    int rows = 0;
    for (char *line = text; *line;) {
        const size_t length = strcspn(line, "\n"), kept = strcspn(line, "#\n");
        memset(line + kept, ' ', length - kept);
        rows += strspn(line, SEPARATORS BLANKS) < length;
        line += length + (line[length] != '\0');
    }
    return rows;
}

static tela_status read_lines(waveform_reader *reader, char *text, const char *path,
                              tela_error *error)
{
    reader->rows = strip_comments(text);
    for (int number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\n");
        text = end + (*end != '\0');
        while (end > line && strchr(SEPARATORS BLANKS, end[-1])) end--;
        *end = '\0';
        if (end == line) continue;
        const tela_status status = read_line(reader, line + strspn(line, BLANKS), error);
        if (status == TELA_OK) continue;
        tela_error_prefix(error, "%.200s:%d: ", path, number);
        return status;
    }
    return TELA_OK;
}

/* ---- The whole ---- */

static tela_status summarise(flow_waveform *waveform, const char *path, tela_error *error)
{
    flow_knot *knots = waveform->knots.at;
    const int64_t count = waveform->knots.count;
    if (count < 2)
        return tela_fail(error, TELA_BAD_INPUT,
                         "\"%.200s\" has fewer than two rows; give the flow from the start of a "
                         "period to its end",
                         path);
    double volume = 0;
    for (int64_t i = 1; i < count; i++)
        volume += (knots[i].time - knots[i - 1].time) * (knots[i].flow + knots[i - 1].flow) / 2;
    for (int64_t i = count - 1; i >= 0; i--) {
        knots[i].time -= knots[0].time;
        waveform->peak = fmax(waveform->peak, fabs(knots[i].flow));
    }
    waveform->period = knots[count - 1].time;
    const double mean = volume / waveform->period;
    if (!isfinite(mean) || !isfinite(waveform->period))
        return tela_fail(error, TELA_BAD_INPUT, "the numbers in \"%.200s\" are too large", path);
    waveform->mean = fabs(mean) > 1e-6 * waveform->peak ? fabs(mean) : 0;
    waveform->turned = waveform->mean > 0 && mean < 0;
    for (int64_t i = 0; waveform->turned && i < count; i++) knots[i].flow = -knots[i].flow;
    return TELA_OK;
}

tela_status flow_waveform_read(const char *path, double unit, flow_waveform *waveform,
                               tela_error *error)
{
    tela_text bytes = {0}, text = {0};
    tela_status status = tela_file_text(path, &bytes, error);
    tela_text_add_clean(&text, bytes.data ? bytes.data : "", bytes.length);
    if (status == TELA_OK && (bytes.failed || text.failed))
        status = tela_out_of_memory(error, "a waveform");
    if (status == TELA_OK && text.data && strlen(text.data) < text.length)
        status = tela_fail(error, TELA_BAD_INPUT, "\"%.200s\" is not text; save it as CSV", path);
    waveform_reader reader = {waveform, .units = {1, unit}};
    if (status == TELA_OK && text.data) status = read_lines(&reader, text.data, path, error);
    tela_text_free(&text);
    tela_text_free(&bytes);
    return status == TELA_OK ? summarise(waveform, path, error) : status;
}

double flow_waveform_at(const flow_waveform *waveform, double time_s)
{
    const flow_knot *knots = waveform->knots.at;
    const double time = time_s - floor(time_s / waveform->period) * waveform->period;
    int64_t low = 0, high = waveform->knots.count - 1;
    while (high - low > 1) {
        const int64_t middle = (low + high) / 2;
        *(knots[middle].time <= time ? &low : &high) = middle;
    }
    const double share = (time - knots[low].time) / (knots[high].time - knots[low].time);
    return knots[low].flow + share * (knots[high].flow - knots[low].flow);
}

void flow_waveform_free(flow_waveform *waveform)
{
    free(waveform->knots.at);
    *waveform = (flow_waveform){0};
}

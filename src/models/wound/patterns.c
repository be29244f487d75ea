#include "models/wound/patterns.h"

#include <math.h>
#include <string.h>

static const double slack_h = 1e-6;
static const double judged_from_h = 14 * 24;

/* A column of the series. Its rise is 0 at the first row and 1 at the maximum. */
typedef struct {
    const tela_series *series;
    int64_t rows; /* 0 if there is nothing to measure */
    int column;
    double first, height; /* `height` is NaN if the column never rises, and so is every rise */
    double crest;         /* the rise above which a row counts towards the peak */
} curve;

static double time_at(curve c, int64_t row)
{
    return tela_series_at(c.series, row, 0);
}

static double value_at(curve c, int64_t row)
{
    return tela_series_at(c.series, row, c.column);
}

static double rise_of(curve c, double value)
{
    return (value - c.first) / c.height;
}

/* fmax and fmin pass over NaN, so these two give NaN only if no row is that late. */
static double most_from(curve c, double from_h)
{
    double most = NAN;
    for (int64_t row = 0; row < c.rows; row++)
        if (time_at(c, row) >= from_h - slack_h) most = fmax(most, value_at(c, row));
    return most;
}

static double least_from(curve c, double from_h)
{
    double least = NAN;
    for (int64_t row = 0; row < c.rows; row++)
        if (time_at(c, row) >= from_h - slack_h) least = fmin(least, value_at(c, row));
    return least;
}

static curve column_of(const tela_series *series, const char *name)
{
    curve c = {.series = series, .column = tela_series_find(series, name), .height = NAN};
    if (c.column < 0 || series->rows == 0) return c;
    c.rows = series->rows;
    c.first = value_at(c, 0);
    const double most = most_from(c, 0);
    if (most > c.first) c.height = most - c.first;
    /* These two are nearly flat on top, so only their very top locates the peak. */
    c.crest = strcmp(name, "collagen") == 0 || strcmp(name, "hyaluronan") == 0 ? 0.99 : 0.9;
    return c;
}

/* The same as a response to injury, of which a healthy control has none. */
static curve response_of(const tela_series *series, const char *name)
{
    if (most_from(column_of(series, "damaged_mm3"), 0) > 0) return column_of(series, name);
    return (curve){.series = series, .height = NAN};
}

/* The hours that a row stands for, so that closely spaced rows do not outvote the others. */
static double span_h(curve c, int64_t row)
{
    const int64_t before = row > 0 ? row - 1 : row;
    const int64_t after = row + 1 < c.rows ? row + 1 : row;
    return (time_at(c, after) - time_at(c, before)) / (double)(after - before);
}

static double peak_h(curve c)
{
    if (isnan(c.height)) return NAN;
    double weights = 0, weighted_h = 0;
    for (int64_t row = 0; row < c.rows; row++) {
        const double weight = fmax(0, rise_of(c, value_at(c, row)) - c.crest) * span_h(c, row);
        weights += weight;
        weighted_h += weight * time_at(c, row);
    }
    return weights > 0 ? weighted_h / weights : NAN;
}

double wound_peak_h(const tela_series *series, const char *column)
{
    return peak_h(response_of(series, column));
}

/* ---- What a criterion can measure. Each takes a curve and one number. ---- */

static double reaches(curve c, double rise)
{
    for (int64_t row = 0; row < c.rows; row++)
        if (rise_of(c, value_at(c, row)) >= rise) return time_at(c, row);
    return NAN;
}

static double peak_after(curve c, double origin_h)
{
    return peak_h(c) - origin_h;
}

/* Between rows, on the straight line that joins them. */
static double rise_at(curve c, double at_h)
{
    for (int64_t row = 1; row < c.rows; row++) {
        const double from_h = time_at(c, row - 1), to_h = time_at(c, row);
        if (!(from_h <= at_h && at_h <= to_h && from_h < to_h)) continue;
        const double share = (at_h - from_h) / (to_h - from_h);
        return rise_of(c, (1 - share) * value_at(c, row - 1) + share * value_at(c, row));
    }
    return NAN;
}

static double rise_before_peak(curve c, double before_h)
{
    return rise_at(c, peak_h(c) - before_h);
}

static double rise_from(curve c, double from_h)
{
    return rise_of(c, most_from(c, from_h));
}

static double peak_from_leukocytes(curve c, double unused)
{
    (void)unused;
    const double neutrophils_h = wound_peak_h(c.series, "wound_neutrophils");
    const double macrophages_h = wound_peak_h(c.series, "wound_macrophages");
    if (isnan(neutrophils_h) || isnan(macrophages_h)) return NAN;
    return fabs(peak_after(c, fmax(neutrophils_h, macrophages_h)));
}

typedef struct {
    const char *name, *unit;
    double (*measure)(curve c, double argument);
    double argument;
    double low, high;
} criterion;

#define AT_MOST(high) -INFINITY, (high)
#define AT_LEAST(low) (low), INFINITY
#define ONSET "onset", "h", reaches, 0.1
#define PEAK "peak", "h", peak_after, 0

/* After Table 6.8 of Seekhao 2019. */
static const struct pattern {
    const char *claim, *column;
    criterion criteria[TELA_MOST_MEASURES];
} patterns[PATTERNS] = {
    {"Neutrophils arrive within hours", "wound_neutrophils", {{ONSET, AT_MOST(8)}}},
    {"Neutrophils peak on day 1 or 2", "wound_neutrophils", {{PEAK, 12, 48}}},
    {"Neutrophils are well down by day 4",
     "wound_neutrophils",
     {{"rise on day 4", "", rise_at, 96, AT_MOST(0.5)}}},
    {"Macrophages peak between days 2 and 4", "wound_macrophages", {{PEAK, 48, 96}}},
    {"Fibroblasts start to divide around day 1",
     "divisions",
     {{"first 1 % of divisions", "h", reaches, 0.01, 12, 36}}},
    {"Few extra fibroblasts stay for the second week",
     "wound_fibroblasts",
     {{"top rise from day 7", "", rise_from, 168, AT_MOST(0.4)}}},
    {"Hyaluronan appears near day 3, peaks near day 5 and has fallen by day 7",
     "hyaluronan",
     {{ONSET, 48, 96},
      {PEAK, 96, 144},
      {"top rise from day 7", "", rise_from, 168, AT_MOST(0.85)}}},
    {"Hyaluronan peaks close to the inflammatory cells",
     "hyaluronan",
     {{"gap to their later peak", "h", peak_from_leukocytes, 0, AT_MOST(48)}}},
    {"Hyaluronan never exceeds its healthy level",
     "hyaluronan",
     {{"maximum", "", most_from, 0, AT_MOST(1)}}},
    {"Collagen starts slowly, climbs, then levels off",
     "collagen",
     {{"rise on day 2", "", rise_at, 48, AT_MOST(0.1)},
      {"rise 12 h before the peak", "", rise_before_peak, 12, AT_LEAST(0.9)}}},
    {"Collagen appears near day 3 and peaks near day 5",
     "collagen",
     {{ONSET, 48, 96}, {PEAK, 96, 144}}},
    {"Collagen then stays above its healthy level",
     "collagen",
     {{"least from day 4.5", "", least_from, 108, AT_LEAST(1)}}},
};

static tela_check judge(const tela_series *series, const struct pattern *pattern)
{
    const curve c = response_of(series, pattern->column);
    tela_check check = {.claim = pattern->claim, .met = true};
    for (int i = 0; i < TELA_MOST_MEASURES && pattern->criteria[i].name; i++) {
        const criterion *wanted = &pattern->criteria[i];
        const double value = wanted->measure(c, wanted->argument);
        const bool met = value >= wanted->low && value <= wanted->high;
        check.measures[check.measure_count++] =
            (tela_measure){wanted->name, wanted->unit, value, wanted->low, wanted->high, met};
        check.met = check.met && met;
    }
    return check;
}

int wound_judge_patterns(const tela_series *series, tela_check *checks)
{
    const double end_h = series->rows > 0 ? tela_series_at(series, series->rows - 1, 0) : 0;
    if (end_h < judged_from_h - slack_h) return 0;
    for (int i = 0; i < PATTERNS; i++) checks[i] = judge(series, &patterns[i]);
    return PATTERNS;
}

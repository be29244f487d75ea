/* How a model describes its part of report.html: tables, and a few functions that compute. None of
 * it is markup. Text is UTF-8, a table ends with a row of zeros, and any member of tela_panels but
 * `title` may be left out. */
#ifndef TELA_MODELS_PANELS_H
#define TELA_MODELS_PANELS_H

#include "formats/colour.h"
#include "formats/plot.h"
#include "models/model.h"

/* ---- Headline results ---- */

enum { TELA_ANY_SIZE = -1 }; /* for `decimals`: three digits, as in "0.0123" and "71.3 M" */

typedef struct {
    const char *key; /* in the summary's `results`; dots lead into its objects */
    const char *label;
    const char *unit;
    double scale; /* from the result to `unit` */
    int decimals;
    const char *absent;  /* shown for null */
    const char *peak_of; /* if it is the time of a peak, the column that has it */
} tela_headline;

/* A table of an object of the results, with a row for each of its members. */
typedef struct {
    const char *key, *title, *note;
    struct {
        const char *key, *label, *unit;
        int digits; /* that are significant */
    } columns[8];
} tela_roster;

/* ---- Curves ---- */

typedef struct {
    const char *title, *unit;
    struct tela_chart_curve {
        const char *column; /* of the series; the rest are NULL */
        const char *label;  /* NULL for a chart's only curve */
        tela_ink ink;
    } curves[TELA_INKS];
    const char *level_label; /* names a dashed line at `level`; NULL for none */
    double level;
    bool logarithmic;
    /* If not NULL, gives names that the scenario chose, and NULL past the last. Each has a curve,
     * whose column is the first curve's with that name for its "NAME", or else after "NAME_". */
    const char *(*name_of)(const tela_config *config, int number);
    bool omits_zero; /* from its axis */
} tela_chart;

typedef struct {
    tela_chart chart; /* which points into the next */
    char columns[TELA_INKS][256];
} tela_named_chart;

/* Fills in a chart's curves, as many to a page as there are inks. False past the last page. */
bool tela_chart_page(const tela_chart *chart, const tela_config *config, int page,
                     tela_named_chart *named);

typedef struct {
    const char *title, *note;
    const tela_chart *charts;
    bool small; /* many small charts, and not a few large ones */
    bool wide;  /* each takes the page's width */
} tela_chart_group;

/* ---- Profiles: a world of spheres at the end, against the distance from its centroid ---- */

typedef struct {
    const char *title, *unit;
    struct tela_profile_curve {
        int field; /* its mean by volume is drawn */
        tela_ink ink;
        const char *label; /* NULL for the only curve */
        uint32_t codes;    /* if not 0, a bit for each code whose share is drawn instead, in % */
    } curves[TELA_INKS];
    int curve_count;
    bool omits_zero; /* these two as in a tela_plot */
    double least_top;
} tela_profile;

/* ---- A kymograph: one field along a line, against time ---- */

enum { TELA_MOST_STATIONS = 64 };

typedef struct {
    int64_t point; /* along x */
    double place_mm;
    const char *part; /* of the line, such as a region's name; it lasts as long as the config */
} tela_line_station;

/* With one, the model's history holds the time and then the field at each station, and the curves
 * come from the series. */
typedef struct {
    const char *title, *note;
    int field;
    double low, high; /* of its scale */
    /* Fills in up to TELA_MOST_STATIONS in order along the line, and returns how many: 0 if this
     * case is no line. */
    int (*stations)(const tela_config *config, tela_line_station *stations);
} tela_kymograph;

/* ---- Pictures: every view, of every slice, at a few moments ---- */

enum { TELA_MOST_SLICES = 3, TELA_MOST_INPUTS = 8 };

typedef struct {
    char title[128];
    /* Inside the lattice. If it is over one point thick along the third axis, it is seen through:
     * each field has its largest value along the line of sight. */
    tela_box box;
    int across, down;   /* the axes that run to the right and downwards */
    int64_t reach;      /* points on either side of it in which a view's `markers` are sought */
    double marker_size; /* m; a marker is never drawn smaller than a point */
    bool upside_down;   /* the axis `down` runs upwards instead */
    const struct tela_view *views; /* if not NULL, shown in place of the panels' */
} tela_slice;

/* A line of a legend. */
typedef struct {
    const char *label;
    tela_colour colour;
} tela_key;

/* Its one field on a colour scale or, if there is `paint`, a picture that the model paints. */
typedef struct tela_view {
    const char *title, *note;
    int fields[TELA_MOST_INPUTS]; /* indices into the outline's */
    int field_count;
    /* `values` has one for each field, and then the number of points along the line of sight at
     * which the first field is not 0. */
    tela_colour (*paint)(const float *values);
    const tela_key *keys; /* explain what `paint` does */
    /* If there are markers, the last field holds codes, and 1, 2, ... are drawn on top as dots. One
     * whose label is empty has its code's name, and is left out if the field has no such code. */
    const tela_key *markers;
    int decades; /* if not 0, the scale is logarithmic, and spans this many below the maximum */
    double low, high;  /* if they differ, the ends of a linear scale */
    const char *empty; /* what NaN means, for the legend; it is drawn grey */
    /* It is shown only for the last moment, large, and in bands whose edges are contours. */
    bool is_map;
    bool from_zero; /* its scale is linear, from 0 to the largest value */
    /* If not 0, the scale ends at the largest value, and starts at least this far below it. It is
     * for a field such as pH, whose changes are small beside its size. */
    double least_span;
} tela_view;

/* ---- Checks of a run against what is known ---- */

enum { TELA_MOST_CHECKS = 32, TELA_MOST_MEASURES = 3 };

typedef struct {
    const char *name, *unit;
    double value;     /* NaN if the run does not define it */
    double low, high; /* the criterion; either may be infinite */
    bool met;
} tela_measure;

typedef struct {
    const char *claim;
    tela_measure measures[TELA_MOST_MEASURES];
    int measure_count;
    bool met;
} tela_check;

typedef struct {
    const char *title, *note, *footnote;
    const char *unjudged; /* says why `judge` may decline */
    /* Fills in up to TELA_MOST_CHECKS, and returns how many: 0 if this run cannot be judged. */
    int (*judge)(const tela_series *series, tela_check *checks);
} tela_checklist;

typedef struct tela_panels {
    const char *title;
    /* Appends a line that says which case this is. */
    void (*describe)(const tela_config *config, const tela_outline *outline, tela_text *line);
    const char *caveat;    /* what a reader must know before trusting the page */
    const char *early_end; /* what a run has done if it finishes early, as in "converged" */
    /* Appends anything that must be said plainly about how the run turned out. */
    void (*outcome)(const tela_series *series, tela_text *words);
    const tela_headline *headlines;
    const tela_roster *rosters;
    bool has_no_still; /* a rendered picture of the last state would say little */
    tela_kymograph kymograph;

    /* Fills in up to TELA_MOST_SLICES, and their count; NULL stands for the middle plane across z.
     * A world of spheres needs none: its views show a cut through its centroid, fitted to it at
     * each moment. */
    tela_status (*slices)(const tela_config *config, const tela_outline *outline,
                          tela_slice *slices, int *count, tela_error *error);
    const tela_view *views;
    /* Times worth a picture, the most telling first; ends with 0. The start, the end and acts come
     * before them. */
    const double *moments_s;

    struct {
        const char *title, *note;
        const tela_profile *list;
    } profiles; /* these need views */

    const tela_chart_group *groups;
    /* Each has one curve, whose column follows "NAME_". It is drawn for every probe. */
    const tela_chart *probe_charts;
    const char *signal_zone; /* what the mean of a scenario's signal is over: "the wound zone" */

    tela_checklist checklist;
    /* Appends a paragraph on how the case was solved. */
    void (*explain)(const tela_config *config, tela_text *text);

    /* If not NULL, gives the panels to use in place of these. */
    const struct tela_panels *(*for_case)(const tela_config *config);
} tela_panels;

/* NULL if the model has none. */
const tela_panels *tela_panels_of(const tela_model *model, const tela_config *config);

/* Those of the kymograph, if there are panels and they have one. Returns how many. */
int tela_stations_of(const tela_panels *panels, const tela_config *config,
                     tela_line_station stations[TELA_MOST_STATIONS]);

/* For `describe`: appends "2 × 1.5 mm". */
static inline void tela_describe_size(tela_text *line, const double *size_um, int dimensions)
{
    for (int axis = 0; axis < 3 && axis < dimensions; axis++)
        tela_text_format(line, "%s%.4g", axis > 0 ? " × " : "", size_um[axis] / 1000);
    tela_text_add(line, " mm");
}

#endif

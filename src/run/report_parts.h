/* What the parts of the report share. */
#ifndef TELA_RUN_REPORT_PARTS_H
#define TELA_RUN_REPORT_PARTS_H

#include "formats/png.h"
#include "models/added.h"
#include "run/report.h"

enum { REPORT_MOMENTS = 6 };

typedef struct {
    int64_t step;
    const char *act; /* the name of one that has just applied, or NULL */
    bool follows_dose;
} report_moment;

/* One view of one slice, at every moment. Arrays hold frame after frame, each from the top left. */
typedef struct {
    const tela_view *view;
    const tela_slice *slice;
    int64_t stride;
    int width, height;    /* of a frame, in points */
    tela_colour *painted; /* NULL for a field on a colour scale */
    float *values;        /* that field, or the codes of the markers; else NULL */
    int first_frame;      /* those before it were lost when a resumed run moved the slice */
} report_figure;

/* The axis along which a slice is seen. */
static inline int report_normal(const tela_slice *slice)
{
    return 3 - slice->across - slice->down;
}

static inline int64_t report_thickness(const tela_slice *slice)
{
    return slice->box.to[report_normal(slice)] - slice->box.from[report_normal(slice)];
}

/* ---- A world of spheres. Lengths are in micrometres from the middle of its frame. ---- */

enum { REPORT_CUT_SIDE = 340, REPORT_SHELLS = 96, REPORT_PROFILES = 16 };

/* Each sum is weighted by volume. */
typedef struct {
    const struct tela_profile_curve *curves[REPORT_PROFILES];
    int curve_count;
    double width;
    double volumes[REPORT_SHELLS];
    double sums[REPORT_SHELLS][1 + REPORT_PROFILES]; /* the distance, and then each curve */
} report_shells;

/* The plane of constant z through the centroid. Start from {0}. */
typedef struct {
    const tela_outline *outline;
    float centre[3], pixel;
    float radius;       /* the spheres' mean */
    uint64_t *claims;   /* these two by pixel, x fastest */
    tela_sights sights; /* of each claimant */
    report_shells shells;
} report_cut;

/* Where a frame's cut was. */
typedef struct {
    double centre[3], pixel;
} report_plane;

struct tela_report {
    const tela_model *model;
    const tela_panels *panels; /* never NULL */
    const tela_config *config;
    const tela_outline *outline;
    double step_s;

    report_moment planned[REPORT_MOMENTS], frames[REPORT_MOMENTS];
    int planned_count;
    int reached;     /* how many of the planned moments have been captured */
    int frame_count; /* one more than that after a capture at any other step */

    tela_slice slices[TELA_MOST_SLICES];
    int slice_count;
    tela_view added_views[TELA_MOST_SIGNALS + 2]; /* these follow the model's, in every slice */
    tela_key kind_keys[1 + TELA_MOST_KINDS + 1];
    report_figure *figures; /* slice after slice */
    int figure_count;

    report_plane planes[REPORT_MOMENTS]; /* by frame, in a world of spheres */
    report_shells shells;                /* of the last frame */

    tela_text still;            /* as markup, or empty */
    const tela_series *history; /* of the kymograph, or NULL */
};

typedef struct {
    const char *symbol, *name;
    double seconds;
} report_time_unit;

/* The unit in which a span of time reads best. */
report_time_unit report_time_unit_for(double seconds);

/* "Day 3", "12 h" */
tela_label report_time_label(double seconds);

/* What one of the first column's units lasts. */
double report_seconds_per_time(const tela_series *series);

/* ---- report_scale.c ---- */

enum { REPORT_SHADES = 256, REPORT_EMPTY = 0x9a9fa8 /* the colour of NaN */ };

typedef struct {
    double low, high;
    bool logarithmic;
    int bands; /* of one colour each; or 0 for a smooth scale */
    tela_colour shades[REPORT_SHADES];
} report_scale;

/* Once the rest is set. */
void report_mix_shades(report_scale *scale);
tela_colour report_shade_of(const report_scale *scale, double value);

/* `empty`, if not NULL, says what NaN means. */
void report_add_colour_bar(const report_scale *scale, const char *unit, const char *empty,
                           tela_text *html);

/* ---- report_spheres.c ---- */

/* *cut is for report_cut_free even after a failure. */
tela_status report_cut_spheres(const tela_report *report, tela_reader state, report_cut *cut,
                               tela_error *error);

/* It gives the whole cut, whatever box is asked for. */
tela_reader report_cut_reader(report_cut *cut);

/* Darkens a pixel's colour where one cell meets another. */
tela_colour report_edge_cells(const report_cut *cut, int pixel, tela_colour colour);
void report_cut_free(report_cut *cut);

/* ---- report_profiles.c ---- */

/* Returns a bit for each field that they need. */
uint32_t report_plan_shells(const tela_panels *panels, report_shells *shells);

/* `offset` is that sphere's, from the centroid. */
void report_add_to_shells(report_shells *shells, const tela_sights *batch, int64_t index,
                          const float offset[3]);

/* ---- Sections ---- */

/* A plot of a series with no curves yet. `events` gets the times that it marks. */
enum { REPORT_MOST_EVENTS = 64 };
tela_plot report_blank_plot(const tela_report *report, const tela_series *series,
                            double events[REPORT_MOST_EVENTS]);

/* A line of a chart's legend. */
void report_add_key(const char *label, tela_ink ink, tela_text *html);

typedef struct {
    const tela_checklist *list;
    tela_check checks[TELA_MOST_CHECKS];
    int count; /* 0 if the run was not judged */
    int met;
    double row_s; /* between the rows that they were measured on */
} report_verdicts;

report_verdicts report_judge(const tela_checklist *list, const tela_series *series);

/* Each appends its sections, or nothing if it has nothing to show. */
tela_status report_add_pictures(const tela_report *report, tela_text *html, tela_error *error);
tela_status report_add_kymograph(const tela_report *report, tela_text *html, tela_error *error);
void report_add_additions(const tela_report *report, tela_text *html);
void report_add_profiles(const tela_report *report, tela_text *html);
void report_add_rosters(const tela_report *report, const json_t *results, tela_text *html);
void report_add_charts(const tela_report *report, const tela_series *series, tela_text *html);
void report_add_tally(const report_verdicts *verdicts, tela_text *html);
void report_add_checks(const report_verdicts *verdicts, tela_text *html);

/* All of a page before its body. `more_style` is markup. */
void report_add_head(const char *title, const char *more_style, tela_text *html);

#endif

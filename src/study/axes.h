/* The ways in which a sweep's runs differ, other than by seed: its arms and its keys. */
#ifndef TELA_STUDY_AXES_H
#define TELA_STUDY_AXES_H

#include "study/sweep.h"

typedef struct {
    const char *name;
    int factor;     /* -1 for the arms */
    int range;      /* its place among the ranges, or -1 */
    int64_t levels; /* 0 for a range that is sampled, and not on a grid */
    int64_t stride; /* runs from one level to the next */
} sweep_axis;

/* The keys in the file's order, and then any arms. */
typedef struct {
    sweep_axis at[STUDY_MOST_FACTORS + 1];
    int count;
} sweep_axes;

sweep_axes sweep_axes_of(const study_sweep *sweep);

static inline int64_t sweep_level(const sweep_axis *axis, int64_t run)
{
    return run / axis->stride % axis->levels;
}

/* Appends the arm or the value that a run has. */
void sweep_write_level(const study_sweep *sweep, const sweep_axis *axis, int64_t run,
                       tela_text *text);

/* "virus.clearance 0.002, drug". Without memory it makes the text that it is `meant_for` fail. */
tela_phrase sweep_name_case(const study_sweep *sweep, const sweep_axes *axes, int64_t run,
                            tela_text *meant_for);

/* Those that have levels: the arms only if `with_arms`. */
sweep_axes sweep_fixed_axes(const sweep_axes *all, bool with_arms);

/* Each appends a cell and a comma for each axis. */
void sweep_add_axis_headings(const sweep_axes *axes, tela_text *line);
void sweep_add_axis_cells(const study_sweep *sweep, const sweep_axes *axes, int64_t run,
                          tela_text *line);

/* ---- Groups: the runs that share a level of each of some axes ---- */

/* As many as make at most `most` groups, the arms first. */
sweep_axes sweep_grouping(const sweep_axes *all, int most);

int sweep_group_count(const sweep_axes *grouping);
int64_t sweep_first_of_group(const sweep_axes *grouping, int group);

/* Fills in up to `most` of a group's runs that succeeded, one from each equal stretch of them, and
 * returns how many. */
int sweep_sample_group(const study_sweep *sweep, const sweep_axes *grouping, int group, int most,
                       int64_t *runs);

#endif

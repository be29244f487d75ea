#include "study/axes.h"

#include <math.h>

#include "core/hash.h"
#include "core/number.h"
#include "formats/csv.h"

sweep_axes sweep_axes_of(const study_sweep *sweep)
{
    const study_file *study = sweep->study;
    const study_design *design = &sweep->design;
    const int64_t points = design->method == STUDY_GRID && design->ranges > 0
                               ? llround(pow((double)design->samples, 1.0 / design->ranges))
                               : 0;
    int64_t range_stride = study_arm_count(study) * study->keys.replicates;
    int64_t list_stride = range_stride * design->samples;
    sweep_axes axes = {.count = study->factor_count};
    for (int i = study->factor_count - 1, range = design->ranges; i >= 0; i--) {
        const study_factor *factor = &study->factors[i];
        int64_t *stride = factor->is_range ? &range_stride : &list_stride;
        axes.at[i] = (sweep_axis){factor->node->key, i, factor->is_range ? --range : -1,
                                  factor->is_range ? points : factor->node->count, *stride};
        *stride *= axes.at[i].levels;
    }
    if (study->keys.arms)
        axes.at[axes.count++] =
            (sweep_axis){"arm", -1, -1, study_arm_count(study), study->keys.replicates};
    return axes;
}

void sweep_write_level(const study_sweep *sweep, const sweep_axis *axis, int64_t run,
                       tela_text *text)
{
    const study_run own = study_run_at(sweep->study, &sweep->design, run);
    if (axis->factor < 0)
        tela_text_add(text, study_arm(sweep->study, own.arm)->key);
    else
        sweep_write_value(sweep->study, own.point, axis->factor, text);
}

/* The tables give a range's value in full, but a person needs only to tell it from the others. */
static void write_short_level(const study_sweep *sweep, const sweep_axis *axis, int64_t run,
                              tela_text *text)
{
    if (axis->range < 0 || sweep->study->factors[axis->factor].range.is_whole) {
        sweep_write_level(sweep, axis, run, text);
        return;
    }
    const study_range *range = &sweep->study->factors[axis->factor].range;
    const double share = study_run_at(sweep->study, &sweep->design, run).point.shares[axis->range];
    const double narrowness = fabs(range->to) / (range->to - range->from);
    const int digits = 4 + (int)fmin(log10(fmax(narrowness, 1)), 11);
    const double value = tela_number_round(study_range_at(range, share), digits);
    tela_text_format(text, "%s%s%s", tela_number_label(value, 15).text, *range->unit ? " " : "",
                     range->unit);
}

tela_phrase sweep_name_case(const study_sweep *sweep, const sweep_axes *axes, int64_t run,
                            tela_text *meant_for)
{
    tela_phrase name = {""};
    for (const sweep_axis *axis = axes->at; axis < axes->at + axes->count; axis++) {
        tela_text level = {0};
        write_short_level(sweep, axis, run, &level);
        tela_phrase_add(&name, "%s%s%s%s", axis > axes->at ? ", " : "",
                        axis->factor < 0 ? "" : axis->name, axis->factor < 0 ? "" : " ",
                        level.data ? level.data : "?");
        meant_for->failed |= level.failed;
        tela_text_free(&level);
    }
    return name;
}

sweep_axes sweep_fixed_axes(const sweep_axes *all, bool with_arms)
{
    sweep_axes fixed = {0};
    for (const sweep_axis *axis = all->at; axis < all->at + all->count; axis++)
        if (axis->factor < 0 ? with_arms : axis->levels > 0) fixed.at[fixed.count++] = *axis;
    return fixed;
}

void sweep_add_axis_headings(const sweep_axes *axes, tela_text *line)
{
    for (int i = 0; i < axes->count; i++) {
        tela_csv_add_text(line, axes->at[i].name);
        tela_text_add(line, ",");
    }
}

void sweep_add_axis_cells(const study_sweep *sweep, const sweep_axes *axes, int64_t run,
                          tela_text *line)
{
    for (int i = 0; i < axes->count; i++) {
        tela_text level = {0};
        sweep_write_level(sweep, &axes->at[i], run, &level);
        line->failed |= level.failed;
        tela_csv_add_text(line, level.data ? level.data : "");
        tela_text_add(line, ",");
        tela_text_free(&level);
    }
}

/* ---- Groups ---- */

sweep_axes sweep_grouping(const sweep_axes *all, int most)
{
    sweep_axes grouping = {0};
    for (int pass = 0; pass < 2; pass++)
        for (const sweep_axis *axis = all->at; axis < all->at + all->count; axis++)
            if ((axis->factor < 0) == (pass == 0) && axis->levels > 1 &&
                axis->levels * sweep_group_count(&grouping) <= most)
                grouping.at[grouping.count++] = *axis;
    return grouping;
}

int sweep_group_count(const sweep_axes *grouping)
{
    int64_t count = 1;
    for (int i = 0; i < grouping->count; i++) count *= grouping->at[i].levels;
    return (int)count;
}

static int group_of(const sweep_axes *grouping, int64_t run)
{
    int64_t group = 0;
    for (int i = 0; i < grouping->count; i++)
        group = group * grouping->at[i].levels + sweep_level(&grouping->at[i], run);
    return (int)group;
}

int64_t sweep_first_of_group(const sweep_axes *grouping, int group)
{
    int64_t run = 0, rest = group;
    for (int i = grouping->count - 1; i >= 0; rest /= grouping->at[i--].levels)
        run += rest % grouping->at[i].levels * grouping->at[i].stride;
    return run;
}

static bool is_in(const study_sweep *sweep, const sweep_axes *grouping, int group, int64_t run)
{
    return sweep->rows[run].state == SWEEP_OK && group_of(grouping, run) == group;
}

/* Equal steps could fall on the same seed, or the same row of a block, every time. */
static int64_t pick_in_stretch(int64_t total, int count, int stretch)
{
    const int64_t first = stretch * total / count, end = (stretch + 1) * total / count;
    return first + (int64_t)(tela_hash(0, (uint64_t)stretch) % (uint64_t)(end - first));
}

int sweep_sample_group(const study_sweep *sweep, const sweep_axes *grouping, int group, int most,
                       int64_t *runs)
{
    int64_t total = 0, seen = 0;
    for (int64_t run = 0; run < sweep->count; run++) total += is_in(sweep, grouping, group, run);
    const int count = total < most ? (int)total : most;
    int taken = 0;
    for (int64_t run = 0; taken < count; run++)
        if (is_in(sweep, grouping, group, run) && seen++ == pick_in_stretch(total, count, taken))
            runs[taken++] = run;
    return count;
}

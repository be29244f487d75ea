/* Arithmetic binds a CPU, so its work is timed in ns of one core and then turned into bytes. The
 * times are fitted to an AMD EPYC, on sheets of ten cell models by both methods and in both
 * precisions. A GPU moves real bytes, unless its arithmetic takes longer. */
#include "models/heart/effort.h"

#include <stdlib.h>

#include "models/heart/case_parts.h"
#include "models/heart/state.h"

/* What takes as long as a core's ns. The first makes a sheet of the default cells cost its real
 * bytes, and the last is fitted to that sheet in double precision on an H100. */
static const double cpu_bytes = 7.8, gpu_bytes[2] = {6, 9.15};

/* A card has about the rate of so many cores, and one adaptive cell runs on a core all the same. */
static const double cores_in_card = 380;

typedef struct {
    double cell, plane, column;
    double plain, quotient, exponential, angle; /* operations */
    double neighbour;                           /* in a sub-step of diffusion */
} prices;

/* By `is_double`. */
static const prices ns_of[2] = {{1.8, 0, 0.129, 0.022, 0.089, 0.76, 12.7, 0.16},
                                {0, 0.11, 0.316, 0.066, 0.066, 2.04, 15, 0.25}};

static const double run_ns = 1.7; /* for each neighbour, whenever the coupling changes in a row */
static const double census_ns = 1.3, tracker_ns = 5.3;
static const double evaluator_slowness = 1.85;

/* Fitted to six tissues on an H200. A further sub-step is bound by its gathers, and a tissue of up
 * to about twice the card's cache is quicker. */
static const double further_bytes = 10, card_cache_bytes = 130e6, cached_share = 0.77;

/* What a relay takes, on the same scale: from a sheet and a slab on an H200. */
static const double relayed_share = 0.41, reach_share = 0.31;

static bool is_double(const heart_case *heart)
{
    return heart->scheme.precision == HEART_DOUBLE;
}

static double real_bytes(const heart_case *heart)
{
    return (double)tela_real_bytes(is_double(heart));
}

static double voxels_of(const heart_case *heart)
{
    return (double)heart->size[0] * heart->size[1] * heart->size[2];
}

/* ---- The reaction ---- */

/* A CPU calls its library for each cell's angles. */
static double operation_ns(const prices *ns, int op, int place)
{
    if (op >= TELA_OP_SIN && op <= TELA_OP_ATAN)
        return place == TELA_ON_CPU ? ns->angle : ns->exponential;
    switch (op) {
    case TELA_OP_SQRT:
    case TELA_OP_DIVIDE: return ns->quotient;
    case TELA_OP_EXP:
    case TELA_OP_LOG: return ns->exponential;
    case TELA_OP_POWER: return 2 * ns->exponential;
    default: return ns->plain;
    }
}

static double reaction_ns(const tela_stepper *stepper, int place)
{
    const prices *ns = &ns_of[stepper->is_double];
    const int width = tela_table_width(stepper->shape.columns);
    double total = ns->cell + ns->plane * stepper->shape.planes + ns->column * width;
    for (int64_t i = 0; i < stepper->program.groups.count; i++) {
        const tela_instruction_group group = stepper->program.groups.at[i];
        total += group.count * operation_ns(ns, group.op, place);
    }
    return total;
}

/* *stepper is for tela_stepper_free even after a failure. */
static tela_status plan_step(const heart_case *heart, int kind, tela_stepper *stepper,
                             tela_error *error)
{
    const tela_cell *cell = &heart->systems->specimens[kind].cell;
    *stepper = (tela_stepper){0};
    double *bases = calloc((size_t)cell->states.count, sizeof *bases);
    if (!bases) return tela_out_of_memory(error, "the cell's step");
    for (int i = 0; i < cell->states.count; i++) bases[i] = tela_base_for(cell, i);
    const tela_method method = {heart->scheme.dt, heart->scheme.method == HEART_IMPLICIT,
                                is_double(heart), bases};
    const tela_status status = tela_stepper_plan(cell, method, stepper, error);
    free(bases);
    return status;
}

/* Whole batches are stepped, and a file's cells are not compiled for one. */
static void add_kind(const heart_case *heart, const heart_kind *kind, const tela_stepper *stepper,
                     heart_effort *effort)
{
    const int reading = heart->anatomy->zones[kind->source].reading;
    const bool is_evaluated = kind->cells <= TELA_BATCH && heart->systems->readings[reading].file;
    const double cells = ceil((double)kind->cells / TELA_BATCH) * TELA_BATCH,
                 real = real_bytes(heart);
    const tela_step_shape shape = stepper->shape;
    effort->moved[TELA_ON_CPU] += cells * cpu_bytes * reaction_ns(stepper, TELA_ON_CPU) *
                                  (is_evaluated ? evaluator_slowness : 1);
    effort->moved[TELA_ON_GPU] +=
        cells * fmax((shape.planes + shape.states + 2) * real,
                     gpu_bytes[stepper->is_double] * reaction_ns(stepper, TELA_ON_GPU));
    const double fixed[] = {
        [TELA_ON_CPU] = tela_cells_fixed_bytes(stepper, TELA_DEVICE_CPU, kind->cells),
        [TELA_ON_GPU] = tela_cells_fixed_bytes(stepper, TELA_DEVICE_CUDA, kind->cells)};
    for (int place = 0; place < TELA_PLACES; place++)
        effort->held[place] += fixed[place] + cells * shape.planes * real;
    effort->replicated += fmin(fixed[TELA_ON_CPU], fixed[TELA_ON_GPU]);
}

/* Kinds of one model differ only in their constants, which leave the code as it is. */
static tela_status add_reaction(const heart_case *heart, heart_effort *effort, tela_error *error)
{
    bool is_added[HEART_MOST_KINDS] = {false};
    for (int first = 0; first < heart->kind_count; first++) {
        if (is_added[first]) continue;
        tela_stepper stepper;
        const tela_status status = plan_step(heart, first, &stepper, error);
        for (int kind = first; status == TELA_OK && kind < heart->kind_count; kind++) {
            if (heart->kinds[kind].system != heart->kinds[first].system) continue;
            add_kind(heart, &heart->kinds[kind], &stepper, effort);
            is_added[kind] = true;
        }
        tela_stepper_free(&stepper);
        TELA_TRY(status);
    }
    return TELA_OK;
}

/* ---- Diffusion ---- */

/* Counted in some blocks of the tissue. */
typedef struct {
    double voxels, distinct, changes; /* the last two of couplings */
    bool is_coupled[HEART_NEIGHBOURS];
} texture;

static void add_block(const heart_case *heart, tela_span block, const heart_survey *survey,
                      texture *found)
{
    const int width = tela_span_length(&block, 0);
    for (int64_t i = 0; i < tela_span_points(&block); i++) {
        const int64_t x = block.from[0] + i % width;
        if (i % width > 0 && x > 1 && x < heart->size[0] - 1)
            found->changes += survey->couplings[i] != survey->couplings[i - 1];
    }
    found->voxels += (double)tela_span_points(&block);
    found->distinct += (double)survey->distinct.count;
    for (int k = 0; k < HEART_NEIGHBOURS; k++) found->is_coupled[k] |= heart_is_coupled(survey, k);
}

/* The blocks are strewn evenly, by steps of irrational length (Roberts' sequence). */
static tela_status find_texture(const heart_case *heart, texture *found, tela_error *error)
{
    enum { BLOCKS = 12, BLOCK_VOXELS = 8192 };
    static const double strides[3] = {0.8191725, 0.6710436, 0.5497005};
    const int edge = (int)pow(BLOCK_VOXELS, 1.0 / heart_spanned_axes(heart));
    for (int n = 0; n < BLOCKS; n++) {
        tela_span block;
        for (int axis = 0; axis < 3; axis++) {
            const int length = tela_min(edge, heart->size[axis]);
            block.from[axis] =
                (int)((heart->size[axis] - length) * fmod(0.5 + n * strides[axis], 1));
            block.to[axis] = block.from[axis] + length;
        }
        heart_survey survey;
        const tela_status status = heart_survey_span(heart, NULL, block, &survey, error);
        if (status == TELA_OK) add_block(heart, block, &survey, found);
        heart_survey_free(&survey);
        TELA_TRY(status);
    }
    return TELA_OK;
}

static tela_status add_diffusion(const heart_case *heart, heart_effort *effort, tela_error *error)
{
    enum { RUNS_IN_ROW = 3 }; /* its two ends, and the rest */
    texture found = {0};
    TELA_TRY(find_texture(heart, &found, error));
    int neighbours = 0;
    for (int k = 0; k < HEART_NEIGHBOURS; k++) neighbours += found.is_coupled[k];
    const double reach = heart_reach_for(neighbours), real = real_bytes(heart),
                 voxels = voxels_of(heart), passes = voxels * heart->scheme.substeps;
    const double runs =
                     fmin(found.changes / found.voxels + RUNS_IN_ROW / (double)heart->size[0], 1),
                 weight_bytes = found.distinct / found.voxels * reach * real;
    effort->moved[TELA_ON_CPU] +=
        cpu_bytes * passes * reach * (ns_of[is_double(heart)].neighbour + runs * run_ns);
    effort->moved[TELA_ON_GPU] += passes * (2 * real + sizeof(int32_t) + weight_bytes) +
                                  voxels * real + (passes - voxels) * reach * further_bytes;
    for (int place = 0; place < TELA_PLACES; place++) effort->held[place] += voxels * weight_bytes;
    return TELA_OK;
}

int heart_fibre_rounds(const heart_case *heart)
{
    const double spread = sqrt(heart->scheme.substeps) * (is_double(heart) ? 23 : 9); /* cells */
    if (heart->scheme.substeps < 2) return 0;
    return (int)ceil(log2(fmin(spread, (double)heart->cells)));
}

static void add_relaxation(const heart_case *heart, heart_effort *effort)
{
    const double factors = (double)heart->cells * (3 + 2 * heart_fibre_rounds(heart));
    effort->moved[TELA_ON_CPU] += cpu_bytes * factors * 0.6 * ns_of[is_double(heart)].neighbour;
    effort->moved[TELA_ON_GPU] += factors * real_bytes(heart);
    for (int place = 0; place < TELA_PLACES; place++)
        effort->held[place] += factors * real_bytes(heart);
}

/* ---- The rest ---- */

static double widest_stimulus(const tela_config *config)
{
    double voxels = 0;
    for (int i = 0; i < heart_stimulus_count(config, config->event_count); i++) {
        const heart_stimulus stimulus = heart_stimulus_of(config, i);
        if (stimulus.count > 0) voxels = fmax(voxels, (double)tela_span_points(&stimulus.span));
    }
    return fmin(voxels, (double)heart_case_of(config)->cells);
}

/* A census ends each stretch, and a stretch ends at each row. */
static void add_records(const tela_config *config, heart_effort *effort)
{
    const heart_case *heart = heart_case_of(config);
    const tela_either series = config->output.series;
    const double row_ms = series.word < 0 ? 1e3 * series.value : 1, voxels = voxels_of(heart),
                 counted = voxels / fmin(fmax(round(row_ms / heart->scheme.dt), 1), HEART_STRETCH),
                 tracked = heart_maps_apd(heart) ? (double)heart->cells : 0;
    effort->moved[TELA_ON_CPU] += cpu_bytes * (counted * census_ns + tracked * tracker_ns);
    effort->moved[TELA_ON_GPU] += counted * (real_bytes(heart) + sizeof(uint8_t) + sizeof(float)) +
                                  tracked * sizeof(heart_tracker);
    const double traces = (double)heart->probe_count * HEART_STRETCH * sizeof(double),
                 stimulus = widest_stimulus(config) * sizeof(int32_t);
    for (int place = 0; place < TELA_PLACES; place++)
        effort->held[place] += heart_lattice_bytes(heart) + traces + stimulus;
    effort->replicated += traces;
}

/* Fitted to four cells that beat one to five times a second. The solver's steps are mostly its
 * longest, and each runs its three programs three times, once and four times. */
static tela_status price_lone(const heart_case *heart, heart_effort *effort, tela_error *error)
{
    tela_rosenbrock solver;
    const tela_status status = tela_rosenbrock_create(
        &heart->systems->specimens[0].cell, heart_trait_at(heart, (tela_point){0}), &solver, error);
    const int64_t instructions = 3 * solver.rates.instructions.count +
                                 solver.linearisation.instructions.count +
                                 4 * solver.solution.instructions.count;
    tela_rosenbrock_free(&solver);
    const double ns = (2000 + 1.66 * (double)instructions) * heart->scheme.dt / TELA_LONGEST_STEP;
    effort->moved[TELA_ON_CPU] = cpu_bytes * ns;
    effort->moved[TELA_ON_GPU] = cores_in_card * cpu_bytes * ns;
    return status;
}

tela_status heart_effort_of(const tela_config *config, heart_effort *effort, tela_error *error)
{
    const heart_case *heart = heart_case_of(config);
    *effort = (heart_effort){0};
    if (heart->scheme.method == HEART_ADAPTIVE) return price_lone(heart, effort, error);
    TELA_TRY(add_reaction(heart, effort, error));
    add_records(config, effort);
    if (heart->shape == HEART_SINOATRIAL)
        add_relaxation(heart, effort);
    else
        TELA_TRY(add_diffusion(heart, effort, error));
    const double misses =
        fmin(fmax(log2(effort->held[TELA_ON_GPU] / card_cache_bytes) / 1.4, 0), 1);
    const double share = cached_share + (1 - cached_share) * misses;
    effort->moved[TELA_ON_GPU] *= share;
    if (!heart_suits_relay(heart)) return TELA_OK;
    effort->held[TELA_ON_GPU] += voxels_of(heart) * 2 * sizeof(heart_baton);
    effort->relay_saves = 1 - (relayed_share + reach_share * heart_relay_reach(heart)) / share;
    return TELA_OK;
}

/* As the rest of this file prices it. */
heart_effort heart_usual_effort(bool is_double)
{
    return is_double ? (heart_effort){{400, 480}, {170, 170}}
                     : (heart_effort){{170, 168}, {90, 90}};
}

#include "models/wound/rates.h"

#include <float.h>

#include "models/wound/moves.h"
#include "rules/book.h"

static const float attractants[KINDS][CHEMICALS] = {
    [NEUTROPHIL] = {[TNF] = 1, [TGF] = 1, [FGF] = 1, [IL1B] = 1, [IL6] = 1, [IL8] = 1},
    [MACROPHAGE] = {[TNF] = 1, [TGF] = 1, [FGF] = 1, [IL1B] = 1},
    [FIBROBLAST] = {[TGF] = 1},
};

/* Large enough to mean "always" or "never", with room left to multiply it. */
static float narrowed(double value)
{
    return (float)fmin(value, WOUND_ENDLESS);
}

/* A time that is a whole number of steps in one unit may just miss it in another. */
static double steps_in(const wound_params *params, double hours)
{
    const double steps = hours / params->step;
    return fabs(steps - round(steps)) <= 1e-6 ? round(steps) : steps;
}

static wound_interval interval_of(const wound_params *params, tela_range hours)
{
    const float low = narrowed(steps_in(params, hours.low));
    return (wound_interval){low, narrowed(steps_in(params, hours.high)) - low};
}

static double chance_at_rate(const wound_params *params, double per_hour)
{
    return 1 - tela_exp(-per_hour * params->step);
}

static double cube(double side)
{
    return side * side * side;
}

static double variance_of(const wound_params *params, int breed)
{
    const double patch = params->tissue.patch;
    return fmin(2 * params->cells.kinds[breed].motility * params->step / (patch * patch),
                WOUND_ENDLESS);
}

static bool has_rule(const wound_params *params, int breed, int hook)
{
    return tela_hooks_of(&params->added, breed) >> hook & 1;
}

/* NULL at rest. */
static const wound_voice_params *voice_of(const wound_treatment_params *treatment)
{
    if (treatment->voice == VOICE_REST) return NULL;
    return treatment->voice == VOICE_RESONANT ? &treatment->resonant : &treatment->speech;
}

static void set_recruitment(const wound_params *params, const wound_anatomy *anatomy, int breed,
                            wound_kind *rules)
{
    const wound_kind_params *cell = &params->cells.kinds[breed];
    if (cell->like == FIBROBLAST || anatomy->capillary_patches == 0) return;
    const double from_blood = cell->like == MACROPHAGE ? cell->density / 2 : cell->density;
    const double stay = (cell->life.low + cell->life.high) / 2 + params->step / 2;
    const double served =
        anatomy->patches * cube(params->tissue.patch) / anatomy->capillary_patches;
    const double to_chance = params->step * served / params->cells.per_agent;
    rules->upkeep = narrowed(from_blood / stay * to_chance);
    rules->recruitment = narrowed(cell->recruitment * to_chance);
}

static wound_kind kind_rules(const wound_params *params, const wound_anatomy *anatomy, int breed)
{
    const wound_kind_params *cell = &params->cells.kinds[breed];
    const wound_voice_params *voice = voice_of(&params->treatment);
    /* Turns a real cell's volume per hour into an agent's patches per step. */
    const double to_patches = params->cells.per_agent * params->step / cube(params->tissue.patch);
    wound_kind rules = {
        .activation = narrowed(cell->activation * params->step),
        .stand_down = narrowed(cell->stand_down * params->step),
        .visits = narrowed(cell->work * to_patches),
        .speed = narrowed(cell->speed * params->step / params->tissue.patch),
        .jump = wound_jump_for(variance_of(params, breed)),
        .variance = variance_of(params, breed),
        .division = narrowed(cell->division * params->step),
        .divides_after = narrowed(steps_in(params, cell->divides_after)),
        .life = interval_of(params, cell->life),
        .timer =
            interval_of(params, cell->like == FIBROBLAST ? cell->builds_after : cell->active_life),
        .like = cell->like,
        .share =
            cell->density > 0 ? (float)(cell->density / wound_density_of(params, cell->like)) : 0,
        .arises = narrowed(cell->arises * params->step),
    };
    for (int c = 0; c < CHEMICALS; c++)
        rules.secretes.at[c] = narrowed(params->chemicals[c].baseline * cell->secretes[c] *
                                        (voice ? voice->secretion[c] : 1) * to_patches);
    set_recruitment(params, anatomy, breed, &rules);
    return rules;
}

static void set_matrix(const wound_params *params, wound_rules *rules)
{
    const wound_matrix_params *matrix = &params->matrix;
    for (int p = 0; p < PROTEINS; p++) {
        const wound_protein_params *protein = &matrix->proteins[p];
        rules->proteins[p].dose = narrowed(protein->dose);
        if (p == ELASTIN) continue;
        rules->proteins[p].settles_at = p == COLLAGEN ? 1 : narrowed(protein->scar_level);
        rules->proteins[p].remodelled =
            (float)chance_at_rate(params, TELA_LN2 / protein->half_life);
    }
    rules->capacity = fmaxf((float)matrix->capacity, FLT_MIN);
    rules->repair_at = narrowed(matrix->repair_at);
    rules->fragments_clear = chance_at_rate(params, TELA_LN2 / matrix->fragments.half_life);
    rules->lysis = chance_at_rate(params, matrix->lysis.rate);
    rules->lysis_tnf = narrowed(matrix->lysis.tnf / params->chemicals[TNF].half_effect);
    rules->lysis_mmp8 = narrowed(matrix->lysis.mmp8 / params->chemicals[MMP8].half_effect);
}

wound_reach wound_reach_of(const wound_params *params, const wound_rules *rules, int breed)
{
    const wound_kind *own = &rules->kinds[breed];
    const tela_additions *added = &params->added;
    return (wound_reach){
        wound_jump_for(own->variance * tela_factor_ceiling(added, breed, HOOK_MOTILITY, 1)),
        narrowed(own->speed * tela_factor_ceiling(added, breed, HOOK_SPEED, 1))};
}

static void allow_for_rules(const wound_params *params, wound_rules *rules)
{
    rules->longest_move = rules->reach;
    rules->ruled_recruits = rules->breeds > FIRST_ADDED;
    rules->ruled_clots = tela_hooks_of(&params->added, PLATELET) != 0;
    for (int breed = 0; breed < rules->breeds; breed++) {
        const wound_reach reach = wound_reach_of(params, rules, breed);
        const double call = tela_factor_ceiling(&params->added, breed, HOOK_RECRUITMENT, 1);
        rules->longest_move = fmaxf(rules->longest_move, reach.jump + reach.drift);
        rules->most_recruitment += wound_recruitment(&rules->kinds[breed], (float)call);
        rules->restless |= (uint32_t)has_rule(params, breed, HOOK_MOTILITY) << breed;
        rules->ruled_recruits |= has_rule(params, breed, HOOK_RECRUITMENT);
    }
}

wound_rules wound_rules_of(const wound_params *params, const wound_anatomy *anatomy)
{
    wound_rules rules = {
        .kinds[PLATELET].like = PLATELET,
        .breeds = wound_breed_count(params),
        .patch_um = (float)params->tissue.patch,
        .step_h = params->step,
        .reach = narrowed(params->cells.reach / params->tissue.patch),
        .clot_life = interval_of(params, params->platelets.life),
        .burst = narrowed(steps_in(params, params->platelets.burst)),
    };
    for (int breed = 0; breed < rules.breeds; breed++)
        if (breed != PLATELET) rules.kinds[breed] = kind_rules(params, anatomy, breed);
    memcpy(rules.attractants, attractants, sizeof attractants);
    for (int c = 0; c < CHEMICALS; c++) {
        const wound_chemical_params *chemical = &params->chemicals[c];
        rules.baseline.at[c] = (float)chemical->baseline;
        rules.per_half_effect.at[c] = narrowed(1 / chemical->half_effect);
        rules.kinds[PLATELET].secretes.at[c] =
            narrowed(chemical->baseline * params->platelets.secretes[c] * params->step);
    }
    set_matrix(params, &rules);
    allow_for_rules(params, &rules);
    return rules;
}

double wound_impact_at(const wound_params *params, int64_t steps)
{
    const wound_voice_params *voice = voice_of(&params->treatment);
    const tela_range session = params->treatment.session;
    const bool within = (double)steps >= steps_in(params, session.low) &&
                        (double)steps < steps_in(params, session.high);
    return voice && within ? chance_at_rate(params, voice->impact) : 0;
}

static double spread_of(const wound_params *params, int chemical)
{
    return sqrt(2 * params->chemicals[chemical].diffusivity * params->step) / params->tissue.patch;
}

tela_chemical_rates wound_chemical_rates(const wound_params *params, const wound_rules *rules,
                                         int chemical)
{
    const wound_chemical_params *own = &params->chemicals[chemical];
    double by_cell = 0, by_clot = 0;
    for (int breed = 0; breed < rules->breeds; breed++) {
        const double built_in = breed == PLATELET ? 1 : WOUND_LARGEST_FACTOR;
        double *most = breed == PLATELET ? &by_clot : &by_cell;
        *most = fmax(*most, rules->kinds[breed].secretes.at[chemical] *
                                tela_factor_ceiling(&params->added, breed, HOOK_SECRETES + chemical,
                                                    built_in));
    }
    /* What is dropped in each step would have lasted 1 / lost steps, so a level is out by about
     * 2e-5 of this scale. A cell senses nothing under 1e-2. */
    const double scale =
        own->baseline > 0 ? fmin(own->baseline, own->half_effect) : own->half_effect;
    const double lost = fmax(chance_at_rate(params, TELA_LN2 / own->half_life), 1e-5);
    return (tela_chemical_rates){
        .spread = spread_of(params, chemical),
        .decay = TELA_LN2 / own->half_life * params->step,
        .most_secreted = by_cell + by_clot,
        .negligible = 2e-5 * scale * lost,
    };
}

int wound_longest_move(const wound_rules *rules)
{
    return (int)ceilf(rules->longest_move) + 1; /* one more for rounding */
}

const wound_params *wound_params_after(const tela_config *config, int event)
{
    return tela_config_params(config, event + 1);
}

int wound_events_before_end(const tela_config *config)
{
    int events = 0;
    while (events < config->event_count && config->events[events].at < config->duration) events++;
    return events;
}

tela_diffusion_layout wound_diffusion_layout(const tela_config *config,
                                             const wound_anatomy *anatomy, int events)
{
    tela_diffusion_layout layout = {.dimensions = anatomy->plan.dimensions,
                                    .chemical_count = CHEMICALS};
    for (int axis = 0; axis < 3; axis++) {
        layout.size[axis] = anatomy->plan.size[axis];
        layout.faces[axis][0] = axis == 0 ? TELA_FACE_WALL : TELA_FACE_HELD;
        layout.faces[axis][1] = TELA_FACE_HELD;
    }
    const bool exact = wound_params_after(config, -1)->diffusion.method == DIFFUSION_EXACT;
    for (int c = 0; c < CHEMICALS; c++) {
        double least = INFINITY;
        for (int event = -1; event < events; event++)
            least = fmin(least, spread_of(wound_params_after(config, event), c));
        layout.spacing[c] = exact ? 1 : tela_spacing_for(least);
    }
    return layout;
}

static bool in_zone(const void *context, tela_point patch)
{
    const wound_anatomy *anatomy = context;
    return tela_region_holds(&anatomy->zone, patch) &&
           wound_patch_kind(anatomy, patch.x, patch.y) == TISSUE;
}

tela_terrain wound_terrain(const tela_config *config, const wound_anatomy *anatomy)
{
    const wound_params *params = config->params;
    const tela_diffusion_layout layout = wound_diffusion_layout(config, anatomy, 0);
    tela_terrain terrain = {.dimensions = layout.dimensions,
                            .spacing = params->tissue.patch,
                            .step_s = params->step * 3600,
                            .every = 1,
                            .cells_a_agent = params->cells.per_agent,
                            .zone = anatomy->zone.span,
                            .holds = in_zone,
                            .context = anatomy};
    memcpy(terrain.size, layout.size, sizeof terrain.size);
    memcpy(terrain.faces, layout.faces, sizeof terrain.faces);
    return terrain;
}

bool wound_keeps_plain(const tela_config *config, const wound_anatomy *anatomy)
{
    const wound_params *params = config->params;
    const wound_plan *plan = &anatomy->plan;
    /* A bit cannot tell breeds apart, and a plain cell reads nothing for a rule. */
    for (int breed = FIRST_ADDED; breed < wound_breed_count(params); breed++)
        if (params->cells.kinds[breed].like == FIBROBLAST) return false;
    if (has_rule(params, FIBROBLAST, HOOK_MOTILITY)) return false;
    /* Where cells are sparse, a list of them is quicker to go through than the lattice. */
    if (anatomy->agents[FIBROBLAST] < 0.25 * (double)wound_word_count(plan)) return false;
    const double diagonal =
        wound_hop(plan, (tela_point){0}, (tela_point){1, 1, plan->dimensions == 3});
    for (int event = -1; event < config->event_count; event++) {
        const double jump =
            wound_jump_for(variance_of(wound_params_after(config, event), FIBROBLAST));
        if ((jump + 2) * diagonal >= 1 << (WOUND_HOP_BITS - 1)) return false;
    }
    return true;
}

int wound_longest_move_ever(const tela_config *config, const wound_anatomy *anatomy)
{
    int longest = 0;
    for (int event = -1; event < config->event_count; event++) {
        const wound_rules rules = wound_rules_of(wound_params_after(config, event), anatomy);
        longest = tela_max(longest, wound_longest_move(&rules));
    }
    return longest;
}

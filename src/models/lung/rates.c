/* From a scenario's parameters to the rules of one step. */
#include "models/lung/state.h"

/* A level below this would soon be too small for a processor's quick arithmetic. */
static const double least_floor = 1e-30;

static const float most_virions = 125000;

static lung_substance substance_of(double lost, double diffusion, double floor, float cap)
{
    return (lung_substance){(float)(1 - lost), (float)(1 - diffusion), (float)diffusion,
                            (float)fmin(fmax(floor, least_floor), 1e30), cap};
}

lung_rules lung_rules_of(const lung_params *params, int64_t step)
{
    const lung_virus_params *virus = &params->virus;
    const lung_chemokine_params *chemokine = &params->chemokine;
    const double antibodies =
        (double)step >= lung_steps_in(params->antibodies.delay) ? params->antibodies.factor : 1;
    const double production = fmin(virus->production, 1e30);
    return (lung_rules){
        .substances = {substance_of(virus->clearance * antibodies, virus->diffusion, virus->floor,
                                    most_virions),
                       substance_of(chemokine->decay, chemokine->diffusion, chemokine->floor, 1)},
        .infectivity = (float)virus->infectivity,
        .guarded_infectivity = (float)(virus->infectivity * params->interferon.infectivity_factor),
        .virions_shed = (float)production,
        .guarded_virions_shed = (float)(production * params->interferon.production_factor),
        .chemokine_shed = (float)chemokine->production,
        .lives = {[INCUBATING] = lung_steps_in(params->epithelium.incubation),
                  [EXPRESSING] = lung_steps_in(params->epithelium.expressing),
                  [APOPTOTIC] = lung_steps_in(params->epithelium.apoptosis)},
        .arrival_level = chemokine->floor > 0 ? (float)fmax(chemokine->floor, least_floor) : 0,
        .tissue_life = lung_steps_in(params->t_cells.tissue_life),
        .binding = (int32_t)lung_steps_in(params->t_cells.binding),
        .binding_probability = (float)params->t_cells.binding_probability,
        .follow_gradient = params->t_cells.follow_gradient,
    };
}

bool lung_blood_lags(const lung_anatomy *anatomy)
{
    const double voxels = (double)anatomy->size[0] * anatomy->size[1] * anatomy->size[2];
    return LUNG_EPOCH * voxels / anatomy->lung_voxels < 0.005;
}

lung_blood lung_turn_over(const lung_state *lung, lung_blood blood, int64_t step)
{
    const lung_t_cell_params *params = &lung->params->t_cells;
    const double made = (double)step > lung_steps_in(params->delay) ? params->generation : 0;
    const tela_draw draw =
        tela_random((tela_rng){lung->world.rng.seed, (uint32_t)step}, 0, DRAW_BLOOD);
    double count = fmin((double)blood.count + lung_t_cells_made(made, draw), 1e18);
    if (step % LUNG_EPOCH == 0 || !lung_blood_lags(&lung->anatomy)) {
        /* By chance more may arrive than the blood held, and then the rest stay owing. */
        const double taken = fmin((double)blood.arrived, count);
        blood.arrived -= (int64_t)taken;
        count -= taken;
    }
    const double dead = lung_t_cells_lost(count, lung_steps_in(params->blood_life), draw);
    blood.count = (int64_t)fmax(count - dead, 0);
    return blood;
}

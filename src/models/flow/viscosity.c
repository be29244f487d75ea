/* How fast collisions relax. If that depends on the shear rate, which depends on it in turn, the
 * two are solved together once, into a table. */
#include "models/flow/state.h"

/* In lattice units. */
static double viscosity_at(const flow_state *flow, double shear_rate)
{
    const flow_blood *blood = &flow->vessel->blood;
    const double eddies = pow(flow->vessel->smagorinsky, 2) * shear_rate;
    if (blood->most == blood->least) return eddies + blood->least / flow->units.viscosity;
    const double thickness =
        pow(1 + pow(blood->time * shear_rate / flow->units.time, blood->transition),
            (blood->power - 1) / blood->transition);
    return eddies +
           (blood->least + (blood->most - blood->least) * thickness) / flow->units.viscosity;
}

/* By bisection of the viscosity's logarithm. `square` is N:N. */
static double tau_at(const flow_state *flow, double square)
{
    double low = 1e-9, high = 1e4;
    for (int n = 0; n < 30; n++) {
        const double middle = sqrt(low * high);
        *(viscosity_at(flow, 1.5 * sqrt(2 * square) / (0.5 + 3 * middle)) > middle ? &low : &high) =
            middle;
    }
    return 0.5 + 3 * sqrt(low * high);
}

tela_status flow_set_rates(flow_state *flow, tela_error *error)
{
    const flow_case *vessel = flow->vessel;
    flow_world *world = &flow->world;
    const double tau = 0.5 + 3 * vessel->blood.least / flow->units.viscosity;
    world->rate = (float)(1 / tau);
    world->magic = vessel->collision == FLOW_TRT ? (float)vessel->magic : 0;
    world->odd_rate = (float)(1 / (0.5 + vessel->magic / (tau - 0.5)));
    if (vessel->smagorinsky == 0 && vessel->blood.most == vessel->blood.least) return TELA_OK;
    float rates[FLOW_RATES];
    for (int i = 0; i < FLOW_RATES; i++)
        rates[i] = (float)(1 / tau_at(flow, flow_tabled_square(i)));
    return tela_device_store(flow->device, &world->rates, rates, sizeof rates,
                             "the blood's viscosity", error);
}

/* What comes in through the openings in the next step. Ghosts first find it for a lattice pressure
 * of zero. The flow is linear in that pressure, so the circuits then solve for all of them at once.
 */
#ifndef TELA_FLOW_OPENINGS_H
#define TELA_FLOW_OPENINGS_H

#include "models/flow/world.h"

typedef struct {
    flow_world world;
    const flow_push *pushes; /* by opening */
} flow_pushing;

/* ---- Ghosts. Each is one node, so on a CPU all lanes hold the same. ---- */

TELA_RULE flow_moments flow_donor_of(const flow_world *world, flow_form form,
                                     const flow_ghost *ghost, flow_real f[FLOW_DIRECTIONS])
{
    float sums[FLOW_DIRECTIONS];
    TELA_UNROLL
    for (int plane = 0; plane < flow_plane_count(form); plane++)
        sums[plane] = ghost->shares[0] * flow_load_value(world->now, form, plane, ghost->donors[0]);
    for (int corner = 1; corner < ghost->donor_count; corner++) {
        TELA_UNROLL
        for (int plane = 0; plane < flow_plane_count(form); plane++)
            sums[plane] += ghost->shares[corner] *
                           flow_load_value(world->now, form, plane, ghost->donors[corner]);
    }
#define FLOW_BLENDED(k) flow_all(sums[k])
    TELA_UNROLL
    for (int i = 0; i < FLOW_DIRECTIONS; i++)
        f[i] = form.populations ? FLOW_BLENDED(i) : FLOW_REBUILD(i, FLOW_BLENDED);
#undef FLOW_BLENDED
    return flow_moments_of(f);
}

/* Inwards. Four sums at once keep a processor busy. */
TELA_RULE float flow_profile_at(const float *shapes, const float *terms, int count)
{
    float sums[4] = {shapes[0] * terms[0], 0, 0, 0};
    if (count == 1) return sums[0];
    TELA_UNROLL
    for (int term = 1; term < FLOW_TERMS; term++) sums[term % 4] += shapes[term] * terms[term];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/* With a flow it has the profile's velocity and its donor's density. With a pressure it has its
 * donor's velocity along the normal, and blood that enters by an outlet meets a lower pressure. */
TELA_RULE flow_moments flow_state_beyond(const flow_pushing *job, const flow_ghost *ghost,
                                         flow_moments donor)
{
    const flow_gate *gate = &job->world.gates[ghost->opening];
    float outwards = 0;
    if (gate->terms > 0) {
        outwards = -flow_profile_at(job->world.shapes + ghost->first_term,
                                    job->pushes[ghost->opening].terms, gate->terms);
    } else {
        for (int c = 0; c < 3; c++) outwards += gate->normal[c] * FLOW_LANE(donor.velocity[c], 0);
        donor.density = flow_all(outwards < 0 ? -3 * gate->backflow * outwards * outwards : 0);
    }
    TELA_UNROLL
    for (int c = 0; c < 3; c++) donor.velocity[c] = flow_all(outwards * gate->normal[c]);
    return donor;
}

TELA_RULE float flow_leaving_node(const flow_world *world, flow_form form, int64_t node, int i)
{
#define FLOW_STORED(k) flow_all(flow_load_value(world->now, form, k, node))
    const flow_real leaving = form.populations ? FLOW_STORED(i) : FLOW_REBUILD(i, FLOW_STORED);
#undef FLOW_STORED
    return FLOW_LANE(leaving, 0);
}

TELA_RULE float flow_density_at(const flow_world *world, flow_form form, int64_t node)
{
    if (!form.populations) return 18 * flow_load_value(world->now, form, FLOW_MASS, node);
    float density = 0;
    TELA_UNROLL
    for (int i = 0; i < FLOW_DIRECTIONS; i++) density += flow_load_value(world->now, form, i, node);
    return density;
}

/* An opening's two sums: the flow out of it, and its links' densities times their weights. */
typedef struct {
    int64_t flow, density;
} flow_tally;

/* What comes back is the ghost's equilibrium, with its donor's departure from equilibrium. It does
 * link `first`, and every `apart`th after that. */
TELA_RULE flow_tally flow_fill_ghost(const flow_pushing *job, flow_form form,
                                     const flow_ghost *ghost, int first, int apart)
{
    const flow_world *world = &job->world;
    flow_real f[FLOW_DIRECTIONS];
    const flow_moments donor = flow_donor_of(world, form, ghost, f),
                       beyond = flow_state_beyond(job, ghost, donor);
    const flow_parts inner = flow_regularise(&donor, flow_all(0)),
                     outer = flow_regularise(&beyond, flow_all(0));
    TELA_UNROLL
    for (int i = 1; i < FLOW_DIRECTIONS; i++)
        f[i] += flow_population(outer.at, i) - flow_population(inner.at, i);

    flow_tally tally = {0, 0};
    for (int n = first; n < ghost->link_count; n += apart) {
        const flow_ghost_link link = world->ghost_links[ghost->first_link + n];
        const float back = FLOW_LANE(f[flow_opposite(link.direction)], 0),
                    out = flow_leaving_node(world, form, link.node, link.direction),
                    density = flow_density_at(world, form, link.node);
        world->returns[link.lane / FLOW_PACK].values[link.lane % FLOW_PACK] = back;
        tally.flow += flow_in_gate_units((double)out - back);
        tally.density += flow_shares_of(link.direction) * flow_in_gate_units(density * (1.0 / 36));
    }
    return tally;
}

TELA_RULE void flow_hand_in(const flow_world *world, int opening, flow_tally tally)
{
    int64_t *sums = world->sums + FLOW_GATE_SUMS + 2 * (int64_t)opening;
    tela_add(&sums[0], tally.flow, TELA_SHARED);
    tela_add(&sums[1], tally.density, TELA_SHARED);
}

/* ---- Circuits ---- */

/* An opening with a pressure, as its circuit and the lattice together see it. */
typedef struct {
    double outflow;  /* at a lattice pressure of zero */
    double pressure; /* that this would raise in the circuit */
    double softness; /* the share of that which is left once the flow has answered it */
} flow_outlet;

TELA_RULE double flow_gate_sum(const flow_world *world, int opening, int which)
{
    return (double)world->sums[FLOW_GATE_SUMS + 2 * opening + which] * (1 / FLOW_GATE_UNITS);
}

TELA_RULE flow_outlet flow_outlet_of(const flow_pushing *job, int k)
{
    const flow_push *push = &job->pushes[k];
    const double outflow = flow_gate_sum(&job->world, k, 0),
                 resistance = push->proximal + push->charging;
    const flow_outlet outlet = {outflow,
                                push->pressure + push->keeping * job->world.accounts[k].capacitor +
                                    push->charging * push->withheld + resistance * outflow,
                                1 / (1 + resistance * 3 * job->world.gates[k].weight)};
    return outlet;
}

/* The lattice is slightly compressible, so it must never carry the blood pressure: this does. The
 * level that is left to the lattice is an acoustic impedance times the excess of outflow, and
 * absorbs sound. */
TELA_RULE double flow_reference_of(const flow_pushing *job)
{
    const flow_gate *gates = job->world.gates;
    double area = 0, excess = 0, sum = 0, weights = 0;
    for (int k = 0; k < job->world.opening_count; k++)
        area += gates[k].terms == 0 ? gates[k].area : 0;
    const double impedance = 1 / (1.7320508075688772 * area);
    for (int k = 0; k < job->world.opening_count; k++) {
        if (gates[k].terms > 0) {
            excess -= job->pushes[k].flow;
            continue;
        }
        const flow_outlet outlet = flow_outlet_of(job, k);
        const double weight = outlet.softness * impedance *
                              (1.7320508075688772 * gates[k].area + 3 * gates[k].weight);
        excess += outlet.outflow;
        sum += weight * outlet.pressure;
        weights += weight;
    }
    return (sum - impedance * excess) / weights;
}

TELA_RULE void flow_enter(flow_account *account, double flow, double pressure)
{
    account->flows[1] = account->flows[0], account->flows[0] = flow;
    account->pressures[1] = account->pressures[0], account->pressures[0] = pressure;
    const double level = 0.5 * (pressure + account->pressures[1]);
    account->flow_sum += flow;
    account->pressure_sum += pressure;
    if (level < account->lowest) account->lowest = level;
    if (level > account->highest) account->highest = level;
}

TELA_RULE void flow_settle_opening(const flow_pushing *job, int k, double reference)
{
    const flow_push *push = &job->pushes[k];
    const double weight = job->world.gates[k].weight;
    flow_account *account = &job->world.accounts[k];
    if (job->world.gates[k].terms > 0) {
        account->lift = (push->flow + flow_gate_sum(&job->world, k, 0)) / weight;
        flow_enter(account, -push->flow,
                   reference + flow_gate_sum(&job->world, k, 1) / (3 * weight));
        return;
    }
    const flow_outlet outlet = flow_outlet_of(job, k);
    const double pressure = outlet.softness * (outlet.pressure - reference),
                 flow = outlet.outflow - 3 * weight * pressure;
    account->lift = 3 * pressure;
    account->capacitor =
        push->keeping * account->capacitor + push->charging * (flow + push->withheld);
    flow_enter(account, flow, reference + pressure);
}

/* Interpolated walls leak. What they lose in one step they give back in the next, each link in
 * proportion to the size of its loss. Within the same step it would take a second sweep. */
TELA_RULE void flow_seal_walls(flow_circuit *circuit, const int64_t *sums)
{
    const double shifted = (double)sums[FLOW_SHIFTED] / FLOW_WALL_UNITS;
    circuit->debt += (double)sums[FLOW_LOST] / FLOW_WALL_UNITS - circuit->seal * shifted;
    circuit->seal = shifted > 0 ? tela_minf(tela_maxf((float)(circuit->debt / shifted), -1), 1) : 0;
}

/* One item, once all sums are in. */
TELA_RULE void flow_settle(const flow_pushing *job, int64_t only)
{
    (void)only;
    const flow_world *world = &job->world;
    flow_circuit *circuit = world->circuit;
    circuit->halted |= world->sums[FLOW_TOO_FAST] > 0;
    if (circuit->halted) return;
    flow_seal_walls(circuit, world->sums);
    const double reference = flow_reference_of(job);
    for (int k = 0; k < world->opening_count; k++) flow_settle_opening(job, k, reference);
    circuit->references[1] = circuit->references[0], circuit->references[0] = reference;
    circuit->steps++;
    for (int i = 0; i < FLOW_GATE_SUMS + 2 * world->opening_count; i++) world->sums[i] = 0;
}

#endif

#include "plan/predict.h"

#include <math.h>

enum { MOST_COUNTED_RANKS = 1 << 14 };

/* Zeros where ranks share their memory, or there is only one. */
static plan_link link_of(const plan_machine *machine, plan_layout layout)
{
    if (layout.nodes > 1) return machine->network;
    if (plan_place(machine) == TELA_ON_CPU || layout.ranks == 1) return (plan_link){0};
    return machine->gpu.link.bandwidth > 0 ? machine->gpu.link : machine->network;
}

static plan_burden estimate(const plan_workload *workload, plan_layout layout)
{
    const double *c = workload->imbalance, *k = workload->events;
    const double ranks = layout.ranks, nodes = layout.nodes;
    const double share = (c[0] * log(c[1] * (ranks - 1) + 1) + 1) / ranks;
    const double faces = fmin(log2(ranks), 6);
    return (plan_burden){share, faces / 6 * pow(share * workload->forecast.points, 2.0 / 3),
                         4 * log2((k[0] / nodes + k[1]) * (ranks - nodes) + 1)};
}

tela_status plan_burden_of(const plan_workload *workload, const plan_machine *machine,
                           plan_layout layout, plan_burden *burden, tela_error *error)
{
    const bool is_counted = !workload->is_general && layout.ranks <= MOST_COUNTED_RANKS;
    if (workload->forecast.serial || layout.ranks == 1 || layout.as_threads)
        *burden = (plan_burden){workload->forecast.serial ? 1 : 1.0 / layout.ranks};
    else if (!is_counted)
        *burden = estimate(workload, layout);
    else {
        const int place = plan_place(machine);
        const plan_link link = link_of(machine, layout);
        const double point_bytes = fmax(2 * workload->sizes[place].halo, 1e-9);
        return plan_count(workload, layout.ranks,
                          place == TELA_ON_GPU ? 1 : plan_ranks_on_node(layout, machine),
                          link.latency * link.bandwidth / point_bytes, burden, error);
    }
    return TELA_OK;
}

/* Bytes a second, as the model reaches them. A model that is bound by arithmetic gains more from
 * cores than a copy does, so where both ends are known its rate is a power of the cores between. */
static double rank_rate(const plan_machine *machine, const char *model, int cores)
{
    const double efficiency = plan_for_model(machine->efficiency, model, 1);
    if (plan_place(machine) == TELA_ON_GPU) return efficiency * machine->gpu.bandwidth;
    const double alone = plan_for_model(machine->one_core_efficiency, model, 0) *
                         plan_node_bandwidth(machine->bandwidth, 1);
    if (alone == 0 || cores >= machine->cores)
        return efficiency * plan_node_bandwidth(machine->bandwidth, cores) / cores;
    const double all = (double)machine->cores;
    const double gain = efficiency * plan_node_bandwidth(machine->bandwidth, all) / alone;
    return alone * pow(gain, log(cores) / log(all)) / cores;
}

plan_step plan_step_of(const plan_workload *workload, const plan_machine *machine,
                       plan_layout layout, plan_burden burden, double points)
{
    const char *model = workload->model->schema.name;
    const tela_forecast *forecast = &workload->forecast;
    const tela_point_sizes sizes = workload->sizes[plan_place(machine)];
    const int cores = forecast->serial ? 1 : plan_ranks_on_node(layout, machine);
    const double fixed_s = machine->gpu.launch + plan_for_model(machine->overhead, model, 0);
    /* A recorded run may have had more ranks than cores or cards, and then they took turns. */
    const double turns =
        forecast->serial ? 1 : fmax((double)layout.ranks / layout.nodes / cores, 1);
    double bytes = turns * burden.share * points * sizes.moved, overhead = forecast->overhead;
    if (plan_place(machine) == TELA_ON_GPU && layout.ranks == 1 && !workload->is_study) {
        bytes *= workload->has_fixed_bytes ? 1 : 1 - forecast->lone_gpu_saves.bytes;
        overhead *= 1 - forecast->lone_gpu_saves.overhead;
    }
    plan_step step = {overhead * fixed_s + bytes / rank_rate(machine, model, cores)};
    const plan_link link = link_of(machine, layout);
    if (link.bandwidth == 0) return step;
    const double halo_points = burden.halo_points * pow(points / forecast->points, 2.0 / 3);
    step.bandwidth_s = 2 * halo_points * sizes.halo / link.bandwidth;
    step.latency_s = burden.messages * link.latency;
    return step;
}

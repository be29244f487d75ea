/* Builds a box of the flow model from records, and refuses any that no run could have saved. */
#include <stdlib.h>

#include "models/flow/records.h"

static const char *const label = "the records";

typedef struct {
    flow_state *flow;
    TELA_LIST(char) batch;
    char *device_batch;
    int64_t circuits, openings;
} loader;

static tela_status refuse(const char *what, tela_error *error)
{
    return tela_fail(error, TELA_BAD_INPUT, "the saved flow has %s", what);
}

/* Puts the number of its pack in place of its x. */
static tela_status place_pack(const flow_state *flow, int table, tela_point *at, tela_error *error)
{
    if (table != flow_table_of_state(flow) && (table != TABLE_EARLIER || !flow->world.earlier))
        return refuse("nodes of another kind of run", error);
    const int32_t pack =
        flow_lane_of(flow->world.directory.axis, *at) == 0 ? flow_own_pack(flow, *at) : -1;
    if (pack < 0) return refuse("blood where the scenario has none", error);
    at->x = pack;
    return TELA_OK;
}

static tela_status take_batch(loader *load, int table, const char *records, int64_t count,
                              tela_error *error)
{
    flow_state *flow = load->flow;
    const int64_t record_bytes = (int64_t)flow_tables[table].record_bytes;
    TELA_TRY(TELA_RESIZE(&load->batch, count * record_bytes, label, error));
    memcpy(load->batch.at, records, (size_t)load->batch.count);
    for (int64_t i = 0; table != TABLE_SHEARS && i < count; i++)
        TELA_TRY(place_pack(flow, table, (void *)(load->batch.at + i * record_bytes), error));
    TELA_TRY(tela_device_store(flow->device, &load->device_batch, load->batch.at,
                               (size_t)load->batch.count, label, error));
    const flow_batch job = {flow->world, .records = load->device_batch,
                            .earlier = table == TABLE_EARLIER, .fault = flow->findings};
    return (table == TABLE_SHEARS ? flow->kernels->load_shears
                                  : flow->kernels->load_packs)(flow->device, &job, count, error);
}

static tela_status take_one(loader *load, int table, const void *record, tela_error *error)
{
    flow_state *flow = load->flow;
    const flow_account *account = record;
    const flow_probe *probe = record;
    if (table == TABLE_CIRCUIT) {
        if (((const flow_circuit *)record)->axis != flow->circuit.axis)
            return refuse("rows along another axis", error);
        if (fabsf(((const flow_circuit *)record)->seal) > 1)
            return refuse("walls that give back more than they lose", error);
        load->circuits++;
        flow->circuit = *(const flow_circuit *)record;
    } else if (table == TABLE_OPENINGS) {
        if ((unsigned)account->opening >= (unsigned)flow->world.opening_count)
            return refuse("an opening that the scenario lacks", error);
        load->openings++;
        flow->accounts[account->opening] = *account;
    } else if ((unsigned)probe->probe < (unsigned)flow->config->probes.count) {
        flow->probes[probe->probe] = *probe;
    }
    return TELA_OK;
}

/* Sums over the wall are in fixed point, and have room for far more than any blood gives. */
static bool is_summable(const flow_state *flow, const flow_shear_record *shear)
{
    const float most_pa = 2e6F, period = (float)flow->vessel->period_steps;
    return flow_length(shear->now) <= most_pa && fabsf(shear->tawss) <= most_pa &&
           fabsf(shear->osi) <= 1 && (period == 0 || fabsf(shear->size_sum) <= most_pa * period);
}

static tela_status take(void *context, int table, const void *records, int64_t count,
                        tela_error *error)
{
    for (int64_t i = 0; i < count; i++) {
        const char *record = (const char *)records + (size_t)i * flow_tables[table].record_bytes;
        if (!tela_record_is_finite(&flow_tables[table], record))
            return refuse("a number that is out of all range", error);
        if (table == TABLE_SHEARS && !is_summable(((loader *)context)->flow, (const void *)record))
            return refuse("a wall stress that is out of all range", error);
        if (table <= TABLE_PROBES) TELA_TRY(take_one(context, table, record, error));
    }
    return table > TABLE_PROBES && count > 0 ? take_batch(context, table, records, count, error)
                                             : TELA_OK;
}

/* From the one rank that was given them to the others. */
static tela_status share(tela_comm *comm, bool has_them, void *records, size_t bytes,
                         tela_error *error)
{
    if (!has_them) memset(records, 0, bytes);
    return tela_comm_sum(comm, records, (int)(bytes / sizeof(int64_t)), error);
}

static tela_status take_all(loader *load, tela_source source, tela_error *error)
{
    flow_state *flow = load->flow;
    tela_comm *comm = flow->device->comm;
    int32_t fault = 0;
    TELA_TRY(flow_clear_findings(flow, sizeof fault, error));
    TELA_TRY(source.pour(source.context, (tela_sink){take, load}, error));
    TELA_TRY(tela_device_fetch(flow->device, &fault, flow->findings, sizeof fault, error));
    if (fault) return refuse("a wall where the scenario has none", error);
    const bool has_them = load->openings > 0;
    TELA_TRY(tela_comm_sum(comm, &load->openings, 1, error));
    if (load->circuits != 1 || load->openings != flow->world.opening_count)
        return refuse("other openings than the scenario", error);
    TELA_TRY(share(comm, has_them, flow->accounts, (size_t)load->openings * sizeof(flow_account),
                   error));
    return share(comm, has_them, flow->probes,
                 (size_t)flow->config->probes.count * sizeof(flow_probe), error);
}

tela_status flow_load(void *state, tela_moment moment, tela_source source, tela_error *error)
{
    flow_state *flow = state;
    TELA_TRY(flow_build(flow, error));
    loader load = {flow};
    const tela_status status = take_all(&load, source, error);
    free(load.batch.at);
    tela_device_release(flow->device, &load.device_batch);
    TELA_TRY(status);
    flow_circuit *circuit = &flow->circuit;
    if (circuit->sampled_at < 0 || circuit->sampled_at > moment.steps || circuit->tests < 0 ||
        circuit->tests > moment.steps)
        return refuse("samples from after its own time", error);
    flow->walls_sampled_at = circuit->steps = moment.steps;
    circuit->halted = 0;
    flow_set_drives(flow, tela_config_params(flow->config, moment.events));
    TELA_TRY(flow_send_accounts(flow, error));

    /* The circuits were settled before they were saved, so the ghosts' sums are not wanted. */
    TELA_TRY(flow_fill_ghosts(flow, error));
    TELA_TRY(tela_device_zero(
        flow->device, flow->world.sums,
        (size_t)(FLOW_GATE_SUMS + 2 * flow->world.opening_count) * sizeof(int64_t), error));
    TELA_TRY(flow_read_probes(flow, error));
    return flow_sum_patches(flow, error);
}

/* The flow model's tables, and filling them. */
#include "models/flow/records.h"
#include "space/harvest.h"

_Static_assert(sizeof(flow_shear_record) ==
                   sizeof(tela_point) + sizeof(int32_t) + sizeof(flow_shear),
               "a shear is saved as it is");

static const tela_member circuit_members[] = {{TELA_MEMBER(flow_circuit, debt, FLOAT64)},
                                              {TELA_MEMBER(flow_circuit, references, FLOAT64)},
                                              {TELA_MEMBER(flow_circuit, sampled_at, INT64)},
                                              {TELA_MEMBER(flow_circuit, axis, INT64)},
                                              {TELA_MEMBER(flow_circuit, tests, INT64)},
                                              {TELA_MEMBER(flow_circuit, change, FLOAT64)},
                                              {TELA_MEMBER(flow_circuit, seal, FLOAT32)},
                                              {TELA_MEMBER(flow_circuit, fastest, FLOAT32)},
                                              {0}};

static const tela_member opening_members[] = {{TELA_MEMBER(flow_account, at, INT32)},
                                              {TELA_MEMBER(flow_account, opening, INT32)},
                                              {TELA_MEMBER(flow_account, lift, FLOAT64)},
                                              {TELA_MEMBER(flow_account, capacitor, FLOAT64)},
                                              {TELA_MEMBER(flow_account, flows, FLOAT64)},
                                              {TELA_MEMBER(flow_account, pressures, FLOAT64)},
                                              {TELA_MEMBER(flow_account, flow_sum, FLOAT64)},
                                              {TELA_MEMBER(flow_account, pressure_sum, FLOAT64)},
                                              {TELA_MEMBER(flow_account, lowest, FLOAT64)},
                                              {TELA_MEMBER(flow_account, highest, FLOAT64)},
                                              {TELA_MEMBER(flow_account, mean_flow, FLOAT64)},
                                              {TELA_MEMBER(flow_account, mean_pressure, FLOAT64)},
                                              {TELA_MEMBER(flow_account, least_pressure, FLOAT64)},
                                              {TELA_MEMBER(flow_account, most_pressure, FLOAT64)},
                                              {0}};

static const tela_member probe_members[] = {{TELA_MEMBER(flow_probe, at, INT32)},
                                            {TELA_MEMBER(flow_probe, probe, INT32)},
                                            {TELA_MEMBER(flow_probe, sum, FLOAT64)},
                                            {TELA_MEMBER(flow_probe, mean, FLOAT64)},
                                            {0}};

static const tela_member shear_members[] = {{TELA_MEMBER(flow_shear_record, at, INT32)},
                                            {TELA_MEMBER(flow_shear_record, direction, INT32)},
                                            {TELA_MEMBER(flow_shear_record, now, FLOAT32)},
                                            {TELA_MEMBER(flow_shear_record, sum, FLOAT32)},
                                            {TELA_MEMBER(flow_shear_record, size_sum, FLOAT32)},
                                            {TELA_MEMBER(flow_shear_record, tawss, FLOAT32)},
                                            {TELA_MEMBER(flow_shear_record, osi, FLOAT32)},
                                            {0}};

#define PLANE_BYTES(planes) (sizeof(float) * FLOW_PACK * (planes))
#define PACK_TABLE(name, planes)                                                   \
    {                                                                              \
        name, sizeof(tela_point) + PLANE_BYTES(planes), (const tela_member[])      \
        {                                                                          \
            {"at", 0, sizeof(tela_point), TELA_INT32},                             \
                {"values", sizeof(tela_point), PLANE_BYTES(planes), TELA_FLOAT32}, \
            {                                                                      \
                0                                                                  \
            }                                                                      \
        }                                                                          \
    }

const tela_table flow_tables[TABLES + 1] = {
    [TABLE_CIRCUIT] = {"circuit", sizeof(flow_circuit), circuit_members, .everywhere = true},
    [TABLE_OPENINGS] = {"openings", sizeof(flow_account), opening_members},
    [TABLE_PROBES] = {"probes", sizeof(flow_probe), probe_members},
    [TABLE_PARTS] = PACK_TABLE("parts", FLOW_PARTS),
    [TABLE_POPULATIONS] = PACK_TABLE("populations", FLOW_DIRECTIONS),
    [TABLE_EARLIER] = PACK_TABLE("earlier_velocities", 3),
    [TABLE_SHEARS] = {"shears", sizeof(flow_shear_record), shear_members},
};

static tela_status pack(const void *state, int table, int64_t first, int64_t parts, void *records,
                        tela_error *error)
{
    const flow_state *flow = state;
    const flow_batch job = {flow->world, .records = records, .first = first,
                            .earlier = table == TABLE_EARLIER};
    return (table == TABLE_SHEARS ? flow->kernels->save_shears
                                  : flow->kernels->save_packs)(flow->device, &job, parts, error);
}

static tela_status harvest(const flow_state *flow, int table, int64_t parts, tela_sink sink,
                           tela_error *error)
{
    const tela_crop crop = {table, flow_tables[table].record_bytes, parts, 1, pack, flow};
    return tela_harvest(flow->device, &crop, sink, error);
}

tela_status flow_save(void *state, tela_sink sink, tela_error *error)
{
    const flow_state *flow = state;
    const flow_world *world = &flow->world;
    const int probes = flow->config->probes.count;
    TELA_TRY(sink.put(sink.context, TABLE_CIRCUIT, &flow->circuit, 1, error));
    if (flow->partition->rank == 0) {
        TELA_TRY(
            sink.put(sink.context, TABLE_OPENINGS, flow->accounts, world->opening_count, error));
        if (probes > 0) TELA_TRY(sink.put(sink.context, TABLE_PROBES, flow->probes, probes, error));
    }
    TELA_TRY(harvest(flow, flow_table_of_state(flow), world->pack_count, sink, error));
    if (world->earlier) TELA_TRY(harvest(flow, TABLE_EARLIER, world->pack_count, sink, error));
    return harvest(flow, TABLE_SHEARS, world->sample_count, sink, error);
}

/* The lung's state as records, and the loops that make and take them. A run is the 32 voxels along
 * x from a multiple of 32. */
#ifndef TELA_LUNG_RECORDS_H
#define TELA_LUNG_RECORDS_H

#include "models/lung/cells.h"
#include "models/lung/readout.h"
#include "models/lung/spread.h"

enum {
    TABLE_BLOOD,
    TABLE_REACHED,
    TABLE_LEVELS,
    TABLE_CELLS,
    TABLE_T_CELLS,
    TABLE_SIGNALS,
    TABLES
};

/* A box that the infection has touched, for cropping snapshots. */
typedef struct {
    int32_t at[3], to[3];
} lung_reached_record;

/* Of a run that has any. */
typedef struct {
    tela_point at;
    float virions[TELA_WORD], chemokine[TELA_WORD];
} lung_levels_record;

/* Of a run with a cell that is infected or dead. The others have zeros. */
typedef struct {
    tela_point at;
    uint32_t sheds;
    uint8_t state[TELA_WORD];
    int32_t due[TELA_WORD];
} lung_cells_record;

/* ---- Saving. An item is a row of a present tile, or a T cell. ---- */

typedef struct {
    lung_world world;
    void *records;
    int64_t first;
} lung_saving;

TELA_RULE void lung_save_levels(const lung_saving *job, int64_t index)
{
    const int64_t site = (job->first + index) * TELA_WORD;
    if (lung_is_guest(&job->world, site) || !lung_tile_of(&job->world, site)->berths[LUNG_HERE])
        return;
    const lung_berth *berth = lung_berth_of(&job->world, site);
    const float *virions = berth->levels[VIRIONS] + site % LUNG_VOXELS,
                *chemokine = berth->levels[CHEMOKINE] + site % LUNG_VOXELS;
    lung_levels_record *record = (lung_levels_record *)job->records + index;
    record->at = lung_voxel_of(&job->world, site);
    memcpy(record->virions, virions, sizeof record->virions);
    memcpy(record->chemokine, chemokine, sizeof record->chemokine);
}

TELA_RULE void lung_save_cells(const lung_saving *job, int64_t index)
{
    const int64_t site = (job->first + index) * TELA_WORD;
    const lung_epithelium *cells = &job->world.epithelia[site / LUNG_VOXELS];
    const int first = (int)(site % LUNG_VOXELS), row = first / TELA_WORD;
    if (lung_is_guest(&job->world, site) || cells->sick[row] == 0) return;
    const int32_t *due = lung_berth_of(&job->world, site)->due + first;
    lung_cells_record *record = (lung_cells_record *)job->records + index;
    record->at = lung_voxel_of(&job->world, site);
    record->sheds = cells->sheds[row];
    for (int x = 0; x < TELA_WORD; x++) {
        record->state[x] =
            cells->sick[row] >> x & 1 ? (uint8_t)lung_cell_state(cells, first + x) : 0;
        record->due[x] = cells->infected[row] >> x & 1 ? due[x] : 0;
    }
}

TELA_RULE void lung_save_t_cell(const lung_saving *job, int64_t index)
{
    const lung_t_cell cell = job->world.t_cells[job->first + index];
    if (cell.site == LUNG_GONE || lung_is_guest(&job->world, cell.site)) return;
    const lung_traveller record = {lung_voxel_of(&job->world, cell.site), cell.dies, cell.bound};
    ((lung_traveller *)job->records)[index] = record;
}

/* ---- Loading. An item is a record, whose tile is awake if it needs to be. ---- */

typedef struct {
    lung_world world;
    const void *records;
    const int64_t *sites;
} lung_loading;

TELA_RULE void lung_load_levels(const lung_loading *job, int64_t index)
{
    const lung_levels_record *record = (const lung_levels_record *)job->records + index;
    const lung_open_tile tile =
        lung_open_slot(&job->world, (int32_t)(job->sites[index] / LUNG_VOXELS));
    const int first = (int)(job->sites[index] % LUNG_VOXELS);
    for (int x = 0; x < TELA_WORD; x++) {
        lung_set_level(&job->world, &tile, VIRIONS, first + x, record->virions[x]);
        lung_set_level(&job->world, &tile, CHEMOKINE, first + x, record->chemokine[x]);
    }
}

TELA_RULE uint32_t lung_cells_in_state(const lung_cells_record *record, int state)
{
    uint32_t cells = 0;
    for (int x = 0; x < TELA_WORD; x++) cells |= (uint32_t)(record->state[x] == state) << x;
    return cells;
}

TELA_RULE void lung_load_cells(const lung_loading *job, int64_t index)
{
    const lung_cells_record *record = (const lung_cells_record *)job->records + index;
    const lung_open_tile tile =
        lung_open_slot(&job->world, (int32_t)(job->sites[index] / LUNG_VOXELS));
    const int first = (int)(job->sites[index] % LUNG_VOXELS), row = first / TELA_WORD;
    lung_epithelium *cells = tile.cells;
    cells->incubating[row] = lung_cells_in_state(record, INCUBATING);
    cells->apoptotic[row] = lung_cells_in_state(record, APOPTOTIC);
    cells->infected[row] =
        cells->incubating[row] | cells->apoptotic[row] | lung_cells_in_state(record, EXPRESSING);
    cells->sick[row] |= cells->infected[row] | lung_cells_in_state(record, DEAD);
    cells->healthy[row] &= ~cells->sick[row];
    cells->sheds[row] = record->sheds;
    TELA_EACH_BIT(x, cells->infected[row]) tile.berth->due[first + x] = record->due[x];
}

/* As the step of the fields sums it (spread.h), since the next step's draws depend on its bits. */
TELA_RARE_RULE float lung_sum_tile(int dimensions, const float *levels, uint32_t *faces)
{
    float columns[TELA_WORD];
    for (int x = 0; x < TELA_WORD; x++) {
        float bands[LUNG_BANDS] = {0, 0, 0, 0};
        for (int row = 0; row < LUNG_ROWS; row++) {
            bands[row / LUNG_BAND] += levels[row * TELA_WORD + x];
            if (levels[row * TELA_WORD + x] > 0) *faces |= lung_faces_of_row(dimensions, row);
        }
        columns[x] = (bands[0] + bands[1]) + (bands[2] + bands[3]);
    }
    *faces |= (columns[0] > 0) * FACE_WEST | (columns[TELA_WORD - 1] > 0) * FACE_EAST;
    for (int half = TELA_WORD / 2; half > 0; half /= 2)
        for (int x = 0; x < half; x++) columns[x] += columns[x + half];
    return columns[0];
}

TELA_RULE void lung_count_in(int64_t *total, int64_t count)
{
    if (count != 0) tela_add(total, count, TELA_SHARED);
}

/* Counts the sick as changes from healthy, and the T cells as arrivals. Returns the infected. */
TELA_RULE int lung_count_cells(const lung_world *world, int32_t slot)
{
    const lung_epithelium *cells = &world->epithelia[slot];
    lung_cell_changes changes = {{0}};
    int t_cells = 0;
    for (int row = 0; row < LUNG_ROWS; row++) {
        const uint32_t marked = cells->incubating[row] | cells->apoptotic[row];
        lung_count_change(&changes, HEALTHY, INCUBATING, cells->incubating[row]);
        lung_count_change(&changes, HEALTHY, APOPTOTIC, cells->apoptotic[row]);
        lung_count_change(&changes, HEALTHY, EXPRESSING, cells->infected[row] & ~marked);
        lung_count_change(&changes, HEALTHY, DEAD, cells->sick[row] & ~cells->infected[row]);
        t_cells += tela_count_bits(tela_held(&world->bids.sites[(int64_t)slot * LUNG_ROWS + row]));
    }
    for (int state = 0; state < CELL_STATES; state++)
        lung_count_in(&world->tally->cells.change[state], changes.change[state]);
    lung_count_in(&world->tally->arrivals, t_cells);
    return (int)(-changes.change[HEALTHY] - changes.change[DEAD]);
}

/* Once all records are in, gives a present tile the digest, sums and requests that a step would
 * have. */
TELA_RULE void lung_take_stock(const lung_world *world, int64_t slot)
{
    const lung_tile *place = &world->tiles[slot];
    const lung_awake_tile awake = {place->id, (int32_t)slot, place->berths[LUNG_HERE]};
    const int infected = lung_count_cells(world, awake.slot);
    if (awake.berth == 0) return;
    const lung_open_tile tile = lung_open(world, awake);
    tile.digest->infected = infected;
    for (int substance = 0; substance < SUBSTANCES; substance++) {
        uint32_t faces = 0;
        const float total = lung_sum_tile(world->dimensions, tile.berth->levels[substance], &faces);
        lung_finish_spread(world, awake, tile.digest, place->awake, substance, total, faces);
        tela_exact_sum sum = {{0}};
        tela_sum_add(&sum, total);
        for (int i = 0; i < TELA_SUM_WORDS; i++)
            lung_count_in(&world->tally->fields.totals[substance].word[i], sum.word[i]);
    }
    int signalled = 0;
    for (int voxel = 0; voxel < LUNG_VOXELS; voxel++)
        signalled += tile.berth->levels[CHEMOKINE][voxel] > 0 &&
                     !(tile.cells->sick[voxel / TELA_WORD] & tela_site_bit(voxel));
    lung_count_in(&world->tally->fields.signalled, signalled);
}

#endif

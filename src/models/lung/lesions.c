#include "models/lung/lesions.h"

#include <stdlib.h>

static const char *const label = "the lesions";

/* Nothing moves more than a voxel in a step, so things in districts that do not touch cannot meet
 * in an epoch, and neither can the tiles that they wake. */
enum { DISTRICT_BITS = 8, AXIS_BITS = 20 };
_Static_assert(1 << DISTRICT_BITS >= 2 * (LUNG_EPOCH + 2 * TELA_WORD),
               "districts keep lesions apart");

/* Lesions are gathered until they have this many tiles, which is enough to share among threads.
 * Each turn looks through all tiles and T cells for its own, so there are not many. */
enum { WORTH_A_TURN = 128, MOST_TURNS = 128 };

enum { WAITING, DONE };

static int64_t cell_offset(tela_point offset)
{
    return offset.x + (offset.y + offset.z * ((int64_t)1 << AXIS_BITS)) * (1 << AXIS_BITS);
}

static int32_t root_of(lung_district *districts, int32_t district)
{
    while (districts[district].parent != district)
        district = districts[district].parent = districts[districts[district].parent].parent;
    return district;
}

/* Leaves the tile's district in `by_slot`. District 0 is none. */
static tela_status add_tile(lung_lesions *lesions, const lung_tiling *tiling,
                            tela_directory *directory, int64_t slot, tela_error *error)
{
    if (lesions->by_slot.at[slot] != 0) return TELA_OK;
    const tela_point corner = tiling->tiles.at[slot].corner;
    const int64_t cell = cell_offset((tela_point){
        corner.x >> DISTRICT_BITS, corner.y >> DISTRICT_BITS, corner.z >> DISTRICT_BITS});
    lesions->by_slot.at[slot] = tela_directory_find(directory, (uint64_t)cell);
    if (lesions->by_slot.at[slot] != 0) return TELA_OK;

    const int32_t index = lesions->by_slot.at[slot] = (int32_t)lesions->districts.count;
    const lung_district district = {index, -1, 0};
    TELA_TRY(TELA_APPEND(&lesions->districts, district, label, error));
    for (int way = 0; way < LUNG_DIRECTIONS; way++) {
        const int32_t other =
            tela_directory_find(directory, (uint64_t)(cell + cell_offset(lung_offset_of(way))));
        if (other != 0) lesions->districts.at[root_of(lesions->districts.at, other)].parent = index;
    }
    return tela_directory_add(directory, (uint64_t)cell, index, error);
}

static tela_status find_districts(lung_lesions *lesions, const lung_tiling *tiling,
                                  tela_directory *directory, tela_error *error)
{
    const lung_world *world = tiling->world;
    const lung_district none = {0};
    lesions->districts.count = lesions->by_slot.count = 0;
    TELA_TRY(TELA_APPEND(&lesions->districts, none, label, error));
    while (lesions->by_slot.count < tiling->tiles.count)
        TELA_TRY(TELA_APPEND(&lesions->by_slot, 0, label, error));
    for (int64_t i = 0; i < tiling->awake.count; i++)
        TELA_TRY(add_tile(lesions, tiling, directory, tiling->awake.at[i].slot, error));
    for (int32_t i = 0; i < world->t_cell_count; i++)
        if (world->t_cells[i].site != LUNG_GONE)
            TELA_TRY(
                add_tile(lesions, tiling, directory, world->t_cells[i].site / LUNG_VOXELS, error));
    return TELA_OK;
}

/* Turns `by_slot` from districts into lesions. */
static void number_lesions(lung_lesions *lesions, const lung_tiling *tiling)
{
    lung_district *districts = lesions->districts.at;
    for (int64_t i = 0; i < tiling->awake.count; i++)
        districts[root_of(districts, lesions->by_slot.at[tiling->awake.at[i].slot])].tiles++;
    const int worth = tela_max(WORTH_A_TURN, (int)(tiling->awake.count / MOST_TURNS));
    int gathered = worth;
    lesions->count = 0;
    for (int32_t i = 1; i < lesions->districts.count; i++) {
        if (districts[i].parent != i) continue;
        if (gathered >= worth) lesions->count++, gathered = 0;
        gathered += districts[i].tiles;
        districts[i].lesion = lesions->count - 1;
    }
    for (int64_t slot = 0; slot < lesions->by_slot.count; slot++)
        lesions->by_slot.at[slot] = districts[root_of(districts, lesions->by_slot.at[slot])].lesion;
}

/* Adds the world's tiles and living T cells to one side. */
static tela_status put_aside(lung_lesions *lesions, const lung_tiling *tiling, int side,
                             tela_error *error)
{
    const lung_world *world = tiling->world;
    for (int64_t i = 0; i < tiling->awake.count; i++)
        TELA_TRY(TELA_APPEND(&lesions->awake[side], tiling->awake.at[i], label, error));
    for (int32_t i = 0; i < world->t_cell_count; i++)
        if (world->t_cells[i].site != LUNG_GONE)
            TELA_TRY(TELA_APPEND(&lesions->t_cells[side], world->t_cells[i], label, error));
    return TELA_OK;
}

/* The reverse, for one lesion or, if that is -1, for all. */
static tela_status take_up(const lung_lesions *lesions, lung_tiling *tiling, int side, int lesion,
                           tela_error *error)
{
    lung_world *world = tiling->world;
    tiling->awake.count = tiling->awake_published = 0;
    for (int64_t i = 0; i < lesions->awake[side].count; i++) {
        const lung_awake_tile tile = lesions->awake[side].at[i];
        if (lesion < 0 || lesions->by_slot.at[tile.slot] == lesion)
            TELA_TRY(TELA_APPEND(&tiling->awake, tile, label, error));
    }
    TELA_TRY(tela_device_reserve(tiling->device, &world->t_cells,
                                 (size_t)lesions->t_cells[side].count * sizeof(lung_t_cell),
                                 "the T cells", error));
    int32_t count = 0;
    for (int64_t i = 0; i < lesions->t_cells[side].count; i++) {
        const lung_t_cell cell = lesions->t_cells[side].at[i];
        if (lesion < 0 || lesions->by_slot.at[cell.site >> LUNG_VOXEL_BITS] == lesion)
            world->t_cells[count++] = cell;
    }
    world->t_cell_count = count;
    return lung_publish_tiles(tiling, error);
}

tela_status lung_split_lesions(lung_lesions *lesions, const lung_tiling *tiling, tela_error *error)
{
    tela_directory directory = {0};
    const tela_status status = find_districts(lesions, tiling, &directory, error);
    tela_directory_free(&directory);
    TELA_TRY(status);
    number_lesions(lesions, tiling);
    for (int side = WAITING; side <= DONE; side++)
        lesions->awake[side].count = lesions->t_cells[side].count = 0;
    return lesions->count > 1 ? put_aside(lesions, tiling, WAITING, error) : TELA_OK;
}

double lung_most_tiles_in_reach(const lung_lesions *lesions)
{
    const int side = ((1 << DISTRICT_BITS) + 2 * LUNG_EPOCH) / TELA_WORD + 2;
    return (double)lesions->districts.count * side * side;
}

tela_status lung_enter_lesion(const lung_lesions *lesions, lung_tiling *tiling, int lesion,
                              tela_error *error)
{
    return take_up(lesions, tiling, WAITING, lesion, error);
}

tela_status lung_leave_lesion(lung_lesions *lesions, const lung_tiling *tiling, tela_error *error)
{
    return put_aside(lesions, tiling, DONE, error);
}

tela_status lung_join_lesions(const lung_lesions *lesions, lung_tiling *tiling, tela_error *error)
{
    return take_up(lesions, tiling, DONE, -1, error);
}

void lung_free_lesions(lung_lesions *lesions)
{
    free(lesions->districts.at);
    free(lesions->by_slot.at);
    for (int side = WAITING; side <= DONE; side++) {
        free(lesions->awake[side].at);
        free(lesions->t_cells[side].at);
    }
}

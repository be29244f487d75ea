/* The host's part in what crosses between ranks (borders.h). */
#include "models/lung/state.h"
#include "space/halo.h"

static const char *const label = "the halos";

enum { TOPIC_STRIPS = TELA_TOPIC_MODEL, TOPIC_T_CELLS };

/* A letter has this, then its strips, then their rows. */
typedef struct {
    int64_t count;
} strips_head;

static lung_packing packing_of(const lung_state *lung, const tela_letter *letter)
{
    lung_strip *strips = (lung_strip *)((strips_head *)letter->data + 1);
    return (lung_packing){lung->world, strips, (uint32_t *)(strips + lung->strips.count)};
}

tela_span lung_in_sight(const lung_state *lung)
{
    return tela_partition_around(lung->partition, lung->partition->rank, LUNG_HALO);
}

/* ---- Sending ---- */

static tela_status list_strips(lung_state *lung, tela_span wanted, int64_t *words,
                               tela_error *error)
{
    const lung_roster *border = &lung->tiling.awake[LUNG_BORDER];
    lung->strips.count = *words = 0;
    for (int64_t i = 0; i < border->count && *words <= TELA_LONGEST_MESSAGE / 4; i++) {
        const int32_t slot = border->at[i].slot;
        const tela_span tile = lung_tile_span(&lung->world, &lung->tiling.tiles.at[slot]);
        const lung_strip strip = {tela_span_overlap(tile, wanted), slot, (int32_t)*words};
        if (tela_span_points(&strip.voxels) == 0) continue;
        TELA_TRY(TELA_APPEND(&lung->strips, strip, label, error));
        *words += tela_span_rows(&strip.voxels) * lung_strip_row_words(&strip.voxels);
    }
    return TELA_OK;
}

static tela_status write_strips(lung_state *lung, int rank, tela_error *error)
{
    const tela_span wanted = tela_span_overlap(
        tela_partition_around(lung->partition, rank, LUNG_HALO), tela_own_box(lung->partition));
    if (rank == lung->partition->rank || tela_span_points(&wanted) == 0) return TELA_OK;
    int64_t words = 0;
    TELA_TRY(list_strips(lung, wanted, &words, error));
    const strips_head head = {lung->strips.count};
    if (head.count == 0) return TELA_OK;

    const size_t strip_bytes = (size_t)head.count * sizeof(lung_strip);
    tela_letter *letter = NULL;
    TELA_TRY(tela_mail_write(lung->device, rank, TOPIC_STRIPS,
                             sizeof head + strip_bytes + (size_t)words * sizeof(uint32_t), &letter,
                             error));
    const lung_packing packing = packing_of(lung, letter);
    TELA_TRY(tela_device_send(lung->device, letter->data, &head, sizeof head, error));
    TELA_TRY(tela_device_send(lung->device, packing.strips, lung->strips.at, strip_bytes, error));
    return lung->kernels->pack_strips(lung->device, &packing, head.count * LUNG_ROWS, error);
}

static tela_status write_t_cells(lung_state *lung, tela_error *error)
{
    const lung_world *world = &lung->world;
    if (world->t_cell_count == 0 && world->rules.arrival == 0) return TELA_OK;
    TELA_TRY(tela_device_reserve(lung->device, &lung->travellers,
                                 (size_t)world->room * sizeof(lung_traveller), label, error));
    const lung_parting parting = {*world, tela_partition_interior(lung->partition, LUNG_HALO),
                                  lung->travellers};
    TELA_TRY(lung->kernels->see_off(lung->device, &parting, world->room, error));
    tela_travellers travellers = {lung->travellers, .record_bytes = sizeof(lung_traveller)};
    TELA_TRY(tela_device_fetch(lung->device, &travellers.count, &world->tally->travellers,
                               sizeof travellers.count, error));
    return tela_halo_route(lung->device, lung->partition, TOPIC_T_CELLS, &travellers, LUNG_HALO,
                           error);
}

tela_status lung_post_halos(lung_state *lung, tela_error *error)
{
    for (int rank = 0; rank < lung->partition->ranks; rank++)
        TELA_TRY(write_strips(lung, rank, error));
    TELA_TRY(write_t_cells(lung, error));
    return tela_mail_post(lung->device, error);
}

/* ---- Receiving ---- */

/* A guest asks for this rank's tiles as one of them would. */
static tela_status host_strip(lung_state *lung, lung_strip *strip, tela_error *error)
{
    int64_t site = 0;
    TELA_TRY(lung_reach_voxel(&lung->tiling, tela_span_point(&strip->voxels, 0), &site, error));
    strip->slot = (int32_t)(site / LUNG_VOXELS);
    TELA_TRY(lung_wake(&lung->tiling, strip->slot, error));
    const uint8_t *faces = strip->digest.faces;
    const uint32_t reached =
        lung_directions_past(faces[VIRIONS]) | lung_directions_past(faces[CHEMOKINE]);
    const lung_request request = {strip->slot, reached & ~lung->tiling.tiles.at[strip->slot].awake};
    return request.wake ? TELA_APPEND(&lung->requests, request, label, error) : TELA_OK;
}

static tela_status take_strips(lung_state *lung, const tela_letter *letter, tela_error *error)
{
    strips_head head;
    TELA_TRY(tela_device_fetch(lung->device, &head, letter->data, sizeof head, error));
    TELA_TRY(TELA_RESIZE(&lung->strips, head.count, label, error));
    const size_t bytes = (size_t)head.count * sizeof(lung_strip);
    lung_strip *in_letter = packing_of(lung, letter).strips;
    TELA_TRY(tela_device_fetch(lung->device, lung->strips.at, in_letter, bytes, error));
    for (int64_t i = 0; i < head.count; i++) TELA_TRY(host_strip(lung, &lung->strips.at[i], error));
    TELA_TRY(lung_publish_tiles(&lung->tiling, error));
    TELA_TRY(tela_device_send(lung->device, in_letter, lung->strips.at, bytes, error));
    const lung_packing packing = packing_of(lung, letter);
    return lung->kernels->unpack_strips(lung->device, &packing, head.count * LUNG_ROWS, error);
}

tela_status lung_add_t_cells(lung_state *lung, const lung_traveller *cells, int64_t count,
                             tela_error *error)
{
    lung_world *world = &lung->world;
    if (count > INT32_MAX - world->t_cell_count)
        return tela_fail(error, TELA_NO_MEMORY, "cannot hold so many T cells on one device");
    TELA_TRY(TELA_RESIZE(&lung->admitted, count, label, error));
    for (int64_t i = 0; i < count; i++) {
        lung_t_cell *cell = &lung->admitted.at[i];
        *cell = (lung_t_cell){.dies = cells[i].dies, .bound = cells[i].bound};
        TELA_TRY(lung_reach_voxel(&lung->tiling, cells[i].at, &cell->site, error));
        TELA_TRY(
            lung_grant(&lung->tiling, (lung_request){(int32_t)(cell->site / LUNG_VOXELS)}, error));
    }
    TELA_TRY(lung_publish_tiles(&lung->tiling, error));
    TELA_TRY(tela_device_reserve(lung->device, &world->t_cells,
                                 (size_t)(world->t_cell_count + count) * sizeof(lung_t_cell),
                                 "the T cells", error));
    lung_t_cell *end = world->t_cells + world->t_cell_count;
    TELA_TRY(
        tela_device_send(lung->device, end, lung->admitted.at, (size_t)count * sizeof *end, error));
    world->t_cell_count += (int32_t)count;
    lung->living += count;
    return lung->kernels->admit(lung->device, &(lung_admission){world->bids, end}, count, error);
}

static tela_status take_t_cells(lung_state *lung, const tela_letter *letter, tela_error *error)
{
    TELA_TRY(TELA_RESIZE(&lung->coming, (int64_t)(letter->bytes / sizeof(lung_traveller)), label,
                         error));
    TELA_TRY(tela_device_fetch(lung->device, lung->coming.at, letter->data, letter->bytes, error));
    return lung_add_t_cells(lung, lung->coming.at, lung->coming.count, error);
}

tela_status lung_take_halos(lung_state *lung, tela_error *error)
{
    for (int topic = TOPIC_STRIPS; topic <= TOPIC_T_CELLS;) {
        const tela_letter *letter = NULL;
        TELA_TRY(tela_mail_take(lung->device, topic, &letter, error));
        if (!letter)
            topic++;
        else
            TELA_TRY((topic == TOPIC_STRIPS ? take_strips : take_t_cells)(lung, letter, error));
    }
    return TELA_OK;
}

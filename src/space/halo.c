#include "space/halo.h"

#include "space/halo_kernels.h"

static tela_halo_job job_for(const tela_slab *slab, tela_span piece, const tela_letter *letter)
{
    return (tela_halo_job){slab->items, slab->held, piece, slab->item_bytes / 4, letter->data};
}

static size_t letter_bytes(const tela_slab *slab, const tela_span *piece)
{
    return sizeof(tela_halo_head) + (size_t)tela_span_points(piece) * (size_t)slab->item_bytes;
}

static tela_status check_piece(const tela_slab *slab, tela_span piece, tela_error *error)
{
    if (tela_span_covers(slab->held, piece)) return TELA_OK;
    return tela_fail(error, TELA_DEVICE, "a halo lies outside the array that should hold it");
}

tela_status tela_halo_write(tela_device *device, int to, int topic, const tela_slab *slab,
                            tela_span piece, tela_error *error)
{
    if (tela_span_points(&piece) == 0) return TELA_OK;
    TELA_TRY(check_piece(slab, piece, error));
    const tela_halo_kernels *kernels = TELA_PICK_KERNELS(device, tela_halo_kernels);
    tela_letter *letter = NULL;
    TELA_TRY(tela_mail_write(device, to, topic, letter_bytes(slab, &piece), &letter, error));
    const tela_halo_job job = job_for(slab, piece, letter);
    return kernels->pack(device, &job, tela_span_rows(&piece) * kernels->lanes, error);
}

tela_status tela_halo_take(tela_device *device, int topic, const tela_slab *slab,
                           tela_halo_merge merge, tela_error *error)
{
    const tela_halo_kernels *kernels = TELA_PICK_KERNELS(device, tela_halo_kernels);
    for (;;) {
        const tela_letter *letter = NULL;
        TELA_TRY(tela_mail_take(device, topic, &letter, error));
        if (!letter) return TELA_OK;
        tela_span piece;
        TELA_TRY(tela_device_fetch(device, &piece, letter->data, sizeof piece, error));
        TELA_TRY(check_piece(slab, piece, error));
        if (letter->bytes != letter_bytes(slab, &piece))
            return tela_fail(error, TELA_DEVICE, "a halo has the wrong size for its array");
        const tela_halo_job job = job_for(slab, piece, letter);
        TELA_TRY((merge == TELA_HALO_ADD ? kernels->add : kernels->unpack)(
            device, &job, tela_span_rows(&piece) * kernels->lanes, error));
    }
}

/* A letter has room for all the records, and a count after them. */
static tela_status start_letter(tela_device *device, int to, int topic,
                                const tela_travellers *travellers, tela_span wanted,
                                tela_letter **letter, tela_error *error)
{
    const size_t room = ((size_t)travellers->count * (size_t)travellers->record_bytes + 7) / 8;
    TELA_TRY(tela_mail_write(device, to, topic, (room + 1) * sizeof(int64_t), letter, error));
    const tela_routing job = {travellers->records, travellers->record_bytes / 4, wanted,
                              (*letter)->data, (int64_t *)(*letter)->data + room};
    TELA_TRY(tela_device_zero(device, job.count, sizeof *job.count, error));
    TELA_TRY(TELA_PICK_KERNELS(device, tela_halo_kernels)
                 ->route(device, &job, travellers->count, error));
    int64_t count = 0;
    TELA_TRY(tela_device_fetch(device, &count, job.count, sizeof count, error));
    (*letter)->bytes = (size_t)count * (size_t)travellers->record_bytes;
    return TELA_OK;
}

tela_status tela_halo_route(tela_device *device, const tela_partition *partition, int topic,
                            const tela_travellers *travellers, int reach, tela_error *error)
{
    const tela_span reached =
        tela_partition_around(partition, partition->rank, tela_max(reach, travellers->stray));
    for (int rank = 0; travellers->count > 0 && rank < partition->ranks; rank++) {
        const tela_span wanted =
            tela_span_overlap(tela_partition_around(partition, rank, reach), reached);
        tela_letter *letter = NULL;
        if (rank != partition->rank && tela_span_points(&wanted) > 0)
            TELA_TRY(start_letter(device, rank, topic, travellers, wanted, &letter, error));
    }
    return TELA_OK;
}

/* How the ranks on one machine share out its cores and its cards. */
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"

typedef struct {
    tela_cores cores;
    tela_card card;
} claim;

/* A core that several ranks may run on counts as a fraction for each. */
static int cores_for(const claim *claims, const tela_comm *comm)
{
    double share = 0;
    for (int core = 0; core < TELA_MOST_CORES; core++) {
        if (!claims[comm->node_rank].cores.usable[core]) continue;
        int ranks = 0;
        for (int rank = 0; rank < comm->node_ranks; rank++)
            ranks += claims[rank].cores.usable[core];
        share += 1.0 / ranks;
    }
    return share < 1 ? 1 : (int)(share + 1e-6);
}

static int ranks_on_card_of(const claim *claims, const tela_comm *comm, int rank)
{
    const tela_card *card = &claims[rank].card;
    int ranks = 0;
    for (int other = 0; card->index >= 0 && other < comm->node_ranks; other++)
        ranks += memcmp(claims[other].card.id, card->id, sizeof card->id) == 0;
    return ranks;
}

tela_status tela_share_node(tela_comm *comm, bool wants_gpu, tela_share *share, tela_error *error)
{
    claim own = {.card.index = -1};
    tela_host_cores(&own.cores);
#ifdef TELA_HAS_CUDA
    if (wants_gpu) own.card = tela_cuda_card(comm->node_rank);
#else
    (void)wants_gpu;
#endif
    claim *claims = calloc((size_t)comm->node_ranks, sizeof *claims);
    if (!claims) return tela_out_of_memory(error, "the device");
    const tela_status status = tela_comm_gather_on_node(comm, &own, sizeof own, claims, error);
    *share = (tela_share){.cores = cores_for(claims, comm),
                          .card = own.card.index,
                          .ranks_on_card = ranks_on_card_of(claims, comm, comm->node_rank)};
    for (int rank = 0; rank < comm->node_ranks; rank++)
        share->lacks_cards |= ranks_on_card_of(claims, comm, rank) > 1;
    free(claims);
    return status;
}

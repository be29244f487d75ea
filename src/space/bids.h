/* At most one cell on a site, with no order of play. Cells bid for sites that are free, and where
 * several want one, the highest ticket takes it.
 *
 * Few bids meet another, so a bid only marks its site as wanted, or as contested if it was wanted
 * already. Once all are in, an uncontested bid has won. The rest enter as contestants, and only
 * those draw tickets. Each winner clears the marks, so nothing is swept between steps. */
#ifndef TELA_SPACE_BIDS_H
#define TELA_SPACE_BIDS_H

#include "device/atomic.h"

enum { TELA_WORD_BITS = 5, TELA_WORD = 1 << TELA_WORD_BITS };

/* A plain cell has no state but its place, so its bit is all that is stored of it. Any other is in
 * a list of the model's. */
typedef enum { TELA_PLAIN, TELA_LISTED } tela_holder;

/* 32 sites, a bit for each. All that a bid reads or writes is in one cache line. */
typedef struct __attribute__((aligned(16))) {
    uint32_t contested;
    uint32_t held[2]; /* by tela_holder */
    uint32_t wanted;  /* after the listed, so that a GPU changes the two at once */
} tela_sites;

typedef struct {
    int64_t site;
    int64_t origin; /* the bidder's own site, unique in the step; the higher wins a tie */
    uint64_t ticket;
    int32_t next; /* 1 + the next contestant in its chain, or 0 */
    int32_t cell; /* for the model */
} tela_contestant;

/* Contestants for nearby sites are chained together, which finds rivals with no sort. */
enum { TELA_CHAIN_BITS = 7 };

typedef struct {
    tela_sites *sites;
    int32_t *chains; /* 1 + the first contestant of each, or 0; zeroed before any enter */
    tela_contestant *contestants;
} tela_bids;

TELA_RULE tela_sites *tela_sites_at(const tela_bids *bids, int64_t site)
{
    return &bids->sites[site >> TELA_WORD_BITS];
}

TELA_RULE uint32_t tela_site_bit(int64_t site)
{
    return 1U << (site & (TELA_WORD - 1));
}

TELA_RULE uint32_t tela_held(const tela_sites *word)
{
    return word->held[TELA_PLAIN] | word->held[TELA_LISTED];
}

TELA_RULE bool tela_site_held(const tela_bids *bids, int64_t site)
{
    return (tela_held(tela_sites_at(bids, site)) & tela_site_bit(site)) != 0;
}

/* Takes a free site, or leaves a held one. */
TELA_RULE void tela_flip_site(const tela_bids *bids, int64_t site, tela_holder holder,
                              tela_access access)
{
    tela_flip(&tela_sites_at(bids, site)->held[holder], tela_site_bit(site), access);
}

/* Bids for the free site at `bit`, or for none if that is 0, and returns whether it clashes with an
 * earlier bid. There will be at most twice as many contestants as clashes. A CPU thread must be
 * alone. */
TELA_RULE bool tela_bid(tela_sites *word, uint32_t bit)
{
#ifdef __CUDA_ARCH__
    const uint32_t clash = bit ? atomicOr(&word->wanted, bit) & bit : 0;
    if (clash) atomicOr(&word->contested, bit);
#else
    const uint32_t clash = word->wanted & bit;
    word->wanted |= bit;
    word->contested |= clash;
#endif
    return clash != 0;
}

TELA_RULE bool tela_site_contested(const tela_bids *bids, int64_t site, tela_access access)
{
    return (tela_peek(&tela_sites_at(bids, site)->contested, access) & tela_site_bit(site)) != 0;
}

/* Turns wanted sites into held ones. */
TELA_RULE void tela_fill_sites(tela_sites *word, uint32_t bits, tela_holder holder,
                               tela_access access)
{
#ifdef __CUDA_ARCH__
    if (holder == TELA_LISTED) {
        atomicXor((unsigned long long *)&word->held[TELA_LISTED], bits * 0x100000001ULL);
        return;
    }
#endif
    tela_flip(&word->held[holder], bits, access);
    tela_clear(&word->wanted, bits, access);
}

/* For the only bidder, or the winner of a contest. */
TELA_RULE void tela_take_site(const tela_bids *bids, int64_t site, tela_holder holder,
                              bool contested, tela_access access)
{
    tela_sites *word = tela_sites_at(bids, site);
    tela_fill_sites(word, tela_site_bit(site), holder, access);
    if (contested) tela_clear(&word->contested, tela_site_bit(site), access);
}

/* Moves a bidder unless its site is contested, and returns whether it is. A CPU cannot foresee
 * that, so when it is alone it does the same work either way. */
TELA_RULE bool tela_settle_move(const tela_bids *bids, int64_t origin, int64_t site,
                                tela_holder holder, tela_access access)
{
    const bool contested = tela_site_contested(bids, site, access);
    if (access == TELA_SHARED && contested) return true;
    const uint32_t moves = !contested;
    tela_fill_sites(tela_sites_at(bids, site), moves << (site & (TELA_WORD - 1)), holder, access);
    tela_flip(&tela_sites_at(bids, origin)->held[holder], moves << (origin & (TELA_WORD - 1)),
              access);
    return contested;
}

TELA_RULE tela_contestant tela_contestant_for(int64_t site, int64_t origin, int32_t cell)
{
    const tela_contestant contestant = {site, origin, 0, 0, cell};
    return contestant;
}

TELA_RULE int32_t *tela_chain_of(const tela_bids *bids, int64_t site)
{
    return &bids->chains[site >> TELA_CHAIN_BITS];
}

TELA_RULE void tela_enter_contest(const tela_bids *bids, int32_t index, tela_contestant contestant,
                                  uint64_t ticket)
{
    contestant.ticket = ticket;
    contestant.next = tela_exchange(tela_chain_of(bids, contestant.site), index + 1, TELA_SHARED);
    bids->contestants[index] = contestant;
}

/* Once all have entered. */
TELA_RULE bool tela_wins_contest(const tela_bids *bids, const tela_contestant *contestant)
{
    for (int32_t link = *tela_chain_of(bids, contestant->site); link != 0;) {
        const tela_contestant *rival = &bids->contestants[link - 1];
        const bool higher = rival->ticket != contestant->ticket
                                ? rival->ticket > contestant->ticket
                                : rival->origin > contestant->origin;
        if (higher && rival->site == contestant->site) return false;
        link = rival->next;
    }
    return true;
}

#endif

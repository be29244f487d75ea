/* Bids, blocks and buckets against the plainest way to get the same answer. */
#include "core/random.h"
#include "devices.h"
#include "space/bids.h"
#include "space/blocks.h"
#include "space/buckets.h"

static uint32_t below(uint32_t limit, uint64_t id, uint32_t purpose)
{
    return tela_random((tela_rng){11, 0}, id, purpose).word[0] % limit;
}

static void the_highest_ticket_takes_each_site(void **unused)
{
    (void)unused;
    enum { SITES = 512, BIDDERS = 700 };
    static tela_sites sites[SITES / TELA_WORD];
    static int32_t chains[SITES >> TELA_CHAIN_BITS];
    static tela_contestant contestants[BIDDERS];
    const tela_bids bids = {sites, chains, contestants};

    int expected[SITES], taken_by[SITES], clashes = 0, entered = 0;
    for (int site = 0; site < SITES; site++) expected[site] = taken_by[site] = -1;
    for (int bidder = 0; bidder < BIDDERS; bidder++) {
        int *best = &expected[below(SITES, bidder, 0)];
        /* So few tickets that ties are common. */
        if (*best < 0 || below(3, bidder, 1) >= below(3, *best, 1)) *best = bidder;
        const int64_t site = below(SITES, bidder, 0);
        clashes += tela_bid(tela_sites_at(&bids, site), tela_site_bit(site));
    }
    for (int bidder = BIDDERS - 1; bidder >= 0; bidder--) {
        const int64_t site = below(SITES, bidder, 0);
        if (tela_site_contested(&bids, site, TELA_ALONE)) {
            tela_enter_contest(&bids, entered++, tela_contestant_for(site, bidder, bidder),
                               below(3, bidder, 1));
        } else {
            tela_take_site(&bids, site, TELA_LISTED, false, TELA_ALONE);
            taken_by[site] = bidder;
        }
    }
    assert_in_range(entered, 100, 2 * clashes);
    for (int i = 0; i < entered; i++) {
        if (!tela_wins_contest(&bids, &contestants[i])) continue;
        tela_take_site(&bids, contestants[i].site, TELA_LISTED, true, TELA_ALONE);
        taken_by[contestants[i].site] = contestants[i].cell;
    }
    assert_memory_equal(taken_by, expected, sizeof expected);
    for (int site = 0; site < SITES; site++)
        assert_int_equal(tela_site_held(&bids, site), expected[site] >= 0);
    for (int word = 0; word < TELA_COUNT(sites); word++)
        assert_int_equal(sites[word].wanted | sites[word].contested, 0);
}

typedef struct {
    const tela_tiles *tiles;
    tela_span *spans;
    int *count;
} block_log;

static void log_block(const void *job, const tela_block *block)
{
    const block_log *log = job;
    log->spans[(*log->count)++] = tela_block_span(block, log->tiles);
}

static void blocks_cover_the_lattice_and_keep_their_halos_apart(void **unused)
{
    (void)unused;
    tela_device *device = open_or_skip(&(tela_options){.device = TELA_DEVICE_CPU, .threads = 1});
    for (uint64_t world = 0; world < 200; world++) {
        const int size[3] = {9, 1 + (int)below(400, world, 0), 1 + (int)below(400, world, 1)};
        const int halo = (int)below(60, world, 2);
        const int y = TELA_TILE * (int)below(3, world, 3), z = TELA_TILE * (int)below(3, world, 4);
        const tela_span box = {{0, y, z}, {size[0], y + size[1], z + size[2]}};
        const tela_tiles tiles = tela_tiles_over(box, 3);
        const tela_blocks blocks = tela_blocks_over(&tiles, halo);
        tela_span spans[25 * 25];
        int count = 0;
        tela_for_blocks(device, &blocks, log_block, &(block_log){&tiles, spans, &count});
        int64_t points = 0;
        for (int i = 0; i < count; i++) {
            const tela_span inside = tela_span_overlap(spans[i], box);
            assert_memory_equal(&inside, &spans[i], sizeof inside);
            points += tela_span_points(&inside);
        }
        assert_int_equal(points, size[0] * size[1] * size[2]);
        for (int axis = 0; axis < 2; axis++) assert_true(blocks.side[axis] * TELA_TILE >= 2 * halo);
    }
    tela_device_close(device);
}

static void every_kept_record_lands_in_its_bucket(void **state)
{
    enum { RECORDS = 50000, BUCKETS = 300 };
    static int32_t keys[RECORDS], records[RECORDS][4];
    static bool seen[RECORDS];
    tela_bucket buckets[BUCKETS];
    for (int32_t i = 0; i < RECORDS; i++) {
        keys[i] = (int32_t)below(BUCKETS + 1, i / 3, 0) - 1;
        records[i][0] = records[i][3] = i;
        seen[i] = false;
    }
    tela_device *device = open_or_skip(*state);
    tela_sorting job = {.count = RECORDS, .bucket_count = BUCKETS};
    int32_t *scratch = NULL;
    assert_ok(
        tela_device_store(device, (void *)&job.from, records, sizeof records, "records", &error));
    assert_ok(tela_device_store(device, (void *)&job.keys, keys, sizeof keys, "keys", &error));
    assert_ok(tela_device_reserve(device, &job.to, sizeof records, "records", &error));
    assert_ok(tela_device_reserve(device, &job.buckets, sizeof buckets, "buckets", &error));
    for (int again = 0; again < 2; again++)
        assert_ok(tela_sort_into_buckets(device, &job, &scratch, &error));
    assert_ok(tela_device_fetch(device, records, job.to, sizeof records, &error));
    assert_ok(tela_device_fetch(device, buckets, job.buckets, sizeof buckets, &error));
    tela_device_close(device);

    for (int key = 0; key < BUCKETS; key++)
        for (int32_t i = buckets[key].start; i < buckets[key].start + buckets[key].count; i++) {
            assert_int_equal(keys[records[i][0]], key);
            assert_false(seen[records[i][3]]);
            seen[records[i][3]] = true;
        }
    for (int i = 0; i < RECORDS; i++) assert_int_equal(seen[i], keys[i] != TELA_DROP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_highest_ticket_takes_each_site),
        cmocka_unit_test(blocks_cover_the_lattice_and_keep_their_halos_apart),
        ON_EACH_DEVICE(every_kept_record_lands_in_its_bucket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

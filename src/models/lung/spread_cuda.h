/* The step of a field on a GPU. A warp has one substance of one tile, and each thread holds 4
 * columns of 8 rows in registers: in a block that is one layer. All is read before any is written.
 */
#ifndef TELA_LUNG_SPREAD_CUDA_H
#define TELA_LUNG_SPREAD_CUDA_H

enum { QUAD = 4, QUADS = TELA_WORD / QUAD };

struct __align__(16) quad
{
    float at[QUAD];
};

struct patch {
    quad rows[LUNG_BAND];
};

/* What a thread knows of its tile. */
struct holding {
    const lung_rules *rules;
    lung_substance rule;
    int x, band;
    const float *levels; /* NULL if they are all zero */
    bool stirred;
    uint32_t shedding, guarded; /* thread n has row n */
    const float *rims;          /* thread n has that of the neighbour in direction n */
};

/* Where a thread's part of a row is, and the voxel beyond the tile at the nearer end of that row.
 * The rows of a band follow each other in both. */
struct source {
    const float *levels, *beyond;
};

template <int DIMENSIONS> static __device__ source source_of(const holding &tile, int y, int z)
{
    const tela_point place = {0, y, z};
    const int way = lung_direction_of(DIMENSIONS, place),
              row = lung_voxel_at(DIMENSIONS, place) / TELA_WORD;
    const float *rim = (const float *)__shfl_sync(TELA_WHOLE_WARP, (uint64_t)tile.rims, way);
    const float *beside = (const float *)__shfl_sync(TELA_WHOLE_WARP, (uint64_t)tile.rims,
                                                     way + (tile.x == 0 ? -1 : 1));
    const float *own = tile.levels ? tile.levels + row * TELA_WORD + tile.x : NULL;
    return {way == LUNG_HERE ? own : rim + lung_rim_row(DIMENSIONS, row) + tile.x,
            beside + (tile.x == 0 ? RIM_EAST : RIM_WEST) + row};
}

/* Rows from a rim have had their share already. */
template <int DIMENSIONS, int SUBSTANCE>
static __device__ void shed_into(const holding &tile, int y, int z, quad *rows)
{
#pragma unroll
    for (int j = 0; j < LUNG_BAND + 2; j++) {
        const tela_point place = {0, y + j - 1, z};
        const int row = lung_voxel_at(DIMENSIONS, place) / TELA_WORD;
        const uint32_t own = lung_direction_of(DIMENSIONS, place) == LUNG_HERE ? ~0U : 0;
        const uint32_t sheds = (__shfl_sync(TELA_WHOLE_WARP, tile.shedding, row) & own) >> tile.x;
        const uint32_t guarded =
            SUBSTANCE == VIRIONS ? (__shfl_sync(TELA_WHOLE_WARP, tile.guarded, row) & own) >> tile.x
                                 : 0;
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            rows[j].at[i] =
                lung_after_shedding(tile.rules, SUBSTANCE, rows[j].at[i], sheds >> i, guarded >> i);
    }
}

/* Decays a band that starts at (y, z) into `own`, and sums it over x and y into `plane`. */
template <int DIMENSIONS, int SUBSTANCE>
static __device__ void load_band(const holding &tile, int y, int z, patch *own, patch *plane)
{
    const source parts[3] = {source_of<DIMENSIONS>(tile, y - 1, z),
                             source_of<DIMENSIONS>(tile, y, z),
                             source_of<DIMENSIONS>(tile, y + LUNG_BAND, z)};
    const bool first = tile.x == 0, last = tile.x == TELA_WORD - QUAD;
    quad rows[LUNG_BAND + 2];
    float beyond[LUNG_BAND + 2];
#pragma unroll
    for (int j = 0; j < LUNG_BAND + 2; j++) {
        const source from = parts[j == 0 ? 0 : j <= LUNG_BAND ? 1 : 2];
        const int row = j == 0 || j > LUNG_BAND ? 0 : j - 1;
        rows[j] = from.levels ? *(const quad *)(from.levels + row * TELA_WORD) : quad{};
        beyond[j] = first || last ? from.beyond[row] : 0;
    }
    if (tile.stirred) shed_into<DIMENSIONS, SUBSTANCE>(tile, y, z, rows);
#pragma unroll
    for (int j = 0; j < LUNG_BAND + 2; j++) {
        float line[QUAD + 2];
#pragma unroll
        for (int i = 0; i < QUAD; i++)
            rows[j].at[i] = line[i + 1] = lung_decayed(tile.rule, SUBSTANCE, rows[j].at[i]);
        if (j > 0 && j <= LUNG_BAND) own->rows[j - 1] = rows[j];
        const float end = lung_decayed(tile.rule, SUBSTANCE, beyond[j]);
        const float west = __shfl_up_sync(TELA_WHOLE_WARP, line[QUAD], 1),
                    east = __shfl_down_sync(TELA_WHOLE_WARP, line[1], 1);
        line[0] = first ? end : west;
        line[QUAD + 1] = last ? end : east;
#pragma unroll
        for (int i = 0; i < QUAD; i++) {
            rows[j].at[i] = (line[i] + line[i + 1]) + line[i + 2];
            if (j >= 2)
                plane->rows[j - 2].at[i] = (rows[j - 2].at[i] + rows[j - 1].at[i]) + rows[j].at[i];
        }
    }
}

template <int DIMENSIONS, int SUBSTANCE>
static __device__ void load_blocks(const holding &tile, patch *own, patch *blocks)
{
    if (DIMENSIONS == 2) {
        load_band<DIMENSIONS, SUBSTANCE>(tile, tile.band * LUNG_BAND, 0, own, blocks);
        return;
    }
    patch outer;
    load_band<DIMENSIONS, SUBSTANCE>(tile, 0, tile.band == 0 ? -1 : LUNG_BANDS, own, &outer);
    load_band<DIMENSIONS, SUBSTANCE>(tile, 0, tile.band, own, blocks);
#pragma unroll
    for (int n = 0; n < LUNG_BAND * QUAD; n++) {
        float &plane = blocks->rows[n / QUAD].at[n % QUAD];
        const float far = outer.rows[n / QUAD].at[n % QUAD];
        const float below = __shfl_up_sync(TELA_WHOLE_WARP, plane, QUADS),
                    above = __shfl_down_sync(TELA_WHOLE_WARP, plane, QUADS);
        plane =
            ((tile.band == 0 ? far : below) + plane) + (tile.band == LUNG_BANDS - 1 ? far : above);
    }
}

/* Turns `own` into the new levels. */
template <int DIMENSIONS>
static __device__ void diffuse_band(const lung_world *world, const lung_tile *place,
                                    const holding &tile, const patch &blocks, patch *own)
{
    if (!place->on_edge) {
        const float share = lung_inner_share(tile.rule, DIMENSIONS);
#pragma unroll
        for (int n = 0; n < LUNG_BAND * QUAD; n++) {
            float &level = own->rows[n / QUAD].at[n % QUAD];
            level = lung_diffused(tile.rule, level, share, blocks.rows[n / QUAD].at[n % QUAD]);
        }
        return;
    }
    const int lane = (int)(threadIdx.x % TELA_WARP);
    const float column =
        lung_share_across(tile.rule, lung_block_width(place->corner.x + lane, world->size[0]));
    const float row = lung_share_along(world, DIMENSIONS, place->corner, lane);
#pragma unroll
    for (int n = 0; n < LUNG_BAND * QUAD; n++) {
        const float share = __shfl_sync(TELA_WHOLE_WARP, column, tile.x + n % QUAD) *
                            __shfl_sync(TELA_WHOLE_WARP, row, tile.band * LUNG_BAND + n / QUAD);
        float &level = own->rows[n / QUAD].at[n % QUAD];
        level = lung_diffused(tile.rule, level, share, blocks.rows[n / QUAD].at[n % QUAD]);
    }
}

/* Returns the faces on which this thread has any. */
template <int DIMENSIONS>
static __device__ uint32_t store_band(const holding &tile, const patch &own, float *levels,
                                      float *rim)
{
    const bool first = tile.x == 0, last = tile.x == TELA_WORD - QUAD;
    uint32_t faces = 0;
    quad ends[LUNG_BAND / QUAD];
#pragma unroll
    for (int j = 0; j < LUNG_BAND; j++) {
        const int row = tile.band * LUNG_BAND + j;
        const quad &new_levels = own.rows[j];
        if (levels) *(quad *)(levels + row * TELA_WORD + tile.x) = new_levels;
        ends[j / QUAD].at[j % QUAD] = first ? new_levels.at[0] : new_levels.at[QUAD - 1];
        if ((first || last) && ends[j / QUAD].at[j % QUAD] > 0)
            faces |= first ? FACE_WEST : FACE_EAST;
        if ((DIMENSIONS == 2 && j % (LUNG_BAND - 1) != 0) || lung_rim_row(DIMENSIONS, row) < 0)
            continue;
        *(quad *)(rim + lung_rim_row(DIMENSIONS, row) + tile.x) = new_levels;
        if (new_levels.at[0] + new_levels.at[1] + new_levels.at[2] + new_levels.at[3] > 0)
            faces |= lung_faces_of_row(DIMENSIONS, row);
    }
#pragma unroll
    for (int n = 0; n < LUNG_BAND / QUAD; n++)
        if (first || last)
            ((quad *)(rim + (first ? RIM_WEST : RIM_EAST) + tile.band * LUNG_BAND))[n] = ends[n];
    return faces;
}

/* The faces of a sheet's tile that what this thread holds may reach in LUNG_LEAD steps. */
static __device__ uint32_t faces_in_reach(const holding &tile, const patch &own)
{
    static_assert(LUNG_LEAD <= (int)LUNG_BAND, "only the outer bands are in reach");
    float most = 0;
#pragma unroll
    for (int n = 0; n < LUNG_BAND * QUAD; n++) most = fmaxf(most, own.rows[n / QUAD].at[n % QUAD]);
    const uint32_t faces =
        (tile.x < LUNG_LEAD) * FACE_WEST | (tile.x + QUAD > TELA_WORD - LUNG_LEAD) * FACE_EAST |
        (tile.band == 0) * FACE_SOUTH | (tile.band == LUNG_BANDS - 1) * FACE_NORTH;
    return most > 0 ? faces : 0;
}

static __device__ float sum_tile(const patch &own)
{
    float columns[QUAD];
#pragma unroll
    for (int i = 0; i < QUAD; i++) {
        columns[i] = own.rows[0].at[i];
#pragma unroll
        for (int j = 1; j < LUNG_BAND; j++) columns[i] += own.rows[j].at[i];
        columns[i] += __shfl_xor_sync(TELA_WHOLE_WARP, columns[i], QUADS);
        columns[i] += __shfl_xor_sync(TELA_WHOLE_WARP, columns[i], 2 * QUADS);
#pragma unroll
        for (int half = QUADS / 2; half > 0; half /= 2)
            columns[i] += __shfl_xor_sync(TELA_WHOLE_WARP, columns[i], half);
    }
    return (columns[0] + columns[2]) + (columns[1] + columns[3]);
}

/* Thread n has row n of `sick`. */
static __device__ int count_signalled(const holding &tile, const patch &own, uint32_t sick)
{
    int count = 0;
#pragma unroll
    for (int j = 0; j < LUNG_BAND; j++) {
        const float *at = own.rows[j].at;
        const uint32_t positive =
            (at[0] > 0) | (at[1] > 0) << 1 | (at[2] > 0) << 2 | (at[3] > 0) << 3;
        count += __popc(positive &
                        ~(__shfl_sync(TELA_WHOLE_WARP, sick, tile.band * LUNG_BAND + j) >> tile.x));
    }
    return tela_warp_sum(count);
}

/* `sums` is the block's. */
template <int DIMENSIONS, int SUBSTANCE>
static __device__ void spread_tile(const lung_world *world, lung_awake_tile awake,
                                   lung_field_sums *sums)
{
    const int lane = (int)(threadIdx.x % TELA_WARP);
    const lung_tile *place = &world->tiles[awake.slot];
    lung_berth *berth = lung_berth_at(world, DIMENSIONS, awake.berth);
    lung_berth *neighbour = lung_berth_at(world, DIMENSIONS, place->berths[lane % LUNG_DIRECTIONS]);
    const lung_digest digest = world->digests[awake.berth];
    const uint32_t sick = SUBSTANCE == CHEMOKINE ? world->epithelia[awake.slot].sick[lane] : 0,
                   neighbours_awake = place->awake;
    const lung_epithelium *cells = &world->epithelia[awake.slot];
    const bool stirred = digest.stirred[SUBSTANCE];
    const holding tile = {&world->rules,
                          world->rules.substances[SUBSTANCE],
                          lane % QUADS * QUAD,
                          lane / QUADS,
                          lung_holds_any(&digest, SUBSTANCE) ? berth->levels[SUBSTANCE] : NULL,
                          stirred,
                          stirred ? cells->shedding[lane] : 0,
                          stirred ? cells->guarded[lane] : 0,
                          lung_rim(neighbour, DIMENSIONS, SUBSTANCE, world->rng.step)};
    patch own, blocks;
    load_blocks<DIMENSIONS, SUBSTANCE>(tile, &own, &blocks);
    diffuse_band<DIMENSIONS>(world, place, tile, blocks, &own);
    const float total = sum_tile(own);
    __syncwarp();
    uint32_t faces = store_band<DIMENSIONS>(
        tile, own, tile.levels || total > 0 ? berth->levels[SUBSTANCE] : NULL,
        lung_rim(berth, DIMENSIONS, SUBSTANCE, world->rng.step + 1));
    if (DIMENSIONS == 2 && world->looks_ahead) faces |= faces_in_reach(tile, own);
    faces = tela_warp_or(faces);
    const int signalled = SUBSTANCE == CHEMOKINE ? count_signalled(tile, own, sick) : 0;
    if (lane != 0) return;

    lung_finish_spread(world, awake, &digest, neighbours_awake, SUBSTANCE, total, faces);
    tela_exact_sum sum = {};
    tela_sum_add(&sum, total);
#pragma unroll
    for (int i = 0; i < TELA_SUM_WORDS; i++)
        if (sum.word[i] != 0) tela_add(&sums->totals[SUBSTANCE].word[i], sum.word[i], TELA_SHARED);
    if (signalled != 0) tela_add(&sums->signalled, signalled, TELA_SHARED);
}

#endif

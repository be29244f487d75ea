/* What a GPU's threads do together with the chemicals of chemicals.h. */
#ifndef TELA_SPACE_CHEMICALS_CUDA_H
#define TELA_SPACE_CHEMICALS_CUDA_H

#include "device/cuda.h"

extern "C" {
#include "space/chemicals.h"
}

/* As tela_ceiling, by each TEAM of neighbouring threads. */
template <int TEAM>
static __device__ tela_lanes tela_ceiling_together(const tela_chemicals *chemicals,
                                                   const tela_span *points)
{
    const int member = threadIdx.x % TEAM;
    const uint32_t team = ((1U << TEAM) - 1) << (threadIdx.x % TELA_WARP - member);
    tela_lanes most = tela_ceiling_share(chemicals, points, member, TEAM);
    for (int gap = TEAM / 2; gap > 0; gap /= 2)
        TELA_EACH_LANE(lane)
            most[lane] = tela_maxf(most[lane], __shfl_xor_sync(team, most[lane], gap));
    return most;
}

/* One point's secretion into a wide grid. */
struct tela_deposit {
    float amounts[TELA_LANES], taps[3][TELA_TAPS];
    int64_t corner;
};

/* A thread for each chemical of each tap along x, which lie side by side. */
static inline __device__ void tela_add_deposit(const tela_grid *grid, const tela_deposit *deposit)
{
    const int lane = threadIdx.x % TELA_WARP, chemical = lane % TELA_LANES, i = lane / TELA_LANES;
    const double quanta = deposit->amounts[chemical] * grid->per_quantum[chemical];
    if (i >= TELA_TAPS || quanta == 0) return;
    for (int k = 0; k < grid->z_taps; k++) {
        TELA_UNROLL
        for (int j = 0; j < TELA_TAPS; j++) {
            const int64_t row =
                deposit->corner + j * tela_grid_stride(grid, 1) + k * tela_grid_stride(grid, 2);
            const double share =
                (double)deposit->taps[2][k] * deposit->taps[1][j] * deposit->taps[0][i];
            tela_add(grid->sources + row * TELA_LANES + lane, tela_nearest(share * quanta),
                     TELA_SHARED);
        }
    }
}

/* As tela_secrete at one point, for each thread that `secretes`. The whole warp must call it, and
 * takes those in turn: additions to neighbouring words then reach memory as one. */
template <int BLOCK>
static __device__ void tela_secrete_together(const tela_chemicals *chemicals, bool secretes,
                                             tela_point point, tela_lanes amounts)
{
    __shared__ tela_deposit deposits[BLOCK];
    const uint32_t secreting = __ballot_sync(TELA_WHOLE_WARP, secretes);
    for (int g = 0; secreting != 0 && g < chemicals->grid_count; g++) {
        const tela_grid *grid = &chemicals->grids[g];
        if (grid->lanes < TELA_LANES) {
            tela_secrete_into(grid, point, secretes, amounts);
            continue;
        }
        const tela_spline splines[3] = {grid->splines[0][point.x], grid->splines[1][point.y],
                                        grid->splines[2][point.z]};
        tela_deposit *own = &deposits[threadIdx.x];
        TELA_EACH_LANE(lane) own->amounts[lane] = amounts[lane];
        TELA_UNROLL
        for (int axis = 0; axis < 3; axis++)
            memcpy(own->taps[axis], splines[axis].value, sizeof *own->taps);
        own->corner = tela_grid_index(grid, splines[0].first, splines[1].first, splines[2].first);
        __syncwarp();
        TELA_EACH_BIT(n, secreting) tela_add_deposit(grid, own - threadIdx.x % TELA_WARP + n);
        __syncwarp();
    }
}

#endif

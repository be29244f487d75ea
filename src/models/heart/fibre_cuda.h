/* The sino-atrial fibre on a GPU. It is too small to fill one, so a single block takes it. */
#ifndef TELA_HEART_FIBRE_CUDA_H
#define TELA_HEART_FIBRE_CUDA_H

/* ---- A step's diffusion, for a fibre of any length and any cells ---- */

enum { WIDEST_BLOCK = 1024 };

static __global__ void __launch_bounds__(WIDEST_BLOCK)
    relax_kernel(TELA_ARGUMENT heart_spreading job, int cells)
{
    tela_await_turn();
    const heart_world *world = &job.world;
    const tela_real *stepped = (const tela_real *)world->stepped,
                    *factors = (const tela_real *)world->factors;
    tela_real *sides = (tela_real *)world->spares[0], *next = (tela_real *)world->spares[1];
    for (int i = threadIdx.x; i < cells; i += WIDEST_BLOCK)
        sides[i] = heart_current(stepped + i, factors + i, cells);
    for (int round = 0; round < world->rounds; round++) {
        factors += 2 * cells;
        __syncthreads();
        for (int i = threadIdx.x; i < cells; i += WIDEST_BLOCK)
            next[i] = heart_reduced(sides + i, 1 << round, factors + i, cells);
        tela_real *const used = sides;
        sides = next, next = used;
    }
    for (int i = threadIdx.x; i < cells; i += WIDEST_BLOCK)
        heart_settle(&job, i, world->couplings[i] & HEART_PROBED,
                     stepped[i] + factors[2 * cells + i] * sides[i]);
}

TELA_LOOP_HEAD(relax_fibre, heart_spreading)
{
    TELA_LAUNCH_IN(WIDEST_BLOCK, device, relax_kernel, count > 0, *job, (int)count);
    return TELA_OK;
}

/* ---- A whole stretch in one launch, for the built-in cells ----
 *
 * A thread keeps its cell's states and factors in registers, and voltages pass through shared
 * memory. The atrium starts a new warp, so that a warp runs one model. */

enum { FIBRE_THREADS = HEART_FIBRE_THREADS, MOST_ROUNDS = HEART_FIBRE_ROUNDS };
enum { FIBRE_MARGIN = 1 << (MOST_ROUNDS - 1) };
enum { FIBRE_ROOM = FIBRE_THREADS + 2 * FIBRE_MARGIN };

#define NODE(part) zhang_san_rush_larsen_##part
#define ATRIUM(part) hilgemann_noble_rush_larsen_##part

typedef struct {
    heart_spreading first;
    int steps, cells;
    tela_batch_job node, atrium;
    NODE(numbers) node_numbers;
    ATRIUM(numbers) atrium_numbers;
} fibre_job;

/* Every thread of the block must call it. One with no cell has no factors, and gets 0. */
static __forceinline__ __device__ tela_real relax_in_block(tela_real (*rooms)[FIBRE_ROOM],
                                                           int place, int rounds,
                                                           const tela_real *factors,
                                                           tela_real stepped)
{
    tela_real *own = &rooms[2][FIBRE_MARGIN + place];
    *own = stepped;
    __syncthreads();
    tela_real side = heart_current(own, factors, 1);
    TELA_UNROLL
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (round >= rounds) break;
        own = &rooms[round % 2][FIBRE_MARGIN + place];
        *own = side;
        __syncthreads();
        side = heart_reduced(own, 1 << round, factors + 2 + 2 * round, 1);
    }
    if (rounds == 0) __syncthreads();
    return stepped + factors[2 + 2 * MOST_ROUNDS] * side;
}

static __global__ void __launch_bounds__(FIBRE_THREADS, 1) beat_kernel(TELA_ARGUMENT fibre_job job)
{
    tela_await_turn();
    enum {
        PLANES = (int)NODE(planes) > (int)ATRIUM(planes) ? (int)NODE(planes) : (int)ATRIUM(planes)
    };
    __shared__ tela_real rooms[3][FIBRE_ROOM];
    const heart_world *world = &job.first.world;
    const int node_threads = (job.node.count + TELA_WARP - 1) / TELA_WARP * TELA_WARP;
    const bool is_node = threadIdx.x < node_threads;
    const tela_batch_job *kind = is_node ? &job.node : &job.atrium;
    const int cell = threadIdx.x - (is_node ? 0 : node_threads), lane = cell % TELA_BATCH,
              plane_count = is_node ? (int)NODE(planes) : (int)ATRIUM(planes);
    const bool has_cell = cell < kind->count;
    const int place = has_cell  ? kind->first_place + cell
                      : is_node ? cell + job.atrium.count
                                : threadIdx.x;
    tela_real *stored = (tela_real *)kind->planes + (cell - lane) * plane_count + lane;

    tela_real planes[PLANES], factors[3 + 2 * MOST_ROUNDS];
    TELA_UNROLL
    for (int i = 0; i < PLANES; i++) planes[i] = i < plane_count ? stored[i * TELA_BATCH] : 0;
    TELA_UNROLL
    for (int i = 0; i < TELA_COUNT(factors); i++) {
        const int row = min(i, 2 + 2 * world->rounds);
        factors[i] = has_cell ? ((const tela_real *)world->factors)[row * job.cells + place] : 0;
    }
    for (int i = threadIdx.x; i < 3 * FIBRE_ROOM; i += blockDim.x)
        rooms[i / FIBRE_ROOM][i % FIBRE_ROOM] = 0;
    tela_real voltage = has_cell ? ((const tela_real *)world->voltages)[place] : 0;
    const bool is_probed = has_cell && (world->couplings[place] & HEART_PROBED);
    __syncthreads();

    for (int n = 0; n < job.steps; n++) {
        tela_real change = 0;
        if (has_cell && is_node) {
            tela_real columns[NODE(columns)];
            tela_look_up(job.node.table, NODE(columns), voltage, columns, 1);
            change = NODE(step)(voltage, 0, job.node_numbers.at, columns, 1, planes, 1);
        } else if (has_cell) {
            tela_real columns[ATRIUM(columns)];
            const tela_real safe = tela_clear_of(&job.atrium.gaps, voltage);
            tela_look_up(job.atrium.table, ATRIUM(columns), safe, columns, 1);
            change = ATRIUM(step)(safe, 0, job.atrium_numbers.at, columns, 1, planes, 1);
        }
        const tela_real stepped = tela_after_step(&job.node, n, place, voltage, change),
                        after = relax_in_block(rooms, place, world->rounds, factors, stepped);
        if (has_cell) heart_observe(world, place, n, voltage, after);
        if (is_probed) heart_trace(world, place, n, after);
        voltage = after;
    }
    if (!has_cell) return;
    ((tela_real *)world->voltages)[place] = voltage;
    TELA_UNROLL
    for (int i = 0; i < PLANES; i++)
        if (i < plane_count) stored[i * TELA_BATCH] = planes[i];
}

static int in_whole_warps(const tela_cells *cells)
{
    return cells ? (cells->job.batches.count + TELA_WARP - 1) / TELA_WARP * TELA_WARP : 0;
}

static tela_status beat_fibre(const tela_device *device, const heart_beating *beating, bool *done,
                              tela_error *error)
{
    const tela_cells *node = beating->kinds[0], *atrium = beating->kinds[1];
    const int threads = in_whole_warps(node) + in_whole_warps(atrium);
    *done = threads <= FIBRE_THREADS && beating->first.world.rounds <= MOST_ROUNDS &&
            node->job.kernel == (tela_any_function *)zhang_san_rush_larsen &&
            node->job.batches.gaps.count == 0 &&
            (!atrium || atrium->job.kernel == (tela_any_function *)hilgemann_noble_rush_larsen);
    if (!*done) return TELA_OK;
    fibre_job job = {beating->first, beating->steps, node->job.batches.count,
                     heart_batches_in(&beating->first.world, node)};
    memcpy(&job.node_numbers, node->stepper.constants, NODE(constants) * sizeof(tela_real));
    if (atrium) {
        job.atrium = atrium->job.batches;
        job.cells += job.atrium.count;
        memcpy(&job.atrium_numbers, atrium->stepper.constants,
               ATRIUM(constants) * sizeof(tela_real));
    }
    TELA_LAUNCH_IN(threads, device, beat_kernel, threads, job);
    return TELA_OK;
}

#endif

/* Tissue on a GPU, with the states in registers for several steps. Reading and writing them is most
 * of an ordinary step.
 *
 * All warps are on the card at once. Each takes a batch through a leg of steps, then the batch so
 * many further on, and at the end of the tissue starts the next leg. Only voltages pass between
 * them, each in one word with the number of its turn, so a cell waits for its neighbours alone and
 * nothing needs a barrier or a fence. The arithmetic is that of an ordinary step, bit for bit.
 *
 * No warp waits for ever: the first batch with work left needs only those within a leg's reach, and
 * there are more warps than that. Two arrays of batons are enough, since a cell cannot be two turns
 * ahead of a neighbour that it also reads. Turns count up to 0, so a place with no cell, which
 * stays zeros, is always ready. */
#ifndef TELA_HEART_RELAY_CUDA_H
#define TELA_HEART_RELAY_CUDA_H

#define CELL(part) ten_tusscher_2006_rush_larsen_##part

/* Of the shapes tried on an H200 these were quickest, and leave a thread 72 registers. Tissue that
 * does not fill the card takes the narrow blocks, to be spread over all of it. */
enum { WIDE_BLOCK = 28 * TELA_WARP, NARROW_BLOCK = WIDE_BLOCK / 4, LONGEST_LEG = 12 };

typedef struct {
    heart_world world;
    tela_batch_job cells;
    int steps, substeps, leg, row_warps;
    CELL(numbers) numbers;
} relay_job;

static __forceinline__ __device__ void hand_on(heart_baton *to, float voltage, int turn)
{
    const uint64_t word = (uint64_t)turn << 32 | __float_as_uint(voltage);
    asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(to), "l"(word));
}

static __forceinline__ __device__ heart_baton take_over(const heart_baton *from)
{
    uint64_t word;
    asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(word) : "l"(from));
    return {__uint_as_float((uint32_t)word), (int32_t)(word >> 32)};
}

static __global__ void clear_batons(TELA_ARGUMENT relay_job job)
{
    tela_await_turn();
    if (tela_thread() >= job.cells.count) return;
    const int place = tela_place_of(&job.cells, (int)tela_thread());
    job.world.batons[0][place] = job.world.batons[1][place] = heart_baton{0, INT32_MIN};
}

template <int reach>
static __forceinline__ __device__ float diffuse_in_relay(const relay_job *job, int place,
                                                         int coupling, int turn, float voltage)
{
    const heart_world *world = &job->world;
    const heart_baton *own = world->batons[turn & 1] + place;
    const heart_weights<reach> weights = ((const heart_weights<reach> *)world->weights)[coupling];
    float around[1 + reach] = {voltage};
    int order[reach];
    for (;;) {
        int earliest = 0;
        TELA_UNROLL
        for (int k = 0; k < reach; k++) {
            const heart_baton baton = take_over(own + world->offsets[k]);
            around[1 + k] = baton.voltage, order[k] = 1 + k;
            earliest = min(earliest, baton.turn);
        }
        if (__all_sync(TELA_WHOLE_WARP, earliest >= turn)) break;
    }
    return heart_diffused(around, weights.at, order, reach);
}

/* Lanes past the last cell go along with it, and change nothing. */
template <int reach>
static __forceinline__ __device__ void run_leg(const relay_job *job, int cell, int from, int to)
{
    const heart_world *world = &job->world;
    const bool is_cell = cell < job->cells.count;
    cell = min(cell, job->cells.count - 1);
    const int place = tela_place_of(&job->cells, cell), coupling = world->couplings[place];
    float *stored = (float *)job->cells.planes +
                    (int64_t)(cell - cell % TELA_BATCH) * CELL(planes) + cell % TELA_BATCH;
    float voltage = ((const float *)world->voltages)[place], planes[CELL(planes)];
    TELA_UNROLL
    for (int i = 0; i < CELL(planes); i++) planes[i] = __ldcs(stored + i * TELA_BATCH);
#pragma unroll 1
    for (int n = from; n < to; n++) {
        float columns[CELL(columns)];
        const float safe = tela_clear_of(&job->cells.gaps, voltage);
        tela_look_up(job->cells.table, CELL(columns), safe, columns, 1);
        const float change = CELL(step)(safe, 0, job->numbers.at, columns, 1, planes, 1);
        float after = tela_is_sound(change) ? voltage + change : TELA_REAL_NAN;
        int turn = (n - job->steps) * job->substeps;
        hand_on(world->batons[turn & 1] + place, after, turn);
#pragma unroll 1
        for (int left = job->substeps;;) {
            after = diffuse_in_relay<reach>(job, place, coupling & ~HEART_PROBED, turn++, after);
            if (--left == 0) break;
            hand_on(world->batons[turn & 1] + place, after, turn);
        }
        (void)tela_after_step(&job->cells, n, place, voltage, change); /* to note a fault */
        if (is_cell) heart_observe(world, place, n, voltage, after);
        if (is_cell && coupling & HEART_PROBED) heart_trace(world, place, n, after);
        voltage = after;
    }
    __syncwarp();
    if (is_cell) {
        ((float *)world->voltages)[place] = voltage;
        TELA_UNROLL
        for (int i = 0; i < CELL(states); i++) __stcs(stored + i * TELA_BATCH, planes[i]);
    }
    __syncwarp();
}

/* A block's warps take batches in rows that follow one another. Those have much the same voltages,
 * and so read the same lines of the table. */
static __device__ int first_cell(int row_warps)
{
    const int across = blockIdx.x % row_warps, group = blockIdx.x - across;
    if (group + row_warps > gridDim.x) return (int)tela_thread();
    return (group * (blockDim.x / TELA_WARP) + threadIdx.x / TELA_WARP * row_warps + across) *
               TELA_WARP +
           threadIdx.x % TELA_WARP;
}

template <int reach>
static __global__ void __launch_bounds__(WIDE_BLOCK, 1) relay_kernel(TELA_ARGUMENT relay_job job)
{
    tela_await_turn();
    const int first = first_cell(job.row_warps), lane = (int)(threadIdx.x % TELA_WARP);
    for (int from = 0; from < job.steps; from += job.leg)
        for (int cell = first; cell - lane < job.cells.count; cell += gridDim.x * blockDim.x)
            run_leg<reach>(&job, cell, from, min(from + job.leg, job.steps));
}

static int pieces_of(int whole, int piece)
{
    return (whole + piece - 1) / piece;
}

/* The most steps of a leg, if so many warps must take turns. Half of them are to spare. */
static int longest_leg(const relay_job *job, int warps)
{
    int furthest = 0;
    for (int k = 0; k < job->world.reach; k++) furthest = max(furthest, job->world.offsets[k]);
    const int batches_a_step = job->substeps * (furthest / TELA_BATCH + 1);
    return min((int)LONGEST_LEG, warps / (2 * batches_a_step));
}

static tela_status relay(const tela_device *device, const heart_beating *beating, bool *done,
                         tela_error *error)
{
    const heart_world *world = &beating->first.world;
    const tela_cells *cells = beating->kinds[0];
    if (cells->job.kernel != (tela_any_function *)ten_tusscher_2006_rush_larsen) return TELA_OK;
    relay_job job = {*world, heart_batches_in(world, cells), beating->steps, beating->substeps};
    job.row_warps = max(1, (tela_span_length(&world->held, 0) + TELA_WARP / 2) / TELA_WARP);
    memcpy(&job.numbers, cells->stepper.constants, CELL(constants) * sizeof(float));
    TELA_LAUNCH(device, clear_batons, job.cells.count, job); /* while the host works out the rest */

    const void *kernel = NULL;
    HEART_WITH_REACH(world->reach, kernel = (const void *)relay_kernel<reach>)
    int resident = 0;
    TELA_TRY(tela_cuda_resident_blocks(device, kernel, WIDE_BLOCK, &resident, error));
    if (resident == 0) return TELA_OK;
    const int laps = pieces_of(job.cells.count, resident * WIDE_BLOCK),
              block = laps > 1 ? WIDE_BLOCK : NARROW_BLOCK,
              blocks = pieces_of(job.cells.count, laps * block),
              longest = laps > 1 ? longest_leg(&job, blocks * (block / TELA_WARP)) : job.steps;
    if (longest < 2) return TELA_OK;
    job.leg = pieces_of(job.steps, pieces_of(job.steps, longest));
    void *arguments[] = {&job};
    return tela_cuda_launch_together(device, kernel, blocks, block, arguments, done, error);
}

#endif

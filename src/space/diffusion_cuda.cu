#include "device/loop.h"

extern "C" {
#include "space/diffusion_kernels.h"
}

/* A thread sums this many neighbouring rows of a few lines. It reads each input once for all the
 * rows, and each weight once for all the lines. */
enum { ROWS = 4 };

/* Some lanes of a wide grid, or the one of a narrow grid. */
template <int WIDTH> struct __align__(4 * WIDTH) slice
{
    float at[WIDTH];
};

/* Line `index` of those to write, at row 0. */
static __device__ tela_point line_at(const tela_axis_sweep *job, int index)
{
    const int first = job->axis == 0 ? 1 : 0, second = job->axis == 2 ? 1 : 2,
              width = tela_span_length(&job->to, first);
    const int a = job->to.from[first] + index % width, b = job->to.from[second] + index / width;
    return job->axis == 0   ? tela_point{0, a, b}
           : job->axis == 1 ? tela_point{a, 0, b}
                            : tela_point{a, b, 0};
}

/* Rows' weights are `apart`. It adds to the rows from `first` to `last`. */
template <int WIDTH, int LINES>
static __device__ void add_column(const float *const inputs[LINES], const float *weights, int apart,
                                  int first, int last, slice<WIDTH> sums[LINES][ROWS])
{
    slice<WIDTH> values[LINES];
#pragma unroll
    for (int n = 0; n < LINES; n++) values[n] = *(const slice<WIDTH> *)inputs[n];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        if (r < first || r > last) continue;
        const slice<WIDTH> weight = *(const slice<WIDTH> *)(weights + r * apart);
#pragma unroll
        for (int i = 0; i < LINES * WIDTH; i++)
            sums[i / WIDTH][r].at[i % WIDTH] +=
                weight.at[i % WIDTH] * values[i / WIDTH].at[i % WIDTH];
    }
}

template <int WIDTH, int LINES>
static __device__ void sum_rows(const tela_axis_sweep *job, const int64_t starts[LINES],
                                int64_t stride, int lane, int row, slice<WIDTH> sums[LINES][ROWS])
{
    const int half = job->half, lanes = job->grid.lanes, apart = 2 * half * lanes;
    const int rows = min((int)ROWS, job->to.to[job->axis] - row);
    const int end = min(row + rows + half, job->from.to[job->axis]);
    int column = max(row - half, job->from.from[job->axis]);
    const float *weights = job->weights + ((int64_t)row * 2 * half + half + column) * lanes + lane,
                *inputs[LINES];
#pragma unroll
    for (int n = 0; n < LINES; n++) inputs[n] = job->input + (starts[n] + column * stride);
    const auto go_on = [&] {
        column++, weights += lanes;
        for (int n = 0; n < LINES; n++) inputs[n] += stride;
    };
    while (column < end) {
        /* Most columns are in the band of every row. */
        const bool is_inside = rows == ROWS && column >= row + ROWS - 1 - half;
#pragma unroll 4
        for (const int stop = is_inside ? min(end, row + half + 1) : 0; column < stop; go_on())
            add_column<WIDTH, LINES>(inputs, weights, apart, 0, ROWS - 1, sums);
        if (column == end) return;
        add_column<WIDTH, LINES>(inputs, weights, apart, column - row - half,
                                 min(rows - 1, column - row + half), sums);
        go_on();
    }
}

/* In the last sweep. Returns whether any is left. */
template <int WIDTH>
static __device__ bool drop_negligible(const float *negligible, slice<WIDTH> *sum)
{
    bool kept = false;
#pragma unroll
    for (int i = 0; i < WIDTH; i++) {
        if (fabsf(sum->at[i]) > negligible[i])
            kept = true;
        else
            sum->at[i] = 0;
    }
    return kept;
}

/* The lines are `apart`. One past the `last` stands in for that. */
template <int WIDTH, int LINES>
static __device__ void sweep_piece(const tela_axis_sweep *job, int line, int apart, int last,
                                   int row, int lane, tela_bounds *live)
{
    const tela_grid *grid = &job->grid;
    const int axis = job->axis;
    const int64_t stride = grid->lanes * tela_grid_stride(grid, axis);
    int64_t starts[LINES];
#pragma unroll
    for (int n = 0; n < LINES; n++) {
        const tela_point origin = line_at(job, min(line + n * apart, last));
        starts[n] = grid->lanes * tela_grid_index(grid, origin.x, origin.y, origin.z) + lane;
    }
    slice<WIDTH> sums[LINES][ROWS] = {};
    sum_rows<WIDTH, LINES>(job, starts, stride, lane, row, sums);
#pragma unroll
    for (int n = 0; n < LINES; n++) {
        if (line + n * apart > last) break;
        const tela_point origin = line_at(job, line + n * apart);
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const int to = row + r;
            if (to >= job->to.to[axis]) break;
            if (job->live && drop_negligible(job->negligible + lane, &sums[n][r]))
                tela_bounds_include(
                    live, tela_point_plus(origin,
                                          {to * (axis == 0), to * (axis == 1), to * (axis == 2)}));
            *(slice<WIDTH> *)(job->output + (starts[n] + to * stride)) = sums[n][r];
        }
    }
}

/* A warp takes the same rows of neighbouring lines, and a block's warps neighbouring rows. */
template <int WIDTH, int LINES>
static __global__ void sweep_kernel(TELA_ARGUMENT tela_axis_sweep job, int lines, int pieces)
{
    tela_await_turn();
    const int slices = job.grid.lanes / WIDTH, in_warp = TELA_WARP / slices;
    const int warp = (int)(tela_thread() / TELA_WARP), place = threadIdx.x % TELA_WARP;
    const int line = warp / pieces * in_warp * LINES + place / slices;
    tela_bounds live = {};
    if (line < lines)
        sweep_piece<WIDTH, LINES>(&job, line, in_warp, lines - 1,
                                  job.to.from[job.axis] + warp % pieces * ROWS,
                                  place % slices * WIDTH, &live);
    if (job.live) tela_contribute_bounds(job.live, &live);
}

template <int WIDTH, int LINES>
static tela_status sweep_by(const tela_device *device, const tela_axis_sweep *job,
                            tela_error *error)
{
    const int length = tela_span_length(&job->to, job->axis), pieces = (length + ROWS - 1) / ROWS;
    const int lines = (int)(tela_span_points(&job->to) / length),
              in_warp = LINES * TELA_WARP * WIDTH / job->grid.lanes;
    const int64_t warps = (int64_t)pieces * ((lines + in_warp - 1) / in_warp);
    TELA_LAUNCH_IN(128, device, (sweep_kernel<WIDTH, LINES>), warps * TELA_WARP, *job, lines,
                   pieces);
    return TELA_OK;
}

/* A small box needs all the threads that it can get, and a narrow band has few weights to share. */
static tela_status sweep(const tela_device *device, const tela_axis_sweep *job, tela_error *error)
{
    if (job->grid.lanes == 1 || tela_span_points(&job->to) < 200000)
        return sweep_by<1, 1>(device, job, error);
    return job->half <= 2 ? sweep_by<4, 1>(device, job, error) : sweep_by<4, 2>(device, job, error);
}

static __device__ void take_in_lane(const tela_intake *job, int64_t item)
{
    const int lanes = job->grid.lanes;
    const tela_point at = tela_span_point(&job->span, item / lanes);
    tela_take_in(job, lanes * tela_grid_index(&job->grid, at.x, at.y, at.z), (int)(item % lanes));
}

TELA_LOOP(take_in_lanes, tela_intake, 0, take_in_lane)

static tela_status take_in(const tela_device *device, const tela_intake *job, tela_error *error)
{
    return take_in_lanes(device, job, tela_span_points(&job->span) * job->grid.lanes, error);
}

TELA_DIFFUSION_LOOPS

const tela_diffusion_kernels tela_diffusion_kernels_cuda = {
    sweep, take_in, gauge_rows, hash_rows, copy_rows, place_runs, total_rows, drain_rows};

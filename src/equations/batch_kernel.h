/* What goes round a generated step to make a kernel of it. Generated code has this text after that
 * of real.h and batch.h. */
#ifndef TELA_EQUATIONS_BATCH_KERNEL_H
#define TELA_EQUATIONS_BATCH_KERNEL_H

#ifndef TELA_GENERATED
#include "equations/batch.h"
#include "equations/real.h"
#endif

#ifndef TELA_GENERATED
#define TELA_KERNEL_LINKAGE static
#elif defined __CUDACC__
#define TELA_KERNEL_LINKAGE extern "C"
#define tela_await_turn() /* a module's kernel is never launched early */
#else
#define TELA_KERNEL_LINKAGE
#endif

/* The head of a generated step, which returns the voltage's change. */
#define TELA_STEP(name)                                                                       \
    TELA_FORMULA tela_reals name##_step(tela_reals voltage, tela_real time,                   \
                                        const tela_real *constants, const tela_real *columns, \
                                        int columns_apart, tela_real *planes, int planes_apart)

TELA_FORMULA tela_truths tela_is_sound(tela_reals change)
{
    return tela_real_abs(change) < (tela_real)TELA_WILDEST_STEP;
}

TELA_FORMULA tela_reals tela_clear_of(const tela_gaps *gaps, tela_reals voltage)
{
    for (int i = 0; i < gaps->count; i++) {
        const tela_real at = (tela_real)gaps->at[i], gap = (tela_real)TELA_GAP;
        voltage = tela_choose(tela_real_abs(voltage - at) < gap, tela_all(at + gap), voltage);
    }
    return voltage;
}

/* In rows from the table's start. Past an end, the end holds. */
TELA_FORMULA tela_reals tela_place_in_table(tela_reals voltage)
{
    const tela_reals place = (voltage - (tela_real)TELA_TABLE_START) * (tela_real)TELA_ROWS_IN_MV,
                     last = tela_all(TELA_TABLE_ROWS - 1);
    return tela_choose(place > 0, tela_choose(place < last, place, last), tela_all(0));
}

#define tela_between(below, above, share) \
    tela_real_fused((share) * ((above) - (below)), share, (above) - (below), below)

#ifndef __CUDACC__

/* Steps one batch, whose columns have been looked up. Each voltage is replaced by its change. */
typedef void tela_batch_kernel(const tela_real *constants, tela_real time, const tela_real *columns,
                               tela_real *planes, tela_real *voltages);

#define TELA_BATCH_KERNEL(name)                                                                  \
    TELA_KERNEL_LINKAGE void name(const tela_real *restrict constants, tela_real time,           \
                                  const tela_real *restrict columns, tela_real *restrict planes, \
                                  tela_real *restrict voltages)                                  \
    {                                                                                            \
        for (int lane = 0; lane < TELA_BATCH; lane += TELA_WIDTH)                                \
            tela_reals_at(voltages + lane) =                                                     \
                name##_step(tela_reals_at(voltages + lane), time, constants, columns + lane,     \
                            TELA_BATCH, planes + lane, TELA_BATCH);                              \
    }

#else

TELA_FORMULA void tela_look_up(const void *table, int count, tela_real voltage, tela_real *columns,
                               int apart)
{
    enum { WIDTH = TELA_STRIP_BYTES / sizeof(tela_real) };
    struct __align__(TELA_STRIP_BYTES) piece
    {
        tela_real at[WIDTH];
    };
    const tela_real place = tela_place_in_table(voltage), share = place - (tela_real)(int)place;
    const piece *row = (const piece *)table + (int)place;
#pragma unroll
    for (int strip = 0; strip * WIDTH < count; strip++) {
        const piece below = row[strip * TELA_STRIP_ROWS], above = row[strip * TELA_STRIP_ROWS + 1];
#pragma unroll
        for (int i = 0; i < WIDTH; i++)
            if (strip * WIDTH + i < count)
                columns[(strip * WIDTH + i) * apart] =
                    tela_between(below.at[i], above.at[i], share);
    }
}

TELA_FORMULA int tela_place_of(const tela_batch_job *job, int cell)
{
    return job->places ? job->places[cell] : job->first_place + cell;
}

TELA_FORMULA tela_real tela_after_step(const tela_batch_job *job, int later, int place,
                                       tela_real voltage, tela_real change)
{
    if (tela_is_sound(change)) return voltage + change;
    if (voltage == voltage) atomicMax(job->fault, tela_fault_of(*job->clock + later, place));
    return TELA_REAL_NAN;
}

/* Planes are read before anything waits for the voltage, so that all their loads are in flight, and
 * are the first to leave the cache, which keeps voltages and tables. Every other step goes
 * backwards, and starts with what is left of them there. */
#define TELA_BATCH_KERNEL(name)                                                                    \
    struct name##_numbers {                                                                        \
        tela_real at[name##_constants + 1];                                                        \
    };                                                                                             \
    TELA_KERNEL_LINKAGE __global__ void __launch_bounds__(TELA_BATCH_BLOCK)                        \
        name(const __grid_constant__ tela_batch_job job, const __grid_constant__ name##_numbers k) \
    {                                                                                              \
        tela_await_turn();                                                                         \
        const int block = job.later % 2 ? gridDim.x - 1 - blockIdx.x : blockIdx.x;                 \
        const int cell = block * TELA_BATCH_BLOCK + threadIdx.x, lane = threadIdx.x % TELA_BATCH;  \
        if (cell >= job.count) return;                                                             \
        const int place = tela_place_of(&job, cell);                                               \
        const tela_real voltage = ((const tela_real *)job.voltages)[place];                        \
        tela_real *planes =                                                                        \
            (tela_real *)job.planes + (long long)(cell - lane) * name##_planes + lane;             \
        tela_real own[name##_planes + 1], columns[name##_columns + 1];                             \
        _Pragma("unroll") for (int i = 0; i < name##_planes; i++) own[i] =                         \
            __ldcs(planes + i * TELA_BATCH);                                                       \
        const tela_real safe = tela_clear_of(&job.gaps, voltage);                                  \
        tela_look_up(job.table, name##_columns, safe, columns, 1);                                 \
        const tela_real change = name##_step(safe, tela_time_of(&job), k.at, columns, 1, own, 1);  \
        _Pragma("unroll") for (int i = 0; i < name##_states; i++)                                  \
            __stcs(planes + i * TELA_BATCH, own[i]);                                               \
        ((tela_real *)job.stepped)[place] =                                                        \
            tela_after_step(&job, job.later, place, voltage, change);                              \
    }

#endif

#endif

/* A batch's columns from the table, on a CPU. Gathers are slow, so each cell's row is read whole
 * and the rows are then transposed. */
#ifndef TELA_EQUATIONS_LOOK_UP_H
#define TELA_EQUATIONS_LOOK_UP_H

#include "core/quads.h"
#include "equations/batch_kernel.h"

#if defined __AVX512F__ && !TELA_DOUBLE

enum { TELA_SQUARE = 16 };
typedef __m512 tela_square_row;

TELA_FORMULA tela_square_row tela_load_row(const float *from, int count)
{
    return _mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), from);
}

TELA_FORMULA void tela_transpose(tela_square_row r[TELA_SQUARE])
{
    tela_quads turned[4];
    TELA_EACH_OF(n, 4)
        turned[n] =
            tela_quads_turned((tela_quads){{r[4 * n], r[4 * n + 1], r[4 * n + 2], r[4 * n + 3]}});
    TELA_EACH_OF(i, 4) {
        const __m512 a = _mm512_shuffle_f32x4(turned[0].at[i], turned[1].at[i], 0x88),
                     b = _mm512_shuffle_f32x4(turned[0].at[i], turned[1].at[i], 0xdd),
                     c = _mm512_shuffle_f32x4(turned[2].at[i], turned[3].at[i], 0x88),
                     d = _mm512_shuffle_f32x4(turned[2].at[i], turned[3].at[i], 0xdd);
        r[i] = _mm512_shuffle_f32x4(a, c, 0x88), r[i + 8] = _mm512_shuffle_f32x4(a, c, 0xdd);
        r[i + 4] = _mm512_shuffle_f32x4(b, d, 0x88), r[i + 12] = _mm512_shuffle_f32x4(b, d, 0xdd);
    }
}

#elif defined __AVX2__

enum { TELA_SQUARE = 32 / sizeof(tela_real) };
typedef TELA_IN_PRECISION(__m256, __m256d) tela_square_row;

/* The table's rows are made up to whole ones. */
TELA_FORMULA tela_square_row tela_load_row(const tela_real *from, int count)
{
    (void)count;
    return TELA_IN_PRECISION(_mm256_loadu_ps, _mm256_loadu_pd)(from);
}

TELA_FORMULA void tela_transpose(tela_square_row r[TELA_SQUARE])
{
    tela_square_row t[TELA_SQUARE];
#if TELA_DOUBLE
    TELA_UNROLL
    for (int i = 0; i < 4; i += 2)
        t[i] = _mm256_unpacklo_pd(r[i], r[i + 1]), t[i + 1] = _mm256_unpackhi_pd(r[i], r[i + 1]);
    TELA_UNROLL
    for (int i = 0; i < 2; i++) {
        r[i] = _mm256_permute2f128_pd(t[i], t[i + 2], 0x20);
        r[i + 2] = _mm256_permute2f128_pd(t[i], t[i + 2], 0x31);
    }
#else
    TELA_UNROLL
    for (int i = 0; i < 8; i += 4) {
        const __m256 a = _mm256_unpacklo_ps(r[i], r[i + 1]), b = _mm256_unpackhi_ps(r[i], r[i + 1]),
                     c = _mm256_unpacklo_ps(r[i + 2], r[i + 3]),
                     d = _mm256_unpackhi_ps(r[i + 2], r[i + 3]);
        t[i] = _mm256_shuffle_ps(a, c, 0x44), t[i + 1] = _mm256_shuffle_ps(a, c, 0xee);
        t[i + 2] = _mm256_shuffle_ps(b, d, 0x44), t[i + 3] = _mm256_shuffle_ps(b, d, 0xee);
    }
    TELA_UNROLL
    for (int i = 0; i < 4; i++) {
        r[i] = _mm256_permute2f128_ps(t[i], t[i + 4], 0x20);
        r[i + 4] = _mm256_permute2f128_ps(t[i], t[i + 4], 0x31);
    }
#endif
}

#endif

#ifdef __AVX2__

/* For TELA_SQUARE cells, up to as many columns from `first` on. */
TELA_FORMULA void tela_look_up_square(const tela_real *const *rows, int64_t width,
                                      const tela_real *shares, int first, int count,
                                      tela_real *columns)
{
    tela_square_row square[TELA_SQUARE];
    TELA_UNROLL
    for (int i = 0; i < TELA_SQUARE; i++) {
        const tela_square_row below = tela_load_row(rows[i] + first, count),
                              above = tela_load_row(rows[i] + width + first, count);
        square[i] = tela_between(below, above, shares[i]);
    }
    tela_transpose(square);
    TELA_UNROLL
    for (int i = 0; i < TELA_SQUARE; i++)
        if (i < count)
            memcpy(columns + (int64_t)(first + i) * TELA_BATCH, &square[i], sizeof *square);
}

#else

enum { TELA_SQUARE = 4 };

TELA_FORMULA void tela_look_up_square(const tela_real *const *rows, int64_t width,
                                      const tela_real *shares, int first, int count,
                                      tela_real *columns)
{
    for (int column = first; column < first + count; column++)
        for (int i = 0; i < TELA_SQUARE; i++)
            columns[column * TELA_BATCH + i] =
                tela_between(rows[i][column], rows[i][width + column], shares[i]);
}

#endif

/* On the way it asks the cache for `cold_planes` planes at `cold`, which the next batch will need.
 * It asks for a few lines at a time, since all of them at once would stall the core. */
TELA_FORMULA void tela_look_up_batch(const tela_real *table, int count, const tela_real *voltages,
                                     tela_real *restrict columns, const tela_real *cold,
                                     int cold_planes)
{
    const int width = tela_table_width(count);
    int starts[TELA_BATCH];
    tela_real shares[TELA_BATCH];
    for (int lane = 0; lane < TELA_BATCH; lane += TELA_WIDTH)
        tela_reals_at(shares + lane) = tela_place_in_table(tela_reals_at(voltages + lane));
    for (int lane = 0; lane < TELA_BATCH; lane++) {
        const int row = (int)shares[lane];
        starts[lane] = width * row;
        shares[lane] -= (tela_real)row;
    }
    for (int lane = 0; lane < TELA_BATCH; lane += TELA_SQUARE) {
        const tela_real *rows[TELA_SQUARE];
        TELA_UNROLL
        for (int i = 0; i < TELA_SQUARE; i++) rows[i] = table + starts[lane + i];
        for (int i = 0; i < TELA_SQUARE * cold_planes; i += 64 / sizeof *cold)
            __builtin_prefetch(cold + (int64_t)lane * cold_planes + i, 1, 2);
        int first = 0;
        for (; first + TELA_SQUARE <= count; first += TELA_SQUARE)
            tela_look_up_square(rows, width, shares + lane, first, TELA_SQUARE, columns + lane);
        if (first < count)
            tela_look_up_square(rows, width, shares + lane, first, count - first, columns + lane);
    }
}

#endif

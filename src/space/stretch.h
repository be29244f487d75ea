/* Loops over the points of a box. An item is a whole row for a CPU thread, which then divides once
 * and can use vectors, and a single point on a GPU, whose neighbouring threads read together. */
#ifndef TELA_SPACE_STRETCH_H
#define TELA_SPACE_STRETCH_H

#include "space/span.h"

typedef struct {
    tela_point first; /* counted from the box's corner */
    int64_t index;    /* of that, with x fastest */
    int count;
} tela_stretch;

TELA_RULE int64_t tela_stretch_count(const int size[3], bool by_point)
{
    return (int64_t)size[2] * size[1] * (by_point ? size[0] : size[0] > 0);
}

TELA_RULE tela_stretch tela_stretch_of(const int size[3], int64_t item)
{
#ifdef __CUDACC__
    const int64_t row = item / size[0], index = item;
    const int count = 1;
#else
    const int64_t row = item, index = item * size[0];
    const int count = size[0];
#endif
    const tela_stretch stretch = {
        {(int)(index - row * size[0]), (int)(row % size[1]), (int)(row / size[1])}, index, count};
    return stretch;
}

#endif

/* Numbers the nodes of a body that are among every `stride`th point of a box, x fastest. */
#ifndef TELA_SPACE_NODE_INDEX_H
#define TELA_SPACE_NODE_INDEX_H

#include "space/span.h"

typedef struct {
    int32_t from, to;
    int32_t first; /* the number of the node at `from` */
} tela_node_run;

/* Places in it are counted in strides from its corner. */
typedef struct {
    int corner[3], size[3], stride;
    int32_t *rows; /* row y + size[1] z has the runs from rows[row] up to rows[row + 1] */
    tela_node_run *runs;
    int32_t run_count, count;
} tela_node_index;

/* -1 if there is no node there. Any place may be asked about. */
TELA_RULE int32_t tela_node_number(const tela_node_index *index, int x, int y, int z)
{
    if (y < 0 || y >= index->size[1] || z < 0 || z >= index->size[2]) return -1;
    const int32_t *row = index->rows + (int64_t)z * index->size[1] + y;
    for (const tela_node_run *run = index->runs + row[0]; run < index->runs + row[1]; run++)
        if (x < run->to) return x < run->from ? -1 : run->first + x - run->from;
    return -1;
}

#endif

/* What a step costs, strip by strip, so that ranks can share it evenly. */
#ifndef TELA_WOUND_WORK_H
#define TELA_WOUND_WORK_H

#include "models/wound/cells.h"

/* About the nanoseconds of a CPU thread, from profiles of the human fold. */
enum {
    WORK_PLAIN = 17,
    WORK_QUIET = 40, /* listed cells */
    WORK_ALERT = 140,
    WORK_ACTIVE = 320,
    WORK_TILE = 400,
    WORK_AWAKE_TILE = 17000, /* mostly its chemicals */
    WORK_STORED_ROW = 140
};

typedef struct {
    wound_world world;
    int64_t *work; /* by strip */
} wound_weighing;

/* Over WOUND_TURNS items a strip. It leaves out what is the same in every strip. */
TELA_RULE void wound_weigh_strip(const wound_weighing *job, int64_t item)
{
    const wound_world *world = &job->world;
    const tela_tiles *tiles = &world->tiles;
    const int strip = (int)(item / WOUND_TURNS), turn = (int)(item % WOUND_TURNS);
    const tela_bucket cells = world->strips[strip];
    int64_t work = 0;
    for (int64_t i = turn; i < cells.count; i += WOUND_TURNS) {
        const wound_cell cell = world->cells[cells.start + i];
        const bool quiet = wound_is_quiet(world, cell, tela_tile_of(tiles, wound_place_of(cell)));
        work += quiet ? WORK_QUIET : wound_is_active(cell) ? WORK_ACTIVE : WORK_ALERT;
    }
    for (int x = turn; x < tiles->count[0]; x += WOUND_TURNS) {
        const int tile = strip * tiles->count[0] + x;
        if (world->outlooks[tile].awake) work += WORK_AWAKE_TILE / TELA_TILE * tiles->layers;
        if (tiles->slots[tile] != 0) work += WORK_STORED_ROW * TELA_TILE * tiles->layers;
    }
    tela_add(&job->work[strip], work, TELA_SHARED);
}

#endif

/* Many small allocations that are freed together, so that no error path has anything to undo. */
#ifndef TELA_SCENARIO_ARENA_H
#define TELA_SCENARIO_ARENA_H

#include <stddef.h>

/* Start from {0}. */
typedef struct {
    struct tela_arena_block *blocks;
    size_t bytes; /* handed out so far */
} tela_arena;

/* Zeroed memory, aligned for any type, or NULL if there is none left. */
void *tela_arena_take(tela_arena *arena, size_t bytes);

/* A NUL-terminated copy of `length` bytes, or NULL. */
char *tela_arena_string(tela_arena *arena, const char *string, size_t length);

void tela_arena_free(tela_arena *arena);

#endif

#include "scenario/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 32 * 1024, ALIGNMENT = alignof(max_align_t) };

typedef struct tela_arena_block {
    struct tela_arena_block *next;
    size_t used, capacity;
    alignas(max_align_t) char data[];
} arena_block;

void *tela_arena_take(tela_arena *arena, size_t bytes)
{
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    arena_block *block = arena->blocks;
    if (!block || block->capacity - block->used < bytes) {
        const size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        block = calloc(1, sizeof *block + capacity);
        if (!block) return NULL;
        block->next = arena->blocks;
        block->capacity = capacity;
        arena->blocks = block;
    }
    char *memory = block->data + block->used;
    block->used += bytes;
    arena->bytes += bytes;
    return memory;
}

char *tela_arena_string(tela_arena *arena, const char *string, size_t length)
{
    char *copy = tela_arena_take(arena, length + 1);
    if (copy) memcpy(copy, string, length);
    return copy;
}

void tela_arena_free(tela_arena *arena)
{
    for (arena_block *block = arena->blocks, *next = NULL; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (tela_arena){0};
}

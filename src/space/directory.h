/* Which slot each tile has, on the host, for a lattice with too many tiles to give each an entry.
 */
#ifndef TELA_SPACE_DIRECTORY_H
#define TELA_SPACE_DIRECTORY_H

#include "core/status.h"

typedef struct {
    uint64_t key;
    int32_t slot; /* 0 in an unused entry */
} tela_directory_entry;

/* Start from {0}. */
typedef struct {
    tela_directory_entry *entries;
    size_t count, capacity;
} tela_directory;

/* 0 if it has none. */
int32_t tela_directory_find(const tela_directory *directory, uint64_t key);

/* The key must be new, and the slot above 0. */
tela_status tela_directory_add(tela_directory *directory, uint64_t key, int32_t slot,
                               tela_error *error);

void tela_directory_free(tela_directory *directory);

#endif

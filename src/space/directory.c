#include "space/directory.h"

#include <stdlib.h>

#include "core/hash.h"

/* The entry that holds `key`, or the unused one where it would go. */
static tela_directory_entry *entry_for(const tela_directory *directory, uint64_t key)
{
    size_t at = (size_t)tela_hash(0, key);
    for (;; at++) {
        tela_directory_entry *entry = &directory->entries[at & (directory->capacity - 1)];
        if (entry->slot == 0 || entry->key == key) return entry;
    }
}

int32_t tela_directory_find(const tela_directory *directory, uint64_t key)
{
    return directory->count > 0 ? entry_for(directory, key)->slot : 0;
}

static tela_status grow(tela_directory *directory, tela_error *error)
{
    tela_directory larger = {NULL, directory->count,
                             directory->capacity > 0 ? 2 * directory->capacity : 256};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries) return tela_out_of_memory(error, "the directory of tiles");
    for (size_t i = 0; i < directory->capacity; i++)
        if (directory->entries[i].slot != 0)
            *entry_for(&larger, directory->entries[i].key) = directory->entries[i];
    free(directory->entries);
    *directory = larger;
    return TELA_OK;
}

tela_status tela_directory_add(tela_directory *directory, uint64_t key, int32_t slot,
                               tela_error *error)
{
    if (2 * directory->count >= directory->capacity) TELA_TRY(grow(directory, error));
    *entry_for(directory, key) = (tela_directory_entry){key, slot};
    directory->count++;
    return TELA_OK;
}

void tela_directory_free(tela_directory *directory)
{
    free(directory->entries);
    *directory = (tela_directory){0};
}

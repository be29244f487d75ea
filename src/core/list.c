#include "core/list.h"

#include <stdlib.h>
#include <string.h>

bool tela_list_make_room(void *array, int64_t count, int64_t *capacity, size_t item_bytes)
{
    if (count < *capacity) return true;
    const int64_t larger = count + count / 2 + 16;
    void *items = NULL;
    memcpy(&items, array, sizeof items);
    items = realloc(items, (size_t)larger * item_bytes);
    if (!items) return false;
    memcpy(array, &items, sizeof items);
    *capacity = larger;
    return true;
}

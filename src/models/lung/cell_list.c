#include "models/lung/cell_list.h"

#include <stdlib.h>
#include <string.h>

/* The first word that ends after voxel `id`, or the list's end. */
static const lung_cell_word *word_from(const lung_cell_list *list, int64_t id)
{
    const lung_cell_word *low = list->words;
    for (size_t count = list->count; count > 0;) {
        const size_t half = count / 2;
        low += low[half].index < id / 32 ? count - half : 0;
        count = half;
    }
    return low;
}

static uint32_t cells_along(const lung_cell_map *map, tela_point start, int count)
{
    const lung_cell_list *list = (const lung_cell_list *)map;
    const int64_t id = lung_voxel_id(list->size, start);
    const lung_cell_word *word = word_from(list, id), *end = list->words + list->count;
    uint64_t bits = 0;
    for (; word < end && word->index <= id / 32 + 1; word++)
        bits |= (uint64_t)word->bits << 32 * (word->index - id / 32);
    return (uint32_t)(bits >> id % 32) & lung_bits_between(0, count);
}

/* Leaps from one row that has cells to the next, so empty rows cost nothing. */
static bool may_have_cells(const lung_cell_map *map, const tela_span *span)
{
    const lung_cell_list *list = (const lung_cell_list *)map;
    const int *size = list->size;
    for (tela_point row = tela_span_point(span, 0); row.z < span->to[2];) {
        const int64_t id = lung_voxel_id(size, row);
        const lung_cell_word *word = word_from(list, id);
        if (word == list->words + list->count) return false;
        if (32 * word->index < id + tela_span_length(span, 0)) return true;
        const int64_t found = 32 * word->index / size[0], next = id / size[0] + 1;
        const int64_t line = found > next ? found : next;
        const int y = (int)(line % size[1]);
        row.y = y < span->to[1] ? tela_max(y, span->from[1]) : span->from[1];
        row.z = (int)(line / size[1]) + (y >= span->to[1]);
    }
    return false;
}

static void destroy(lung_cell_map *map)
{
    free(((lung_cell_list *)map)->words);
    free(map);
}

lung_cell_list *lung_cell_list_create(void)
{
    lung_cell_list *list = malloc(sizeof *list);
    if (list) *list = (lung_cell_list){{cells_along, may_have_cells, destroy}};
    return list;
}

tela_status lung_cell_list_add(lung_cell_list *list, int64_t id, tela_error *error)
{
    if (list->count == 0 || list->words[list->count - 1].index != id / 32) {
        if (list->count == list->capacity) {
            const size_t capacity = 2 * list->capacity + 1024;
            lung_cell_word *words = realloc(list->words, capacity * sizeof *words);
            if (!words) return tela_out_of_memory(error, "the lung model");
            list->words = words;
            list->capacity = capacity;
        }
        list->words[list->count++] = (lung_cell_word){id / 32, 0};
    }
    list->words[list->count - 1].bits |= 1U << id % 32;
    return TELA_OK;
}

static int compare_words(const void *first, const void *second)
{
    const lung_cell_word *a = first, *b = second;
    return (a->index > b->index) - (a->index < b->index);
}

int64_t lung_cell_list_finish(lung_cell_list *list, const int size[3])
{
    memcpy(list->size, size, sizeof list->size);
    if (list->count == 0) return 0;
    lung_cell_word *words = list->words;
    qsort(words, list->count, sizeof *words, compare_words);
    size_t last = 0;
    for (size_t n = 1; n < list->count; n++) {
        if (words[n].index == words[last].index)
            words[last].bits |= words[n].bits;
        else
            words[++last] = words[n];
    }
    list->count = last + 1;
    int64_t cells = 0;
    for (size_t n = 0; n < list->count; n++) cells += tela_count_bits(words[n].bits);
    return cells;
}

#include "scenario/node.h"

#include <string.h>

void tela_node_append(tela_node *parent, tela_node *child)
{
    if (parent->last)
        parent->last->next = child;
    else
        parent->first = child;
    parent->last = child;
    parent->count++;
    child->next = NULL;
}

const tela_node *tela_node_find(const tela_node *map, const char *key)
{
    const tela_node *child = map->first;
    while (child && strcmp(child->key, key) != 0) child = child->next;
    return child;
}

const tela_node *tela_node_item(const tela_node *list, int index)
{
    const tela_node *child = index < 0 ? NULL : list->first;
    for (; child && index > 0; index--) child = child->next;
    return child;
}

tela_node *tela_node_copy(tela_arena *arena, const tela_node *node, const char *source)
{
    tela_node *copy = tela_arena_take(arena, sizeof *copy);
    if (!copy) return NULL;
    copy->kind = node->kind;
    copy->origin = (tela_origin){source, node->origin.line, node->origin.name};
    copy->text = *node->text ? tela_arena_string(arena, node->text, strlen(node->text)) : "";
    if (node->key) copy->key = tela_arena_string(arena, node->key, strlen(node->key));
    if (!copy->text || (node->key && !copy->key)) return NULL;
    for (const tela_node *child = node->first; child; child = child->next) {
        tela_node *child_copy = tela_node_copy(arena, child, source);
        if (!child_copy) return NULL;
        tela_node_append(copy, child_copy);
    }
    return copy;
}

tela_phrase tela_node_phrase(const tela_node *node)
{
    if (node->kind == TELA_NODE_SCALAR) return tela_quote(node->text);
    if (node->kind == TELA_NODE_EMPTY) return (tela_phrase){"an empty value"};
    if (node->kind == TELA_NODE_MAP) return (tela_phrase){"a mapping"};
    tela_phrase phrase = {""};
    tela_phrase_add(&phrase, "a list of %d", node->count);
    return phrase;
}

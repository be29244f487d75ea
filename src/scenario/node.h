/* YAML as a tree, in which every node remembers where it was typed. */
#ifndef TELA_SCENARIO_NODE_H
#define TELA_SCENARIO_NODE_H

#include "scenario/arena.h"
#include "scenario/message.h"

typedef enum { TELA_NODE_EMPTY, TELA_NODE_SCALAR, TELA_NODE_LIST, TELA_NODE_MAP } tela_node_kind;

typedef struct tela_node {
    tela_node_kind kind;
    int count;                      /* of children */
    tela_origin origin;             /* in a mapping, the key's */
    const char *key;                /* NULL except in a mapping */
    const char *text;               /* "" except for a scalar */
    struct tela_node *first, *last; /* children */
    struct tela_node *next;
} tela_node;

void tela_node_append(tela_node *parent, tela_node *child);

/* The child of a mapping with `key`, or child `index` of anything; NULL if there is none. */
const tela_node *tela_node_find(const tela_node *map, const char *key);
const tela_node *tela_node_item(const tela_node *list, int index);

/* A copy of `node` and all below it, or NULL if memory runs out. It borrows only `source`. */
tela_node *tela_node_copy(tela_arena *arena, const tela_node *node, const char *source);

/* For messages: a scalar's text in quotes, "a list", and so on. */
tela_phrase tela_node_phrase(const tela_node *node);

#endif

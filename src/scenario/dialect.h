/* Another program's way of saying a scenario: its files, and its names for a model's keys. A
 * dialect only translates. What it gives is then checked like any YAML, and blamed on the user's
 * own words. */
#ifndef TELA_SCENARIO_DIALECT_H
#define TELA_SCENARIO_DIALECT_H

#include "scenario/node.h"

/* Where a translation goes. */
typedef struct {
    tela_arena *arena;
    tela_error *error;
    tela_origin
        origin; /* of what is being translated; the dialect keeps its line and name current */
    tela_node *entries;  /* values under dotted keys, in the order that they apply */
    tela_node *warnings; /* scalars */
    const char **folder; /* the run folder, should one be named */
} tela_import;

typedef struct {
    const char *suffix; /* of a file's name, such as ".config" */
    const char *preset; /* YAML: the defaults that such a file has in place of the model's */
    /* `text` is UTF-8 with "\n" for line ends. It may be changed, and outlives the translation. */
    tela_status (*read)(tela_import *import, char *text);
    /* Whether `text` is plainly of this form, for telling a user that a file is misnamed. */
    bool (*recognises)(const char *text);
} tela_file_form;

typedef struct tela_dialect {
    const char *program;
    const tela_file_form *forms; /* ends with a NULL suffix */
    /* Translates an override, or sets *known to false if its key is not the dialect's. */
    tela_status (*translate)(tela_import *import, const tela_node *override, bool *known);
} tela_dialect;

/* Gives `key` a value, written as YAML. */
tela_status tela_import_yaml(tela_import *import, const char *key, const char *format, ...)
    TELA_PRINTF(3, 4);

/* Gives `key` a text, whatever characters it has. */
tela_status tela_import_text(tela_import *import, const char *key, const char *text);

tela_status tela_import_warn(tela_import *import, const char *format, ...) TELA_PRINTF(2, 3);

/* Words a refusal as "origin: name: message". Has the value TELA_BAD_INPUT. */
#define tela_import_fail(import, ...)                 \
    (tela_error_format((import)->error, __VA_ARGS__), \
     tela_import_locate((import), (import)->error), TELA_BAD_INPUT)

void tela_import_locate(const tela_import *import, tela_error *error);

#endif

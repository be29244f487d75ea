#include "scenario/dialect.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "scenario/document.h"

static const char *copy_of(const tela_import *import, const char *text)
{
    return tela_arena_string(import->arena, text, strlen(text));
}

static tela_node *new_scalar(const tela_import *import, const char *text)
{
    tela_node *node = tela_arena_take(import->arena, sizeof *node);
    if (!node) return NULL;
    *node = (tela_node){
        .kind = TELA_NODE_SCALAR, .origin = import->origin, .text = copy_of(import, text)};
    return node->text ? node : NULL;
}

static tela_status add_entry(tela_import *import, const char *key, tela_node *node)
{
    if (node) node->key = copy_of(import, key);
    if (!node || !node->key) return tela_out_of_memory(import->error, "a scenario");
    tela_node_append(import->entries, node);
    return TELA_OK;
}

tela_status tela_import_yaml(tela_import *import, const char *key, const char *format, ...)
{
    char yaml[256];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(yaml, sizeof yaml, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= (int)sizeof yaml)
        return tela_import_fail(import, "the value is too long");
    tela_node *node = NULL;
    TELA_TRY(tela_document_read(import->arena, yaml, (size_t)length, import->origin, &node,
                                import->error));
    return add_entry(import, key, node);
}

tela_status tela_import_text(tela_import *import, const char *key, const char *text)
{
    return add_entry(import, key, new_scalar(import, text));
}

tela_status tela_import_warn(tela_import *import, const char *format, ...)
{
    tela_error warning;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(warning.message, sizeof warning.message, format, arguments);
    va_end(arguments);
    tela_import_locate(import, &warning);
    tela_node *node = new_scalar(import, warning.message);
    if (!node) return tela_out_of_memory(import->error, "a scenario");
    tela_node_append(import->warnings, node);
    return TELA_OK;
}

void tela_import_locate(const tela_import *import, tela_error *error)
{
    if (import->origin.name) tela_error_prefix(error, "%s: ", import->origin.name);
    tela_error_locate(error, import->origin);
}

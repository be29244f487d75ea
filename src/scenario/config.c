/* A scenario, resolved against its model's table. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/input.h"
#include "scenario/scenario.h"
#include "scenario/store.h"

/* Applies the file or an override. The config outlives the scenario, so it takes a copy. */
static tela_status apply_copy(const tela_editor *editor, tela_setting *root, const tela_node *node)
{
    const char *name = node->origin.source;
    const char *source = tela_arena_string(editor->arena, name, strlen(name));
    const tela_node *copy = source ? tela_node_copy(editor->arena, node, source) : NULL;
    if (!copy) return tela_out_of_memory(editor->error, "a scenario");
    /* What nobody gave is blamed on the file as a whole. */
    if (!root->origin.source) root->origin = (tela_origin){source, 0};
    return tela_setting_apply(editor, root, copy->key, copy);
}

static tela_status fill(struct tela_config_store *store, const tela_scenario *scenario,
                        const tela_schema *schema, tela_error *error)
{
    const tela_editor editor = {.arena = &store->arena, .error = error};
    TELA_TRY(tela_settings_create(&editor, schema, &store->root));
    TELA_TRY(apply_copy(&editor, store->root, scenario->file));
    for (const tela_node *node = scenario->overrides.first; node; node = node->next)
        TELA_TRY(apply_copy(&editor, store->root, node));

    tela_values *values = tela_arena_take(&store->arena, sizeof *values + schema->params_size);
    if (!values) return tela_out_of_memory(error, "a scenario");
    TELA_TRY(tela_setting_resolve(&editor, store->root, values));
    store->values = values;
    store->config = (tela_config){.schema = schema,
                                  .seed = values->seed,
                                  .duration = values->duration,
                                  .output = values->output,
                                  .probes = values->probes,
                                  .params = values->params,
                                  .store = store};
    if (values->output.checkpoint.word < 0)
        return tela_config_fail(&store->config, "output.checkpoint", error,
                                "this release cannot write checkpoints; use \"never\"");
    return tela_timeline_build(&store->config, 0, error);
}

static void destroy_store(struct tela_config_store *store)
{
    tela_arena_free(&store->timeline);
    tela_arena_free(&store->arena);
    free(store);
}

tela_status tela_config_create(const tela_scenario *scenario, const tela_schema *schema,
                               tela_config **config, tela_error *error)
{
    *config = NULL;
    struct tela_config_store *store = calloc(1, sizeof *store);
    if (!store) return tela_out_of_memory(error, "a scenario");
    const tela_status status = fill(store, scenario, schema, error);
    if (status == TELA_OK)
        *config = &store->config;
    else
        destroy_store(store);
    return status;
}

void tela_config_destroy(tela_config *config)
{
    if (config) destroy_store(config->store);
}

void tela_config_write(const tela_config *config, tela_text *yaml)
{
    tela_setting_write(config->store->root, yaml);
}

static tela_origin origin_of_key(const tela_setting *setting, const char *path)
{
    const char *rest = NULL;
    const tela_setting *child = path ? tela_setting_child(setting, path, &rest) : NULL;
    if (child) return origin_of_key(child, rest);
    if (path && setting->value) {
        const tela_node *item = tela_node_item(setting->value, tela_path_index(path, &rest));
        if (item && item->origin.source) return item->origin;
    }
    return tela_setting_origin(setting);
}

void tela_config_blame(const tela_config *config, const char *key, tela_error *error,
                       const char *format, ...)
{
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (key && *key) tela_error_prefix(error, "%s: ", key);
    tela_error_locate(error, origin_of_key(config->store->root, key));
}

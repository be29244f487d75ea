/* A scenario, resolved against its model's table. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scenario/amend.h"
#include "scenario/dialect.h"
#include "scenario/input.h"
#include "scenario/scenario.h"
#include "scenario/store.h"

/* Applies the file or an override. The config outlives the scenario, so it takes a copy. If
 * `live` is not NULL, it gets what is for live keys. */
static tela_status apply_copy(const tela_editor *editor, tela_setting *root, const tela_node *node,
                              tela_node *live)
{
    const char *name = node->origin.source;
    const char *source = tela_arena_string(editor->arena, name, strlen(name));
    const tela_node *copy = source ? tela_node_copy(editor->arena, node, source) : NULL;
    if (!copy) return tela_out_of_memory(editor->error, "a scenario");
    /* What nobody gave is blamed on the file as a whole. */
    const tela_origin whole = root->origin.source ? root->origin : (tela_origin){source, 0};
    root->origin = whole;
    TELA_TRY(live ? tela_amend_sort(editor, root, copy, live)
                  : tela_setting_apply(editor, root, copy->key, copy));
    root->origin = whole;
    return TELA_OK;
}

/* An override in either spelling. `import` gathers what a dialect says besides values. */
static tela_status apply_override(const tela_editor *editor, tela_setting *root,
                                  const tela_dialect *dialect, tela_import import,
                                  const tela_node *node, tela_node *live)
{
    tela_node entries = {.kind = TELA_NODE_MAP, .origin = node->origin, .text = ""};
    import.origin = node->origin;
    import.entries = &entries;
    bool known = false;
    if (dialect) TELA_TRY(dialect->translate(&import, node, &known));
    if (known && entries.count == 0) return TELA_OK;
    return apply_copy(editor, root, known ? &entries : node, live);
}

static tela_status keep_warnings(struct tela_config_store *store, const tela_node *warnings,
                                 tela_error *error)
{
    for (const tela_node *node = warnings->first; node; node = node->next) {
        const char *copy = tela_arena_string(&store->arena, node->text, strlen(node->text));
        if (!copy) return tela_out_of_memory(error, "a scenario");
        store->warnings[store->warning_count++] = copy;
    }
    return TELA_OK;
}

static tela_status apply_all(const tela_editor *editor, struct tela_config_store *store,
                             const tela_scenario *scenario, const tela_dialect *dialect,
                             const char **folder, tela_node *live)
{
    if (scenario->preset) TELA_TRY(apply_copy(editor, store->root, scenario->preset, NULL));
    TELA_TRY(apply_copy(editor, store->root, scenario->file, NULL));
    if (scenario->folder) {
        *folder = tela_arena_string(editor->arena, scenario->folder, strlen(scenario->folder));
        if (!*folder) return tela_out_of_memory(editor->error, "a scenario");
    }
    tela_node warnings = {0};
    const tela_import import = {editor->arena, editor->error, .warnings = &warnings,
                                .folder = folder};
    for (const tela_node *node = scenario->overrides.first; node; node = node->next)
        TELA_TRY(apply_override(editor, store->root, dialect, import, node,
                                scenario->under_way ? live : NULL));
    if (live->count > 0)
        TELA_TRY(tela_amend_add_event(editor, store->root, live, scenario->reached_s));

    const size_t count = (size_t)scenario->warnings.count + (size_t)warnings.count;
    store->warnings = tela_arena_take(editor->arena, count * sizeof *store->warnings);
    if (!store->warnings) return tela_out_of_memory(editor->error, "a scenario");
    TELA_TRY(keep_warnings(store, &scenario->warnings, editor->error));
    return keep_warnings(store, &warnings, editor->error);
}

static tela_status fill(struct tela_config_store *store, const tela_scenario *scenario,
                        const tela_schema *schema, tela_error *error)
{
    const tela_editor editor = {.arena = &store->arena, .error = error};
    TELA_TRY(tela_settings_create(&editor, schema, &store->root));
    store->defaults = tela_setting_clone(&store->arena, store->root, NULL);
    if (!store->defaults) return tela_out_of_memory(error, "a scenario");
    const char *folder = NULL;
    tela_node live = {0};
    TELA_TRY(apply_all(&editor, store, scenario, schema->dialect, &folder, &live));

    tela_values *values = tela_arena_take(&store->arena, sizeof *values + schema->params_size);
    if (!values) return tela_out_of_memory(error, "a scenario");
    TELA_TRY(tela_setting_resolve(&editor, store->root, values));
    store->values = values;
    store->config = (tela_config){.schema = schema,
                                  .seed = values->seed,
                                  .duration = values->duration,
                                  .output = values->output,
                                  .limits = values->limits,
                                  .plan = values->plan,
                                  .probes = values->probes,
                                  .params = values->params,
                                  .imported = scenario->preset != NULL,
                                  .folder = folder,
                                  .store = store};
    if (schema->complete)
        TELA_TRY(schema->complete(&store->config, values->params, &store->arena, error));
    TELA_TRY(tela_timeline_build(&store->config, 0, error));
    return live.count > 0 ? tela_amend_drop_idle_event(&store->config, error) : TELA_OK;
}

static void destroy_store(struct tela_config_store *store)
{
    tela_attachment *attachment = store->attachment;
    if (attachment && --attachment->holders == 0) {
        attachment->destroy(attachment->object);
        free(attachment);
    }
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

tela_status tela_config_attach(tela_config *config, void *object, void (*destroy)(void *object),
                               tela_error *error)
{
    tela_attachment *attachment = malloc(sizeof *attachment);
    if (!attachment) {
        destroy(object);
        return tela_out_of_memory(error, "a scenario");
    }
    *attachment = (tela_attachment){object, destroy, .holders = 1};
    config->store->attachment = attachment;
    config->prepared = object;
    return TELA_OK;
}

void tela_config_share(tela_config *config, const tela_config *other)
{
    config->prepared = other->prepared;
    config->store->attachment = other->store->attachment;
    if (other->prepared) config->store->attachment->holders++;
}

void tela_config_write(const tela_config *config, tela_text *yaml)
{
    tela_setting_write(config->store->root, yaml);
}

const char *tela_config_warning(const tela_config *config, int index)
{
    return index < config->store->warning_count ? config->store->warnings[index] : NULL;
}

/* ---- Inputs ---- */

static tela_status keep_inputs(tela_arena *arena, tela_setting *setting, tela_input_keeper *keep,
                               void *user, tela_error *error)
{
    for (int i = 0; i < setting->count; i++)
        TELA_TRY(keep_inputs(arena, setting->children[i], keep, user, error));
    if (!setting->path) return TELA_OK;
    const tela_phrase key = tela_setting_path(setting, NULL);
    const char *copy = NULL;
    const tela_input input = {key.text, setting->path, setting->param->files,
                              setting->param->sidecar, setting->imports};
    TELA_TRY(keep(user, &input, &copy, error));
    setting->copy = tela_arena_string(arena, copy, strlen(copy));
    return setting->copy ? TELA_OK : tela_out_of_memory(error, "a scenario");
}

tela_status tela_config_keep_inputs(tela_config *config, tela_input_keeper *keep, void *user,
                                    tela_error *error)
{
    return keep_inputs(&config->store->arena, config->store->root, keep, user, error);
}

const char *tela_config_written_path(const tela_config *config, const char *key)
{
    const tela_setting *setting = tela_setting_find(config->store->root, key);
    if (!setting) return NULL;
    return setting->copy ? setting->copy : setting->path;
}

void tela_config_note_imports(tela_config *config, const char *key, tela_list paths)
{
    tela_setting *setting = tela_setting_find(config->store->root, key);
    if (setting) setting->imports = paths;
}

bool tela_config_has(const tela_config *config, const char *key)
{
    const tela_setting *setting = tela_setting_find(config->store->root, key);
    return setting && tela_setting_is_present(setting);
}

bool tela_config_is_whole(const tela_config *config, const char *key)
{
    const tela_setting *setting = config->store->root;
    for (const tela_setting *child; key && (child = tela_setting_child(setting, key, &key));)
        setting = child;
    return setting->param->type == TELA_PARAM_INTEGER || (setting->param->flags & TELA_WHOLE);
}

/* ---- Blame ---- */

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

bool tela_config_is_overridden(const tela_config *config, const char *key)
{
    const char *file = config->store->root->origin.source,
               *source = origin_of_key(config->store->root, key).source;
    return file && source && strcmp(file, source) != 0;
}

void tela_config_blame(const tela_config *config, const char *key, tela_error *error,
                       const char *format, ...)
{
    if (!error) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    const tela_origin origin = origin_of_key(config->store->root, key);
    if (key && *key) tela_error_prefix(error, "%s: ", origin.name ? origin.name : key);
    tela_error_locate(error, origin);
}

tela_key_text tela_event_key(const tela_event *event)
{
    tela_key_text key;
    (void)snprintf(key.text, sizeof key.text, "events.%d", event->index);
    return key;
}

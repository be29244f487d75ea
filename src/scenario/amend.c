#include "scenario/amend.h"

#include <math.h>
#include <string.h>

#include "core/number.h"
#include "scenario/units.h"

static tela_setting *events_of(const tela_setting *root)
{
    const char *rest = NULL;
    return tela_setting_child(root, "events", &rest);
}

static tela_status sort_below(const tela_editor *editor, tela_setting *root,
                              const tela_setting *setting, const char *path, const tela_node *node,
                              tela_node *live)
{
    if (!setting->live && setting->param->type == TELA_PARAM_RECORD) {
        const char *rest = NULL;
        const tela_setting *child = path ? tela_setting_child(setting, path, &rest) : NULL;
        if (child) return sort_below(editor, root, child, rest, node, live);
        if (!path && node->kind == TELA_NODE_MAP) {
            for (const tela_node *entry = node->first; entry; entry = entry->next)
                TELA_TRY(sort_below(editor, root, setting, entry->key, entry, live));
            return TELA_OK;
        }
    }
    const tela_phrase key = tela_setting_path(setting, path);
    if (!setting->live) return tela_setting_apply(editor, root, key.text, node);
    tela_node *change = tela_node_copy(editor->arena, node, node->origin.source);
    if (change) change->key = tela_arena_string(editor->arena, key.text, strlen(key.text));
    if (!change || !change->key) return tela_out_of_memory(editor->error, "an override");
    tela_node_append(live, change);
    return TELA_OK;
}

tela_status tela_amend_sort(const tela_editor *editor, tela_setting *root, const tela_node *node,
                            tela_node *live)
{
    return sort_below(editor, root, root, node->key, node, live);
}

/* In the largest unit of which it is a whole number. */
static tela_phrase time_phrase(double seconds)
{
    static const char *const units[] = {"d", "h", "min", "s"};
    int unit = 0;
    while (unit + 1 < TELA_COUNT(units) &&
           fmod(tela_unit_convert(seconds, "s", units[unit]), 1) > 0)
        unit++;
    const double value = tela_unit_convert(seconds, "s", units[unit]);
    tela_phrase phrase = {""};
    tela_phrase_add(&phrase, "%s %s", tela_number_label(value, TELA_QUANTITY_DIGITS).text,
                    units[unit]);
    return phrase;
}

tela_status tela_amend_add_event(const tela_editor *editor, tela_setting *root,
                                 const tela_node *live, double at_s)
{
    const tela_phrase time = time_phrase(at_s);
    tela_node *at = tela_arena_take(editor->arena, sizeof *at);
    const char *text = tela_arena_string(editor->arena, time.text, strlen(time.text));
    if (!at || !text) return tela_out_of_memory(editor->error, "an override");
    *at = (tela_node){.kind = TELA_NODE_SCALAR, .origin = live->first->origin, .text = text};

    tela_setting *events = events_of(root);
    tela_phrase key = {""};
    tela_phrase_add(&key, "%d.at", events->count);
    TELA_TRY(tela_setting_apply(editor, events, key.text, at));
    tela_setting *changes = events->children[events->count - 1]->children[TELA_EVENT_ROW_SET];
    for (const tela_node *change = live->first; change; change = change->next)
        TELA_TRY(tela_setting_apply(editor, changes, change->key, change));
    return TELA_OK;
}

tela_status tela_amend_drop_idle_event(tela_config *config, tela_error *error)
{
    int place = 0;
    while (config->events[place].index != config->event_count - 1) place++;
    const void *before = place > 0 ? config->events[place - 1].params : config->params;
    if (memcmp(before, config->events[place].params, config->schema->params_size) != 0)
        return TELA_OK;
    events_of(config->store->root)->count--;
    config->store->values->events.count--;
    config->event_count--;
    return tela_timeline_build(config, 0, error);
}

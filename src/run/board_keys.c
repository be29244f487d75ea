/* The keys that the viewer may set: their descriptions, and their values as they would be typed. */
#include <string.h>

#include "models/added.h"
#include "run/board.h"
#include "scenario/scenario.h"
#include "view/members.h"

static tela_status add_value(void *values, const char *key, const char *value, tela_error *error)
{
    if (json_object_set_new(values, key, json_string(value)) == 0) return TELA_OK;
    return tela_out_of_memory(error, "the live keys");
}

/* Once `events` events have applied. */
static json_t *live_values(const tela_config *config, int events)
{
    json_t *values = json_object();
    if (values && tela_config_live_values(config, events, add_value, values, NULL) == TELA_OK)
        return values;
    json_decref(values);
    return NULL;
}

static const char *key_of(const json_t *description)
{
    return json_string_value(json_object_get(description, "key"));
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Gives a kind the value of the one that it is like, for each key of `descriptions` that it has
 * left out. Its keys there start with `pattern`. */
static json_t *with_inherited(json_t *values, const tela_added_kind *kind,
                              const json_t *descriptions, const char *pattern)
{
    for (size_t i = 0; values && i < json_array_size(descriptions); i++) {
        const char *described = key_of(json_array_get(descriptions, i));
        if (!starts_with(described, pattern)) continue;
        tela_phrase own = kind->section, inherited = kind->like_section;
        tela_phrase_add(&own, "%s", described + strlen(pattern));
        tela_phrase_add(&inherited, "%s", described + strlen(pattern));
        json_t *value = json_object_get(values, inherited.text);
        if (value && !json_object_get(values, own.text))
            values = tela_json_with(values, own.text, json_copy(value));
    }
    return values;
}

/* N stands for any place in a list. */
static bool is_spelt_as(const char *pattern, const char *key)
{
    for (; *pattern; pattern++) {
        const bool is_place = strncmp(pattern, "N.", 2) == 0 && *key != 'N';
        const size_t length = is_place ? strspn(key, "0123456789") : *pattern == *key;
        if (length == 0) return false;
        key += length;
    }
    return *key == '\0';
}

/* In a description NAME stands for that of any entry of a map. */
static bool describes(const json_t *description, const char *key)
{
    const char *pattern = key_of(description);
    const char *name = strstr(pattern, "NAME");
    if (!name) return is_spelt_as(pattern, key);
    const char *end = name + strlen("NAME");
    return strncmp(key, pattern, (size_t)(name - pattern)) == 0 && strlen(key) > strlen(end) &&
           strcmp(key + strlen(key) - strlen(end), end) == 0;
}

static json_t *description_of(const json_t *descriptions, const char *key)
{
    size_t i = 0;
    while (i < json_array_size(descriptions) && !describes(json_array_get(descriptions, i), key))
        i++;
    json_t *copy = json_copy(json_array_get(descriptions, i));
    return tela_json_with(copy, "key", json_string(key));
}

static bool is_added(const tela_setup *setup, const char *key)
{
    const tela_additions *added = tela_added_to(setup->model, setup->config);
    for (int i = 0; i < tela_added_kind_count(added); i++)
        if (starts_with(key, tela_added_kind_at(added, i).section.text)) return true;
    return setup->model->rulebook &&
           (starts_with(key, "constants") || starts_with(key, "signals."));
}

json_t *tela_board_live_values(const tela_board *board, int events)
{
    const tela_setup *setup = &board->setup;
    const tela_additions *added = tela_added_to(setup->model, setup->config);
    json_t *values = live_values(setup->config, events);
    for (int i = 0; i < tela_added_kind_count(added); i++) {
        const tela_added_kind kind = tela_added_kind_at(added, i);
        tela_phrase pattern = {""};
        tela_phrase_add(&pattern, "%s.NAME.", setup->model->rulebook->added_kinds);
        values = with_inherited(values, &kind, board->keys, pattern.text);
    }
    return values;
}

json_t *tela_board_describe_keys(const tela_schema *schema)
{
    tela_text text = {0};
    const tela_status status = tela_schema_describe(schema, TELA_FORMAT_JSON, NULL, &text, NULL);
    json_t *model = status == TELA_OK ? json_loads(text.data, 0, NULL) : NULL;
    tela_text_free(&text);
    json_t *keys = json_incref(json_object_get(model, "keys"));
    json_decref(model);
    return keys;
}

json_t *tela_board_live_keys(const tela_board *board)
{
    json_t *values = tela_board_live_values(board, 0);
    json_t *live = board->keys && values ? json_array() : NULL;
    for (int added = 1; added >= 0; added--)
        for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
            const char *key = json_object_iter_key(at);
            if (is_added(&board->setup, key) != added) continue;
            json_t *description = description_of(board->keys, key);
            if (added) description = tela_json_with(description, "added", json_true());
            live = tela_json_appended(live, description);
        }
    json_decref(values);
    return live;
}

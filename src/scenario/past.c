/* Whether two scenarios agree up to a step, so that one can go on from a state of the other. */
#include <string.h>

#include "scenario/scenario.h"
#include "scenario/spelling.h"
#include "scenario/store.h"

static tela_phrase spelling_of(const tela_setting *setting)
{
    tela_text yaml = {0};
    tela_phrase phrase = {""};
    if (tela_setting_is_present(setting)) tela_setting_write_inline(setting, &yaml);
    tela_phrase_add(&phrase, "%s", yaml.length > 0 ? yaml.data : "not given");
    tela_text_free(&yaml);
    return phrase;
}

static bool same_words(const tela_node *a, const tela_node *b)
{
    if (!a || !b) return a == b;
    if (a->kind != b->kind || a->count != b->count || strcmp(a->text, b->text) != 0) return false;
    for (a = a->first, b = b->first; a; a = a->next, b = b->next)
        if (!same_words(a, b)) return false;
    return true;
}

/* By value where it has one of its own, so that "60 min" is "1 h". */
static bool same_leaf(const tela_setting *a, const tela_setting *b)
{
    /* A run's folder may move, so its files are known by what they hold. */
    if (a->param->type == TELA_PARAM_PATH || a->path || b->path) return !a->path == !b->path;
    if (same_words(a->value, b->value)) return true;
    if (a->param->type == TELA_PARAM_TEXT) return false;
    union {
        tela_shape largest;
        unsigned char bytes[sizeof(tela_shape)];
    } one = {.bytes = {0}}, other = {.bytes = {0}};
    return tela_leaf_read(a, &one, NULL) == TELA_OK && tela_leaf_read(b, &other, NULL) == TELA_OK &&
           memcmp(one.bytes, other.bytes, sizeof one.bytes) == 0;
}

/* If they differ, moves both down to where they first do. */
static bool find_difference(const tela_setting **then, const tela_setting **now)
{
    const tela_setting *a = *then, *b = *now;
    if (tela_setting_is_present(a) != tela_setting_is_present(b)) return true;
    if (!tela_setting_is_present(a)) return false;
    if (tela_setting_is_leaf(a) != tela_setting_is_leaf(b)) return true;
    if (tela_setting_is_leaf(a)) return !same_leaf(a, b);
    if (a->count != b->count) return true;
    for (int i = 0; i < a->count; i++)
        if (strcmp(a->children[i]->name, b->children[i]->name) != 0) return true;
    for (int i = 0; i < a->count; i++) {
        *then = a->children[i];
        *now = b->children[i];
        if (find_difference(then, now)) return true;
    }
    return false;
}

bool tela_config_is_default(const tela_config *config, const char *key)
{
    const tela_setting *given = tela_setting_find(config->store->root, key);
    if (!given) return true;
    const tela_setting *usual = tela_setting_find(config->store->defaults, key);
    return usual ? !find_difference(&usual, &given) : !tela_setting_is_present(given);
}

static tela_status check_start(const tela_config *earlier, const tela_config *config,
                               tela_error *error)
{
    static const char *const may_change[] = {"duration", "events", "limits",
                                             "plan",     "output", NULL};
    const tela_setting *root = config->store->root;
    for (int i = 0; i < root->count; i++) {
        const tela_setting *then = earlier->store->root->children[i], *now = root->children[i];
        if (tela_word_index(now->name, may_change) >= 0 || !find_difference(&then, &now)) continue;
        return tela_setting_fail(
            now, tela_setting_origin(now), error, "this was %s when the run began, and %s",
            spelling_of(then).text,
            now->live ? "its past cannot change; put that back, and give the new value with --set "
                        "or in an event"
                      : "it cannot change during a run; keep it, or start afresh with tela run");
    }
    return TELA_OK;
}

/* Event `place` in the order that they apply, or NULL if that is not before `steps`. */
static const tela_setting *past_event(const tela_config *config, int place, int64_t steps,
                                      double step_s)
{
    if (place == config->event_count || tela_step_at(config->events[place].at, step_s) >= steps)
        return NULL;
    return tela_setting_events(config->store->root)->children[config->events[place].index];
}

tela_status tela_config_check_past(const tela_config *earlier, const tela_config *config,
                                   int64_t steps, double step_s, tela_error *error)
{
    TELA_TRY(check_start(earlier, config, error));
    for (int place = 0;; place++) {
        const tela_setting *then = past_event(earlier, place, steps, step_s);
        const tela_setting *now = past_event(config, place, steps, step_s);
        if (!then && !now) return TELA_OK;
        if (!then)
            return tela_setting_fail(now, tela_setting_origin(now), error,
                                     "the checkpoint is past this event's time; give it a later "
                                     "one, or start afresh with tela run");
        const tela_phrase event = spelling_of(then);
        if (now && !find_difference(&then, &now)) continue;
        return tela_config_fail(config, "events", error,
                                "%s has happened already, and what came before the checkpoint "
                                "cannot change; keep it, or start afresh with tela run",
                                event.text);
    }
}

/* From the names in `parameters` and `scale` to changes of a kind's variables. */
#include <stdlib.h>
#include <string.h>

#include "models/heart/case_parts.h"

static const char *const label = "the changes to a cell";

heart_edits heart_own_edits(const heart_params *params, int zone)
{
    if (params->tissue.shape == HEART_SINOATRIAL)
        return (heart_edits){.scale =
                                 zone == HEART_NODE ? params->node.scale : params->atrium.scale};
    return zone > 0 ? heart_region_of(params, zone - 1)->cell.edits : (heart_edits){0};
}

static tela_amount entry_of(const heart_edits *edits, bool scales, int entry)
{
    if (scales) return (tela_amount){((const double *)edits->scale.items)[entry], ""};
    return ((const tela_amount *)edits->parameters.items)[entry];
}

static const tela_list *map_of(const heart_edits *edits, bool scales)
{
    return scales ? &edits->scale : &edits->parameters;
}

/* Whether `other` has an entry of `edits`, with the same value. */
static bool shares(const heart_edits *other, const heart_edits *edits, bool scales, int entry)
{
    const tela_amount wanted = entry_of(edits, scales, entry);
    for (int i = 0; i < map_of(other, scales)->count; i++) {
        if (strcmp(map_of(other, scales)->names[i], map_of(edits, scales)->names[entry]) != 0)
            continue;
        const tela_amount found = entry_of(other, scales, i);
        return found.value == wanted.value && strcmp(found.unit, wanted.unit) == 0;
    }
    return false;
}

bool heart_same_edits(heart_edits one, heart_edits other)
{
    for (int scales = 0; scales <= 1; scales++) {
        if (map_of(&one, scales)->count != map_of(&other, scales)->count) return false;
        for (int i = 0; i < map_of(&one, scales)->count; i++)
            if (!shares(&other, &one, scales, i)) return false;
    }
    return true;
}

/* ---- Gathering a kind's changes ---- */

typedef struct {
    const tela_config *config;
    const heart_case *heart;
    int kind;
    const tela_device *device; /* for warnings, or NULL */
    const tela_event *event;   /* to answer for what is new since `before`, or NULL */
    const heart_params *before;
    tela_changes changes;
} gathering;

/* The `cell` that all zones inherit, or a zone's own. */
typedef struct {
    heart_edits edits, earlier;
    tela_phrase key;
    bool is_foreign; /* it was written for another model */
} layer;

static tela_phrase entry_key(const gathering *work, const layer *from, bool scales, int entry)
{
    tela_phrase key = {""};
    if (work->event) tela_phrase_add(&key, "%s.set.", tela_event_key(work->event).text);
    tela_phrase_add(&key, "%s.%s.%s", from->key.text, scales ? "scale" : "parameters",
                    map_of(&from->edits, scales)->names[entry]);
    return key;
}

/* Why changing a variable does nothing, or NULL. */
static const char *idleness(const gathering *work, int variable)
{
    const heart_specimen *specimen = &work->heart->systems->specimens[work->kind];
    for (int64_t i = 0; i < specimen->cell.silenced.count; i++)
        if (specimen->cell.silenced.at[i] == variable)
            return "it is the file's own stimulus, which is set to 0; use stimuli";
    if (variable == work->heart->kinds[work->kind].roles.trait)
        return "it is the cell's place in the node; use cell.position";
    return specimen->is_read[variable] ? NULL : "no rate reads it";
}

static tela_status review_change(const gathering *work, const char *key, int variable,
                                 tela_error *error)
{
    const heart_kind *kind = &work->heart->kinds[work->kind];
    const tela_variable *named = &kind->system->variables.at[variable];
    if (variable == kind->system->time)
        return tela_config_fail(work->config, key, error,
                                "%.100s is the time, which cannot be changed; name a constant",
                                named->name);
    if (work->event && named->is_state)
        return tela_config_fail(work->config, key, error,
                                "%.100s is a state, and only its initial value can be set; give it "
                                "outside \"events\", or name a constant",
                                named->name);
    const char *cause = work->device ? idleness(work, variable) : NULL;
    if (cause)
        tela_key_warn(work->config, work->device, key, "changing %.100s has no effect on %s: %s",
                      named->name, kind->name, cause);
    return TELA_OK;
}

/* Those from `first` on are of the same layer, and earlier ones win. */
static tela_status add_change(gathering *work, const char *key, int64_t first, tela_change change,
                              tela_error *error)
{
    for (int64_t i = 0; i < work->changes.count; i++) {
        const tela_change *known = &work->changes.at[i];
        if (known->variable != change.variable || known->scales != change.scales) continue;
        if (i < first) return TELA_OK;
        const tela_system *system = work->heart->kinds[work->kind].system;
        return tela_config_fail(work->config, key, error,
                                "%.100s is here already under another name; spell it one way",
                                system->variables.at[change.variable].name);
    }
    return TELA_APPEND(&work->changes, change, label, error);
}

static tela_status gather_map(gathering *work, const layer *from, bool scales, tela_error *error)
{
    const heart_kind *kind = &work->heart->kinds[work->kind];
    const tela_list *map = map_of(&from->edits, scales);
    const int64_t first = work->changes.count;
    for (int i = 0; i < map->count; i++) {
        const tela_phrase key = entry_key(work, from, scales, i);
        const bool is_new = !shares(&from->earlier, &from->edits, scales, i);
        tela_change change = {.scales = scales};
        tela_error cause;
        if (tela_system_find(kind->system, map->names[i], &change.variable, &cause) != TELA_OK) {
            if (!from->is_foreign)
                return tela_config_fail(work->config, key.text, error, "%s", cause.message);
            if (is_new)
                tela_key_warn(work->config, work->device, key.text, "this does not reach %s: %s",
                              kind->name, cause.message);
            continue;
        }
        if (heart_in_file_unit(entry_of(&from->edits, scales, i),
                               &kind->system->variables.at[change.variable], &change.value,
                               &cause) != TELA_OK)
            return tela_config_fail(work->config, key.text, error, "%s", cause.message);
        if (is_new) TELA_TRY(review_change(work, key.text, change.variable, error));
        TELA_TRY(add_change(work, key.text, first, change, error));
    }
    return TELA_OK;
}

/* Leaves `changes` to be freed, even after a failure. */
static tela_status gather(gathering *work, const heart_params *params, tela_error *error)
{
    const heart_kind *kind = &work->heart->kinds[work->kind];
    layer layers[2] = {{heart_own_edits(params, kind->source)}, {.key = {"cell"}}};
    if (work->before) layers[0].earlier = heart_own_edits(work->before, kind->source);
    if (work->heart->shape == HEART_SINOATRIAL) {
        tela_phrase_add(&layers[0].key, "%s", kind->key);
    } else {
        layers[0].key = heart_item_key("regions", kind->source - 1, "cell");
        layers[1].edits = params->cell.edits;
        if (work->before) layers[1].earlier = work->before->cell.edits;
        layers[1].is_foreign = !heart_has_main_model(work->heart, kind->source);
    }
    for (int i = 0; i < TELA_COUNT(layers); i++)
        for (int scales = 0; scales <= 1; scales++)
            TELA_TRY(gather_map(work, &layers[i], scales, error));
    return TELA_OK;
}

static tela_status review(gathering work, const heart_params *params, tela_error *error)
{
    const tela_status status = gather(&work, params, error);
    free(work.changes.at);
    return status;
}

/* ---- Cells ---- */

tela_status heart_cell_of(const tela_config *config, const heart_case *heart, int kind,
                          const heart_params *params, tela_cell *cell, tela_error *error)
{
    *cell = (tela_cell){0};
    const heart_kind *own = &heart->kinds[kind];
    gathering work = {config, heart, kind};
    tela_status status = gather(&work, params, error);
    if (status == TELA_OK) {
        tela_error cause;
        status = tela_cell_create(own->system, own->roles, &work.changes, cell, &cause);
        if (status != TELA_OK) tela_config_blame(config, own->key, error, "%s", cause.message);
    }
    free(work.changes.at);
    /* An initial value may read a constant that an event has changed since. */
    const tela_cell *start = &heart->systems->specimens[kind].cell;
    for (int64_t i = 0; status == TELA_OK && i < start->states.count; i++)
        cell->states.at[i].initial = start->states.at[i].initial;
    return status;
}

typedef struct {
    bool *seen; /* by term */
    tela_term *waiting;
    int64_t count;
} search;

static void visit(search *terms, tela_term term)
{
    if (term == TELA_NO_TERM || terms->seen[term]) return;
    terms->seen[term] = true;
    terms->waiting[terms->count++] = term;
}

/* In the system and not the cell, where a constant that settles a switch has left no trace. */
static void mark_read(const tela_cell *cell, search *terms, bool *is_read)
{
    const tela_system *system = cell->system;
    for (int64_t i = 0; i < cell->silenced.count; i++) is_read[cell->silenced.at[i]] = true;
    for (int64_t i = 0; i < cell->states.count; i++) {
        const int variable = cell->states.at[i].variable;
        is_read[variable] = true;
        visit(terms, system->variables.at[variable].definition);
        visit(terms, system->variables.at[variable].initial);
    }
    while (terms->count > 0) {
        const tela_operation *made = &system->graph.terms.at[terms->waiting[--terms->count]];
        for (int n = 0; n < tela_arity(made->op); n++) visit(terms, made->of[n]);
        if (made->op != TELA_OP_INPUT || is_read[made->of[1]]) continue;
        is_read[made->of[1]] = true;
        visit(terms, system->variables.at[made->of[1]].definition);
    }
}

static tela_status check_rates(const heart_kind *kind, const tela_cell *cell, double time,
                               tela_error *error)
{
    TELA_TRY(tela_cell_check_rates(cell, time, kind->traits[0], error));
    if (kind->traits[1] == kind->traits[0]) return TELA_OK;
    return tela_cell_check_rates(cell, time, kind->traits[1], error);
}

tela_status heart_examine_kind(const tela_config *config, const tela_device *device, int kind,
                               tela_error *error)
{
    const heart_case *heart = heart_case_of(config);
    const tela_system *system = heart->kinds[kind].system;
    heart_specimen *specimen = &heart->systems->specimens[kind];
    TELA_TRY(heart_cell_of(config, heart, kind, config->params, &specimen->cell, error));
    heart->kinds[kind].roles.voltage = specimen->cell.states.at[0].variable;

    const size_t count = (size_t)system->graph.terms.count + 1;
    search terms = {calloc(count, sizeof(bool)), calloc(count, sizeof(tela_term))};
    specimen->is_read = heart_take(heart, system->variables.count, sizeof(bool));
    const bool has_room = terms.seen && terms.waiting && specimen->is_read;
    if (has_room) mark_read(&specimen->cell, &terms, specimen->is_read);
    free(terms.seen);
    free(terms.waiting);
    if (!has_room) return tela_out_of_memory(error, label);
    TELA_TRY(review((gathering){config, heart, kind, device}, config->params, error));
    tela_error cause;
    const tela_status status = check_rates(&heart->kinds[kind], &specimen->cell, 0, &cause);
    if (status != TELA_OK)
        tela_config_blame(config, heart->kinds[kind].key, error, "%s", cause.message);
    return status;
}

/* ---- Events ---- */

/* Only steering can part zones of one kind, since the kinds allow for the scenario's events. */
static tela_status check_zones(const tela_config *config, const tela_device *device,
                               const tela_event *event, const heart_params *before,
                               tela_error *error)
{
    const heart_case *heart = heart_case_of(config);
    for (int zone = 0; zone < heart->anatomy->zone_count; zone++) {
        const heart_edits edits = heart_own_edits(event->params, zone);
        const int kind = heart->anatomy->zones[zone].kind;
        if (kind == HEART_NO_CELL) {
            if (!heart_same_edits(edits, heart_own_edits(before, zone)))
                tela_key_warn(config, device, tela_event_key(event).text,
                              "this changes a part of the tissue that has no cells");
        } else if (!heart_same_edits(edits,
                                     heart_own_edits(event->params, heart->kinds[kind].source))) {
            return tela_config_fail(config, tela_event_key(event).text, error,
                                    "this region's cells are stepped as one kind with others, and "
                                    "cannot part from them under way; put the event in the "
                                    "scenario, or start the region with a scale of its own");
        }
    }
    return TELA_OK;
}

/* The cells will have moved on from their initial state by then, so a bad rate there may be none.
 */
static tela_status try_event(const tela_config *config, const tela_device *device,
                             const tela_event *event, int kind, tela_error *error)
{
    const heart_case *heart = heart_case_of(config);
    tela_cell cell;
    tela_error cause;
    const tela_status status = heart_cell_of(config, heart, kind, event->params, &cell, &cause);
    const tela_status rates = status == TELA_OK
                                  ? check_rates(&heart->kinds[kind], &cell, 1e3 * event->at, &cause)
                                  : TELA_OK;
    tela_cell_free(&cell);
    if (rates == TELA_NO_MEMORY) return tela_fail(error, rates, "%s", cause.message);
    if (status != TELA_OK)
        tela_config_blame(config, tela_event_key(event).text, error, "after this, %s",
                          cause.message);
    else if (rates != TELA_OK)
        tela_key_warn(config, device, tela_event_key(event).text,
                      "the run may blow up after this: %s", cause.message);
    return status;
}

static bool changes_zone(const heart_params *before, const heart_params *after, int zone)
{
    return !heart_same_edits(before->cell.edits, after->cell.edits) ||
           !heart_same_edits(heart_own_edits(before, zone), heart_own_edits(after, zone));
}

static bool changes_other_shape(const heart_params *before, const heart_params *after)
{
    if (after->tissue.shape == HEART_SINOATRIAL)
        return !heart_same_edits(before->cell.edits, after->cell.edits);
    return !heart_same_edits((heart_edits){.scale = before->node.scale},
                             (heart_edits){.scale = after->node.scale}) ||
           !heart_same_edits((heart_edits){.scale = before->atrium.scale},
                             (heart_edits){.scale = after->atrium.scale});
}

tela_status heart_check_edits(const tela_config *config, const tela_device *device,
                              tela_error *error)
{
    const heart_case *heart = heart_case_of(config);
    for (int i = 0; i < config->event_count; i++) {
        const tela_event *event = &config->events[i];
        const heart_params *before = tela_config_params(config, i);
        if (event->act != TELA_EVENT_SET) continue;
        TELA_TRY(check_zones(config, device, event, before, error));
        for (int kind = 0; kind < heart->kind_count; kind++) {
            TELA_TRY(review((gathering){config, heart, kind, device, event, before}, event->params,
                            error));
            if (changes_zone(before, event->params, heart->kinds[kind].source))
                TELA_TRY(try_event(config, device, event, kind, error));
        }
        if (changes_other_shape(before, event->params))
            tela_key_warn(
                config, device, tela_event_key(event).text,
                "this has no effect, since tissue.shape is %s; use %s", heart_shapes[heart->shape],
                heart->shape == HEART_SINOATRIAL ? "node.scale or atrium.scale" : "cell.scale");
    }
    return TELA_OK;
}

/* Reads each cell model once, and sorts the zones into kinds of cell. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "formats/file.h"
#include "models/heart/built_in.h"
#include "models/heart/case_parts.h"

static const char *const label = "the kinds of cell";

/* Where a zone has `member` from: its region, or else `cell`. */
static tela_phrase cell_key(const tela_config *config, int zone, const char *member)
{
    tela_phrase key = {""};
    if (zone > 0) tela_phrase_add(&key, "regions.%d.cell.%s", zone - 1, member);
    if (zone > 0 && tela_config_has(config, key.text)) return key;
    key = (tela_phrase){"cell."};
    tela_phrase_add(&key, "%s", member);
    return key;
}

static bool gives(const tela_config *config, int region, const char *member)
{
    return tela_config_has(config, heart_item_key("regions", region, member).text);
}

/* Its model, type and position, with what it inherits; and its own voltage and stimulus. */
static heart_cell_params cell_of_zone(const tela_config *config, int zone)
{
    const heart_params *params = config->params;
    if (params->tissue.shape == HEART_SINOATRIAL)
        return (heart_cell_params){zone == HEART_NODE ? HEART_ZHANG_SAN : HEART_HILGEMANN_NOBLE};
    if (zone == 0) return params->cell;
    heart_cell_params cell = heart_region_of(params, zone - 1)->cell;
    if (!gives(config, zone - 1, "cell.model"))
        cell.model = params->cell.model, cell.file = params->cell.file;
    if (!gives(config, zone - 1, "cell.type")) cell.type = params->cell.type;
    if (!gives(config, zone - 1, "cell.position")) cell.position = params->cell.position;
    return cell;
}

/* ---- Reading ---- */

static bool has_model(const heart_reading *reading, int model, const char *file)
{
    if (reading->file && file) return tela_file_is(reading->file, file);
    return !reading->file && !file && reading->model == model;
}

bool heart_has_main_model(const heart_case *heart, int zone)
{
    const heart_reading *one = &heart->systems->readings[heart->anatomy->zones[zone].reading];
    const heart_reading *two = &heart->systems->readings[heart->anatomy->zones[0].reading];
    return one == two || (!one->file && !two->file && one->model == two->model);
}

static tela_status read_model(const tela_config *config, const tela_device *device, int zone,
                              heart_reading *reading, tela_error *error)
{
    tela_error cause;
    tela_system *system = &reading->system;
    const tela_status status = reading->file ? tela_system_read(reading->file, system, &cause)
                                             : heart_built_in_read(reading->model, reading->type,
                                                                   system, &reading->roles, &cause);
    const tela_phrase key = cell_key(config, zone, "model");
    if (status != TELA_OK) tela_config_blame(config, key.text, error, "%s", cause.message);
    for (int64_t i = 0; status == TELA_OK && device && i < system->warnings.count; i++)
        tela_warn(device, "%s", system->warnings.at[i]);
    return status;
}

static tela_status find_reading(const tela_config *config, const tela_device *device, int zone,
                                const heart_cell_params *cell, int *index, tela_error *error)
{
    const heart_case *heart = heart_case_of(config);
    struct heart_systems *systems = heart->systems;
    const int type = !cell->file && cell->model == HEART_TEN_TUSSCHER ? cell->type : 0;
    for (*index = 0; *index < systems->reading_count; ++*index) {
        const heart_reading *known = &systems->readings[*index];
        if (has_model(known, cell->model, cell->file) && known->type == type) return TELA_OK;
    }
    heart_reading *reading = &systems->readings[systems->reading_count++];
    *reading = (heart_reading){.roles = {TELA_FIND, TELA_FIND, TELA_LEAVE}, cell->model, type};
    if (cell->file) {
        reading->file = tela_arena_string(&heart->anatomy->arena, cell->file, strlen(cell->file));
        if (!reading->file) return tela_out_of_memory(error, label);
    }
    return read_model(config, device, zone, reading, error);
}

/* Leaves *role as it is for `auto`. */
static tela_status name_role(const tela_config *config, int zone, const char *member,
                             const char *name, int *role, tela_error *error)
{
    const heart_case *heart = heart_case_of(config);
    const heart_reading *reading = &heart->systems->readings[heart->anatomy->zones[zone].reading];
    if (!name || strcmp(name, "auto") == 0) return TELA_OK;
    tela_error cause;
    const bool is_voltage = strcmp(member, "voltage") == 0;
    const tela_phrase key = cell_key(config, zone, member);
    if (!is_voltage && strcmp(name, "none") == 0) {
        *role = TELA_LEAVE;
    } else if (tela_system_find(&reading->system, name, role, &cause) != TELA_OK) {
        return tela_config_fail(config, key.text, error, "%s", cause.message);
    } else if (reading->system.variables.at[*role].is_state != is_voltage) {
        return tela_config_fail(config, key.text, error, "%s is %s", tela_quote(name).text,
                                is_voltage ? "no state; name the variable that has a rate"
                                           : "a state; name the current");
    }
    return TELA_OK;
}

static tela_status read_zone(tela_config *config, const tela_device *device, int index,
                             tela_error *error)
{
    const heart_case *heart = heart_case_of(config);
    heart_zone *zone = &heart->anatomy->zones[index];
    heart_cell_params cell = cell_of_zone(config, index);
    TELA_TRY(find_reading(config, device, index, &cell, &zone->reading, error));
    const heart_reading *reading = &heart->systems->readings[zone->reading];
    const tela_system *system = &reading->system;
    if (cell.file)
        tela_config_note_imports(
            config, cell_key(config, index, "model").text,
            (tela_list){(const void *)system->imports.at, .count = (int)system->imports.count});
    if (heart->shape == HEART_BOX && heart_has_main_model(heart, index)) {
        const heart_cell_params *shared = &((const heart_params *)config->params)->cell;
        if (!cell.voltage) cell.voltage = shared->voltage;
        if (!cell.stimulus) cell.stimulus = shared->stimulus;
    }
    zone->roles = reading->roles;
    zone->position = reading->roles.trait == TELA_LEAVE ? 0 : cell.position;
    TELA_TRY(name_role(config, index, "voltage", cell.voltage, &zone->roles.voltage, error));
    return name_role(config, index, "stimulus", cell.stimulus, &zone->roles.stimulus, error);
}

/* ---- Sorting ---- */

static bool always_alike(const tela_config *config, int zone, int other)
{
    const heart_zone *zones = heart_case_of(config)->anatomy->zones;
    const heart_zone *one = &zones[zone], *two = &zones[other];
    bool alike = one->reading == two->reading && one->roles.voltage == two->roles.voltage &&
                 one->roles.stimulus == two->roles.stimulus;
    for (int applied = 0; alike && applied <= config->event_count; applied++) {
        const heart_params *params = tela_config_params(config, applied);
        alike = heart_same_edits(heart_own_edits(params, zone), heart_own_edits(params, other));
    }
    return alike;
}

static heart_kind new_kind(const tela_config *config, int source)
{
    const heart_case *heart = heart_case_of(config);
    const heart_zone *zone = &heart->anatomy->zones[source];
    const heart_reading *reading = &heart->systems->readings[zone->reading];
    heart_kind kind = {.key = "cell.model",
                       &reading->system,
                       zone->roles,
                       {zone->position, zone->position},
                       .source = source};
    const char *slash = reading->file ? strrchr(reading->file, '/') : NULL;
    const char *built_in = heart_built_in_names[reading->model];
    if (reading->file)
        (void)snprintf(kind.name, sizeof kind.name, "%.*s", (int)sizeof kind.name - 1,
                       tela_excerpt(slash ? slash + 1 : reading->file, sizeof kind.name - 4).text);
    else if (reading->model == HEART_TEN_TUSSCHER)
        (void)snprintf(kind.name, sizeof kind.name, "%s (%s)", built_in,
                       heart_cell_types[reading->type]);
    else
        (void)snprintf(kind.name, sizeof kind.name, "%s", built_in);
    if (heart->shape == HEART_SINOATRIAL) {
        (void)snprintf(kind.key, sizeof kind.key, "%s", source == HEART_NODE ? "node" : "atrium");
        kind.traits[1] = source == HEART_NODE;
    } else if (source > 0 && gives(config, source - 1, "cell")) {
        (void)snprintf(kind.key, sizeof kind.key, "regions.%d.cell", source - 1);
    }
    return kind;
}

static tela_status sort_zone(const tela_config *config, heart_case *heart, int index,
                             tela_error *error)
{
    heart_zone *zone = &heart->anatomy->zones[index];
    zone->kind = HEART_NO_CELL;
    if (zone->empty || zone->voxels == 0) return TELA_OK;
    int found = 0;
    while (found < heart->kind_count && !always_alike(config, index, heart->kinds[found].source))
        found++;
    if (found == HEART_MOST_KINDS)
        return tela_config_fail(config, heart_item_key("regions", index - 1, "cell").text, error,
                                "a tissue may have at most %d kinds of cell; give some regions the "
                                "same cell",
                                HEART_MOST_KINDS);
    if (found == heart->kind_count) heart->kinds[heart->kind_count++] = new_kind(config, index);
    heart_kind *kind = &heart->kinds[zone->kind = found];
    kind->cells += zone->voxels;
    kind->traits[0] = fmin(kind->traits[0], zone->position);
    kind->traits[1] = fmax(kind->traits[1], zone->position);
    return TELA_OK;
}

tela_status heart_find_kinds(tela_config *config, const tela_device *device, heart_case *heart,
                             tela_error *error)
{
    const int zones = heart->anatomy->zone_count;
    heart->systems->readings = heart_take(heart, zones, sizeof *heart->systems->readings);
    heart->kinds = heart_take(heart, tela_min(zones, HEART_MOST_KINDS), sizeof *heart->kinds);
    if (!heart->systems->readings || !heart->kinds) return tela_out_of_memory(error, label);
    for (int zone = 0; zone < zones; zone++) {
        TELA_TRY(read_zone(config, device, zone, error));
        TELA_TRY(sort_zone(config, heart, zone, error));
    }
    for (int kind = 0; kind < heart->kind_count; kind++)
        TELA_TRY(heart_examine_kind(config, device, kind, error));
    return TELA_OK;
}
